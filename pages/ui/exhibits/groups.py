"""How the groups differ, and what the model makes of each."""

import numpy as np
import pandas as pd

from core.errors import quoted
from core.families.family import IDENTITY

from ..charts.base import DATA, POSTERIOR, by_label, dots, downwards, figure, whiskers
from ..charts.distribution import Layer
from ..study import Exhibit, Study
from ..text import bold, counted, number, percent, share, span

MOST_DRAWN = 40


def _averages(study: Study, grouping: str) -> pd.DataFrame:
    key, level = (study.key, study.level), study.level
    found = study.memory.recall("averages", key, lambda: study.posterior.group_averages(level))
    return found[found["grouping"] == grouping]


def each_group(study: Study, grouping: str) -> Exhibit:
    problem, level, found = study.problem, study.level, _averages(study, grouping).query("rows > 0")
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
        f"Share of yeses in {study.words.outcome}"
        if study.future.labels
        else f"Average of {study.words.outcome}{per}"
    )
    x_axis = by_label(study.label_names) if study.many_labels else None
    title = f"Average place on the scale of {study.words.outcome}" if x_axis else title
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


def effects(study: Study, grouping: str) -> Exhibit:
    found = study.posterior.group_effects(study.level)
    found = found[found["grouping"] == grouping]
    first = found[found["term"] == found["term"].iloc[0]]
    table = pd.DataFrame({"Group": first["group"].to_numpy(), "Rows": first["rows"].to_numpy()})
    if not study.many_labels:
        raw = _averages(study, grouping)["raw"]
        table["Raw average"] = [number(value) if np.isfinite(value) else "" for value in raw]
    for term, part in found.groupby("term", sort=False):
        heading = "Effect" if term == "Intercept" else f"Effect on {term}"
        table[heading] = list(map(_with_interval, part["median"], part["lower"], part["upper"]))
    link = study.posterior.family.link
    sentence = (
        f"How far each of {counted(len(table), 'group', 'groups')} lies above or below the middle "
        f"one{f' on {link.scale}' * (link is not IDENTITY)}, with its "
        f"{share(study.level)} interval."
    )
    return Exhibit(sentence, table=table)


def _with_interval(middle: float, lower: float, upper: float) -> str:
    return f"{number(middle, upper - lower)} ({span(lower, upper)})"


def share_between(study: Study, grouping: str) -> Exhibit:
    found = study.memory.recall(
        "between", (study.key, grouping), lambda: study.posterior.share_between_groups(grouping)
    )
    (lower,), (upper,) = found.interval(study.level)
    left = " that the predictors leave" * bool(study.problem.values)
    sentence = (
        f"Of the variation in {study.words.outcome}{left}, {bold(percent(found.median()[0]))} lies "
        f"between one '{grouping}' and another; {percent(lower)} to {percent(upper)} with "
        f"{share(study.level)} probability."
    )
    layers, title = [Layer("Posterior", found)], "Share of the variation that lies between groups"
    return Exhibit(sentence, study.chart("between", layers, title, shares=True))


def whose(study: Study) -> str:
    """Which groups the case is in, such as " in a new 'school'"."""
    case, names = study.case.iloc[0], study.problem.model.formula.group_columns
    parts = [
        f"a new '{name}'" if pd.isna(case.get(name)) else f"'{name}' {case[name]}" for name in names
    ]
    return f" in {' and '.join(parts)}" if parts else ""


def assumption(study: Study) -> str:
    names = quoted(term.grouping.name for term in study.problem.groupings)
    return (
        f"Rows are independent within the groups of {names}, whose effects follow a normal "
        "distribution and are unrelated to the predictors. A new group is like those seen."
    )
