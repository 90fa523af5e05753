"""Your data: from the place for a file, by way of the table, to one of three jobs."""

import numpy as np
import pandas as pd
import pytest

from core import suggest

RNG = np.random.default_rng(0)
X = RNG.normal(size=30).round(2)
HOLED = pd.DataFrame({"x": X, "side": ["n", "s", None] * 10, "y": 3 * X + RNG.normal(size=30)})


def test_it_opens_on_a_place_for_a_file_unless_the_link_names_a_model(visit):
    page = visit("your_data")
    assert "Drop a file" in page.elements("upload")[0]["label"] and not page.charts
    assert page.click("Hurricane seasons").charts and "data=hurricanes" in page.link
    assert "'Temperature (°F)'" in visit("your_data", predictors="wind_mph").headline


def test_the_table_comes_first_and_a_prediction_uses_the_other_columns(visit):
    page = visit("your_data").upload(HOLED.to_csv(index=False), job=None)
    cells, columns = (frame.value for frame in page.app.dataframe)
    assert not page.charts and cells.shape == HOLED.shape
    assert columns["Blanks"].tolist() == [0, 10, 0] and columns["Values"][1] == "n, s"
    assert page.click("Predict").posterior.problem.model == suggest(HOLED, "y").model


def test_rows_without_a_time_are_forecast_in_their_order(visit):
    walk = pd.DataFrame({"y": (50 + X.cumsum()).round(2)})
    page = visit("your_data").upload(walk.to_csv(index=False), job=None).click("Forecast")
    assert page.headline.startswith("For 'row number' 31")
    saved = page.download("Save the analysis")
    assert visit("your_data").upload(saved, job=None).headline == page.headline


def test_the_chart_holds_the_data_and_a_slider_leaves_the_reference_prior(visit):
    page = visit("your_data").upload(HOLED[["y"]].to_csv(index=False))
    traces = {trace["name"]: trace for trace in page.charts[0]["data"]}
    bars = traces["Data: 30 rows"]
    assert sum(bars["y"]) * bars["width"] / 0.96 == pytest.approx(1)
    assert "The prior alone" not in traces and "Typical value you expect" in page.sliders
    for stated in ({}, {"prior.kind": "reference"}):
        page.set(stated).set({"prior.Intercept": 2, "prior.Intercept.firmness": 1e4})
        (prior,) = (t for t in page.charts[0]["data"] if t["name"] == "The prior alone")
        assert prior["x"][np.argmax(prior["y"])] == pytest.approx(2, abs=0.2)


def test_a_year_and_a_month_are_forecast_with_their_season(visit):
    months = np.arange(60)
    sales = 20 + 5 * np.sin(months * np.pi / 6) + np.random.default_rng(1).normal(size=60)
    frame = pd.DataFrame({"year": 2000 + months // 12, "month": months % 12 + 1, "y": sales})
    page = visit("your_data").upload(frame.to_csv(index=False), job=None).click("Forecast")
    assert page.posterior.problem.model.formula.series.season == 12
    assert page.click("No pattern").posterior.problem.model.formula.series.season is None
    page.upload(frame[::-1].to_csv(index=False), job=None)  # its rows run backwards
    assert next(box for box in page.app.selectbox if box.label == "Over").value == "year"


def test_a_wide_table_is_shown_a_hundred_columns_at_a_time(visit):
    rows = [[f"v{n}" for n in range(130)], *([f"{n * k}.5" for n in range(130)] for k in (1, 2))]
    page = visit("your_data").upload("\n".join(map(",".join, rows)), job=None)
    assert [table.value.shape for table in page.app.dataframe] == [(2, 100), (130, 4)]
    shown = page.pick("Columns shown", "100").app.dataframe[0].value
    assert list(shown) == rows[0][100:]
