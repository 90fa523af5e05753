import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import Beta, Gamma, InputError, LogNormal, Normal, NormalInverseChiSquared, fit
from core.checks import prior_conflict, prior_from_range, prior_sensitivity
from core.families import FAMILIES
from tests.core.support import example, fitted

AS_SCIPY = {
    Gamma: lambda prior: stats.gamma(prior.shape, scale=1 / prior.rate),
    Beta: lambda prior: stats.beta(prior.a, prior.b),
    Normal: lambda prior: stats.norm(prior.mean, prior.sd),
    LogNormal: lambda prior: stats.lognorm(prior.log_sd, scale=prior.median),
}


def storms(prior):
    return fit(example("hurricanes")[-30:], "named_storms ~ 1", "poisson", prior=prior)


@pytest.mark.parametrize("kind", AS_SCIPY)
@pytest.mark.parametrize("ends", [(0.2, 0.5), (1e-6, 3e-6), (0.001, 0.999), (0.9, 0.901)])
@pytest.mark.parametrize("probability", [0.5, 0.9, 0.999])
def test_a_range_holds_its_probability(kind, ends, probability):
    prior = prior_from_range(kind, *ends, probability)
    assert AS_SCIPY[kind](prior).interval(probability) == approx(ends, rel=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Gamma, 16, 8), "lower first"),
        ((Gamma, 0, 8), "above 0"),
        ((Beta, 20, 50), "below 1"),
        ((Normal, 0, np.inf), "finite"),
        ((Normal, 0, 1, 90), "between 0 and 1"),
        ((Gamma, 1, 1 + 1e-9), "so extreme"),
    ],
)
def test_a_wrong_range_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        prior_from_range(*arguments)


def test_a_prior_far_from_the_data_conflicts():
    found = prior_conflict(storms(prior_from_range(Gamma, 3, 6)))
    assert not found.passed and "'rate'" in found.verdict


@pytest.mark.parametrize(
    "prior", [Gamma(1, 0.1), Gamma(23, 2), Gamma(0.001, 0.001), Gamma(1e4, 630)]
)
def test_a_near_or_vague_prior_does_not(prior):
    assert prior_conflict(storms(prior)).passed


@pytest.mark.parametrize("family", [name for name in FAMILIES if "normal" not in name])
def test_a_default_prior_does_not(family):
    assert prior_conflict(fitted(family)[1]).passed


def test_no_event_in_ten_tries_agrees_with_a_very_rare_event():
    tries = pd.DataFrame({"y": [0], "n": [10]})
    assert prior_conflict(fit(tries, "y ~ 1", "binomial", trials="n", prior=Beta(1, 1e5))).passed
    assert not prior_conflict(
        fit(tries, "y ~ 1", "binomial", trials="n", prior=Beta(90, 10))
    ).passed


def test_the_conflict_is_laid_to_its_coefficient():
    prior = NormalInverseChiSquared(3, 30, {"income": Normal(-1, 0.1), "persons": Normal(1, 1)})
    found = prior_conflict(fit(example("food_expenditure"), "food ~ income + persons", prior=prior))
    assert found.parameters.query("conflict").parameter.tolist() == ["income"]


def test_sensitivity_refits_with_each_weight():
    found = prior_sensitivity(storms(Gamma(100, 20)))
    weaker = found.predictions.set_index("weight").loc[0.25]
    assert [weaker.lower, weaker.upper] == approx(
        np.ravel(storms(Gamma(25, 5)).predict().interval())
    )
    assert not found.passed and found.predictions["median"].is_monotonic_decreasing
    assert prior_sensitivity(storms(Gamma(1, 0.1))).passed


def test_sensitivity_of_a_sampled_model_and_of_a_chance():
    frame, posterior = fitted("weibull")
    assert prior_sensitivity(posterior, frame[:1]).passed
    separated = pd.DataFrame({"x": [-2, -1, 1, 2], "y": [0, 0, 1, 1]})
    found = prior_sensitivity(fit(separated, "y ~ x", "binomial"), {"x": [2]})
    assert found.of_chance and not found.passed


@pytest.mark.parametrize("check", [prior_conflict, prior_sensitivity])
def test_the_reference_prior_has_nothing_to_check(check):
    with pytest.raises(InputError, match="reference prior"):
        check(fit(example("food_expenditure"), "food ~ 1"))
