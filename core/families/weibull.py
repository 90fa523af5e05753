from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from ..arrays import Array, Numbers
from ..priors import Gamma, LogNormal
from .family import LOG_TIME, Extra, Family
from .support import ABOVE_ZERO


@dataclass(frozen=True)
class Weibull(Family):
    shape: Numbers

    name = "weibull"
    label = "Weibull"
    maths = r"P(y > t) = \exp\{-(t / e^{\eta})^k\}"
    link = LOG_TIME
    extras: ClassVar[tuple[Extra, ...]] = (
        Extra(
            "shape",
            "above 1 the risk rises with time, below 1 it falls",
            LogNormal(1, 1.5),
            without_scatter=Gamma(1, 0.5),
            power=-1,
        ),
    )
    support = ABOVE_ZERO

    def logpdf(self, y: Numbers) -> Array:
        log_y = np.log(np.maximum(y, 1e-300))
        log_hazard = self.shape * (log_y - self.eta)
        return log_hazard - np.exp(log_hazard) + np.log(self.shape) - log_y

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        log_hazard = self.shape * (np.log(np.maximum(y, 1e-300)) - self.eta)
        excess = np.expm1(log_hazard)
        slopes = [self.shape * excess, 1 - log_hazard * excess]
        return log_hazard - excess + np.log(self.shape), slopes

    def logsf(self, y: Numbers) -> Array:
        return -np.exp(self.shape * (np.log(y) - self.eta))

    def cdf(self, y: Numbers) -> Array:
        return -np.expm1(self.logsf(y))

    def sf(self, y: Numbers) -> Array:
        return np.exp(self.logsf(y))

    def ppf(self, q: Numbers) -> Array:
        return np.exp(self.eta + np.log(-np.log1p(-q)) / self.shape)

    def isf(self, q: Numbers) -> Array:
        return np.exp(self.eta + np.log(-np.log(q)) / self.shape)

    def mean(self) -> Numbers:
        return np.exp(self.eta + special.gammaln(1 + 1 / self.shape))

    def variance(self) -> Numbers:
        return np.exp(2 * self.eta + special.gammaln(1 + 2 / self.shape)) - self.mean() ** 2
