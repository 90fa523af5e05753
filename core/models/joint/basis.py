"""Every column of every regression in a joint model, held once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array
from ..terms.design import Coded, Design
from ..variables import Values
from .column import ImputedColumn, centre_and_spread


@dataclass(frozen=True, eq=False)
class Basis:
    """Centred and scaled features, the first a constant.

    Each regression is a weighting of them, so one matrix of cross-products serves all the normal
    ones, and a changed cell changes only the features that hold its column.
    """

    design: Design
    centre: Array
    scale: Array

    @classmethod
    def learn(
        cls, terms: Iterable[Coded], columns: Mapping[str, ImputedColumn], values: Values
    ) -> Self:
        codings = tuple(dict.fromkeys([(), *terms]))
        design = Design(codings, np.eye(0), np.ones(0), np.zeros(0))
        # A normal column's own feature is its latent value.
        own: dict[Coded, tuple[float, float]] = {
            (c.coding(),): c.centre_and_spread for c in columns.values() if c.normal
        }
        moments = [(0.0, 1.0)] + [
            own.get(term) or centre_and_spread(raw[np.isfinite(raw)])
            for index, term in enumerate(codings[1:], 1)
            for raw in design.term_columns(index, values)
        ]
        return cls(design, *np.transpose(moments))

    def __len__(self) -> int:
        return len(self.scale)

    @cached_property
    def _indices(self) -> dict[Coded, int]:
        return {term: index for index, term in enumerate(self.design.codings)}

    def positions(self, terms: Iterable[Coded]) -> list[int]:
        spans = (self.design.spans[self._indices[term]] for term in terms)
        return [position for span in spans for position in range(span.start, span.stop)]

    def features(self, values: Values, shape: tuple[int, ...]) -> Array:
        """All of them. Those of a column that is neither seen nor filled in are read by nothing."""
        features = self.of(self.design.codings).at(values, shape)
        features[~np.isfinite(features)] = 0
        return features

    def holding(self, *names: str) -> "Features":
        """Those that change with these columns."""
        return self.of([t for t in self._indices if any(c.factor.column in names for c in t)])

    def of(self, terms: Sequence[Coded]) -> "Features":
        return Features(self, terms, [self._indices[t] for t in terms], self.positions(terms))

    def design_of(self, positions: Sequence[int]) -> Design:
        """A design whose standardised columns are these features."""
        centring = np.eye(len(self))[:, positions]
        centring[0] -= self.centre[positions]
        return Design(
            self.design.codings, centring, self.scale[positions], np.eye(len(positions))[0]
        )

    def raw(self, terms: Iterable[Coded]) -> Array:
        """The weights that give back these terms' raw columns: (columns, features)."""
        positions = self.positions(terms)
        weights = np.diag(self.scale)[positions]
        weights[:, 0] += self.centre[positions]
        return weights


@dataclass(frozen=True, eq=False)
class Features:
    """Some terms of a basis."""

    basis: Basis
    terms: Sequence[Coded]
    indices: list[int]  # of the terms
    positions: list[int]  # of their features

    def at(self, values: Values, shape: tuple[int, ...]) -> Array:
        """For values that broadcast to (..., rows), an array (..., features, rows)."""
        basis, features = self.basis, np.empty((*shape[:-1], len(self.positions), shape[-1]))
        raws = (raw for index in self.indices for raw in basis.design.term_columns(index, values))
        for place, (raw, j) in enumerate(zip(raws, self.positions, strict=True)):
            np.multiply(raw - basis.centre[j], 1 / basis.scale[j], out=features[..., place, :])
        return features
