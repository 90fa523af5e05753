"""Posteriors with several peaks, against sums over a grid."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from core import Gamma, LogNormal, Normal, example, fit
from core.checks.common import only_rows
from core.fitting import solve
from core.inference import modes, sampling
from core.inference.samplers.resampling import Resampling
from tests.core.support import assert_like_grid

PINNED_DF = Gamma(1e6, 1e6 / 2)  # 3 degrees of freedom, which spares the grid an axis


def mistyped(seed, noise, wrong=8):
    """y = x + noise, with some of the x typed ten times too large."""
    rng = np.random.default_rng(seed)
    x = rng.normal(5, 2, 100)
    y = x + noise * rng.normal(size=100)
    return pd.DataFrame({"x": np.where(np.arange(100) < wrong, 10 * x, x), "y": y})


@pytest.mark.parametrize("seed", range(5))
def test_mistyped_predictors_do_not_flatten_the_slope(seed):
    slope = fit(mistyped(seed, 0.3), "y ~ x", "student_t").parameter("x")
    assert slope.ppf(0.025) > 0.93 and slope.ppf(0.975) < 1.07


def test_without_the_search_they_do(monkeypatch):
    monkeypatch.setattr(modes, "rival_guesses", lambda problem: [])
    slopes = [fit(mistyped(seed, 0.3), "y ~ x", "student_t").parameter("x") for seed in range(5)]
    assert min(slope.ppf(0.975) for slope in slopes) < 0.1


@pytest.mark.parametrize("extra", ["blanks", "groups"])
def test_nor_do_they_beside_blanks_or_groups(extra):
    frame, formula = mistyped(0, 0.3).assign(g=np.arange(100) % 7), "y ~ x + (1 | g)"
    if extra == "blanks":
        frame, formula = frame.assign(z=np.r_[np.arange(90) % 9, [np.nan] * 10]), "y ~ x + z"
    assert fit(frame, formula, "student_t", draws=1000).parameter("x").ppf(0.025) > 0.9


@pytest.mark.parametrize("by_hmc", [False, True])
def test_two_lines_are_weighed_against_each_other(by_hmc, monkeypatch):
    if by_hmc:
        monkeypatch.setattr(Resampling, "trusted", lambda self, draws: None)
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=20), 9, 10, 11]
    frame = pd.DataFrame({"x": x, "y": np.r_[x[:20], 0, 0, 0] + 0.18 * rng.normal(size=23)})
    prior = {"x": Normal(0, 2), "sigma": LogNormal(1, 1), "df": PINNED_DF}
    posterior = fit(frame, "y ~ x - 1", "student_t", prior=prior)

    def log_density(slope, sigma):
        rows = zip(frame.x, frame.y, strict=True)
        data = sum(stats.t.logpdf(y, 3, slope * x, sigma) for x, y in rows)
        return data + stats.norm.logpdf(slope, 0, 2) + stats.lognorm.logpdf(sigma, 1)

    assert 0.02 < posterior.parameter("x").sf(0.5) < 0.98
    assert_like_grid(posterior, log_density, 400, x=(-0.5, 1.6), sigma=(-3.5, 1.5, "log"))


@pytest.mark.parametrize("family", ["student_t", "normal"])
@pytest.mark.parametrize("sd", [2.1, 2.2])
def test_a_prior_at_odds_with_the_data(family, sd):
    y = 20 + 0.7 * np.random.default_rng(0).normal(size=12)
    prior = {"Intercept": Normal(0, sd), "sigma": LogNormal(1, 2)}
    prior |= {"df": PINNED_DF} if family == "student_t" else {}
    posterior = fit({"y": y}, "y ~ 1", family, prior=prior)
    law = stats.t(3) if family == "student_t" else stats.norm

    def log_density(centre, sigma):
        data = sum(law.logpdf((value - centre) / sigma) - np.log(sigma) for value in y)
        return data + stats.norm.logpdf(centre, 0, sd) + stats.lognorm.logpdf(sigma, 2)

    assert_like_grid(posterior, log_density, 900, Intercept=(-9, 23), sigma=(-2.5, 5, "log"))


def test_a_climb_that_stalls_is_not_taken_for_a_peak():
    """One along a correlation's tail had a width of 1e78, and took all the chains with it."""
    sleep = example("sleep_study").frame
    whole = fit(sleep, "reaction_ms ~ day + (1 + day | subject)")
    prior = {"Intercept": Normal(298, 137.74053144189045, True), "day": Normal(0, 49, True)}
    prior |= {"sigma": LogNormal(48, 2), "sd(Intercept | subject)": Gamma(20, 2 / 3)}
    prior |= {"sd(day | subject)": Gamma(20, 3)}
    early = solve(only_rows(whole.problem, np.arange(86)), prior)
    assert early.parameter("day").interval()[0] < 10.5 < early.parameter("day").interval()[1]


@pytest.mark.parametrize("sliced, blank", [(True, False), (True, True), (False, False)])
def test_the_ridge_on_which_no_zero_needs_absence_is_found(sliced, blank, monkeypatch):
    """240,000 steps of HMC give it a chance of 0.017, with a standard error of 0.004."""
    if not sliced:
        monkeypatch.setattr(sampling, "with_ridge", lambda _, found: found)
    rng = np.random.default_rng(1)
    x = rng.normal(size=(480, 4))
    present = rng.random(480) < special.expit(-0.9 + x @ [-0.35, 0.5, -0.3, -0.45])
    y = rng.negative_binomial(1.1, 1.1 / (1.1 + np.exp(1.2 + x @ [0.15, 0.1, -0.3, -0.2])))
    frame, side = pd.DataFrame(x, columns=[*"abcd"]).assign(y=y * present), "a + b + c + d"
    frame["a"] = frame.a.mask(blank & (frame.index == 0))  # too little to move the answer
    model = f"y ~ {side} | {side}", "zero_inflated_negative_binomial"
    draws = pd.concat(fit(frame, *model, draws=1000, seed=seed).draws for seed in range(3))
    chance = (draws["presence:Intercept"] > 0.5).mean()
    error = np.hypot(0.004, np.sqrt(0.017 / (len(draws) / 2)))
    assert (abs(chance - 0.017) < 2.5 * error) == sliced
