"""The quick check beside a headline, and the suggestions that follow from it."""

import numpy as np
import pandas as pd
import pytest

from core import InputError, fit, read_table
from core.checks import quick_misfit, suggest_columns, suggest_family, suggest_logs
from core.families import FAMILIES
from core.models.formula import parse_formula
from core.models.model import Model
from core.models.problem import prepare
from core.tables import as_table
from tests.core.support import EXAMPLES, example, simulated


def misfit(frame, formula, family, **keywords):
    return quick_misfit(prepare(as_table(frame), Model(parse_formula(formula), family, **keywords)))


@pytest.mark.parametrize(
    ("data", "first", "outcome", "family", "better"),
    [
        ("hurricanes", -30, "named_storms", "poisson", "negative_binomial"),
        ("hurricanes", 0, "named_storms", "poisson", "negative_binomial"),
        ("food_engel", 0, "food_expenditure", "normal", "lognormal"),
        ("salamanders", 0, "ec_l", "zero_inflated_poisson", "negative_binomial"),
        ("salamanders", 0, "ec_l", "normal", "negative_binomial"),
    ],
)
def test_fires_and_offers_a_family_that_passes(data, first, outcome, family, better):
    frame = example(data)[first:]
    found = misfit(frame, f"{outcome} ~ 1", family)
    assert not found.passed and found.better.family == better
    assert misfit(frame, f"{outcome} ~ 1", better).passed


@pytest.mark.parametrize(
    ("truth", "family"),
    [
        ("beta_binomial", "binomial"),
        ("zero_inflated_poisson", "poisson"),
        ("weibull", "exponential"),
        ("student_t", "normal"),
    ],
)
def test_finds_the_true_family_behind_predictors(truth, family):
    frame, keywords = simulated(truth, rows=600)
    assert misfit(frame, "y ~ x + g", family, **keywords).better.family == truth


@pytest.mark.parametrize("family", FAMILIES)
def test_quiet_on_a_right_model(family):
    frame, keywords = simulated(family)
    assert misfit(frame, "y ~ x + g", family, **keywords).passed


def test_a_sure_but_faint_excess_of_spread_is_no_misfit():
    counts = np.random.default_rng(0).negative_binomial(100, 100 / 115, 20_000)
    found = misfit(pd.DataFrame({"y": counts}), "y ~ 1", "poisson")
    assert found.passed and "3,000 of the 20,000" in found.notes[0]


@pytest.mark.parametrize("y", [[0] * 20, [3], [5] * 20, [0] * 19 + [1]])
@pytest.mark.parametrize("family", ["poisson", "zero_inflated_negative_binomial", "normal"])
def test_degenerate_counts_get_a_verdict(y, family):
    assert "nan" not in misfit(pd.DataFrame({"y": y}), "y ~ 1", family).verdict


@pytest.mark.parametrize(
    ("draw", "family"),
    [
        (lambda rng: rng.poisson(3, 200), "poisson"),
        (lambda rng: rng.negative_binomial(2, 0.2, 200), "negative_binomial"),
        (lambda rng: rng.poisson(6, 200) * (rng.random(200) < 0.6), "zero_inflated_poisson"),
        (lambda rng: rng.normal(72, 9, 200).round(), "normal"),  # a pulse
        (lambda rng: rng.binomial(4, 0.5, 200) + 1, "ordinal"),  # a rating
        (lambda rng: rng.lognormal(3, 0.8, 200), "lognormal"),
        (lambda rng: rng.standard_t(2, 200), "student_t"),
        (lambda rng: rng.integers(2, size=200), "binomial"),
        (lambda rng: rng.choice(["died", "lived"], 200), "binomial"),
    ],
)
def test_the_suggested_family(draw, family):
    found = suggest_family(as_table(pd.DataFrame({"y": draw(np.random.default_rng(0))})), "y")
    assert found.family == family and family in found.suitable
    assert found.reason.startswith("'y' ")


