"""Exact distributions about one rate or one probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Generator, Numbers, stratified
from ...families.distribution import Shifted
from ...families import BetaBinomial, NegativeBinomial
from ...models.outcome import Outcome
from ...priors import Beta, Gamma
from ...models.regression import Rows
from ...predictive import Mixture, Sample
from ..parameters import ParameterDistribution
from .marginals import GammaPower, Lomax, ScaledBeta


@dataclass(frozen=True, eq=False)
class GammaRate(ParameterDistribution):
    rate: Gamma
    components = 1

    def draw(self, count: int, rng: Generator) -> Array:
        _, natural = self.regression.naturals["rate"]
        return natural.sign * self.rate.quantile(stratified(rng, count, 1))

    def parameter(self, name: str) -> Mixture | Sample:
        if name != "rate":
            return super().parameter(name)
        return Mixture(GammaPower(self.rate.shape, self.rate.rate))

    def _plus(self, events: Numbers, exposure: Numbers) -> Self:
        rate = Gamma(self.rate.shape + float(events), self.rate.rate + float(exposure))
        return type(self)(self.regression, rate)


class PoissonGamma(GammaRate):
    method = "exact (Poisson-gamma)"

    def after(self, outcome: Outcome) -> Self:
        return self._plus(outcome.lower.sum(), outcome.size.sum())

    def _count(self, exposure: Array) -> Mixture:
        shape, rate = self.rate.shape, self.rate.rate
        count = NegativeBinomial(np.log(shape / rate), 1 / shape, size=exposure)
        return Mixture(count, rows=len(exposure))

    def predict(self, rows: Rows) -> Mixture:
        return self._count(rows.size)

    def typical(self, rows: Rows) -> Mixture:
        return Mixture(GammaPower(self.rate.shape, self.rate.rate / rows.size), rows=len(rows))

    def exact_sum(self, rows: Rows, added: Array, subtracted: Array) -> Mixture | None:
        return None if subtracted.any() else self._count(np.array([added @ rows.size]))


class ExponentialGamma(GammaRate):
    """For times that are seen or censored on the right."""

    method = "exact (exponential-gamma)"

    def after(self, outcome: Outcome) -> Self:
        return self._plus(outcome.seen.sum(), outcome.lower.sum())

    def predict(self, rows: Rows) -> Mixture:
        return Mixture(Lomax(self.rate.shape, self.rate.rate), rows=len(rows))

    def typical(self, rows: Rows) -> Mixture:
        return Mixture(GammaPower(self.rate.shape, self.rate.rate * np.log(2), -1), rows=len(rows))

    def censored(self, rows: Rows, lower: Numbers, upper: Numbers) -> Mixture:
        # An exponential has no memory, so the time that remains is like a new one.
        return Mixture(Shifted(self.predict(rows).parts, lower), rows=len(rows))


@dataclass(frozen=True, eq=False)
class BinomialBeta(ParameterDistribution):
    probability: Beta
    components = 1
    method = "exact (beta-binomial)"

    def after(self, outcome: Outcome) -> Self:
        successes, trials = float(outcome.lower.sum()), float(outcome.size.sum())
        a, b = self.probability.a + successes, self.probability.b + (trials - successes)
        return type(self)(self.regression, Beta(a, b))

    def draw(self, count: int, rng: Generator) -> Array:
        return self.probability.quantile(stratified(rng, count, 1))

    def _successes(self, trials: Array) -> Mixture:
        a, b = self.probability.a, self.probability.b
        return Mixture(BetaBinomial(np.log(a / b), 1 / (a + b), size=trials), rows=len(trials))

    def predict(self, rows: Rows) -> Mixture:
        return self._successes(rows.size)

    def typical(self, rows: Rows) -> Mixture:
        return Mixture(
            ScaledBeta(self.probability.a, self.probability.b, rows.size), rows=len(rows)
        )

    def parameter(self, name: str) -> Mixture | Sample:
        if name != "probability":
            return super().parameter(name)
        return Mixture(ScaledBeta(self.probability.a, self.probability.b))

    def exact_sum(self, rows: Rows, added: Array, subtracted: Array) -> Mixture | None:
        return None if subtracted.any() else self._successes(np.array([added @ rows.size]))
