"""The checks on tables with blank predictors."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import Candidates, checks, fit
from tests.core.support import example, simulated


@cache
def hidden_by_outcome(seed, curve=0.0, skew=0.0):
    """High outcomes lose their x, so that the complete rows alone would mislead."""
    rng = np.random.default_rng(seed)
    x, z, noise = rng.normal(size=(3, 300))
    y = x + 0.5 * z + curve * z**2 + 0.6 * noise + skew * noise**2
    blank = rng.logistic(size=300) < 2 * (y - y.mean()) - 1
    frame = pd.DataFrame({"y": y, "x": np.where(blank, np.nan, x), "z": z})
    return fit(frame, "y ~ x + z", draws=1000)


@pytest.mark.parametrize("noise", [1, 0.1])
def test_leave_one_out_matches_refitting_with_the_outcome_hidden(noise):
    rng = np.random.default_rng(0)
    x, z, error = rng.normal(size=(3, 30))
    frame = pd.DataFrame({"y": x + z + noise * error, "x": x, "z": z})
    frame.loc[:5, "x"] = np.nan
    found = fit(frame, "y ~ x + z").loo().pointwise
    for row in (0, 1, 2, 10):
        rest = fit(frame.assign(y=frame.y.mask(frame.index == row)), "y ~ x + z")
        expected = np.log(rest.predict(frame.loc[[row]]).pdf(frame.y[row])[0])
        assert found[row] == approx(expected, abs=0.15)


@pytest.mark.parametrize(
    "check", [checks.resemblance, checks.shape_tests, checks.residual_patterns]
)
def test_blanks_that_depend_on_the_outcome_raise_no_more_alarms_than_chance(check):
    # At a false-alarm rate of 2%, three or more in twelve come once in 650 times.
    assert sum(not check(hidden_by_outcome(seed)).passed for seed in range(12)) < 3


@pytest.mark.parametrize("check", [checks.leave_one_out, checks.backtest])
def test_predictions_that_such_blanks_put_off_centre_are_no_misfit(check):
    found = check(hidden_by_outcome(0))
    assert found.passed and "rows with blanks differ" in found.verdict


def test_a_real_misfit_still_shows():
    assert not checks.residual_patterns(hidden_by_outcome(0, curve=1)).predictors["z"].passed
    skewed = hidden_by_outcome(0, skew=1)
    assert not checks.shape_tests(skewed).passed and not skewed.loo().passed


def test_every_check_runs_on_counts_with_blank_numbers_and_labels():
    frame, keywords = simulated("poisson", rows=50)
    frame.loc[[3, 20, 41], "x"], frame.loc[[7, 20], "g"], frame.loc[9, "y"] = np.nan, None, np.nan
    posterior = fit(frame, "y ~ x + g", "poisson", draws=500, **keywords)
    assert np.isnan(posterior.loo().pointwise).sum() == 1
    for found in [
        posterior.loo(),
        checks.resemblance(posterior),
        checks.shape_tests(posterior),
        checks.residual_patterns(posterior),
        checks.group_dependence(posterior, "g"),
        checks.time_dependence(posterior, "n"),
        checks.quick_misfit(posterior.problem),
        checks.coverage(posterior, repeats=10),
        checks.prior_conflict(posterior),
    ]:
        assert found.passed, found.verdict


def test_a_cell_with_candidates():
    cell = [Candidates.rounded(3, "year", 1999, 2003)]
    exact = fit(example("harry_potter"), "uk_pages ~ year", candidates=cell)
    assert checks.resemblance(exact).passed and checks.shape_tests(exact).passed
