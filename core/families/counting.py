"""Numerics that the count families share."""

from collections.abc import Callable
from functools import wraps

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from ..priors import Gamma
from .family import Extra

# Its square root is half-normal, which leaves room for no extra spread and for a great deal.
DISPERSION = Extra(
    "dispersion", "the spread beyond what chance alone gives", Gamma(0.5, 0.2), power=0.5
)
STIRLING = 1e4  # from here on his series is closer than a difference of log gammas


def _tabled(function: Callable[[Numbers, Numbers], Array]) -> Callable[[Numbers, Numbers], Array]:
    """Small counts repeat, so for each draw of `a` each is worked out once."""

    @wraps(function)
    def tabled(a: Numbers, k: Numbers) -> Array:
        if np.ndim(k) == 1 and np.ndim(a) == 2 and a.shape[1] == 1 and 2 * k.max() + 2 < len(k):
            return function(a, np.arange(k.max() + 1)).take(k.astype(np.intp), axis=1)
        return function(a, k)

    return tabled


@_tabled
def log_ways(a: Numbers, k: Numbers) -> Array:
    """log[a (a+1) … (a+k−1) / k!], with its digits kept however large `a` or `k` may be."""
    direct = special.gammaln(a + k) - special.gammaln(a) - special.gammaln(k + 1)
    if np.max(a + k) < STIRLING:
        return direct
    large, small = np.maximum(a, k + 1), np.minimum(a, k + 1)
    rise = (small - 1) * (np.log(large) - 1) + (a + k - 0.5) * np.log1p((small - 1) / large)
    stirling = rise + (1 / (a + k) - 1 / large) / 12 - special.gammaln(small)
    return np.where(large < STIRLING, direct, stirling)


@_tabled
def log_ways_slope(a: Numbers, k: Numbers) -> Array:
    """Of `log_ways`, in log a."""
    direct = a * (special.digamma(a + k) - special.digamma(a))
    if np.max(a) < STIRLING:
        return direct
    share = k / (a + k)
    return np.where(a < STIRLING, direct, a * np.log1p(k / a) + share / 2 + share / (6 * a))


def log_choose(n: Numbers, k: Numbers) -> Array:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def softplus(x: Array) -> Array:
    """log(1 + eˣ), several times as fast as `np.logaddexp`."""
    if np.max(x) < 700:
        odds = np.asarray(np.exp(x))
        return np.log1p(odds, out=odds)
    return np.logaddexp(0, x)


def poisson_draws(rng: Generator, rate: Numbers, shape: tuple[int, ...]) -> Array:
    # A vague prior can reach rates past NumPy's limit, where a count is its rate to 9 digits.
    return np.where(rate < 1e18, rng.poisson(np.minimum(rate, 1e18), shape), rate)
