"""A series on Your data, Grizzly bears and Hurricanes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from core import example, fit

RNG = np.random.default_rng(0)
SHOPS = pd.concat(
    pd.DataFrame(
        {
            "shop": shop,
            "day": pd.date_range("2021-01-31", periods=14, freq="ME"),
            "price": RNG.uniform(1, 2, 14).round(2),
            "sales": np.where(np.arange(14) == 5, np.nan, RNG.normal(level, 5, 14).round(1)),
        }
    )
    for shop, level in {"north": 100, "south": 300}.items()
).to_csv(index=False)
PICKED = {"outcome": "sales", "time": "day", "predictors": ["price"], "which": "south"}


def assert_every_view_draws(page):
    for path in page.every_view():
        assert not page.errors, path
        assert "nan" not in page.text.split() and "undefined" not in page.text, path
        for chart in page.charts[1:]:
            go.Figure(chart)


def test_the_grizzly_bears_give_the_reference_values(visit):
    page = visit("grizzly_bears", **{"prior.kind": "reference"})
    assert "**2.6%**" in page.headline and "**0.14%**" in page.headline
    row = page.table("This prediction").set_index("year").loc[2007]
    assert list(row[["median", "lower 95%", "upper 95%"]]) == pytest.approx(
        [122.55, 53.83, 279.00], rel=2e-4
    )


def test_hidden_years_are_filled_and_stay_hidden_in_a_saved_file(visit):
    page = visit("grizzly_bears", tab="Missing values").set({"data.hide": 6, "data.to": 1990})
    assert "of the 6" in page.text and "by 2040" in page.headline
    again = visit("your_data").upload(page.download("Save the analysis"), "a.unseen")
    assert again.address == "grizzly_bears" and again.headline == page.headline


def test_a_population_without_a_time_goes_by_its_rows(visit):
    page = visit("grizzly_bears").upload(
        "owls\n" + "\n".join(["41", "38", "45", "40", "36", "39", "33", "35"])
    )
    assert "rows are taken in their order" in page.text and "by 'row number' 24" in page.headline
    again = visit("your_data").upload(page.download("Save the analysis"), "a.unseen")
    assert again.headline == page.headline


def test_the_rate_of_storms_may_drift_over_all_seasons(visit):
    page = visit("hurricanes", rate="drifting")
    assert len(page.posterior.term.order) == 174
    assert page.headline.startswith("For 2025, expect")
    assert 16 < page.table("This prediction")["mean"][0] < 21  # one rate for all gives 10.1


def test_the_monthly_example_forecasts_as_python_does(visit):
    page = visit("your_data", data="air_passengers")
    python = fit(example("air_passengers"), "passengers ~ series(month)").forecast(24)
    assert page.headline.startswith(f"For January 1961, expect **{python.median()[0]:.1f}**")


def test_several_series_with_a_predictor_and_a_blank(visit, tmp_path, monkeypatch):
    page = visit("your_data").upload(SHOPS).set(PICKED)
    assert_every_view_draws(page)
    shown, every = page.table("This prediction"), page.table("Every series")
    assert f"**{shown['median'][0]:.1f}**" in page.headline and shown.day[0] == "2022-03-31"
    assert list(every["median"][every.shop == "south"]) == list(shown["median"])
    assert every["median"][every.shop == "north"].between(80, 120).all()
    assert "Left out" not in page.download("Report").split("</head>")[1]
    assert not page.table("Filled tables").query("`.imp` > 0").sales.isna().any()

    (tmp_path / "mine.csv").write_text(SHOPS)
    monkeypatch.chdir(tmp_path)
    script = page.download("Python script").replace("unseen.core", "core")
    exec(script, ran := {})
    assert ran["future"].median() == pytest.approx(shown["median"])


def test_a_saved_series_sets_its_pickers_and_priors_back(visit):
    moved = {"prior.level_share": 20, "prior.trend_change": 50, "case.held": ["price"]}
    page = visit("your_data").upload(SHOPS).set(PICKED).set(moved)
    again = visit("hurricanes").upload(page.download("Save the analysis"), "a.unseen")
    assert again.headline == page.headline
    assert again.sliders == page.sliders
