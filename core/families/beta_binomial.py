from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from ..arrays import CACHE_SIZED, Array, Generator, Numbers, slices
from .counting import DISPERSION, log_ways
from .family import LOGIT, PROBABILITY, Family
from .support import COUNTS

MOST_TERMS_SUMMED, MOST_TABLED = 3000, 4 * CACHE_SIZED


@dataclass(frozen=True)
class BetaBinomial(Family):
    """Each row has its own chance, drawn from a Beta(a, b) with a + b = 1 / dispersion."""

    dispersion: Numbers

    name = "beta_binomial"
    label = "Beta-binomial"
    maths = (
        r"y \sim \text{Binomial}(\text{trials},\ p),\quad"
        r" p \sim \text{Beta}(\mu/\phi,\ (1-\mu)/\phi),\quad \text{logit}\, \mu = \eta"
    )
    link = LOGIT
    extras = (DISPERSION,)
    natural = PROBABILITY
    sized_by = "trials"
    support = COUNTS

    @property
    def shapes(self) -> tuple[Array, Array]:
        a, b = (1 / self.dispersion / (1 + np.exp(sign * self.eta)) for sign in (-1, 1))
        return np.maximum(a, 1e-300), np.maximum(b, 1e-300)

    def logpdf(self, y: Numbers) -> Array:
        (a, b), n, k = self.shapes, self.size, np.minimum(y, self.size)
        mass = log_ways(a, k) + log_ways(b, n - k) - log_ways(1 / self.dispersion, n)
        return np.where(y > n, -np.inf, mass) if np.any(y > n) else mass

    def cdf(self, y: Numbers) -> Array:
        if (table := self._table) is None or np.isnan(y).any():
            return _at_most(y, self.size, *self.shapes)
        counts = np.clip(y, -1, table.shape[-1] - 2).astype(np.intp)
        return table[(*np.indices(table.shape[:-1], sparse=True), counts + 1)]

    @cached_property
    def _table(self) -> Array | None:
        """The cdf at each count from −1, if it is small: a quantile's search asks many times."""
        shape = np.broadcast(self.eta, self.dispersion, self.size).shape
        most = np.max(self.size, initial=0)
        if not (most <= MOST_TERMS_SUMMED and np.prod(shape) * most <= MOST_TABLED):
            return None
        counts = np.arange(-1, most + 1).reshape(-1, *[1] * len(shape))
        return np.moveaxis(_at_most(counts, self.size, *self.shapes), 0, -1)

    def sf(self, y: Numbers) -> Array:
        return _at_most(self.size - y - 1, self.size, *self.shapes[::-1])

    def mean(self) -> Numbers:
        return self.size * special.expit(self.eta)

    def variance(self) -> Numbers:
        inflation = (1 + self.size * self.dispersion) / (1 + self.dispersion)
        return self.mean() * special.expit(-self.eta) * inflation

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return rng.binomial(np.int64(self.size), rng.beta(*self.shapes, shape)).astype(float)


def _at_most(y: Numbers, n: Numbers, a: Array, b: Array) -> Array:
    k = np.clip(y, 0, np.maximum(n - 1, 0))
    # Summing takes a step for each count, quadrature about 100 dearer ones in all.
    few = np.nanmax(k, initial=0) <= MOST_TERMS_SUMMED
    inside = _summed(k, n, a, b) if few else _beta_below(a, b, k + 1, n - k)
    return np.where(y < 0, 0.0, np.where(y >= n, 1.0, np.minimum(inside, 1)))


def _summed(k: Array, n: Numbers, a: Array, b: Array) -> Array:
    """Each distribution's masses are added up once, however many values of k it is asked for."""
    shape = np.broadcast_shapes(*map(np.shape, (k, n, a, b)))
    own = shape[len(shape) - np.broadcast(n, a, b).ndim :]
    n, a, b = (np.broadcast_to(x, own).reshape(-1, 1) for x in (n, a, b))
    counts = np.broadcast_to(np.nan_to_num(k).astype(np.intp), shape).reshape(-1, len(n))
    first, totals = log_ways(b, n) - log_ways(a + b, n), np.empty(counts.shape)
    for part in slices(len(n), CACHE_SIZED // int(counts.max(initial=0) + 1)):
        j = np.arange(counts[:, part].max(initial=0), dtype=float)
        left = np.maximum(n[part] - 1 - j, 0)
        ratios = np.log((a[part] + j) / (b[part] + left) * ((left + 1) / (j + 1)))
        sums = np.exp(np.hstack([first[part], ratios]).cumsum(axis=1)).cumsum(axis=1)
        totals[:, part] = sums[np.arange(len(sums)), counts[:, part]]
    return np.where(np.isnan(k), np.nan, totals.reshape(shape))


def _beta_below(a: Numbers, b: Numbers, c: Numbers, d: Numbers) -> Array:
    """P(Beta(a, b) < Beta(c, d)), by the trapezoid rule over the log odds of the narrower."""
    swap = 1 / a + 1 / b < 1 / c + 1 / d
    a, b, c, d = (np.where(swap, *pair) for pair in [(d, a), (c, b), (b, c), (a, d)])
    centre, width = np.log(c / d), np.sqrt(1 / c + 1 / d)
    total, mass = np.zeros(swap.shape), np.zeros(swap.shape)
    for t in np.linspace(-4, 4, 101):
        step = width * np.sinh(t)
        weight = np.cosh(t) * np.exp(c * step - (c + d) * np.log1p(np.expm1(step) * c / (c + d)))
        total += weight * special.betainc(a, b, special.expit(centre + step))
        mass += weight
    return total / mass
