"""How a series' state moves in continuous time, so that a gap of any length is one step.

The state is a level, a slope that fades, a constant drift, a swing that returns to the level, a
damped cycle of two entries (Harvey, 1989), and then the coefficients of the seasons' waves and of
the predictors. Every array has a last axis with one entry for each setting of the scales.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np

from ...arrays import Array, Generator

LEVEL, SLOPE, DRIFT, SWING, CYCLE, TURN = range(6)
MOVING = 6  # the coefficients come after these


@dataclass(frozen=True, eq=False)
class Step:
    gap: float
    reach: Array  # how far the slope carries the level
    fade: Array
    settle: Array  # what is left of a swing
    cos: Array
    sin: Array
    added: Array  # to each entry's variance
    shared: Array  # to the covariance of the level and the slope

    def move(self, state: Array) -> None:
        """In place, along the first axis."""
        state[LEVEL] += self.reach * state[SLOPE] + self.gap * state[DRIFT]
        state[SLOPE] *= self.fade
        state[SWING] *= self.settle
        self._turn(state[CYCLE], state[TURN])

    def move_back(self, state: Array) -> None:
        """The transpose of `move`."""
        state[SLOPE] = self.fade * state[SLOPE] + self.reach * state[LEVEL]
        state[DRIFT] += self.gap * state[LEVEL]
        state[SWING] *= self.settle
        self._turn(state[TURN], state[CYCLE])

    def _turn(self, first: Array, second: Array) -> None:
        passed = self.sin * first
        first *= self.cos
        first += self.sin * second
        second *= self.cos
        second -= passed

    def spread(self, covariance: Array) -> None:
        """In place. It must be contiguous."""
        self.move(covariance)
        self.move(covariance[:MOVING, :MOVING].swapaxes(0, 1))
        covariance[MOVING:, :MOVING] = covariance[:MOVING, MOVING:].swapaxes(0, 1)
        size = len(covariance)
        covariance.reshape(size * size, -1)[:: size + 1] += self.added
        covariance[LEVEL, SLOPE] += self.shared
        covariance[SLOPE, LEVEL] += self.shared

    def disturb(self, state: Array, rng: Generator) -> None:
        """Moves draws of the state, and adds the step's own randomness."""
        self.move(state)
        carried = self.shared / np.maximum(self.added[SLOPE], 1e-300)
        variances = self.added.copy()
        variances[LEVEL] = np.maximum(variances[LEVEL] - carried * self.shared, 0)
        shocks = np.sqrt(variances) * rng.standard_normal(state.shape)
        state += shocks
        state[LEVEL] += carried * shocks[SLOPE]


@dataclass(frozen=True, eq=False)
class Dynamics:
    noise: Array  # the variance of a row about the state
    start: Array  # the state's mean at the first time
    doubt: Array  # and its variance, which the slope, the swing and the cycle keep for ever
    wander: Array  # the variance that a period adds to the level and to each coefficient
    slope_memory: Array  # periods in which it fades to 1/e
    swing_memory: Array
    cycle_memory: Array
    frequency: Array  # radians a period; at zero, the cycle is a plain return to the level
    shock_rate: Array  # the chance that a row is an outlier or starts a new level

    def take(self, chosen: Array) -> "Dynamics":
        return Dynamics(*(getattr(self, part.name)[..., chosen] for part in fields(self)))

    def step(self, gap: float) -> Step:
        """The slope is an Ornstein-Uhlenbeck process, and the level holds its integral."""
        memory, variance = self.slope_memory, self.doubt[SLOPE]
        lost, kept = -np.expm1(-gap / memory), np.exp(-gap / self.cycle_memory)
        added = self.wander * gap
        added[LEVEL] += variance * memory**2 * np.maximum(2 * (gap / memory - lost) - lost**2, 0)
        added[SLOPE] = variance * lost * (2 - lost)
        added[CYCLE] = added[TURN] = self.doubt[CYCLE] * (1 - kept**2)
        settle = np.exp(-gap / self.swing_memory)
        added[SWING] = self.doubt[SWING] * (1 - settle**2)
        cos, sin = kept * np.cos(self.frequency * gap), kept * np.sin(self.frequency * gap)
        shared = variance * memory * lost**2
        return Step(gap, memory * lost, 1 - lost, settle, cos, sin, added, shared)

    def steps(self, gaps: Array) -> Iterator[Step]:
        return map(lru_cache(8)(self.step), gaps.tolist())


def loadings(columns: Array) -> Array:
    """What each row sees of the state, from its seasons' waves and its predictors."""
    moving = np.zeros((len(columns), MOVING))
    moving[:, [LEVEL, SWING, CYCLE]] = 1
    return np.hstack([moving, columns])
