"""The data that a prediction came from, on the prediction's own axis."""

import numpy as np

from core import Array
from core.lessons import Observed

from ..scales import step_for
from .base import DATA, IMPUTED, Spec, bars, dots, faint

FEWEST_FOR_A_HISTOGRAM, MOST_MARKS = 30, 200


def share_bars(data: Observed, name: str, x: Array, edges: Array | None) -> Spec:
    """Of counts. `edges` are given where a bar stands for several."""
    step = np.ptp(x[:2]) or 1
    shares = _shares(data, np.append(x[0] - step / 2, x + step / 2) if edges is None else edges)
    return bars(x, shares, faint(DATA, 0.9), name, width=0.3 * step)


def histogram(data: Observed, name: str, low: float, high: float, in_view: int) -> Spec:
    """The bins lie at round numbers, and hold still for as long as the axis does."""
    width = max(step_for(high - low, int(np.clip(2 * in_view**0.5, 10, 30))), data.resolution)
    edges = width * np.arange(np.floor(low / width) - 1, np.ceil(high / width) + 1)
    edges += data.resolution / 2 * (data.resolution > width / 20)  # so that no value lies on one
    heights = _shares(data, edges) / width
    return bars(edges[1:] - width / 2, heights, faint(DATA, 0.28), name, width=0.96 * width)


def on_the_axis(values: Array, name: str, colour: str = DATA) -> Spec:
    shown = values[np.unique(np.linspace(0, len(values) - 1, MOST_MARKS).astype(int))]
    look: Spec = {"size": 9, "line": {"width": 1, "color": "white"}}
    if len(shown) >= FEWEST_FOR_A_HISTOGRAM:
        look = {"size": 6, "opacity": 0.5}
    return dots(shown, np.zeros(len(shown)), colour, name, **look)


def marks_of(data: Observed, name: str, x: Array, edges: Array | None, counts: bool) -> list[Spec]:
    """Bars where they can be set against the prediction's heights, and else a dot for each."""
    if len(data.limits):
        seen = [on_the_axis(data.values, name)] if len(data.values) else []
        return [*seen, on_the_axis(data.limits, "Cut short here", IMPUTED)]
    if not len(data.values):
        return []
    first, last = np.searchsorted(data.values, x[0]), np.searchsorted(data.values, x[-1], "right")
    if (in_view := int(last - first)) < 0.9 * len(data.values):
        name += f", {in_view:,} in view"
    if counts and not data.rescaled:
        return [share_bars(data, name, x, edges)]
    if counts or in_view < FEWEST_FOR_A_HISTOGRAM:
        return [on_the_axis(data.values[first:last] if in_view else data.values, name)]
    return [histogram(data, name, x[0], x[-1], in_view)]


def _shares(data: Observed, edges: Array) -> Array:
    return np.diff(np.searchsorted(data.values, edges, "right")) / data.rows
