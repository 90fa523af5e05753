"""Cholesky factors of many matrices that have their zeros in the same places.

Unknowns that share no entry, as the classes of a school do not, are eliminated together in one
stage. LAPACK gets the dense corner that is left. Entries and unknowns come first, and draws last.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from ...arrays import Array

FEWEST_PIVOTS = 6  # for which a stage pays


def pairs_within(owners: Array) -> tuple[Array, Array]:
    """Every two places in this sorted array that hold the same value, the later one first."""
    places = np.arange(len(owners))
    counts = places - np.searchsorted(owners, owners) + 1
    later = np.repeat(places, counts)
    return later, later - np.arange(len(later)) + np.repeat(counts.cumsum() - counts, counts)


def _adding(targets: Array, count: int) -> sparse.csc_array:
    """The matrix that adds each line to its target."""
    starts = np.arange(len(targets) + 1)
    return sparse.csc_array((np.ones(len(targets)), targets, starts), (count, len(targets)))


class Stage:
    """An edge is an entry that joins one of the pivots to an unknown that is eliminated later."""

    def __init__(self, pattern: "Pattern", pivots: Array, owners: Array, others: Array) -> None:
        self.pivots, self.owners, self.others = pivots, owners, others
        self.diagonal = pattern.place(pivots, pivots)
        self.edges, self.pairs = pattern.place(pivots[owners], others), pairs_within(owners)
        touched = pattern.place(others[self.pairs[0]], others[self.pairs[1]])
        self.touched, targets = np.unique(touched, return_inverse=True)
        self.by_entry = _adding(targets, len(self.touched))
        self.by_owner, self.by_other = _adding(owners, len(pivots)), _adding(others, pattern.size)

    def eliminate(self, entries: Array) -> tuple[Array, Array]:
        """In place. Returns the factor's diagonal and its edges."""
        diagonal = np.sqrt(entries[self.diagonal])
        edges = entries[self.edges] / diagonal[self.owners]
        entries[self.touched] -= self.by_entry @ (edges[self.pairs[0]] * edges[self.pairs[1]])
        return diagonal, edges


