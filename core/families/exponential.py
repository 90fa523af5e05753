from dataclasses import dataclass, field

from ..arrays import Array, Numbers
from .family import LOG, Natural
from .support import FROM_ZERO
from .weibull import Weibull


@dataclass(frozen=True)
class Exponential(Weibull):
    shape: Numbers = field(default=1.0, init=False)

    name = "exponential"
    label = "Exponential"
    maths = r"P(y > t) = \exp(-t / e^{\eta})"
    extras = ()
    natural = Natural("rate", LOG, sign=-1)
    support = FROM_ZERO

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        score, slopes = super().score_and_slopes(y)
        return score, slopes[:1]
