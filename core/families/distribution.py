"""What every distribution offers. Parameters are arrays, so one object holds many."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array, Generator, Numbers
from .support import ABOVE_ZERO, REAL, Support


class Distribution:
    support: ClassVar[Support] = REAL

    # Methods take values inside the support; Mixture deals with the rest.
    def logpdf(self, y: Numbers) -> Array:
        raise NotImplementedError

    def cdf(self, y: Numbers) -> Array:
        raise NotImplementedError

    def sf(self, y: Numbers) -> Array:
        raise NotImplementedError

    def mean(self) -> Numbers:
        """Infinite or NaN where there is none."""
        raise NotImplementedError

    def variance(self) -> Numbers:
        raise NotImplementedError

    def ppf(self, q: Numbers) -> Array:
        """Needed only of a continuous distribution."""
        raise NotImplementedError

    def isf(self, q: Numbers) -> Array:
        return self.ppf(1 - q)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return self.ppf(rng.uniform(1e-300, 1, shape))

    def logcdf(self, y: Numbers) -> Array:
        return np.log(self.cdf(y))

    def logsf(self, y: Numbers) -> Array:
        return np.log(self.sf(y))

    def log_between(self, lower: Numbers, upper: Numbers) -> Array:
        """log P(lower < Y ≤ upper), from the nearer tail."""
        below, above = self.logcdf(upper), self.logsf(lower)
        whole = np.minimum(below, above)
        outside = np.where(below < above, self.logcdf(lower), self.logsf(upper))
        return np.where(whole > -np.inf, whole + np.log(-np.expm1(outside - whole)), -np.inf)


@dataclass(frozen=True)
class Truncated(Distribution):
    """A continuous distribution, known to lie between two limits."""

    whole: Distribution
    lower: Numbers
    upper: Numbers

    def __post_init__(self) -> None:
        object.__setattr__(self, "support", self.whole.support)

    def _share(self, lower: Numbers, upper: Numbers) -> Array:
        part = np.where(lower < upper, self.whole.log_between(lower, upper), -np.inf)
        return np.exp(part - self.whole.log_between(self.lower, self.upper))

    def logpdf(self, y: Numbers) -> Array:
        inside = np.clip(y, self.lower, self.upper)
        density = self.whole.logpdf(inside) - self.whole.log_between(self.lower, self.upper)
        return np.where(inside == y, density, -np.inf)

    def cdf(self, y: Numbers) -> Array:
        return self._share(self.lower, np.clip(y, self.lower, self.upper))

    def sf(self, y: Numbers) -> Array:
        return self._share(np.clip(y, self.lower, self.upper), self.upper)

    def ppf(self, q: Numbers) -> Array:
        whole = self.whole
        below, above = whole.cdf(self.upper), whole.sf(self.lower)
        from_below = whole.ppf(q * below + (1 - q) * whole.cdf(self.lower))
        from_above = whole.isf((1 - q) * above + q * whole.sf(self.upper))
        value = np.where(below < above, from_below, from_above)
        # So far out that the tail underflows, all the mass lies against the nearer limit.
        nearer = np.where(below < above, self.upper, self.lower)
        return np.clip(
            np.where(np.minimum(below, above) > 0, value, nearer), self.lower, self.upper
        )

    def mean(self) -> Numbers:
        return self._expected(np.positive, self.whole.mean())

    def variance(self) -> Numbers:
        mean = self.mean()
        return self._expected(lambda y: (y - mean) ** 2, self.whole.variance())

    def _expected(self, function: Callable[[Array], Array], of_whole: Numbers) -> Array:
        """By tanh-sinh quadrature of the quantile function, which copes with an endless tail."""
        t = np.linspace(-3, 3, 31)
        q = 1 / (1 + np.exp(-np.pi * np.sinh(t)))
        weights = np.cosh(t) * q * (1 - q)
        total = sum(w * function(self.ppf(at)) for at, w in zip(q, weights, strict=True))
        endless = np.isinf(self.upper) | (np.isinf(self.lower) & np.isinf(self.support.lower))
        return np.where(endless & ~np.isfinite(of_whole), of_whole, total / weights.sum())


@dataclass(frozen=True)
class Shifted(Distribution):
    start: Distribution
    shift: Numbers

    def __post_init__(self) -> None:
        object.__setattr__(self, "support", Support(discrete=self.start.support.discrete))

    def logpdf(self, y: Numbers) -> Array:
        return within_support(self.start, "logpdf", y - self.shift)

    def cdf(self, y: Numbers) -> Array:
        return within_support(self.start, "cdf", y - self.shift)

    def sf(self, y: Numbers) -> Array:
        return within_support(self.start, "sf", y - self.shift)

    def ppf(self, q: Numbers) -> Array:
        return self.start.ppf(q) + self.shift

    def mean(self) -> Numbers:
        return self.start.mean() + self.shift

    def variance(self) -> Numbers:
        return self.start.variance()

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return self.start.sample(rng, shape) + self.shift


@dataclass(frozen=True)
class Exponentiated(Distribution):
    """The distribution of a value whose logarithm is `log`."""

    log: Distribution
    support = ABOVE_ZERO

    def logpdf(self, y: Numbers) -> Array:
        return np.where(y > 0, self.log.logpdf(np.log(y)) - np.log(y), -np.inf)

    def cdf(self, y: Numbers) -> Array:
        return self.log.cdf(np.log(y))

    def sf(self, y: Numbers) -> Array:
        return self.log.sf(np.log(y))

    def logcdf(self, y: Numbers) -> Array:
        return self.log.logcdf(np.log(y))

    def logsf(self, y: Numbers) -> Array:
        return self.log.logsf(np.log(y))

    def ppf(self, q: Numbers) -> Array:
        return np.exp(self.log.ppf(q))

    def isf(self, q: Numbers) -> Array:
        return np.exp(self.log.isf(q))

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return np.exp(self.log.sample(rng, shape))

    def mean(self) -> Numbers:
        """A log-t has no mean. The log-normal family gives its own."""
        return np.inf

    def variance(self) -> Numbers:
        return np.inf


def within_support(distribution: Distribution, method: str, y: Array) -> Array:
    """`logpdf`, `cdf` or `sf` at any number: fractional, negative or infinite."""
    below, above = {"logpdf": (-np.inf, -np.inf), "cdf": (0.0, 1.0), "sf": (1.0, 0.0)}[method]
    support = distribution.support
    too_low = y < support.lower if support.lower > -np.inf else np.isneginf(y)
    too_high = y > support.upper if support.upper < np.inf else np.isposinf(y)
    if support.discrete:
        whole = np.floor(y)
        too_low = too_low | ((whole < y) & (method == "logpdf"))
        y = whole
    if not (too_low.any() or too_high.any()):
        return getattr(distribution, method)(y)
    inside = getattr(distribution, method)(np.where(too_low | too_high, 0.0, y))
    return np.where(too_low, below, np.where(too_high, above, inside))


def mass_at(distribution: Distribution, y: Numbers) -> Array:
    """The chance of exactly y: that of a count or of an atom, and else none."""
    support = distribution.support
    if not (support.discrete or support.atoms):
        return np.zeros(())
    return np.where(support.discrete | np.isin(y, support.atoms), np.exp(distribution.logpdf(y)), 0)
