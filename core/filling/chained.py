"""Chained equations: each incomplete column is redrawn in turn, given all the others.

One table is swept until it has settled, with each regression fitted again at every sweep. The
copies share out the last few sweeps' fits. Each begins afresh, and draws its own parameters.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Generator, slices
from ..progress import report
from .equation import Equation, FittedEquation
from .inversion import evidence, find_inversions
from .plan import Plan
from .regressions.terms import bends

KEPT, COPY_SWEEPS = 4, 2
SETTLING = 25  # more sweeps, times the share that is blank of a column drawn through another
FEW_ROWS, MOST_COMPLETE = 3000, 12
SETTLING_ROWS, MOST_ROWS = 5000, 20_000  # that a regression learns from: at first, and when kept
BATCH_SIZE = 2**21  # scores held at once
Fits = Mapping[str, FittedEquation]


class Copies:
    """Some completed tables side by side, as values and as scores."""

    def __init__(
        self, plan: Plan, starts: Mapping[str, Array], copies: int, rng: Generator
    ) -> None:
        self.plan, self.rng, self.table = plan, rng, np.tile(plan.seen_scores, (copies, 1, 1))
        self.values = {name: column.values for name, column in plan.columns.items()}
        for name, start in starts.items():
            self.values[name] = np.tile(self.values[name], (copies, 1))
            self.values[name][:, plan.columns[name].positions] = start
        self._tidy(starts.keys())

    def redraw(self, name: str, fits: Fits, inversions: Mapping[str, str]) -> None:
        plan, weigh = self.plan, None
        if name not in plan.drawn:
            return
        if (other := inversions.get(name)) is not None:
            weigh = evidence(plan, name, fits[other], self.table, self.values[other], self.rng)
        self.values[name][:, plan.columns[name].positions] = fits[name].draw(
            self.table, self.rng, weigh
        )
        self._tidy({name})

    def _tidy(self, changed: Set[str]) -> None:
        """Brings all that follows from these columns into line with them."""
        plan, changed = self.plan, set(changed)
        for name in changed & plan.structure.constant_in.keys():
            plan.structure.constant_in[name].enforce(self.values, plan.columns[name].positions)
        for _ in range(min(len(plan.relations), 3)):  # one may unsettle another
            for relation in plan.relations:
                if changed.intersection(relation.names):
                    relation.enforce(self.values, self.rng)
                    changed.update(set(plan.drawn).intersection(relation.names))
        for name in changed & plan.scores.columns.keys():
            rows, own = plan.columns[name].positions, plan.scores.columns[name]
            self.table[:, plan.scores.spans[name], rows] = own.at(self.values[name][:, rows])


class Training:
    """The one table from which the regressions are learnt."""

    def __init__(self, plan: Plan, rng: Generator) -> None:
        self.plan, self.rng, self.copy = plan, rng, Copies(plan, plan.starts(1, rng), 1, rng)
        self.table = self.copy.table[0]
        self.offered, self.inversions = bends(plan.scores, self.table), dict[str, str]()
        self.most_rows = SETTLING_ROWS
        self.equations = {name: self._equation(name) for name in plan.drawn}
        self.fits: dict[str, FittedEquation] = {}

    def _equation(self, name: str) -> Equation:
        main = self.plan.predictors(name, self.inversions.get(name))
        # Without the other column, the seen rows alone would show whatever made the rest go blank.
        completed = self.copy.values[name][0].copy() if name in self.inversions else None
        return Equation.of(name, self.plan.structure, main, self.most_rows, self.rng, completed)

    def _fit(self, equation: Equation, searching: bool) -> FittedEquation:
        name = equation.column.name
        for learner in equation.learners if searching else ():
            usable = self.plan.usable(name, self.inversions.get(name))[self.offered["score"]]
            learner.search(self.table, self.offered[usable], name, self.plan.structure)
        return equation.fit(self.table)

    def sweep(self, searching: bool, done: float, only: Set[str] | None = None) -> Fits:
        for name, equation in self.equations.items():
            if only is not None and name not in only:
                continue
            report("Learning each column", done)
            afresh = name in self.inversions
            self.fits[name] = self._fit(
                self._equation(name) if afresh else equation, afresh or searching
            )
            self.copy.redraw(name, self.fits, self.inversions)
        return dict(self.fits)

    def use_more_rows(self) -> None:
        if self.table.shape[1] > self.most_rows:
            self.most_rows = MOST_ROWS
            self.equations = {name: self._equation(name) for name in self.equations}

    def invert(self) -> None:
        """A complete column gets a regression too, if some blanks are best drawn through it."""
        plan = self.plan
        if not any(fitted.amount for fitted in self.fits.values()):
            return
        complete = [
            n for n, own in plan.scores.columns.items() if own.curves and n not in plan.drawn
        ]
        others = {name: self._equation(name) for name in complete[:MOST_COMPLETE]}
        others = {name: one for name, one in others.items() if not one.heap}
        fits = self.fits | {name: self._fit(equation, True) for name, equation in others.items()}
        self.inversions = find_inversions(plan, fits, self.table)
        needed = {name: one for name, one in others.items() if name in self.inversions.values()}
        self.equations = needed | self.equations


@dataclass(frozen=True, eq=False)
class ChainedEquations:
    plan: Plan
    fits: Sequence[Fits]
    inversions: Mapping[str, str]

    @classmethod
    def learn(cls, plan: Plan, rng: Generator) -> Self:
        training = Training(plan, rng)
        training.sweep(True, 0)
        training.sweep(False, 0.2)
        training.invert()
        # A column drawn through another's regression feeds that regression, so it settles slowly.
        blank = max((plan.columns[name].unseen.mean() for name in training.inversions), default=0)
        for turn in range(int(SETTLING * blank)):
            training.sweep(
                turn % 2 == 0, 0.3, {*training.inversions, *training.inversions.values()}
            )
        training.use_more_rows()
        # Few rows leave the terms in doubt, so half of the kept fits then choose their own.
        again = training.table.shape[1] <= FEW_ROWS
        fits = [
            training.sweep(k == 0 or (again and k == KEPT // 2), 0.4 + 0.6 * k / KEPT)
            for k in range(KEPT)
        ]
        return cls(plan, fits, training.inversions)

    def draw(self, count: int, rng: Generator) -> dict[str, Array]:
        """By column, values of shape (count, cells), for each cell that the table lacks."""
        plan, starts = self.plan, self.plan.starts(count, rng)
        cells = {name: np.empty((count, len(plan.given[name].positions))) for name in plan.filled}
        for turn, fits in enumerate(self.fits):
            own = np.arange(turn, count, len(self.fits))
            for batch in slices(len(own), BATCH_SIZE // plan.seen_scores.size):
                report("Filling the copies", (turn + batch.start / len(own)) / len(self.fits))
                which = own[batch]
                copies = Copies(
                    plan, {n: start[which] for n, start in starts.items()}, len(which), rng
                )
                for _ in range(COPY_SWEEPS if len(plan.drawn) > 1 else 1):
                    for name in plan.drawn:
                        copies.redraw(name, fits, self.inversions)
                for name, store in cells.items():
                    store[which] = copies.values[name][..., plan.given[name].positions]
        return cells
