"""The samplers against exact answers, and the signs by which they are judged."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import signal, stats

from core import Beta, Gamma, NormalInverseChiSquared, SamplingError, fit
from core.families import FAMILIES
from core.inference.diagnostics import diagnose, pareto_tail
from core.inference.modes import Modes
from core.inference.parameters import Draws
from core.inference.samplers.resampling import Resampling
from core.inference.samplers.stopping import MarkovChains
from core.inference.samplers.updates import Update
from core.inference.sampling import by_hmc
from core.inference.target import Ellipsoid, Target
from core.models.joint_prior import JointPrior
from tests.core.support import assert_moments, example, fitted

PRESENCE = {"presence_probability": Beta(1, 1), "rate": Gamma(1, 0.1)}
EXACT = {
    "poisson": ("hurricanes", "major_hurricanes ~ 1", {"prior": Gamma(1, 0.1)}),
    "binomial": ("poll", "in_favour ~ 1", {"trials": "decided"}),
    "exponential": ("leukaemia", "remission_weeks ~ 1", {"event": "relapsed"}),
    "normal": ("highway", "accident_rate ~ speed_limit * truck_percent", {}),
    "lognormal": ("food_expenditure", "food ~ income", {"prior": NormalInverseChiSquared(1, 4)}),
    "zero_inflated_poisson": ("salamanders", "ec_a ~ 1", {"prior": PRESENCE}),
}


def exact_fit(family):
    name, formula, keywords = EXACT[family]
    return fit(example(name), formula, family, **keywords)


def target_of(posterior):
    problem = posterior.problem
    return Target.of(problem, JointPrior.of(problem.regression, posterior.prior))


def assert_like_exact(exact, distribution):
    assert exact.exact
    sampled = replace(exact, distribution=distribution)
    for name, row in exact.summary().iterrows():
        assert_moments(sampled, name, row["mean"], row["sd"])


def by_resampling(target, modes, names, draws, rng):
    return Resampling(target, modes, rng).trusted(draws)


@pytest.mark.parametrize("sampler", [by_resampling, by_hmc])
@pytest.mark.parametrize("family", EXACT)
def test_sampler_finds_the_exact_answer(family, sampler):
    exact = exact_fit(family)
    regression = exact.problem.regression
    with np.errstate(all="ignore"):
        target = target_of(exact)
        theta = sampler(
            target, Modes.single(target.peak()), regression.names, 4000, np.random.default_rng(0)
        )
    assert_like_exact(exact, Draws(regression, theta, "sampled"))


def test_data_augmentation_finds_the_exact_sum():
    exact = exact_fit("zero_inflated_poisson")
    assert_like_exact(exact, exact.distribution.augment(2000, np.random.default_rng(0)))


@pytest.mark.parametrize("family", EXACT)
def test_exact_draws_follow_the_exact_marginals(family):
    exact = exact_fit(family)
    assert list(exact.summary().columns) == ["mean", "sd", "lower", "upper"]
    for name, draws in exact.draws.items():
        assert stats.kstest(draws, exact.parameter(name).cdf).pvalue > 1e-4


@pytest.mark.parametrize("family", FAMILIES)
def test_derivatives_match_the_density(family):
    target = target_of(fitted(family)[1])
    peak = target.peak()
    theta = peak.place(np.ones(len(peak.centre)))
    steps = 1e-4 * np.eye(len(theta))

    def slope(at):
        return (target.likelihood.value(at + steps) - target.likelihood.value(at - steps)) / 2e-4

    gradient, hessian = target.likelihood.derivatives(theta, target.unit)
    quick = target.likelihood.value_and_gradient(theta[None], target.unit)[1][0]
    bends = np.array([slope(theta + step) - slope(theta - step) for step in steps]) / 2e-4
    assert gradient == approx(slope(theta), abs=2e-3)
    assert quick == approx(slope(theta), abs=2e-3)
    assert hessian == approx(bends, abs=2e-3)


def test_a_sampled_fit_reports_its_method_and_repeats_itself():
    frame, posterior = fitted("weibull")
    summary = posterior.summary()
    assert "resampling" in posterior.method
    assert posterior.draws.index.names == ["chain", "draw"]
    assert len(posterior.draws) == 4000
    assert (summary.r_hat < 1.01).all() and (summary.ess > 1000).all()
    assert fit(frame, "y ~ x + g", "weibull").draws.equals(posterior.draws)
    assert not fit(frame, "y ~ x + g", "weibull", seed=1).draws.equals(posterior.draws)


def test_a_proposal_that_is_too_narrow_is_unsound():
    target = target_of(exact_fit("normal"))
    sampler = Resampling(target, Modes.single(target.peak()), np.random.default_rng(0))
    sampler.peak = Ellipsoid(sampler.peak.centre, sampler.peak.root / 4)
    sampler.advance(4000)
    assert not sampler.sound


class Wandering(Update):
    def __init__(self, memory, apart=0.0):
        self.memory, self.rng, self.theta = memory, np.random.default_rng(0), np.zeros((4, 2))
        self.centres = np.arange(4)[:, None] * [apart, 0]

    def step(self, adapting):
        noise = self.rng.standard_normal((4, 2))
        self.theta = self.centres + self.memory * (self.theta - self.centres) + noise


def test_slow_chains_run_longer_by_themselves():
    sampler = MarkovChains({"y": Wandering(0.85)}, 4, "y", ["a", "b"])
    theta = sampler.until_mixed(1000, most_thinning=16)[0]["y"]
    assert theta.shape == (4000, 2) and sampler.sweeps > 2000
    assert diagnose(theta.reshape(4, -1, 2)).ess.min() > 1000


def test_chains_that_disagree_soon_give_a_remedy_in_place_of_numbers():
    sampler = MarkovChains({"y": Wandering(0, 20)}, 4, "y", ["a", "b"])
    with pytest.raises(SamplingError, match=r"disagree about 'a', so.*tighter prior"):
        sampler.until_mixed(1000, most_thinning=16)
    assert sampler.sweeps <= 4000


def test_diagnostics_fire_only_when_they_should():
    chains = np.random.default_rng(0).standard_normal((2, 1000, 4))
    chains[..., 1] = 7
    chains[1, :, 2] += 20
    chains[1, :, 3] *= 4
    found = diagnose(chains)
    assert (found.r_hat < 1.01).tolist() == [True, True, False, False]
    assert (found.ess > 1500).tolist()[:3] == [True, True, False]


def test_effective_size_of_an_autoregression():
    noise = np.random.default_rng(0).standard_normal((4, 20_000, 2))
    autoregression = signal.lfilter([1], [1, -0.6], noise, axis=1)
    assert diagnose(autoregression).ess == approx(80_000 * 0.4 / 1.6, rel=0.1)


@pytest.mark.parametrize("k", [0.2, 0.9])
def test_pareto_shape(k):
    weights = stats.genpareto(k).rvs(100_000, random_state=0)
    assert pareto_tail(np.log(weights))[0] == approx(k, abs=3 * (1 + k) / np.sqrt(949))


@pytest.mark.parametrize("family", ["lognormal", "zero_inflated_poisson", "exponential"])
def test_prior_derivatives_match_its_density(family):
    target = target_of(exact_fit(family))
    prior, theta = target.prior, target.start + 0.1
    steps = 1e-4 * np.eye(len(theta))
    slope = (prior.value(theta + steps) - prior.value(theta - steps)) / 2e-4
    bends = (prior.gradient(theta + steps) - prior.gradient(theta - steps)) / 2e-4
    assert prior.gradient(theta[None])[0] == approx(slope, rel=1e-5, abs=1e-6)
    assert prior.hessian(theta) == approx(bends, rel=1e-3, abs=1e-4)


def test_the_monte_carlo_error_is_what_seeds_show():
    frame = fitted("negative_binomial")[0].head(25)
    fits = [fit(frame, "y ~ x", "negative_binomial", seed=seed).summary() for seed in range(40)]
    seen = np.std([s["mean"] for s in fits], axis=0, ddof=1)
    assert seen == approx(np.mean([s.mcse for s in fits], axis=0), rel=3 / np.sqrt(78))
