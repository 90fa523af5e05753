"""A quick stand-in for two large groupings that cross, whose slopes have a dense precision.

At the anchor's scales, one basis makes that precision diagonal whatever the smaller grouping's sd.
The other scales move little among so many groups, so it nearly serves for them too. The result is
a little off, which importance weights or Metropolis's rule correct as they do any stand-in.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from ...arrays import Array
from .marginal import Marginal
from .quadratic import Blocks


@dataclass(frozen=True, eq=False)
class DiagonalFactor:
    """As `Factor`, of a precision that is diagonal in one basis."""

    basis: Array
    inverse: Array
    diagonal: Array

    @property
    def log_determinant(self) -> Array:
        """Up to a constant."""
        return np.log(self.diagonal).sum(axis=1)

    def solve(self, values: Array) -> Array:
        return values @ self.basis / self.diagonal

    def solve_transposed(self, values: Array) -> Array:
        return values / self.diagonal @ self.basis.T

    def times_transposed(self, values: Array) -> Array:
        return values @ self.inverse.T * self.diagonal


@dataclass(frozen=True, eq=False)
class Crossed(Marginal):
    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.quadratic.cost + len(self.scales.slopes)

    def _penalty(self, theta: Array) -> Array:
        return self.scales.regression.inverse_root(theta, self.scales.beside[0])[:, 0] ** 2

    @cached_property
    def _at_anchor(self) -> Blocks:
        return self.quadratic.blocks(self.scales.root(self.anchor[None]), np.ones(1), self.zy)

    @cached_property
    def _basis(self) -> tuple[Array, Array, Array]:
        """How much of each direction lies in the effects, the directions, and their inverse."""
        size, pattern = len(self.scales.slopes), self.quadratic.layout.pattern
        entries = np.nan_to_num(self.precision(self.anchor[None], self._at_anchor)[:, 0])
        precision = np.zeros((size, size))
        precision[pattern.first, pattern.second] = precision[pattern.second, pattern.first] = (
            entries
        )
        effects = self.scales.slopes >= self.scales.regression.dimension
        precision[np.diag_indices(size)] *= 1 + 1e-10  # so that rounding leaves it positive
        shares, basis = linalg.eigh(np.diag(1.0 * effects), precision)
        return shares.clip(0), basis, basis.T @ precision

    def solved(self, theta: Array, blocks: Blocks, shift: Array) -> tuple[DiagonalFactor, Array]:
        (shares, basis, inverse), sharpness = self._basis, blocks.sharpness[:, None]
        told = np.maximum(1 - shares * self._penalty(self.anchor[None]), 1e-12)
        outer = DiagonalFactor(
            basis, inverse, np.sqrt(sharpness * told + shares * self._penalty(theta))
        )
        # The mean gets one step of refinement, for what the blocks take up beyond the anchor's.
        pulls = self.quadratic.to_blocks(outer.solve_transposed(outer.solve(shift)))
        beyond = blocks.taken_up(pulls) - sharpness * self._at_anchor.taken_up(pulls)
        return outer, outer.solve(shift + self.quadratic.from_blocks(beyond))
