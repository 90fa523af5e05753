"""Numerics that the count families share."""

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers, is_single
from ..priors import Gamma
from .family import Extra

# Its square root is half-normal, which leaves room for no extra spread and for a great deal.
DISPERSION = Extra(
    "dispersion", "the spread beyond what chance alone gives", Gamma(0.5, 0.2), power=0.5
)
STIRLING = 1e4  # from here on his series is closer than a difference of log gammas


def _few_steps(a: Numbers, k: Numbers) -> Array | None:
    """0, 1, … up to the largest count, if they are few and the rows share each draw's `a`."""
    if np.ndim(k) == 1 and np.ndim(a) > 1 and a.shape[-1] == 1 and k.max() < 3 * len(k):
        return np.arange(k.max(), dtype=a.dtype)
    return None


def _summed_to(terms: Array, k: Array) -> Array:
    """The sum of the first k terms, for each k."""
    sums = np.zeros((*terms.shape[:-1], terms.shape[-1] + 1), terms.dtype)
    np.cumsum(terms, axis=-1, out=sums[..., 1:])
    return sums.take(k.astype(np.intp), axis=-1)


def log_ways(a: Numbers, k: Numbers) -> Array:
    """log[a (a+1) … (a+k−1) / k!], with its digits kept however large `a` or `k` may be."""
    if (j := _few_steps(a, k)) is not None:
        return _summed_to(np.log((a + j) / (j + 1)), k)
    if is_single(a):
        (start, before), (end, after) = _stirling(a), _stirling(a + k)
        rise = (end - 0.5) * np.log1p(k / start) + k * (np.log(start) - 1)
        return rise + (after - before) - special.gammaln(k + 1)
    direct = special.gammaln(a + k) - special.gammaln(a) - special.gammaln(k + 1)
    if np.max(a + k) < STIRLING:
        return direct
    large, small = np.maximum(a, k + 1), np.minimum(a, k + 1)
    rise = (small - 1) * (np.log(large) - 1) + (a + k - 0.5) * np.log1p((small - 1) / large)
    stirling = rise + (1 / (a + k) - 1 / large) / 12 - special.gammaln(small)
    return np.where(large < STIRLING, direct, stirling)


def log_gamma(x: Array) -> Array:
    if not is_single(x):
        return special.gammaln(x)
    raised, rest = _stirling(x)
    return (raised - 0.5) * np.log(raised) - raised + rest + 0.9189385


def _stirling(x: Array) -> tuple[Array, Array]:
    """x + 3, where his series has five decimals, and its small terms with the way back to x.

    That is all that single precision can use, and takes a sixth of `gammaln`'s time.
    """
    raised = x + 3
    inverse = 1 / raised
    series = inverse * (1 / 12 - inverse * inverse * (1 / 360))
    return raised, series - np.log(x * (x * raised + 2))


def log_ways_slope(a: Numbers, k: Numbers) -> Array:
    """Of `log_ways`, in log a."""
    if (j := _few_steps(a, k)) is not None:
        return _summed_to(a / (a + j), k)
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
