"""Fills the unseen predictors of rows whose outcome is unknown, given the rest of each row."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Generator
from ..models.cases import Cases
from ..models.joint.joint_model import JointModel
from ..families.distribution import Distribution
from ..families.family import IDENTITY, LOGIT
from ..models.joint.equation import Equation, Weights
from ..models.problem import Problem
from ..models.variables import Values
from ..inference.augmentation import Augmented, columns_alone
from .averaged import Averaged
from ..inference.parameters import ParameterDistribution
from ..inference.samplers.gibbs import sample_joint
from ..inference.unseen.random_numbers import RandomNumbers
from ..inference.unseen.completed_rows import CompletedRows

COLUMN_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class PredictorModels:
    """The predictors' regressions. One that the fit had no need of is fitted when first used."""

    problem: Problem
    fitted: ParameterDistribution
    seed: int
    _known: dict[str, tuple[Equation, Array]] = field(default_factory=dict)

    @cached_property
    def chain(self) -> JointModel:
        """A new row's cells are never shown, and its limits need not be whole."""
        fitted = self.fitted
        chain = fitted.run.joint.chain if isinstance(fitted, Augmented) else self.problem.joint_model
        return replace(chain, columns={name: c.unrounded for name, c in chain.columns.items()})

    def theta(self, distribution: ParameterDistribution, count: int, rng: Generator) -> tuple[Array, Array]:
        """Draws of θ, and for each the draw of the predictors' regressions that goes with it."""
        if not isinstance(distribution, Augmented):
            return distribution.draw(count, rng), rng.permutation(max(count, len(distribution.theta)))[:count]
        chosen = np.resize(rng.permutation(len(distribution.theta)), count)
        return distribution.theta[chosen], distribution.picked[chosen]

    def _regression(self, name: str) -> tuple[Equation, Array]:
        chain = self.chain
        if isinstance(self.fitted, Augmented) and name in (run := self.fitted.run).theta:
            return run.joint.equations[name], run.theta[name]
        if name not in self._known:
            # Complete columns come first in the chain, so each of them can be fitted alone.
            incomplete = [n for n in self.problem.values if chain.columns[n].unseen.any()]
            filled = incomplete if name in incomplete else []
            joint = columns_alone(chain, filled or [name], filled)
            draws = sample_joint(joint, COLUMN_DRAWS, np.random.default_rng(self.seed)).theta
            self._known.update({n: (joint.equations[n], theta) for n, theta in draws.items()})
        return self._known[name]

    def fill(self, cases: Cases, positions: Array, draws: Array, noise: RandomNumbers) -> Values:
        """The predictors of these rows, with a leading axis of draws where any is unseen."""
        chain, values = self.chain, {n: v[positions] for n, v in cases.values.items()}
        names = [name for name in chain.columns if name in values]
        unseen = np.isnan(np.array([values[name] for name in names])).T
        filled = {
            name: np.tile(values[name], (len(draws), 1))
            for name in np.array(names, dtype=object)[unseen.any(axis=0)]
        }
        # Nothing before a row's first unseen column in the chain says anything about it.
        modelled = [n for n in names[unseen.any(axis=0).argmax() :] if not chain.constant(n)]
        equations, state = {}, dict[str, Weights]()
        for name in modelled:
            equations[name], theta = self._regression(name)
            state[name] = equations[name].weights(theta[draws % len(theta)])
        limited = [np.isfinite(np.array(cases.limits(n, positions))).any(axis=0) for n in names]
        kinds = unseen * (1 + np.transpose(limited))
        patterns, which = np.unique(kinds, axis=0, return_inverse=True)
        for index in np.flatnonzero(patterns.any(axis=1)):
            rows, blank = which.ravel() == index, np.flatnonzero(patterns[index])
            known = {name: np.full(rows.sum(), np.nan) for name in chain.values}
            known |= {name: chain.columns[name].nearest(values[name][rows]) for name in names}
            limits = {names[j]: cases.limits(names[j], positions[rows]) for j in blank}
            later = [equations[name] for name in names[blank[0] :] if name in equations]
            batch = CompletedRows(chain, later, known, limits, noise.afresh())
            batch.relax(state)
            for name in limits:
                filled[name][:, rows] = batch.values[name]
        return {**values, **filled}

    def fitted_rows(
        self, positions: Array, count: int, repeats: int, rng: Generator
    ) -> Distribution:
        """Each fitted row's outcome given each of `count` draws of θ, the same at every call.

        Its unseen predictors are drawn `repeats` times, without a look at the outcome.
        """
        problem, regression = self.problem, self.problem.regression
        theta, draws = self.theta(self.fitted, count, np.random.default_rng([self.seed, 1]))
        if problem.complete[positions].all():
            return regression.given(theta, problem.rows.take(positions))
        cases = Cases.fitted(problem)
        values = self.fill(cases, positions, np.tile(draws, repeats), RandomNumbers(rng, repeats * count))
        for (row, name), (options, chances) in problem.candidates.items():
            for place in np.flatnonzero(positions == row):
                values[name][:, place] = rng.choice(options, repeats * count, p=chances)
        rows = regression.rows(values, cases.size[positions])
        channels = regression.channels(np.tile(theta, (repeats, 1)), rows)
        if repeats == 1:
            return regression.family.at(channels, rows.size)
        stacked = [channel.reshape(repeats, count, -1) for channel in channels]
        return Averaged(regression.family.at(stacked, rows.size), repeats)

    def lacks_mean(self, cases: Cases) -> Array:
        """Where an unseen predictor's long tail leaves the outcome with no mean to speak of."""
        family, lacking = self.problem.regression.family, np.zeros(len(cases.size), dtype=bool)
        for name, values in cases.values.items():
            if family.link is LOGIT or not (rows := np.flatnonzero(np.isnan(values))).size:
                continue
            column = self.chain.columns[name]
            if column.options is None:
                lower, upper = column.limits(*cases.limits(name, rows))
                if family.link is IDENTITY:
                    lacking[rows] |= column.family.support.positive & np.isinf(upper)
                else:
                    lacking[rows] |= upper - lower > 20 * np.nanstd(column.values)
        return lacking
