"""All that a normal linear model needs of its rows, in one small triangle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, grams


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


def trimmed_fits(matrix: Array, y: Array, count: int = 4) -> Array:
    """The best few of many fits to the half of the rows that each suits best.

    It is Rousseeuw and Van Driessen's FAST-LTS, which outliers in the predictors cannot mislead.
    """
    rng, size = np.random.default_rng(0), matrix.shape[1]
    order = np.argsort(y, kind="stable")[:: 1 + len(y) // max(400, 10 * size)]
    matrix, y, half = matrix[order], y[order], (len(order) + size + 1) // 2
    # Each starts from a few random rows, but one from the rows whose predictors are most ordinary.
    distance = rng.random((int(np.clip(40_000 // size**2, 2, 60)), len(y)))
    distance[0] = np.abs(matrix - np.median(matrix, axis=0)).max(axis=1)
    kept = distance <= np.partition(distance, size, axis=1)[:, [size]]
    kept[0] = distance[0] <= np.quantile(distance[0], 0.6)
    for _ in range(4):
        weights = kept + 1e-9
        gram, pulls = grams(matrix, weights) + 1e-12 * np.eye(size), (weights * y) @ matrix
        fits = np.linalg.solve(gram, pulls[..., None])[..., 0]
        squares = (y - fits @ matrix.T) ** 2
        limits = np.partition(squares, half - 1, axis=1)[:, half - 1]
        kept = squares <= limits[:, None]
    # Many starts end alike, so a fit counts only if it keeps other rows than the better ones do.
    chosen: list[int] = []
    shared = kept.astype(float) @ kept.T
    for fit in np.argsort((squares * kept).sum(axis=1)).tolist():
        if len(chosen) < count and (shared[fit, chosen] < 0.7 * half).all():
            chosen.append(fit)
    return fits[chosen]


def resistant_fit(matrix: Array, y: Array, start: Array | None = None) -> tuple[Array, float]:
    """Coefficients and a spread that outliers hardly move. The spread is 0 if most rows tie."""
    level = np.full(len(y), np.median(y))
    coefficients = np.linalg.lstsq(matrix, level)[0] if start is None else start
    for turn in range(6):
        distance = np.abs(y - matrix @ coefficients)
        # The fit can pass through as many rows as it has coefficients, so those do not count.
        ordered = np.sort(distance)[min(matrix.shape[1], len(y) - 1) :]
        spread = 1.4826 * (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
        if turn == 5 or spread <= 1e-13 * np.abs(y).max():
            break
        weighted = matrix.T / np.maximum(distance / spread, 1) ** 2
        coefficients = np.linalg.lstsq(weighted @ matrix, weighted @ y)[0]
    return coefficients, float(spread) if spread > 1e-13 * np.abs(y).max() else 0.0


def plug_in_coverage(leverage: Array, df: int, level: float) -> Array:
    """How often the normal linear model's plug-in interval really holds a new value."""
    return 2 * special.stdtr(df, special.ndtri((1 + level) / 2) / np.sqrt(1 + leverage)) - 1
