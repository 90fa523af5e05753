import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from pages.ui.panels import model_card
from pages.ui.server.routes import receive
from pages.ui.state.link import link_of
from pages.ui.tabs import compare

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
    def state(self):
        return self.app.session_state["visit"]

    @property
    def desk(self):
        return self.state.desks[self.address]

    @property
    def link(self):
        return link_of(self.desk)

    @property
    def posterior(self):
        return self.state.memory.slots["posterior"][1]

    def set(self, values):
        if "outcome" in values:  # first, as the other settings are about it
            self.desk.change(self.desk.current, lambda work: work.about(values["outcome"]))
        self.desk.change(self.desk.current, lambda work: work.setting(values))
        return self.run()

    def upload(self, content, name="mine.csv", slot="data", job="predict"):
        content = content.encode() if isinstance(content, str) else content
        receive(self.state, self.address, slot, name, content)
        if self.state.going_to:
            self.address = self.state.going_to
            self.app.switch_page(f"pages/{self.address}.py")
        if job and self.address == "your_data" and self.desk.work.source:
            return self.set({"job": job})
        return self.run()

    def paste(self, text):
        return self.upload(text, slot="paste")

    def click(self, start):
        next(button for button in self.app.button if button.label.startswith(start)).click()
        return self.run()

    def pick(self, label, value):
        next(box for box in self.app.selectbox if box.label == label).set_value(value)
        return self.run()

    def download(self, label):
        if label not in [offered["label"] for offered in self.elements("download")]:
            self.app.session_state[f"{self.address}/download"] = True
            self.run()
        file = next(one["file"] for one in self.elements("download") if one["label"] == label)
        return self.state.downloads[file]()

    def table(self, name, **options):
        return pd.read_csv(io.BytesIO(self.download(f"{name} as CSV")), **options)

    @property
    def choices(self):
        """Of the question that stands in the answer's place."""
        return [
            b.label
            for b in self.app.button
            if re.search("/(model|reading/1|rows/1)/[A-Z']", str(b.key))
        ]

    @property
    def headline(self):
        return next(m.value for m in self.app.markdown if re.search(r"\*\*.*\.$", m.value))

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
                self.set({choice.key.split("/", 2)[2]: view})
                yield from self._views((*path, view), above | {choice.key})


@pytest.fixture(autouse=True)
def no_answer_that_goes_by_the_clock(monkeypatch):
    monkeypatch.setattr(model_card, "PATIENCE", 0)
    monkeypatch.setattr(compare, "PATIENCE", 600)


@pytest.fixture(autouse=True)
def no_search_for_packaged_components(monkeypatch):
    """Each AppTest would read every installed package's metadata, for longer than a page takes."""
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", lambda *_, **__: [])


@pytest.fixture
def visit():
    return Visit
