"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_and_print_numbers(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(examples(page)).replace("unseen.core", "core"), {})
    assert re.search(r"\d", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, heading in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", prose):
        assert (page.parent / path).exists()
        if heading:
            text = (page.parent / path).read_text(encoding="utf-8")
            assert re.search(rf"(?im)^#+ {heading.replace('-', '.')}$", text)
