"""The examples in docs/models.md run."""

import re
from pathlib import Path

TOP = Path(__file__).parents[2]


def test_examples_run(monkeypatch):
    monkeypatch.chdir(TOP)
    examples = re.findall(r"```python\n(.*?)```", (TOP / "docs/models.md").read_text("utf-8"), re.S)
    assert len(examples) >= 3
    exec("\n".join(examples), {})
