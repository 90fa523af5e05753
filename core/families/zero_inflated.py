from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..arrays import Array, Numbers
from .counting import DISPERSION, softplus
from .family import LOG, RATE, Family
from .negative_binomial import NegativeBinomial
from .poisson import Poisson
from .support import COUNTS
from .two_part import TwoPart

IF_PRESENT = r"\quad \text{if present, else } 0;\quad \text{logit}\, P(\text{present}) = \zeta"


@dataclass(frozen=True)
class ZeroInflated(TwoPart):
    """A count may be zero even where the thing counted is present."""

    link = LOG
    natural = RATE
    sized_by = "exposure"
    support = replace(COUNTS, zero_atom=True)

    def logpdf(self, y: Numbers) -> Array:
        odds = self.if_present.logpdf(y) + self.presence
        if np.any(y == 0):
            odds = softplus(odds) if np.all(y == 0) else np.where(y == 0, softplus(odds), odds)
        return odds - softplus(self.presence)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]] | None:
        if not (counted := self.if_present.score_and_slopes(y)):
            return None
        odds, present = counted[0] + self.presence, 1.0
        if np.any(y == 0):
            either = softplus(odds) if np.all(y == 0) else np.where(y == 0, softplus(odds), odds)
            odds, present = either, np.exp(odds - either)
        return self._with_presence(odds, present, counted[1])

    def present_given_zero(self) -> Array:
        return special.expit(self.presence + self.if_present.logpdf(0.0))


@dataclass(frozen=True)
class ZeroInflatedPoisson(ZeroInflated):
    name = "zero_inflated_poisson"
    label = "Zero-inflated Poisson"
    maths = Poisson.maths + IF_PRESENT

    @property
    def if_present(self) -> Family:
        return Poisson(self.eta, size=self.size)


@dataclass(frozen=True)
class ZeroInflatedNegativeBinomial(ZeroInflated):
    dispersion: Numbers

    name = "zero_inflated_negative_binomial"
    label = "Zero-inflated negative binomial"
    maths = NegativeBinomial.maths + IF_PRESENT
    extras = (DISPERSION,)

    @property
    def if_present(self) -> Family:
        return NegativeBinomial(self.eta, self.dispersion, size=self.size)
