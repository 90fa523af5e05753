"""Axes that hold still while a slider moves."""

from collections.abc import Hashable
from dataclasses import dataclass, field

Range = tuple[float, float]


@dataclass
class Axes:
    ranges: dict[Hashable, Range] = field(default_factory=dict)

    def hold(self, name: Hashable, needed: Range, wanted: Range) -> Range:
        """The last range, unless it no longer shows what is `needed` or has become far too wide."""
        low, high = self.ranges.get(name, (1, 0))
        if not (
            low <= needed[0] and needed[1] <= high and high - low < 4 * (wanted[1] - wanted[0])
        ):
            self.ranges[name] = wanted
        return self.ranges[name]

    def top(self, name: Hashable, peak: float) -> float:
        return self.hold((name, "height"), (0, peak), (0, 1.25 * peak or 1))[1]
