"""Models whose data reduce to two sums, so that thousands of refits are one array operation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Generator, Numbers
from ..inference.exact.conjugate import BinomialBeta, GammaRate
from ..inference.exact.marginals import Lomax
from ..families.distribution import Distribution
from ..families import BetaBinomial, Binomial, Exponential, Family, NegativeBinomial
from ..models.outcome import Outcome
from .common import Posterior

TRACE = 1e-12  # stands for a tally of zero, where a distribution needs a positive one


@dataclass(frozen=True, eq=False)
class Tally:
    """Events and what they are set against: exposure, time at risk, or failures."""

    family: type[Family]
    events: Numbers
    against: Numbers

    @classmethod
    def of_prior(cls, posterior: Posterior) -> Self | None:
        """None unless the posterior is the prior's tally plus the data's."""
        if not isinstance(posterior.distribution, GammaRate | BinomialBeta):
            return None
        before, family = posterior.prior_distribution, posterior.problem.regression.family
        if isinstance(before, BinomialBeta):
            return cls(family, before.probability.a, before.probability.b)
        assert isinstance(before, GammaRate)
        return cls(family, before.rate.shape, before.rate.rate)

    def of_rows(self, outcome: Outcome) -> Array:
        """Each row's two numbers, of shape (2, rows)."""
        if self.family is Exponential:
            return np.array([outcome.seen, outcome.lower])
        return self._of_counts(outcome.lower, outcome.size)

    def _of_counts(self, counts: Array, size: Numbers) -> Array:
        return np.array([counts, size - counts * (self.family is Binomial)])

    def simulated(self, theta: Array, sizes: Array, repeats: int, rng: Generator) -> Array:
        """The sums of many samples from the model, of shape (2, repeats)."""
        if self.family is Exponential:
            times = rng.gamma(len(sizes), np.exp(theta[0]), repeats)
            return np.array([np.full(repeats, len(sizes)), times])
        total = self.family.at(list(theta), sizes.sum()).sample(rng, (repeats,))
        return self._of_counts(total, sizes.sum())

    def plus(self, sums: Array) -> Self:
        return type(self)(self.family, self.events + sums[0], self.against + sums[1])

    def alone(self, sums: Array, events: float = TRACE, against: float = TRACE) -> Self:
        """Without the prior."""
        return type(self)(self.family, events, against).plus(sums)

    def predictive(self, size: Array) -> Distribution:
        if self.family is Exponential:
            return Lomax(self.events, self.against)
        eta = np.log(self.events / self.against)
        if self.family is Binomial:
            return BetaBinomial(eta, 1 / (self.events + self.against), size=size)
        return NegativeBinomial(eta, 1 / self.events, size=size)

    def plug_in(self, size: Array) -> Distribution:
        assert self.family.natural
        return self.family.at([self.family.natural.sign * np.log(self.events / self.against)], size)
