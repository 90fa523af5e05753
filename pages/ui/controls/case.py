"""Controls that describe a new row."""

from collections.abc import Hashable, Mapping
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.exports import spelled
from core.lessons import seen_range, typical_value
from core.models import Problem

from ..page import Page
from ..scales import snap, step_for
from ..state.settings import UNLIMITED, Settings
from ..text import markdown

EPOCH = date(1970, 1, 1)
DAYS = (date.min - EPOCH).days, (date.max - EPOCH).days


def describe_case(
    page: Page,
    problem: Problem,
    prefix: str = "case",
    starts: Mapping[str, Any] | None = None,
    allow_unknown: bool = False,
    width: int = 240,
) -> pd.DataFrame:
    model, settings = problem.model, page.settings
    names = model.asked_of_new_rows
    key = problem.table.digest, model
    facts = page.memory.recall("case", key, lambda: {name: _facts(problem, name) for name in names})
    allowed = model.formula.predictors if allow_unknown else ()
    unknown = settings.options(f"{prefix}.unknown", allowed, ())
    case: dict[str, Any] = dict.fromkeys(names, np.nan)
    with settings.row(height=230 if len(names) > 10 else "content", vertical_alignment="bottom"):
        for name in (name for name in names if name not in unknown):
            start = (starts or {}).get(name, facts[name][0])
            case[name] = _control(
                page, problem, name, f"{prefix}.of.{name}", start, facts[name][1:], width
            )
        for name in (name for name in model.formula.group_columns if name not in names):
            options = {"": "A new one", **{label: label for label in group_labels(problem, name)}}
            start = (starts or {}).get(name, "")
            chosen = settings.choice(name, f"{prefix}.of.{name}", options, start, "list", width)
            case[name] = chosen or None
        if allowed:
            label = "Not known for this case"
            settings.several(
                label, f"{prefix}.unknown", allowed, width=width, placeholder="Nothing"
            )
    return pd.DataFrame([case], index=[0])


def group_labels(problem: Problem, column: str) -> list[str]:
    term = next(term for term in problem.groupings if column in term.grouping.columns)
    place = term.grouping.columns.index(column)
    return list(dict.fromkeys(label[place] for label in term.labels))


def _facts(problem: Problem, name: str) -> tuple[Any, float, float, bool]:
    values = problem.values.get(name, problem.outcome.size)
    return typical_value(problem, name), *seen_range(problem, name), not (values % 1 > 0).any()


def _control(
    page: Page,
    problem: Problem,
    name: str,
    key: str,
    start: Any,
    extent: tuple[float, float, bool],
    width: int,
) -> Hashable:
    settings, (low, high, whole) = page.settings, extent
    if name in problem.levels:
        names = {level: spelled(problem.table, name, level) for level in problem.levels[name]}
        return settings.choice(name, key, names, start, kind="list", width=width)
    if problem.table.frame[name].dtype.kind == "M":
        day = pick_day(settings, name, key, settings.number(key, start, DAYS), width)
        return pd.Timestamp(day).tz_localize(problem.table.frame[name].dt.tz)
    if whole and high - low <= 1 and name in problem.values:
        return settings.choice(
            name, key, sorted({int(low), int(high)}), round(start), kind="list", width=width
        )
    # A little past the data, but not past zero if the data never are.
    room = 0.2 * (high - low) or abs(high) or 1
    step = step_for(high - low + 2 * room)
    step = max(1, round(step)) if whole else step
    first = low - room if low < 0 else max(low - room, step if low > 0 else 0)
    limits = UNLIMITED if name in problem.values else (0, 1e12)
    start = snap(start, step) or (start if low > 0 else 0)
    more: dict[str, Any] = {"limits": limits, "width": width, "whole": name == problem.model.trials}
    return settings.slider(name, key, start, first, high + room, step, **more)


def pick_day(settings: Settings, label: str, key: str, days: float | None, width: int) -> Any:
    """A date, kept as days from 1970."""
    day = None if days is None else EPOCH + timedelta(round(min(max(days, DAYS[0]), DAYS[1])))
    if settings.drawing:
        bound = settings.bind_clearable(key, day, lambda d: {key: (d - EPOCH).days if d else ""})
        st.date_input(markdown(label), min_value=date.min, max_value=date.max, width=width, **bound)
    return day
