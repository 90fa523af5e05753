"""A time column as a count of periods: its spacing, its seasons, and the times that come next."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import InputError
from ...tables import Table, as_table

YEAR, WORKING_YEAR = 365.25, 365.25 * 5 / 7
LAST_DAY = 2_932_000  # from 1970, in the year 9997
MOST_HARMONICS = 10
UNITS = {7: "week", 1: "day", 1 / 24: "hour", 1 / 1440: "minute", 1 / 86400: "second"}
MONTHS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}
DAY, MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")


@dataclass(frozen=True)
class Season:
    name: str
    length: float  # in periods
    harmonics: tuple[int, ...]

    @classmethod
    def of(cls, name: str, length: float, without: int = 0) -> "Season":
        """Every `without`-th harmonic is left to a shorter season, which has it already."""
        every = range(1, min(int(length / 2 + 1e-6), MOST_HARMONICS) + 1)
        return cls(name, length, tuple(j for j in every if not without or j % without))

    @property
    def waves(self) -> list[tuple[int, float]]:
        """Each column's harmonic and phase. At two periods a wave, the sine is always zero."""
        cosines = [(j, 0.0) for j in self.harmonics]
        return cosines + [(j, np.pi / 2) for j in self.harmonics if self.length - 2 * j > 1e-6]

    def columns(self, periods: Array) -> Array:
        harmonic, phase = np.transpose(self.waves)
        return np.cos(2 * np.pi * np.outer(periods / self.length % 1, harmonic) - phase)


@dataclass(frozen=True)
class Clock:
    """Times are counted in ticks: plain numbers, days, working days or calendar months."""

    column: str
    ticks: Literal["numbers", "days", "working days", "months"]
    step: float  # ticks in a period
    origin: float = 0.0  # the first time, in ticks
    day: int = 1  # of the month, where ticks are months; 31 for its last
    zone: object = None
    unit: str = "period"
    per_year: float = 1.0  # periods in a year or, without dates, in the stated season
    seasons: tuple[Season, ...] = ()

    @classmethod
    def learn(cls, table: Table, name: str, length: float | None, seen: Array) -> "Clock":
        """From all the times, with only the seasons that the `seen` rows are long enough for."""
        times = _wall_clock(table, name)
        if (blank := np.isnan(times)).any():
            table.refuse(name, blank, "it is blank, so the row has no place in time. Fill it in")
        distinct = np.unique(times)
        if len(np.unique(times[seen])) < 2:
            raise InputError(
                f"A series needs values at two different times at least, and '{name}' gives one. "
                "Add rows, or choose another column for the time."
            )
        if table.frame[name].dtype.kind == "M":
            clock = replace(_of_dates(name, distinct), zone=table.frame[name].dt.tz)
        else:
            clock = _of_numbers(name, distinct)
        clock = replace(clock, origin=float(clock._ticks(distinct[:1])[0]))
        if length is not None:
            stated = (Season.of(f"{length:g}-{clock.unit}", length),) * (length >= 2)
            return replace(clock, seasons=stated, per_year=max(clock.per_year, length))
        span = np.ptp(clock.periods(table)[seen]) + 1
        # A long season that has come round only once cannot be told from the level.
        kept = (s for s in clock.seasons if span >= s.length * (1 if s.length <= 24 else 1.5))
        return replace(clock, seasons=tuple(kept))

    @property
    def dated(self) -> bool:
        return self.ticks != "numbers"

    def _ticks(self, times: Array) -> Array:
        if self.ticks in ("numbers", "days"):
            return times
        days = np.floor(np.nan_to_num(times)).astype("datetime64[D]")
        if self.ticks == "months":
            return days.astype("datetime64[M]").astype(float) + 0 * times
        return np.busday_count(np.datetime64("1970-01-01"), days) + 0 * times

    def periods(self, table: Table) -> Array:
        """Each row's time, in periods from the first. It is NaN where blank."""
        times = _wall_clock(table, self.column)
        if (table.frame[self.column].dtype.kind == "M") != self.dated and np.isfinite(times).any():
            raise InputError(f"'{self.column}' must hold dates in both the data and the new rows.")
        periods = (self._ticks(times) - self.origin) / self.step
        # Times such as 1959.083 were rounded when they were written.
        return np.where(np.abs(periods - periods.round()) < 0.02, periods.round(), periods)

    def times(self, periods: Array) -> pd.Index:
        """The inverse of `periods`."""
        ticks = self.origin + self.step * np.asarray(periods, dtype=float)
        if not self.dated:
            whole = (ticks % 1 == 0).all() and np.abs(ticks).max(initial=0) < 2**53
            return pd.Index(ticks.astype(int) if whole else ticks, name=self.column)
        if ticks.max(initial=0) * {"months": 30.5, "days": 1}.get(self.ticks, 1.4) > LAST_DAY:
            raise InputError("The forecast would run past the year 9999. Ask for fewer periods.")
        if self.ticks == "days":
            moments = np.round(ticks * 86400).astype("datetime64[s]")
        elif self.ticks == "months":
            months = ticks.round().astype("datetime64[M]")
            ends = (months + MONTH).astype("datetime64[D]") - DAY
            moments = np.minimum(months.astype("datetime64[D]") + (self.day - 1) * DAY, ends)
        else:
            moments = np.busday_offset(np.datetime64("1970-01-01"), ticks.round().astype(int))
        times = pd.DatetimeIndex(moments.astype("datetime64[s]"), name=self.column)
        summer = np.ones(len(times), dtype=bool)
        return times.tz_localize(self.zone, ambiguous=summer, nonexistent="shift_forward")


