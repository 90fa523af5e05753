"""Every view of every page, without a browser."""

import re

import plotly.graph_objects as go
import pytest

from pages.ui.catalogue import PAGES
from pages.ui.home import headlines

# Checks that need more rows than these examples have say so.
TOO_FEW_ROWS = {
    ("harry_potter", "Check", "Backtest"),
    ("harry_potter", "Check", "Residuals"),
    ("opinion_poll", "Check", "Backtest"),
}
TABS = ["Predict", "Prior and posterior", "Missing values", "Check", "Data", "The maths"]


def assert_pictured(page):
    """The home page's picture is of this answer, but for Monte Carlo error."""

    def numbers(text):
        return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]

    pictured = numbers(headlines()[page.address])
    now = numbers(page.headline)
    assert now == pytest.approx(pictured, rel=0.03, abs=1), "Run python -m benchmarks.pictures"


@pytest.mark.parametrize("address", PAGES)
def test_every_view_draws_valid_charts(visit, address):
    page = visit(address, level="95")
    assert [tab.label for tab in page.app.tabs] == TABS
    assert 1 <= len(page.charts) <= 2
    assert_pictured(visit(address, data="air_passengers") if address == "your_data" else page)
    for path in page.every_view():
        assert bool(page.errors) == ((address, *path) in TOO_FEW_ROWS), (path, page.errors)
        assert "nan" not in page.text.split() and "undefined" not in page.text, path
        for chart in page.charts[1:]:
            go.Figure(chart)
    go.Figure(page.charts[0])


@pytest.mark.parametrize(
    ("address", "link", "numbers"),
    [
        (
            "hurricanes",
            {"prior.rate": "10", "prior.rate.firmness": "0.1"},
            ["**15.8**", "**8 to 24**", "**51%**"],
        ),
        ("food_expenditure", {"prior.kind": "reference"}, ["**16.0**", "**4.4 to 27.5**"]),
        (
            "highway_accidents",
            {"prior.kind": "reference"},
            ["**3.99**", "**1.59 to 6.38**", "**93.9%**"],
        ),
        ("harry_potter", {"prior.kind": "reference"}, ["**877**", "**282 to 1471**", "**607**"]),
        ("opinion_poll", {}, ["**49.4**", "**39 to 59**", "**42%**", "**31%**"]),
        (
            "beetles",
            {"data": "salamanders", "prior.rate": "10", "prior.rate.firmness": "0.1"},
            ["**6%**"],
        ),
    ],
)
def test_a_link_gives_the_numbers_that_r_gives(visit, address, link, numbers):
    """The values are those of the core's tests, which hold the R commands."""
    headline = visit(address, **link).headline
    assert all(number in headline for number in numbers), headline


def test_the_hidden_year_gives_the_exact_mixture(visit):
    page = visit("harry_potter", **{"prior.kind": "reference", "tab": "Missing values"})
    assert page.charts[1]["data"][0]["y"] == pytest.approx(
        [0.0394, 0.1327, 0.2281, 0.3635, 0.2364], abs=5e-5
    )
    assert "**849** (289 to 1410)" in page.text
    assert "**878** (391 to 1365)" in page.text


def test_the_axes_hold_still_while_a_slider_moves(visit):
    page = visit("food_expenditure")
    before = page.charts[0]
    after = page.set({"prior.Intercept": 30}).charts[0]
    assert after["data"] != before["data"]
    assert after["layout"] == before["layout"]


@pytest.mark.parametrize("junk", ["nan", "inf", "-5", "1e400", "", "<b>", "1e25"])
def test_a_damaged_link_still_opens(visit, junk):
    keys = ["prior.rate", "prior.rate.firmness", "level", "ask.cutoff", "data.from", "series", "k"]
    page = visit("hurricanes", **dict.fromkeys([*keys, "tab", "model.family"], junk))
    assert page.charts or page.errors


def test_reset_undoes_the_prior_and_nothing_else(visit):
    page = visit("hurricanes", **{"prior.rate": "30", "level": "80"})
    next(button for button in page.app.button if button.label == "Reset").click()
    assert page.run().sliders["Average you expect in one season"] == 12
    assert page.sliders["Probability in the interval (%)"] == 80


def test_hurricanes_says_of_the_negative_binomial_what_its_check_tab_does(visit):
    page = visit("hurricanes", tab="Check", check="Compare models")
    assert page.text.count("could be chance") == 2 and "clearly" not in page.text
    assert page.set({"data.from": 1851}).text.count("clearly better") == 2


@pytest.mark.parametrize("link", [{}, {"prior.rate": "30", "prior.rate.firmness": "20"}])
def test_a_notice_quotes_the_interval_that_using_it_gives(visit, link):
    page = visit("hurricanes", **link)
    quoted = page.text.split("It gives ")[1].split(".")[0]
    assert f"**{quoted}**" in page.click("Use it").headline
    assert page.posterior.family.name == "negative_binomial"
    assert "It gives" not in page.text


def test_a_road_unlike_the_data_is_pointed_out(visit):
    assert "unlike any" not in visit("highway_accidents").text
    beyond = visit("highway_accidents", **{"case.of.speed_limit": "90"})
    assert "'Speed limit (mph)' is higher than any in the data" in beyond.text
    odd = {"case.of.speed_limit": "70", "case.of.access_points_per_mile": "50"}
    assert "never in a combination like this" in visit("highway_accidents", **odd).text


def test_a_prior_set_from_a_range_has_that_range(visit):
    link = {"tab": "Check", "check": "The prior", "prior check": "Set it from a range"}
    page = visit("hurricanes", **link, level="90", **{"range.rate.1": "8", "range.rate.2": "16"})
    next(button for button in page.app.button if button.label == "Set the prior").click()
    assert "Before, it was 8.00 to 16.00" in page.run().set({"tab": "Prior and posterior"}).text


def test_a_setting_that_fails_can_be_undone(visit):
    page = visit("food_expenditure", **{"prior.kind": "reference"})
    good = page.headline
    assert "reference prior cannot be used" in page.set({"data.seen": 1}).errors[0]
    next(button for button in page.app.button if button.label.startswith("Go back")).click()
    assert page.run().headline == good


def test_values_missing_not_at_random_move_the_imputations(visit):
    link = {"tab": "Missing values", "missing": "Not at random", "impute.odds for": "ozone_ppb"}

    def imputed_median(page):
        return float(re.search(r"and ([\d.]+) where filled", page.text)[1])

    page = visit("your_data", **link)
    at_random, headline = imputed_median(page), page.headline
    assert imputed_median(page.set({"impute.odds": 10})) > 1.3 * at_random
    assert page.headline != headline


def test_a_pinned_model_is_ranked_against_other_predictors_and_can_be_adopted(visit):
    page = visit("highway_accidents", tab="Check", check="Compare models")
    four = page.headline
    next(button for button in page.app.button if button.label == "Pin this model").click()
    page.run().set({"road": ["lane_width"]})
    best = page.charts[1]["layout"]["yaxis"]["ticktext"][0]
    assert best.startswith("Normal: accident_rate ~ daily")
    next(button for button in page.app.button if "daily_traffic" in button.label).click()
    assert page.run().headline == four


def test_a_move_is_kept_though_the_address_never_followed_the_last(visit):
    page = visit("hurricanes").set({"prior.rate": 20})
    page.app.query_params.clear()
    assert page.set({"level": 80}).sliders["Average you expect in one season"] == 20
