"""Coverage against the formula, against plain refitting, and with a prior that misleads."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from core import Beta, Gamma, InputError, Normal, NormalInverseChiSquared, fit
from core.checks import coverage, coverage_by_size, true_parameters
from core.checks.simulation import experiments
from core.progress import reporting
from tests.core.support import SIGMAS, assert_share, example, fitted

ROAD = {"daily_traffic": [20], "truck_percent": [9], "access_points_per_mile": [12]}
ROAD |= {"speed_limit": [55]}
LINE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})


def rates(*arguments, **keywords):
    return coverage(*arguments, **keywords).rates.set_index("method")


@pytest.fixture(scope="module")
def roads():
    return fit(example("highway"), f"accident_rate ~ {' + '.join(ROAD)}")


def test_the_formula_at_one_new_row(roads):
    assert rates(roads, new_row=ROAD).formula["plug-in"] == approx(0.9386141, abs=1e-7)
    at_six = rates(fit(LINE, "y ~ x"), new_row={"x": [6]})
    assert at_six.formula["plug-in"] == approx(0.731, abs=5e-4)


@pytest.mark.parametrize("family", ["normal", "lognormal"])
@pytest.mark.parametrize(("size", "level"), [(8, 0.95), (39, 0.8), (500, 0.5)])
def test_simulation_matches_the_formula(family, size, level):
    posterior = fit(example("highway"), "accident_rate ~ speed_limit + highway_type", family)
    found = rates(posterior, size=size, level=level)
    assert len(found) == 3
    assert (abs(found.coverage - found.formula) < SIGMAS * found.error).all()


def test_the_strip_misses_as_often_as_the_rate_says():
    found = coverage(fit(LINE, "y ~ x"), new_row={"x": [6]})
    missed = found.strip.groupby("method").missed.mean()
    assert_share(missed["plug-in"], 1 - 0.731, 100)
    assert missed["plug-in"] > missed["Bayesian"]


@pytest.mark.parametrize(
    ("family", "formula", "keywords"),
    [
        ("normal", "y ~ x", {"prior": NormalInverseChiSquared(2, 4, {"x": Normal(-1, 0.3)})}),
        ("poisson", "y ~ 1", {"prior": Gamma(8, 5), "exposure": "x"}),
        ("binomial", "y ~ 1", {"prior": Beta(3, 9), "trials": "n"}),
        ("exponential", "y ~ 1", {"prior": Gamma(6, 3)}),
    ],
)
def test_the_shortcuts_match_fitting_each_sample(family, formula, keywords, monkeypatch):
    posterior = fit(LINE.assign(n=9), formula, family, **keywords)
    quick = rates(posterior, level=0.8)
    monkeypatch.setattr(experiments.Experiment, "run", experiments.Experiment._one_by_one)
    slow = rates(posterior, level=0.8, repeats=250)
    quick = quick.loc[slow.index]
    assert (abs(quick.coverage - slow.coverage) < SIGMAS * np.hypot(quick.error, slow.error)).all()


def test_poisson_coverage_matches_an_exact_sum():
    posterior = fit(LINE, "y ~ 1", "poisson", prior=Gamma(1, 0.1))
    totals, truth = np.arange(200), stats.poisson(12)
    lower, upper = stats.nbinom(1 + totals, 3.1 / 4.1).interval(0.95)
    exact = stats.poisson(36).pmf(totals) @ (truth.cdf(upper) - truth.cdf(lower - 1))
    found = rates(posterior, {"rate": 12}, size=3)
    assert abs(found.coverage["Bayesian"] - exact) < SIGMAS * found.error["Bayesian"]
    assert found.coverage["corrected classical"] > 0.95 > found.coverage["plug-in"]


def test_the_corrected_interval_for_a_time_is_exact():
    found = rates(fit(LINE, "y ~ 1", "exponential"), size=3).loc["corrected classical"]
    assert abs(found.coverage - 0.95) < SIGMAS * found.error


@pytest.mark.parametrize("family", ["weibull", "poisson"])
def test_a_sampled_model_keeps_its_promise_better_than_the_plug_in(family):
    found = coverage(fitted(family)[1], size=10, repeats=25)
    plug_in, bayesian = found.rates.coverage
    assert found.passed and bayesian > plug_in


def test_progress_only_rises_while_samples_are_fitted():
    heard = []
    with reporting(lambda task, fraction: heard.append(fraction)):
        coverage(fitted("poisson")[1], size=10, repeats=4)
    assert heard[-1] == 0.75 and np.all(np.diff(heard[heard.index(0.25) :]) >= 0)


def test_fires_when_the_truth_is_far_from_a_firm_prior():
    posterior = fit(LINE, "y ~ 1", "poisson", prior=Gamma(80, 20))
    assert coverage(posterior, {"rate": 4}).passed
    found = coverage(posterior, {"rate": 15})
    assert not found.passed and "only" in found.verdict
    curve = coverage_by_size(posterior, {"rate": 15}, sizes=[5, 5000])
    assert not curve.passed and "with 5 rows" in curve.verdict


def test_the_plug_in_catches_up_as_the_sample_grows(roads):
    curve = coverage_by_size(roads)
    plug_in = curve.rates.query("method == 'plug-in'").formula
    assert curve.passed and plug_in.iloc[0] < 0.8 and 0.94 < plug_in.iloc[-1] < 0.95


def test_the_truth_is_named_in_the_users_units():
    posterior = fit(LINE, "y ~ x")
    assert true_parameters(posterior) == approx({"Intercept": 2.2, "x": 0.6, "sigma": 0.8**0.5})
    truth = {"Intercept": 100, "x": -3, "sigma": 1e-3}
    assert coverage(posterior, truth, new_row={"x": [10]}).strip.value.mean() == approx(
        70, abs=0.01
    )
    assert true_parameters(fit(LINE, "y ~ 1", "poisson")) == approx({"rate": 4})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"truth": {"slope": 1}}, "no parameter 'slope'"),
        ({"truth": {"sigma": -1}}, "above 0"),
        ({"truth": {"x": "two"}}, "must be a number"),
        ({"size": 2}, "at least 3 rows"),
        ({"size": 2.5}, "whole number"),
        ({"level": 95}, "between 0 and 1"),
        ({"new_row": {"x": [1, 2]}}, "one new row"),
    ],
)
def test_wrong_settings_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        coverage(fit(LINE, "y ~ x"), **keywords)
