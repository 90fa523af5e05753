"""Posteriors far from normal, against sums over a grid of densities from scipy.stats."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

from core import Beta, Gamma, LogNormal, Normal, fit
from tests.core.support import SIGMAS, assert_like_grid, assert_moments

VAGUE = Normal(0, 2.5)
vague = stats.norm(0, 2.5).logpdf


def logistic(frame, prior):
    def log_density(a, b):
        rows = zip(frame.x, frame.y, strict=True)
        fit = sum(special.log_expit((2 * y - 1) * (a + b * x)) for x, y in rows)
        return fit + prior(a) + prior(b)

    return log_density


def test_separation():
    frame = pd.DataFrame({"x": [-2, -1, 1, 2], "y": [0, 0, 1, 1]})
    posterior = fit(frame, "y ~ x", "binomial", prior=VAGUE)
    assert_like_grid(posterior, logistic(frame, vague), Intercept=(-10, 10), x=(-4, 14))
    slope = posterior.summary().loc["x"]
    assert slope["mean"] == approx(2.99, abs=0.005 + SIGMAS * slope.mcse)
    error = posterior.chance_above(0, {"x": 2}).sd()[0] / np.sqrt(slope.ess)
    assert posterior.predict({"x": 2}).pdf(1) == approx([0.953], abs=5e-4 + SIGMAS * error)
    assert any("prior decides" in note and "'x'" in note for note in posterior.notes)


def test_separation_under_a_very_vague_prior():
    frame = pd.DataFrame({"x": np.linspace(-1, 1, 20), "y": np.arange(20) > 11})
    posterior = fit(frame, "y ~ x", "binomial", prior=Normal(0, 50))
    density = logistic(frame, stats.norm(0, 50).logpdf)
    assert_like_grid(posterior, density, 400, Intercept=(-70, 10), x=(-10, 260))


def test_eight_rows_with_an_outlier():
    y = np.array([1.1, 0.7, 1.6, 0.9, 1.3, 1.0, 0.4, 9.0])
    prior = {"Intercept": VAGUE, "sigma": LogNormal(1, 1), "df": Gamma(2, 0.1)}
    posterior = fit({"y": y}, "y ~ 1", "student_t", prior=prior)

    def log_density(centre, sigma, df):
        fit = sum(stats.t.logpdf(value, df, centre, sigma) for value in y)
        beliefs = stats.lognorm.logpdf(sigma, 1) + stats.gamma.logpdf(df - 1, 2, scale=10)
        return fit + vague(centre) + beliefs

    ranges = {"Intercept": (-4, 7), "sigma": (-3.5, 3, "log"), "df": (0, 5.2, "log")}
    assert_like_grid(posterior, log_density, 90, **ranges)


def test_no_excess_zeros():
    y = np.random.default_rng(1).poisson(1.2, 60)
    prior = {"Intercept": VAGUE, "presence:Intercept": VAGUE}
    posterior = fit({"y": y}, "y ~ 1", "zero_inflated_poisson", prior=prior)

    def log_density(eta, odds):
        present = special.expit(odds)
        masses = (present * stats.poisson.pmf(k, np.exp(eta)) + (1 - present) * (k == 0) for k in y)
        return sum(map(np.log, masses)) + vague(eta) + vague(odds)

    ranges = {"Intercept": (-0.7, 1.2), "presence:Intercept": (-2, 14)}
    assert_like_grid(posterior, log_density, **ranges)


@pytest.mark.parametrize("family", ["negative_binomial", "beta_binomial"])
def test_no_overdispersion(family):
    y = np.random.default_rng(2).binomial(30, 0.15, 60)
    keywords = {"trials": "n"} if family == "beta_binomial" else {}
    prior = {"Intercept": VAGUE, "dispersion": Gamma(0.5, 0.2)}
    posterior = fit({"y": y, "n": 30}, "y ~ 1", family, prior=prior, **keywords)

    def log_density(eta, dispersion):
        if keywords:
            law = stats.betabinom(30, *(special.expit(s * eta) / dispersion for s in (1, -1)))
        else:
            law = stats.nbinom(1 / dispersion, 1 / (1 + dispersion * np.exp(eta)))
        fit = sum(law.logpmf(k) * times for k, times in enumerate(np.bincount(y)))
        return fit + vague(eta) + stats.gamma.logpdf(dispersion, 0.5, scale=5)

    centre = -1.7 if keywords else 1.5
    ranges = {"Intercept": (centre - 0.5, centre + 0.5), "dispersion": (-22, 1, "log")}
    assert_like_grid(posterior, log_density, 90, **ranges)


def test_nine_in_ten_censored():
    seen = [0.4, 1.1, 1.5, 1.9]
    frame = pd.DataFrame({"t": seen + [2.0] * 36, "ended": [1] * 4 + [0] * 36})
    prior = {"Intercept": VAGUE, "shape": LogNormal(1, 1.5)}
    posterior = fit(frame, "t ~ 1", "weibull", event="ended", prior=prior)

    def log_density(eta, shape):
        law = stats.weibull_min(shape, scale=np.exp(eta))
        fit = sum(map(law.logpdf, seen)) + 36 * law.logsf(2)
        return fit + vague(eta) + stats.lognorm.logpdf(shape, 1.5)

    assert_like_grid(posterior, log_density, 300, Intercept=(0.5, 12), shape=(-2.5, 2.5, "log"))


@pytest.mark.parametrize("scale", [1e6, 1e11])
def test_counts_in_the_millions_and_beyond(scale):
    x = np.array([0, 0, 0, 1, 1, 1])
    y = np.random.default_rng(3).poisson(scale * (1 + x))
    posterior = fit({"x": x, "y": y}, "y ~ x", "poisson", prior=Normal(0, 100))
    # Under so flat a prior each group's rate is gamma, and its log has these moments.
    totals = np.array([y[:3].sum(), y[3:].sum()], dtype=float)
    means, variances = special.digamma(totals) - np.log(3), special.polygamma(1, totals)
    assert_moments(posterior, "Intercept", means[0], np.sqrt(variances[0]))
    assert_moments(posterior, "x", means[1] - means[0], np.sqrt(variances.sum()))
    expected = stats.nbinom(totals[0], 3 / 4)
    found = np.ravel(posterior.predict({"x": 0}).interval())
    assert found == approx(expected.interval(0.95), abs=0.08 * expected.std())


def test_overdispersed_counts_in_the_millions():
    y = np.random.default_rng(4).negative_binomial(5, 5 / 3e6, 12)
    prior = {"Intercept": Normal(15, 3), "dispersion": Gamma(1, 1)}
    posterior = fit({"y": y}, "y ~ 1", "negative_binomial", prior=prior)

    def log_density(eta, dispersion):
        law = stats.nbinom(1 / dispersion, 1 / (1 + dispersion * np.exp(eta)))
        return sum(map(law.logpmf, y)) + stats.norm.logpdf(eta, 15, 3) - dispersion

    assert_like_grid(posterior, log_density, Intercept=(13.5, 16.5), dispersion=(-4.5, 1.5, "log"))


def test_zero_inflation_with_every_count_zero():
    prior = {"presence_probability": Beta(1, 1), "rate": Gamma(1, 0.5)}
    frame = pd.DataFrame({"y": [0] * 15, "area": 1.0})
    exact = fit(frame, "y ~ 1", "zero_inflated_poisson", prior=prior).summary()
    sampled = fit(frame, "y ~ 1", "zero_inflated_poisson", prior=prior, exposure="area")
    for name in prior:
        assert_moments(sampled, name, *exact.loc[name, ["mean", "sd"]])
