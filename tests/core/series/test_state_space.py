"""The filter and the smoother at fixed parameters, and the calibration of the whole."""

import numpy as np
import pytest

from benchmarks.calibration import p_value
from benchmarks.series_calibration import ranks
from core.inference.series.dynamics import (
    CYCLE,
    DRIFT,
    LEVEL,
    MOVING,
    SLOPE,
    TURN,
    Dynamics,
    loadings,
)
from core.inference.series.kalman import Timeline, filtered, smoothed
from core.inference.series.observers import NormalObserver

NILE = np.fromstring(
    "1120 1160 963 1210 1160 1160 813 1230 1370 1140 995 935 1110 994 1020 960 1180 799 958 1140 "
    "1220 1030 1100 774 840 874 694 940 833 701 916 692 1020 1050 969",
    sep=" ",
)
YEARS = np.delete(np.arange(40.0), range(20, 25))


def dynamics(slope=0):
    start, doubt, wander = np.zeros((3, MOVING, 1))
    start[LEVEL], wander[LEVEL], one = 1000, 1500, np.ones(1)
    doubt[[LEVEL, SLOPE, DRIFT, CYCLE, TURN], 0] = 1e5, slope, 25, 900, 900
    return Dynamics(15000 * one, start, doubt, wander, 4 * one, one, 12 * one, 0.7 * one, 0 * one)


def observer(fixed):
    values = NILE[:, None]
    return NormalObserver(fixed, values, 0 * values, np.zeros(1, dtype=int), np.ones(1), 1, 0)


def seen(rows):
    return loadings(np.zeros((rows, 0)))


TIMELINE = Timeline(YEARS, seen(35), np.arange(35))


def test_forecasts_agree_with_r_across_a_gap():
    """kalman.R gives the values."""
    state = filtered(dynamics(), TIMELINE, observer(dynamics()))
    means, variances = state.ahead(dynamics(), np.array([1, 9]), seen(2))
    assert means[:, 0] == pytest.approx([921.0597660, 902.4151022], rel=1e-8)
    assert variances[:, 0] + 15000 == pytest.approx([21672.1233660, 37688.3761524], rel=1e-8)


def test_smoothed_draws_agree_with_r():
    count, timeline = 20_000, TIMELINE.asking(np.array([22.0]), seen(1))
    chosen, rng = np.zeros(count, dtype=int), np.random.default_rng(0)
    parts, _ = smoothed(dynamics(), timeline, observer(dynamics()), 0, chosen, np.ones(count), rng)
    draws = parts.sum(axis=0)[0]
    assert draws.mean() == pytest.approx(1006.459542, abs=4 * (5642 / count) ** 0.5)
    assert draws.var() == pytest.approx(5641.909016, rel=4 * (2 / count) ** 0.5)


def test_one_long_step_is_the_same_as_many_short_ones():
    fixed = dynamics(slope=400)
    state = filtered(fixed, TIMELINE, observer(fixed))
    at_once = state.ahead(fixed, np.array([7.0]), seen(1))
    by_steps = state.ahead(fixed, np.array([0.5, 0, 2.5, 4]), seen(4))
    assert np.ravel(at_once) == pytest.approx(np.array(by_steps)[:, -1, 0], rel=1e-10)


@pytest.mark.parametrize("family", ["normal", "poisson"])
def test_ranks_are_uniform(family):
    assert p_value(ranks(family, 40)) > 0.001


def test_draws_that_are_too_narrow_fail():
    assert p_value(ranks("normal", 25, narrowing=0.5)) < 0.001
