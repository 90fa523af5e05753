from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Numbers
from .counting import softplus
from .family import LOG, LOG_TIME, Family
from .gamma import GammaFamily
from .lognormal import LogGaussian
from .support import Support
from .two_part import TwoPart

IF_ABOVE_ZERO = r"\quad \text{if above } 0;\quad \text{logit}\, P(y > 0) = \zeta"


@dataclass(frozen=True)
class Hurdle(TwoPart):
    """Cragg's two parts: whether there is any, and how much there is if so."""

    support = Support(0, atoms=(0.0,))
    presence_follows_terms = True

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
        odds = self.if_present.logpdf(np.where(y == 0, 1.0, y)) + self.presence
        return (np.where(y == 0, 0.0, odds) if np.any(y == 0) else odds) - softplus(self.presence)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]] | None:
        if not (amount := self.if_present.score_and_slopes(np.where(y == 0, 1.0, y))):
            return None
        odds = np.where(y == 0, 0.0, amount[0] + self.presence)
        return self._with_presence(odds, (y != 0).astype(float), amount[1])

    def ppf(self, q: Numbers) -> Array:
        return self.isf(1 - q)

    def isf(self, q: Numbers) -> Array:
        return self.if_present.isf(np.minimum(q / special.expit(self.presence), 1))


@dataclass(frozen=True)
class HurdleGamma(Hurdle):
    shape: Numbers

    name = "hurdle_gamma"
    label = "Hurdle gamma"
    maths = r"y \sim \text{Gamma}(k,\ k / e^{\eta})" + IF_ABOVE_ZERO
    link = LOG
    extras = GammaFamily.extras

    @property
    def if_present(self) -> Family:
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
    def if_present(self) -> Family:
        return LogGaussian(self.eta, self.sigma)

    @classmethod
    def with_varying_spread(cls) -> type[Self]:
        """Its mean grows as exp(σ² / 2), and so runs wild wherever σ is extrapolated."""
        by_median = cls.variant(leads_with_median=staticmethod(lambda: True))
        return super(HurdleLogGaussian, by_median).with_varying_spread()
