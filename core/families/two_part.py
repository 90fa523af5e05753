"""What hurdles and zero inflation share."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from .counting import softplus
from .family import LOCATION, PRESENCE, Family


@dataclass(frozen=True)
class TwoPart(Family):
    """A value from another family where the thing measured is present, and zero where it is not."""

    presence: Numbers  # log odds

    predictors = (LOCATION, PRESENCE)

    @property
    def if_present(self) -> Family:
        raise NotImplementedError

    def cdf(self, y: Numbers) -> Array:
        below = special.expit(self.presence) * self.if_present.cdf(y)
        return special.expit(-self.presence) + below

    def sf(self, y: Numbers) -> Array:
        return special.expit(self.presence) * self.if_present.sf(y)

    def mean(self) -> Numbers:
        return special.expit(self.presence) * self.if_present.mean()

    def variance(self) -> Numbers:
        absent = special.expit(-self.presence) * self.if_present.mean() ** 2
        return special.expit(self.presence) * (self.if_present.variance() + absent)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        present = rng.random(shape) < special.expit(self.presence)
        return np.where(present, self.if_present.sample(rng, shape), 0.0)

    def _with_presence(
        self, odds: Array, present: Numbers, slopes: list[Array]
    ) -> tuple[Array, list[Array]]:
        """From a value's log odds against absence, the chance of presence given the value, and
        the slopes if present."""
        first, *extras = (present * slope for slope in slopes)
        total = softplus(self.presence)
        return odds - total, [first, present - np.exp(self.presence - total), *extras]
