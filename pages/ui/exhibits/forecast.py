"""What comes next in a series: the fan, and the questions about its whole path."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core import Array, Normal, ParameterPrior, SeriesPosterior, Table
from core.predictive import Forecast

from ..charts import fan
from ..charts.base import ANSWER_HEIGHT, OTHER, PLUG_IN, POSTERIOR, PRIOR, TRUTH, area, figure, line
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, counted, date, number, percent, share, short, span

SHOWN_PATHS, SHOWN_ROWS = 4, (400, 1500)
SUMMARIES = {"total": "Total", "maximum": "Highest", "minimum": "Lowest"}


def fitted_series(fit: Fit) -> SeriesPosterior:
    assert isinstance(fit.posterior, SeriesPosterior)
    return fit.posterior


def when(fit: Fit, time: Any) -> str:
    """A time, as finely as the series goes."""
    clock = fitted_series(fit).term.clock
    if not clock.dated:
        return f"{time:.10g}" if clock.unit == "year" else f"'{clock.column}' {time:.7g}"
    forms = {"month": f"{time:%B} {time.year}", "quarter": f"{time.year} Q{time.quarter}"}
    return (forms | {"year": str(time.year)}).get(clock.unit) or date(time)


def periods(fit: Fit, count: int) -> str:
    unit = fitted_series(fit).term.clock.unit
    return counted(count, unit, f"{unit}s")


def chance(value: float) -> str:
    """A small risk keeps two digits."""
    if 0.0001 <= value < 0.1:
        return f"{100 * value:.{1 + (value < 0.01)}f}%"
    return "under 0.01%" if value < 0.0001 else percent(value)


def seen(fit: Fit, most: int) -> tuple[Array, Array]:
    """The latest rows, up to the last value. A blank is NaN."""
    series = fitted_series(fit)
    times, outcome = series.term.periods, series.problem.outcome
    rows = np.argsort(times, kind="stable")[: (times <= series.term.last).sum()][-most:]
    return fan.along(series.times[rows]), np.where(outcome.seen, outcome.lower, np.nan)[rows]


@dataclass(frozen=True, eq=False)
class Outlook:
    """A fit's forecast for the periods that are asked about."""

    fit: Fit
    rows: Table
    given: Mapping[str, Any]  # what the user holds each future predictor at

    @cached_property
    def future(self) -> Forecast:
        def forecast() -> Forecast:
            future = self.fit.posterior.forecast(self.rows)
            future.require_answers()
            return future

        return self.fit.memory.recall("forecast", (self.fit.key, self.rows.digest), forecast)

    @cached_property
    def points(self) -> Array:
        """The medians, the lowers and the uppers."""
        level, key = self.fit.level, (self.fit.key, self.rows.digest, self.fit.level)
        tails = np.array([[1], [1 - level], [1 + level]]) / 2
        return self.fit.memory.recall("fan", key, lambda: self.future.ppf(tails))

    def time(self, row: int) -> str:
        return when(self.fit, self.future.times[row])

    def value(self, row: int) -> str:
        median, lower, upper = self.points[:, row]
        return short(median) if self.future.discrete else number(median, upper - lower)

    def span(self, row: int) -> str:
        return span(self.points[1, row], self.points[2, row], self.future.discrete)

    def next_period(self, unit: str = "") -> str:
        future, held = self.future, share(self.fit.level)
        if future.labels:
            yes = bold(percent(future.sf(0)[0]))
            return f"For {self.time(0)}, the chance of '{future.labels[1]}' is {yes}."
        if future.discrete:
            held = f"{short(min(np.floor(1000 * future.between(*self.points[1:])[0]) / 10, 99.9))}%"
        return (
            f"For {self.time(0)}, expect {bold(self.value(0))}{unit}; {bold(self.span(0))} with "
            f"{held} probability."
        )

    def headline(self) -> str:
        if len(self.future) == 1 or self.future.labels:
            return self.next_period()
        return f"{self.next_period()} For {self.time(-1)}, {self.value(-1)}; {self.span(-1)}."


