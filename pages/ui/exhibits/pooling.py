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
from ..fit import Exhibit, Fit
from ..text import bold, capital, for_plotly, percent, share

ACROSS, MOST_PANELS = 6, 24
NAMES = "Their own line", "The common line", "Partly pooled"


def _three(lines: Lines, place: int, x: np.ndarray, named: bool = True) -> list[Spec]:
    each = zip(
        (lines.own[place], lines.common, lines.pooled[place]),
        (PLUG_IN, OTHER, POSTERIOR),
        NAMES,
        strict=True,
    )
    return [line(x, a + b * x, colour, name * named) for (a, b), colour, name in each]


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
    down, room = -(-count // ACROSS), (np.nanmax(y) - np.nanmin(y)) / 10
    traces, layout, titles = [], {}, []
    for place in range(count):
        own, (row, column) = np.flatnonzero(index == place)[:200], divmod(place, ACROSS)
        n = str(place + 1) * bool(place)
        drawn = [dots(x[own], y[own], DATA, size=5), *_three(lines, place, ends, not place)]
        traces += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in drawn]
        shared = {"zeroline": False, "ticks": "", "nticks": 4, "automargin": True}
        layout[f"xaxis{n}"] = shared | {
            "domain": [column / ACROSS, (column + 0.94) / ACROSS],
            "anchor": f"y{n}",
            "range": ends + np.array([-0.05, 0.05]) * np.ptp(ends),
            "showticklabels": place + ACROSS >= count,
            "title": {"text": for_plotly(x_title) * (place + ACROSS >= count)},
        }
        layout[f"yaxis{n}"] = shared | {
            "domain": [(down - row - 1) / down, (down - row - 0.08) / down],
            "anchor": f"x{n}",
            "range": [np.nanmin(y) - room, np.nanmax(y) + room],
            "showticklabels": not column,
            "title": {
                "text": for_plotly(capital(fit.words.outcome)) * (place == down // 2 * ACROSS)
            },
        }
        corner = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0.03, "y": 0.98}
        titles.append(corner | {"text": for_plotly(lines.labels[place][:20]), "showarrow": False})
    sentence = (
        f"On average the lines have moved {bold(percent(lines.pooling(ends)))} of the way from "
        "their own to the common one. A line moves further the less its own rows pin it down, and "
        "the more alike the prior says that they all are."
    )
    chart = figure(traces, "", "", height=90 + 150 * down, annotations=titles)
    chart["layout"] |= layout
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
