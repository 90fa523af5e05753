"""Picks a sampler, runs it until its draws can be trusted, and moves on if they cannot."""

from typing import Protocol

import numpy as np

from ..arrays import Array, Generator
from ..errors import SamplingError, quoted
from ..models.regression import Regression
from .belief import Drawn
from .diagnostics import diagnose
from .hamiltonian import Hamiltonian
from .independence import Independence
from .target import Target

R_HAT = 1.01
FEWEST_JUDGED = 2000  # with fewer draws, R-hat passes 1.01 by chance alone


class Sampler(Protocol):
    name: str
    chains: int

    def advance(self, length: int) -> Array:
        """So many more draws of each chain, of shape (chains, length, dimension)."""

    @property
    def sound(self) -> bool:
        """False if the sampler's own signs say that it misses part of the posterior."""


def sample(target: Target, draws: int, rng: Generator) -> Drawn:
    regression, peak = target.likelihood.regression, target.peak()
    quick = Independence(target, peak, rng)
    if quick.sound:
        chains, unsettled = settle(quick, draws, doublings=2)
        if quick.sound and not unsettled.any():
            return Drawn(regression, chains, quick.name)
    return trusted(regression, Hamiltonian(target, peak, rng), draws)


def trusted(regression: Regression, sampler: Sampler, draws: int) -> Drawn:
    chains, unsettled = settle(sampler, draws, doublings=4)
    if unsettled.any() or not sampler.sound:
        raise SamplingError(failure(np.array(regression.names)[unsettled].tolist()))
    return Drawn(regression, chains, sampler.name)


def settle(sampler: Sampler, draws: int, doublings: int) -> tuple[Array, Array]:
    """Double the run, keeping every second draw, until it mixes. Says which parameters have not."""
    judged = max(draws, FEWEST_JUDGED)
    length = -(-judged // sampler.chains)
    chains = sampler.advance(length)
    for doubling in range(doublings + 1):
        found = diagnose(chains)
        unsettled = ~((found.r_hat < R_HAT) & (found.ess > judged / 4))
        # R-hat's excess over 1 halves with each doubling, so some runs are not worth finishing.
        hopeless = doubling and found.r_hat.max() - 1 > 4 * (R_HAT - 1) * 2 ** (
            doublings - doubling
        )
        if doubling == doublings or hopeless or (sampler.sound and not unsettled.any()):
            break
        stride = 2**doubling
        more = [sampler.advance(length)[:, ::-stride][:, ::-1] for _ in range(stride)]
        chains = np.concatenate([chains, *more], axis=1)[:, 1 : 2 * length : 2]
    kept = np.linspace(0, length - 1, -(-draws // sampler.chains)).round().astype(int)
    return chains[:, kept], unsettled


def failure(names: list[str]) -> str:
    cause = (
        f"its chains still disagree about {quoted(names)}"
        if names
        else "part of the posterior is too narrow for it to enter"
    )
    return (
        f"The sampler ran longer and changed method, but {cause}, so no numbers are shown. "
        "The data say too little about this model, or fit it in more than one way. "
        "Use fewer predictors, a simpler family or a tighter prior."
    )
