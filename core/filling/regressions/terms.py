"""A column's terms: the other columns' main effects, and the bends and pairs that earn a place.

The search is forward selection among hinges and their products, as in Friedman's MARS.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array
from ..scores import Scores

FEWEST_KNOTS, MOST_KNOTS, ROWS_A_KNOT, ROWS_BEYOND = 5, 15, 60, 12
MOST_ADDED, MOST_PAIRED = 12, 6
# A factor is max(sign × (score − knot), floor): a hinge, or with no floor the score itself.
FACTOR = np.dtype([("score", int), ("sign", float), ("knot", float), ("floor", float)])


def straight(positions: Array) -> Array:
    return np.array([(position, 1, 0, -np.inf) for position in positions], FACTOR)


def bends(scores: Scores, table: Array) -> Array:
    """All the single factors, beside the main effects, that a regression may take up."""
    hinges, rows = [], table.shape[1]
    edge = special.ndtri(np.clip(ROWS_BEYOND / rows, 0.005, 0.15))
    count = int(np.clip(rows / ROWS_A_KNOT, FEWEST_KNOTS, MOST_KNOTS))
    ranks = (rows * special.ndtr(np.linspace(edge, -edge, count))).astype(int)
    for position in np.flatnonzero(scores.curved):
        ordered = np.sort(table[position])
        knots = np.unique(ordered[ranks])
        inside = knots[(knots > ordered[0]) & (knots < ordered[-1])]
        hinges += [(position, math.copysign(1, knot), knot, 0) for knot in inside]
    return np.concatenate([straight(np.flatnonzero(~scores.main)[1:]), np.array(hinges, FACTOR)])


def evaluate(factors: Array, table: Array) -> Array:
    """For scores of shape (..., scores, rows), an array (..., factors, rows)."""
    values = table.take(factors["score"], axis=-2)
    values -= factors["knot"][:, None]
    values *= factors["sign"][:, None]
    return np.maximum(values, factors["floor"][:, None], out=values)


@dataclass(frozen=True, eq=False)
class Terms:
    main: Array  # positions among the scores, the constant first
    singles: Array  # of FACTOR
    pairs: Array  # (2, pairs) of FACTOR
    reach: Array  # (2, pairs, 1): a product goes no further than it did in the rows that were seen
    borrowed: Array  # (terms, all rows): what a row's group or its neighbours say
    index: Array | None = None  # weights on all the scores, whose sum is one more term

    @classmethod
    def plain(cls, main: Array, rows: int, index: Array | None = None) -> Self:
        none = straight(main[:0])
        return cls(main, none, none.reshape(2, 0), np.empty((2, 0, 1)), np.empty((0, rows)), index)

    def at(self, table: Array, rows: Array | slice) -> Array:
        """The design, (..., terms, rows), from the scores of these rows alone."""
        parts = [table.take(self.main, axis=-2)]
        if self.index is not None:
            parts.append((self.index @ table)[..., None, :])
        if self.singles.size:
            parts.append(evaluate(self.singles, table))
        if self.borrowed.size:
            borrowed = self.borrowed[:, rows]
            parts.append(np.broadcast_to(borrowed, (*table.shape[:-2], *borrowed.shape)))
        if self.pairs.size:
            products = evaluate(self.pairs[0], table) * evaluate(self.pairs[1], table)
            parts.append(products.clip(*self.reach))
        return np.concatenate(parts, axis=-2) if len(parts) > 1 else parts[0]


class Search:
    """Adds whichever candidate explains most of the residuals, while one clearly does."""

    def __init__(self, design: Array, residuals: Array, weights: Array) -> None:
        """`residuals` is (responses, rows), and has about the variance 1 / `weights`."""
        self.root = np.sqrt(weights)
        design = design * self.root
        sizes, directions = np.linalg.eigh(design @ design.T)
        kept = sizes > 1e-10 * sizes[-1]
        self.basis = (directions[:, kept] / np.sqrt(sizes[kept])).T @ design
        self.left = self._beyond(residuals * self.root)

    def _beyond(self, columns: Array) -> Array:
        return columns - (columns @ self.basis.T) @ self.basis

    def add(self, candidates: Array, most: int = MOST_ADDED, strictness: float = 1) -> list[int]:
        """The positions of those that were added."""
        root, chosen = self.root, list[int]()  # it weighs what they meet, which spares a large copy
        before = np.einsum("ij,ij,j->i", candidates, candidates, root**2)
        # Of their parts beyond the basis, which is all that the residuals see of them.
        sizes = before - ((candidates @ (self.basis * root).T) ** 2).sum(axis=1)
        # About the most that the best of so many would explain by chance.
        extra, rows = len(self.left) - 1, len(root)
        bar = strictness * (2 * math.log(len(candidates) + 8) - 1 + 2.2 * extra)
        for _ in range(2 * most * bool(len(candidates))):
            if len(chosen) == most or 4 * len(self.basis) > rows:
                break
            noise = (self.left**2).sum(axis=1) / (rows - len(self.basis)) + 1e-300
            gains = (candidates @ (self.left * root).T) ** 2 @ (1 / noise) / sizes
            gains[~(sizes > 1e-6 * before)] = 0
            if not gains[best := int(gains.argmax())] > bar:
                break
            direction = self._beyond(self._beyond(candidates[best] * root))  # once leaves rounding
            direction /= np.linalg.norm(direction)
            pulls, sizes[best] = self.left * direction, 0
            # A term that only a few odd rows ask for is passed over.
            if (pulls.sum(axis=1) ** 2 / ((pulls**2).sum(axis=1) + 1e-300)).sum() > bar / 2:
                chosen.append(best)
                self.left = self.left - np.outer(pulls.sum(axis=1), direction)
                self.basis = np.vstack([self.basis, direction])
                sizes -= (candidates @ (direction * root)) ** 2
        return chosen


def with_bends(terms: Terms, search: Search, table: Array, offered: Array) -> Terms:
    """`table` holds the scores of the rows that `search` has."""
    return replace(terms, singles=offered[search.add(evaluate(offered, table))])


def with_pairs(terms: Terms, search: Search, table: Array) -> Terms:
    """Among the first main effects, which say most, and the first bends, facing either way."""
    hinges = terms.singles[:3]
    mirrored = hinges[hinges["floor"] == 0]
    mirrored["sign"] *= -1
    factors = np.concatenate([straight(terms.main[1 : MOST_PAIRED + 1]), hinges, mirrored])
    values, (first, second) = evaluate(factors, table), np.triu_indices(len(factors))
    products = values[first] * values[second]
    chosen = search.add(products)
    reach = np.array([products[chosen].min(axis=1), products[chosen].max(axis=1)])[..., None]
    return replace(terms, pairs=factors[np.array([first[chosen], second[chosen]])], reach=reach)
