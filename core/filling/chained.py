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
from .plan import Plan
from .regressions.terms import bends
from .skips import Skip

SWEEPS, KEPT, COPY_SWEEPS = 6, 4, 2
SEARCHES, FEW_ROWS = (0, 2), 3000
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

    def redraw(self, name: str, fitted: FittedEquation) -> None:
        self.values[name][:, self.plan.columns[name].positions] = fitted.draw(self.table, self.rng)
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


@dataclass(frozen=True, eq=False)
class ChainedEquations:
    plan: Plan
    fits: Sequence[Fits]

    @classmethod
    def learn(cls, plan: Plan, rng: Generator) -> Self:
        equations: dict[str, Equation] = {
            name: Equation.of(name, plan.structure, plan.predictors(name), rng)
            for name in plan.drawn
        }
        copy, fits = Copies(plan, plan.starts(1, rng), 1, rng), []
        table = copy.table[0]
        offered = bends(plan.scores, table)
        for sweep in range(SWEEPS):
            # Few rows leave the terms in doubt, so each kept fit then chooses from its own half.
            again = sweep > max(SEARCHES) and table.shape[1] <= FEW_ROWS
            fitted = {}
            for place, (name, equation) in enumerate(equations.items()):
                report("Learning each column", (sweep + place / len(equations)) / SWEEPS)
                for learner in equation.learners if again or sweep in SEARCHES else ():
                    usable = plan.usable(name)[offered["score"]]
                    usable &= rng.random(len(offered)) < (0.5 if again else 1)
                    learner.search(table, offered[usable], name, plan.structure)
                fitted[name] = equation.fit(table)
                copy.redraw(name, fitted[name])
            fits.append(fitted)
        return cls(plan, fits[-KEPT:])

    def draw(self, count: int, withheld: Sequence[Skip], rng: Generator) -> dict[str, Array]:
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
                for _ in range(COPY_SWEEPS if len(fits) > 1 else 1):
                    for name, fitted in fits.items():
                        copies.redraw(name, fitted)
                for name, store in cells.items():
                    store[which] = copies.values[name][..., plan.given[name].positions]
                for skip in withheld:
                    kinds = copies.values[skip.by][..., plan.given[skip.column].positions]
                    left = np.isin(kinds, skip.kinds)
                    cells[skip.column][which] = np.where(left, np.nan, cells[skip.column][which])
        return cells
