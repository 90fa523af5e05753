import numpy as np
import pandas as pd
import pytest

from core import Beta, Gamma, example, fit
from core.elicitation import assemble, elicitations, from_range, take_apart
from core.fitting import solve

MODELS = [
    ("hurricanes", "named_storms ~ 1", "poisson", {}),
    ("poll", "in_favour ~ 1", "binomial", {"trials": "decided"}),
    ("poll", "in_favour ~ against", "beta_binomial", {"trials": "decided"}),
    ("highway", "accident_rate ~ speed_limit", "normal", {}),
    ("food_engel", "food_expenditure ~ income", "student_t", {}),
    ("leukaemia", "remission_weeks ~ 1", "exponential", {"event": "relapsed"}),
    ("leukaemia", "remission_weeks ~ treatment", "weibull", {"event": "relapsed"}),
    ("salamanders", "ec_l ~ cover", "zero_inflated_negative_binomial", {}),
]


def problem_of(name, formula, family, roles):
    return fit(example(name), formula, family, **roles).problem


@pytest.mark.parametrize("model", MODELS)
def test_dials_and_priors_are_inverses_and_cover_every_parameter(model):
    problem = problem_of(*model)
    found = elicitations(problem)
    assert len(found) == problem.regression.dimension
    for elicitation in found:
        assert elicitation.read(elicitation.build(*elicitation.start)) == pytest.approx(
            elicitation.start
        )
        assert elicitation.dials[0].low <= elicitation.start[0] <= elicitation.dials[0].high


def test_dials_in_words_are_the_textbook_priors():
    (rate,), (share,) = (elicitations(problem_of(*model)) for model in MODELS[:2])
    assert rate.build(12, 3) == Gamma(36, 3)
    assert share.build(25, 8) == Beta(2, 6)


@pytest.mark.parametrize(
    ("model", "name", "ends", "expected"),
    [
        (MODELS[0], "rate", (8, 16), (8, 16)),
        (MODELS[1], "probability", (20, 45), (0.2, 0.45)),
        (MODELS[3], "sigma", (1, 3), (1, 3)),
        (MODELS[5], "rate", (10, 40), (1 / 40, 1 / 10)),
        (MODELS[6], "shape", (0.5, 2), (0.5, 2)),
        (MODELS[6], "treatment[control]", (0.1, 2), np.log([0.1, 2])),
    ],
)
def test_a_prior_set_from_a_range_holds_that_range(model, name, ends, expected):
    problem = problem_of(*model)
    parts = {
        o.parameter: o.build(*(from_range(o, ends, 0.9) if o.parameter == name else o.start))
        for o in elicitations(problem)
    }
    before = solve(problem, assemble(problem, parts)).prior_parameter(name)
    assert before.cdf(np.array(expected)) == pytest.approx([0.05, 0.95], abs=1 / 4000 + 1e-9)


def test_the_weak_starting_prior_is_not_narrower_than_the_classical_interval():
    """A conjugate prior gains a degree of freedom for each coefficient, which would narrow it."""
    highway = example("highway")
    formula = "accident_rate ~ " + " + ".join(highway.frame.columns[1:])
    classical = fit(highway, formula)
    parts = {o.parameter: o.build(*o.start) for o in elicitations(classical.problem)}
    weak = solve(classical.problem, assemble(classical.problem, parts))
    assert weak.distribution.scale[0] >= classical.distribution.scale[0]


def with_dials(problem, **dials):
    parts = {o.parameter: o.build(*dials.get(o.parameter, o.start)) for o in elicitations(problem)}
    return solve(problem, assemble(problem, parts))


@pytest.mark.parametrize("model", MODELS)
def test_a_prior_comes_apart_into_the_dials_that_made_it(model):
    problem = problem_of(*model)
    parts = take_apart(problem, with_dials(problem).prior)
    for elicitation in elicitations(problem):
        assert elicitation.read(parts[elicitation.parameter]) == pytest.approx(elicitation.start)


def test_a_slopes_give_or_take_is_as_firm_as_it_says():
    """By precision weighting of least squares (R: -0.1072, se 0.0441) and Normal(0, 0.05²)."""
    formula = "accident_rate ~ daily_traffic + truck_percent + access_points_per_mile + speed_limit"
    classical = fit(example("highway"), formula)
    slope = classical.parameter("speed_limit")
    error = slope.sd()[0] * (32 / 34) ** 0.5
    expected = slope.mean()[0] * 0.05**2 / (0.05**2 + error**2)
    assert expected == pytest.approx(-0.060, abs=5e-4)
    found = with_dials(classical.problem, speed_limit=(0, 0.05)).parameter("speed_limit").mean()[0]
    assert found == pytest.approx(expected, abs=0.002)  # the other priors are weak, not flat


def test_with_an_exposure_the_expected_value_is_that_of_an_average_row():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"years": rng.uniform(5, 15, 30), "x": rng.normal(size=30)})
    frame["claims"] = rng.poisson(frame["years"])
    problem = fit(frame, "claims ~ x", "poisson", exposure="years").problem
    average = frame[["years", "x"]].mean().to_dict()
    posterior = with_dials(problem, Intercept=(20, 1e6))
    assert posterior.predict(average).mean() == pytest.approx(20, rel=1e-3)


@pytest.mark.parametrize(
    ("unit", "term", "words", "more"),
    [
        (1, "x", "1 more 'x'", 3),
        (1000, "x", "1,000 more 'x'", 3),
        (1, "log(x)", "a doubling of 'x'", 4),
    ],
)
def test_an_odds_ratio_is_for_the_step_that_its_label_names(unit, term, words, more):
    frame = pd.DataFrame({"x": unit * np.arange(1, 13), "y": ["fail", "pass", "pass"] * 4})
    problem = fit(frame, f"y ~ {term}", "binomial").problem
    assert elicitations(problem)[1].dials[0].label == f"Odds ratio of 'pass', for {words}"
    posterior = with_dials(problem, **{term: (1.5, 1.000001)})
    chance = posterior.predict_mean({"x": [2 * unit, more * unit]}).median()
    odds = chance / (1 - chance)
    assert odds[1] / odds[0] == pytest.approx(1.5, rel=1e-3)
