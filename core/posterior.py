"""What `fit` returns: a thin front over the model, the distribution of θ and their predictions."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from .arrays import Array, Numbers
from .errors import InputError, check_seed, quoted
from .families import Family
from .families.distribution import within_support
from .families.labelled import Labelled
from .filling.copies import Imputed, check_count, completed, cut_short, keeping_records
from .filling.doubts import doubts
from .filling.structure.skips import Applies, Skips, skips_of
from .inference.diagnostics import diagnose
from .inference.estimate import estimate, left_to_prior
from .inference.parameters import Draws, ParameterDistribution
from .inference.routes import prior_distribution
from .inference.samplers.stopping import CHAINS
from .models.cases import Cases, cases_of
from .models.problem import Problem
from .models.variables import level_name
from .prediction.cells import one_cell, summarise
from .prediction.comparison import Comparison, compare
from .prediction.completion import Completion
from .prediction.groups import group_averages, group_effects, share_between
from .prediction.new_rows import Prediction
from .prediction.predictors import PredictorModels
from .predictive import Predictive
from .predictive.forecast import Forecast
from .predictive.predictive import UNORDERED
from .priors import Prior
from .tables import Table

if TYPE_CHECKING:
    from .checks import HeldOut

NewRows: TypeAlias = Table | pd.DataFrame | dict[str, Any] | None

NEW_GROUPS = 400


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    problem: Problem
    prior: Prior  # with every default filled in
    distribution: ParameterDistribution
    draw_count: int
    seed: int
    prior_notes: tuple[str, ...] = ()
    label: int | None = None  # the position of the one label that predictions are about
    applies: Applies = None

    def __repr__(self) -> str:
        model = self.problem.model
        return f"<Posterior of {model.formula}, {model.family}: {self.method}>"

    @property
    def family(self) -> type[Family]:
        return self.problem.regression.family

    @property
    def exact(self) -> bool:
        return self.distribution.exact

    @property
    def method(self) -> str:
        return self.distribution.method

    @property
    def parameters(self) -> list[str]:
        return list(self.problem.regression.reported_names)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or recoded, in plain words."""
        problem, run, notes = self.problem, self.distribution.run, list(self.problem.notes)
        with np.errstate(all="ignore"):
            if run:
                problem = replace(problem, values=run.completed(problem.values))
                notes += run.notes
            undecided = [] if self.exact else left_to_prior(problem)
        notes += self.prior_notes
        if (kept := problem.regression.affordable(self.draw_count)) < self.draw_count:
            notes.append(f"With so many groups, {kept:,} draws are kept, not {self.draw_count:,}.")
        if undecided:
            notes.append(
                f"The prior decides the size of {quoted(undecided)}: the data alone set no limit "
                "to it, as when a predictor separates the outcomes perfectly."
            )
        return tuple(notes)

    @cached_property
    def draws(self) -> pd.DataFrame:
        with np.errstate(all="ignore"):
            if self.exact:
                chains, theta = (
                    1,
                    self.distribution.draw(self.draw_count, np.random.default_rng(self.seed)),
                )
            else:
                chains, theta = CHAINS, self.distribution.theta
            reported = self.problem.regression.report(theta)
        index = chain_index(chains, len(theta) // chains).copy()
        return pd.DataFrame(np.array([*reported.values()]).T, index, [*reported])

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row a parameter. `mcse` is the Monte Carlo error of the mean."""
        table = self._marginals(level)
        if self.exact:
            return table
        found = diagnose(self.draws.to_numpy().reshape(CHAINS, -1, len(table)))
        return table.assign(ess=found.ess, r_hat=found.r_hat, mcse=table["sd"] / found.ess**0.5)

    def _marginals(self, level: float) -> pd.DataFrame:
        marginals = map(self.parameter, self.parameters)
        rows = [np.concatenate([m.mean(), m.sd(), *m.interval(level)]) for m in marginals]
        return pd.DataFrame(rows, self.parameters, ["mean", "sd", "lower", "upper"])

    def parameter(self, name: str) -> Predictive:
        return self._parameter(self.distribution, name)

    def prior_parameter(self, name: str) -> Predictive:
        return self._parameter(self.prior_distribution, name)

    def _parameter(self, distribution: ParameterDistribution, name: str) -> Predictive:
        if name not in self.parameters:
            raise InputError(
                f"There is no parameter '{name}'. There are {quoted(self.parameters)}."
            )
        with np.errstate(all="ignore"):
            return Predictive.of(distribution.parameter(name))

    @cached_property
    def prior_distribution(self) -> ParameterDistribution:
        with np.errstate(all="ignore"):
            rng = np.random.default_rng(self.seed)
            return prior_distribution(self.problem, self.prior, self.draw_count, rng)

    @cached_property
    def best_fit(self) -> ParameterDistribution:
        regression = self.problem.regression
        with np.errstate(all="ignore"):
            # The best fit of the complete rows alone, or without groups, answers another question.
            if not (self.distribution.run or regression.multilevel):
                return Draws(regression, estimate(self.problem)[None], "plug-in")
        best = np.median(self.distribution.theta, axis=0)
        # A new group's effect is still unknown, so it takes many components.
        copies = NEW_GROUPS if regression.terms else 1
        return Draws(regression, np.broadcast_to(best, (copies, len(best))), "plug-in")

    def prediction(
        self, new_rows: NewRows = None, distribution: ParameterDistribution | None = None
    ) -> Prediction:
        distribution = distribution or self.distribution
        if self.label is not None and issubclass(self.family, Labelled):
            yes_or_no = replace(distribution.regression, family=self.family.yes_or_no(self.label))
            distribution = replace(distribution, regression=yes_or_no)
        return Prediction(distribution, cases_of(self.problem, new_rows), self._predictors)

    def of_label(self, label: Hashable) -> "Posterior":
        """The same fit, whose predictions are a yes for this label and a no for any other."""
        names = list(map(level_name, self.problem.outcome.labels or ()))
        if not self.family.support.labelled:
            raise InputError("of_label is for the ordinal and the categorical family.")
        if level_name(label) not in names:
            raise InputError(f"There is no label '{label}'. There are {quoted(names, 30)}.")
        one = replace(self, label=names.index(level_name(label)))
        vars(one)["_predictors"] = self._predictors  # which may have been fitted at some cost
        return one

    @property
    def ordered(self) -> bool:
        """False where the predictions are labels without an order."""
        return self.label is not None or getattr(self.family, "ordered", True)

    def _values(self, prediction: Prediction) -> Predictive:
        labels = self.problem.outcome.labels
        if labels and self.label is not None:
            labels = (f"not {level_name(labels[self.label])}", labels[self.label])
        return replace(prediction.values(), labels=labels, ordered=self.ordered)

    def _in_order(self, new_rows: NewRows) -> Prediction:
        if not self.ordered:
            raise InputError(UNORDERED)
        return self.prediction(new_rows)

    def predict(self, new_rows: NewRows = None) -> Predictive:
        """A new value for each row, with all that is not known about the parameters."""
        return self._values(self.prediction(new_rows))

    def forecast(self, ahead: int | NewRows = 1) -> Forecast:
        raise InputError("A forecast needs a series in the formula, as in 'y ~ series(month)'.")

    def predict_prior(self, new_rows: NewRows = None, draws: int | None = None) -> Predictive:
        """The same before the data. Fewer `draws` give a rougher answer sooner."""
        source = replace(self, draw_count=draws) if draws else self
        return self._values(self.prediction(new_rows, source.prior_distribution))

    def plug_in(self, new_rows: NewRows = None) -> Predictive:
        """The same as if the best estimate were the truth."""
        return self._values(self.prediction(new_rows, self.best_fit))

    def predict_mean(self, new_rows: NewRows = None) -> Predictive:
        """The mean of all values like each row, as against one new value."""
        prediction = self._in_order(new_rows)
        if self.family.leads_with_median():
            return prediction.of(lambda family: family.mean())
        return prediction.typical()

    def predict_typical(self, new_rows: NewRows = None) -> Predictive:
        """As `predict_mean`, but the median for log-normal, exponential and Weibull outcomes."""
        return self._in_order(new_rows).typical()

    def chance_above(self, threshold: Numbers, new_rows: NewRows = None) -> Predictive:
        """The posterior of each row's chance of exceeding `threshold`."""
        at = np.asarray(threshold, dtype=float)
        return self._in_order(new_rows).of(lambda family: within_support(family, "sf", at), True)

    def compare(self, two_rows: NewRows) -> Comparison:
        return compare(self._in_order(two_rows))

    def loo(self, by: str | None = None) -> "HeldOut":
        """How well each row is predicted from all the others or, with `by`, from other groups."""
        from .checks import leave_one_out  # the checks are built on this class

        return leave_one_out(self, by)

    def group_effects(self, level: float = 0.95) -> pd.DataFrame:
        """Each group's departure from the common intercept and slopes, with its interval."""
        return group_effects(self.problem, self.distribution.theta, level)

    def group_averages(self, level: float = 0.95) -> pd.DataFrame:
        """Each group's raw average, and the model's average for the same rows."""
        with np.errstate(all="ignore"):
            return group_averages(self.completion, level)

    def share_between_groups(self, grouping: str | None = None) -> Predictive:
        """Of the variation that the predictors leave: between one grouping's groups, or any's."""
        with np.errstate(all="ignore"):
            return share_between(self.completion, grouping)

    @cached_property
    def fitted_rows(self) -> Prediction:
        """The table's own rows, with their blanks drawn without a look at the outcome."""
        return Prediction(self.distribution, Cases.fitted(self.problem), self._predictors)

    @cached_property
    def _predictors(self) -> PredictorModels:
        return PredictorModels(self.problem, self.distribution.run, self.seed)

    @cached_property
    def completion(self) -> Completion:
        return Completion(self.problem, self.prior, self.distribution, self.seed)

    def cell(self, row: Hashable, column: str) -> Predictive:
        """The distribution of one unseen cell of the fitted table."""
        position = self.problem.table.position(row)
        for skip in self.skips.withheld(self.applies):
            if skip.column == column and skip.rows[position]:
                raise InputError(skip.note(self.applies or {}))
        with np.errstate(all="ignore"):
            return one_cell(self.completion, row, column)

    @cached_property
    def skips(self) -> Skips:
        """Where a column is never seen for some kind of row."""
        with np.errstate(all="ignore"):
            return skips_of(self.problem)

    def applying(self, applies: Applies) -> "Posterior":
        """The same fit, told whether such a column applies to those rows."""
        self.skips.withheld(applies)
        return replace(self, applies=applies)

    def _cells(self, count: int, seed: list[int]) -> dict[str, Array]:
        with np.errstate(all="ignore"):
            draws = self.completion.draws(count, np.random.default_rng(seed))
        return self.skips.blanked(draws, self.applies)

    def cells(self, level: float = 0.95) -> pd.DataFrame:
        """Every unseen cell: its median and interval, or its likeliest label and probability."""
        draws = self._cells(self.completion.affordable, [self.seed])
        return summarise(self.problem.table, self.completion.columns, draws, level)

    def impute(self, m: int = 20, seed: int = 0) -> Imputed:
        """`m` completed copies of the table. Columns outside the model stay as they are."""
        check_count(m)
        check_seed(seed)
        columns, draws = self.completion.columns, self._cells(m, [self.seed, seed])
        tables = completed(self.problem.table.frame, columns, draws, m)
        if (cut := cut_short(self.problem)).any():
            for table in tables:
                keeping_records(
                    table, self.problem.table.frame, self.problem.model.formula.outcome, cut
                )
        model, unsized = self.problem.model, np.isnan(self.problem.outcome.size).any()
        left = f"'{model.formula.outcome}' stays blank where '{model.size}' is blank too."
        found = doubts(columns, draws, run.lagging if (run := self.distribution.run) else None)
        notes = [
            *self.notes,
            *[left] * int(unsized),
            *self.skips.notes(self.applies),
            *found.values(),
        ]
        return Imputed(tables, notes, found, self.skips.found)


@lru_cache(maxsize=8)
def chain_index(chains: int, length: int) -> pd.MultiIndex:
    return pd.MultiIndex.from_product([range(chains), range(length)], names=["chain", "draw"])
