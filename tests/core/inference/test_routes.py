"""Hard models: each stays on its quick route, and gets the right answer."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

from benchmarks.measuring import made_up
from core import Gamma, LogNormal, Normal, fit
from core.inference import sampling
from core.inference.curves import near_peak
from core.inference.groups import integrated, quadrature
from core.inference.samplers.hmc import HMC, QUICK
from core.inference.spread import SpreadMarginal
from core.inference.target import Target
from core.models.joint_prior import JointPrior
from tests.core.groups.support import clustered, grouped
from tests.core.support import SIGMAS, assert_agree, assert_like_grid, assert_moments

TOENAIL = "outcome ~ treatment * month + (1 | ID)"


def test_two_nodes_give_the_exact_posterior_of_the_effects(monkeypatch):
    """With the intercept and the sd all but known, each effect's posterior is one integral."""
    monkeypatch.setitem(quadrature.NODES, 1, (2,))
    frame = pd.DataFrame({"g": np.repeat(range(4), 3), "y": [0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1]})
    prior = {"Intercept": Normal(0.5, 1e-3), "sd(Intercept | g)": LogNormal(3, 1e-3)}
    posterior = fit(frame, "y ~ (1 | g)", "binomial", prior=prior)
    assert "resampling" in posterior.method
    u, yeses = np.linspace(-25, 25, 2001), np.arange(4)[:, None]
    weights = special.softmax(yeses * u - 3 * np.logaddexp(0, 0.5 + u) - u**2 / 18, axis=1)
    means, effects = weights @ u, posterior.distribution.theta[:, 2:]
    sds = np.sqrt(weights @ u**2 - means**2)
    errors = SIGMAS * sds / np.sqrt(posterior.summary().ess.min())
    assert (abs(effects.mean(axis=0) - means) < errors).all()
    assert (abs(effects.std(axis=0) - sds) < errors).all()


def test_a_rule_too_noisy_for_its_groups_is_given_up_before_any_draws(monkeypatch):
    monkeypatch.setitem(quadrature.NODES, 1, (2,))
    monkeypatch.setattr(integrated, "Resampling", None)
    monkeypatch.setattr(sampling, "MultilevelUpdate", mock.Mock(side_effect=StopIteration))
    with pytest.raises(StopIteration):
        fit(grouped("toenail"), TOENAIL, "binomial")


@pytest.mark.parametrize(
    ("family", "formula", "keywords"),
    [
        ("binomial", "y ~ x + (1 + x | g)", {"trials": "n"}),
        ("gamma", "y ~ x + (1 | g)", {"spread": "x"}),
    ],
)
def test_quadrature_agrees_with_hmc(family, formula, keywords, monkeypatch):
    frame, rng = clustered(12, 6).assign(n=8), np.random.default_rng(0)
    chance = special.expit(frame.eta)
    frame["y"] = rng.binomial(8, chance) if family == "binomial" else rng.gamma(4, chance)
    quick = fit(frame, formula, family, draws=1000, **keywords)
    monkeypatch.setattr(sampling, "all_at_once", lambda _: [])
    slow = fit(frame, formula, family, draws=1000, **keywords)
    assert "resampling" in quick.method and "Hamiltonian" in slow.method
    assert_agree(quick, slow)


def test_a_hurdle_with_groups_in_both_parts_agrees_with_its_parts_fitted_apart():
    frame = clustered(40, 6)
    frame["seen"] = clustered(40, 6, seed=1).y > -0.5
    frame["y"] = np.exp(frame.y) * frame.seen
    part = {"Intercept": Normal(0, 2), "sd(Intercept | g)": Gamma(1, 1)}
    prior = part | {f"presence:{name}": own for name, own in part.items()}
    whole = fit(frame, "y ~ (1 | g)", "hurdle_lognormal", prior=prior, draws=2000)
    assert "resampling" in whole.method
    presence = fit(frame, "seen ~ (1 | g)", "binomial", prior=part).summary()
    for name in part:
        assert_moments(whole, f"presence:{name}", *presence.loc[name, ["mean", "sd", "mcse"]])


