from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .counting import log_choose, softplus
from .family import LOGIT, PROBABILITY, Family
from .support import COUNTS


@dataclass(frozen=True)
class Binomial(Family):
    name = "binomial"
    label = "Binomial"
    maths = r"y \sim \text{Binomial}(\text{trials},\ p),\quad \text{logit}\, p = \eta"
    link = LOGIT
    natural = PROBABILITY
    sized_by = "trials"
    support = COUNTS
    cumulant = np.log1p

    def logpdf(self, y: Numbers) -> Array:
        if np.all(self.size == 1) and np.max(y) <= 1:
            return -softplus((1 - 2 * y) * self.eta)
        return y * self.eta - self.size * softplus(self.eta) + log_choose(self.size, y)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        total = softplus(self.eta)
        return y * self.eta - self.size * total, [y - self.size * np.exp(self.eta - total)]

    def cdf(self, y: Numbers) -> Array:
        below = special.betainc(self.size - y, y + 1, special.expit(-self.eta))
        return np.where(y >= self.size, 1.0, below)

    def sf(self, y: Numbers) -> Array:
        above = special.betainc(y + 1, self.size - y, special.expit(self.eta))
        return np.where(y >= self.size, 0.0, above)

    def mean(self) -> Numbers:
        return self.size * special.expit(self.eta)

    def variance(self) -> Numbers:
        return self.mean() * special.expit(-self.eta)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return rng.binomial(np.int64(self.size), special.expit(self.eta), shape).astype(float)
