"""Joint draws of all the unseen cells of a fitted table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Generator, slices
from ..models.joint.column import ImputedColumn
from ..families.distribution import Truncated
from ..families import Family
from ..models.joint_prior import JointPrior
from ..priors import Prior
from ..models.problem import Problem
from ..models.variables import Values
from ..inference.augmentation import Augmented, augment
from ..inference.parameters import ParameterDistribution
from ..inference.samplers.gibbs import MOST_KEPT, Run
from ..inference.unseen.random_numbers import RandomNumbers

ENOUGH_DRAWS = 1000  # for one cell's distribution


@dataclass(frozen=True, eq=False)
class Completion:
    problem: Problem
    prior: Prior
    distribution: ParameterDistribution
    seed: int

    @cached_property
    def columns(self) -> Mapping[str, ImputedColumn]:
        """Those with unseen cells."""
        problem = self.problem
        columns = problem.joint_model.columns.values() if self._sampled else []
        listed = {
            c.name: c for c in columns if c.name in problem.values or problem.outcome_is_parent
        }
        listed[problem.model.formula.outcome] = problem.shown_outcome
        return {name: column for name, column in listed.items() if column.unseen.any()}

    @property
    def _sampled(self) -> bool:
        return isinstance(self.distribution, Augmented) or not self.problem.complete.all()

    @cached_property
    def run(self) -> Run:
        """An exact fit has no draws of its predictors' cells, so they are sampled when wanted."""
        return self.distribution.run if isinstance(self.distribution, Augmented) else self._longer(40)

    def _longer(self, kept: int) -> Run:
        prior = JointPrior.of(self.problem.regression, self.prior)
        rng = np.random.default_rng(self.seed)
        return augment(self.problem, prior, max(4000, kept), rng, kept).run

    @property
    def affordable(self) -> int:
        """How many draws of every cell fit in memory."""
        cells = sum(int(column.unseen.sum()) for column in self.columns.values())
        most = len(self.run.kept) if self._sampled else 4000
        return min(most, max(MOST_KEPT // max(cells, 1), 40))

    def draws(self, count: int, rng: Generator) -> dict[str, Array]:
        """By column, an array of shape (count, unseen cells)."""
        name, cells = self.problem.model.formula.outcome, {}
        if self._sampled:
            run = self.run if count <= len(self.run.kept) else self._longer(count)
            chosen = run.spaced(count, rng)
            cells = {name: values[chosen] for name, values in run.cells.items()}
            theta = run.theta[name][run.kept[chosen]]
        else:
            theta = self.distribution.draw(count, rng)
        if name in self.columns and name not in cells:
            unseen = np.flatnonzero(self.columns[name].unseen)
            parts = [unseen[part] for part in slices(len(unseen), 2**18 // count)]
            drawn = [self._outcomes(theta, rows, self._values(cells, rows), rng) for rows in parts]
            cells[name] = np.concatenate(drawn, axis=1)
        return {name: self._tidy(name, values) for name, values in cells.items()}

    def _tidy(self, name: str, values: Array) -> Array:
        column = self.columns[name]
        if name == self.problem.model.formula.outcome:
            values = values + 0 * self.problem.outcome.size[column.positions]
        listed = [row for row, other in self.problem.candidates if other == name]
        tidied = column.tidy(values, column.lower[column.unseen], column.upper[column.unseen])
        return np.where(np.isin(column.positions, listed), values, tidied) if listed else tidied

    def _values(self, cells: Mapping[str, Array], rows: Array) -> Values:
        values = {name: column[rows] for name, column in self.problem.values.items()}
        for name in values.keys() & cells.keys():
            places = np.searchsorted(self.columns[name].positions, rows)
            drawn = cells[name].take(places, axis=1, mode="clip")
            values[name] = np.where(np.isnan(values[name]), drawn, values[name])
        return values

    def _given(self, theta: Array, rows: Array, values: Values) -> Family:
        """A blank exposure or number of trials counts as 1 here; `_tidy` blanks the result."""
        regression, size = self.problem.regression, self.problem.outcome.size[rows]
        return regression.given(theta, regression.rows(values, np.nan_to_num(size, nan=1)))

    def _outcomes(self, theta: Array, rows: Array, values: Values, rng: Generator) -> Array:
        parts, shape = self._given(theta, rows, values), (len(theta), len(rows))
        if parts.support.discrete:
            return parts.sample(rng, shape)
        column = self.problem.shown_outcome.unrounded
        limits = column.limits(column.lower[rows], column.upper[rows])
        return Truncated(parts, *limits).sample(rng, shape)

    def row(self, position: int) -> tuple[Array, Values]:
        """Draws of θ, and with each the values of one row: (draws, 1) where unseen."""
        run, rows = self.run, np.array([position])
        theta = run.theta[self.problem.model.formula.outcome]
        unseen = [name for name in run.cells if self.columns[name].unseen[position]]
        values = {name: column[rows] for name, column in self.problem.values.items()}
        if len(run.kept) >= min(ENOUGH_DRAWS, len(theta)) or not unseen:
            draws = run.kept if unseen else np.arange(len(theta))
            for name in unseen:
                values[name] = run.cells[name][:, self.columns[name].positions.searchsorted(rows)]
            return theta[draws], values
        # A large table kept few draws of its cells, but given θ one row is quickly drawn again.
        part = next(part for part in run.joint.parts if position in part.rows)
        batch = run.joint.batch(part, rows, RandomNumbers(np.random.default_rng(self.seed), len(theta)))
        for _ in range(3):
            batch.relax(run.state(np.arange(len(theta))))
        return theta, values | {name: batch.values[name] for name in unseen}
