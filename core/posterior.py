"""What `fit` returns: a thin front over the model, the belief about θ and their predictions."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .arrays import Array, Numbers
from .cells import one_cell, summarise
from .checks.held_out import HeldOut, leave_one_out
from .comparison import Comparison, compare
from .errors import InputError, check_seed, quoted
from .imputation import Imputed, check_count, completed, cut_short, keeping_records
from .inference.augmented import Augmented
from .inference.belief import Belief, Drawn
from .inference.completion import Completion
from .inference.diagnostics import diagnose
from .inference.estimate import estimate, left_to_prior
from .inference.filling import Filler
from .inference.routes import prior_belief
from .models.cases import read_cases
from .models.distribution import Distribution, within_support
from .models.families import Family
from .models.priors import Prior
from .models.problem import Problem
from .prediction import Forecast
from .predictive import Predictive
from .tables import Table, read_like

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
        problem, imputed = self.problem, list[str]()
        with np.errstate(all="ignore"):
            if isinstance(self.belief, Augmented):
                problem = self.belief.completed(problem)
                imputed = self.belief.run.notes
            undecided = [] if self.exact else left_to_prior(problem)
        decides = (
            f"The prior decides the size of {quoted(undecided)}: the data alone set no limit to "
            "it, as when a predictor separates the outcomes perfectly."
        )
        return (*self.problem.notes, *imputed, *self.prior_notes, *[decides][: len(undecided)])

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
            # The best fit of the complete rows alone would answer another question.
            imputed = isinstance(self.belief, Augmented)
            best = np.median(self.belief.theta, axis=0) if imputed else estimate(self.problem)
            return Drawn(self.problem.regression, best[None, None], "plug-in")

    def forecast(self, new_rows: NewRows = None, belief: Belief | None = None) -> Forecast:
        fitted, columns = self.problem.table, self.problem.model.asked_of_new_rows
        table = None if new_rows is None else read_like(new_rows, fitted, columns)
        return Forecast(belief or self.belief, read_cases(self.problem, table), self._filler)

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
        return self.forecast(new_rows).of(lambda family: within_support(family, "sf", at), True)

    def compare(self, two_rows: NewRows) -> Comparison:
        return compare(self.forecast(two_rows))

    def loo(self) -> HeldOut:
        """How well each row is predicted from all the others."""
        return leave_one_out(self)

    def given_each_draw(self, positions: Array, draws: int, repeats: int = 16) -> Distribution:
        """Fitted rows' outcomes given each draw of θ, with parameters of shape (draws, rows).

        A row's unseen predictors are integrated out, by `repeats` draws that ignore its outcome.
        """
        rng = np.random.default_rng([self.seed, 2, *positions[:1]])
        with np.errstate(all="ignore"):
            return self._filler.fitted_rows(positions, draws, repeats, rng)

    @cached_property
    def _filler(self) -> Filler:
        return Filler(self.problem, self.belief, self.seed)

    @cached_property
    def completion(self) -> Completion:
        return Completion(self.problem, self.prior, self.belief, self.seed)

    def cell(self, row: Hashable, column: str) -> Predictive:
        """The distribution of one unseen cell of the fitted table."""
        with np.errstate(all="ignore"):
            return one_cell(self.completion, row, column)

    def cells(self, level: float = 0.95) -> pd.DataFrame:
        """Every unseen cell: its median and interval, or its likeliest label and probability."""
        completion, rng = self.completion, np.random.default_rng(self.seed)
        with np.errstate(all="ignore"):
            draws = completion.draws(completion.affordable, rng)
            return summarise(self.problem.table, completion.columns, draws, level)

    def impute(self, m: int = 20, seed: int = 0) -> Imputed:
        """`m` completed copies of the table. Columns outside the model stay as they are."""
        check_count(m)
        check_seed(seed)
        with np.errstate(all="ignore"):
            draws = self.completion.draws(m, np.random.default_rng([self.seed, seed]))
            columns = self.completion.columns
            tables = completed(self.problem.table.frame, columns, draws, m)
        if (cut := cut_short(self.problem)).any():
            for table in tables:
                keeping_records(
                    table, self.problem.table.frame, self.problem.model.formula.outcome, cut
                )
        model, unsized = self.problem.model, np.isnan(self.problem.outcome.size).any()
        left = f"'{model.formula.outcome}' stays blank where '{model.size}' is blank too."
        return Imputed(tables, [*self.notes, *[left] * int(unsized)])
