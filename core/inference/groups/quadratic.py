"""The normal posterior of slopes and one term's effects, given the scales.

It is exact for a normal outcome. For any other it follows from a quadratic stand-in for the log
likelihood, and only sets the coordinates in which the true posterior is sampled.

With η = Xβ + Zu and u = Lv, the precision of (v, β) is block diagonal but for β's border, so its
Cholesky factor takes one small factor a block and one Schur complement.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ...arrays import Array, grams, sums_by
from ...models.terms.term import TermRows


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The log likelihood Σ (pull × η − weight × η² / 2), by its cross-products."""

    matrix: Array  # X
    rows: TermRows  # Z
    xx: Array
    zx: Array  # (columns, coefficients, blocks)
    zz: Array  # (columns, columns, blocks)

    @classmethod
    def of(cls, matrix: Array, rows: TermRows, weights: Array, blocks: int) -> Self:
        """With a line of weights for each draw, the cross-products have a leading axis too."""
        (count, columns), size = rows.matrix.shape, matrix.shape[1]
        pairs = rows.matrix[:, :, None] * np.hstack([matrix, rows.matrix])[:, None]
        places = rows.index[:, None] + blocks * np.arange(pairs[0].size)
        starts, shape = np.arange(count + 1) * pairs[0].size, (count, blocks * pairs[0].size)
        sums = weights @ sparse.csr_array((pairs.ravel(), places.ravel(), starts), shape)
        sums = sums.reshape(*weights.shape[:-1], columns, size + columns, blocks)
        zx, zz = map(np.ascontiguousarray, np.split(sums, [size], axis=-2))
        return cls(matrix, rows, grams(matrix, weights), zx, zz)

    def projected(self, pulls: Array) -> tuple[Array, Array]:
        """Xᵀ and Zᵀ times each line of `pulls`: (lines, coefficients), (lines, columns, blocks)."""
        by_column = pulls[:, None] * self.rows.matrix.T
        return pulls @ self.matrix, sums_by(self.rows.index, by_column, self.zz.shape[-1])

    def given(
        self, root: Array, sharpness: Array, xy: Array, zy: Array, prior: tuple[Array, Array]
    ) -> "Standardised":
        """For each draw of L, and of a multiplier of the log likelihood such as 1/σ².

        `prior` is the precision of β, and the gradient of its log prior at zero.
        """
        scaled = root * sharpness[:, None, None]
        inner, border = self._through(scaled, root)
        factor = _cholesky_plus_identity(inner)
        border = _forward(factor[:, :, :, None], border)
        mean = _forward(factor, (scaled.swapaxes(1, 2) @ zy).swapaxes(0, 1).copy())
        precision = prior[0] + sharpness[:, None, None] * self.xx
        shift = prior[1] + sharpness[:, None] * xy
        for part, own in zip(border, mean, strict=True):
            precision -= part @ part.swapaxes(1, 2)
            shift -= (part @ own[..., None])[..., 0]
        outer = cholesky_or_nan(precision)
        return Standardised(root, factor, border, mean, outer, _solve_lower(outer, shift))

    def _through(self, scaled: Array, root: Array) -> tuple[Array, Array]:
        """ZᵀZ and ZᵀX for v in the place of u, with the draws after the columns."""
        if self.xx.ndim > 2:
            inner = np.einsum("nai,nbj,nabg->ijng", scaled, root, self.zz)
            return inner, np.einsum("nai,napg->inpg", scaled, self.zx)
        (draws, columns, _), blocks = root.shape, self.zz.shape[-1]
        pairs = np.einsum("nai,nbj->ijnab", scaled, root).reshape(-1, columns**2)
        inner = (pairs @ self.zz.reshape(-1, blocks)).reshape(columns, columns, draws, blocks)
        border = scaled.transpose(2, 0, 1).reshape(-1, columns) @ self.zx.reshape(columns, -1)
        return inner, border.reshape(columns, draws, -1, blocks)


