from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers, is_single
from .family import IDENTITY, SIGMA, Family


@dataclass(frozen=True)
class Gaussian(Family):
    sigma: Numbers

    name = "normal"
    label = "Normal"
    maths = r"y \sim \text{Normal}(\eta,\ \sigma^2)"
    link = IDENTITY
    extras = (SIGMA,)

    def logpdf(self, y: Numbers) -> Array:
        constant = np.log(self.sigma * (2 * np.pi) ** 0.5)
        return (y - self.eta) ** 2 * (-0.5 / self.sigma**2) - constant

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        slope = (y - self.eta) * self.sigma**-2.0
        square = slope * (y - self.eta)
        return -0.5 * square - np.log(self.sigma), [slope, square - 1]

    def cdf(self, y: Numbers) -> Array:
        return special.ndtr((y - self.eta) / self.sigma)

    def sf(self, y: Numbers) -> Array:
        return special.ndtr((self.eta - y) / self.sigma)

    def logcdf(self, y: Numbers) -> Array:
        return _log_below((y - self.eta) / self.sigma)

    def logsf(self, y: Numbers) -> Array:
        return _log_below((self.eta - y) / self.sigma)

    def ppf(self, q: Numbers) -> Array:
        return self.eta + self.sigma * special.ndtri(q)

    def isf(self, q: Numbers) -> Array:
        return self.eta - self.sigma * special.ndtri(q)

    def mean(self) -> Numbers:
        return self.eta

    def variance(self) -> Numbers:
        return self.sigma**2

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return self.eta + self.sigma * rng.standard_normal(shape)


def _log_below(z: Array) -> Array:
    """`log_ndtr` takes three times as long, for digits that single precision cannot hold."""
    return np.log(special.ndtr(z)) if is_single(z) else special.log_ndtr(z)
