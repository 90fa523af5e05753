"""A quick stand-in for two large groupings that cross, whose slopes have a dense precision.

At the anchor's scales, one basis makes that precision diagonal whatever the smaller grouping's sd.
The larger one's scales move little among so many groups, so it nearly serves for them too, and any
small groupings add a term of low rank. The result is a little off, which importance weights or
Metropolis's rule correct as they do any stand-in.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from ...arrays import Array, grams
from .cholesky import cholesky_or_nan
from .marginal import Marginal
from .quadratic import Blocks


class NearlyDiagonal:
    """The factor of a precision that is diagonal in `basis`, but for what a few unknowns gain."""

    def __init__(
        self, basis: Array, inverse: Array, diagonal: Array, few: Array, gains: Array
    ) -> None:
        self.basis, self.inverse, self.diagonal, self.few = basis, inverse, diagonal, basis[few]
        # In an orthonormal frame for those unknowns, the correction is a small Cholesky factor.
        frame, identity = cholesky_or_nan(grams(self.few.T, diagonal**-2)), np.eye(len(few))
        small = cholesky_or_nan(identity + frame.swapaxes(1, 2) * gains[:, None] @ frame)
        self.into, self.small = np.linalg.inv(frame), small
        self.undoing = np.linalg.inv(small) - identity

    def _corrected(self, z: Array, change: Array) -> Array:
        along = self.into @ (z / self.diagonal @ self.few.T)[..., None]
        return z + (self.into.swapaxes(1, 2) @ (change @ along))[..., 0] @ self.few / self.diagonal

    @property
    def log_determinant(self) -> Array:
        """Up to a constant."""
        return np.log(self.diagonal).sum(axis=1) + np.log(self.small.diagonal(0, 1, 2)).sum(axis=1)

    def solve(self, values: Array) -> Array:
        return self._corrected(values @ self.basis / self.diagonal, self.undoing)

    def solve_transposed(self, values: Array) -> Array:
        return self._corrected(values, self.undoing.swapaxes(1, 2)) / self.diagonal @ self.basis.T

    def times_transposed(self, values: Array) -> Array:
        change = self.small.swapaxes(1, 2) - np.eye(len(self.few))
        return self._corrected(values @ self.inverse.T * self.diagonal, change)


@dataclass(frozen=True, eq=False)
class Crossed(Marginal):
    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.quadratic.cost + len(self.scales.slopes) + len(self._owners[1]) ** 2

    @cached_property
    def _owners(self) -> tuple[Array, Array]:
        """Among the slopes: the places of the large term's effects, and those of the others'."""
        sizes = np.array([self.scales.regression.terms[j].blocks for j in self.scales.beside])
        large = np.repeat(np.arange(len(sizes)) == sizes.argmax(), sizes)
        places = np.arange(len(self.scales.slopes))[-len(large) :]
        return places[large], places[~large]

    def _penalties(self, theta: Array) -> tuple[Array, Array]:
        """The prior precision of the large term's effects, and of each of the others."""
        regression, (large, few) = self.scales.regression, self._owners
        each = [
            np.repeat(regression.inverse_root(theta, j)[:, 0] ** 2, regression.terms[j].blocks, 1)
            for j in self.scales.beside
        ]
        whole = np.hstack([theta[:, self.scales.span], *each])
        return whole[:, large[:1]], whole[:, few]

    @cached_property
    def _at_anchor(self) -> Blocks:
        return self.quadratic.blocks(self.scales.root(self.anchor[None]), np.ones(1), self.zy)

    @cached_property
    def _basis(self) -> tuple[Array, Array, Array]:
        """How much of each direction lies in the large term, the directions, and their inverse."""
        size, pattern = len(self.scales.slopes), self.quadratic.layout.pattern
        entries = np.nan_to_num(self.precision(self.anchor[None], self._at_anchor)[:, 0])
        precision = np.zeros((size, size))
        precision[pattern.first, pattern.second] = precision[pattern.second, pattern.first] = (
            entries
        )
        effects = np.isin(np.arange(size), self._owners[0])
        precision[np.diag_indices(size)] *= 1 + 1e-10  # so that rounding leaves it positive
        shares, basis = linalg.eigh(np.diag(1.0 * effects), precision)
        return shares.clip(0), basis, basis.T @ precision

    def solved(self, theta: Array, blocks: Blocks, shift: Array) -> tuple[NearlyDiagonal, Array]:
        (shares, basis, inverse), sharpness = self._basis, blocks.sharpness[:, None]
        (large, few), (usual, usual_few) = map(self._penalties, (theta, self.anchor[None]))
        diagonal = np.sqrt(sharpness * np.maximum(1 - shares * usual, 1e-12) + shares * large)
        gains = few - sharpness * usual_few
        outer = NearlyDiagonal(basis, inverse, diagonal, self._owners[1], gains)
        # The mean gets one step of refinement, for what the blocks take up beyond the anchor's.
        pulls = self.quadratic.to_blocks(outer.solve_transposed(outer.solve(shift)))
        beyond = blocks.taken_up(pulls) - sharpness * self._at_anchor.taken_up(pulls)
        return outer, outer.solve(shift + self.quadratic.from_blocks(beyond))
