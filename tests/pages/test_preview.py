import json
import re
import sys

import pytest
from plotly.io.json import to_json_plotly

from pages.ui import preview
from pages.ui.catalogue import PAGES
from pages.ui.text import plain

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


def wording(sentence):
    return re.sub(r"(over |under )?−?\d[\d,.]*", "", sentence)


def assert_previews_equal_reruns(visit):
    """Returns how many charts were previewed."""
    offered = [place for place, chart in enumerate(visit.elements("chart")) if chart["offer"]]
    for key in list(visit.state.preview.answered):
        (slider,) = (slider for slider in visit.elements("slider") if slider["key"] == key)
        moves, before = {key: elsewhere(slider)}, dict(visit.desk.work.settings)
        parts = [visit.elements("chart")[place]["offer"]["part"] for place in offered]
        exhibits = [visit.state.preview.after(moves, part) for part in parts]
        assert visit.desk.work.settings == before
        visit.set(moves)
        for place, exhibit in zip(offered, exhibits, strict=True):
            chart = visit.elements("chart")[place]
            if visit.posterior.exact:
                assert plain(exhibit.sentence) == chart["description"]
                assert to_json_plotly(exhibit.figure) == chart["figure"]
            else:  # from reweighted draws, so only the numbers may differ
                assert wording(plain(exhibit.sentence)) == wording(chart["description"])
                assert len(exhibit.figure["data"]) == len(json.loads(chart["figure"])["data"])
    assert visit.state.preview.answered
    return len(offered)


@pytest.mark.parametrize("address", PAGES)
def test_a_preview_is_what_the_rerun_then_shows(visit, address):
    assert assert_previews_equal_reruns(visit(address, **{"prior.kind": "informative"})) >= 2


@pytest.mark.parametrize("address", ["highway_accidents", "harry_potter", "beetles"])
def test_no_preview_of_any_view_calls_streamlit(visit, address, monkeypatch):
    """It has no session to call it in."""
    page = visit(address)
    for path in page.every_view(["Predict", "Prior and posterior", "Missing values"]):
        with monkeypatch.context() as patched:
            for module in [m for name, m in sys.modules.items() if name.startswith("pages.ui")]:
                patched.setattr(module, "st", None, raising=False)
            for part in range(1, len(page.state.preview.parts)):
                assert page.state.preview.after({"level": 80}, part).sentence, path
        if path[0] == "Predict":
            assert (len(page.state.preview.parts) > 1) == (path[1] != "Many rows"), path


def test_so_it_is_on_own_data_with_a_date(visit):
    page = visit("your_data").upload(DATED).set({"outcome": "y", "predictors": ["day", "x"]})
    assert_previews_equal_reruns(page)


def test_a_preview_moves_sliders_only(visit):
    offered = visit("food_expenditure").state.preview
    assert offered.after({"prior.kind": "reference"}, 0).sentence == offered.after({}, 0).sentence


@pytest.mark.parametrize("data", ["air_quality", "hurricanes"])
def test_a_slow_fit_is_reweighted_for_a_preview_and_fitted_for_the_rerun(visit, monkeypatch, data):
    monkeypatch.setattr(preview, "QUICK", 0)
    page = visit("your_data", data=data, **{"prior.kind": "informative"})
    before, slider = page.posterior, page.elements("slider")[0]
    moves = {slider["key"]: elsewhere(slider)}
    rough, unmoved = (to_json_plotly(page.state.preview.after(m, 0).figure) for m in (moves, {}))
    assert page.posterior is before and rough != unmoved
    assert page.set(moves).posterior.draw_count == 4000
    assert page.charts[0] != json.loads(rough)


def test_a_slow_fit_of_other_rows_is_left_to_the_rerun(visit, monkeypatch):
    monkeypatch.setattr(preview, "QUICK", 0)
    with pytest.raises(TimeoutError):
        visit("grizzly_bears").state.preview.after({"data.to": 1990}, 0)


def test_a_preview_that_runs_long_gives_up(visit, monkeypatch):
    offered = visit("your_data", **{"prior.kind": "informative"}).state.preview
    monkeypatch.setattr(preview, "PATIENCE", -1)
    with pytest.raises(TimeoutError):
        offered.after({"prior.Intercept": 70}, 0)
