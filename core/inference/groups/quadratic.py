"""The normal posterior of slopes and one term's effects, given the scales.

It is exact for a normal outcome. For any other it follows from a quadratic stand-in for the log
likelihood, and only sets the coordinates in which the true posterior is sampled.

With η = Xβ + Zu and u = Lv, the precision of (v, β) is block diagonal but for β's border, so its
Cholesky factor takes one small factor a block and one Schur complement.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np

from ...arrays import Array, sums_by
from .cholesky import Triangular
from .layout import MOST_PAIRED, Layout, Matrix


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The log likelihood Σ (pull × η − weight × η² / 2), by its cross-products."""

    layout: Layout
    xx: Array
    turn: Array | None
    zx: list[Matrix]
    zz: Array

    @classmethod
    def of(cls, layout: Layout, weights: Array) -> Self:
        return cls(layout, *layout.xx(weights), layout.zx(weights), layout.zz(weights))

    @property
    def by_draw(self) -> bool:
        return self.zz.ndim > 3

    @property
    def _paired(self) -> bool:
        return not self.by_draw and self.layout.pairs * len(self.zx) ** 2 <= MOST_PAIRED

    @cached_property
    def _pairs(self) -> dict[tuple[int, int], Matrix]:
        """With these, one product gives what the blocks take from β's precision in all draws."""
        zx, paired = self.zx, self.layout.paired
        mixed = ((a, b) for a in range(len(zx)) for b in range(a))
        pairs = {(a, b): paired(zx[a], zx[b]) + paired(zx[b], zx[a]) for a, b in mixed}
        return pairs | {(a, a): paired(own, own) for a, own in enumerate(zx)}

    @property
    def cost(self) -> int:
        """Of the blocks alone."""
        border = 0 if self._paired else len(self.zx) * self.layout.matrix.shape[1]
        return (3 * len(self.zx) ** 2 + border) * self.layout.blocks

    def projected(self, pulls: Array) -> tuple[Array, Array]:
        """Xᵀ and Zᵀ times each line of `pulls`: (lines, coefficients), (lines, columns, blocks)."""
        rows, blocks = self.layout.rows, self.layout.blocks
        by_column = pulls[:, None] * rows.matrix.T
        return pulls @ self.layout.matrix, sums_by(rows.index, by_column, blocks)

    def to_blocks(self, slopes: Array) -> Array:
        """ZᵀWX times each draw of β: (columns, draws, blocks)."""
        if self.by_draw:
            return np.array([(own @ slopes[..., None])[..., 0] for own in self.zx])
        return np.array([slopes @ own.T for own in self.zx])

    def from_blocks(self, values: Array) -> Array:
        """The transpose of `to_blocks`."""
        if self.by_draw:
            return _total((x[:, None] @ own)[:, 0] for x, own in zip(values, self.zx, strict=True))
        return _total(x @ own for x, own in zip(values, self.zx, strict=True))

    def blocks(self, root: Array, sharpness: Array, zy: Array) -> "Blocks":
        """For each draw of L, and of a multiplier of the log likelihood such as 1/σ²."""
        scaled = root * sharpness[:, None, None]
        factor = _cholesky_plus_identity(self._inner(scaled, root))
        gain = np.empty(factor.shape)
        gain[:] = scaled.T[..., None]
        gain = _forward(factor[:, :, None], gain)
        return Blocks(root, sharpness, factor, gain, _times(gain, zy.swapaxes(0, 1)))

    def precision(self, blocks: "Blocks") -> Array:
        """The entries of β's, as far as the likelihood gives it."""
        return self.xx * blocks.sharpness - self._absorbed(blocks.gain)

    def turned(self, slopes: Array) -> Array:
        return slopes if self.turn is None else slopes @ self.turn

    def turned_back(self, slopes: Array) -> Array:
        return slopes if self.turn is None else slopes @ self.turn.T

    def _inner(self, scaled: Array, root: Array) -> Array:
        """ZᵀWZ for v in the place of u: (columns, columns, draws, blocks)."""
        if self.by_draw:
            return np.einsum("nai,nbj,nabg->ijng", scaled, root, self.zz)
        (draws, columns, _), blocks = root.shape, self.layout.blocks
        pairs = np.einsum("nai,nbj->ijnab", scaled, root).reshape(-1, columns**2)
        return np.dot(pairs, self.zz.reshape(-1, blocks)).reshape(columns, columns, draws, blocks)

    def _absorbed(self, gain: Array) -> Array:
        """What the blocks take from each entry of β's precision."""
        if self._paired:
            shares = (np.einsum("ing,ing->ng", gain[:, a], gain[:, b]) for a, b in self._pairs)
            return _total(x @ own.T for x, own in zip(self._pairs.values(), shares, strict=True))
        borders = (_total(map(np.multiply, own[..., None], self.zx)) for own in gain)
        whole, pattern = _total(part.swapaxes(1, 2) @ part for part in borders), self.layout.pattern
        return whole[:, pattern.first, pattern.second].T


