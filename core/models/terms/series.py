"""A series: what a formula's `series(time)` or `walk(time)` knows of the table."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array
from ...errors import InputError, listed, quoted
from ...families import Family
from ...tables import Table
from ..formula import INTERCEPT
from ..model import Model
from ..outcome import Outcome
from ..variables import Values, any_blank
from .clock import Clock

NORMAL_FAMILIES = ("normal", "lognormal", "student_t")
SERIES_FAMILIES = (*NORMAL_FAMILIES, "poisson", "negative_binomial", "binomial", "gamma")
MOST_ROWS, MOST_SLOPES = 200_000, 40
NOT_FOR_A_SERIES = (
    "This takes each row for independent of the others, which those of a series are not. "
    "Use `forecast` and `predict`, and check them with `backtest_series`."
)


@dataclass(frozen=True, eq=False)
class SeriesTerm:
    """Its effects are never all held at once, as a `Term`'s are: a filter integrates them out."""

    clock: Clock
    walk: bool  # the textbook random walk with drift, and nothing else
    periods: Array  # of each row
    order: Array  # the rows that are learnt from, earliest first

    @classmethod
    def learn(
        cls, table: Table, model: Model, outcome: Outcome, values: Values, slopes: int
    ) -> Self:
        assert model.formula.series
        stated, seen = model.formula.series, outcome.informative & ~any_blank(values, len(table))
        if len(table) > MOST_ROWS or slopes > MOST_SLOPES:
            raise InputError(
                f"A series may have {MOST_ROWS:,} rows and {MOST_SLOPES} slopes, and this one has "
                f"{len(table):,} and {slopes}. Add the rows up to longer periods, or use fewer."
            )
        if outcome.censored.any():
            reason = "a series cannot use a value that is known only by its limits. Give a number"
            table.refuse(model.formula.outcome, outcome.censored, f"{reason}, or leave it blank")
        clock = Clock.learn(table, stated.column, 1 if stated.walk else stated.season, seen)
        periods, rows = clock.periods(table), np.flatnonzero(seen)
        # Rows that share a time go by their value, so that the table's order changes nothing.
        order = rows[np.lexsort((outcome.lower[rows], periods[rows]))]
        if stated.walk and (again := order[1:][np.diff(periods[order]) == 0]).size:
            reason = "a random walk has one value at a time, and this time comes twice. Remove one"
            table.refuse(stated.column, np.isin(np.arange(len(table)), again), reason)
        return cls(clock, stated.walk, periods, order)

    @property
    def last(self) -> float:
        """The period of the latest value."""
        return float(self.periods[self.order[-1]])

    def waves(self, periods: Array) -> Array:
        columns = (season.columns(periods) for season in self.clock.seasons)
        return np.hstack([np.zeros((len(periods), 0)), *columns])

    def notes(self, lacking: int) -> list[str]:
        """`lacking` rows have an outcome, but a blank predictor."""
        clock, gaps = self.clock, np.diff(self.periods[self.order])
        length = f"{clock.step:g} {'' if clock.ticks == 'numbers' else clock.ticks}".strip()
        told = f"'{clock.column}' goes by the {clock.unit}"
        if clock.unit == "period":
            told = f"A period of '{clock.column}' is {length}"
        if clock.seasons:
            told += f", and a {listed([s.name for s in clock.seasons])} pattern is allowed for"
        notes = [f"{told}."] * bool(clock.seasons or clock.unit not in clock.column.casefold())
        if shared := int((gaps == 0).sum()):
            notes.append(
                f"{shared:,} rows share their time with another. They count as repeated measures "
                "of one series, and the forecast is of one such row, not of their total."
            )
        if lacking:
            notes.append(f"{lacking:,} rows have a blank predictor, so the fit passes over them.")
        return notes


def check_combination(model: Model, family: type[Family]) -> None:
    """Refuses what a series cannot be fitted with."""
    formula = model.formula
    assert formula.series
    suited = NORMAL_FAMILIES[:2] if formula.series.walk else SERIES_FAMILIES
    if family.name not in suited:
        raise InputError(
            f"{formula.series} cannot be fitted in the {family.name} family. "
            f"It can in {quoted(suited)}."
        )
    unbuilt = {
        "groups. Fit each group's series by itself": formula.groups,
        "auxiliary columns. Make them predictors, or leave them out": model.auxiliary,
        "blanks that are not at random. Leave that out": model.not_at_random,
        "candidate values. Leave them out": model.candidates,
        "s(). Use poly() in its place": any(f.smooth for term in formula.terms for f in term),
        "terms for the spread. Leave them out": formula.spread,
        "counts of rows. Leave them out": model.weights,
        "late entry. Leave it out": model.entry,
        "'- 1', since its level is the intercept": INTERCEPT not in formula.terms,
    }
    for what in (what for what, present in unbuilt.items() if present):
        raise InputError(f"A series cannot be fitted with {what}.")
