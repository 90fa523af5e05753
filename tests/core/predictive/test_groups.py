"""Totals, means, differences and maxima, whose values share one θ."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from core import Beta, Gamma, InputError, fit
from core.families import FAMILIES
from tests.core.support import SIGMAS, assert_share, example, fitted

COUNTS = fit({"y": [3, 5]}, "y ~ 1", "poisson", prior=Gamma(1, 1))  # Gamma(9, 3) afterwards
LINE = fit({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}, "y ~ x")


def test_total_and_mean_of_counts():
    total, y = stats.nbinom(9, 3 / 13), np.arange(80)
    assert COUNTS.predict().total(10).pdf(y) == approx(total.pmf(y))
    average = COUNTS.predict().average(10)
    assert average.pdf(y / 10) == approx(total.pmf(y))
    assert average.cdf(2.9) == approx(total.cdf(29))
    assert average.mean() == approx([3])
    assert average.ppf(0.9) == approx(total.ppf(0.9) / 10)


def test_total_of_successes():
    posterior = fit({"y": [3], "n": [10]}, "y ~ 1", "binomial", trials="n", prior=Beta(1, 1))
    total = posterior.predict({"n": [5, 7]}).total(2)
    assert total.pdf(np.arange(26)) == approx(stats.betabinom.pmf(np.arange(26), 24, 4, 8))


def test_maximum_and_difference_of_counts():
    rate, y = stats.gamma(9, scale=1 / 3), np.array([2, 4, 8])
    largest = [rate.expect(lambda r, k=k: stats.poisson.cdf(k, r) ** 6) for k in y]
    gap = [rate.expect(lambda r, k=k: stats.skellam.cdf(k - 4, r, r), ub=30) for k in y]
    assert_share(COUNTS.predict().maximum(6).cdf(y), np.array(largest), 40_000)
    assert_share(COUNTS.predict().difference().cdf(y - 4), np.array(gap), 4000)
    assert COUNTS.predict().maximum(6).cdf(2) > 3 * COUNTS.predict().cdf(2) ** 6


def test_normal_sums_are_t():
    future, s = LINE.predict({"x": [6, 2]}), np.sqrt(2.4 / 3)
    difference = stats.t(3, 0.6 * 4, s * np.sqrt(2 + 4**2 / 10))
    average = stats.t(3, 2.2 + 0.6 * 4, s * np.sqrt(1 / 6 + 1 / 5 + 1 / 10))
    assert np.ravel(future.difference().interval()) == approx(difference.interval(0.95))
    assert np.ravel(future.average(3).interval()) == approx(average.interval(0.95))
    assert future.average(3).pdf(5) == approx(average.pdf(5))


def test_sampled_rows_are_correlated():
    first, second = LINE.predict({"x": [9, 9]}).sample(20_000).T
    # Kendall's tau of an elliptical pair with correlation h / (1 + h).
    tau = stats.kendalltau(first, second).statistic
    assert tau == approx(2 / np.pi * np.arcsin(3.8 / 4.8), abs=SIGMAS * 0.67 / np.sqrt(20_000))


@pytest.mark.parametrize("family", FAMILIES)
def test_groups_match_joint_draws(family):
    frame, posterior = fitted(family)
    posterior = posterior if posterior.ordered else posterior.of_label(1)
    future = posterior.predict(frame.head(2))
    draws = posterior.predict(frame.iloc[[0, 1] * 3]).sample(20_000, seed=5)
    for group, values in [
        (future.total(3), draws.sum(axis=1)),
        (future.maximum(3), draws.max(axis=1)),
        (future.difference(), draws[:, 0] - draws[:, 1]),
    ]:
        y = np.quantile(values, [0.1, 0.5, 0.9], method="lower")
        assert_share((values[:, None] <= y).mean(axis=0), group.cdf(y), 3300)


def test_comparing_two_arms():
    trial = example("leukaemia")
    posterior = fit(trial, "remission_weeks ~ treatment", "exponential", event="relapsed")
    found = posterior.compare({"treatment": ["6-MP", "control"]})
    ratio = np.exp(-posterior.draws["treatment[control]"])
    assert found.typical_ratio.median() == approx(ratio.median(), rel=1e-3)
    assert found.chance_typically_larger == approx((ratio > 1).mean())
    assert_share(found.chance_larger, (ratio / (1 + ratio)).mean(), 4000)


def test_a_group_needs_every_row():
    with pytest.raises(InputError, match=r"row 2.*'g' is 'z'"):
        fitted("normal")[1].predict({"x": 0, "g": ["a", "z"]}).total()
