from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .counting import poisson_draws
from .family import LOG, RATE, Family
from .support import COUNTS


@dataclass(frozen=True)
class Poisson(Family):
    name = "poisson"
    label = "Poisson"
    maths = r"y \sim \text{Poisson}(\text{exposure} \cdot e^{\eta})"
    link = LOG
    natural = RATE
    sized_by = "exposure"
    support = COUNTS
    cumulant = np.positive

    def logpdf(self, y: Numbers) -> Array:
        return y * self.eta - self.mean() + (special.xlogy(y, self.size) - special.gammaln(y + 1))

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        # Measured from the count's own peak, the score stays small however large the count is.
        mean = self.mean()
        peak = np.log((y + 0.5) / np.maximum(self.size, 1e-100))
        return y * (self.eta - peak) - (mean - y), [y - mean]

    def cdf(self, y: Numbers) -> Array:
        return special.gammaincc(y + 1, self.mean())

    def sf(self, y: Numbers) -> Array:
        return special.gammainc(y + 1, self.mean())

    def mean(self) -> Numbers:
        return self.size * np.exp(self.eta)

    def variance(self) -> Numbers:
        return self.mean()

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return poisson_draws(rng, self.mean(), shape)
