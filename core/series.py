"""What `fit` returns for a formula with a series: a Posterior whose rows follow one another."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from .arrays import Array, Generator
from .errors import InputError, check_seed, quoted
from .filling.copies import Imputed, check_count, completed
from .inference.parameters import ParameterDistribution
from .inference.series.fitted import SeriesDistribution
from .inference.series.priors import resolve_series_prior
from .models.cases import Cases, read_cases, recently
from .models.formula import Formula
from .models.model import Model
from .models.problem import Problem, prepare
from .models.terms.series import SeriesTerm
from .models.variables import outside_domain
from .posterior import NewRows, Posterior
from .prediction import series_parts
from .prediction.cells import as_recorded, summarise
from .prediction.series import SeriesRows
from .predictive import Predictive, Sample
from .predictive.forecast import Forecast
from .priors import Prior
from .tables import Table, read_like

MOST_PERIODS, FEW_SETTINGS, TREND_ROWS = 5000, 15, 1500


@dataclass(frozen=True, eq=False, repr=False)
class SeriesPosterior(Posterior):
    distribution: SeriesDistribution
    _of_predictors: dict[str, "SeriesPosterior"] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: Problem, prior: Prior | str | None, draws: int, seed: int) -> Self:
        with np.errstate(all="ignore"):
            resolved, notes = resolve_series_prior(problem, prior)
            fitted = SeriesDistribution.after(problem, resolved, np.random.default_rng(seed))
        return cls(problem, resolved, fitted, draws, seed, tuple(notes))

    @property
    def term(self) -> SeriesTerm:
        return self.distribution.space.term

    @cached_property
    def times(self) -> pd.Index:
        """Of the table's rows."""
        return pd.Index(self.problem.table.frame[self.term.clock.column])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        fitted, notes = self.distribution, [*self.problem.notes, *self.prior_notes]
        notes += self.term.notes(int((self.problem.outcome.seen & ~self.problem.complete).sum()))
        space, outcome = fitted.space, self.problem.model.formula.outcome
        if space.limits[0] == 0 and not self.family.support.positive:
            notes.append(f"'{outcome}' is never below zero, so neither is its forecast.")
        if fitted.learnt_from:
            notes.append(
                f"How fast the series changes was learnt from its last {fitted.learnt_from:,} "
                "values. Its level, seasons and slopes were learnt from them all."
            )
        if fitted.effective_size < FEW_SETTINGS:
            notes.append(
                "Few of the ways tried for how fast the series changes fit it well, so the "
                "intervals may be somewhat too narrow. Another seed will show by how much."
            )
        return tuple(notes)

    @cached_property
    def draws(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.seed)
        with np.errstate(all="ignore"):
            found = series_parts.parameters(self.distribution, self.draw_count, rng)
        levels = [range(1), range(self.draw_count)]
        return pd.DataFrame(found, pd.MultiIndex.from_product(levels, names=["chain", "draw"]))

    @property
    def parameters(self) -> list[str]:
        return list(self.draws.columns)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """`ess` is that of the weighted settings of the scales, which all the draws rest on."""
        table = self._marginals(level)
        if self.exact:
            return table
        size = self.distribution.effective_size
        return table.assign(ess=size, mcse=table["sd"] / size**0.5)

    def parameter(self, name: str) -> Predictive:
        if name not in self.parameters:
            raise InputError(
                f"There is no parameter '{name}'. There are {quoted(self.parameters)}."
            )
        return Predictive.of(Sample(self.draws[[name]].to_numpy()))

    def future_rows(self, periods: int, given: Mapping[str, Any] | None = None) -> Table:
        """The times after the last value, with what `given` or the table's own rows say of them."""
        if isinstance(periods, bool) or not 1 <= periods <= MOST_PERIODS:
            raise InputError(f"A forecast is for 1 to {MOST_PERIODS:,} periods, not {periods}.")
        term, table, model = self.term, self.problem.table, self.problem.model
        ahead, names = term.last + np.arange(1, periods + 1), list(model.asked_of_new_rows)
        known = table.frame[names].set_axis(term.periods.round(6))
        rows = known[~known.index.duplicated()].reindex(ahead.round(6)).reset_index(drop=True)
        rows[term.clock.column] = term.clock.times(ahead)
        for name, value in (given or {}).items():
            rows[name] = rows[name].astype(object).where(rows[name].notna(), value).infer_objects()
        return Table(rows)

    def forecast(self, ahead: int | NewRows = 1) -> Forecast:
        """So many periods after the last value, or the next periods with these predictors.

        Rows that hold the time column are for those times instead.
        """
        return self._forecast(self.distribution, ahead)

    def predict(self, new_rows: NewRows = None) -> Forecast:
        return self.forecast(1 if new_rows is None else new_rows)

    def plug_in(self, new_rows: int | NewRows = None) -> Forecast:
        return self._forecast(self.distribution.plug_in, 1 if new_rows is None else new_rows)

    def _forecast(self, fitted: SeriesDistribution, ahead: int | NewRows) -> Forecast:
        if isinstance(ahead, Table):  # which cannot change, and so is its own key
            cases, periods, times = recently(self.problem, ahead, lambda: self._asked(ahead))
        else:
            cases, periods, times = self._asked(ahead)
        return self._rows(cases, periods, fitted).forecast(times)

    def _asked(self, ahead: int | NewRows) -> tuple[Cases, Array, pd.Index]:
        """The rows to forecast, with their periods and their times."""
        model, clock = self.problem.model, self.term.clock
        if isinstance(ahead, Integral):
            table = self.future_rows(int(ahead))
            if model.size and table.frame[model.size].isna().any():
                raise InputError(
                    f"'{model.size}' is the {self.family.sized_by} to forecast for, so give rows "
                    "that hold it, one for each period."
                )
        elif isinstance(ahead, Table | pd.DataFrame | dict):
            table = read_like(ahead, self.problem.table, model.asked_of_new_rows)
            coming = self.future_rows(1 if clock.column in table.frame else len(table)).frame
            absent = coming.drop(columns=[*table.frame.columns, model.size], errors="ignore")
            if clock.column in table.frame:
                absent = absent[:0].reindex(range(len(table)))
            table = replace(table, frame=table.frame.assign(**absent.set_axis(table.frame.index)))
        else:
            raise InputError(f"Give a whole number of periods, or rows, not {ahead!r}.")
        cases = read_cases(self.problem, table)
        return cases, clock.periods(cases.table), pd.Index(table.frame[clock.column])

    def _rows(
        self, cases: Cases, periods: Array, fitted: SeriesDistribution | None = None
    ) -> SeriesRows:
        def fill(name: str, rows: Array, count: int, rng: Generator) -> Array:
            return self._predictor_paths(name, periods[rows], count, rng)

        return SeriesRows(
            fitted or self.distribution, cases, periods, fill, self.seed, self.draw_count
        )

    def _predictor_paths(self, name: str, periods: Array, count: int, rng: Generator) -> Array:
        """A number follows a series of its own. Labels and switches come as often as they have."""
        values = self.problem.values[name]
        seen = values[~np.isnan(values)]
        if name in self.problem.levels or len(np.unique(seen)) <= 2:
            return rng.choice(seen, (count, len(periods)))
        factors = [factor for factor in self.problem.factors if factor.column == name]
        if name not in self._of_predictors:
            if name == self.term.clock.column or self.problem.table.frame[name].dtype.kind == "M":
                raise InputError(f"'{name}' is a time, so give it for each row to forecast.")
            logged = any(outside_domain(factor, np.zeros(1))[0] for factor in factors)
            formula = Formula(name, series=self.problem.model.formula.series)
            model = Model(formula, "lognormal" if logged else "normal")
            table = replace(self.problem.table, bounds={})
            self._of_predictors[name] = self.of(prepare(table, model), None, 1000, self.seed)
        own, blank = self._of_predictors[name], Table(pd.DataFrame(index=range(len(periods))))
        rows = own._rows(Cases(blank, {}, np.ones(len(periods)), {}, {}), periods)
        return rows.forecast(pd.Index(periods)).sample(count, rng)

    def _own_rows(self, positions: Array) -> SeriesRows:
        problem = self.problem
        values = {name: column[positions] for name, column in problem.values.items()}
        size = problem.outcome.size[positions]
        unsized = np.flatnonzero(np.isnan(size)).tolist()
        refused = dict.fromkeys(unsized, f"'{problem.model.size}' is blank. Fill it in.")
        cases = Cases(problem.table.take(positions), values, size, refused, {})
        return self._rows(cases, self.term.periods[positions])

    def parts(self, level: float = 0.95, most: int = 5000) -> pd.DataFrame:
        """The trend, cycle, seasons, predictors and noise at each of the `most` latest rows."""
        rows = np.argsort(self.term.periods, kind="stable")[-most:]
        own = self._own_rows(rows)
        with np.errstate(all="ignore"):
            return series_parts.parts(own, self.times[rows], level, rows)

    def trend(self, level: float = 0.95, most: int = TREND_ROWS) -> pd.DataFrame:
        """That part alone, by time, for the latest rows up to the last value."""
        return self._trend.band(self.distribution.weights, level, slice(-most, None))

    @cached_property
    def _trend(self) -> series_parts.Trend:
        times = self.term.periods
        rows = np.argsort(times, kind="stable")[: (times <= self.term.last).sum()][-TREND_ROWS:]
        with np.errstate(all="ignore"):
            return series_parts.Trend.of(self._own_rows(rows), self.times[rows])

    def chances(self) -> dict[str, float]:
        """Of a trend, a cycle and each other thing that the series may or may not have."""
        return series_parts.chances(self.distribution)

    def blanks(self) -> Forecast:
        """Each blank of the outcome, seen from both sides, in the table's order."""
        rows = self.problem.shown_outcome.positions
        return self._own_rows(rows).forecast(self.times[rows])

    def cell(self, row: Hashable, column: str) -> Predictive:
        table, at = self.problem.table, np.array([self.problem.table.position(row)])
        if column != self.problem.model.formula.outcome:
            raise InputError(
                f"A series fills the blanks of its outcome only, and not of '{column}'."
            )
        if self.problem.outcome.seen[at[0]]:
            table.refuse(
                column, np.arange(len(table)) == at, "this cell was seen. Pick an unseen one"
            )
        found = self._own_rows(at).forecast(self.times[at])
        found.require_answers()
        return as_recorded(found, self.problem.shown_outcome, int(at[0]), self.seed)

    def _filled(self, count: int | None, seed: int) -> tuple[dict[str, Any], dict[str, Array]]:
        column = self.problem.shown_outcome
        if not len(rows := column.positions):
            return {}, {}
        own, rng = self._own_rows(rows), np.random.default_rng([self.seed, seed])
        count = count or (own.affordable if len(own.order) else 1)
        values = own.forecast(self.times[rows]).sample(count, rng)
        return {column.name: column}, {
            column.name: column.tidy(values, column.lower[rows], column.upper[rows])
        }

    def cells(self, level: float = 0.95) -> pd.DataFrame:
        return summarise(self.problem.table, *self._filled(None, 0), level)

    def impute(self, m: int = 20, seed: int = 0) -> Imputed:
        check_count(m)
        check_seed(seed)
        left = ["Blank predictors stay blank."] * (not self.problem.complete.all())
        tables = completed(self.problem.table.frame, *self._filled(m, seed), m)
        return Imputed(tables, [*self.notes, *left])

    def loo(self, by: str | None = None) -> NoReturn:
        raise InputError(
            "Leaving one row out lets its neighbours give it away, so it is no check of a "
            "forecast. Use `backtest_series` from unseen.core.checks."
        )

    @property
    def prior_distribution(self) -> ParameterDistribution:
        raise InputError("A series' prior says nothing of its level, so it predicts nothing alone.")

    @property
    def best_fit(self) -> ParameterDistribution:
        return self.distribution.plug_in

    def prediction(self, *_: object, **__: object) -> NoReturn:
        self.distribution.refuse()

    @property
    def fitted_rows(self) -> NoReturn:
        self.distribution.refuse()
