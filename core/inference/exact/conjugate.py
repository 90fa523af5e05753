"""One rate or one probability under its conjugate prior: the data reduce to two sums."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from typing import Self

import numpy as np

from ...arrays import Array, Generator, Numbers, stratified
from ...families import BetaBinomial, Family, NegativeBinomial
from ...families.distribution import Distribution, Shifted
from ...models.outcome import Outcome
from ...models.problem import Problem
from ...models.regression import Rows
from ...predictive import Mixture, Sample
from ...priors import Beta, Gamma
from ..parameters import HeldOutRows, ParameterDistribution
from .marginals import GammaPower, Lomax, ScaledBeta

TRACE = 1e-12  # stands for a sum of zero, where a distribution needs a positive one


@dataclass(frozen=True, eq=False)
class Conjugate(ParameterDistribution):
    """Events, and what they are set against: exposure, time at risk, or failures.

    The sums may be arrays, so that thousands of refits are one operation.
    """

    prior: Gamma | Beta
    sums: Array = field(default_factory=lambda: np.zeros(2))
    components = 1

    @property
    def totals(self) -> tuple[Numbers, Numbers]:
        events, against = astuple(self.prior)
        return events + self.sums[0], against + self.sums[1]

    def statistics(self, outcome: Outcome) -> Array:
        """Each row's part in the sums, of shape (2, rows)."""
        return self._of_counts(outcome.lower, outcome.size)

    def _of_counts(self, counts: Array, size: Numbers) -> Array:
        return np.array(np.broadcast_arrays(counts, size))

    def simulated(self, theta: Array, sizes: Array, repeats: int, rng: Generator) -> Array:
        """The sums of many samples from the model, of shape (2, repeats)."""
        total = self.regression.family.at(list(theta), sizes.sum()).sample(rng, (repeats,))
        return self._of_counts(total, sizes.sum())

    def given(self, sums: Array) -> Self:
        """The same prior, after other data."""
        return replace(self, sums=sums)

    def after(self, outcome: Outcome) -> Self:
        return self.given(self.statistics(outcome).sum(axis=1))

    def without_prior(self, events: float = 0, against: float = 0) -> Self:
        return replace(self, prior=type(self.prior)(events + TRACE, against + TRACE))

    def new_value(self, size: Array) -> Distribution:
        raise NotImplementedError

    def plug_in(self, size: Array) -> Family:
        family, (events, against) = self.regression.family, self.without_prior().totals
        assert family.natural
        return family.at([family.natural.sign * np.log(events / against)], size)

    def predict(self, rows: Rows) -> Mixture:
        return Mixture(self.new_value(rows.size), rows=len(rows))

    def exact_sum(self, rows: Rows, added: Array, subtracted: Array) -> Mixture | None:
        if subtracted.any() or not self.regression.family.support.discrete:
            return None
        return Mixture(self.new_value(np.array([added @ rows.size])))

    def leave_one_out(self, problem: Problem, positions: Array) -> Iterator[HeldOutRows]:
        outcome = problem.outcome.take(positions)
        others = np.maximum(self.sums[:, None] - self.statistics(outcome), 0)
        yield positions, self.given(others).new_value(outcome.size), np.zeros((1, 1))


class GammaRate(Conjugate):
    @property
    def rate(self) -> Gamma:
        return Gamma(*map(float, self.totals))

    def draw(self, count: int, rng: Generator) -> Array:
        _, natural = self.regression.naturals["rate"]
        return natural.sign * self.rate.quantile(stratified(rng, count, 1))

    def parameter(self, name: str) -> Mixture | Sample:
        return Mixture(GammaPower(*self.totals)) if name == "rate" else super().parameter(name)


class PoissonGamma(GammaRate):
    method = "exact (Poisson-gamma)"

    def new_value(self, size: Array) -> Distribution:
        shape, rate = self.totals
        return NegativeBinomial(np.log(shape / rate), 1 / shape, size=size)

    def typical(self, rows: Rows) -> Mixture:
        return Mixture(GammaPower(self.rate.shape, self.rate.rate / rows.size), rows=len(rows))


class ExponentialGamma(GammaRate):
    """For times that are seen or censored on the right."""

    method = "exact (exponential-gamma)"

    def statistics(self, outcome: Outcome) -> Array:
        return np.array([outcome.seen, outcome.lower])

    def simulated(self, theta: Array, sizes: Array, repeats: int, rng: Generator) -> Array:
        times = rng.gamma(len(sizes), np.exp(theta[0]), repeats)
        return np.array([np.full(repeats, len(sizes)), times])

    def new_value(self, size: Array) -> Distribution:
        return Lomax(*self.totals)

    def typical(self, rows: Rows) -> Mixture:
        return Mixture(GammaPower(self.rate.shape, self.rate.rate * np.log(2), -1), rows=len(rows))

    def censored(self, rows: Rows, lower: Numbers, upper: Numbers) -> Mixture:
        # An exponential has no memory, so the time that remains is like a new one.
        return Mixture(Shifted(self.new_value(rows.size), lower), rows=len(rows))


class BinomialBeta(Conjugate):
    method = "exact (beta-binomial)"

    @property
    def probability(self) -> Beta:
        return Beta(*map(float, self.totals))

    def _of_counts(self, counts: Array, size: Numbers) -> Array:
        return np.array([counts, size - counts])

    def draw(self, count: int, rng: Generator) -> Array:
        return self.probability.quantile(stratified(rng, count, 1))

    def new_value(self, size: Array) -> Distribution:
        a, b = self.totals
        return BetaBinomial(np.log(a / b), 1 / (a + b), size=size)

    def typical(self, rows: Rows) -> Mixture:
        return Mixture(ScaledBeta(*self.totals, rows.size), rows=len(rows))

    def parameter(self, name: str) -> Mixture | Sample:
        if name != "probability":
            return super().parameter(name)
        return Mixture(ScaledBeta(*self.totals))
