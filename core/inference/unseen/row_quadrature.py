"""A few weighted completions of each incomplete row, whose sum stands for all that it could be.

The completions do not change with θ, so they are scored as any complete rows are.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ...arrays import CACHE_SIZED, Array, Generator, Numbers, is_single, single, slices
from ...models.joint.column import ImputedColumn
from ...models.joint.equation import Equation
from ...models.likelihood import Batch
from ...models.variables import Values
from .cell_update import CellUpdate, DiscreteUpdate
from .completed_rows import CompletedRows
from .continuous import ContinuousUpdate
from .lattice import shifted_lattices

Theta = Mapping[str, Array]  # by equation, each (draws, dimension)
NEGLIGIBLE = -25  # the log of a share
TAIL = 3.6  # standard deviations
NARROW = 0.3  # of a column's spread: a peak that a first, wide lattice can step over
MOST_SEARCHED = 200_000
WIDTH = 1.6  # of the logistic curve that takes a lattice to a cell's standard scores


@dataclass(frozen=True, eq=False)
class Completions:
    """Those of one row lie together. With a leading axis, each draw of θ has a set of its own."""

    equations: Mapping[str, Equation]
    features: Array
    values: Values
    row: Array
    log_weights: Array

    def take(self, kept: Array) -> "Completions":
        values = {name: column[kept] for name, column in self.values.items()}
        return Completions(
            self.equations, self.features[:, kept], values, self.row[kept], self.log_weights[kept]
        )

    @cached_property
    def batches(self) -> dict[str, Batch]:
        return {name: e.batch(self.features, self.values) for name, e in self.equations.items()}

    @cached_property
    def _single(self) -> dict[str, Batch]:
        return {name: batch.in_single() for name, batch in self.batches.items()}

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(np.diff(self.row, prepend=-1))

    @cached_property
    def by_row(self) -> sparse.csr_array:
        """Adds up each row's completions."""
        count = len(self.row)
        layout = np.ones(count, np.float32), np.arange(count), np.append(self.starts, count)
        return sparse.csr_array(layout, shape=(len(self.starts), count))

    def scores(self, theta: Theta) -> Array:
        """The log of each one's term in its row's likelihood: (draws, completions)."""
        rounded = is_single(next(iter(theta.values())))
        total = single(self.log_weights) if rounded else self.log_weights
        for name, batch in (self._single if rounded else self.batches).items():
            channels = self.equations[name].regression.channels(theta[name], batch.rows)
            total = total + batch.response.score(channels)
        return total

    def terms(self, theta: Theta) -> Array:
        """For θ near that of `RowQuadrature.adapt`, where each row's add up to about 1."""
        return np.exp(self.scores(theta))

    def shares(self, theta: Theta) -> Array:
        """Of its row's likelihood, at one θ."""
        return _shares(self.scores(theta)[0], self.starts)[0]

    def pruned(self, theta: Theta, least: float) -> "Completions":
        return self.take(self.shares(theta) > least)

    def row_scores(self, theta: Theta) -> Array:
        """Each row's log likelihood, up to a constant: (rows, draws)."""
        count = len(next(iter(theta.values())))
        blocks = slices(count, max(3 * CACHE_SIZED // len(self.row), 16))
        return np.log(np.hstack([self.by_row @ self.terms(some(theta, b)).T for b in blocks]))

    def drawn(self, theta: Theta, rng: Generator) -> Array:
        """One of each row's completions for each draw, as likely as its term says."""
        terms, lasts = np.fmax(self.terms(theta), 0), np.append(self.starts[1:], len(self.row)) - 1
        sums = np.cumsum(terms, dtype=float)
        ends = sums.reshape(terms.shape)[:, lasts].ravel()
        spots = ends - np.diff(ends, prepend=0) * rng.random(len(ends))
        chosen = np.searchsorted(sums, spots).reshape(len(terms), -1)
        return (chosen - len(self.row) * np.arange(len(terms))[:, None]).clip(self.starts, lasts)


def listed_values(column: ImputedColumn) -> Array | None:
    """Those that are each weighed. A count's go far past any that was seen or is a limit."""
    if column.options is not None or not column.family.support.discrete:
        return column.options
    return np.arange(2 * np.ceil(max(np.nanmax(column.rough), column.lower.max())) + 12)


def some(theta: Theta, draws: Array | slice) -> Theta:
    return {name: own[draws] for name, own in theta.items()}


def _shares(scores: Array, starts: Array) -> tuple[Array, Array]:
    """Softmax within each run of scores, and the log of each run's total."""
    scores, sizes = np.fmax(scores, -1e300), np.diff(starts, append=len(scores))
    top = np.maximum.reduceat(scores, starts)
    terms = np.exp(scores - np.repeat(top, sizes))
    sums = np.add.reduceat(terms, starts)
    return terms / np.repeat(sums, sizes), top + np.log(sums)


class RowQuadrature:
    """A stratum is a row with one choice for its cells that have few values.

    Its other cells' latent values lie on a lattice, about a normal that `adapt` fits to them.
    """

    def __init__(self, rows: CompletedRows) -> None:
        self.basis, self.equations, self.row = rows.basis, rows.equations, np.arange(rows.count)
        self.values = {name: column.ravel() for name, column in rows.values.items()}
        self.rows, self.log_prior = rows.count, np.zeros(rows.count)
        self.cells, self.tops = list[ContinuousUpdate](), dict[str, float]()
        for cells in rows.cells:
            if isinstance(cells, DiscreteUpdate):
                self._split_by(cells, cells.options, cells.log_prior[:, 0].T)
            elif isinstance(cells, ContinuousUpdate):
                self._add(cells)
        limits = np.full((2, rows.count, len(self.cells)), np.nan)
        for j, cells in enumerate(self.cells):
            limits[:, cells.rows, j] = cells.lower, cells.upper
        self.limits = limits[:, self.row]
        self.unseen = ~np.isnan(self.limits[0])
        self._widen()

    def _widen(self) -> None:
        """To each column's own spread."""
        self.mean = np.nan_to_num(np.clip(0, *self.limits))
        self.root: Array = np.tile(np.eye(len(self.cells)), (len(self.row), 1, 1))
        self.cut = np.zeros(self.unseen.shape, dtype=bool)  # by a limit, short of its tail

    def _add(self, cells: ContinuousUpdate) -> None:
        if (counts := listed_values(cells.column)) is None:
            self.cells.append(cells)
            return
        latent, self.tops[cells.column.name] = cells.column.latent(counts), counts[-1]
        possible = (cells.lower[:, None] < latent) & (latent < cells.upper[:, None])
        self._split_by(cells, counts, np.where(possible, 0, -np.inf))

    def _split_by(self, cells: CellUpdate, options: Array, chances: Array) -> None:
        log_prior = np.full((self.rows, 1 + len(options)), -np.inf)  # first comes the seen value
        log_prior[:, 0], log_prior[cells.rows, 0] = 0, -np.inf
        log_prior[cells.rows, 1:] = chances
        stratum, choice = np.nonzero(log_prior[self.row] > -np.inf)
        self.row, name = self.row[stratum], cells.column.name
        self.log_prior = self.log_prior[stratum] + log_prior[self.row, choice]
        self.values = {name: column[stratum] for name, column in self.values.items()}
        self.values[name] = np.where(choice, options[choice - 1], self.values[name])

    def counts(self, nodes: Numbers) -> Array:
        """Each stratum's points: about so many along each of two cells, and fewer along more."""
        along, cells = np.broadcast_to(nodes, self.rows)[self.row], self.unseen.sum(axis=1)
        counts = along ** cells.clip(max=2) * 3.0 ** (cells - 2).clip(min=0)
        return np.round(counts * 1.7 ** self.cut.sum(axis=1).clip(max=2)).astype(int)

    def completions(self, nodes: Numbers, rng: Generator, *sets: int) -> Completions:
        return self._placed(self.counts(nodes), rng, *sets)[0]

    def _placed(self, counts: Array, rng: Generator, *sets: int) -> tuple[Completions, Array]:
        """With the latent values. A cell's standard score is logistic, cut off at its limits."""
        stratum = np.repeat(np.arange(len(counts)), counts)
        values = {name: column[stratum] for name, column in self.values.items()}
        uniform, shape = shifted_lattices(counts, self.unseen, rng, *sets), (*sets, len(stratum))
        latent = self.mean[stratum].T + np.zeros((*sets, 1, 1))
        log_weights = (self.log_prior - np.log(counts))[stratum] + np.zeros(shape)
        for j, cells in enumerate(self.cells):
            at, name = np.flatnonzero(self.unseen[stratum, j]), cells.column.name
            slopes, centre = WIDTH * self.root[stratum[at], j:, j].T, latent[..., j, at]
            low, high = (
                1 / (1 + np.exp((centre - limit) / slopes[0]))
                for limit in self.limits[:, stratum[at], j]
            )
            share, slope = _eased(uniform[..., j, at], self.cut[stratum[at], j])
            chance = (low + share * (high - low)).clip(1e-12, 1 - 1e-12)
            latent[..., j:, at] += slopes * np.log(chance / (1 - chance))[..., None, :]
            values[name], own = values[name] + np.zeros(shape), latent[..., j, at]
            values[name][..., at] = cells.value(own)
            spacing = slope * (high - low) * slopes[0] / (chance * (1 - chance))
            log_weights[..., at] += np.log(spacing) + cells.log_stretch(own)
        features = self.basis.features(values, shape)
        return Completions(self.equations, features, values, self.row[stratum], log_weights), latent

    def adapt(self, theta: Theta, nodes: float, rng: Generator) -> Completions | None:
        """Moves each normal to its stratum's moments at one θ, as so many nodes show them.

        Returns those nodes, if the normals were close enough already for them to be accurate.
        """
        counts = self.counts(nodes)
        (completions, latent), starts = self._placed(counts, rng), counts.cumsum() - counts
        (scores,) = completions.scores(theta)
        weights, totals = _shares(scores, starts)
        mean = np.add.reduceat(weights * latent, starts, axis=1).T
        gaps = (latent.T - np.repeat(mean, counts, axis=0)) * np.sqrt(weights)[:, None]
        covariance = np.add.reduceat(gaps[:, :, None] * gaps[:, None], starts)
        # A lattice cannot show a spread that is far under its own spacing.
        spacing = counts ** (-1 / self.unseen.sum(axis=1).clip(min=1))
        floor = np.where(self.unseen, 1.2 * spacing[:, None], 1)[..., None] * self.root
        root = np.linalg.cholesky(covariance + floor @ floor.swapaxes(1, 2))
        old, new = (np.diagonal(each, 0, 1, 2) for each in (self.root, root))
        settled = (abs(np.log(new / old)) < 0.7).all() and (abs(mean - self.mean) < 2 * old).all()
        level = _shares(totals, np.flatnonzero(np.diff(self.row, prepend=-1)))[1]
        self.mean, self.root, self.log_prior = mean, root, self.log_prior - level[self.row]
        cut = (abs(self.limits - mean) < TAIL * np.linalg.norm(root, axis=2)).any(axis=0)
        settled, self.cut = settled and not (cut & ~self.cut).any(), cut | (self.cut & settled)
        completions.log_weights[:] -= level[completions.row]
        return completions.take(scores - level[completions.row] > NEGLIGIBLE) if settled else None

    def outruns_a_list(self, theta: Theta, rng: Generator) -> bool:
        """Whether a count may be larger than any that is listed."""
        if not self.tops:
            return False
        completions = self.completions(1, rng)
        last = np.any([completions.values[name] == top for name, top in self.tops.items()], axis=0)
        return bool(completions.shares(theta)[last].max(initial=0) > 1e-5)

    def may_miss_a_peak(self, theta: Theta, rng: Generator) -> bool:
        """A curve can give a cell two peaks, and a lattice that narrows can settle on one.

        So the column's whole range is searched, as finely as the known peak is narrow.
        """
        widths = np.diagonal(self.root, 0, 1, 2)
        narrow = widths.min(axis=1, initial=1) < NARROW
        if not (narrow.any() and any(cells.others for cells in self.cells)):
            return False
        counts = np.where(narrow, 4.0 ** self.unseen.sum(axis=1) / widths.prod(axis=1), 1)
        if counts.sum() > MOST_SEARCHED:
            return True
        (wide := copy(self))._widen()
        completions, latent = wide._placed(counts := np.ceil(counts).astype(int), rng)
        (terms,), stratum = completions.terms(theta), np.repeat(np.arange(len(counts)), counts)
        at = np.flatnonzero((terms > 1e-5) & narrow[stratum])
        gaps = latent.T[at] - self.mean[stratum[at]]
        far = abs(np.linalg.solve(self.root[stratum[at]], gaps[..., None])).max(axis=(1, 2)) > 6
        return bool((np.bincount(completions.row[at], terms[at] * far) > 0.005).any())


def _eased(uniform: Array, cut: Array) -> tuple[Array, Numbers]:
    """Sidi's map and its slope. A sharp end would cost a lattice most of its accuracy."""
    if not cut.any():
        return uniform, 1.0
    angle = 2 * np.pi * uniform
    return uniform - cut * np.sin(angle) / (2 * np.pi), 1 - cut * np.cos(angle)
