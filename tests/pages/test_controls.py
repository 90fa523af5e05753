"""A control means what it says, and a page's words are true of the data in front of it."""

import re

import numpy as np
import pandas as pd
import pytest

from core import example

RNG = np.random.default_rng(0)
HOURS = RNG.uniform(0, 10, 80).round(1)
PASSED = np.where(RNG.logistic(size=80) < 0.5 * HOURS - 2, "pass", "fail")
YEARS = RNG.uniform(5, 15, 24).round(1)
CLAIMS = pd.DataFrame({"years": YEARS, "x": RNG.normal(size=24), "claims": RNG.poisson(YEARS)})
RANGE = {"tab": "Check", "check": "The prior", "prior check": "Set it from a range"}


def csv(frame=None, **columns):
    return pd.DataFrame(columns or frame).to_csv(index=False)


def test_a_slopes_prior_is_as_firm_as_stated_and_is_drawn_so(visit):
    link = {"tab": "Prior and posterior", "parameter": "speed_limit"}
    page = visit("highway_accidents", **link, **{"prior.normal.speed_limit.firmness": "0.05"})
    assert page.posterior.parameter("speed_limit").mean() == pytest.approx(-0.060, abs=0.002)
    assert "Before, it was −0.098 to 0.098" in page.text
    assert "for 1 more" in page.text and "Give or take (standard deviation): 0.05" in page.text


def test_a_correct_belief_about_an_average_row_leaves_the_answer_alone(visit):
    page = visit("your_data", **RANGE).upload(csv(CLAIMS))
    page.set({"outcome": "claims", "predictors": ["x"], "exposure": "years", **RANGE})
    average, mean = CLAIMS[["x", "years"]].mean().to_dict(), CLAIMS["claims"].mean()
    page.set({"range.Intercept.1": mean - 1, "range.Intercept.2": mean + 1}).click("Set the prior")
    assert page.sliders["Value you expect for an average row"] == pytest.approx(mean, rel=0.01)
    assert page.posterior.predict(average).mean() == pytest.approx(mean, rel=0.02)


def test_an_odds_ratio_follows_a_change_of_what_counts_as_yes(visit):
    page = visit("your_data").upload(csv(hours=HOURS, result=PASSED))
    page.set({"outcome": "result", "predictors": ["hours"]})
    key = "prior.ratio.binomial.hours"
    page.set({key: 2, f"{key}.firmness": 1.01, "prior.share": 80, "prior.share.firmness": 20})
    assert (
        "Odds ratio of 'pass', for 1 more 'hours': 2. Give or take a factor of: 1.01" in page.text
    )
    passing = page.posterior.predict({"hours": 3}).sf(0)
    page.app.session_state["your_data/more"] = True
    page.run().pick("Counts as yes", "fail")
    assert "Odds ratio of 'fail', for 1 more 'hours': 0.5." in page.text
    # Each chance has a posterior sd of 0.05, and 4,000 draws.
    assert page.posterior.predict({"hours": 3}).sf(0) == pytest.approx(1 - passing, abs=0.005)


def test_limits_and_odds_show_beside_the_chart_while_in_force(visit):
    assert "in force" not in visit("your_data").text
    stated = {"impute.upper.ozone_ppb": "90", "impute.odds for": "ozone_ppb", "impute.odds": "3"}
    text = visit("your_data", **stated).text
    assert "An unseen 'Ozone (parts per billion)' is at most 90." in text
    assert "have 3 times the odds" in text


def test_a_typed_fraction_is_used_as_typed(visit):
    assert "more than 7.5 is" in visit("hurricanes", **{"ask.cutoff": "7.5"}).headline
    page = visit("highway_accidents", **{"case.of.truck_percent": "7.5"})
    assert page.table("This prediction")["truck_percent"].item() == 7.5


def test_the_same_label_makes_one_label(visit):
    sides = ["North", "north", "North", "South", "South", "South", "North", "NORTH"]
    page = visit("your_data").upload(csv(code=["a", "A", "b", "B"] * 2, side=sides, y=HOURS[:8]))
    page.set({"predictors": ["code"]}).click("The same label")
    assert len(page.posterior.problem.levels["code"]) == 2


@pytest.mark.parametrize("sure", ["100", "0.95"])
def test_how_sure_is_asked_for_in_percent(visit, sure):
    (message,) = visit("hurricanes", **RANGE, **{"range.rate.0": sure}).errors
    assert "such as 90" in message and "0.95" not in message


