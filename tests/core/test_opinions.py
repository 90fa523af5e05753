import numpy as np
import pytest

from core import Beta, Gamma, example, fit
from core.fitting import solve
from core.opinions import assemble, from_range, opinions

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
    found = opinions(problem)
    assert len(found) == problem.regression.dimension
    for opinion in found:
        assert opinion.read(opinion.build(*opinion.start)) == pytest.approx(opinion.start)
        assert opinion.dials[0].low <= opinion.start[0] <= opinion.dials[0].high


def test_dials_in_words_are_the_textbook_priors():
    (rate,), (share,) = (opinions(problem_of(*model)) for model in MODELS[:2])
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
        (MODELS[6], "treatment[control]", (-2, 1), (-2, 1)),
    ],
)
def test_a_prior_set_from_a_range_holds_that_range(model, name, ends, expected):
    problem = problem_of(*model)
    parts = {
        o.parameter: o.build(*(from_range(o, ends, 0.9) if o.parameter == name else o.start))
        for o in opinions(problem)
    }
    before = solve(problem, assemble(problem, parts)).prior_parameter(name)
    assert before.cdf(np.array(expected)) == pytest.approx([0.05, 0.95], abs=1 / 4000 + 1e-9)


def test_the_weak_starting_prior_is_not_narrower_than_the_classical_interval():
    """A conjugate prior gains a degree of freedom for each coefficient, which would narrow it."""
    highway = example("highway")
    formula = "accident_rate ~ " + " + ".join(highway.frame.columns[1:])
    classical = fit(highway, formula)
    parts = {o.parameter: o.build(*o.start) for o in opinions(classical.problem)}
    weak = solve(classical.problem, assemble(classical.problem, parts))
    assert weak.distribution.scale[0] >= classical.distribution.scale[0]
