"""What a regression needs of a block of effects whose normal prior has a few unknown scales."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Generator
from ...priors import ScalarPrior
from ..variables import Values
from .design import Design


@dataclass(frozen=True, eq=False)
class TermRows:
    """A sparse matrix: each row has a few columns, which multiply the effects of one block."""

    matrix: Array  # (..., rows, columns)
    index: Array  # of each row's block; past the last for one that the fit never saw

    def take(self, rows: Array | slice) -> "TermRows":
        return TermRows(self.matrix[..., rows, :], self.index[rows])

    def dense(self, blocks: int) -> Array:
        """With a column for each effect, in θ's order. Only for a term with few blocks."""
        dense = np.zeros((*self.matrix.shape, blocks))
        dense[np.arange(len(dense)), :, self.index] = self.matrix
        return dense.reshape(len(dense), -1)


@dataclass(frozen=True, eq=False)
class Term:
    """`scales` and `effects` are its two parts of θ, each with a leading axis of draws."""

    channel: int  # the linear predictor that it adds to
    design: Design  # of each row's columns
    blocks: int

    @property
    def columns(self) -> int:
        return len(self.design.scale)

    @property
    def names(self) -> list[str]:
        """One for each scale. The first `columns` are the logs of standard deviations."""
        raise NotImplementedError

    @property
    def fixed_priors(self) -> dict[int, ScalarPrior]:
        """By place among the scales: the priors that a user cannot state."""
        return {}

    def root(self, scales: Array) -> Array:
        """The lower Cholesky factor of one block's prior covariance."""
        raise NotImplementedError

    def report(self, scales: Array) -> list[Array]:
        """Each scale in the user's units."""
        raise NotImplementedError

    def rows(self, inputs: Values) -> TermRows:
        raise NotImplementedError

    def apply(self, scales: Array, effects: Array, rows: TermRows, seed: int | None) -> Array:
        """Its part of the linear predictor, of shape (draws, rows)."""
        raise NotImplementedError

    def gradient(self, slopes: Array, rows: TermRows) -> Array:
        """In the effects, from each row's slope in the linear predictor."""
        raise NotImplementedError

    def by_block(self, effects: Array) -> Array:
        """Of shape (draws, columns, blocks)."""
        return effects.reshape(len(effects), self.columns, self.blocks)

    def draw(self, scales: Array, rng: Generator) -> Array:
        """Effects from their prior."""
        shocks = rng.standard_normal((len(scales), self.columns, self.blocks))
        return (self.root(scales) @ shocks).reshape(len(scales), -1)
