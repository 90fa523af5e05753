"""The one chart of a Predictive, with others over it and their intervals beneath."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core import Array, InputError, Predictive
from core.lessons import Observed
from core.models import level_name

from ..scales import step_for
from ..text import percent, percent_span, short, span
from .axes import Axes, Range
from .base import POSTERIOR, PRIOR, TRUTH, Spec, area, bars, by_label, dots, faint, figure, line
from .observed import marks_of

POINTS = 121
FEW_BARS, MOST_BARS, MOST_ATOMS = 25, 120, 2
WIDEST_IN_VIEW = 10  # times the main interval
ROUGH_VALUES = 3000
Dates = Callable[[Sequence[float]], list[str]]  # from days to their words


@dataclass(frozen=True)
class Layer:
    name: str
    predictive: Predictive
    colour: str = POSTERIOR
    curve: bool = True  # False shows its interval alone
    interval: bool = True
    rough: bool = False  # its density is spiky, so a smoothed sample is drawn


def distribution_chart(
    layers: Sequence[Layer],
    level: float,
    title: str,
    axes: Axes,
    name: Hashable,
    marks: Mapping[str, float] | None = None,
    height: int = 320,
    shares: bool = False,
    fit_all: bool = False,
    dates: Dates | None = None,
    data: tuple[str, Observed] | None = None,
) -> Spec:
    """The first layer is filled, and sets the range. `marks` are named upright lines.

    A far taller layer is cut off at the top, unless `fit_all`.
    """
    main, marks, name = layers[0].predictive, marks or {}, (name, title)
    if main.labels:
        return _label_chart(layers, title, height)
    tail = (1 - level) / 2
    wanted = [min(0.004, tail), 1 - min(0.004, tail), tail, 1 - tail]
    *outer, lower, upper = main.ppf(np.array(wanted))
    if not np.isfinite([lower, upper]).all():
        raise InputError(next(iter(main.notes.values()), "This is too wide to draw."))
    others = [_interval(layer, level) for layer in layers[1:]]
    near = [*marks.values(), *(data[1].middle if data else ())]
    for layer, ends in zip(layers[1:], others, strict=True):
        # Half of a far wider interval would only push the main curve to one side.
        if ends and np.ptp(ends) <= WIDEST_IN_VIEW * max(upper - lower, main.unit * main.discrete):
            near += [*ends, *_tails(layer, ends)]
    # Where nearly all the chance lies on zero, the interval says nothing of the curve's reach.
    reach = main.ppf(1 - max(main.sf(0)[0] / 10, 1e-9))[0] if 0 in main.atoms else upper
    low, high = axes.hold(
        name, *_ranges(main, (lower, max(upper, reach)), outer, near, 6 if fit_all else 2)
    )
    x, edges = _grid(main, low, high, (lower, upper))
    if fit_all and not main.discrete:
        x = np.union1d(
            x,
            np.clip(
                [np.linspace(2 * a - b, 2 * b - a) for a, b in filter(None, others)], low, high
            ),
        )
    heights = [
        (_smoothed if layer.rough else _heights)(layer.predictive, x, edges) if layer.curve else x
        for layer in layers
    ]
    seen = marks_of(data[1], data[0], x, edges, main.discrete) if data else []
    peaks = [h.max() for h, layer in zip(heights, layers, strict=True) if layer.curve]
    if layers[-1].colour == PRIOR and not fit_all:  # a vague one may soar towards zero
        peaks[-1] = min(peaks[-1], 1.2 * peaks[0])
    peaks += [mark["y"].max(initial=0) for mark in seen]
    top = axes.top(name, min(max(peaks), (25 if fit_all else 2.5) * peaks[0]))
    traces, strips = [], 0
    for layer, y, ends in zip(layers, heights, [(lower, upper), *others], strict=True):
        text = layer.name
        if ends:
            words = span(ends[0], ends[1], main.discrete and main.unit == 1)
            words = " to ".join(dates(ends)) if dates else words
            text += f": {percent_span(*ends) if shares else words}"
            strips += 1
            depth = [-0.045 * top * strips] * 2
            traces.append(line(ends, depth, layer.colour, "" if layer.curve else text, width=3))
        if layer is layers[0]:
            traces[:0] = _filled(x, y, (lower, upper), layer.colour, text, main.discrete)
        elif layer.curve:
            traces.append((dots if main.discrete else line)(x, y, layer.colour, text))
    place = 2 * main.discrete  # in front of the prediction's bars, or behind its curve
    traces[place:place] = [mark | {"legendrank": 1001} for mark in seen]
    traces += [line([at, at], [0, top], TRUTH, text) for text, at in marks.items()]
    pad = (x[1] - x[0]) / 2 if main.discrete and len(x) > 1 else 0
    pad += (x[-1] - x[0]) / 30 * bool(main.atoms)
    x_axis: Spec = {"range": [x[0] - pad, x[-1] + pad], "tickformat": "~%" if shares else ""}
    if main.discrete and main.unit == 1 and len(x) < 12:
        x_axis["dtick"] = 1
    if dates:
        ticks = np.linspace(x[0], x[-1], 9)[1::2].tolist()
        x_axis |= {"tickvals": ticks, "ticktext": dates(ticks)}
    y_axis = {
        "range": [-0.045 * top * (strips + 0.7), top],
        "tickvals": np.arange(0, top, step_for(top, 3)),
        "tickformat": "~%" if main.discrete else ".2~g" if top < 50 else ".2~r",
        "showticklabels": bool(main.discrete or top > 1e-3),  # a price's density is all zeros
    }
    y_title = "Probability" if main.discrete else "Probability density"
    chart = figure(traces, title, y_title, x_axis, y_axis, height)
    return _with_atoms(chart, layers[0], 0.7 * pad) if main.atoms else chart


def _with_atoms(chart: Spec, layer: Layer, width: float) -> Spec:
    """An exact value's chance is no density, so its bar has an axis of its own."""
    atoms, layout = layer.predictive.atoms, chart["layout"]
    chances = layer.predictive.pdf(np.array(atoms)[:, None])[:, 0]
    for place in np.sort(np.argsort(-chances)[:MOST_ATOMS]):
        name = f"Exactly {short(atoms[place])}: {percent(chances[place])} (right axis)"
        bar = bars([atoms[place]], chances[[place]], layer.colour, name, width=width)
        chart["data"].append(
            bar | {"yaxis": "y2", "offset": 0.2 * width if atoms[place] else -1.2 * width}
        )
    low, high = layout["yaxis"]["range"]
    layout["yaxis2"] = layout["yaxis"] | {
        "title": {"text": "Chance of exactly this value", "standoff": 8},
        "overlaying": "y",
        "side": "right",
        "range": [1.02 * low / high, 1.02],
        "tickvals": [0, 0.25, 0.5, 0.75, 1],
        "tickformat": "~%",
        "showgrid": False,
    }
    return chart


