"""Each guard against draws that cannot be trusted, in a case that only it catches."""

import numpy as np
import pytest
from scipy import special

from core import SamplingError
from core.inference.diagnostics import diagnose, pareto_tail
from core.inference.modes import Modes
from core.inference.samplers import hmc, resampling
from core.inference.samplers.resampling import Resampling
from core.inference.samplers.stopping import MarkovChains, shortfall
from core.inference.samplers.updates import Update
from core.inference.sampling import by_hmc
from core.inference.target import Density, Ellipsoid

UNIT = Modes.single(Ellipsoid(np.zeros(2), np.eye(2)))


class Cliff(Density):
    """A standard normal that falls away too steeply for any step to follow."""

    cost = 1

    def __init__(self, steepness=1e12):
        self.steepness = steepness

    def value(self, theta):
        return self.value_and_gradient(theta)[0]

    def value_and_gradient(self, theta):
        over = np.maximum(theta - [1.2, np.inf], 0)
        value = -(theta**2 + self.steepness * over**2).sum(axis=1) / 2
        return value, -theta - self.steepness * over


def test_divergences_alone_refuse_a_run(monkeypatch):
    def run():
        with np.errstate(all="ignore"):
            return by_hmc(Cliff(), UNIT, ["a", "b"], 1000, np.random.default_rng(0))

    monkeypatch.setattr(hmc.HMC, "_adapt", lambda *_: None)  # smaller steps would only delay it
    with pytest.raises(SamplingError, match="too narrow for it to enter"):
        run()
    monkeypatch.setattr(hmc, "MOST_DIVERGENT", 1)
    assert shortfall(run()).max() <= 1


class Scripted(Update):
    def __init__(self, draw):
        self.draw, self.rng, self.turn, self.theta = (
            draw,
            np.random.default_rng(0),
            0,
            np.zeros((4, 1)),
        )

    def step(self, adapting):
        self.turn += 1
        self.theta = self.draw(self.rng.standard_normal((4, 1)), self)


def test_r_hat_alone_refuses_chains_of_different_widths():
    update = Scripted(lambda noise, _: noise * [[1], [1], [1], [4]])
    chains = MarkovChains({"y": update}, 4, "y", ["a"])
    assert diagnose(chains.run(1000, 1)["y"].reshape(4, -1, 1)).ess > 3000
    with pytest.raises(SamplingError, match="disagree about 'a'"):
        chains.until_mixed(1000, most_thinning=4)


def test_the_effective_size_alone_lengthens_a_run():
    update = Scripted(lambda noise, self: 0.7 * self.theta + noise)
    chains = MarkovChains({"y": update}, 4, "y", ["a"])
    first = diagnose(chains.run(1000, 1)["y"].reshape(4, -1, 1))
    assert first.r_hat < 1.01 and first.ess < 1000
    assert diagnose(chains.until_mixed(1000, 16)[0]["y"].reshape(4, -1, 1)).ess > 1000


def test_a_slow_imputation_model_is_named_though_the_outcomes_is_fine():
    slow = Scripted(lambda noise, self: 0.999 * self.theta + noise)
    chains = MarkovChains({"y": Scripted(lambda noise, _: noise), "x": slow}, 4, "y", ["a"])
    assert chains.until_mixed(250, most_thinning=4)[1] == "x"


def test_a_run_that_began_too_soon_is_not_kept():
    """It mixes just fast enough, but 16 sweeps are too few for it to forget its start."""
    update = Scripted(lambda noise, self: 0.82 * self.theta + noise)
    update.theta += 50
    draws, lagging = MarkovChains({"x": update}, 4).until_mixed(1000, most_thinning=4)
    assert lagging is None and update.turn > 2000 and abs(draws["x"][::1000].mean()) < 3


def sampler():
    return Resampling(Cliff(0), UNIT, np.random.default_rng(0))


def test_pareto_k_alone_refuses_a_long_tail_of_weights():
    quick = sampler()
    quick.log_weights = np.log1p(0.08 * (np.arange(0.5, 4000) / 4000) ** -0.7)
    assert not quick.hopeless and pareto_tail(quick.log_weights)[0] > 0.5 and not quick.sound


def test_one_heavy_weight_alone_refuses_the_draws():
    quick = sampler()
    quick.advance(4000)
    assert quick.sound and quick.crowding[0] < resampling.CROWDED
    quick.log_weights[0] = np.log(100) + quick.log_weights.max()
    assert pareto_tail(quick.log_weights)[0] < 0.5 and not quick.sound


def test_a_poor_pilot_is_given_up_before_any_draws():
    quick = sampler()
    quick.efficiency = 0.05
    assert quick.trusted(4000) is None and not len(quick.log_weights)


def test_uneven_weights_make_the_run_longer_and_then_face_the_stopping_rule(monkeypatch):
    monkeypatch.setattr(resampling, "CHEAP", 0)
    quick = sampler()
    quick.proposal = type(quick.proposal).around(
        [Ellipsoid(np.zeros(2), 4 * np.eye(2))], np.ones(1), 50
    )
    theta = quick.trusted(4000)
    assert len(quick.log_weights) == 16_000 and shortfall(theta).max() <= 1
    assert special.softmax(quick.log_weights).max() * 16_000 < resampling.HEAVIEST
    monkeypatch.setattr(resampling, "shortfall", lambda theta: np.full(2, 1.5))
    assert quick.trusted(4000) is None
