"""The log likelihood of many θ at once, with its gradient and curvature."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import CACHE_SIZED, Array, Numbers, slices
from .outcome import Outcome
from .regression import Regression, Rows


@dataclass(frozen=True, eq=False)
class Group:
    """Rows whose outcomes are known in the same way, so that one call scores them all."""

    rows: Rows
    method: str  # of Distribution
    limits: tuple[Array, ...]
    repeats: Array

    def take(self, rows: slice) -> "Group":
        limits = tuple(limit[..., rows] for limit in self.limits)
        return Group(self.rows.take(rows), self.method, limits, self.repeats[rows])


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Derivatives are differences in a row's few channels, so a family needs no calculus."""

    regression: Regression
    groups: tuple[Group, ...]

    @classmethod
    def of(cls, regression: Regression, rows: Rows, outcome: Outcome) -> Self:
        first, repeats = _distinct_rows([*rows.matrices, rows.size, outcome.lower, outcome.upper])
        rows, outcome = rows.take(first), outcome.take(first)
        lower, upper, seen = outcome.lower, outcome.upper, outcome.seen
        right = ~seen & np.isinf(upper)
        left = ~seen & ~right & (lower <= (0 if regression.family.support.positive else -np.inf))
        zero = seen & (lower == 0) & (regression.family.support.zero_atom)
        kinds = [
            (zero, "logpdf", [lower]),
            (seen & ~zero, "logpdf", [lower]),
            (right, "logsf", [lower]),
            (left, "logcdf", [upper]),
            (~(seen | right | left), "log_between", [lower, upper]),
        ]
        groups = [
            Group(rows.take(mask), method, tuple(limit[mask] for limit in limits), repeats[mask])
            for mask, method, limits in kinds
            if mask.any()
        ]
        parts = (g.take(part) for g in groups for part in slices(len(g.rows), CACHE_SIZED // 16))
        return cls(regression, tuple(parts))

    @property
    def rows(self) -> int:
        return sum(len(group.rows) for group in self.groups)

    def _score(self, group: Group, channels: list[Numbers]) -> Array:
        family = self.regression.family.at(channels, group.rows.size)
        return getattr(family, group.method)(*group.limits)

    def _blocks(self, theta: Array) -> Iterator[tuple[slice, Group, list[Numbers]]]:
        for group in self.groups:
            per_chain = any(matrix.ndim > 2 for matrix in group.rows.matrices)
            for draws in slices(
                len(theta), len(theta) if per_chain else CACHE_SIZED // len(group.rows)
            ):
                yield draws, group, self.regression.channels(theta[draws], group.rows)

    def value(self, theta: Array) -> Array:
        total = np.zeros(len(theta))
        for draws, group, channels in self._blocks(theta):
            total[draws] += self._score(group, channels) @ group.repeats
        return total

    def value_and_gradient(self, theta: Array, unit: float) -> tuple[Array, Array]:
        """`unit` is a change in the linear predictor that matters."""
        total, gradient = np.zeros(len(theta)), np.zeros(theta.shape)
        steps = self._steps(1e-6, unit)
        for draws, group, channels in self._blocks(theta):
            base = self._score(group, channels)
            total[draws] += base @ group.repeats
            for j, span in enumerate(self.regression.spans):
                moved = self._score(
                    group, [*channels[:j], channels[j] + steps[j], *channels[j + 1 :]]
                )
                slope = (moved - base) * (group.repeats / steps[j])
                gradient[draws, span] += (slope[:, None] @ self._basis(group, j))[:, 0]
        return total, gradient

    def derivatives(self, theta: Array, unit: float) -> tuple[Array, Array]:
        """The gradient and the Hessian at one θ."""
        spans, steps = self.regression.spans, self._steps(1e-3, unit)
        pairs = list(itertools.combinations(range(len(spans)), 2))
        # One batch holds the point itself, then a step up, and down, each channel and each pair.
        axes = np.eye(len(spans))
        ups = np.array([*axes, *(axes[a] + axes[b] for a, b in pairs)]) * steps
        stencil = np.concatenate([0 * ups[:1], ups, -ups])
        gradient, hessian = np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for _, group, channels in self._blocks(theta[None]):
            moved = [channel + stencil[:, j, None] for j, channel in enumerate(channels)]
            scores = self._score(group, moved) * group.repeats
            up, down = np.split(scores[1:] - scores[0], 2)
            bend, bases = up + down, [self._basis(group, j) for j in range(len(spans))]
            for a, span in enumerate(spans):
                gradient[span] += (up[a] - down[a]) @ bases[a] / (2 * steps[a])
                hessian[span, span] += bases[a].T * (bend[a] / steps[a] ** 2) @ bases[a]
            for (a, b), both in zip(pairs, bend[len(spans) :], strict=True):
                cross = (both - bend[a] - bend[b]) / (2 * steps[a] * steps[b])
                hessian[spans[a], spans[b]] += bases[a].T * cross @ bases[b]
                hessian[spans[b], spans[a]] = hessian[spans[a], spans[b]].T
        return gradient, hessian

    def _steps(self, size: float, unit: float) -> Array:
        return size * np.array([unit] + [1.0] * (len(self.regression.spans) - 1))

    def _basis(self, group: Group, channel: int) -> Array:
        matrices = group.rows.matrices
        return matrices[channel] if channel < len(matrices) else np.ones((len(group.rows), 1))


def _distinct_rows(columns: list[Array]) -> tuple[Array, Array]:
    """One position for each distinct row, and how often that row occurs."""
    rows = np.ascontiguousarray(np.column_stack(columns))
    whole = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1])))[:, 0]
    _, first, repeats = np.unique(whole, return_index=True, return_counts=True)
    return first, repeats.astype(float)
