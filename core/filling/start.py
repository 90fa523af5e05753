"""A first draw of every blank, from a Gaussian copula.

Chained equations move one cell at a time. Two blanks that are tied closely to each other would stay
wherever they began, so they begin in the right place.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Generator, runs, slices
from ..models.joint.column import ImputedColumn, centre_and_spread
from .scores import Scores

MOST_ROWS, ROUNDS, QUANTILES = 4000, 12, 60
TIED, FAR_CLOSER = 3, 1.0  # a standard column's precision; and a log of generalised variance


@dataclass(frozen=True, eq=False)
class JointNormal:
    mean: Array
    covariance: Array
    precision: Array

    @classmethod
    def learn(cls, scores: Array, rng: Generator) -> Self:
        """By stochastic EM, from scores of shape (scores, rows) with NaN for a blank."""
        blank = np.isnan(rows := np.ascontiguousarray(scores.T))
        filled = np.where(blank, rng.standard_normal(rows.shape), rows)
        # Where rows are scarce, the columns would otherwise seem to explain each other exactly.
        ridge = np.eye(len(scores)) * (1e-7 + 0.5 * min(len(scores) / len(rows), 1) ** 2)
        for _ in range(ROUNDS):
            centred = filled - (mean := filled.mean(axis=0))
            covariance = centred.T @ centred / len(rows) + ridge
            found = cls(mean, covariance, np.linalg.inv(covariance))
            for at, which, drawn in found._blocks(rows, 1, rng):
                filled[at[:, None], which] = drawn[..., 0]
        return found

    def draw(self, scores: Array, copies: int, rng: Generator) -> Array:
        """Of shape (copies, blanks), with the blanks in the order of `np.nonzero`."""
        blank = np.isnan(scores)
        places = np.cumsum(blank).reshape(blank.shape) - 1
        cells = np.empty((blank.sum(), copies))
        for at, which, drawn in self._blocks(scores.T, copies, rng):
            cells[places[which, at[:, None]]] = drawn
        return cells.T

    def _blocks(
        self, rows: Array, copies: int, rng: Generator
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Rows with equally many blanks, which scores those are, and draws of them."""
        blank = np.isnan(rows)
        pulls, counts = np.where(blank, 0, self.mean - rows) @ self.precision, blank.sum(axis=1)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for block in slices(len(alike), 2**20 // (count * (count + copies))):
                at = alike[block]
                which = np.nonzero(blank[at])[1].reshape(-1, count)
                precision = self.precision[which[:, :, None], which[:, None, :]]
                shocks = np.linalg.cholesky(precision) @ rng.standard_normal((*which.shape, copies))
                moved = np.linalg.inv(precision) @ (pulls[at[:, None], which, None] + shocks)
                yield at, which, self.mean[which, None] + moved

    @property
    def ties(self) -> Array:
        """For each two scores, the larger of their plain and their partial correlation."""
        scaled = (
            m / np.sqrt(np.outer(*[m.diagonal()] * 2)) for m in (self.covariance, self.precision)
        )
        return np.maximum(*map(np.abs, scaled))


@dataclass(frozen=True, eq=False)
class Margin:
    """The way from a column's values to standard ones, and back, as points to interpolate."""

    there: tuple[Array, Array]
    back: tuple[Array, Array]

    @classmethod
    def by_rank(cls, known: Array) -> Self:
        count = min(len(known), QUANTILES)
        quantiles = np.sort(known)[np.linspace(0, len(known) - 1, count).round().astype(int)]
        scores = special.ndtri((np.arange(count) + 0.5) / count)
        # Equal values take the mean of their scores.
        distinct, twin, counts = np.unique(quantiles, return_inverse=True, return_counts=True)
        means = np.bincount(twin, scores) / counts
        return cls((distinct, means / centre_and_spread(means[twin])[1]), (scores, quantiles))

    @classmethod
    def straight(cls, known: Array) -> Self:
        (centre, spread), ends = centre_and_spread(known), np.array([known.min(), known.max()])
        return cls((ends, (ends - centre) / spread), ((ends - centre) / spread, ends))


@dataclass(frozen=True, eq=False)
class Copula:
    """A number counts by its margin, and a label by its indicators."""

    scores: Scores
    margins: Mapping[str, Margin]
    normal: JointNormal

    @classmethod
    def learn(
        cls, scores: Scores, columns: Mapping[str, ImputedColumn], rng: Generator
    ) -> "Copula":
        """By ranks, unless the columns are far closer tied as they are, like a sum's parts."""
        numbers = (columns[name] for name, own in scores.columns.items() if own.curves)
        known = {column.name: column.rough[~np.isnan(column.rough)] for column in numbers}

        def under(margin: Callable[[Array], Margin]) -> "Copula":
            margins = {name: margin(values) for name, values in known.items()}
            rows = rng.permutation(len(next(iter(columns.values())).values))[:MOST_ROWS]
            latent = _latent(scores, margins, columns, rows)
            return cls(scores, margins, JointNormal.learn(latent, rng))

        ranked = under(Margin.by_rank)
        sharpness = ranked.normal.precision.diagonal()[scores.curved[scores.main]]
        if not (sharpness > TIED).any():
            return ranked
        straight = under(Margin.straight)
        volumes = [np.linalg.slogdet(one.normal.covariance)[1] for one in (ranked, straight)]
        return straight if volumes[1] < volumes[0] - FAR_CLOSER else ranked

    def incomplete(self, columns: Mapping[str, ImputedColumn]) -> Array:
        """The scores of the rows that have a blank."""
        blank = np.any([np.isnan(columns[name].rough) for name in self.scores.columns], axis=0)
        return _latent(self.scores, self.margins, columns, np.flatnonzero(blank))

    def draw(
        self, columns: Mapping[str, ImputedColumn], incomplete: Array, copies: int, rng: Generator
    ) -> dict[str, Array]:
        """By column, values of shape (copies, unseen cells). One with limits takes its stand-in."""
        cells = self.normal.draw(incomplete, copies, rng)
        sizes = [
            own.main * int(np.isnan(columns[n].rough).sum())
            for n, own in self.scores.columns.items()
        ]
        starts = {}
        for (name, own), span in zip(self.scores.columns.items(), runs(sizes), strict=True):
            rough = columns[name].rough[columns[name].unseen]
            drawn = cells[:, span].reshape(copies, own.main, np.isnan(rough).sum())
            if name in self.margins:
                values = np.interp(drawn[:, 0], *self.margins[name].back)
            else:
                shares = drawn * own.scale[:, None] + own.centre[:, None]
                values = own.flagged[shares.argmax(axis=1)] * (own.main > 1 or shares[:, 0] > 0.5)
            starts[name] = np.tile(rough, (copies, 1))
            starts[name][:, np.isnan(rough)] = values
        return starts


def _latent(
    scores: Scores, margins: Mapping[str, Margin], columns: Mapping[str, ImputedColumn], rows: Array
) -> Array:
    """A row for each main score, with NaN for a blank."""
    parts = []
    for name, own in scores.columns.items():
        values = columns[name].rough[rows]
        known = np.interp(values, *margins[name].there)[None] if name in margins else own.at(values)
        parts.append(known + 0 * values)
    return np.concatenate(parts)
