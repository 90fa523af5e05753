"""Single precision is used only where it gives the likelihood of double precision."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from benchmarks.measuring import made_up
from core import fit
from core.arrays import single
from core.families import FAMILIES
from core.families.counting import log_gamma, log_ways, log_ways_slope
from core.models.likelihood import ROUNDING


def rounding_error(frame, **keywords):
    posterior = fit(frame, draws=400, **keywords)
    likelihood, theta = posterior.problem.likelihood, posterior.distribution.theta
    with np.errstate(all="ignore"):
        return np.abs(likelihood.rounded_value(theta) - likelihood.value(theta)).max()


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_is_rounded_but_hardly(name):
    frame, keywords = made_up(name, 250, 2)
    assert 0 < rounding_error(frame, **keywords) < ROUNDING


@pytest.mark.parametrize("family", ["poisson", "student_t", "gamma"])
def test_values_that_need_more_digits_get_them(family):
    y = np.random.default_rng(0).poisson(1e9, 250)
    frame = pd.DataFrame({"y": y, "x": np.arange(250)})
    assert rounding_error(frame, formula="y ~ x", family=family) == 0


def test_a_draw_that_overflows_is_scored_again():
    frame, keywords = made_up("binomial", 250, 2)
    posterior = fit(frame, draws=400, **keywords)
    likelihood, theta = posterior.problem.likelihood, posterior.distribution.theta.copy()
    theta[1] = 100
    with np.errstate(all="ignore"):
        assert likelihood.rounded_value(theta)[1] == pytest.approx(likelihood.value(theta)[1])


def test_the_quick_log_gammas_are_scipys():
    a, k = np.geomspace(1e-6, 1e6, 60)[:, None], np.arange(40.0)
    exact = special.gammaln(a + k) - special.gammaln(a) - special.gammaln(k + 1)
    assert log_gamma(single(a)) == pytest.approx(special.gammaln(a), rel=1e-6, abs=1e-5)
    assert log_ways(single(a + 0 * k), single(k)) == pytest.approx(exact, rel=1e-6, abs=1e-4)
    assert log_ways(a, k) == pytest.approx(exact, abs=1e-8)
    slope = a * (special.digamma(a + k) - special.digamma(a))
    assert log_ways_slope(a, k) == pytest.approx(slope, abs=1e-8)
