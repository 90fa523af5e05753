"""Integrates each group's effects out of the likelihood, by a rule that is shifted at random.

The nodes are a lattice on the unit cube, stretched over the effects' standardised coordinates. A
random shift makes the sum an unbiased estimate however few they are, so too coarse a rule adds
noise to the importance weights, and never an error to the answer. One node, picked by its share of
the sum, is then a draw of the effects.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Self

import numpy as np
from scipy import sparse

from ...arrays import CACHE_SIZED, Array, Generator, Numbers, slices
from ...models.likelihood import Batch, Likelihood
from ...models.regression import Regression
from .quadratic import Standardised

# By the number of effects a group: sizes that have an even lattice.
NODES = {1: (2, 3, 4, 5, 6, 8, 11, 16, 24, 36), 2: (5, 8, 12, 15, 21, 34, 55), 3: (14, 32, 55, 89)}
WIDTH = 1.2  # of the logistic that stretches the lattice; its tails outlast any normal's
SECTION, PIECE = 64, 256  # the groups, and the rows, that are worked on together


@cache
def lattice(nodes: int, columns: int) -> Array:
    """Korobov's, with its points as far apart as can be: (columns, nodes)."""
    found = [np.outer(a ** np.arange(columns), np.arange(nodes)) % nodes for a in range(1, nodes)]
    return max(found, key=lambda x: (np.minimum(x, nodes - x) ** 2).sum(axis=0)[1:].min()) / nodes


class Piece:
    """Some rows in the order of their groups, whose scores are added up by group."""

    def __init__(self, batch: Batch, rows: Array, regression: Regression, which: int) -> None:
        self.rows, self.response = batch.rows.take(rows), batch.response.take(rows)
        self.term, self.channel = self.rows.terms[which], regression.terms[which].channel
        first, last = self.term.index[[0, -1]]
        self.groups = slice(first % SECTION, last % SECTION + 1)
        self.own = self.term.index - first
        self.adding = self._adding(batch.repeats[rows])
        self.cumulant = regression.family.cumulant if self.response.method == "logpdf" else None
        self.slopes = [None if (x == 1).all() else x[:, None, None] for x in self.term.matrix.T]
        if self.cumulant:
            counts = batch.repeats[rows] * self.response.limits[0]
            self.sized = self._adding(batch.repeats[rows] * self.response.size)
            self.counted = self._adding(counts)
            self.totals = (self.counted @ self.term.matrix).T[..., None, None]

    def _adding(self, weights: Array) -> sparse.csr_array:
        starts = np.append(0, np.bincount(self.own).cumsum())
        return sparse.csr_array((weights, np.arange(len(weights)), starts))

    def scores(self, channels: list[Numbers], effects: Sequence[Array]) -> Array:
        """For its own groups' effects. They and the result are (groups, nodes, draws)."""
        base, shape = np.ascontiguousarray(channels[self.channel].T), effects[0].shape
        if not self.cumulant:
            channels[self.channel] = self._eta(base, effects).transpose(1, 2, 0)
            scores = self.response.score(channels).transpose(2, 0, 1)
            return (self.adding @ scores.reshape(len(base), -1)).reshape(shape)
        scores = (self.counted @ base)[:, None] - self._cumulants(self.cumulant, base, effects)
        for total, own in zip(self.totals, effects, strict=True):
            scores += total * own
        return scores

    def _cumulants(self, cumulant: np.ufunc, base: Array, effects: Sequence[Array]) -> Array:
        """With no slopes by group the exponential factors, and a Poisson's whole sum does."""
        if len(effects) > 1 or self.slopes[0] is not None:
            odds = np.exp(eta := self._eta(base, effects), out=eta)
        elif cumulant is np.positive:
            return (self.sized @ np.exp(base))[:, None] * np.exp(effects[0])
        else:
            odds = np.exp(effects[0]).take(self.own, axis=0)
            odds *= np.exp(base)[:, None]
        sums = self.sized @ cumulant(odds, out=odds).reshape(len(base), -1)
        return sums.reshape(effects[0].shape)

    def _eta(self, base: Array, effects: Sequence[Array]) -> Array:
        eta = base[:, None]
        for slope, own in zip(self.slopes, effects, strict=True):
            part = own.take(self.own, axis=0)
            if slope is not None:
                part *= slope
            eta = np.add(part, eta, out=part)
        return eta


