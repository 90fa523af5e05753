"""Controls that describe a new row."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.lessons.cases import seen_range, typical_value
from core.models.problem import Problem
from core.models.variables import level_name

from ..page import Page
from ..scales import snap, step_for
from ..settings import UNLIMITED
from ..text import markdown


def describe_case(
    page: Page,
    problem: Problem,
    prefix: str = "case",
    starts: Mapping[str, Any] | None = None,
    allow_unknown: bool = False,
    width: int = 240,
) -> pd.DataFrame:
    model, settings = problem.model, page.settings
    names = list(dict.fromkeys([*model.formula.predictors, *filter(None, [model.size])]))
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
        if allowed:
            label = "Not known for this case"
            settings.several(
                label, f"{prefix}.unknown", allowed, width=width, placeholder="Nothing"
            )
    return pd.DataFrame([case], index=[0])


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
        names = {level: level_name(level) for level in problem.levels[name]}
        return settings.choice(name, key, names, start, kind="list", width=width)
    if problem.table.frame[name].dtype.kind == "M":
        epoch = pd.Timestamp(0)
        day = epoch + pd.Timedelta(days=round(settings.number(key, start, (-1e5, 1e5))))
        if settings.drawing:
            bound = settings.bind(key, day.date(), store=lambda date: (date - epoch.date()).days)
            st.date_input(markdown(name), day, "1696-01-01", "2244-01-01", width=width, **bound)
        return day.tz_localize(problem.table.frame[name].dt.tz)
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
    start = snap(start, step) or start
    return settings.slider(name, key, start, first, high + room, step, limits=limits, width=width)