def test_a_pinned_model_that_differs_only_in_its_exposure_is_ranked(visit):
    page = visit("your_data", tab="Check", check="Compare models").upload(csv(CLAIMS))
    page.set({"outcome": "claims", "exposure": "years", "predictors": []})
    page.set({"model.family": "poisson"})
    ranked = page.click("Pin this model").set({"exposure": ""}).charts[1]["layout"]["yaxis"]
    assert ranked["ticktext"][0] == "Poisson: claims ~ 1, per 'years'"
    assert page.click("Use Poisson: claims").posterior.problem.model.exposure == "years"


def test_coverage_does_not_pass_for_a_check_of_fit(visit):
    counts = np.random.default_rng(1).negative_binomial(1, 0.05, 200)
    page = visit("hurricanes", tab="Check", check="Coverage").upload(csv(n=counts))
    assert "Negative binomial is used, since" in page.text
    text = page.set({"model.family": "poisson"}).text
    assert "✓" not in text and "This is no check of fit" in text
    assert int(re.search(r"⚠ With each row predicted from the others, (\d+)%", text)[1]) < 60


@pytest.mark.parametrize(
    ("address", "content"),
    [
        ("clinical_trial", csv(example("leukaemia").frame.set_axis(list("abcd"), axis=1))),
        ("beetles", csv(n=[0, 0, 3, 1, 0, 4, 2, 0, 0, 5])),
        ("opinion_poll", csv(result=PASSED)),
        ("opinion_poll", csv(k=[3, 4, 8], n=[10, 9, 12])),
    ],
    ids=["trial", "beetles", "labels", "counts"],
)
def test_an_example_page_drops_its_own_words_for_a_users_file(visit, address, content):
    page = visit(address).upload(content)
    page = page.click(page.choices[0]) if page.choices else page
    for path in page.every_view(["Predict", "Prior and posterior", "Missing values", "The maths"]):
        shown = f"{page.app.title[0].value} {page.text} {page.sliders} {path} "
        shown += str([chart["layout"] for chart in page.charts])
        words = r"patient|remission|beetle|island|"
        words += r"\bsites?\b|(?<!the )occupied|people|person|poll|say yes"
        assert not re.findall(words, shown, re.I), path


def test_a_users_roads_start_from_their_own_typical_one(visit):
    roads = example("highway").frame
    page = visit("highway_accidents").upload(csv(roads.assign(speed_limit=roads.speed_limit * 2)))
    assert page.sliders["speed_limit"] == 110


def test_a_hidden_value_of_an_unsorted_file_may_lie_anywhere_in_the_range(visit):
    content = csv(y=[5.1, 7.9, 7.2, 6.0, 8.8, 6.1, 7.0], x=[50, 80, 74, 58, 85, 61, 70])
    page = visit("harry_potter", tab="Missing values").upload(content)
    assert "it lies from 50 to 85, as the whole column does" in page.text


def test_one_value_has_no_plug_in_interval(visit):
    page = visit("food_expenditure", **{"data.seen": "1"})
    for _ in page.every_view(["Predict"]):
        assert not any("Plug-in" in trace["name"] for c in page.charts for trace in c["data"])
    assert "There is no plug-in interval" in page.text


def test_three_arms_are_told_apart_and_each_view_names_its_arm(visit):
    trial = example("leukaemia").frame.drop(columns="pair").assign(treatment=list("ABC") * 14)
    page = visit("clinical_trial").upload(csv(trial)).set({"case.arm": "C", "second.arm": "B"})
    curves = [t for t in page.charts[0]["data"] if t["name"].startswith("Bayesian")]
    assert len({t["name"] for t in curves}) == len({t["line"]["dash"] for t in curves}) == 3
    assert "for 'C' less that for 'B'" in page.text
    for path in page.every_view(["Predict"]):
        if path[1] not in ("Along a predictor", "Many rows"):
            assert all("'C'" in chart["description"] for chart in page.elements("chart")), path


def test_families_that_are_slow_to_fit_are_ranked_on_request(visit, monkeypatch):
    monkeypatch.setattr("pages.ui.tabs.compare.PATIENCE", -1)
    monkeypatch.setattr("pages.ui.tabs.compare.FITS", -1)
    page = visit("highway_accidents", tab="Check", check="Compare models")
    assert "slow to fit" in page.text and "left-out rows" not in page.text
    assert "slow to fit" not in page.click("Rank them all").text and "Use Student t" in [
        b.label for b in page.app.button
    ]
