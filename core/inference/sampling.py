"""Draws from a density: by importance resampling, and by HMC if that cannot be trusted."""

from collections.abc import Sequence

from ..arrays import Array, Generator
from .samplers.hmc import THOROUGH
from .samplers.resampling import Resampling
from .samplers.stopping import MarkovChains, evenly
from .samplers.updates import HamiltonianUpdate
from .target import Density

RESAMPLING, HAMILTONIAN = "importance resampling", "Hamiltonian Monte Carlo"


def sample(target: Density, names: Sequence[str], draws: int, rng: Generator) -> tuple[Array, str]:
    """The draws, one chain after another, and the method's name."""
    theta, method = Resampling(target, target.peak(), rng).trusted(draws), RESAMPLING
    if theta is None:
        theta, method = by_hmc(target, names, draws, rng), HAMILTONIAN
    return theta[evenly(len(theta), draws)], method


def by_hmc(target: Density, names: Sequence[str], draws: int, rng: Generator) -> Array:
    chains = 20
    update = HamiltonianUpdate(lambda _: target, chains, THOROUGH, rng)
    sampler = MarkovChains({"θ": update}, chains, "θ", names)
    return sampler.until_mixed(sampler.length_for(draws), most_thinning=16)[0]["θ"]
