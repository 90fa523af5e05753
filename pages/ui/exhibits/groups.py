"""How the groups differ, and what the model makes of each."""

import numpy as np
import pandas as pd

from core import quoted
from core.families import IDENTITY

from ..charts.base import DATA, POSTERIOR, by_label, dots, downwards, figure, whiskers
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, counted, number, percent, percent_span, share, span

MOST_DRAWN = 40


def _averages(fit: Fit, grouping: str) -> pd.DataFrame:
    key, level = (fit.key, fit.level), fit.level
    found = fit.memory.recall("averages", key, lambda: fit.posterior.group_averages(level))
    return found[found["grouping"] == grouping]


def each_group(fit: Fit, grouping: str) -> Exhibit:
    problem, level, found = fit.problem, fit.level, _averages(fit, grouping).query("rows > 0")
    ranked, notes = found.sort_values("median", ascending=False), []
    drawn = ranked.iloc[np.linspace(0, len(ranked) - 1, min(len(ranked), MOST_DRAWN)).round()]
    if len(drawn) < len(ranked):
        notes.append(f"{len(drawn)} of the {len(ranked):,} are drawn, from highest to lowest.")
    if found["raw"].isna().any():
        notes.append("A group with a censored value has no raw average.")
    ends, places = (drawn[end] for end in ("median", "lower", "upper")), np.arange(len(drawn))
    traces = [
        whiskers(places, ends, POSTERIOR, f"The model's average, with its {share(level)} interval"),
        dots(drawn["raw"], places, DATA, "Raw average", symbol="x"),
    ]
    per = f" per '{problem.model.size}'" * bool(problem.model.size)
    title = (
        f"Share of yeses in {fit.words.outcome}"
        if fit.future.labels
        else f"Average of {fit.words.outcome}{per}"
    )
    x_axis = by_label(fit.label_names) if fit.many_labels else None
    title = f"Average place on the scale of {fit.words.outcome}" if x_axis else title
    chart = figure(
        traces,
        title,
        grouping,
        x_axis,
        y=downwards(list(drawn["group"])),
        height=130 + 19 * len(drawn),
    )
    sentence = (
        f"Each '{grouping}' is judged by its own rows and by the others'. The fewer rows it has, "
        "the further that draws its average in towards what the predictors alone expect."
    )
    return Exhibit(sentence, chart, notes=tuple(notes))


def effects(fit: Fit, grouping: str) -> Exhibit:
    found = fit.posterior.group_effects(fit.level)
    found = found[found["grouping"] == grouping]
    first = found[found["term"] == found["term"].iloc[0]]
    table = pd.DataFrame({"Group": first["group"].to_numpy(), "Rows": first["rows"].to_numpy()})
    if not fit.many_labels:
        raw = _averages(fit, grouping)["raw"]
        table["Raw average"] = [number(value) if np.isfinite(value) else "" for value in raw]
    for term, part in found.groupby("term", sort=False):
        heading = "Effect" if term == "Intercept" else f"Effect on {term}"
        table[heading] = list(map(_with_interval, part["median"], part["lower"], part["upper"]))
    link = fit.posterior.family.link
    sentence = (
        f"How far each of {counted(len(table), 'group', 'groups')} lies above or below the middle "
        f"one{f' on {link.scale}' * (link is not IDENTITY)}, with its "
        f"{share(fit.level)} interval."
    )
    return Exhibit(sentence, table=table)


def _with_interval(middle: float, lower: float, upper: float) -> str:
    return f"{number(middle, upper - lower)} ({span(lower, upper)})"


def share_between(fit: Fit, grouping: str) -> Exhibit:
    found = fit.memory.recall(
        "between", (fit.key, grouping), lambda: fit.posterior.share_between_groups(grouping)
    )
    (lower,), (upper,) = found.interval(fit.level)
    left = " that the predictors leave" * bool(fit.problem.values)
    sentence = (
        f"Of the variation in {fit.words.outcome}{left}, {bold(percent(found.median()[0]))} lies "
        f"between one '{grouping}' and another; {percent_span(lower, upper)} with "
        f"{share(fit.level)} probability."
    )
    layers, title = [Layer("Posterior", found)], "Share of the variation that lies between groups"
    return Exhibit(sentence, fit.chart("between", layers, title, shares=True))


def whose(fit: Fit) -> str:
    """Which groups the case is in, such as " in a new 'school'"."""
    case, names = fit.case.iloc[0], fit.problem.model.formula.group_columns
    parts = [
        f"a new '{name}'" if pd.isna(case.get(name)) else f"'{name}' {case[name]}" for name in names
    ]
    return f" in {' and '.join(parts)}" if parts else ""


def assumption(fit: Fit) -> str:
    names = quoted(term.grouping.name for term in fit.problem.groupings)
    return (
        f"Rows are independent within the groups of {names}, whose effects follow a normal "
        "distribution and are unrelated to the predictors. A new group is like those seen."
    )
