"""The few components that stand in for the draws, against all the draws."""

import numpy as np
import pytest
from pytest import approx

from core import fit
from core.families import FAMILIES
from tests.core.support import simulated

LEVELS = np.array([[0.025], [0.5], [0.975]])


@pytest.mark.parametrize("rows", [15, 200])
@pytest.mark.parametrize("family", FAMILIES)
def test_quantiles_stay_within_two_percent_of_the_width(family, rows):
    frame, keywords = simulated(family, rows)
    posterior = fit(frame, "y ~ x", family, prior={}, **keywords)
    new = frame.head(8).assign(x=[-12, -4, -1, 0, 0.5, 2, 5, 12])
    full = posterior.distribution.mixed(posterior.prediction(new).rows(np.arange(8)))
    with np.errstate(all="ignore"):
        found, exact = posterior.predict(new).ppf(LEVELS), full.ppf(np.tile(LEVELS, 8))
        close = np.abs(found - exact) <= 0.02 * (exact[2] - exact[0])
    assert close.all(), (found, exact)


def test_only_rows_far_from_the_data_keep_every_draw():
    frame, keywords = simulated("poisson", 200)
    posterior = fit(frame, "y ~ x", "poisson", **keywords)
    new = {"x": [0, 2, 25], "n": 1}
    rows = posterior.prediction(new).rows(np.arange(3))
    quick, served = posterior.distribution.condensers[0](rows)
    assert served.tolist() == [True, True, False]
    y = np.array([[5.0, 9, 40_000]])
    assert posterior.predict(new).sf(y) == approx(
        posterior.distribution.mixed(rows).sf(y), rel=0.01
    )
    assert quick.sample(4000, np.random.default_rng(0)).mean(axis=0) == approx(quick.mean(), 0.06)


@pytest.mark.parametrize("family", ["negative_binomial", "zero_inflated_negative_binomial"])
def test_a_counts_quantile_is_that_of_all_the_draws_however_close_the_call(family):
    frame, keywords = simulated(family, 40)
    posterior, new = fit(frame, "y ~ x", family, **keywords), frame.head(10)
    full = posterior.distribution.mixed(posterior.prediction(new).rows(np.arange(10)))
    with np.errstate(all="ignore"):
        counts = full.ppf(np.tile([[0.5], [0.975], [0.999]], 10))
        steps, future = full.cdf(counts), posterior.predict(new)
    assert (future.ppf(steps - 1e-9) == counts).all()
    assert (future.ppf(steps + 1e-9) == counts + 1).all()


def test_a_counts_cdf_agrees_with_its_quantiles_at_the_usual_levels():
    frame, keywords = simulated("negative_binomial", 40)
    new = frame.sample(150, replace=True, random_state=0).assign(x=np.linspace(-2, 2, 150))
    future = fit(frame, "y ~ x", "negative_binomial", **keywords).predict(new)
    levels = np.array([[0.025], [0.25], [0.5], [0.9], [0.975]])
    counts = future.ppf(levels)
    assert (future.cdf(counts) >= levels).all() and (future.cdf(counts - 1) < levels).all()
    assert future.sf(counts) == approx(1 - future.cdf(counts), abs=1e-12)
