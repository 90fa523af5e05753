"""The pictures of simulated over real data, and the tests of zeros, spread and skew."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import InputError, fit
from core.checks import kaplan_meier, resemblance, shape_tests
from core.families import FAMILIES
from tests.core.support import example, fitted


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def failed(posterior):
    return shape_tests(posterior).tests.query("not passed").finding.tolist()


def test_kaplan_meier_matches_r():
    # summary(survival::survfit(Surv(remission_weeks, relapsed) ~ treatment, d))
    arm = example("leukaemia").query("treatment == '6-MP'")
    curve = dict(zip(*kaplan_meier(arm.remission_weeks, arm.relapsed), strict=True))
    expected = {0: 1, 6: 0.857, 7: 0.807, 10: 0.753, 13: 0.690, 16: 0.627, 22: 0.538, 35: 0.448}
    assert {week: curve[week] for week in expected} == approx(expected, abs=5e-4)


def test_kaplan_meier_is_bounded_and_refuses_no_times(rng):
    times, survival = kaplan_meier(rng.exponential(size=50_000), np.ones(50_000))
    assert len(times) == 2000 and survival == approx(np.exp(-times), abs=0.01)
    with pytest.raises(InputError, match="at least one time"):
        kaplan_meier([np.nan], [1])


@pytest.mark.parametrize("family", FAMILIES)
def test_quiet_on_a_right_model(family):
    posterior = fitted(family)[1]
    picture = resemblance(posterior)
    support = FAMILIES[family].support
    kind = "labels" if support.labelled else "rootogram" if support.discrete else "density"
    assert picture.kind == kind and picture.passed
    assert not posterior.ordered or shape_tests(posterior).passed
    assert picture.curve.equals(resemblance(posterior).curve)


def test_fires_on_skewed_spending_as_normal():
    posterior = fit(example("food_engel"), "food_expenditure ~ 1")
    picture = resemblance(posterior)
    assert not picture.passed
    assert np.trapezoid(picture.curve.observed, picture.curve["at"]) == approx(1, abs=0.02)
    assert "a longer tail of high values" in failed(posterior)


def test_fires_on_salamander_larvae_and_not_on_adults():
    sites = example("salamanders")
    larvae, adults = (fit(sites, f"{n} ~ 1", "zero_inflated_poisson") for n in ("ec_l", "ec_a"))
    picture = resemblance(larvae)
    assert not picture.passed and "more spread" in failed(larvae)
    assert picture.curve.observed.sum() == len(sites)
    assert picture.curve.observed[0] == (sites.ec_l == 0).sum()
    assert resemblance(adults).passed and not failed(adults)
    assert "more zeros" in failed(fit(sites, "ec_a ~ 1", "poisson"))


def test_survival_curves_tell_a_rising_risk_from_a_steady_one(rng):
    times, watched = 10 * rng.weibull(2.5, 150), rng.uniform(2, 25, 150)
    frame = pd.DataFrame({"t": np.minimum(times, watched), "seen": times < watched})
    right, wrong = (fit(frame, "t ~ 1", f, event="seen") for f in ("weibull", "exponential"))
    assert resemblance(right).kind == "survival"
    assert resemblance(right).passed and shape_tests(right).passed
    assert not resemblance(wrong).passed and "less spread" in failed(wrong)


def test_values_under_a_detection_limit(rng):
    y = rng.lognormal(0, 1, 200)
    frame = pd.DataFrame({"y": np.where(y < 0.5, "<0.5", y.round(4).astype(str))})
    assert resemblance(fit(frame, "y ~ 1", "lognormal")).passed
    assert not resemblance(fit(frame, "y ~ 1", "normal")).passed


def test_calibration_finds_a_missing_curve(rng):
    x = rng.uniform(-2, 3, 600)
    frame = pd.DataFrame({"x": x, "y": rng.logistic(size=600) < x**2 - 2})
    straight, curved = (fit(frame, f"y ~ {side}", "binomial") for side in ("x", "poly(x, 2)"))
    assert resemblance(curved).kind == "calibration" and resemblance(curved).passed
    assert not resemblance(straight).passed
    with pytest.raises(InputError, match="yes or a no"):
        shape_tests(curved)


def test_many_rows_are_subsampled(rng):
    picture = resemblance(fit(pd.DataFrame({"y": rng.poisson(900, 20_000)}), "y ~ 1", "poisson"))
    assert picture.passed and len(picture.curve) <= 41 and "2,500 of the 20,000" in picture.notes[0]
