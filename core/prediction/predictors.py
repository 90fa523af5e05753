"""Fills the unseen predictors of rows whose outcome is unknown, given the rest of each row."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..families.family import IDENTITY, LOGIT
from ..inference.augmentation import columns_alone
from ..inference.samplers.gibbs import Run, sample_joint
from ..inference.unseen.completed_rows import CompletedRows
from ..inference.unseen.random_numbers import RandomNumbers
from ..models.cases import Cases
from ..models.joint.equation import Equation, Weights
from ..models.joint.joint_model import JointModel
from ..models.problem import Problem
from ..models.variables import Values

COLUMN_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class PredictorModels:
    """The predictors' regressions. One that the fit had no need of is fitted when first used."""

    problem: Problem
    run: Run | None
    seed: int
    _known: dict[str, tuple[Equation, Array]] = field(default_factory=dict)

    @property
    def _shared(self) -> Run | None:
        """A run whose regressions lean on the rest of a row's group is of no use to a new row."""
        return None if self.run is None or self.run.joint.by_group else self.run

    @cached_property
    def model(self) -> JointModel:
        """A new row's cells are never shown, and its limits need not be whole."""
        model = self._shared.joint.model if self._shared else self.problem.joint_model
        return replace(model, columns={name: c.unrounded for name, c in model.columns.items()})

    def _regression(self, name: str) -> tuple[Equation, Array]:
        model = self.model
        if (run := self._shared) and name in run.theta:
            return run.joint.equations[name], run.theta[name]
        if name not in self._known:
            # Complete columns come first in the joint model, so each of them can be fitted alone.
            incomplete = [n for n in self.problem.values if model.columns[n].unseen.any()]
            filled = incomplete if name in incomplete else []
            joint = columns_alone(model, filled or [name], filled)
            draws = sample_joint(joint, COLUMN_DRAWS, np.random.default_rng(self.seed)).theta
            self._known.update({n: (joint.equations[n], theta) for n, theta in draws.items()})
        return self._known[name]

    def fill(self, cases: Cases, positions: Array, draws: Array, random: RandomNumbers) -> Values:
        """The predictors that any of these rows lacks, each of shape (draws, rows)."""
        model, values = self.model, {n: v[positions] for n, v in cases.values.items()}
        names = [name for name in model.columns if name in values]
        unseen = np.isnan(np.array([values[name] for name in names])).T
        filled = {
            name: np.tile(values[name], (len(draws), 1))
            for name in np.array(names, dtype=object)[unseen.any(axis=0)]
        }
        # Nothing before a row's first unseen column in the joint model says anything about it.
        modelled = [n for n in names[unseen.any(axis=0).argmax() :] if not model.constant(n)]
        equations, state = {}, dict[str, Weights]()
        for name in modelled:
            equations[name], theta = self._regression(name)
            state[name] = equations[name].weights(theta[draws % len(theta)])
        limited = [np.isfinite(np.array(cases.limits(n, positions))).any(axis=0) for n in names]
        kinds = unseen * (1 + np.transpose(limited))
        patterns, which = np.unique(kinds, axis=0, return_inverse=True)
        for index in np.flatnonzero(patterns.any(axis=1)):
            rows, blank = which.ravel() == index, np.flatnonzero(patterns[index])
            known = {name: np.full(rows.sum(), np.nan) for name in model.values}
            known |= {name: model.columns[name].nearest(values[name][rows]) for name in names}
            limits = {names[j]: cases.limits(names[j], positions[rows]) for j in blank}
            later = [equations[name] for name in names[blank[0] :] if name in equations]
            batch = CompletedRows(model, later, known, limits, random.afresh())
            batch.relax(state)
            for name in limits:
                filled[name][:, rows] = batch.values[name]
        for (row, name), (options, chances) in cases.candidates.items():
            for place in np.flatnonzero(positions == row):
                filled[name][:, place] = random.rng.choice(options, len(draws), p=chances)
        return filled

    def lacks_mean(self, cases: Cases) -> Array:
        """Where an unseen predictor's long tail leaves the outcome with no mean to speak of."""
        family, lacking = self.problem.regression.family, np.zeros(len(cases.size), dtype=bool)
        for name, values in cases.values.items():
            if family.link is LOGIT or not (rows := np.flatnonzero(np.isnan(values))).size:
                continue
            column = self.model.columns[name]
            if column.options is None:
                lower, upper = column.limits(*cases.limits(name, rows))
                if family.link is IDENTITY:
                    lacking[rows] |= np.isinf(upper) & (not column.family.mean_survives_mixing)
                else:
                    lacking[rows] |= upper - lower > 20 * np.nanstd(column.values)
        return lacking
