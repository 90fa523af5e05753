from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .counting import DISPERSION, log_ways, log_ways_slope, poisson_draws
from .family import LOG, RATE, Family
from .support import COUNTS


@dataclass(frozen=True)
class NegativeBinomial(Family):
    """The variance is mean + dispersion × mean², so R's `theta` is 1 / dispersion."""

    dispersion: Numbers

    name = "negative_binomial"
    label = "Negative binomial"
    maths = (
        r"y \sim \text{NegBin},\quad \mu = \text{exposure} \cdot e^{\eta},"
        r"\quad \text{Var}(y) = \mu + \phi\mu^2"
    )
    link = LOG
    extras = (DISPERSION,)
    natural = RATE
    sized_by = "exposure"
    support = COUNTS

    def logpdf(self, y: Numbers) -> Array:
        shape, odds = 1 / self.dispersion, np.maximum(self.mean() * self.dispersion, 1e-300)
        return log_ways(shape, y) - shape * np.log1p(odds) - y * np.log1p(1 / odds)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        shape, mean = 1 / self.dispersion, self.mean()
        odds = np.maximum(mean * self.dispersion, 1e-300)
        none, slope = shape * np.log1p(odds), (y - mean) / (1 + odds)
        score = log_ways(shape, y) - none - y * np.log1p(1 / odds)
        return score, [slope, slope + none - log_ways_slope(shape, y)]

    def cdf(self, y: Numbers) -> Array:
        return self._tail(y, upper=False)

    def sf(self, y: Numbers) -> Array:
        return self._tail(y, upper=True)

    def _tail(self, y: Numbers, upper: bool) -> Array:
        # Past this the Poisson limit is reached to 8 digits, and 1 + odds would lose the rest.
        odds = np.maximum(self.mean() * self.dispersion, 1e-8)
        shape = np.maximum(self.mean() / odds, 1e-300)
        if upper and np.max(odds) < 1e8:
            return special.betainc(y + 1, shape, odds / (1 + odds))
        below = special.betainc(shape, y + 1, 1 / (1 + odds))
        return 1 - below if upper else below

    def mean(self) -> Numbers:
        return self.size * np.exp(self.eta)

    def variance(self) -> Numbers:
        return self.mean() * (1 + self.dispersion * self.mean())

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        rate = self.mean() * rng.gamma(1 / self.dispersion, self.dispersion, shape)
        return poisson_draws(rng, rate, shape)
