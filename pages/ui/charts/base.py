"""Colours, marks and the one layout. All text passes through here, and stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..text import for_plotly

Spec = dict[str, Any]

# From Okabe and Ito's palette. Each also has its own dash or shape, and suits light and dark.
DATA = "#85898f"
PRIOR = "#009e73"
POSTERIOR = "#2f86d6"
PLUG_IN = "#e69f00"
IMPUTED = "#cc79a7"
TRUTH = "#d55e00"
OTHER = "#8f7ee6"  # another model or another way to treat the data
DASHES = {PRIOR: "dot", PLUG_IN: "dash", OTHER: "dashdot", TRUTH: "dot", IMPUTED: "longdash"}
SYMBOLS = {PRIOR: "triangle-up", PLUG_IN: "diamond", OTHER: "square", IMPUTED: "diamond"}
PERCENTAGES: Spec = {"tickformat": "~%"}  # for an axis of chances or shares
MOST_POINTS = 1500
ANSWER_HEIGHT = 390


def faint(colour: str, opacity: float = 0.2) -> str:
    return f"rgba({int(colour[1:3], 16)},{int(colour[3:5], 16)},{int(colour[5:], 16)},{opacity})"


def _values(values: Iterable[Any]) -> Any:
    array = np.asarray(values)
    if array.dtype.kind in "OUT":
        return [None if value is None else for_plotly(value) for value in array]
    return array


def trace(kind: str, x: Iterable[Any], y: Iterable[Any], name: str = "", **more: Any) -> Spec:
    named = {"name": for_plotly(name), "showlegend": bool(name)}
    hover = {} if name else {"hoverinfo": "skip"}
    return {"type": kind, "x": _values(x), "y": _values(y), **named, **hover, **more}


def line(x: Iterable[Any], y: Iterable[Any], colour: str, name: str = "", **style: Any) -> Spec:
    look = {"color": colour, "width": 2.2, "dash": DASHES.get(colour, "solid"), **style}
    return trace("scatter", x, y, name, mode="lines", line=look)


def hairlines(x: Any, curves: Any, colour: str, name: str = "") -> Spec:
    """Many curves as one trace with gaps, which draws far faster than many traces."""
    y = np.pad(curves, [(0, 0), (0, 1)]).ravel()
    return line(np.tile([*x, np.nan], len(curves)), y, colour, name, width=1)


def area(x: Any, lower: Any, upper: Any, colour: str, name: str = "", opacity: float = 0.2) -> Spec:
    x = np.asarray(x)
    outline = np.concatenate(
        [np.broadcast_to(upper, x.shape), np.broadcast_to(lower, x.shape)[::-1]]
    )
    look = {"fill": "toself", "fillcolor": faint(colour, opacity), "hoverinfo": "skip"}
    return trace("scatter", np.concatenate([x, x[::-1]]), outline, name, mode="none", **look)


def dots(x: Iterable[Any], y: Iterable[Any], colour: str, name: str = "", **style: Any) -> Spec:
    look = {"color": colour, "size": 7, "symbol": SYMBOLS.get(colour, "circle"), **style}
    return trace("scatter", x, y, name, mode="markers", marker=look)


def bars(x: Iterable[Any], y: Iterable[Any], colour: Any, name: str = "", **more: Any) -> Spec:
    return trace("bar", x, y, name, marker={"color": colour}, **more)


def whiskers(across: Iterable[Any], points: Iterable[Any], colour: str, name: str = "") -> Spec:
    """Flat intervals, one for each entry of `across`. `points` are middles, lowers and uppers."""
    middle, lower, upper = points
    error = {"array": np.subtract(upper, middle), "arrayminus": np.subtract(middle, lower)}
    look = {"color": colour, "thickness": 2, "width": 0, "symmetric": False}
    return dots(middle, across, colour, name, size=8) | {"error_x": error | look}


def upright(flat: Spec) -> Spec:
    turned = {key: value for key, value in flat.items() if key != "error_x"}
    return turned | {"x": flat["y"], "y": flat["x"], "error_y": flat["error_x"]}


def contours(x: Any, y: Any, density: Any, colour: str = POSTERIOR) -> Spec:
    look: Spec = {
        "colorscale": [[0, faint(colour, 0)], [0.08, faint(colour, 0)], [1, faint(colour, 0.55)]],
        "showscale": False,
    }
    edges = {"color": faint(colour, 0.6), "width": 1}
    return trace("contour", x, y, z=density, ncontours=9, line=edges, **look)


def thinned(count: int) -> Any:
    """The positions of the rows to draw, since no chart sends every row to the browser."""
    return np.unique(np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int))


def figure(
    traces: Sequence[Spec],
    x_title: str,
    y_title: str,
    x: Spec | None = None,
    y: Spec | None = None,
    height: int = 320,
    **layout: Any,
) -> Spec:
    def axis(title: str, more: Spec | None) -> Spec:
        named = {"text": for_plotly(re.sub("^'(.*)'$", r"\1", title)), "standoff": 8}
        return {
            "title": named,
            "zeroline": False,
            "automargin": True,
            "ticks": "",
            "exponentformat": "power",
            "minexponent": 10,
            "ticklabelstandoff": 4,
            **(more or {}),
        }

    return {
        "data": list(traces),
        "layout": {
            "xaxis": axis(x_title, x),
            "yaxis": axis(y_title, y),
            "height": height,
            "margin": {"l": 56, "r": 12, "t": 30, "b": 46},
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
            "barmode": "overlay",
            "bargap": 0.12,
            "dragmode": False,
            **layout,
        },
    }


def by_label(labels: Sequence[Any]) -> Spec:
    """An axis with a label at each of 0, 1, 2 …, which may repeat or look like numbers."""
    texts = [for_plotly(text if len(text) < 36 else f"{text[:34]}…") for text in map(str, labels)]
    # Plotly's own slant runs off the right edge, and it then hides the last label.
    slants = {"autotickangles": [0, -30, -90], "ticklabeloverflow": "allow"}
    return {"tickvals": list(range(len(labels))), "ticktext": texts, **slants}


def downwards(labels: Sequence[Any]) -> Spec:
    return by_label(labels) | {"range": [len(labels) - 0.5, -0.5], "showgrid": False}
