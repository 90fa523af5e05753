"""Which column is the time, which series of several is shown, and how far to look ahead."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core import Subset, Table
from core.choice import is_calendar, is_clock, names_a_time
from core.exports import MOST_SERIES, Origin, series_names
from core.models import Formula, Model, Problem, Series, filtered, main_effects

from ..page import Page
from ..state.source import Source
from .case import describe_case

TIME, SEASON, EACH, WHICH = "time", "season", "each", "which"
ROW = "row number"
HORIZONS = {"quarter": 8, "month": 24, "week": 26, "day": 28, "working day": 20, "hour": 48}
SEASONS = (2, 3, 4, 5, 6, 7, 12, 13, 24, 52, 365)


def likely_times(page: Page, table: Table) -> list[str]:
    """The likeliest first. Where no column is plainly the time, that is the rows' own order."""

    def rank() -> list[str]:
        numeric = [name for name in table.frame if table.is_numeric(name) and name != ROW]
        named = [n for n in numeric if names_a_time(n) and table.frame[n].notna().all()]
        named = [name for name in numeric if table.frame[name].dtype.kind == "M"] + named
        named.sort(key=lambda name: (not is_clock(table, name), not is_calendar(table, name)))
        if len(named) > 1 and not is_clock(table, named[0]) and _rise_together(table, named):
            named.insert(0, ROW)
        rising = [name for name in numeric if (table.frame[name].diff()[1:] != 0).all()]
        rising = [name for name in rising if table.frame[name].is_monotonic_increasing]
        return list(dict.fromkeys([*named, *rising[: len(numeric) - 1], ROW, *numeric]))

    return page.memory.recall("times", table.digest, rank)


def _rise_together(table: Table, names: list[str]) -> bool:
    """As a year and a month do, neither of which is the time by itself."""
    if table.frame[names[0]].dtype.kind == "M":
        return False
    orders = (pd.MultiIndex.from_frame(table.frame[order]) for order in (names, names[::-1]))
    return any(times.is_monotonic_increasing and times.is_unique for times in orders)


def numbered(page: Page, source: Source) -> Source:
    """With a column that counts the rows, to stand for the time."""
    frame = source.table.frame
    if ROW in frame:
        return source

    def number() -> Source:
        table = replace(source.table, frame=frame.assign(**{ROW: np.arange(len(frame)) + 1}))
        return Source(Origin("text", source.name), table)

    return page.memory.recall("numbered", source.table.digest, number)


def pick_time(page: Page, table: Table, outcome: str) -> str:
    timed = [name for name in likely_times(page, table) if name != outcome]
    options = {"": "None", **{name: name for name in timed}}
    return page.settings.choice("Over time", TIME, options, kind="list")


def pick_season(page: Page, table: Table, time: str) -> Series:
    if table.frame[time].dtype.kind == "M":
        return Series(time)
    options = {"": "None", **{str(length): f"{length} periods" for length in SEASONS}}
    length = page.settings.choice("A pattern repeats every", SEASON, options, "", "list", 240)
    return Series(time, float(length) if length else None)


def pick_each(page: Page, table: Table, time: str, model: Model) -> str:
    """Where times repeat, a column that tells the repeats apart names the series."""

    def find() -> tuple[list[str], str]:
        frame, taken = filtered(table, model.where)[0].frame, model.columns
        counts = frame[[name for name in frame if name not in (*taken, time)]].nunique()
        names = list(counts[(counts > 1) & (counts <= min(MOST_SERIES, len(frame) / 2))].index)
        if not frame[time].duplicated().any():
            return names, ""
        apart = (name for name in names if not frame.duplicated([name, time]).any())
        return names, min(apart, key=counts.get, default="")

    names, first = page.memory.recall("each", (table.digest, time, model), find)
    options = {"": "None", **{name: name for name in names}}
    return page.settings.choice("One series for each", EACH, options, first, "list")


def pick_subset(page: Page, table: Table, model: Model) -> Subset | None:
    if not (column := page.settings.used.get(EACH)):
        return None
    table.require_settled([column])
    key = table.digest, column, model.where
    names = page.memory.recall("names", key, lambda: series_names(table, column, model.where))
    label = f"Which '{column}'"
    return Subset(column, page.settings.choice(label, WHICH, names, kind="list", width=240))


def pick_horizon(page: Page, problem: Problem, first: int | None = None) -> int:
    assert problem.series
    clock, known = problem.series.clock, len(problem.series.order)
    usual = HORIZONS.get(clock.unit, max([10, *(round(2 * s.length) for s in clock.seasons)]))
    first = first or min(usual, max(known // 2, 3))
    label = f"{clock.unit.capitalize()}s ahead"
    return page.settings.count(
        label, "ask.horizon", first, 1, max(2 * first, usual), limits=(1, 1000)
    )


def pick_given(page: Page, problem: Problem) -> dict[str, Any]:
    """A predictor's future is unknown, unless the table's last rows or these controls give it."""
    model, held = problem.model, []
    if model.formula.predictors:
        label, nothing = "Hold at a value in the future", "Nothing"
        more: dict[str, Any] = {"placeholder": nothing, "width": 260}
        held = page.settings.several(label, "case.held", model.formula.predictors, **more)
    formula = Formula(model.formula.outcome, main_effects(held))
    asked = Model(formula, model.family, exposure=model.exposure, trials=model.trials)
    if not asked.asked_of_new_rows:
        return {}
    case = describe_case(page, replace(problem, model=asked))
    return {name: case[name][0] for name in asked.asked_of_new_rows}


def as_settings(formula: Formula) -> dict[str, Any]:
    if not (series := formula.series):
        return {TIME: ""}
    return {TIME: series.column, SEASON: f"{series.season:g}" if series.season else ""}