def with_dates(table: Table, name: str) -> Table:
    """Times may be text, pandas' periods, or digits: from 202012 to 202101 is one month."""
    column = table.column(name)
    if not table.is_numeric(name):
        return as_table(table, [name], date_columns=[name])
    if column.dtype.kind not in "iuf" or (column % 1 != 0).any() or (column // 100).nunique() < 2:
        return table
    for digits, form in ((6, "%Y%m"), (8, "%Y%m%d")):
        if (column // 10 ** (digits - 4)).between(1800, 2200).all():
            dates = pd.to_datetime(column.astype(int).astype(str), format=form, errors="coerce")
            if dates.notna().all():
                return replace(table, frame=table.frame.assign(**{name: dates}))
    return table


def _wall_clock(table: Table, name: str) -> Array:
    """People keep their hours when the clocks change, so seasons follow local time."""
    column = table.column(name)
    if column.dtype.kind == "M" and column.dt.tz is not None:
        table = Table(column.dt.tz_localize(None).to_frame())
    return table.numbers(name)


def _spacing(distinct: Array) -> float:
    """The step of the grid that the times lie on, or else their usual gap."""
    gaps = np.diff(distinct)
    short = np.quantile(gaps, 0.2, method="lower")
    steps = np.round(gaps / short)
    fits = (np.abs(gaps / short - steps) < 0.05 * np.sqrt(steps)) & (steps > 0)
    if fits.mean() < 0.9:
        return float(np.median(gaps))
    return float(gaps[fits].sum() / steps[fits].sum())


def _of_numbers(name: str, distinct: Array) -> Clock:
    step = _spacing(distinct)
    if (distinct % 1 == 0).all():
        step = max(round(step), 1)
    if distinct[0] >= 1000 and distinct[-1] <= 2200:  # years, perhaps with fractions
        if step == 1 and (distinct[0] >= 1700 or "year" in name.casefold()):
            return Clock(name, "numbers", 1, unit="year")
        for months in (1, 3, 6):
            if abs(12 * step / months - 1) < 0.02:
                return replace(_of_months(name, months, 1), ticks="numbers", step=months / 12)
    return Clock(name, "numbers", step)


def _of_months(name: str, step: int, day: int) -> Clock:
    seasons = (Season.of("yearly", 12 / step),) * (step <= 6)
    unit, per_year = MONTHS.get(step, "period"), max(12 / step, 1)
    return Clock(name, "months", step, day=day, unit=unit, per_year=per_year, seasons=seasons)


def _of_dates(name: str, distinct: Array) -> Clock:
    days = np.floor(distinct).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    into, left = (days - months).astype(int), (months + MONTH - days).astype(int)
    four_weekly = (np.diff(distinct) == 28).all() and len(days) > 2
    # The first or last working day of a month wanders by a few days.
    if np.diff(months).astype(int).min() > 0 and not four_weekly:
        step = max(round(_spacing(months.astype(float))), 1)
        if left.max() <= 4 and (np.ptp(into) or left.max() == 1):
            return _of_months(name, step, 31)
        if np.ptp(into) <= 4:
            return _of_months(name, step, int(np.bincount(into).argmax()) + 1)
    seconds = np.round(distinct * 86400)
    grain = 86400 if _spacing(distinct) > 0.9 else 1
    length = max(
        round(_spacing(seconds if np.diff(seconds).all() else distinct * 86400) / grain), 1
    )
    length_in_days = length * grain / 86400
    if length_in_days == 1 and np.is_busday(days).all() and np.ptp(distinct) >= 7:
        seasons = [Season.of("weekly", 5), Season.of("yearly", WORKING_YEAR)]
        return Clock(name, "working days", 1, 0, 1, None, "working day", WORKING_YEAR, (*seasons,))
    seasons = [
        Season.of(called, days_long / length_in_days, 7 * (days_long == 7 and length_in_days < 0.5))
        for called, days_long in {"daily": 1, "weekly": 7, "yearly": YEAR}.items()
        if days_long / length_in_days >= 2
    ]
    unit, per_year = UNITS.get(length_in_days, "period"), max(YEAR / length_in_days, 1)
    return Clock(name, "days", length_in_days, unit=unit, per_year=per_year, seasons=(*seasons,))
