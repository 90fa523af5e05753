"""The values to which a distribution gives any chance."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Support:
    lower: float = -math.inf
    upper: float = math.inf
    discrete: bool = False  # whole numbers only
    open: bool = False  # the limits themselves cannot occur
    zero_atom: bool = False  # zero has a chance of its own, beside what the rest gives it
    atoms: tuple[float, ...] = ()  # among continuous values, those with a chance of their own
    labelled: bool = False  # each value is a label's position

    @property
    def positive(self) -> bool:
        """No value lies below zero."""
        return self.lower >= 0


REAL = Support()
FROM_ZERO = Support(0)
ABOVE_ZERO = Support(0, open=True)
COUNTS = Support(0, discrete=True)
LABELS = Support(discrete=True, labelled=True)


def positions(labels: int) -> Support:
    return Support(0, labels - 1, discrete=True, labelled=True)