def _interval(layer: Layer, level: float) -> Range | None:
    if not layer.interval:
        return None
    (lower,), (upper,) = layer.predictive.interval(level)
    return (lower, upper) if np.isfinite([lower, upper]).all() else None


def _tails(layer: Layer, interval: Range) -> list[float]:
    """A curve goes on past its interval, as far as its values can."""
    lower, upper = interval
    room = (upper - lower) / 6 * layer.curve
    ends = np.array([lower - room, upper + room])
    return ends[layer.predictive.cdf(ends) % 1 > 0].tolist()


def _ranges(
    main: Predictive, interval: Range, outer: list[float], near: list[float], reach: float
) -> list[Range]:
    """What must be in view, and a roomier range to start from. A long tail is cut short."""
    lower, upper = interval
    width = max(upper - lower, 2 * main.unit * main.discrete, 1e-9 * abs(upper), 1e-300)
    near = [value for value in near if lower - reach * width < value < upper + reach * width]
    needed = min([lower, *near]), max([upper, *near])
    low = min(max(outer[0], lower - width / 2), needed[0]) - width / 6
    high = max(min(outer[1], upper + width / 2), needed[1]) + width / 6
    if low < 0 <= needed[0] and main.cdf(-1e-300 - main.discrete * main.unit)[0] == 0:
        low = 0
    for whole in (1, 100):
        if high > whole >= needed[1] and main.sf(whole)[0] == 0 and outer[1] > whole / 2:
            high = whole
    tails = min(needed[0], lower - width / 6), max(needed[1], upper + width / 6)
    return [(max(tails[0], low), min(tails[1], high)), (low, high)]