def answer(
    outlook: Outlook,
    sentence: str,
    lines: Mapping[str, float] | None = None,
    plug_in: bool = False,
    log: bool = False,
) -> Exhibit:
    fit, future, lines = outlook.fit, outlook.future, lines or {}
    x, y = seen(fit, int(np.clip(5 * len(future), *SHOWN_ROWS)))
    ahead, points = fan.along(future.times), outlook.points
    if future.labels:
        points = np.tile(future.sf(0), (3, 1))
    traces = [fan.history(x, y, future.discrete)]
    if len(future) > 1 and not future.labels:
        traces.append(area(ahead, points[1], points[2], POSTERIOR, f"{share(fit.level)} interval"))
        traces.append(fan.strands(ahead, future.sample(SHOWN_PATHS), POSTERIOR, "Possible paths"))
    traces += fan.band(ahead, points, "Chance" if future.labels else "Forecast")[-1:]
    # Whole numbers hide what the prior does, which is to steady the rate behind them.
    if future.discrete and not (future.labels or fit.problem.model.size):
        rate = fitted_series(fit).trend(fit.level, len(x))
        plain = not (fit.problem.values or fitted_series(fit).term.clock.seasons)
        called = "The rate" if plain else "The trend"
        traces += fan.band(fan.along(rate.index), rate.to_numpy().T, called, OTHER)
    if plug_in:
        ends = np.array(fit.posterior.plug_in(outlook.rows).interval(fit.level))
        traces.append(fan.strands(ahead, ends, PLUG_IN, "Plug-in interval"))
        traces[-1]["line"] = {"color": PLUG_IN, "dash": "dash", "width": 2}
    if isinstance(prior := fit.posterior.prior, Mapping) and "drift" in prior:
        traces.append(
            line(ahead, _growing(fit, y, prior["drift"], len(ahead)), PRIOR, "The prior's growth")
        )
    for name, height in lines.items():
        traces.append(line([x[0], ahead[-1]], [height] * 2, TRUTH, name, width=1.5))
    shown = np.concatenate([y, points.ravel(), [*lines.values()]])
    shown = np.log10(shown[shown > 0]) if log else shown
    low, high = float(np.nanmin(shown)), float(np.nanmax(shown))
    room = 0.08 * (high - low) or 1
    wanted = (0.0 if future.discrete or (0 <= low < room and not log) else low - room), high + room
    axis: dict[str, Any] = {"range": fit.axes.hold(("fan", log), (low, high), wanted)}
    if log:
        axis |= {"type": "log", "dtick": "D2" if high - low < 5 else None, "tickformat": ",~r"}
        axis |= {"minorloglabels": "complete"}
    title = capital(fit.words.outcome)
    return Exhibit(sentence, figure(traces, time_title(fit), title, None, axis, ANSWER_HEIGHT))


def _growing(fit: Fit, values: Array, drift: ParameterPrior, periods: int) -> Array:
    """From the last value, as the prior's guess at a random walk's drift would have it."""
    assert isinstance(drift, Normal)
    last, change = values[~np.isnan(values)][-1], drift.mean * np.arange(1, periods + 1)
    return last * np.exp(change) if fit.posterior.family.support.positive else last + change


def time_title(fit: Fit) -> str:
    column = fitted_series(fit).term.clock.column
    return column if fit.source.own else capital(column)


def whole_path(outlook: Outlook, summary: str) -> Exhibit:
    fit, found = outlook.fit, getattr(outlook.future, summary)()
    called, median = SUMMARIES[summary], found.median()[0]
    width = np.ptp(found.interval(fit.level))
    sentence = (
        f"Over the next {periods(fit, len(outlook.future))}, the {called.lower()} is about "
        f"{bold(short(median) if found.discrete else number(median, width))}; {fit.range(found)}."
    )
    note = "This comes from whole paths, since a high value tends to be followed by another."
    return Exhibit(sentence, fit.chart("path", [Layer(called, found)], called), notes=(note,))


def crossing(outlook: Outlook, height: float, falling: bool, plug_in: bool = False) -> Exhibit:
    def by_then(future: Forecast) -> Array:
        return (future.chance_of_falling_to if falling else future.chance_of_rising_to)(height)

    fit, x, chances = outlook.fit, fan.along(outlook.future.times), by_then(outlook.future)
    what = f"{short(height)} or {'less' if falling else 'more'}"
    sentence = (
        f"The chance of {what} at some time by {outlook.time(-1)} is {bold(chance(chances[-1]))}."
    )
    look = {"mode": "markers"} if len(x) == 1 else {}
    traces = [line(x, chances, POSTERIOR, "Bayesian") | {"showlegend": plug_in} | look]
    if plug_in:
        other = by_then(fitted_series(fit).plug_in(outlook.rows))
        traces.append(line(x, other, PLUG_IN, "Plug-in") | look)
        sentence += f" The plug-in says {chance(other[-1])}."
    axis = {"tickformat": ".3~%", "range": [0, min(fit.axes.top("crossing", chances[-1]), 1.02)]}
    return Exhibit(sentence, figure(traces, time_title(fit), "Chance by then", None, axis))


def table(outlook: Outlook) -> Exhibit:
    fit, rows, level = outlook.fit, range(len(outlook.future)), share(outlook.fit.level)
    times = [outlook.time(row).removeprefix(f"'{outlook.future.times.name}' ") for row in rows]
    shown = {"Time": times, "Forecast": map(outlook.value, rows)}
    shown[f"{level} interval"] = map(outlook.span, rows)
    sentence = f"The median of {fit.words.outcome} for each period, with its {level} interval."
    return Exhibit(sentence, table=pd.DataFrame({k: list(v) for k, v in shown.items()}))
