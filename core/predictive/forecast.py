"""A Predictive whose rows are times of one series, and the questions about its whole path."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from ..arrays import Array, Generator
from ..errors import InputError
from ..families import Gaussian
from ..families.powered import Powered
from .mixture import Mixture, Sample
from .predictive import Predictive

PATHS, FEWEST_PATHS, MOST_VALUES = 20_000, 1000, 1_500_000
ONE_EACH = "A series has one value at each time. For the next k periods, ask `forecast(k)`."


@dataclass(frozen=True, eq=False)
class Limited(Mixture):
    """Of `Powered` parts. A limit has a chance of its own, so the search goes on without it."""

    def ppf(self, q: Array) -> Array:
        parts = self.parts
        assert isinstance(parts, Powered)
        free = Mixture(replace(parts, lower=-np.inf, upper=np.inf), self.weights, self.rows)
        return free.ppf(q).clip(parts.lower, parts.upper)

    def mean(self) -> Array:
        # An average that one draw carries is the mark of a tail too long to have a mean.
        each = self.parts.mean()
        carried = np.abs(each).max(axis=0) > np.abs(each).sum(axis=0) / 10
        return np.where(carried | (not self.finite_mean), np.inf, each.mean(axis=0))


@dataclass(frozen=True, eq=False)
class OneShape(Limited):
    """The parts differ only in σ, so a quantile lies equally many spreads out in every row."""

    def ppf(self, q: Array) -> Array:
        parts, (levels, which) = self.parts, np.unique(q, return_inverse=True)
        assert isinstance(parts, Powered)
        spreads = Mixture(Gaussian(0.0, parts.sd[:, :1] / parts.sd[0, 0]), self.weights)
        first = replace(parts, centre=parts.centre[:1], sd=parts.sd[:1], power=parts.power[:1])
        return first.at_score(spreads.ppf(levels[:, None])[which.reshape(q.shape), 0])


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Predictive):
    times: pd.Index = field(kw_only=True)
    draw_paths: Callable[[int, Generator], Array] = field(kw_only=True)
    # If it is known: for a line, a side of it and some of the times.
    crossing: Callable[[float, int, slice], Array] | None = field(default=None, kw_only=True)

    def _sample(self, count: int, rng: Generator) -> Array:
        return self.draw_paths(count, rng)

    @cached_property
    def _paths(self) -> Array:
        self.require_answers()
        return self.sample(int(np.clip(MOST_VALUES // self.rows, FEWEST_PATHS, PATHS)))

    def _of_paths(self, values: Array) -> Predictive:
        endless = None if np.isfinite(self.mean()).all() else lambda: np.full(1, np.inf)
        return replace(Predictive.of(Sample(values[:, None], self.discrete)), known_mean=endless)

    def _sum(self, added: Array, subtracted: Array) -> Predictive:
        if (added + subtracted).max() > 1:
            raise InputError(ONE_EACH)
        weights = added - subtracted
        summed = self._of_paths(self._paths @ weights)
        return replace(summed, known_mean=lambda: (self.mean() * weights).sum(keepdims=True))

    def maximum(self, k: int = 1) -> Predictive:
        """The highest value on the path."""
        if k != 1:
            raise InputError(ONE_EACH)
        return self._of_paths(self._paths.max(axis=1))

    def minimum(self) -> Predictive:
        """The lowest value on the path."""
        return self._of_paths(self._paths.min(axis=1))

    def chance_of_falling_to(self, line: float, times: slice = slice(None)) -> Array:
        """For each time, the chance that a value by then has been `line` or less."""
        return self._by_then(line, -1, times)

    def chance_of_rising_to(self, line: float, times: slice = slice(None)) -> Array:
        """For each time, the chance that a value by then has been `line` or more."""
        return self._by_then(line, 1, times)

    def _by_then(self, line: float, side: int, times: slice) -> Array:
        if not isinstance(line, Real) or np.isnan(line):
            raise InputError(f"The line must be one number, not {line!r}.")
        if self.crossing:
            return self.crossing(line, side, times)
        order = self.times.argsort(kind="stable")
        crossed = side * self._paths[:, order] >= side * line
        return np.logical_or.accumulate(crossed, axis=1).mean(axis=0)[order.argsort()][times]
