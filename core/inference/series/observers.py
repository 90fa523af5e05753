"""What one value tells the filter: exactly if it is normal, and by matching moments if not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Generator
from ...families import Family
from .dynamics import Dynamics

# A shock is a t with 3 degrees of freedom and 3 times a typical surprise. Some of them last.
SHOCK_DF, SHOCK_VARIANCE, LASTING = 3, 9.0, 0.3
JUDGING_DF, USUAL_SHOCKS = 10, 3  # the second is what the usual size of a shock is worth
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(11)


class Update(NamedTuple):
    pull: Array  # the slope of the value's log probability in its predicted mean
    precision: Array  # and less its curvature
    jump: Array  # variance that the level gains first


@dataclass(eq=False)
class Observer:
    dynamics: Dynamics

    def __post_init__(self) -> None:
        self.log_likelihood = np.zeros(len(self.dynamics.noise))

    @property
    def outlier_variance(self) -> Array:
        return 0 * self.log_likelihood

    def see(self, place: int, mean: Array, variance: Array) -> Update:
        raise NotImplementedError


@dataclass(eq=False)
class NormalObserver(Observer):
    """All variances are multiples of one σ², which is integrated out as the values come.

    A value that may be a shock widens both its own noise and the level, and later ones settle
    which it was. With a shock rate of zero, all is exact.
    """

    values: Array  # (rows, scales): the outcome on each scale that it may be normal on
    log_jacobians: Array
    scale: Array  # which of those each setting has
    squares: Array
    df: float
    flat: int  # values still needed to pin down what has a flat prior
    shocks: Array | float = USUAL_SHOCKS  # so far, each counted by its chance
    log_sizes: Array | float = USUAL_SHOCKS * math.log(SHOCK_VARIANCE)

    @property
    def outlier_variance(self) -> Array:
        return np.exp(self.log_sizes / self.shocks) + 0 * self.squares

    def see(self, place: int, mean: Array, variance: Array) -> Update:
        error, variance = self.values[place][self.scale] - mean, variance + self.dynamics.noise
        square, extra = error * error, 0 * error
        if self.flat:
            self.flat -= 1
            return Update(error / variance, 1 / variance, extra)
        if self.df:
            unit, rate = self.squares / self.df, self.dynamics.shock_rate
            surprise, wide = square / unit, variance + SHOCK_VARIANCE
            shock = rate * _t_density(surprise, wide, SHOCK_DF)
            density = (1 - rate) * _t_density(surprise, variance, self.df) + shock + 1e-300
            self.log_likelihood += np.log(density / np.sqrt(unit))
            self.log_likelihood += self.log_jacobians[place][self.scale]
            if self.df < JUDGING_DF:
                # Or an early outlier would pass for a large σ, and nothing later could undo it.
                density = (1 - rate) * _t_density(surprise, variance, JUDGING_DF) + shock + 1e-300
            shock /= density
            self.shocks = self.shocks + shock
            self.log_sizes = self.log_sizes + shock * np.log(np.maximum(surprise, SHOCK_VARIANCE))
            extra = 1 / ((1 - shock) / variance + shock / (wide + surprise)) - variance
            extra = np.maximum(extra, 0)
        precision = 1 / (variance + extra)
        self.squares, self.df = self.squares + square * precision, self.df + 1
        return Update(error * precision, precision, LASTING * extra)


def _t_density(square: Array, variance: Array, df: float) -> Array:
    constant = math.exp(math.lgamma((df + 1) / 2) - math.lgamma(df / 2)) / math.sqrt(math.pi * df)
    return (1 + square / (df * variance)) ** (-(df + 1) / 2) * constant / np.sqrt(variance)


def coming_shocks(
    observer: Observer, chosen: Array, gaps: Array, rng: Generator
) -> tuple[Array, Array]:
    """The variance that shocks add to the level before each row, and to the row alone."""
    rate = observer.dynamics.shock_rate[chosen]
    streams = rng.spawn(4)  # so that a longer horizon leaves the first rows as they were
    lasting = streams[0].poisson(LASTING * rate * gaps[:, None]).astype(float)
    passing = (streams[1].random(lasting.shape) < (1 - LASTING) * rate).astype(float)
    for count, own in zip((lasting, passing), streams[2:], strict=True):
        # The whole tail of a t, on a log scale, would give paths that nobody could believe.
        sizes = np.minimum(SHOCK_DF / own.chisquare(SHOCK_DF, np.count_nonzero(count)), 2)
        count[count > 0] *= sizes
    return lasting * SHOCK_VARIANCE, passing * observer.outlier_variance[chosen]


@dataclass(eq=False)
class FamilyObserver(Observer):
    """Assumed-density filtering: after each value, the state is the normal with its moments."""

    family: type[Family]
    values: Array
    size: Array
    rough: Array  # each value on the scale of the linear predictor
    extras: Sequence[Array]

    def see(self, place: int, mean: Array, variance: Array) -> Update:
        variance = np.maximum(variance + self.dynamics.noise, 1e-12)

        def log_density(eta: Array) -> Array:
            given = self.family.at([eta, *self.extras], self.size[place])
            return given.logpdf(self.values[place]) - (eta - mean) ** 2 / (2 * variance)

        peak, nudges = np.full(len(mean), self.rough[place]), np.array([[-0.01], [0], [0.01]])
        for _ in range(20):  # Newton's method places the nodes of the quadrature
            below, here, above = log_density(peak + nudges)
            bend = np.maximum((2 * here - below - above) / 0.01**2, 1 / variance)
            move = np.clip((above - below) / 0.02 / bend, -3, 3)
            peak += move
            if not (move * move * bend > 0.25).any():
                break
        offsets = NODES[:, None] / np.sqrt(bend)
        logs = log_density(peak + offsets) + (np.log(WEIGHTS) + NODES**2 / 2)[:, None]
        top = logs.max(axis=0)
        weights = np.exp(logs - top)
        total = weights.sum(axis=0)
        self.log_likelihood += top + np.log(total / np.sqrt(2 * np.pi * bend * variance))
        shift = (weights * offsets).sum(axis=0) / total
        left = (weights * offsets**2).sum(axis=0) / total - shift**2
        precision = np.maximum(1 - left / variance, 0) / variance
        return Update((peak + shift - mean) / variance, precision, 0 * mean)
