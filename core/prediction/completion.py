"""A fitted table's unseen cells given all that was seen, each row's outcome included."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import CACHE_SIZED, Array, Generator, slices
from ..families import Family
from ..families.distribution import Truncated
from ..inference.augmentation import joint_run
from ..inference.parameters import ParameterDistribution
from ..inference.samplers.gibbs import MOST_KEPT, Run
from ..inference.unseen.random_numbers import RandomNumbers
from ..models.joint.column import ImputedColumn
from ..models.joint_prior import JointPrior
from ..models.problem import Problem
from ..models.variables import SIZE, take
from ..priors import Prior
from ..progress import report

ENOUGH_DRAWS = 1000  # for one cell's distribution


@dataclass(frozen=True, eq=False)
class CompletedDraws:
    """Draws of θ, each with the imputed cells that go with it.

    Under a right model such a row's errors look like noise, whatever made its cells go blank.
    """

    problem: Problem
    theta: Array
    run: Run | None = None
    cells: Mapping[str, Array] = field(default_factory=dict)  # by column: (draws, unseen cells)

    def inputs(self, positions: Array) -> dict[str, Array]:
        """With a leading axis of draws where any of these rows is blank."""
        inputs = take(self.problem.inputs, positions)
        # A blank exposure or number of trials counts as 1 here, and `_tidy` blanks the result.
        inputs[SIZE] = np.nan_to_num(inputs[SIZE], nan=1)
        if self.run is None:
            return inputs
        for name in self.problem.values:
            if (blank := np.isnan(inputs[name])).any():
                places = self.run.joint.model.columns[name].positions.searchsorted(positions[blank])
                inputs[name] = np.tile(inputs[name], (len(self.theta), 1))
                inputs[name][:, blank] = self.cells[name][:, places]
        return inputs

    def first(self, count: int) -> Self:
        cells = {name: own[:count] for name, own in self.cells.items()}
        return replace(self, theta=self.theta[:count], cells=cells)

    def given(self, positions: Array) -> Iterator[tuple[slice, Family]]:
        """Distributions of shape (draws, rows), for one slice of `positions` at a time."""
        regression = self.problem.regression
        # With imputed cells, each draw has a design matrix of its own.
        width = len(self.theta) * (1 + regression.coefficients // 8 * bool(self.run))
        for part in slices(len(positions), 4 * CACHE_SIZED // width):
            report("Going through the rows", part.start / len(positions))
            yield part, regression.given(self.theta, regression.rows(self.inputs(positions[part])))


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
        return self.distribution.run is not None or not self.problem.complete.all()

    @cached_property
    def run(self) -> Run:
        """An exact fit has no draws of its predictors' cells, so they are sampled when wanted."""
        return self.distribution.run or self._longer(40)

    def _longer(self, kept: int) -> Run:
        prior = JointPrior.of(self.problem.regression, self.prior)
        return joint_run(
            self.problem, prior, max(4000, kept), np.random.default_rng(self.seed), kept
        )

    @property
    def affordable(self) -> int:
        """How many draws of every cell fit in memory."""
        cells = sum(int(column.unseen.sum()) for column in self.columns.values())
        most = len(self.run.kept) if self._sampled else 4000
        return min(most, max(MOST_KEPT // max(cells, 1), 40))

    def for_rows(self, positions: Array, count: int, rng: Generator) -> CompletedDraws:
        """With cells only if these rows need them."""
        if self.problem.complete[positions].all():
            return CompletedDraws(self.problem, self.distribution.draw(count, rng))
        return self._from(self.run, rng.permutation(self.run.spaced(count, rng)))

    def _from(self, run: Run, tables: Array) -> CompletedDraws:
        theta = run.theta[self.problem.model.formula.outcome][run.kept[tables]]
        return CompletedDraws(self.problem, theta, run, run.cells.of(tables))

    def draws(self, count: int, rng: Generator) -> dict[str, Array]:
        """By column, an array of shape (count, unseen cells)."""
        name, cells = self.problem.model.formula.outcome, {}
        if self._sampled:
            run = self.run if count <= len(self.run.kept) else self._longer(count)
            completed = self._from(run, run.spaced(count, rng))
            cells = dict(completed.cells)
        else:
            completed = CompletedDraws(self.problem, self.distribution.draw(count, rng))
        if name in self.columns and name not in cells:
            unseen = self.columns[name].positions
            drawn = [
                self._outcomes(parts, unseen[part], count, rng)
                for part, parts in completed.given(unseen)
            ]
            cells[name] = np.concatenate(drawn, axis=1)
        return {name: self._tidy(name, values) for name, values in cells.items()}

    def _tidy(self, name: str, values: Array) -> Array:
        column = self.columns[name]
        if name == self.problem.model.formula.outcome:
            values = values + 0 * self.problem.outcome.size[column.positions]
        listed = [row for row, other in self.problem.candidates if other == name]
        tidied = column.tidy(values, column.lower[column.unseen], column.upper[column.unseen])
        return np.where(np.isin(column.positions, listed), values, tidied) if listed else tidied

    def _outcomes(self, parts: Family, rows: Array, count: int, rng: Generator) -> Array:
        if parts.support.discrete or parts.support.atoms:
            return parts.sample(rng, (count, len(rows)))
        column = self.problem.shown_outcome.unrounded
        limits = column.limits(column.lower[rows], column.upper[rows])
        return Truncated(parts, *limits).sample(rng, (count, len(rows)))

    def row(self, position: int) -> tuple[Array, dict[str, Array]]:
        """Draws of θ, and with each the inputs of one row: (draws, 1) where unseen."""
        run, rows = self.run, np.array([position])
        theta = run.theta[self.problem.model.formula.outcome]
        filled = filter(self.columns.__contains__, run.joint.filled)
        unseen = [name for name in filled if self.columns[name].unseen[position]]
        inputs = take(self.problem.inputs, rows)
        if len(run.kept) >= min(ENOUGH_DRAWS, len(theta)) or not unseen:
            for name in unseen:
                places = self.columns[name].positions.searchsorted(rows)
                inputs[name] = run.cells.every[name][:, places]
            return theta[run.kept] if unseen else theta, inputs
        # A large table kept few draws of its cells, but given θ one row is quickly drawn again.
        part = next(part for part in run.joint.parts if position in part.rows)
        random = RandomNumbers(np.random.default_rng(self.seed), len(theta))
        batch = run.joint.batch(part, rows, random)
        for _ in range(3):
            batch.relax(run.state())
        return theta, inputs | {name: batch.values[name] for name in unseen}
