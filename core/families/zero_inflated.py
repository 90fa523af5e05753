from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .counting import DISPERSION, softplus
from .family import LOCATION, LOG, PRESENCE, RATE, Family
from .negative_binomial import NegativeBinomial
from .poisson import Poisson
from .support import COUNTS

IF_PRESENT = r"\quad \text{if present, else } 0;\quad \text{logit}\, P(\text{present}) = \zeta"


@dataclass(frozen=True)
class ZeroInflated(Family):
    """A count where the thing counted is present, and zero where it is not."""

    presence: Numbers  # log odds

    link = LOG
    natural = RATE
    sized_by = "exposure"
    predictors = (LOCATION, PRESENCE)
    support = replace(COUNTS, zero_atom=True)

    @property
    def count(self) -> Family:
        raise NotImplementedError

    def logpdf(self, y: Numbers) -> Array:
        odds = self.count.logpdf(y) + self.presence
        if np.any(y == 0):
            odds = softplus(odds) if np.all(y == 0) else np.where(y == 0, softplus(odds), odds)
        return odds - softplus(self.presence)

    def cdf(self, y: Numbers) -> Array:
        return special.expit(-self.presence) + special.expit(self.presence) * self.count.cdf(y)

    def sf(self, y: Numbers) -> Array:
        return special.expit(self.presence) * self.count.sf(y)

    def mean(self) -> Numbers:
        return special.expit(self.presence) * self.count.mean()

    def variance(self) -> Numbers:
        absent = special.expit(-self.presence) * self.count.mean() ** 2
        return special.expit(self.presence) * (self.count.variance() + absent)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return (rng.random(shape) < special.expit(self.presence)) * self.count.sample(rng, shape)

    def present_given_zero(self) -> Array:
        return special.expit(self.presence + self.count.logpdf(0.0))


@dataclass(frozen=True)
class ZeroInflatedPoisson(ZeroInflated):
    name = "zero_inflated_poisson"
    label = "Zero-inflated Poisson"
    maths = Poisson.maths + IF_PRESENT

    @property
    def count(self) -> Family:
        return Poisson(self.eta, size=self.size)


@dataclass(frozen=True)
class ZeroInflatedNegativeBinomial(ZeroInflated):
    dispersion: Numbers

    name = "zero_inflated_negative_binomial"
    label = "Zero-inflated negative binomial"
    maths = NegativeBinomial.maths + IF_PRESENT
    extras = (DISPERSION,)

    @property
    def count(self) -> Family:
        return NegativeBinomial(self.eta, self.dispersion, size=self.size)