def test_a_columns_role_settles_the_kind_of_family():
    trial = Model(parse_formula("remission_weeks ~ treatment"), event="relapsed")
    assert suggest_family(as_table(example("leukaemia")), trial).family == "weibull"
    poll = Model(parse_formula("in_favour ~ 1"), trials="decided")
    assert suggest_family(as_table(example("poll")), poll).suitable == ("binomial", "beta_binomial")


def test_labels_get_the_family_that_their_order_allows():
    assert suggest_family(as_table(example("highway")), "highway_type").suitable == ("categorical",)
    assert suggest_family(read_table(EXAMPLES / "housing.csv"), "satisfaction").family == "ordinal"
    with pytest.raises(InputError, match="40 different values"):
        suggest_family(as_table({"name": [f"n{k}x" for k in range(40)]}), "name")


def test_ids_and_free_text_are_not_suggested():
    rng, rows = np.random.default_rng(0), np.arange(40)
    frame = pd.DataFrame(
        {
            "n": rows + 1,
            "PatientID": rng.integers(100, 130, 40),
            "Order no.": rng.permutation(40) * 7 + 300,
            "account": rng.permutation(40) + 500_100,
            "comment": [f"seen on visit {row}" for row in rows],
            "notes": np.nan,
            "country": "Chile",
            "year": rows + 1980,
            "day": rows + 1,
            "region": rng.choice(list("abc"), 40),
            "smoker": rng.choice(["yes", "no"], 40),
            "acid": rng.permutation(400)[:40],
            "body mass index": rng.normal(25, 3, 40),
        }
    )
    found = suggest_columns(as_table(frame))
    assert list(found.left_out) == list(frame.columns[:7])
    assert found.predictors == tuple(frame.columns[7:])
    assert found.outcomes == ("smoker", "acid", "body mass index")


def test_presence_that_follows_a_predictor_is_found():
    rng = np.random.default_rng(0)
    wet = rng.normal(size=200)
    counts = rng.poisson(np.exp(1.5 - 0.6 * wet)) * (3 * wet + rng.logistic(size=200) > 0)
    better = quick_misfit(
        fit({"wet": wet, "n": counts}, "n ~ wet", "negative_binomial").problem
    ).better
    assert (
        better.family.startswith("zero_inflated")
        and better.formula.presence == better.formula.terms
    )


def test_a_tail_that_no_family_fits_is_still_pointed_out():
    ages = 17 + np.random.default_rng(0).pareto(1.5, 1000)
    found = quick_misfit(fit({"age": ages}, "age ~ 1", "student_t").problem)
    assert not found.passed and "above their 95% intervals" in found.verdict


@pytest.mark.parametrize(("form", "logged"), [(np.log, ["x"]), (np.positive, [])])
def test_a_log_is_suggested_only_where_it_is_the_truth(form, logged):
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=200)
    posterior = fit({"x": x, "y": form(x) + rng.normal(0, 0.5, 200)}, "y ~ x")
    assert suggest_logs(posterior.problem) == logged


def test_ten_right_rows_seldom_raise_a_notice_for_a_predictor_of_presence():
    rng, fired = np.random.default_rng(0), 0
    for _ in range(40):
        x = rng.normal(size=10)
        counts = rng.negative_binomial(3, 3 / (3 + np.exp(2 + 0.4 * x))) * (rng.random(10) < 0.7)
        model = Model(parse_formula("n ~ x"), "zero_inflated_negative_binomial")
        fired += not quick_misfit(prepare(as_table({"x": x, "n": counts}), model)).passed
    assert fired <= 2


def test_negative_predictions_of_amounts_with_zeros_are_pointed_out():
    rain = np.random.default_rng(0).normal(4, 2.4, 400).clip(0)
    found = quick_misfit(fit({"rain": rain}, "rain ~ 1").problem)
    assert not found.passed and "are negative" in found.verdict


def test_spread_alone_is_never_taken_for_extra_zeros():
    rng, model = np.random.default_rng(0), Model(parse_formula("n ~ a + b + c"))
    for _ in range(15):
        frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc"))
        frame["n"] = rng.negative_binomial(2, 2 / (2 + np.exp(1 + frame.sum(axis=1) / 3)))
        assert suggest_family(as_table(frame), model).family == "negative_binomial"
