"""The columns of one linear predictor, η = Xβ + Zu, and how their cross-products are taken."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from ...arrays import Array, grams, sums_by
from ...models.terms.term import TermRows
from .cholesky import Pattern, pairs_within

Matrix = Any  # dense or sparse
MOST_PAIRED = 2**24  # products of two entries of ZᵀX that are kept


@lru_cache(maxsize=16)
def _full(size: int, diagonal_from: int = 0, diagonal_to: int = 0) -> Pattern:
    present = np.tri(size, dtype=bool)
    present[diagonal_from:diagonal_to, diagonal_from:diagonal_to] = False
    return Pattern(size, *present.nonzero())


class Layout:
    """With a line of weights for each draw, the cross-products have an axis of draws too."""

    def __init__(
        self, matrix: Matrix, rows: TermRows, blocks: int, bends: slice | None = None
    ) -> None:
        """`bends` are coefficients whose prior no rotation changes, so theirs can be a diagonal."""
        self.matrix, self.rows, self.blocks, self.bends = matrix, rows, blocks, bends

    @cached_property
    def pattern(self) -> Pattern:
        """Of β's precision, once u is integrated out."""
        diagonal = (self.bends.start, self.bends.stop) if self.bends else ()
        return _full(self.matrix.shape[1], *diagonal)

    @property
    def pairs(self) -> int:
        """How many numbers `paired` gives."""
        return len(self.pattern.keys) * self.blocks

    def xx(self, weights: Array) -> tuple[Array, Array | None]:
        """The entries of XᵀWX, with a column for each draw, and the rotation that they are in."""
        gram, turn = grams(self.matrix, weights), None
        if self.bends:
            turn, own = np.eye(len(gram)), (self.bends, self.bends)
            turn[own] = np.linalg.eigh(np.nan_to_num(gram[own]))[1][:, ::-1]
            gram = turn.T @ gram @ turn
        return np.atleast_2d(gram[..., self.pattern.first, self.pattern.second]).T, turn

    def zx(self, weights: Array) -> list[Matrix]:
        """ZᵀWX for each column of Z: (blocks, coefficients)."""
        return [self._sums(z[:, None] * self.matrix, weights) for z in self.rows.matrix.T]

    def zz(self, weights: Array) -> Array:
        """Of shape (columns, columns, blocks)."""
        z = self.rows.matrix.T
        return sums_by(self.rows.index, weights[..., None, None, :] * (z * z[:, None]), self.blocks)

    def _sums(self, columns: Array, weights: Array) -> Array:
        if weights.ndim == 1:
            return sums_by(self.rows.index, columns.T * weights, self.blocks).T
        count, size = columns.shape
        places, starts = self.rows.index[:, None] * size + np.arange(size), np.arange(count + 1)
        parts, shape = (columns.ravel(), places.ravel(), starts * size), (count, self.blocks * size)
        return (weights @ sparse.csr_array(parts, shape)).reshape(-1, self.blocks, size)

    def paired(self, first: Matrix, second: Matrix) -> Matrix:
        """Each block's outer product of two parts of `zx`: (entries, blocks)."""
        return first.T[self.pattern.first] * second.T[self.pattern.second]


class SparseLayout(Layout):
    """X has a column for each effect of some other terms, and a block meets few of those."""

    def __init__(
        self, fixed: Array, beside: Sequence[tuple[TermRows, int]], rows: TermRows, blocks: int
    ) -> None:
        size, places = fixed.shape[1], [np.indices(fixed.shape)[1]]
        self.together = []  # the effects that their prior ties, whether or not they have rows
        for own, count in beside:
            effects = size + np.arange(own.matrix.shape[1] * count).reshape(-1, count)
            self.together.append(np.stack(np.broadcast_arrays(effects, effects[:, None])))
            places.append(effects.T[own.index])
            size += effects.size
        self.values = np.hstack([fixed, *(own.matrix for own, _ in beside)])
        columns, starts = np.hstack(places), np.arange(len(fixed) + 1) * self.values.shape[1]
        matrix = sparse.csr_array(
            (self.values.ravel(), columns.ravel(), starts), (len(fixed), size)
        )
        super().__init__(matrix, rows, blocks)
        met, self.meeting = np.unique(rows.index[:, None] * size + columns, return_inverse=True)
        self.owners, self.met = np.divmod(met, size)
        self.counts = np.bincount(self.owners, minlength=blocks)

    @property
    def pairs(self) -> int:
        return int(self.counts @ (self.counts + 1) // 2)

    @cached_property
    def pattern(self) -> Pattern:
        met = self._by_block(np.ones(len(self.met)))
        places = [(met.T @ met).tocoo().coords, *(tied.reshape(2, -1) for tied in self.together)]
        return Pattern(self.matrix.shape[1], *np.hstack(places))

    def _by_block(self, values: Array) -> Matrix:
        parts = values, self.met, np.append(0, self.counts.cumsum())
        return sparse.csr_array(parts, (self.blocks, self.matrix.shape[1]))

    def xx(self, weights: Array) -> tuple[Array, None]:
        gram = (self.matrix.T @ (self.matrix * weights[:, None])).tocoo()
        entries = np.zeros((len(self.pattern.keys), 1))
        entries[self.pattern.place(*gram.coords), 0] = gram.data
        return entries, None

    def zx(self, weights: Array) -> list[Matrix]:
        weighed = (self.values * (weights * z)[:, None] for z in self.rows.matrix.T)
        return [self._by_block(np.bincount(self.meeting.ravel(), x.ravel())) for x in weighed]

    @cached_property
    def _pairing(self) -> tuple[Array, Array, Array]:
        later, earlier = pairs_within(self.owners)
        return later, earlier, self.pattern.place(self.met[later], self.met[earlier])

    def paired(self, first: Matrix, second: Matrix) -> Matrix:
        later, earlier, entries = self._pairing
        starts = np.append(0, (self.counts * (self.counts + 1) // 2).cumsum())
        parts = first.data[later] * second.data[earlier], entries, starts
        return sparse.csc_array(parts, (len(self.pattern.keys), self.blocks))