def _grid(main: Predictive, low: float, high: float, interval: Range) -> tuple[Array, Array | None]:
    """Where to draw; and the edges of the bins, if a bar must stand for several counts."""
    if not main.discrete:
        return np.union1d(np.linspace(low, high, POINTS), interval), None
    first, last = math.floor(low / main.unit), math.ceil(high / main.unit)
    if (size := math.ceil((last - first + 1) / MOST_BARS)) == 1:
        return np.arange(first, last + 1) * main.unit, None
    edges = (first - 1 + size * np.arange((last - first) // size + 2, dtype=float)) * main.unit
    return edges[1:] - (size - 1) / 2 * main.unit, edges


def _heights(predictive: Predictive, x: Array, edges: Array | None) -> Array:
    if not predictive.discrete and x[0] == 0:
        x = np.append(x[1] / 4, x[1:])  # one draw in a thousand may be infinite at zero itself
    if predictive.atoms:
        x = x + np.isin(x, predictive.atoms) * np.where(x < x[-1], 1, -1) * np.ptp(x) / 500
    y = predictive.pdf(x) if edges is None else np.diff(predictive.cdf(edges))
    y = np.nan_to_num(y, posinf=0)
    # A density may be infinite at zero, which would flatten the rest of the chart.
    return y if predictive.discrete else np.minimum(y, 3 * np.sort(y)[-3])


def _smoothed(predictive: Predictive, x: Array, edges: Array | None) -> Array:
    values = predictive.sample(ROUGH_VALUES)[:, 0]
    if not predictive.discrete:
        values, edges = values[~np.isin(values, predictive.atoms)], np.linspace(x[0], x[-1], POINTS)
    elif edges is None:
        edges = np.append(x, x[-1] + predictive.unit) - predictive.unit / 2
    shares = np.histogram(values[np.isfinite(values)], edges)[0] / ROUGH_VALUES
    if len(shares) > FEW_BARS:
        places = np.arange(len(shares)) * 25 / len(shares)
        kernel = np.exp(-0.5 * (places - places[:, None]) ** 2)
        shares = kernel @ shares / kernel.sum(axis=1)
    if predictive.discrete:
        return shares
    return np.interp(x, (edges[1:] + edges[:-1]) / 2, shares / np.diff(edges))


def _filled(
    x: Array, y: Array, interval: Range, colour: str, name: str, counts: bool
) -> list[Spec]:
    inside = (x >= interval[0] - 1e-9 * counts) & (x <= interval[1] + 1e-9 * counts)
    if not counts:
        return [
            area(x[inside], 0, y[inside], colour, opacity=0.25),
            line(x, y, colour, name, dash="solid"),
        ]
    return [
        bars(x[inside], y[inside], faint(colour, 0.85), name, width=0.88 * np.ptp(x[:2])),
        bars(x[~inside], y[~inside], faint(colour, 0.3), width=0.88 * np.ptp(x[:2])),
    ]


def _label_chart(layers: Sequence[Layer], title: str, height: int) -> Spec:
    labels = layers[0].predictive.labels or ()
    x = np.arange(len(labels))
    traces = [
        bars(x, layer.predictive.pdf(x), faint(layer.colour, 0.6), layer.name)
        if layer is layers[0]
        else dots(x, layer.predictive.pdf(x), layer.colour, layer.name, size=10)
        for layer in layers
        if layer.curve
    ]
    y_axis: Spec = {"range": [0, 1.02], "tickformat": "~%"}
    names = list(map(level_name, labels))
    if len(labels) > 2:
        names = [
            f"{name[:26]}: {percent(c)}" for name, c in zip(names, traces[0]["y"], strict=True)
        ]
        y_axis["range"] = [0, min(1.02, np.ceil(5.5 * max(t["y"].max() for t in traces)) / 5)]
    return figure(traces, title, "Probability", by_label(names), y_axis, height, bargap=0.4)
