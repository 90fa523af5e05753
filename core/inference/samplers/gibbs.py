"""Alternates between a joint model's parameters and its unseen cells until the draws mix."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Generator, slices
from ...errors import SamplingError
from ...models.joint.joint_model import JointModel
from ...models.joint.equation import IS_BLANK, Equation
from ...models.variables import Values
from ...progress import report
from ..unseen.cell_update import State
from ..diagnostics import diagnose
from .updates import update_for
from ..unseen.random_numbers import RandomNumbers
from .stopping import R_HAT
from ..unseen.completed_rows import CompletedRows

CHAINS = 4  # chains are many and short, so they are joined end to end into so many
WARM_UP, FEWEST_JUDGED = 16, 1000
MOST_KEPT = 8_000_000  # values of unseen cells, beyond which only some draws keep theirs
SHEET_SIZE = 2**16  # chains times rows


@dataclass(frozen=True, eq=False)
class Part:
    """Rows that the same equations apply to."""

    rows: Array
    equations: Sequence[Equation]
    candidates: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)
    trailing: Sequence[Equation] = ()


@dataclass(frozen=True, eq=False)
class Joint:
    """A chain, the rows that it is to learn from, and the columns to fill in."""

    chain: JointModel
    values: Values
    filled: Sequence[str]
    parts: Sequence[Part]

    @cached_property
    def equations(self) -> dict[str, Equation]:
        return {equation.name: equation for part in self.parts if len(part.rows) for equation in part.equations}

    @property
    def modelled(self) -> list[str]:
        """The columns, other than the outcome, that are filled in from a model of their own."""
        own = (name for name in self.filled if name in self.equations or self.chain.constant(name))
        return [name for name in own if name != self.chain.outcome]

    def batch(self, part: Part, rows: Array, noise: RandomNumbers) -> CompletedRows:
        values = {name: column[rows] for name, column in self.values.items()}
        columns = (self.chain.columns[name] for name in self.filled)
        limits = {column.name: (column.lower[rows], column.upper[rows]) for column in columns}
        return CompletedRows(self.chain, part.equations, values, limits, noise, part.candidates, part.trailing)

    def options(self, row: int, name: str) -> Array:
        """The few values that one cell can take."""
        listed = [p.candidates for p in self.parts if name in p.candidates and row in p.rows]
        return listed[0][name][0] if listed else np.asarray(self.chain.columns[name].options)

    def incomplete(self, rows: Array) -> Array:
        unseen = [self.chain.columns[name].unseen[rows] for name in self.filled]
        return np.any([np.zeros(len(rows), dtype=bool), *unseen], axis=0)


@dataclass(frozen=True, eq=False)
class Run:
    """Draws of every equation's θ and, for those at `kept`, of every unseen cell."""

    joint: Joint
    theta: Mapping[str, Array]  # (draws, dimension), by equation
    kept: Array
    cells: Mapping[str, Array]  # (kept draws, unseen cells), by column
    chains: int
    lagging: str | None = None  # a regression that had not settled when the run had to stop

    @property
    def notes(self) -> list[str]:
        notes = self.joint.chain.describe(self.joint.modelled)
        if self.lagging:
            notes.append(
                f"The seen cells leave part of the model of {_subject(self.lagging)} open, and "
                "the sampler explored it only slowly. Its imputations may vary too little."
            )
        return notes

    def spaced(self, count: int, rng: Generator) -> Array:
        """So many of the kept draws, as far apart as can be."""
        return ((np.arange(count) + rng.random()) * len(self.kept) / count).astype(int)

    def state(self, draws: Array) -> State:
        return {name: self.joint.equations[name].weights(t[draws]) for name, t in self.theta.items()}