@dataclass(frozen=True, eq=False)
class Blocks:
    """The normal posterior of v where β is zero. Arrays for v are (columns, draws, blocks)."""

    root: Array
    sharpness: Array
    factor: Array
    gain: Array  # how a pull on a block's effects moves their standard normal values
    mean: Array  # of those values

    def passed_on(self, values: Array) -> Array:
        """The transpose of `gain`, times these."""
        return _times(self.gain.swapaxes(0, 1), values)

    def taken_up(self, pulls: Array) -> Array:
        return self.passed_on(_times(self.gain, pulls))


@dataclass(frozen=True, eq=False)
class Standardised:
    """Maps standard normal values to β and v."""

    quadratic: Quadratic
    blocks: Blocks
    outer: Triangular
    outer_mean: Array

    @property
    def log_jacobian(self) -> Array:
        inner = sum(np.log(own[i]).sum(axis=-1) for i, own in enumerate(self.blocks.factor))
        return -inner - self.outer.log_determinant

    @property
    def log_evidence(self) -> Array:
        """The log of the integral over β and v, against the likelihood at η = 0."""
        squares = np.einsum("ing,ing->n", self.blocks.mean, self.blocks.mean)
        return self.log_jacobian + (squares + (self.outer_mean**2).sum(axis=1)) / 2

    def slopes(self, z_slopes: Array) -> Array:
        return self.quadratic.turned_back(self.outer.solve_transposed(self.outer_mean + z_slopes))

    def centre(self, slopes: Array) -> Array:
        return self.blocks.mean - _times(self.blocks.gain, self.quadratic.to_blocks(slopes))

    def locate(self, slopes: Array, v: Array) -> tuple[Array, Array]:
        """The standard normal values of these."""
        z_slopes = self.outer.times_transposed(self.quadratic.turned(slopes)) - self.outer_mean
        return z_slopes, _times(self.blocks.factor.swapaxes(0, 1), v) - self.centre(slopes)

    def pull_back(self, by_slopes: Array, by_v: Array) -> tuple[Array, Array]:
        """A gradient in β and v, as one in the standard normal values."""
        by_z = _forward(self.blocks.factor, by_v.copy())
        by_slopes = by_slopes - self.quadratic.from_blocks(self.blocks.passed_on(by_z))
        return self.outer.solve(self.quadratic.turned(by_slopes)), by_z


def _total(parts: Iterable[Array]) -> Array:
    return reduce(np.add, parts)


def _times(matrices: Array, vectors: Array) -> Array:
    """Each block's matrix times its vector."""
    return np.einsum("ia...,a...->i...", matrices, vectors)


# The blocks are tiny and many, so loops over their few columns beat calls to LAPACK.
def _cholesky_plus_identity(matrix: Array) -> Array:
    """In place."""
    for i, row in enumerate(matrix):
        _forward(matrix[:i, :i], row[:i])
        for j in range(i):
            np.maximum(row[i] - row[j] ** 2, 0, out=row[i])
        row[i] += 1
        np.sqrt(row[i], out=row[i])
        row[i + 1 :] = 0
    return matrix


def _forward(factor: Array, values: Array) -> Array:
    """Solves in place."""
    for i in range(len(values)):
        for j in range(i):
            values[i] -= factor[i, j] * values[j]
        values[i] /= factor[i, i]
    return values


def placed(factor: Array, centre: Array, z_effects: Array) -> Array:
    """v, from its standard normal values."""
    return _forward(factor.swapaxes(0, 1)[::-1, ::-1], (centre + z_effects)[::-1])[::-1]
