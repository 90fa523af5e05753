import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


class Visit:
    """One page, run without a browser. Settings arrive by its link."""

    def __init__(self, address, **link):
        self.address = address
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=600)
        self.app.switch_page(f"pages/{address}.py")
        self.app.query_params.update(dict(link.items()))
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception, (
            "\n".join(self.app.exception[0].stack_trace[-8:]) + self.app.exception[0].message
        )
        return self

    @property
    def page(self):
        return self.app.session_state[f"page/{self.address}"]

    def set(self, values):
        self.page.settings.set(values)
        return self.run()

    def upload(self, content, name="mine.csv"):
        content = content.encode() if isinstance(content, str) else content
        self.app.file_uploader[0].set_value((name, content, "application/octet-stream"))
        return self.run()

    @property
    def headline(self):
        return next(m.value for m in self.app.markdown if not m.value.endswith("**"))

    @property
    def text(self):
        return " ".join(e.value for e in [*self.app.markdown, *self.app.caption])

    @property
    def errors(self):
        return [error.value for error in [*self.app.error, *self.app.info]]

    def elements(self, name):
        found = (e.proto for e in self.app.get("bidi_component"))
        return [
            json.loads(p.json or p.mixed.json)
            for p in found
            if p.component_name == f"unseen_{name}"
        ]

    @property
    def charts(self):
        return [json.loads(chart["figure"]) for chart in self.elements("chart")]

    @property
    def sliders(self):
        return {slider["label"]: slider["value"] for slider in reversed(self.elements("slider"))}

    def every_view(self, tabs=None):
        """Opens each tab, and each view in it, and yields their names."""
        for tab in tabs or [tab.label for tab in self.app.tabs]:
            self.set({"tab": tab})
            yield from self._views((tab,), set())

    def _views(self, path, above):
        choices = [c for c in self.app.button_group if c.label == "View" and c.key not in above]
        if not choices:
            yield path
        for choice in choices[:1]:
            for view in list(choice.options):
                self.set({choice.key.partition("/")[2]: view})
                yield from self._views((*path, view), above | {choice.key})


@pytest.fixture
def visit():
    return Visit
