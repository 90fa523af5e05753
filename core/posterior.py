"""What `fit` returns: a thin front over the model, the belief about θ and their predictions."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .arrays import Numbers
from .checks.held_out import HeldOut, leave_one_out
from .comparison import Comparison, compare
from .errors import InputError, quoted
from .inference.belief import Belief, Drawn
from .inference.diagnostics import diagnose
from .inference.estimate import estimate, left_to_prior
from .inference.linear import NormalLinear, completions
from .inference.routes import prior_belief
from .models.cases import read_cases
from .models.distribution import within_support
from .models.families import Family
from .models.priors import Prior
from .models.problem import Problem
from .prediction import Forecast
from .predictive import Predictive
from .predictive.mixture import Choices
from .tables import Table, as_table

NewRows: TypeAlias = Table | pd.DataFrame | dict[str, Any] | None


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    problem: Problem
    prior: Prior  # with every default filled in
    belief: Belief
    draw_count: int
    seed: int
    prior_notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        model = self.problem.model
        return f"<Posterior of {model.formula}, {model.family}: {self.method}>"

    @property
    def family(self) -> type[Family]:
        return self.problem.regression.family

    @property
    def exact(self) -> bool:
        return self.belief.chains is None

    @property
    def method(self) -> str:
        return self.belief.method

    @property
    def parameters(self) -> list[str]:
        return [*self.problem.regression.names, *self.problem.regression.naturals]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or recoded, in plain words."""
        with np.errstate(all="ignore"):
            undecided = [] if self.exact else left_to_prior(self.problem)
        decides = (
            f"The prior decides the size of {quoted(undecided)}: the data alone set no limit to "
            "it, as when a predictor separates the outcomes perfectly."
        )
        return (*self.problem.notes, *self.prior_notes, *[decides][: len(undecided)])

    @cached_property
    def draws(self) -> pd.DataFrame:
        chains = self.belief.chains
        with np.errstate(all="ignore"):
            if chains is None:
                chains = self.belief.draw(self.draw_count, np.random.default_rng(self.seed))[None]
            reported = self.problem.regression.report(chains.reshape(-1, chains.shape[-1]))
        index = pd.MultiIndex.from_product(map(range, chains.shape[:2]), names=["chain", "draw"])
        return pd.DataFrame(reported, index)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row a parameter. `mcse` is the Monte Carlo error of the mean."""
        marginals = map(self.parameter, self.parameters)
        rows = [np.concatenate([m.mean(), m.sd(), *m.interval(level)]) for m in marginals]
        table = pd.DataFrame(rows, self.parameters, ["mean", "sd", "lower", "upper"])
        if (chains := self.belief.chains) is None:
            return table
        found = diagnose(self.draws.to_numpy().reshape(*chains.shape[:2], -1))
        return table.assign(ess=found.ess, r_hat=found.r_hat, mcse=table["sd"] / found.ess**0.5)

    def parameter(self, name: str) -> Predictive:
        return self._parameter(self.belief, name)

    def prior_parameter(self, name: str) -> Predictive:
        return self._parameter(self.before, name)

    def _parameter(self, belief: Belief, name: str) -> Predictive:
        if name not in self.parameters:
            raise InputError(
                f"There is no parameter '{name}'. There are {quoted(self.parameters)}."
            )
        with np.errstate(all="ignore"):
            return Predictive.of(belief.parameter(name))

    @cached_property
    def before(self) -> Belief:
        with np.errstate(all="ignore"):
            rng = np.random.default_rng(self.seed)
            return prior_belief(self.problem, self.prior, self.draw_count, rng)

    @cached_property
    def best_fit(self) -> Belief:
        with np.errstate(all="ignore"):
            return Drawn(self.problem.regression, estimate(self.problem)[None, None], "plug-in")

    def forecast(self, new_rows: NewRows = None, belief: Belief | None = None) -> Forecast:
        table = None if new_rows is None else as_table(new_rows, self.problem.model.columns)
        return Forecast(belief or self.belief, read_cases(self.problem, table))

    def predict(self, new_rows: NewRows = None) -> Predictive:
        """A new value for each row, with all that is not known about the parameters."""
        return replace(self.forecast(new_rows).values(), labels=self.problem.outcome.labels)

    def predict_prior(self, new_rows: NewRows = None) -> Predictive:
        """The same before the data."""
        return self.forecast(new_rows, self.before).values()

    def plug_in(self, new_rows: NewRows = None) -> Predictive:
        """The same as if the best estimate were the truth."""
        return self.forecast(new_rows, self.best_fit).values()

    def predict_mean(self, new_rows: NewRows = None) -> Predictive:
        """The mean of all values like each row, as against one new value."""
        forecast = self.forecast(new_rows)
        if self.family.leads_with_median():
            return forecast.of(lambda family: family.mean())
        return forecast.typical()

    def predict_typical(self, new_rows: NewRows = None) -> Predictive:
        """As `predict_mean`, but the median for log-normal, exponential and Weibull outcomes."""
        return self.forecast(new_rows).typical()

    def chance_above(self, threshold: Numbers, new_rows: NewRows = None) -> Predictive:
        """The posterior of each row's chance of exceeding `threshold`."""
        at = np.asarray(threshold, dtype=float)
        return self.forecast(new_rows).of(lambda family: within_support(family, "sf", at))

    def compare(self, two_rows: NewRows) -> Comparison:
        return compare(self.forecast(two_rows))

    def loo(self) -> HeldOut:
        """How well each row is predicted from all the others."""
        return leave_one_out(self)

    def cell(self, row: Hashable, column: str) -> Predictive:
        """The distribution of one unseen cell of the fitted table."""
        problem, position = self.problem, self.problem.table.position(row)
        for index, cell in enumerate(problem.model.candidates):
            if (cell.row, cell.column) == (row, column) and isinstance(self.belief, NormalLinear):
                weights = np.bincount(completions(problem)[0][:, index], self.belief.weights)
                if column not in problem.levels:
                    return Predictive.of(Choices(np.array(cell.values, dtype=float), weights))
                choices = Choices(np.arange(len(weights), dtype=float), weights)
                return replace(Predictive.of(choices), labels=cell.values)
        outcome = problem.outcome.take(np.array([position]))
        if column != problem.model.formula.outcome or outcome.seen[0]:
            if column not in (problem.model.formula.outcome, *problem.model.formula.predictors):
                raise InputError(f"'{column}' is not the outcome or a predictor of this model.")
            name = problem.table.row_name(position)
            raise InputError(f"Column '{column}', {name}: this cell was seen. Pick an unseen one.")
        if not outcome.censored[0]:
            return self.predict(problem.table.take(np.array([position])))
        rows = problem.rows.take(np.array([position]))
        with np.errstate(all="ignore"):
            return Predictive.of(self.belief.censored(rows, outcome.lower, outcome.upper))
