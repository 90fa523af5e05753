"""All that a normal linear model needs of its rows, in one small triangle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array


@dataclass(frozen=True, eq=False)
class LeastSquares:
    triangle: Array  # R of the QR of [Z | y], with a leading axis where there are several
    rows: int

    @classmethod
    def of(cls, matrix: Array, y: Array) -> Self:
        size = matrix.shape[-1] + 1
        return cls(np.zeros((size, size)), 0).adding(matrix, y)

    def adding(self, matrix: Array, y: Array) -> Self:
        """With more rows. A leading axis of `matrix` gives one result for each entry."""
        y = np.broadcast_to(y, matrix.shape[:-1])
        lead = np.broadcast_shapes(self.triangle.shape[:-2], matrix.shape[:-2])
        blocks = [self.triangle, np.concatenate([matrix, y[..., None]], axis=-1)]
        stacked = np.concatenate([np.broadcast_to(b, lead + b.shape[-2:]) for b in blocks], axis=-2)
        return type(self)(np.asarray(np.linalg.qr(stacked, mode="r")), self.rows + matrix.shape[-2])

    @property
    def root(self) -> Array:
        """Its transpose times itself is ZᵀZ."""
        return self.triangle[..., :-1, :-1]

    @property
    def projection(self) -> Array:
        return self.triangle[..., :-1, -1]

    @property
    def residual(self) -> Array:
        """The root of the residual sum of squares."""
        return np.abs(self.triangle[..., -1, -1])

    @cached_property
    def coefficients(self) -> Array:
        return np.linalg.solve(self.root, self.projection[..., None])[..., 0]

    @cached_property
    def tied(self) -> Array:
        """Which coefficients the rows cannot tell apart."""
        _, sizes, directions = np.linalg.svd(self.root)
        return (np.abs(directions[sizes <= 1e-7 * sizes[0]]) > 1e-6).any(axis=0)

    @property
    def has_scatter(self) -> bool:
        return bool(self.residual > 1e-13 * np.linalg.norm(self.triangle[:, -1]))

    @property
    def identified(self) -> bool:
        return self.rows >= len(self.triangle) and not self.tied.any() and self.has_scatter

    def leverage(self, matrix: Array) -> Array:
        """How far each of these rows lies from the fitted ones."""
        return ((matrix @ np.linalg.pinv(self.root)) ** 2).sum(axis=-1)

    @property
    def sigma(self) -> float:
        return float(self.residual / np.sqrt(self.rows - len(self.root)))

    @cached_property
    def noise(self) -> float | None:
        """Like `sigma`, but columns may be tied. None if too little is left to judge it by."""
        y = self.triangle[:, -1]
        best, _, rank, _ = np.linalg.lstsq(self.triangle[:, :-1], y, rcond=1e-7)
        residual = np.linalg.norm(y - self.triangle[:, :-1] @ best)
        if self.rows - rank < 3 or residual <= 1e-13 * np.linalg.norm(y):
            return None
        return float(residual / np.sqrt(self.rows - rank))


def resistant_fit(matrix: Array, y: Array) -> tuple[Array, float]:
    """Coefficients and a spread that outliers hardly move. The spread is 0 if most rows tie."""
    coefficients = np.linalg.lstsq(matrix, np.full(len(y), np.median(y)))[0]
    for turn in range(6):
        distance = np.abs(y - matrix @ coefficients)
        # The fit can pass through as many rows as it has coefficients, so those do not count.
        spread = 1.4826 * np.median(np.sort(distance)[min(matrix.shape[1], len(y) - 1) :])
        if turn == 5 or spread <= 1e-13 * np.abs(y).max():
            break
        weighted = matrix.T / np.maximum(distance / spread, 1) ** 2
        coefficients = np.linalg.lstsq(weighted @ matrix, weighted @ y)[0]
    return coefficients, float(spread) if spread > 1e-13 * np.abs(y).max() else 0.0


def plug_in_coverage(leverage: Array, df: int, level: float) -> Array:
    """How often the normal linear model's plug-in interval really holds a new value."""
    return 2 * special.stdtr(df, special.ndtri((1 + level) / 2) / np.sqrt(1 + leverage)) - 1