def test_hundreds_of_groups_of_one_yes_or_no_are_resampled():
    x, yeses = np.array([-2.0, 0, 2]), np.array([36, 60, 97])
    y = np.arange(130) < yeses[:, None]
    frame = pd.DataFrame({"g": range(390), "x": np.repeat(x, 130), "y": y.ravel()})
    prior = {"Intercept": Normal(0, 2), "x": Normal(0, 1), "sd(Intercept | g)": Gamma(1, 1)}
    posterior = fit(frame, "y ~ x + (1 | g)", "binomial", prior=prior, draws=2000)
    assert "resampling" in posterior.method

    def log_density(a, b, sd):
        z = np.linspace(-5, 5, 61)
        total = -(a**2) / 8 - b**2 / 2 - sd
        for at, count in zip(x, yeses, strict=True):
            eta = (a + b * at)[..., None] + sd[..., None] * z
            chance = special.expit(eta) @ special.softmax(-(z**2) / 2)
            total = total + count * np.log(chance) + (130 - count) * np.log1p(-chance)
        return total

    ranges = {"Intercept": (-1.8, 1.8), "x": (0.1, 3), "sd(Intercept | g)": (-8, 2.4, "log")}
    assert_like_grid(posterior, log_density, 45, **ranges)


def test_a_hundred_coefficients_are_resampled():
    frame, keywords = made_up("binomial", 2000, 100)
    assert "resampling" in fit(frame, **keywords, draws=1000).method


def test_one_step_of_a_quarter_orbit_is_exact_for_a_normal_of_any_size():
    kernel, start = HMC(np.eye(0), 5000, QUICK, np.random.default_rng(0)), np.ones((9, 5000))

    def density(z):
        return -((z - 3) ** 2).sum(axis=1) / 2, 3 - z

    loss = kernel._leapfrog(density, start, *density(start), np.full((9, 1), np.pi / 2), 1)[3]
    assert loss == approx(0, abs=1e-8)


def few_rows(seed, bend=1):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=25)
    return pd.DataFrame({"x": x, "y": bend * np.sin(2 * x) + np.exp(0.6 * x) * rng.normal(size=25)})


def test_a_smooth_mean_and_a_smooth_spread_of_few_rows_are_fitted():
    posterior = fit(few_rows(5), "y ~ s(x)", spread="s(x)", draws=1000)
    problem = posterior.problem
    target = near_peak(Target.of(problem, JointPrior.of(problem.regression, posterior.prior)))
    marginal = SpreadMarginal(problem, target)
    point, steps = marginal.start + 0.3, 1e-5 * np.eye(len(marginal.start))
    slopes = (marginal.value(point + steps) - marginal.value(point - steps)) / 2e-5
    assert marginal.value_and_gradient(point[None])[1][0] == approx(slopes, abs=1e-4)


def test_integrating_the_location_out_agrees_with_sampling_it(monkeypatch):
    frame = pd.concat([few_rows(seed) for seed in range(5)], ignore_index=True)
    quick = fit(frame, "y ~ s(x)", spread="s(x)", draws=1000)
    monkeypatch.setattr(sampling, "only_the_spread_is_open", lambda _: False)
    monkeypatch.setattr(sampling, "all_at_once", lambda _: [])
    assert_agree(quick, fit(frame, "y ~ s(x)", spread="s(x)", draws=1000))


def test_blanks_beside_counts_in_the_millions():
    """Such counts fix x + z in each row, and leave the rest to the predictors' own spread."""
    rng = np.random.default_rng(1)
    full = pd.DataFrame(rng.normal(size=(200, 2)), columns=["x", "z"])
    full["y"] = rng.poisson(np.exp(14 + (full.x + full.z) / 2))
    frame = full.assign(
        x=full.x.mask(full.index < 20), z=full.z.mask(full.index.isin(range(15, 35)))
    )
    posterior = fit(frame, "y ~ x + z", "poisson", draws=1000)
    complete = fit(frame.dropna(), "y ~ x + z", "poisson").summary().loc["x"]
    assert_moments(posterior, "x", *complete[["mean", "sd", "mcse"]])
    assert posterior.cell(0, "x").mean() == approx(full.x[0], abs=0.01)
    both = posterior.cell(17, "x")
    assert both.mean() == approx((full.x[17] + full.z[17]) / 2, abs=0.25)
    assert both.sd() == approx(0.5**0.5, rel=0.2)


def test_many_levels_with_few_counts_are_resampled_and_keep_their_skew():
    """Under a flat prior each level's rate is a gamma, and apart from the others."""
    y = np.random.default_rng(0).poisson(3, (120, 8))
    frame = pd.DataFrame({"g": np.repeat(range(120), 8), "y": y.ravel()})
    posterior = fit(frame, "y ~ 0 + C(g)", "poisson", prior=Normal(0, 100))
    assert posterior.method == "importance resampling"
    ranks = stats.gamma.cdf(8 * np.exp(posterior.draws.to_numpy()), y.sum(axis=1))
    error = np.sqrt(0.025 / (ranks.size / 4))
    assert [(ranks < 0.025).mean(), (ranks > 0.975).mean()] == approx([0.025] * 2, abs=4 * error)