@dataclass(frozen=True, eq=False)
class Quadrature:
    """Its arrays have the draws last, so that rows are gathered and added a line at a time."""

    regression: Regression
    which: int
    sections: Sequence[tuple[slice, list[Piece]]]  # some groups, and all of their rows
    nodes: int

    @classmethod
    def of(cls, likelihood: Likelihood, which: int) -> Self:
        regression, term = likelihood.regression, likelihood.regression.terms[which]
        sections = [(groups, list[Piece]()) for groups in slices(term.blocks, SECTION)]
        for batch in likelihood.batches:
            index = batch.rows.terms[which].index
            order = np.argsort(index, kind="stable")
            ends = np.searchsorted(index[order], [groups.stop for groups, _ in sections])
            for (_, pieces), own in zip(sections, np.split(order, ends), strict=False):
                parts = np.array_split(own, -(-len(own) // PIECE)) if len(own) else []
                pieces += [Piece(batch, rows, regression, which) for rows in parts]
        return cls(regression, which, sections, NODES[term.columns][0])

    def refined(self) -> list[Self]:
        """Itself, and then ever finer rules."""
        sizes = NODES[self.regression.terms[self.which].columns]
        return [replace(self, nodes=nodes) for nodes in sizes if nodes >= self.nodes]

    @property
    def together(self) -> int:
        """How many draws fit in the cache."""
        rows = max(len(piece.rows) for _, pieces in self.sections for piece in pieces)
        return 2 * CACHE_SIZED // (rows * self.nodes)

    def integrate(
        self, theta: Array, normal: Standardised, slopes: Array, rng: Generator | None
    ) -> Array:
        """The log of the integral over the standardised effects, of which θ gets a draw.

        Without `rng` every θ has the same shifts, so the result is smooth and there is no draw.
        """
        term, total = self.regression.terms[self.which], np.zeros(len(theta))
        shifts, centre = rng or np.random.default_rng(0), normal.centre(slopes)
        drawn = term.by_block(theta[:, self.regression.effect_spans[self.which]])
        for groups, pieces in self.sections:
            shape = (term.columns, groups.stop - groups.start, 1, len(theta) if rng else 1)
            effects, logs = self._nodes(normal, centre, groups, shifts.random(shape))
            for piece in pieces:
                channels = self.regression.channels(theta, piece.rows, without=self.which)
                logs[piece.groups] += piece.scores(channels, [u[piece.groups] for u in effects])
            top = np.fmax.reduce(logs, axis=1)
            logs -= top[:, None]
            sums = np.exp(np.fmax(logs, -700, out=logs), out=logs)
            for node in range(1, self.nodes):
                sums[:, node] += sums[:, node - 1]
            total += (top + np.log(sums[:, -1])).sum(axis=0)
            if rng:
                places = _picked(sums, rng)
                for column, u in enumerate(effects):
                    drawn[:, column, groups] = u.take(places).T
        return total - term.blocks * np.log(self.nodes)

    def _nodes(
        self, normal: Standardised, centre: Array, groups: slice, shifts: Array
    ) -> tuple[list[Array], Array]:
        """Each column's effects, and the log of their prior over the density of the nodes."""
        t = shifts + lattice(self.nodes, len(shifts))[:, None, :, None]
        t -= np.floor(t)
        rest = 1 - t
        v = normal.around(centre, groups, WIDTH * np.log(t / rest))
        root = np.ascontiguousarray(normal.root.transpose(1, 2, 0))
        effects = [reduce(np.add, map(np.multiply, row[: i + 1], v)) for i, row in enumerate(root)]
        logs = -0.5 * reduce(np.add, v * v)
        logs -= np.log(reduce(np.multiply, t * rest))
        return effects, logs


def _picked(sums: Array, rng: Generator) -> Array:
    """From cumulative sums over the nodes: the flat place of one, for each group and draw."""
    groups, nodes, draws = sums.shape
    passed = sums[:, :-1] < (sums[:, -1] * rng.random((groups, draws)))[:, None]
    picked = passed.sum(axis=1, dtype=np.uint8) + nodes * np.arange(groups)[:, None]
    return picked * draws + np.arange(draws)
