"""Alternates between a joint model's parameters and its unseen cells until the draws mix."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Generator, slices
from ...models.joint.equation import IS_BLANK, Equation
from ...models.joint.group_columns import GROUP_MEAN, GroupColumn
from ...models.joint.joint_model import JointModel
from ...models.likelihood import Likelihood
from ...models.variables import Values
from ...priors import InverseChiSquared
from ..groups.update import MultilevelUpdate
from ..modes import Modes
from ..target import Target, no_effects
from ..unseen.cell_update import State
from ..unseen.completed_rows import CompletedRows
from ..unseen.group_update import GroupUpdate
from ..unseen.random_numbers import RandomNumbers
from .hmc import QUICK
from .stopping import CHAINS, FEWEST_JUDGED, MarkovChains
from .updates import HamiltonianUpdate, NormalUpdate, Update

MOST_KEPT = 8_000_000  # values of unseen cells, beyond which only some draws keep theirs
RARE, LARGE = 0.06, 16  # a share of unseen cells; a number of parameters
BATCH_SIZE = 2**16  # chains times rows


@dataclass(frozen=True, eq=False)
class Part:
    """Rows that the same equations apply to."""

    rows: Array
    equations: Sequence[Equation]
    candidates: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)
    trailing: Sequence[Equation] = ()


@dataclass(frozen=True, eq=False)
class Augmentation:
    """A joint model, the rows that it is to learn from, and the columns to fill in."""

    model: JointModel
    values: Values
    filled: Sequence[str]
    parts: Sequence[Part]
    modes: Modes | None = (
        None  # of the outcome's regression on the complete rows, if it has several
    )
    by_group: Sequence[GroupColumn] = ()

    @cached_property
    def equations(self) -> dict[str, Equation]:
        return {
            equation.name: equation
            for part in self.parts
            if len(part.rows)
            for equation in part.equations
        }

    @property
    def modelled(self) -> list[str]:
        """The columns, other than the outcome, that are filled in from a model of their own."""
        own = (name for name in self.filled if name in self.equations or self.model.constant(name))
        return [
            name for name in own if name != self.model.outcome and not name.startswith(GROUP_MEAN)
        ]

    @property
    def unseen_cells(self) -> int:
        return sum(len(self.model.columns[name].positions) for name in self.filled)

    def draws_to_keep(self, fewest: int) -> int:
        return max(MOST_KEPT // max(self.unseen_cells, 1), fewest)

    def batch(self, part: Part, rows: Array, random: RandomNumbers) -> CompletedRows:
        values = {name: column[rows] for name, column in self.values.items()}
        columns = (self.model.columns[name] for name in self.filled)
        limits = {column.name: (column.lower[rows], column.upper[rows]) for column in columns}
        return CompletedRows(
            self.model, part.equations, values, limits, random, part.candidates, part.trailing
        )

    def options(self, row: int, name: str) -> Array:
        """The few values that one cell can take."""
        listed = [p.candidates for p in self.parts if name in p.candidates and row in p.rows]
        return listed[0][name][0] if listed else np.asarray(self.model.columns[name].options)

    def incomplete(self, rows: Array) -> Array:
        unseen = [self.model.columns[name].unseen[rows] for name in self.filled]
        return np.any([np.zeros(len(rows), dtype=bool), *unseen], axis=0)


class KeptCells:
    """By column, arrays of shape (draws, unseen cells)."""

    def __init__(self, every: Mapping[str, Array]) -> None:
        self.every = every

    def of(self, draws: Array) -> Mapping[str, Array]:
        return {name: cells[draws] for name, cells in self.every.items()}


@dataclass(frozen=True, eq=False)
class Run:
    """Draws of every equation's θ and, for those at `kept`, of every unseen cell."""

    joint: Augmentation
    theta: Mapping[str, Array]  # (draws, dimension), by equation
    kept: Array
    cells: KeptCells
    lagging: str | None = None  # a regression that had not settled when the run had to stop
    method: str = "data augmentation"

    @property
    def notes(self) -> list[str]:
        notes = self.joint.model.describe(self.joint.modelled)
        notes += [
            f"'{tied.name}' is the same within each group, so a blank takes its group's value. A "
            "group that has none gets one value for all of its rows."
            for tied in self.joint.by_group
            if not tied.name.startswith(GROUP_MEAN)
        ]
        if self.lagging:
            notes.append(
                f"The seen cells leave part of the model of {_subject(self.lagging)} open, and "
                "the sampler explored it only slowly. Its imputations may vary too little."
            )
        return notes

    def completed(self, values: Values) -> Values:
        """With one draw in each of these columns' unseen cells."""
        filled = {name: column.copy() for name, column in values.items()}
        for name, (cells,) in self.cells.of(np.array([-1])).items():
            if name in filled:
                filled[name][np.isnan(filled[name])] = cells
        return filled

    def spaced(self, count: int, rng: Generator) -> Array:
        """So many of the kept draws, as far apart as can be."""
        return ((np.arange(count) + rng.random()) * len(self.kept) / count).astype(int)

    def state(self) -> State:
        return {name: self.joint.equations[name].weights(t) for name, t in self.theta.items()}


