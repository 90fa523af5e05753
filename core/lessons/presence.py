"""Presence as missing data: which zeros hide something that is there."""

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..families import Poisson
from ..families.zero_inflated import ZeroInflated
from ..inference.exact.marginals import GammaPower, ScaledBeta
from ..inference.exact.zero_inflation import ZeroInflation
from ..posterior import Posterior
from ..predictive import Predictive
from ..predictive.mixture import Choices
from ..tables import Table


def simulate_islands(presence: float, rate: float, islands: int = 200, seed: int = 1) -> Table:
    """By inversion, so that each island keeps its luck as the truth changes."""
    luck = np.random.default_rng(seed).random((2, islands))
    steps = Poisson(np.log(rate)).cdf(np.arange(10 * rate + 50))
    occupied = luck[0] < presence
    counts = occupied * np.searchsorted(steps, luck[1])
    return Table(pd.DataFrame({"beetles": counts, "truly_occupied": occupied}))


def _exact(posterior: Posterior) -> ZeroInflation:
    assert isinstance(posterior.distribution, ZeroInflation)
    return posterior.distribution


def occupied_sites(posterior: Posterior) -> Predictive:
    numbers, weights = _exact(posterior).occupied_zeros
    return Predictive.of(Choices(numbers + _exact(posterior).positives, weights))


def chance_occupied_given_zero(posterior: Posterior) -> float:
    """For one of the sites where nothing was counted."""
    numbers, weights = _exact(posterior).occupied_zeros
    return float(weights @ numbers / _exact(posterior).zeros)


def zeros_occupied(posterior: Posterior) -> tuple[Array, Array]:
    """The positions of the rows that count zero, and each one's chance of being occupied."""
    outcome = posterior.problem.outcome
    zeros = np.flatnonzero(outcome.informative & (outcome.upper == 0))
    chances = np.empty(len(zeros))
    with np.errstate(all="ignore"):
        rng = np.random.default_rng(posterior.seed)
        for part, given in posterior.completion.for_rows(zeros, posterior.draw_count, rng).given(
            zeros
        ):
            assert isinstance(given, ZeroInflated)
            chances[part] = given.present_given_zero().mean(axis=0)
    return zeros, chances


def joint_density(posterior: Posterior, presences: Array, rates: Array) -> Array:
    """A row for each rate, a column for each presence probability."""
    numbers, weights = _exact(posterior).occupied_zeros
    a, b, shape, rate = _exact(posterior).conditional(numbers[:, None])
    with np.errstate(all="ignore"):
        by_presence = np.exp(ScaledBeta(a, b).logpdf(presences))
        return (weights[:, None] * np.exp(GammaPower(shape, rate).logpdf(rates))).T @ by_presence


def augmented(posterior: Posterior, sweeps: int = 1000) -> Array:
    """Draws of the presence probability by data augmentation, a row for each chain."""
    drawn = _exact(posterior).augment(sweeps, np.random.default_rng(posterior.seed))
    return special.expit(drawn.theta[:, 1].reshape(-1, sweeps))
