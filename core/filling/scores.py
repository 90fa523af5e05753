"""The numbers by which each column helps to predict the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array, runs
from ..models.joint.column import ImputedColumn, centre_and_spread

SKEWED, FAR_OUT = 1.0, 6.0  # a skewness, and a number of standard deviations
FEW_VALUES, MOST_FLAGGED = 20, 10


def heaps_of(column: ImputedColumn) -> Array:
    """The values that have a chance of their own: all of a few, or such as a heap at zero."""
    if column.labels is not None:
        return np.arange(float(len(column.labels)))
    values, counts = np.unique(column.values[~column.unseen], return_counts=True)
    centre, spread = centre_and_spread(column.values[~column.unseen])
    tailed = len(values) > MOST_FLAGGED / 2 and np.abs(values - centre).max() > FAR_OUT * spread
    if len(values) <= max(min(FEW_VALUES, counts.sum() / 3), 1) and not tailed:
        return values
    beside = np.maximum(np.roll(counts, 1), np.roll(counts, -1))
    beside[[0, -1]] = counts[[1, -2]]
    least = np.full(len(values), 0.08)
    least[[0, -1]] = 0.03
    return values[(counts >= np.maximum(least * counts.sum(), 4)) & (counts > 2.5 * beside)]


def _evened(seen: Array) -> Callable[[Array], Array] | None:
    """A log or the like, where a few far-out rows would otherwise set every slope."""
    centre, spread = centre_and_spread(seen)
    z = (seen - centre) / spread
    if seen.min() >= 0 and (z**3).mean() > SKEWED:
        small = float(np.quantile(seen[seen > 0], 0.05)) * (seen.min() == 0)
        return lambda x: np.log(np.maximum(x, seen.min() * 0.8) + small)
    if np.abs(z).max() > FAR_OUT:
        middle = np.median(seen)
        unit = np.abs(seen - middle).mean()
        return lambda x: np.arcsinh((x - middle) / unit)
    return None


@dataclass(frozen=True, eq=False)
class ColumnScores:
    """The first `main` scores enter every regression. The rest do if they earn a place."""

    curves: tuple[Callable[[Array], Array], ...]
    flagged: Array  # the values that have an indicator
    main: int
    centre: Array
    scale: Array
    reach: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def learn(cls, column: ImputedColumn) -> Self:
        seen, heaps = column.rough[~np.isnan(column.rough)], heaps_of(column)
        curves: tuple[Callable[[Array], Array], ...] = (np.positive,)
        if column.labels is not None:
            curves, heaps = (), heaps[len(heaps) == 2 :]
        elif len(np.unique(seen)) <= 2 or len(heaps) > MOST_FLAGGED:
            heaps = heaps[:0]
        if curves and len(np.unique(seen)) > 2 and (evened := _evened(seen)):
            curves = (evened, np.positive)
        count = len(curves) + len(heaps)
        plain = cls(curves, heaps, 1 if curves else count, np.zeros(count), np.ones(count))
        centre, scale = np.transpose([centre_and_spread(score) for score in plain.at(seen)])
        scale[len(curves) :] = 0.5  # so that a rare label's effect is no larger than a common one's
        return cls(curves, heaps, plain.main, centre, scale, column.reach)

    def __len__(self) -> int:
        return len(self.centre)

    def at(self, x: Array) -> Array:
        """For values of shape (..., rows), an array (..., scores, rows)."""
        x = x.clip(*self.reach)  # so that one wild draw cannot set off the next
        parts = [curve(x)[..., None, :] for curve in self.curves]
        scores = np.concatenate([*parts, x[..., None, :] == self.flagged[:, None]], -2, dtype=float)
        return (scores - self.centre[:, None]) / self.scale[:, None]


@dataclass(frozen=True, eq=False)
class Scores:
    """Every column's scores, one under another, after a constant."""

    columns: Mapping[str, ColumnScores]

    @cached_property
    def spans(self) -> dict[str, slice]:
        return dict(zip(self.columns, runs(map(len, self.columns.values()), 1), strict=True))

    @cached_property
    def owners(self) -> Array:
        """Each score's column."""
        names = (name for name, own in self.columns.items() for _ in range(len(own)))
        return np.array([None, *names], dtype=object)

    @cached_property
    def main(self) -> Array:
        own = (np.arange(len(own)) < own.main for own in self.columns.values())
        return np.concatenate([[False], *own])

    @cached_property
    def curved(self) -> Array:
        """The main scores that are numbers, along which a curve can bend."""
        own = (np.arange(len(own)) < bool(own.curves) for own in self.columns.values())
        return np.concatenate([[False], *own])

    def of(self, values: Mapping[str, Array], rows: int) -> Array:
        """Of one table, with NaN for an unseen cell."""
        parts = [own.at(values[name]) + 0 * values[name] for name, own in self.columns.items()]
        return np.concatenate([np.ones((1, rows)), *parts])
