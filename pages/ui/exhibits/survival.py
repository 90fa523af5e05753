"""Times to an event, when some were cut short."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core import Array, Posterior
from core.checks import kaplan_meier
from core.lessons import censoring
from core.models import Problem, level_name

from ..charts.base import (
    ANSWER_HEIGHT,
    DATA,
    IMPUTED,
    OTHER,
    PLUG_IN,
    POSTERIOR,
    PRIOR,
    Spec,
    area,
    dots,
    downwards,
    figure,
    line,
    whiskers,
)
from ..fit import Exhibit, Fit
from ..text import bold, capital, for_plotly, percent, share, short

MOST_PATIENTS_SHOWN = 30
ARM_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
PRIOR_TIMES = 2000
LABEL_HEIGHT = 0.085


def arm_cases(problem: Problem) -> pd.DataFrame:
    return pd.DataFrame(dict(problem.levels) or None, index=None if problem.levels else [0])


def arm_rows(problem: Problem) -> dict[str, Array]:
    for column, levels in problem.levels.items():
        return {level_name(v): problem.values[column] == code for code, v in enumerate(levels)}
    return {"all": np.ones(len(problem.table), dtype=bool)}


def curves(fit: Fit, time: float, by_arm: bool = True) -> Exhibit:
    """For each arm, over its own rows; or for the described case, which has none."""
    problem, outcome = fit.problem, fit.problem.outcome
    cases, members = fit.case, {"this case": np.zeros(len(problem.table), dtype=bool)}
    if by_arm or not problem.values:
        cases, members = arm_cases(problem), arm_rows(problem)
    end = max(1.15 * np.nanmax(outcome.rough[outcome.informative]), 1.05 * time)
    times = end * np.linspace(0, 1, 50) ** 1.3
    found = censoring.survival(fit.posterior, cases, times, fit.level)
    chances, traces = fit.posterior.predict(cases).sf(time), []
    right_only = outcome.informative & (outcome.seen | np.isinf(outcome.upper))
    for arm, (name, rows) in enumerate(members.items()):
        dash = ARM_DASHES[arm % len(ARM_DASHES)]
        # Past two arms, more than one band would hide the curves.
        in_full = len(members) < 3 or cases.iloc[arm].equals(fit.case.iloc[0])
        first = arm == 0 if len(members) < 3 else in_full
        if in_full:
            band = f"{share(fit.level)} band" * first
            ends = found.lower[:, arm], found.upper[:, arm]
            traces.append(area(times, *ends, POSTERIOR, band, 0.16))
        if (rows & right_only).any():
            own = outcome.take(rows & right_only)
            steps = kaplan_meier(own.lower, own.seen, own.entry)
            traces.append(line(*steps, DATA, "Data (Kaplan-Meier)" * first, shape="hv", width=1.4))
        if fit.plug_in and in_full:
            plug_in = found.plug_in[:, arm]
            traces.append(line(times, plug_in, PLUG_IN, "Plug-in" * first, width=1.6))
        called = f"Bayesian: {name}" if len(members) > 1 else "Bayesian"
        traces.append(
            line(times, found.predictive[:, arm], POSTERIOR, called, dash=dash, width=2.6)
        )
    if before := fit.before:
        lasting = (before.sample(PRIOR_TIMES) > times).mean(axis=0)
        traces.append(line(times, lasting, PRIOR, "The prior alone"))
    traces.append(dots([time] * len(chances), chances, POSTERIOR, size=10))
    names = [f"{for_plotly(name)}: " * (len(members) > 1) for name in members]
    labels = _labels_apart(time, end, chances, names)
    sentence = (
        f"The chance that a new {fit.words.row} lasts beyond {short(time)}{fit.words.unit} is "
        f"{each_chance(fit, dict(zip(members, chances, strict=True)))}."
    )
    axes = {"range": [0, end]}, {"range": [0, 1.03], "tickformat": "~%"}
    titles = capital(fit.words.outcome), "Chance of lasting this long"
    return Exhibit(
        sentence, figure(traces, *titles, *axes, height=ANSWER_HEIGHT, annotations=labels)
    )


def each_chance(fit: Fit, chances: Mapping[str, float]) -> str:
    each = [
        bold(percent(chance)) + f" {fit.words.arm} '{name}'" * (len(chances) > 1)
        for name, chance in chances.items()
    ]
    return " and ".join(filter(None, [", ".join(each[:-1]), each[-1]]))


def _labels_apart(time: float, end: float, chances: Array, names: list[str]) -> list[Spec]:
    """Each a little above its point, and pushed down where it would touch the one before."""
    labels, height, left = [], 1.06, time > 0.7 * end
    for place, arm in enumerate(np.argsort(-chances)):
        room = LABEL_HEIGHT * (len(names) - place - 0.5)
        height = max(min(chances[arm] + 0.08, height - LABEL_HEIGHT), room)
        point = {"x": time, "y": chances[arm], "arrowcolor": POSTERIOR}
        tail = {"ax": -35 if left else 35, "ay": height, "ayref": "y"}
        look = {"bgcolor": "#1769b5", "font": {"color": "white"}}
        text = {"text": names[arm] + percent(chances[arm]), "xanchor": "right" if left else "left"}
        labels.append(point | tail | look | text)
    return labels


def censored_values(fit: Fit) -> Exhibit:
    problem, words = fit.problem, fit.words
    censored = np.flatnonzero(problem.outcome.censored)
    shown = censored[
        np.argsort(problem.outcome.rough[censored[:MOST_PATIENTS_SHOWN]], kind="stable")
    ]
    name, tail = problem.model.formula.outcome, (1 - fit.level) / 2
    cells = (fit.posterior.cell(row, name) for row in problem.table.frame.index[shown])
    middle, lower, upper = np.transpose([cell.ppf([0.5, tail, 1 - tail]) for cell in cells])
    places, limits = np.arange(len(shown)), problem.outcome.rough[shown]
    traces = [
        whiskers(places, (middle, lower, upper), IMPUTED, "Imputed: median and interval"),
        dots(limits, places, DATA, "Its limit", symbol="line-ns-open", size=12),
    ]
    sentence = (
        f"For {len(censored):,} {words.rows}, {words.outcome} is known only by a limit. Each has a "
        f"posterior of its own, shown with its {share(fit.level)} interval"
        + f" for the first {len(shown)}" * (len(shown) < len(censored))
        + "."
    )
    rows = downwards([f"Row {label + 1}" for label in problem.table.frame.index[shown]])
    height = 110 + 22 * len(shown)
    return Exhibit(
        sentence, figure(traces, capital(words.outcome), "", {"rangemode": "tozero"}, rows, height)
    )


def shortcuts(fit: Fit, time: float) -> Exhibit:
    cases, members, words = arm_cases(fit.problem), arm_rows(fit.problem), fit.words
    ways: dict[str, tuple[Posterior, str]] = {
        "Censored, as here": (fit.posterior, POSTERIOR),
        "Dropped": (censoring.dropping_censored(fit.posterior), OTHER),
        "Counted as events": (censoring.counting_censored_as_seen(fit.posterior), DATA),
    }
    traces, chances = [], []
    for place, (way, (posterior, colour)) in enumerate(ways.items()):
        ends = posterior.chance_above(time, cases).interval(fit.level)
        chances.append(posterior.predict(cases).sf(time))
        traces.append(
            whiskers(
                np.arange(len(members)) + 0.22 * (place - 1), (chances[-1], *ends), colour, way
            )
        )
    arm = int(np.argmax([fit.problem.outcome.censored[rows].sum() for rows in members.values()]))
    right, dropped, counted = (percent(chance[arm]) for chance in chances)
    sentence = (
        f"{capital(words.arm)} '{list(members)[arm]}', the" if len(members) > 1 else "The"
    ) + (
        f" chance of lasting beyond {short(time)} is {bold(right)}. Dropping the censored "
        f"{fit.words.rows} would make it {bold(dropped)}, and counting them as events "
        f"{bold(counted)}."
    )
    x_axis = {"range": [0, 1], "tickformat": "~%", "showgrid": True}
    title = f"Chance of lasting beyond {short(time)}{fit.words.unit}"
    return Exhibit(
        sentence,
        figure(traces, title, "", x_axis, downwards(list(members)), 130 + 70 * len(members)),
    )
