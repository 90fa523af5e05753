"""The bends of a smooth curve: a natural cubic spline, less its straight line.

The prior is the usual penalty on the squared second derivative (Wood 2017, sections 5.3 and 5.8),
in a basis whose coefficients are independent with one standard deviation. That deviation is how far
the curve typically lies from a straight line.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array

MOST_KNOTS = 20
CLOSEST = 1e-4  # of the range: knots any nearer would leave the penalty no digits


@dataclass(frozen=True, eq=False)
class Spline:
    knots: Array
    pieces: Array  # (power, piece, column); the first piece and the last are straight

    @classmethod
    def learn(cls, x: Array, most_knots: int = MOST_KNOTS) -> Self:
        """From at least three different values. The knots follow their quantiles."""
        distinct, counts = np.unique(x, return_counts=True)
        width, knots = np.ptp(distinct), [distinct[0]]
        for knot in np.quantile(distinct, np.linspace(0, 1, min(most_knots, len(distinct)))):
            if min(knot - knots[-1], distinct[-1] - knot) > CLOSEST * width:
                knots.append(knot)
        knots = knots + [distinct[0] + width / 2] * (len(knots) == 1) + [distinct[-1]]
        whole, penalty = cls._interpolating(np.array(knots))
        sizes, shapes = np.linalg.eigh(penalty)
        bends = shapes[:, 2:] / np.sqrt(sizes[2:])
        # On the data, the columns are made orthogonal to a straight line and to each other.
        weights = np.sqrt(counts / counts.sum())[:, None]
        basis = whole.at(distinct) * weights
        lines = np.vander((whole.knots - knots[0]) / width, 2)
        bends -= lines @ np.linalg.lstsq(basis @ lines, basis @ bends)[0]
        _, sizes, turn = np.linalg.svd(basis @ bends, full_matrices=False)
        turn *= np.sign((turn @ bends.T)[:, :1] + 1e-300)
        return cls(whole.knots, whole.pieces @ (bends @ turn.T / np.linalg.norm(sizes)))

    @classmethod
    def _interpolating(cls, knots: Array) -> tuple[Self, Array]:
        """With a column for the curve's value at each knot; and the penalty on those values."""
        gaps, values = np.diff(knots)[:, None] / np.ptp(knots), np.eye(len(knots))
        slopes = np.diff(values, axis=0) / gaps
        turns, inner = np.diff(slopes, axis=0), gaps[1:-1, 0] / 6
        band = np.diag((gaps[1:] + gaps[:-1])[:, 0] / 3) + np.diag(inner, 1) + np.diag(inner, -1)
        second = np.pad(np.linalg.solve(band, turns), [(1, 1), (0, 0)])
        leaving = slopes - gaps * (2 * second[:-1] + second[1:]) / 6
        last = slopes[-1] + gaps[-1] * second[-2] / 6
        pieces = [
            np.vstack([values[0], values]),
            np.vstack([leaving[0], leaving, last]),
            np.pad(second[:-1] / 2, [(1, 1), (0, 0)]),
            np.pad(np.diff(second, axis=0) / (6 * gaps), [(1, 1), (0, 0)]),
        ]
        return cls(knots, np.array(pieces)), turns.T @ second[1:-1]

    @property
    def columns(self) -> int:
        return self.pieces.shape[-1]

    def at(self, x: Array) -> Array:
        """Of shape (..., columns). Outside the knots it goes on straight."""
        piece = np.searchsorted(self.knots, x)
        beyond = ((x - self.knots[np.maximum(piece - 1, 0)]) / np.ptp(self.knots))[..., None]
        total = np.take(self.pieces[3], piece, axis=0)
        for power in (2, 1, 0):
            total *= beyond
            total += np.take(self.pieces[power], piece, axis=0)
        return total
