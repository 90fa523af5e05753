"""Charts over time: what was seen, and bands for what was not."""

import numpy as np
import pandas as pd

from core import Array

from .base import DATA, POSTERIOR, Spec, area, bars, dots, faint, line, upright, whiskers

FEW_POINTS, MOST_BARS = 60, 400


def along(times: pd.Index | pd.Series) -> Array:
    """Dates go as text, which no browser moves into its own time zone."""
    times = pd.Index(times)
    if isinstance(times, pd.DatetimeIndex):
        return np.datetime_as_string(times.tz_localize(None).to_numpy(), "s").astype(object)
    return times.to_numpy(dtype=float)


def history(x: Array, y: Array, counts: bool = False, name: str = "Seen") -> Spec:
    """A blank breaks the line."""
    if len(set(x)) < len(x):
        return dots(x, y, DATA, name, size=4)
    if counts and len(x) <= MOST_BARS:
        return bars(x, y, faint(DATA, 0.7), name)
    size = 6 if len(x) <= FEW_POINTS else 3 * int(np.isnan(y).any())
    marks = {"mode": "lines+markers", "marker": {"size": size, "color": DATA}} if size else {}
    return line(x, y, DATA, name, width=1.5) | marks


def band(x: Array, points: Array, name: str, colour: str = POSTERIOR) -> list[Spec]:
    """`points` are the middles, the lowers and the uppers."""
    if len(x) == 1:
        return [upright(whiskers(x, points, colour, name))]
    return [area(x, points[1], points[2], colour), line(x, points[0], colour, name, width=2)]


def strands(x: Array, paths: Array, colour: str, name: str) -> Spec:
    """A few paths as one trace."""
    ends = np.full((len(paths), 1), np.nan)
    x, y = np.tile(np.append(x, x[-1:]), len(paths)), np.hstack([paths, ends]).ravel()
    return line(x, y, faint(colour, 0.45), name, width=1)