class Gibbs(MarkovChains):
    """Data augmentation: a sweep redraws the unseen cells, and then each regression's θ."""

    remedy = (
        "The seen cells say too little about so many unseen ones. "
        "Use fewer incomplete columns, or a tighter prior."
    )

    def __init__(self, joint: Augmentation, chains: int, fewest_kept: int, rng: Generator) -> None:
        self.joint, self.fewest_kept = joint, fewest_kept
        self.batches: list[CompletedRows] = []
        self.places: list[Array] = []
        for part in joint.parts:
            incomplete = joint.incomplete(part.rows)
            for rows in (part.rows[~incomplete], part.rows[incomplete]):
                for block in slices(len(rows), BATCH_SIZE // chains):
                    self.batches.append(joint.batch(part, rows[block], RandomNumbers(rng, chains)))
                    self.places.append(rows[block])
        equations, outcome = joint.equations, joint.model.outcome or ""
        by_group, placed = (
            {tied.name for tied in joint.by_group},
            [*zip(self.batches, self.places, strict=True)],
        )
        for batch in self.batches:
            batch.by_group = by_group
        self.group_updates = [
            GroupUpdate(tied, joint.model, equations[outcome], placed, by_group, rng)
            for tied in joint.by_group
            if tied.name in joint.filled
        ]
        updates = {name: self._update(e, chains, rng) for name, e in equations.items()}
        names = equations[outcome].regression.names if outcome in equations else []
        super().__init__(updates, chains, outcome, names)

    def _update(self, equation: Equation, chains: int, rng: Generator) -> Update:
        name, regression, prior = equation.name, equation.regression, equation.prior
        batches = [batch for batch in self.batches if name in batch.equations]
        if equation.normal and all(isinstance(p, InverseChiSquared) for *_, p in prior.scalars):
            update, model = NormalUpdate(equation, batches, chains, rng), self.joint.model
            # Where few of its cells are unseen, a column's regression moves the outcome's little.
            aside = model.outcome in self.joint.equations and name != model.outcome
            if aside and regression.dimension > LARGE and model.columns[name].unseen.mean() < RARE:
                update.period, update.warm_up = 3, 21
            return update

        def target(chain: int | None, batches: Sequence[CompletedRows] = batches) -> Target:
            parts = [batch.equations[name].batch(*batch.of_chain(chain)) for batch in batches]
            likelihood, held = Likelihood(regression, parts), no_effects(regression, prior)
            return Target(likelihood, prior, equation.start, equation.unit, held=held)

        if regression.multilevel:
            return MultilevelUpdate(target, chains, rng)
        modes = self.joint.modes if name == self.joint.model.outcome else None
        if not modes:
            # The first cells know nothing of their rows, so complete rows give the better start.
            # Not for labels, such as whether a cell is blank: those rows may lack one of them.
            peak, complete = target(0).peak(tolerance=0.1), [b for b in batches if not b.cells]
            plenty = sum(batch.count for batch in complete) >= 5 * len(peak.centre)
            if plenty and not regression.family.support.labelled:
                peak = replace(peak, centre=target(0, complete).peak(peak.centre, 0.1).centre)
            modes = Modes.single(peak)
        return HamiltonianUpdate(target, modes, chains, QUICK, rng)

    def state(self) -> State:
        equations = self.joint.equations
        return {name: equations[name].weights(u.theta) for name, u in self.updates.items()}

    def sweep(self, tuning: float = 0) -> None:
        for update in self.group_updates:
            self.updates[self.outcome].theta = update.step(self.state())
        state = self.state()
        for batch in self.batches:
            batch.sweep(state, tuning)
        super().sweep(tuning)

    def settle(self) -> None:
        super().settle()
        for batch in self.batches:
            batch.join_tied_cells(self.state())

    def record(self, time: int, length: int) -> None:
        """A large table keeps its cells at only some `times`."""
        columns = self.joint.model.columns
        if not time:
            counts = {name: len(columns[name].positions) for name in self.joint.filled}
            wanted = self.joint.draws_to_keep(self.fewest_kept)
            times = np.linspace(length - 1, 0, min(-(-wanted // self.chains), length))
            self.times: list[int] = np.unique(times.round().astype(int)).tolist()
            self.cells = {n: np.empty((self.chains, len(self.times), c)) for n, c in counts.items()}
        if time in self.times:
            slot = self.times.index(time)
            for batch, place in zip(self.batches, self.places, strict=True):
                for update in batch.cells:
                    name, where = (
                        update.column.name,
                        update.column.positions.searchsorted(place[update.rows]),
                    )
                    self.cells[name][:, slot, where] = batch.values[name][:, update.rows]

    def mixed(self, length: int, most_thinning: int) -> Run:
        theta, lagging = self.until_mixed(length, most_thinning)
        kept = (np.arange(self.chains)[:, None] * length + self.times).ravel()
        cells = {
            name: store.reshape(len(kept), -1)
            for name, store in self.cells.items()
            if not name.startswith(GROUP_MEAN)
        }
        return Run(self.joint, theta, kept, KeptCells(cells), lagging)


def sample_joint(joint: Augmentation, draws: int, rng: Generator, fewest_kept: int = 40) -> Run:
    """At least `draws` draws. The outcome's parameters are held to the strictest test."""
    gibbs = Gibbs(joint, _chains(joint, max(draws, FEWEST_JUDGED)), fewest_kept, rng)
    return gibbs.mixed(gibbs.length_for(draws), most_thinning=64)


def _chains(joint: Augmentation, draws: int) -> int:
    """More chains share each call's overhead, but each has to be warmed up."""
    rows, normal = np.arange(joint.model.rows), all(e.normal for e in joint.equations.values())
    work = joint.incomplete(rows).sum() + (0 if normal else len(rows))
    best = min(math.sqrt(500 * draws / max(work, 1)), max(draws / 25, 20), 100)
    if any(equation.regression.multilevel for equation in joint.equations.values()):
        best = min(best / 1.5, 40)  # their warm-up is long
    return CHAINS * max(round(best / CHAINS), 1)


def _subject(equation: str) -> str:
    if equation.startswith(GROUP_MEAN):
        return f"the groups' means of '{equation.split(' ', 3)[3]}'"
    return "which cells go blank" if equation == IS_BLANK else f"'{equation}'"