class Pattern:
    """The entries on and below the diagonal that are not zero, or that elimination fills."""

    def __init__(self, size: int, first: Array, second: Array) -> None:
        """From the places of a symmetric matrix's entries. The first unknowns go last."""
        self.size, left, found = size, np.ones(size, dtype=bool), []
        self.keys = keys = np.union1d(self._keys(first, second), np.arange(size) * (size + 1))
        while stage := self._next_stage(keys, left):
            pivots, owners, others = stage
            left[pivots] = False
            filled = self._keys(*(others[side] for side in pairs_within(owners)))
            self.keys = np.union1d(self.keys, filled)
            keys = self.keys[left[self.keys // size] & left[self.keys % size]]
            found.append(stage)
        self.first, self.second = np.divmod(self.keys, size)
        self.stages = [Stage(self, *stage) for stage in found]
        self.corner, self.in_corner = np.flatnonzero(left)[::-1], np.searchsorted(self.keys, keys)
        order = len(self.corner) - left.cumsum()
        self.corner_places = order[keys % size] * len(self.corner) + order[keys // size]
        products = sum(len(stage.pairs[0]) for stage in self.stages)
        self.cost = len(self.keys) + products + len(self.corner) ** 2

    def _keys(self, first: Array, second: Array) -> Array:
        return np.maximum(first, second).astype(np.intp) * self.size + np.minimum(first, second)

    def place(self, first: Array, second: Array) -> Array:
        return np.searchsorted(self.keys, self._keys(first, second))

    def _next_stage(self, keys: Array, left: Array) -> tuple[Array, Array, Array] | None:
        """Of the unknowns that have fewer neighbours than any of their neighbours has."""
        first, second = np.divmod(keys[keys % (self.size + 1) > 0], self.size)
        degrees, chosen = np.bincount(np.append(first, second), minlength=self.size), left.copy()
        chosen[np.where(degrees[first] > degrees[second], first, second)] = False
        pivots, count = np.flatnonzero(chosen), left.sum()
        saved = (count**2 - (count - len(pivots)) ** 2) * (2 + count / 60)
        if len(pivots) < max(FEWEST_PIVOTS, count / 20) or (degrees[pivots] ** 2).sum() > saved:
            return None
        owners, others = np.append(first, second), np.append(second, first)
        order = np.flatnonzero(chosen[owners])
        order = order[np.argsort(owners[order], kind="stable")]
        return pivots, np.searchsorted(pivots, owners[order]), others[order]


class Triangular(Protocol):
    """L, for each draw of a precision LLᵀ. Values are of shape (draws, unknowns)."""

    @property
    def log_determinant(self) -> Array: ...

    def solve(self, values: Array) -> Array: ...

    def solve_transposed(self, values: Array) -> Array: ...

    def times_transposed(self, values: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class Factor:
    pattern: Pattern
    stages: list[tuple[Stage, Array, Array]]
    corner: Array

    @classmethod
    def of(cls, pattern: Pattern, entries: Array) -> Self:
        """`entries` is used up."""
        stages = [(stage, *stage.eliminate(entries)) for stage in pattern.stages]
        draws, size = entries.shape[1], len(pattern.corner)
        corner = np.zeros((draws, size * size))
        corner[:, pattern.corner_places] = entries[pattern.in_corner].T
        return cls(pattern, stages, cholesky_or_nan(corner.reshape(draws, size, size)))

    @property
    def log_determinant(self) -> Array:
        total = np.log(np.diagonal(self.corner, 0, 1, 2)).sum(axis=1)
        return total + sum(np.log(diagonal).sum(axis=0) for _, diagonal, _ in self.stages)

    def solve(self, values: Array) -> Array:
        x, corner = values.T.copy(), self.pattern.corner
        for stage, diagonal, edges in self.stages:
            x[stage.pivots] = own = x[stage.pivots] / diagonal
            x -= stage.by_other @ (edges * own[stage.owners])
        x[corner] = substituted(self.corner, x[corner])
        return x.T

    def solve_transposed(self, values: Array) -> Array:
        x, corner = values.T.copy(), self.pattern.corner
        x[corner] = substituted(self.corner, x[corner], transposed=True)
        for stage, diagonal, edges in reversed(self.stages):
            known = stage.by_owner @ (edges * x[stage.others])
            x[stage.pivots] = (x[stage.pivots] - known) / diagonal
        return x.T

    def times_transposed(self, values: Array) -> Array:
        x, z, corner = values.T, np.empty(values.shape[::-1]), self.pattern.corner
        z[corner] = (values[:, None, corner] @ self.corner)[:, 0].T
        for stage, diagonal, edges in self.stages:
            later = stage.by_owner @ (edges * x[stage.others])
            z[stage.pivots] = diagonal * x[stage.pivots] + later
        return z.T


def substituted(lower: Array, values: Array, transposed: bool = False) -> Array:
    """Solves in place, for values of shape (unknowns, draws), by the shorter of two loops."""
    if len(lower) < 4 * len(values):
        for factor, own in zip(lower, values.T, strict=True):
            own[:] = blas.dtrsv(factor.T, own, trans=not transposed)
        return values
    matrix, x = (
        (lower.swapaxes(1, 2)[:, ::-1, ::-1], values[::-1]) if transposed else (lower, values)
    )
    for i in range(len(x)):
        x[i] -= np.einsum("nj,jn->n", matrix[:, i, :i], x[:i])
        x[i] /= matrix[:, i, i]
    return values


def cholesky_or_nan(matrices: Array) -> Array:
    """Only scales so extreme that their density is as good as zero have no factor."""
    try:
        return np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.full(matrices.shape, np.nan)
        return np.concatenate([cholesky_or_nan(half) for half in np.array_split(matrices, 2)])
