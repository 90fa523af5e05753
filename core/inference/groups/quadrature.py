"""Integrates each group's effects out of the likelihood, by a rule that is shifted at random.

The nodes are a lattice on the unit cube, stretched over the effects' standardised coordinates. A
random shift makes the sum an unbiased estimate however few they are, so too coarse a rule adds
noise to the importance weights, and never an error to the answer. One node, picked by its share of
the sum, is then a draw of the effects.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from ...arrays import CACHE_SIZED, Array, Generator, slices
from ...models.likelihood import Likelihood
from ..lattice import lattice_step
from .piece import Piece
from .quadratic import Standardised, placed
from .scales import Scales

# By the number of effects a group: sizes that have an even lattice.
NODES = {1: (2, 3, 4, 5, 6, 8, 11, 16, 24, 36), 2: (5, 8, 12, 15, 21, 34, 55), 3: (14, 32, 55, 89)}
# Of the logistic that stretches the lattice, whose tails outlast any normal's. A few nodes along
# one effect have a width at which their errors nearly cancel.
WIDTH, WIDTHS = 1.2, {(1, 2): 1.3, (1, 4): 1.12, (1, 5): 1.12, (1, 6): 1.4, (1, 8): 1.4}
SECTION, PIECE = 256, 1024  # the groups, and the rows, that are worked on together


@dataclass(frozen=True, eq=False)
class Quadrature:
    """Its arrays have the draws last, so that rows are gathered and added a line at a time."""

    scales: Scales
    sections: Sequence[tuple[slice, list[Piece]]]  # some groups, and all of their rows
    nodes: int
    precision: type[np.floating] = np.float64

    @classmethod
    def of(cls, likelihood: Likelihood, scales: Scales) -> Self:
        sections = [(groups, list[Piece]()) for groups in slices(scales.terms[0].blocks, SECTION)]
        for batch in likelihood.batches:
            index = batch.rows.terms[scales.which[0]].index
            order = np.argsort(index, kind="stable")
            ends = np.searchsorted(index[order], [groups.stop for groups, _ in sections])
            for (groups, pieces), own in zip(sections, np.split(order, ends), strict=False):
                parts = np.array_split(own, -(-len(own) // PIECE)) if len(own) else []
                pieces += [Piece(batch, rows, scales, groups.start) for rows in parts]
        return cls(scales, sections, NODES[scales.columns][0])

    def refined(self) -> list[Self]:
        """Itself, and then ever finer rules."""
        sizes = NODES[self.scales.columns]
        return [replace(self, nodes=nodes) for nodes in sizes if nodes >= self.nodes]

    def scaled(self, factor: float) -> Self:
        """With about so many times the nodes."""
        sizes = NODES[self.scales.columns]
        nodes = next((nodes for nodes in sizes if nodes > 0.9 * factor * self.nodes), sizes[-1])
        return self if factor == 1 else replace(self, nodes=nodes)

    @property
    def width(self) -> float:
        return WIDTHS.get((self.scales.columns, self.nodes), WIDTH)

    @property
    def together(self) -> int:
        """How many draws fit in the cache."""
        rows = max(len(piece.rows) for _, pieces in self.sections for piece in pieces)
        return 12 * CACHE_SIZED // (rows * self.nodes)

    def integrate(
        self, theta: Array, normal: Standardised, slopes: Array, rng: Generator | None
    ) -> Array:
        """The log of the integral over the standardised effects, of which θ gets a draw.

        Without `rng` every θ has the same shifts, so the result is smooth and there is no draw.
        """
        total, drawn = np.zeros(len(theta)), self.scales.effects(theta)
        shifting, centres = rng or np.random.default_rng(0), normal.centre(slopes)
        root = normal.blocks.root.transpose(1, 2, 0).astype(self.precision, order="C")
        places = np.arange(self.nodes, dtype=self.precision)[:, None, None]
        for groups, pieces in self.sections:
            shape = (len(drawn), 1, groups.stop - groups.start, len(theta) if rng else 1)
            shifts = shifting.random(shape, np.float32)
            factor = self._draws_last(normal.blocks.factor[..., groups])
            centre = self._draws_last(centres[..., groups])
            z, logs = self._nodes(shifts, places)
            v = placed(factor, centre, z)
            effects, logs = _effects(root, v), -0.5 * reduce(np.add, v * v) - logs
            for piece in pieces:
                own = [u[:, piece.groups] for u in effects]
                logs[:, piece.groups] += piece.scores(theta.T, own)
            top = np.fmax.reduce(logs)
            logs -= top
            sums = np.exp(np.fmax(logs, -80, out=logs), out=logs)
            for node in range(1, self.nodes):
                sums[node] += sums[node - 1]
            total += (top + np.log(sums[-1])).sum(axis=0, dtype=float)
            if rng:
                passed = sums[:-1] < sums[-1] * rng.random(top.shape, np.float32)
                picked = passed.view(np.uint8).sum(axis=0, dtype=np.uint8).astype(self.precision)
                v = placed(factor, centre, self._nodes(shifts, picked[None])[0])
                for column, u in zip(drawn, _effects(root, v), strict=True):
                    column[:, groups] = u[0].T
        return total + drawn[0].shape[1] * np.log(self.width ** len(drawn) / self.nodes)

    def _draws_last(self, blockwise: Array) -> Array:
        return blockwise.swapaxes(-1, -2).astype(self.precision, order="C")[..., None, :, :]

    def _nodes(self, shifts: Array, places: Array) -> tuple[Array, Array]:
        """Standard values of shape (columns, nodes, groups, draws), and their log density."""
        steps = lattice_step(self.nodes, len(shifts)).astype(self.precision)
        t = shifts + steps[:, None, None, None] * places
        t -= np.floor(t)
        rest = np.log(1 - t)
        logs = reduce(np.add, np.log(t, out=t) + rest)
        t -= rest
        t *= self.width
        return t, logs


def _effects(root: Array, v: Array) -> list[Array]:
    return [reduce(np.add, map(np.multiply, row[: i + 1], v)) for i, row in enumerate(root)]
