"""A value that is normal after a Box-Cox transform, and is held between two limits."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .distribution import Distribution

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


def box_cox(y: Numbers, power: Numbers, middle: float) -> Array:
    """For a power of 1, ½ or 0. It is zero at `middle`, and has a slope of 1 there."""
    if np.all(power == 1):
        return y - middle + 0 * power
    root = 2 * middle * (np.sign(y) * np.sqrt(np.abs(y) / middle) - 1)
    log = middle * np.log(np.maximum(y / middle, 1e-300))
    return np.where(power == 1, y - middle, np.where(power == 0, log, root))


@dataclass(frozen=True)
class Powered(Distribution):
    """What would fall past a limit lies on it."""

    centre: Array
    sd: Array
    power: Array
    middle: float
    lower: float = -np.inf
    upper: float = np.inf

    def at_score(self, score: Numbers) -> Array:
        z, middle = self.centre + self.sd * score, self.middle
        if np.all(self.power == 1):
            return np.clip(middle + z, self.lower, self.upper)
        root, log = 1 + z / (2 * middle), np.minimum(z / middle, 300)
        curved = middle * np.where(self.power == 0, np.exp(log), root * np.abs(root))
        return np.clip(np.where(self.power == 1, middle + z, curved), self.lower, self.upper)

    def _score(self, y: Numbers) -> Array:
        score = (box_cox(y, self.power, self.middle) - self.centre) / self.sd
        return np.where(y < self.lower, -np.inf, np.where(y >= self.upper, np.inf, score))

    def logpdf(self, y: Numbers) -> Array:
        score = self._score(y)
        slope = special.xlogy(self.power - 1, np.abs(y / (self.middle or 1)))
        log = slope - score**2 / 2 - np.log(self.sd * np.sqrt(2 * np.pi))
        return np.where(np.isfinite(score) & (slope < np.inf), log, -np.inf)

    def cdf(self, y: Numbers) -> Array:
        return special.ndtr(self._score(y))

    def sf(self, y: Numbers) -> Array:
        return special.ndtr(-self._score(y))

    def ppf(self, q: Numbers) -> Array:
        return self.at_score(special.ndtri(q))

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return self.at_score(rng.standard_normal(shape))

    def mean(self) -> Numbers:
        return sum(map(np.multiply, WEIGHTS / WEIGHTS.sum(), map(self.at_score, NODES)))

    def variance(self) -> Numbers:
        mean = self.mean()
        squares = ((self.at_score(node) - mean) ** 2 for node in NODES)
        return sum(map(np.multiply, WEIGHTS / WEIGHTS.sum(), squares))
