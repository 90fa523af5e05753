"""Labels, exact zeros, curves, counts of rows and the filter, on Your data."""

from pathlib import Path

from pytest import approx

HOURS = (Path(__file__).parents[1] / "data" / "kinds" / "hours.csv").read_text()


def test_a_survey_gives_each_labels_chance_in_every_view_and_download(visit):
    page = visit("your_data", data="housing")
    assert page.posterior.family.name == "ordinal" and len(page.posterior.problem.table) == 1681
    chances = page.table("This prediction").filter(like="chance of").iloc[0]
    assert (
        chances.sum() == approx(1)
        and f"'High' **{chances['chance of High']:.0%}**" in page.headline
    )
    for _ in page.every_view(["Predict", "The maths"]):
        assert not page.errors


def test_a_hurdle_with_a_filter_shows_its_zero_apart_and_reopens(visit):
    page = visit("your_data").upload(HOURS)
    model = {"outcome": "hours", "predictors": ["education"], "model.family": "hurdle_gamma"}
    only = {"only rows by": ["youngkids"], "only values of youngkids": ["0"]}
    page.set(model | only | {"model.spread": ["education"]})
    assert "The chance of exactly 0 is" in page.headline and "606 of 753" in page.text
    assert [trace["x"] for trace in page.charts[0]["data"] if trace.get("yaxis") == "y2"] == [[0]]
    again = visit("your_data").upload(page.download("Save the analysis"), "saved.unseen")
    assert again.posterior.problem.model == page.posterior.problem.model
    assert again.headline == page.headline and "spread='education'" in page.download(
        "Python script"
    )


def test_the_growth_curve_has_a_slider_for_its_bend(visit):
    page = visit("your_data", data="growth")
    # The 62 boys past 18½ average 184.4 cm, with a standard error of 0.8.
    assert page.posterior.predict({"age_years": 19.5}).mean() == approx(184.4, abs=2.5)
    lower, upper = page.posterior.predict({"age_years": 0.1}).interval()
    assert upper - lower < 12
    assert any("bends from a line" in label for label in page.sliders)
