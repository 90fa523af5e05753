"""The distributions that closed forms give to parameters, and to a new time."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Array, Numbers
from ...families.distribution import Distribution
from ...families.support import FROM_ZERO


@dataclass(frozen=True)
class GammaPower(Distribution):
    """A gamma variable raised to a power: 1 for a rate, −1 for a time, −½ for a spread."""

    shape: Numbers
    rate: Numbers
    power: float = 1
    support = FROM_ZERO

    def _gamma(self, y: Numbers) -> Array:
        return self.rate * y ** (1 / self.power)

    def logpdf(self, y: Numbers) -> Array:
        x = self._gamma(np.maximum(y, 1e-150))
        density = special.xlogy(self.shape, x) - x - special.gammaln(self.shape)
        return density - np.log(abs(self.power) * np.maximum(y, 1e-150))

    def cdf(self, y: Numbers) -> Array:
        return (special.gammainc if self.power > 0 else special.gammaincc)(
            self.shape, self._gamma(y)
        )

    def sf(self, y: Numbers) -> Array:
        return (special.gammaincc if self.power > 0 else special.gammainc)(
            self.shape, self._gamma(y)
        )

    def ppf(self, q: Numbers) -> Array:
        inverse = special.gammaincinv if self.power > 0 else special.gammainccinv
        return (inverse(self.shape, q) / self.rate) ** self.power

    def _moment(self, order: int) -> Array:
        power = order * self.power
        moment = special.poch(self.shape, power) / self.rate**power
        return np.where(self.shape + power > 0, moment, np.inf)

    def mean(self) -> Numbers:
        return self._moment(1)

    def variance(self) -> Numbers:
        return self._moment(2) - self._moment(1) ** 2


@dataclass(frozen=True)
class ScaledBeta(Distribution):
    a: Numbers
    b: Numbers
    top: Numbers = 1.0
    support = FROM_ZERO

    def logpdf(self, y: Numbers) -> Array:
        p = y / self.top
        kernel = special.xlogy(self.a - 1, p) + special.xlog1py(self.b - 1, -p)
        return np.where(p <= 1, kernel - special.betaln(self.a, self.b) - np.log(self.top), -np.inf)

    def cdf(self, y: Numbers) -> Array:
        return special.betainc(self.a, self.b, np.minimum(y / self.top, 1))

    def sf(self, y: Numbers) -> Array:
        return special.betainc(self.b, self.a, np.maximum(1 - y / self.top, 0))

    def ppf(self, q: Numbers) -> Array:
        return self.top * special.betaincinv(self.a, self.b, q)

    def mean(self) -> Numbers:
        return self.top * self.a / (self.a + self.b)

    def variance(self) -> Numbers:
        return self.mean() * (self.top - self.mean()) / (self.a + self.b + 1)


@dataclass(frozen=True)
class Lomax(Distribution):
    shape: Numbers
    scale: Numbers
    support = FROM_ZERO

    def logpdf(self, y: Numbers) -> Array:
        return self.logsf(y) + np.log(self.shape / (self.scale + y))

    def logsf(self, y: Numbers) -> Array:
        return -self.shape * np.log1p(y / self.scale)

    def cdf(self, y: Numbers) -> Array:
        return -np.expm1(self.logsf(y))

    def sf(self, y: Numbers) -> Array:
        return np.exp(self.logsf(y))

    def ppf(self, q: Numbers) -> Array:
        return self.scale * np.expm1(-np.log1p(-q) / self.shape)

    def mean(self) -> Numbers:
        return self.scale / np.maximum(self.shape - 1, 0)

    def variance(self) -> Numbers:
        return self.mean() ** 2 * self.shape / np.maximum(self.shape - 2, 0)
