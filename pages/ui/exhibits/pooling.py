"""Each person's own line, the common line, and the partly pooled one."""

import numpy as np

from core import Predictive
from core.lessons import Lines, seen_range

from ..charts.base import (
    ANSWER_HEIGHT,
    DATA,
    OTHER,
    PLUG_IN,
    POSTERIOR,
    PRIOR,
    Spec,
    dots,
    faint,
    figure,
    line,
    thinned,
    upright,
    whiskers,
)
from ..charts.distribution import Layer
from ..charts.panels import Panels
from ..fit import Exhibit, Fit
from ..text import bold, capital, percent, share

MOST_PANELS = 24
COLOURS = {"Their own line": PLUG_IN, "The common line": OTHER, "Partly pooled": POSTERIOR}


def _three(lines: Lines, place: int, x: np.ndarray) -> list[Spec]:
    each = zip((lines.own[place], lines.common, lines.pooled[place]), COLOURS.items(), strict=True)
    return [line(x, a + b * x, colour, name) for (a, b), (name, colour) in each]


def _data(fit: Fit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    problem = fit.problem
    (x,), (index,) = problem.values.values(), problem.groups.values()
    return x, np.where(problem.outcome.seen, problem.outcome.lower, np.nan), index


def one_person(fit: Fit, sentence: str, newcomer: Predictive, x_title: str) -> Exhibit:
    (along,), (group,) = fit.problem.values, fit.problem.model.formula.group_columns
    lines, (x, y, index), case = Lines.of(fit.posterior), _data(fit), fit.case.iloc[0]
    place, when = lines.labels.index(case[group]), float(case[along])
    low, high = seen_range(fit.problem, along)
    ends, others = np.array([min(low, when), max(high, when)]), thinned(len(x))
    own = np.flatnonzero(index == place)
    own, gap = own[thinned(len(own))], (ends[1] - ends[0]) / 40
    traces = [
        dots(x[others], y[others], faint(DATA, 0.3), size=5),
        dots(x[own], y[own], DATA, "Their data", size=9),
        *_three(lines, place, ends),
    ]
    reach = [np.nanmin(y), np.nanmax(y)]
    futures = {
        "Their next value": (fit.future, POSTERIOR, when),
        "A new one's": (newcomer, OTHER, when + gap),
    }
    for name, (future, colour, at) in futures.items():
        points = future.median(), *future.interval(fit.level)
        traces.append(upright(whiskers([at], points, colour, name)))
        reach += [points[1][0], points[2][0]]
    if before := fit.before:  # it may run off the chart, whose range the data set
        points = before.median(), *before.interval(fit.level)
        traces.append(upright(whiskers([when - gap], points, PRIOR, "The prior alone")))
    room = (max(reach) - min(reach)) / 10
    held = fit.axes.hold("lines", (min(reach), max(reach)), (min(reach) - room, max(reach) + room))
    axes = {"range": [ends[0] - 2 * gap, ends[1] + 2 * gap]}, {"range": held}
    return Exhibit(
        sentence, figure(traces, x_title, capital(fit.words.outcome), *axes, height=ANSWER_HEIGHT)
    )


def everyone(fit: Fit, x_title: str) -> Exhibit:
    lines, (x, y, index) = Lines.of(fit.posterior), _data(fit)
    ends, count = np.array([np.nanmin(x), np.nanmax(x)]), min(len(lines.labels), MOST_PANELS)
    panels = Panels(count, (ends[0], ends[1]), (np.nanmin(y), np.nanmax(y)))
    rows = np.concatenate([np.flatnonzero(index == place)[:200] for place in range(count)])
    traces = [dots(*panels.points(index[rows], x[rows], y[rows]), DATA, size=5)]
    each = lines.own[:count], np.tile(lines.common, (count, 1)), lines.pooled[:count]
    for own, (name, colour) in zip(each, COLOURS.items(), strict=True):
        traces.append(line(*panels.lines(own), colour, name) | {"hoverinfo": "skip"})
    sentence = (
        f"On average the lines have moved {bold(percent(lines.pooling(ends)))} of the way from "
        "their own to the common one. A line moves further the less its own rows pin it down, and "
        "the more alike the prior says that they all are."
    )
    chart = panels.figure(traces, lines.labels[:count], x_title, capital(fit.words.outcome))
    more = f"The first {count} of {len(lines.labels):,} are drawn."
    return Exhibit(sentence, chart, notes=(more,) * (count < len(lines.labels)))


def known_and_new(fit: Fit, newcomer: Predictive, names: tuple[str, str]) -> Exhibit:
    (low, high), (new_low, new_high) = (p.interval(fit.level) for p in (fit.future, newcomer))
    sentence = (
        f"The {share(fit.level)} interval for {names[1]} is "
        f"{bold(f'{((new_high - new_low) / (high - low))[0]:.1f} times')} as wide as that for "
        f"{names[0]}, because it must also allow for whose line it is."
    )
    layers = [Layer(capital(names[0]), fit.future), Layer(capital(names[1]), newcomer, OTHER)]
    return Exhibit(
        sentence, fit.chart("known and new", layers, capital(fit.words.outcome), fit_all=True)
    )
