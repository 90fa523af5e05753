"""A few weighted completions of each incomplete row, whose sum stands for all that it could be.

They do not change with θ, so they are scored as any complete rows are.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ....arrays import CACHE_SIZED, Array, Generator, is_single, single, slices
from ....models.joint.equation import Equation
from ....models.likelihood import Batch
from ....models.variables import Values

Theta = Mapping[str, Array]  # by equation, each (draws, dimension)


@dataclass(frozen=True, eq=False)
class Completions:
    """Those of one row lie together. With a leading axis, each draw of θ has a set of its own."""

    equations: Mapping[str, Equation]
    features: Array
    values: Values
    row: Array
    log_weights: Array

    def take(self, kept: Array) -> "Completions":
        values = {name: column[kept] for name, column in self.values.items()}
        return Completions(
            self.equations, self.features[:, kept], values, self.row[kept], self.log_weights[kept]
        )

    @cached_property
    def batches(self) -> dict[str, Batch]:
        return {name: e.batch(self.features, self.values) for name, e in self.equations.items()}

    @cached_property
    def _single(self) -> dict[str, Batch]:
        return {name: batch.in_single() for name, batch in self.batches.items()}

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(np.diff(self.row, prepend=-1))

    @cached_property
    def by_row(self) -> sparse.csr_array:
        """Adds up each row's completions."""
        count = len(self.row)
        layout = np.ones(count, np.float32), np.arange(count), np.append(self.starts, count)
        return sparse.csr_array(layout, shape=(len(self.starts), count))

    def scores(self, theta: Theta) -> Array:
        """The log of each one's term in its row's likelihood: (draws, completions)."""
        rounded = is_single(next(iter(theta.values())))
        total = single(self.log_weights) if rounded else self.log_weights
        for name, batch in (self._single if rounded else self.batches).items():
            channels = self.equations[name].regression.channels(theta[name], batch.rows)
            total = total + batch.response.score(channels)
        return total

    def terms(self, theta: Theta) -> Array:
        """For θ near that of `RowQuadrature.adapt`, where each row's add up to about 1."""
        return np.exp(self.scores(theta))

    def shares(self, theta: Theta) -> Array:
        """Of its row's likelihood, at one θ."""
        return softmax_by_run(self.scores(theta)[0], self.starts)[0]

    def pruned(self, theta: Theta, least: float) -> "Completions":
        return self.take(self.shares(theta) > least)

    def row_scores(self, theta: Theta) -> Array:
        """Each row's log likelihood, up to a constant: (rows, draws)."""
        count = len(next(iter(theta.values())))
        blocks = slices(count, max(3 * CACHE_SIZED // len(self.row), 16))
        return np.log(np.hstack([self.by_row @ self.terms(some(theta, b)).T for b in blocks]))

    def drawn(self, theta: Theta, rng: Generator) -> Array:
        """One of each row's completions for each draw, as likely as its term says."""
        terms, lasts = np.fmax(self.terms(theta), 0), np.append(self.starts[1:], len(self.row)) - 1
        sums = np.cumsum(terms, dtype=float)
        ends = sums.reshape(terms.shape)[:, lasts].ravel()
        spots = ends - np.diff(ends, prepend=0) * rng.random(len(ends))
        chosen = np.searchsorted(sums, spots).reshape(len(terms), -1)
        return (chosen - len(self.row) * np.arange(len(terms))[:, None]).clip(self.starts, lasts)


def some(theta: Theta, draws: Array | slice) -> Theta:
    return {name: own[draws] for name, own in theta.items()}


def softmax_by_run(scores: Array, starts: Array) -> tuple[Array, Array]:
    """Softmax within each run of scores, and the log of each run's total."""
    scores, sizes = np.fmax(scores, -1e300), np.diff(starts, append=len(scores))
    top = np.maximum.reduceat(scores, starts)
    terms = np.exp(scores - np.repeat(top, sizes))
    sums = np.add.reduceat(terms, starts)
    return terms / np.repeat(sums, sizes), top + np.log(sums)
