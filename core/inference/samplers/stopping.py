"""Picks a sampler, runs it until its draws can be trusted, and moves on if they cannot."""

from typing import Protocol

import numpy as np

from ...arrays import Array, Generator
from ...errors import SamplingError, quoted
from ...models.regression import Regression
from ..parameters import Draws
from ..diagnostics import Diagnostics, diagnose
from .hmc import Hamiltonian
from .resampling import Resampling
from ..target import Target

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


def sample(target: Target, draws: int, rng: Generator) -> Draws:
    regression, peak = target.likelihood.regression, target.peak()
    quick = Resampling(target, peak, rng)
    if (chains := _resampled(quick, draws)) is not None:
        return Draws(regression, _thinned(chains, draws), quick.name)
    return trusted(regression, Hamiltonian(target, peak, rng), draws)


def _resampled(quick: Resampling, draws: int) -> Array | None:
    """Uneven weights may be the edge of a tail that is missed, and a longer run would show it."""
    runs: list[Array] = []
    while len(runs) < 4 and not quick.hopeless:
        runs.append(quick.advance(_length(quick, draws)))
        if len(runs) == 1 and quick.sound and quick.plentiful:
            return runs[0]
    if quick.hopeless or not quick.sound:
        return None
    chains = np.concatenate(runs, axis=1)[:, ::4]
    return None if _unsettled(diagnose(chains), draws).any() else chains


def trusted(regression: Regression, sampler: Sampler, draws: int) -> Draws:
    chains, unsettled = settle(sampler, draws, doublings=4)
    if unsettled.any() or not sampler.sound:
        raise SamplingError(failure(np.array(regression.names)[unsettled].tolist()))
    return Draws(regression, chains, sampler.name)


def settle(sampler: Sampler, draws: int, doublings: int) -> tuple[Array, Array]:
    """Double the run, keeping every second draw, until it mixes. Says which parameters have not."""
    length = _length(sampler, draws)
    chains = sampler.advance(length)
    for doubling in range(doublings + 1):
        found = diagnose(chains)
        unsettled = _unsettled(found, draws)
        # R-hat's excess over 1 halves with each doubling, so some runs are not worth finishing.
        hopeless = doubling and found.r_hat.max() - 1 > 4 * (R_HAT - 1) * 2 ** (
            doublings - doubling
        )
        if doubling == doublings or hopeless or (sampler.sound and not unsettled.any()):
            break
        stride = 2**doubling
        more = [sampler.advance(length)[:, ::-stride][:, ::-1] for _ in range(stride)]
        chains = np.concatenate([chains, *more], axis=1)[:, 1 : 2 * length : 2]
    return _thinned(chains, draws), unsettled


def _length(sampler: Sampler, draws: int) -> int:
    return -(-max(draws, FEWEST_JUDGED) // sampler.chains)


def _unsettled(found: Diagnostics, draws: int) -> Array:
    return ~((found.r_hat < R_HAT) & (found.ess > max(draws, FEWEST_JUDGED) / 4))


def _thinned(chains: Array, draws: int) -> Array:
    count, length, _ = chains.shape
    return chains[:, np.linspace(0, length - 1, -(-draws // count)).round().astype(int)]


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
