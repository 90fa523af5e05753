"""A first draw of every blank, as if the columns' scores were jointly normal.

Chained equations move one cell at a time. Two blanks that are tied closely to each other would stay
wherever they began, so they begin in the right place.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Generator, slices

MOST_ROWS, ROUNDS = 4000, 8


@dataclass(frozen=True, eq=False)
class JointNormal:
    mean: Array
    covariance: Array
    precision: Array

    @classmethod
    def learn(cls, scores: Array, rng: Generator) -> Self:
        """By stochastic EM, from scores of shape (scores, rows) with NaN for a blank."""
        rows = scores.T[rng.permutation(scores.shape[1])[:MOST_ROWS]]
        blank = np.isnan(rows)
        filled = np.where(blank, rng.standard_normal(rows.shape), rows)
        # Where rows are scarce, the columns would otherwise seem to explain each other exactly.
        ridge = np.eye(len(scores)) * (1e-7 + 0.5 * min(len(scores) / len(rows), 1) ** 2)
        for _ in range(ROUNDS):
            centred = filled - (mean := filled.mean(axis=0))
            covariance = centred.T @ centred / len(rows) + ridge
            found = cls(mean, covariance, np.linalg.inv(covariance))
            for at, which, drawn in found._blocks(rows, 1, rng):
                filled[at[:, None], which] = drawn[..., 0]
        return found

    def draw(self, scores: Array, copies: int, rng: Generator) -> Array:
        """Of shape (copies, blanks), with the blanks in the order of `np.nonzero`."""
        blank = np.isnan(scores)
        places = np.cumsum(blank).reshape(blank.shape) - 1
        cells = np.empty((blank.sum(), copies))
        for at, which, drawn in self._blocks(scores.T, copies, rng):
            cells[places[which, at[:, None]]] = drawn
        return cells.T

    def _blocks(
        self, rows: Array, copies: int, rng: Generator
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Rows with equally many blanks, which scores those are, and draws of them."""
        blank = np.isnan(rows)
        pulls, counts = np.where(blank, 0, self.mean - rows) @ self.precision, blank.sum(axis=1)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for block in slices(len(alike), 2**20 // (count * (count + copies))):
                at = alike[block]
                which = np.nonzero(blank[at])[1].reshape(-1, count)
                precision = self.precision[which[:, :, None], which[:, None, :]]
                shocks = np.linalg.cholesky(precision) @ rng.standard_normal((*which.shape, copies))
                moved = np.linalg.inv(precision) @ (pulls[at[:, None], which, None] + shocks)
                yield at, which, self.mean[which, None] + moved

    @property
    def ties(self) -> Array:
        """For each two scores, the larger of their plain and their partial correlation."""
        scaled = (
            m / np.sqrt(np.outer(*[m.diagonal()] * 2)) for m in (self.covariance, self.precision)
        )
        return np.maximum(*map(np.abs, scaled))
