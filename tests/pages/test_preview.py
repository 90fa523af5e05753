import json

import pytest

from pages.ui import preview
from pages.ui.page import PAGES
from pages.ui.text import markdown

DATED = "y,day,x\n" + "".join(
    f"{i * 7 % 11 + i / 3},2020-03-{i:02},{i % 5}\n" for i in range(1, 29)
)


@pytest.fixture(autouse=True)
def however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(preview, "QUICK", 600)
    monkeypatch.setattr(preview, "PATIENCE", 600)


def elsewhere(slider):
    if "steps" in slider:
        return slider["steps"][-3]
    return slider["low"] + slider["step"] * round(
        0.7 * (slider["high"] - slider["low"]) / slider["step"]
    )


def assert_previews_equal_reruns(visit):
    keys = list(visit.page.preview.sliders)
    assert keys
    for key in keys:
        (slider,) = (slider for slider in visit.elements("slider") if slider["key"] == key)
        moves, before = {key: elsewhere(slider)}, dict(visit.page.settings.values)
        exhibit, sent = visit.page.preview.answer(moves), visit.page.preview.after(moves)
        assert visit.page.settings.values == before
        visit.set(moves)
        assert markdown(exhibit.sentence) == visit.headline
        assert json.loads(sent["figure"]) == visit.charts[0]


@pytest.mark.parametrize("address", PAGES)
def test_a_preview_is_what_the_rerun_then_shows(visit, address):
    assert_previews_equal_reruns(visit(address, **{"prior.kind": "informative"}))


def test_so_it_is_on_own_data_with_a_date(visit):
    page = visit("your_data").upload(DATED).set({"outcome": "y", "predictors": ["day", "x"]})
    assert_previews_equal_reruns(page)


def test_a_preview_moves_sliders_only(visit):
    offered = visit("food_expenditure").page.preview
    assert offered.after({"prior.kind": "reference"}) == offered.after({})


def test_a_slow_fit_is_left_to_the_rerun(visit, monkeypatch):
    monkeypatch.setattr(preview, "QUICK", 0)
    assert visit("hurricanes").elements("preview")[0]["answered"] == {}


def test_a_preview_that_runs_long_gives_up(visit, monkeypatch):
    offered = visit("your_data", **{"prior.kind": "informative"}).page.preview
    monkeypatch.setattr(preview, "PATIENCE", -1)
    with pytest.raises(TimeoutError):
        offered.after({"prior.Intercept": 70})
