"""Many small charts on one pair of axes, which Plotly draws many times as fast as subplots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import Array

from ..scales import step_for, tidy
from ..text import for_plotly, short
from .axes import Range
from .base import DATA, Spec, faint, figure, trace

ACROSS = 6
# Each panel has a unit square. Its data keep to this part of it, and its frame to that.
DATA_PART, FRAME = (0.08, 0.86), (0.01, 0.94)


@dataclass(frozen=True)
class Panels:
    count: int
    x: Range  # of the data
    y: Range

    @property
    def down(self) -> int:
        return -(-self.count // ACROSS)

    def _corners(self, panels: Array) -> tuple[Array, Array]:
        return panels % ACROSS, self.down - 1 - panels // ACROSS

    def points(self, panels: Array, x: Array, y: Array) -> tuple[Array, Array]:
        left, bottom = self._corners(panels)
        return left + _scaled(x, self.x), bottom + _scaled(y, self.y)

    def lines(self, lines: Array) -> tuple[Array, Array]:
        """Each panel's height at zero and slope, as one trace that stops at the frames."""
        heights = _scaled(lines[:, :1] + lines[:, 1:] * self.x, self.y)
        first, rise = heights[:, :1], np.diff(heights)
        with np.errstate(all="ignore"):
            along = ((FRAME - first) / rise).clip(0, 1)
        x, y = np.interp(along, (0, 1), DATA_PART), first + along * rise
        return self._outlines(x, np.where(np.diff(along) == 0, np.nan, y))

    def _outlines(self, x: Array, y: Array) -> tuple[Array, Array]:
        left, bottom = self._corners(np.arange(self.count)[:, None])
        gaps = np.full((self.count, 1), np.nan)
        return np.hstack([left + x, gaps]).ravel(), np.hstack([bottom + y, gaps]).ravel()

    def figure(self, traces: list[Spec], names: Sequence[str], x_title: str, y_title: str) -> Spec:
        frames = self._outlines(np.take(FRAME, [0, 1, 1, 0]), np.take(FRAME, [0, 0, 1, 1]))
        shade = trace("scatter", *frames, mode="none", fill="toself", fillcolor=faint(DATA, 0.08))
        left, bottom = self._corners(np.arange(self.count))
        texts = [for_plotly(name[:20]) for name in names]
        titles = trace(
            "scatter",
            left + 0.03,
            bottom + 0.92,
            mode="text",
            text=texts,
            textposition="bottom right",
        )
        axes = _axis(self.x, min(self.count, ACROSS)), _axis(self.y, self.down)
        return figure([shade, *traces, titles], x_title, y_title, *axes, 90 + 150 * self.down)


def _scaled(values: Array, extent: Range) -> Array:
    low, high = extent
    return DATA_PART[0] + (values - low) / (high - low or 1) * (DATA_PART[1] - DATA_PART[0])


def _axis(extent: Range, panels: int) -> Spec:
    """The same few round values in each panel."""
    step = step_for(extent[1] - extent[0], 2)
    ticks = step * np.arange(np.ceil(extent[0] / step), np.floor(extent[1] / step) + 1)
    ticks = ticks[:: 1 + (len(ticks) > 3)]
    places = np.arange(panels)[:, None] + _scaled(ticks, extent)
    texts = [short(tidy(tick)) for tick in ticks] * panels
    return {"range": [0, panels], "tickvals": places.ravel(), "ticktext": texts}
