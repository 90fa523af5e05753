"""Random numbers for cells that lie side by side: chains down, rows across."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Array, Generator, stratified
from ...families import Gaussian
from ...families.distribution import Truncated


@dataclass(frozen=True)
class RandomNumbers:
    """With `common`, all rows get the same numbers, so that no row's result depends on another."""

    rng: Generator
    chains: int
    common: bool = False

    def afresh(self) -> "RandomNumbers":
        """Common numbers start again, so that they do not depend on which rows came before."""
        return RandomNumbers(deepcopy(self.rng), self.chains, True) if self.common else self

    def uniform(self, rows: int) -> Array:
        if self.common:
            return stratified(self.rng, self.chains, 1)
        return self.rng.random((self.chains, rows))

    def normal(self, rows: int) -> Array:
        if self.common:
            return special.ndtri(self.uniform(rows))
        return self.rng.standard_normal((self.chains, rows))

    def accepts(self, gain: Array) -> Array:
        """Metropolis's rule. A gain that is not a number is refused."""
        return self.uniform(gain.shape[-1]) < np.exp(gain)

    def between(self, mean: Array, sd: Array, lower: Array, upper: Array) -> Array:
        """Truncated normal values, one for each chain and each pair of limits."""
        z = self.normal(len(lower))
        value = np.broadcast_to(mean, (self.chains, len(lower))) + sd * z
        if not (outside := (value < lower) | (value > upper)).any():
            return value
        mean, sd, lower, upper, z = (
            np.broadcast_to(part, value.shape)[outside] for part in (mean, sd, lower, upper, z)
        )
        low, high = (lower - mean) / sd, (upper - mean) / sd
        # Where a value fell among those outside is itself a fresh uniform number.
        below, above = special.ndtr(low), special.ndtr(-high)
        share = np.where(z < low, special.ndtr(z), below + special.ndtr(-z)) / (below + above)
        inside = Truncated(Gaussian(0.0, 1.0), low, high).ppf(share.clip(1e-12, 1 - 1e-12))
        value[outside] = np.clip(mean + sd * inside, lower, upper)
        return value

    def choice(self, log_weights: Array) -> Array:
        """An index along the first axis of (options, chains, rows)."""
        log_weights = np.fmax(log_weights, -np.inf)
        totals = np.cumsum(np.exp(log_weights - log_weights.max(axis=0)), axis=0)
        return (totals[:-1] <= totals[-1] * self.uniform(totals.shape[-1])).sum(axis=0)
