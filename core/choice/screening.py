"""Quick tests of what a plain fit leaves unexplained. They work on residuals, so in any family."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, sums_by
from ..checks.candidate_families import BestFit
from ..checks.common import at_most, only_rows
from ..checks.misfit import MOST_ROWS
from ..checks.scores import chance_below, log_likelihood, normal_scores
from ..models.problem import Problem

MOST_KNOTS = 7


@dataclass(frozen=True)
class Finding:
    chance: float = 1.0  # of so large a gain, were there nothing to find
    share: float = 0.0  # of the residuals' variance that is explained, beyond what chance gives

    def holds(self, chance: float, share: float) -> bool:
        return self.chance < chance and self.share > share


@dataclass(frozen=True, eq=False)
class Residuals:
    """Of the rows that have all their predictors."""

    values: Array  # (rows, 1) or, for unordered labels, a column each
    design: Array  # what has been fitted already
    groups: Array | None = None  # whose averages count as fitted too

    @classmethod
    def of(cls, problem: Problem) -> Self:
        rows = np.flatnonzero(problem.usable)
        sample = only_rows(problem, at_most(MOST_ROWS, rows, np.random.default_rng(0)))
        fitted = BestFit(problem, BestFit.of(sample).theta).given(rows)
        outcome = problem.outcome.take(rows)
        if problem.model.family == "categorical":
            codes = np.unique(outcome.lower)[1:]
            chances = [np.exp(fitted.logpdf(np.full(len(rows), code)))[0] for code in codes]
            values = (outcome.lower[:, None] == codes) - np.transpose(chances)
        else:
            # A count or a censored value takes up a stretch of its prediction: take its middle.
            stretched = fitted.support.discrete | ~outcome.seen
            stretched |= np.isin(outcome.lower, fitted.support.atoms)
            mass = np.where(stretched, np.exp(log_likelihood(fitted, outcome)), 0)
            values = normal_scores(chance_below(fitted, outcome) + mass / 2).T
        return cls(values, problem.rows.matrices[0][rows])

    def __len__(self) -> int:
        return len(self.values)

    def _within(self, columns: Array) -> Array:
        if self.groups is None:
            return columns
        sizes = np.bincount(self.groups)
        means = sums_by(self.groups, columns.T, len(sizes)) / sizes
        return columns - means.T[self.groups]

    @cached_property
    def _fitted(self) -> Array:
        return _basis(self._within(self.design), self.design)

    def beyond(self, columns: Array) -> Array:
        """The part of these columns that the fit has no term for."""
        columns = self._within(columns)
        return columns - self._fitted @ (self._fitted.T @ columns)

    @cached_property
    def left(self) -> Array:
        return self.beyond(self.values)

    @property
    def spare(self) -> int:
        groups = 0 if self.groups is None else int(self.groups.max()) + 1
        return len(self) - self._fitted.shape[1] - groups

    def along(self, columns: Array) -> Finding:
        """The F test of adding these columns."""
        added = _basis(self.beyond(columns), columns)
        return self.gain(((added.T @ self.left) ** 2).sum(), added.shape[1])

    def between(self, groups: Array, slope: Array | None = None) -> Finding:
        """The F test of an average for each group or, with `slope`, of a slope along it."""
        count = int(groups.max()) + 1
        x = np.ones(len(self)) if slope is None else self._within(slope[:, None])[:, 0]
        sizes, pulls = np.bincount(groups, x**2), sums_by(groups, self.left.T * x, count)
        used = sizes > 1e-9 * sizes.max()
        return self.gain((pulls[:, used] ** 2 / sizes[used]).sum(), int(used.sum()) - 1)

    def gain(self, explained: float, terms: int) -> Finding:
        total, spare, each = (self.left**2).sum(), self.spare - terms, self.values.shape[1]
        if terms < 1 or spare < 3 or total < 1e-12 * len(self):
            return Finding()
        share = min(explained / total, 1)
        chance = special.betainc(each * spare / 2, each * terms / 2, 1 - share)
        return Finding(float(chance), float(1 - (1 - share) * self.spare / spare))


def _basis(columns: Array, before: Array) -> Array:
    """Orthonormal, without the directions that are only rounding error of `before`."""
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, sizes > 1e-7 * np.linalg.norm(before)]


def bends(x: Array, knots: int) -> Array:
    """A natural cubic spline's columns, with knots at quantiles. The first is x itself."""
    x = (x - x.mean()) / (x.std() or 1)
    at = np.unique(np.quantile(x, np.linspace(0.025, 0.975, knots)))
    if len(at) < 3:
        return x[:, None]
    past = np.maximum(x[:, None] - at, 0)
    cubes = past * past * past
    differences = (cubes[:, :-1] - cubes[:, -1:]) / (at[-1] - at[:-1])
    return np.column_stack([x, differences[:, :-1] - differences[:, -1:]])


def curving(residuals: Residuals, x: Array) -> Finding:
    """One bend, or several: the likelier, at twice its chance."""
    knots = dict.fromkeys([3, int(np.clip(len(x) // 15, 3, MOST_KNOTS))])
    found = [residuals.along(bends(x, count)) for count in knots]
    return Finding(len(found) * min(f.chance for f in found), max(f.share for f in found))


def indicators(codes: Array) -> Array:
    return (codes[:, None] == np.unique(codes)[1:]).astype(float)
