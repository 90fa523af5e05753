"""Places the completions of incomplete rows where their unseen cells are likely to lie."""

import math
from copy import copy

import numpy as np

from ....arrays import Array, Generator, Numbers
from ....models.joint.column import ImputedColumn
from ...lattice import shifted_lattices
from ..cell_update import CellUpdate, DiscreteUpdate
from ..completed_rows import CompletedRows
from ..continuous import ContinuousUpdate
from .completions import Completions, Theta, softmax_by_run

NEGLIGIBLE = -25  # the log of a share
TAIL = 3.6  # standard deviations, beyond which a limit cuts nothing off
NARROW = 0.3  # of a column's spread: a peak that a first, wide lattice can step over
MOST_SEARCHED = 200_000  # points, in the search for a second peak
WIDTH = 1.6  # of the logistic curve that takes a lattice to a cell's standard scores


def listed_count(column: ImputedColumn) -> int:
    """How many values are each weighed, if any. A count's go far past all that is known of it."""
    if column.options is not None:
        return len(column.options)
    if not column.family.support.discrete:
        return 0
    return 2 * math.ceil(max(np.nanmax(column.rough), column.lower.max())) + 12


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
        if not len(counts := np.arange(float(listed_count(cells.column)))):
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
        weights, totals = softmax_by_run(scores, starts)
        mean = np.add.reduceat(weights * latent, starts, axis=1).T
        gaps = (latent.T - np.repeat(mean, counts, axis=0)) * np.sqrt(weights)[:, None]
        covariance = np.add.reduceat(gaps[:, :, None] * gaps[:, None], starts)
        # A lattice cannot show a spread that is far under its own spacing.
        spacing = counts ** (-1 / self.unseen.sum(axis=1).clip(min=1))
        floor = np.where(self.unseen, 1.2 * spacing[:, None], 1)[..., None] * self.root
        root = np.linalg.cholesky(covariance + floor @ floor.swapaxes(1, 2))
        old, new = (np.diagonal(each, 0, 1, 2) for each in (self.root, root))
        settled = (abs(np.log(new / old)) < 0.7).all() and (abs(mean - self.mean) < 2 * old).all()
        level = softmax_by_run(totals, np.flatnonzero(np.diff(self.row, prepend=-1)))[1]
        self.mean, self.root, self.log_prior = mean, root, self.log_prior - level[self.row]
        cut = (abs(self.limits - mean) < TAIL * np.linalg.norm(root, axis=2)).any(axis=0)
        # Once the normals have settled no cut is taken back, or one on the line would flicker.
        settled, self.cut = settled and not (cut & ~self.cut).any(), cut | (self.cut & settled)
        completions.log_weights[:] -= level[completions.row]
        if not (settled and level.min() > -1e200):
            return None
        return completions.take(scores - level[completions.row] > NEGLIGIBLE)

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
