from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from ..priors import Gamma, LogNormal
from .family import LOG, Extra, Family
from .support import ABOVE_ZERO


@dataclass(frozen=True)
class GammaFamily(Family):
    shape: Numbers

    name = "gamma"
    label = "Gamma"
    maths = r"y \sim \text{Gamma}(k,\ k / e^{\eta}),\quad E(y) = e^{\eta}"
    link = LOG
    extras = (
        Extra(
            "shape",
            "the larger, the less spread and skew",
            LogNormal(2, 3),
            without_scatter=Gamma(1, 0.1),
            power=-0.5,
        ),
    )
    support = ABOVE_ZERO

    def _standard(self, y: Numbers) -> Array:
        return y * self.shape * np.exp(-self.eta)

    def logpdf(self, y: Numbers) -> Array:
        log_y = np.log(np.maximum(y, 1e-300))
        excess = log_y - self.eta
        constant = self.shape * (np.log(self.shape) - 1) - special.gammaln(self.shape)
        return self.shape * (excess - np.expm1(excess)) + constant - log_y

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        shape, excess = self.shape, np.log(np.maximum(y, 1e-300)) - self.eta
        slope = shape * np.expm1(excess)
        misfit = shape * (excess + np.log(shape)) - slope
        score = misfit - (shape + special.gammaln(shape))
        return score, [slope, misfit - shape * special.digamma(shape)]

    def cdf(self, y: Numbers) -> Array:
        return special.gammainc(self.shape, self._standard(y))

    def sf(self, y: Numbers) -> Array:
        return special.gammaincc(self.shape, self._standard(y))

    def ppf(self, q: Numbers) -> Array:
        return special.gammaincinv(self.shape, q) / self._standard(1)

    def isf(self, q: Numbers) -> Array:
        return special.gammainccinv(self.shape, q) / self._standard(1)

    def mean(self) -> Numbers:
        return np.exp(self.eta)

    def variance(self) -> Numbers:
        return self.mean() ** 2 / self.shape

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return np.maximum(rng.standard_gamma(self.shape, shape) / self._standard(1), 1e-300)