@dataclass(frozen=True, eq=False)
class Standardised:
    """Maps standard normal values to β and v. Arrays for v are (columns, draws, blocks)."""

    root: Array
    factor: Array
    border: Array
    mean: Array
    outer: Array
    outer_mean: Array

    def first(self, draws: int) -> "Standardised":
        blockwise = self.factor[:, :, :draws], self.border[:, :draws], self.mean[:, :draws]
        return Standardised(
            self.root[:draws], *blockwise, self.outer[:draws], self.outer_mean[:draws]
        )

    @property
    def log_jacobian(self) -> Array:
        blocks = np.log(np.diagonal(self.factor).prod(axis=-1)).sum(axis=-1)
        return -blocks - np.log(np.diagonal(self.outer, 0, 1, 2)).sum(axis=1)

    @property
    def log_evidence(self) -> Array:
        """The log of the integral over β and v, against the likelihood at η = 0."""
        squares = np.einsum("ing,ing->n", self.mean, self.mean) + (self.outer_mean**2).sum(axis=1)
        return self.log_jacobian + squares / 2

    def _dragged(self, slopes: Array) -> Array:
        return (slopes[:, None] @ self.border)[:, :, 0]

    def slopes(self, z_slopes: Array) -> Array:
        return _solve_upper(self.outer, self.outer_mean + z_slopes)

    def place(self, z_slopes: Array, z_effects: Array) -> tuple[Array, Array]:
        slopes = self.slopes(z_slopes)
        return slopes, _backward(self.factor, self.centre(slopes) + z_effects)

    def centre(self, slopes: Array) -> Array:
        return self.mean - self._dragged(slopes)

    def around(self, centre: Array, blocks: slice, z_effects: Array) -> Array:
        """Several values of v at each draw: (columns, blocks, values, draws), as `z_effects` is."""
        factor, centre = (
            np.ascontiguousarray(part[..., blocks].swapaxes(-1, -2))[..., None, :]
            for part in (self.factor, centre)
        )
        return _backward(factor, centre + z_effects)

    def locate(self, slopes: Array, v: Array) -> tuple[Array, Array]:
        """The inverse of `place`."""
        z_effects = np.einsum("jing,jng->ing", self.factor, v) - self.mean + self._dragged(slopes)
        return (slopes[:, None] @ self.outer)[:, 0] - self.outer_mean, z_effects

    def pull_back(self, by_slopes: Array, by_v: Array) -> tuple[Array, Array]:
        """A gradient in β and v, as one in the standard normal values."""
        by_z = _forward(self.factor, by_v.copy())
        by_slopes = by_slopes - (self.border @ by_z[..., None]).sum(axis=0)[..., 0]
        return _solve_lower(self.outer, by_slopes), by_z

    def effects(self, v: Array) -> Array:
        """u = Lv, as θ holds it."""
        return (self.root @ v.swapaxes(0, 1)).reshape(len(self.root), -1)


# The blocks are tiny and many, so loops over their few columns beat calls to LAPACK.
def _cholesky_plus_identity(matrix: Array) -> Array:
    factor = np.zeros(matrix.shape)
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j] - sum(factor[i, k] * factor[j, k] for k in range(j))
            factor[i, j] = np.sqrt(1 + np.maximum(rest, 0)) if i == j else rest / factor[j, j]
    return factor


def _forward(factor: Array, values: Array) -> Array:
    """Solves in place."""
    for i in range(len(values)):
        for j in range(i):
            values[i] -= factor[i, j] * values[j]
        values[i] /= factor[i, i]
    return values


def _backward(factor: Array, values: Array) -> Array:
    return _forward(factor.swapaxes(0, 1)[::-1, ::-1], values[::-1])[::-1]


def _solve_lower(factor: Array, values: Array) -> Array:
    solved = np.empty((len(factor), factor.shape[1]))
    for i in range(factor.shape[1]):
        known = np.vecdot(factor[:, i, :i], solved[:, :i])
        solved[:, i] = (values[:, i] - known) / factor[:, i, i]
    return solved


def _solve_upper(factor: Array, values: Array) -> Array:
    """With the transpose of a lower factor."""
    return _solve_lower(factor.swapaxes(1, 2)[:, ::-1, ::-1], values[:, ::-1])[:, ::-1]


def cholesky_or_nan(matrices: Array) -> Array:
    """Only scales so extreme that their density is as good as zero have no factor."""
    try:
        return np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.full(matrices.shape, np.nan)
        return np.concatenate([cholesky_or_nan(half) for half in np.array_split(matrices, 2)])
