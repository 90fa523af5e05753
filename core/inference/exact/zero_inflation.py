"""The zero-inflated Poisson without predictors, where presence is the missing data.

Only the number of occupied zeros matters. Sum over it for the exact answer, or draw it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array, Generator, stratified
from ...families import ZeroInflatedNegativeBinomial
from ...families.counting import log_choose
from ...models.outcome import Outcome
from ...models.regression import Rows
from ...predictive import Mixture, Sample
from ...priors import Beta, Gamma, beta_log_odds
from ..parameters import Draws, ParameterDistribution
from ..samplers.stopping import CHAINS
from .marginals import GammaPower, ScaledBeta


@dataclass(frozen=True, eq=False)
class ZeroInflation(ParameterDistribution):
    presence: Beta
    rate: Gamma
    zeros: int = 0
    positives: int = 0
    total: float = 0
    method = "exact (sum over the occupied zeros)"

    def after(self, outcome: Outcome) -> Self:
        counts = outcome.lower
        zeros = int((counts == 0).sum())
        return replace(self, zeros=zeros, positives=len(counts) - zeros, total=counts.sum())

    def conditional(self, occupied_zeros: Array) -> tuple[Array, Array, float, Array]:
        """Given presence, π is Beta(a, b) and λ is Gamma(shape, rate)."""
        occupied = self.positives + occupied_zeros
        a, b = self.presence.a + occupied, self.presence.b + (self.zeros - occupied_zeros)
        return a, b, self.rate.shape + self.total, self.rate.rate + occupied

    @cached_property
    def occupied_zeros(self) -> tuple[Array, Array]:
        """Each number of occupied zeros that is at all likely, and its probability."""
        numbers = np.arange(self.zeros + 1.0)
        a, b, shape, rate = self.conditional(numbers)
        log_weights = log_choose(self.zeros, numbers) + special.betaln(a, b) - shape * np.log(rate)
        weights = special.softmax(log_weights)
        likely = weights > 1e-17
        return numbers[likely], weights[likely]

    @property
    def components(self) -> int:
        return len(self.occupied_zeros[0])

    def draw(self, count: int, rng: Generator) -> Array:
        (numbers, weights), uniform = self.occupied_zeros, stratified(rng, count, 3)
        chosen = numbers[np.searchsorted(np.cumsum(weights)[:-1], uniform[:, 0])]
        a, b, shape, rate = self.conditional(chosen)
        log_rate = Gamma(shape, 1).quantile(uniform[:, 1]) - np.log(rate)
        return np.column_stack([log_rate, beta_log_odds(a, b, uniform[:, 2])])

    def predict(self, rows: Rows) -> Mixture:
        numbers, weights = self.occupied_zeros
        a, b, shape, rate = self.conditional(numbers[:, None])
        parts = ZeroInflatedNegativeBinomial(np.log(shape / rate), np.log(a / b), 1 / shape)
        return Mixture(parts, weights, len(rows))

    def parameter(self, name: str) -> Mixture | Sample:
        numbers, weights = self.occupied_zeros
        a, b, shape, rate = self.conditional(numbers[:, None])
        exact = {"presence_probability": ScaledBeta(a, b), "rate": GammaPower(shape, rate)}
        return Mixture(exact[name], weights) if name in exact else super().parameter(name)

    def augment(self, sweeps: int, rng: Generator, warm_up: int = 200) -> Draws:
        """The same posterior by Gibbs sampling. A sweep costs the same for any number of sites."""
        occupied = np.linspace(0, self.zeros, CHAINS).round()
        draws = np.empty((CHAINS, warm_up + sweeps, 2))
        for sweep in range(warm_up + sweeps):
            a, b, shape, rate = self.conditional(occupied)
            present, absent, mean = np.maximum(rng.gamma([a, b, shape + 0 * a]), 1e-300)
            log_odds, mean = np.log(present) - np.log(absent), mean / rate
            occupied = rng.binomial(self.zeros, special.expit(log_odds - mean))
            draws[:, sweep] = np.column_stack([np.log(mean), log_odds])
        return Draws(self.regression, draws[:, warm_up:].reshape(-1, 2), "data augmentation")
