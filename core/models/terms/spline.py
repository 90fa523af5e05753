"""The bends of a smooth curve: a natural cubic spline, less its straight line.

The prior is the usual penalty on the squared second derivative, in a basis whose coefficients are
independent with one standard deviation. That deviation is how far the curve typically lies from a
straight line over the middle 95% of the rows, so that a few far-out ones do not stiffen it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array

MOST_KNOTS = 20
MIDDLE = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Spline:
    knots: Array
    pieces: Array  # (power, piece, column); the first piece and the last are straight

    @classmethod
    def learn(cls, x: Array, most_knots: int = MOST_KNOTS) -> Self:
        """From at least three different values. The knots follow their quantiles."""
        distinct, counts = np.unique(x, return_counts=True)
        knots = np.quantile(distinct, np.linspace(0, 1, min(most_knots, len(distinct))))
        whole = cls._with_lines(knots)
        basis = whole.at(distinct) * np.sqrt(counts)[:, None]
        low, high = np.quantile(x, MIDDLE)
        middle = (distinct >= low) & (distinct <= high)
        middle |= middle.sum() < len(distinct) / 2 or middle.sum() < 3
        inner = basis[middle] @ _less_its_line(basis[middle])
        size = np.linalg.norm(inner) / np.sqrt(counts[middle].sum())
        # On the data, the columns are orthogonal to a straight line and to each other.
        bends = _less_its_line(basis)
        turn = np.linalg.svd(basis @ bends, full_matrices=False)[2]
        turn *= np.copysign(1, turn.sum(axis=1, keepdims=True))
        return cls(knots, whole.pieces @ (bends @ turn.T / size))

    @classmethod
    def _with_lines(cls, knots: Array) -> Self:
        """Two columns for a straight line, and then bends whose roughness is a sum of squares."""
        gaps = np.diff(knots)[:, None] / np.ptp(knots)
        inner = gaps[1:-1, 0] / 6
        roughness = (
            np.diag((gaps[1:] + gaps[:-1])[:, 0] / 3) + np.diag(inner, 1) + np.diag(inner, -1)
        )
        second = np.pad(np.linalg.inv(np.linalg.cholesky(roughness)).T, [(1, 1), (2, 0)])
        # The second derivative is straight between knots. It is integrated out from the middle one.
        units, middle = np.eye(len(knots)), len(knots) // 2

        def integral(steps: Array, start: Array) -> Array:
            before = -np.cumsum(steps[:middle][::-1], axis=0)[::-1]
            return start + np.vstack([before, 0 * start, np.cumsum(steps[middle:], axis=0)])

        slopes = integral(gaps * (second[:-1] + second[1:]) / 2, units[1])
        rises = gaps * (slopes[:-1] + gaps * (2 * second[:-1] + second[1:]) / 6)
        values = integral(rises, units[0])
        pieces = [
            np.vstack([values[0], values]),
            np.vstack([slopes[0], slopes]),
            np.pad(second[:-1] / 2, [(1, 1), (0, 0)]),
            np.pad(np.diff(second, axis=0) / (6 * gaps), [(1, 1), (0, 0)]),
        ]
        return cls(knots, np.array(pieces))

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


def _less_its_line(basis: Array) -> Array:
    """The weights on all the columns that give each bend, less the line that fits it best."""
    return np.vstack([-np.linalg.lstsq(basis[:, :2], basis[:, 2:])[0], np.eye(basis.shape[1] - 2)])