class Gibbs:
    def __init__(self, joint: Joint, chains: int, rng: Generator) -> None:
        self.joint, self.chains, self.sweeps = joint, chains, 0
        self.batches: list[CompletedRows] = []
        self.places: list[Array] = []
        for part in joint.parts:
            incomplete = joint.incomplete(part.rows)
            for rows in (part.rows[~incomplete], part.rows[incomplete]):
                for block in slices(len(rows), SHEET_SIZE // chains):
                    self.batches.append(joint.batch(part, rows[block], RandomNumbers(rng, chains)))
                    self.places.append(rows[block])
        self.updates = {
            name: update_for(equation, self.batches, chains, rng) for name, equation in joint.equations.items()
        }

    def state(self) -> State:
        return {name: update.equation.weights(update.theta) for name, update in self.updates.items()}

    def sweep(self, tuning: float = 0) -> None:
        state = self.state()
        for batch in self.batches:
            batch.sweep(state, tuning)
        for update in self.updates.values():
            update.step(tuning)
        self.sweeps += 1

    def warm_up(self, sweeps: int) -> None:
        for turn in range(sweeps):
            report("Tuning the sampler", turn / sweeps)
            if not self.sweeps or turn == sweeps // 3:
                for update in self.updates.values():
                    update.settle(first=not self.sweeps)
                for batch in self.batches:
                    batch.join_tied_cells(self.state())
            self.sweep(tuning=min(1, 3 * (turn + 4) ** -0.7))

    def run(self, length: int, thinning: int, fewest_kept: int) -> Run:
        """So many draws of each chain, one chain after another."""
        columns = [self.joint.chain.columns[name] for name in self.joint.filled]
        ranks = {column.name: np.cumsum(column.unseen) - 1 for column in columns}
        counts = {name: int(rank[-1]) + 1 for name, rank in ranks.items()}
        wanted = max(MOST_KEPT // max(sum(counts.values()), 1), fewest_kept)
        times = np.unique(np.linspace(length - 1, 0, min(-(-wanted // self.chains), length)).round())
        cells = {name: np.empty((self.chains, len(times), n)) for name, n in counts.items()}
        sources = [
            (batch.values[name], part.rows, cells[name], ranks[name][place[part.rows]])
            for batch, place in zip(self.batches, self.places, strict=True)
            for part in batch.cells
            for name in [part.column.name]
        ]
        slots = {int(time): slot for slot, time in enumerate(times)}
        history: dict[str, list[Array]] = {name: [] for name in self.updates}
        for time in range(length):
            report("Sampling", time / length)
            for _ in range(thinning):
                self.sweep()
            for name, update in self.updates.items():
                history[name].append(update.theta)
            for values, rows, store, where in sources if time in slots else ():
                store[:, slots[time], where] = values[:, rows]
        theta = {
            name: np.stack(h, axis=1).reshape(-1, h[0].shape[1]) for name, h in history.items()
        }
        kept = (np.arange(self.chains)[:, None] * length + times.astype(int)).ravel()
        flat = {name: store.reshape(len(kept), counts[name]) for name, store in cells.items()}
        return Run(self.joint, theta, kept, flat, self.chains)


def sample_joint(joint: Joint, draws: int, rng: Generator, fewest_kept: int = 40) -> Run:
    """At least `draws` draws. The outcome's parameters are held to the strictest test."""
    judged = max(draws, FEWEST_JUDGED)
    chains = _lanes(joint, judged)
    return _mixed(Gibbs(joint, chains, rng), -(-judged // chains), 12, 64, fewest_kept)


def sample_tables(joint: Joint, count: int, rng: Generator) -> Run:
    """Enough draws for `count` completed tables that are as good as independent."""
    chains = _lanes(joint, 6 * count)
    length = max(24, 6 * -(-count // chains))
    return _mixed(Gibbs(joint, chains, rng), length, 0.8 * length / -(-count // chains), 12, count)


def _lanes(joint: Joint, draws: int) -> int:
    """More chains share each call's overhead, but each has to be warmed up."""
    equations = joint.equations.values()
    rows = np.arange(joint.chain.rows)
    work = joint.incomplete(rows).sum() + len(rows) * (not all(equation.normal for equation in equations))
    best = min(math.sqrt(500 * draws / max(work, 1)), max(draws / 25, 20), 100)
    return CHAINS * max(round(best / CHAINS), 1)


def _mixed(
    gibbs: Gibbs, length: int, slowest_allowed: float, most_thinning: int, fewest_kept: int
) -> Run:
    """A run that mixes too slowly, or began too soon, becomes the warm-up of a longer one."""
    gibbs.warm_up(WARM_UP)
    thinning, outcome = 1, gibbs.joint.chain.outcome or ""
    while True:
        warmed = gibbs.sweeps
        run = gibbs.run(length, thinning, fewest_kept)
        slowness = {name: _slowness(theta, gibbs.chains) for name, theta in run.theta.items()}
        longest = max(slowness.values(), default=1)
        essential = _shortfall(run.theta[outcome]) if outcome in run.theta else 0
        shortfall = max(longest / slowest_allowed, essential)
        if shortfall <= 1 and warmed >= 2.5 * longest * thinning:
            return run
        if thinning >= most_thinning:
            slowest = max(slowness, key=slowness.__getitem__)
            if essential <= 1:
                return replace(run, lagging=slowest)
            raise SamplingError(
                f"The sampler ran much longer, but its chains still disagree about "
                f"{_subject(slowest)}, so no numbers are shown. The seen cells say too little "
                "about so many unseen ones. Use fewer incomplete columns, or a tighter prior."
            )
        thinning = min(math.ceil(thinning * min(max(1.2 * shortfall, 0.9), 8)), most_thinning)
        gibbs.warm_up(max(WARM_UP // 2, length * thinning // 10))


def _subject(equation: str) -> str:
    return "which cells go blank" if equation == IS_BLANK else f"'{equation}'"


def _slowness(theta: Array, chains: int) -> float:
    """How many draws are worth one, for the slowest parameter, by its lag-one correlation."""
    steps = np.diff(theta.reshape(chains, -1, theta.shape[1]), axis=1)
    freshness = (steps**2).mean(axis=(0, 1)) / (2 * theta.var(axis=0))
    return float(2 / max(np.nan_to_num(freshness).min(), 1e-6) - 1)


def _shortfall(theta: Array) -> float:
    """How many times as long the run should be, for its effective size and its R-hat."""
    found = diagnose(theta.reshape(CHAINS, -1, theta.shape[1]))
    allowed = (R_HAT - 1) * max(4000 / len(theta), 1)
    needs = [len(theta) / 4 / found.ess.min(), (found.r_hat.max() - 1) / allowed]
    return float(np.nan_to_num(needs, nan=np.inf).max())
