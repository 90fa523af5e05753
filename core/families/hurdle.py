from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .counting import softplus
from .family import LOCATION, LOG, LOG_TIME, PRESENCE, Family
from .gamma import GammaFamily
from .lognormal import LogGaussian
from .support import Support

IF_ABOVE_ZERO = r"\quad \text{if above } 0;\quad \text{logit}\, P(y > 0) = \zeta"


@dataclass(frozen=True)
class Hurdle(Family):
    """Cragg's two parts: whether there is any, and how much there is if so."""

    presence: Numbers  # the log odds of a value above zero

    predictors = (LOCATION, PRESENCE)
    support = Support(0, atoms=(0.0,))
    presence_follows_terms = True

    @property
    def amount(self) -> Family:
        raise NotImplementedError

    @classmethod
    def leads_with_median(cls) -> bool:
        return False  # it is zero for any row that is likelier to have none than some

    @classmethod
    def rough_eta(cls, y: Array, size: Numbers) -> Array:
        """A zero says nothing of the amount, so it stands at the middle of the others."""
        logs = np.log(np.where(y > 0, y, 1.0))
        return np.where(y > 0, logs, logs.sum() / max(np.sum(y > 0), 1))

    def logpdf(self, y: Numbers) -> Array:
        if np.all(y == 0):
            return 0 * (y + self.eta) - softplus(self.presence)
        odds = self.amount.logpdf(np.where(y == 0, 1.0, y)) + self.presence
        return (np.where(y == 0, 0.0, odds) if np.any(y == 0) else odds) - softplus(self.presence)

    def cdf(self, y: Numbers) -> Array:
        return special.expit(-self.presence) + special.expit(self.presence) * self.amount.cdf(y)

    def sf(self, y: Numbers) -> Array:
        return special.expit(self.presence) * self.amount.sf(y)

    def ppf(self, q: Numbers) -> Array:
        return self.isf(1 - q)

    def isf(self, q: Numbers) -> Array:
        return self.amount.isf(np.minimum(q / special.expit(self.presence), 1))

    def mean(self) -> Numbers:
        return special.expit(self.presence) * self.amount.mean()

    def variance(self) -> Numbers:
        absent = special.expit(-self.presence) * self.amount.mean() ** 2
        return special.expit(self.presence) * (self.amount.variance() + absent)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        present = rng.random(shape) < special.expit(self.presence)
        return np.where(present, self.amount.sample(rng, shape), 0.0)


@dataclass(frozen=True)
class HurdleGamma(Hurdle):
    shape: Numbers

    name = "hurdle_gamma"
    label = "Hurdle gamma"
    maths = r"y \sim \text{Gamma}(k,\ k / e^{\eta})" + IF_ABOVE_ZERO
    link = LOG
    extras = GammaFamily.extras

    @property
    def amount(self) -> Family:
        return GammaFamily(self.eta, self.shape)


@dataclass(frozen=True)
class HurdleLogGaussian(Hurdle):
    sigma: Numbers

    name = "hurdle_lognormal"
    label = "Hurdle log-normal"
    maths = LogGaussian.maths + IF_ABOVE_ZERO
    link = LOG_TIME
    extras = LogGaussian.extras
    mean_survives_mixing = False

    @property
    def amount(self) -> Family:
        return LogGaussian(self.eta, self.sigma)

    @classmethod
    def with_varying_spread(cls) -> type[Self]:
        """Its mean grows as exp(σ² / 2), and so runs wild wherever σ is extrapolated."""
        by_median = cls.variant(leads_with_median=staticmethod(lambda: True))
        return super(HurdleLogGaussian, by_median).with_varying_spread()
