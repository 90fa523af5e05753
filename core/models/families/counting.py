"""Numerics that the count families share."""

import numpy as np
from scipy import special

from ...arrays import Array, Generator, Numbers
from ..priors import Gamma
from .family import Extra

# Its square root is half-normal, which leaves room for no extra spread and for a great deal.
DISPERSION = Extra("dispersion", "the spread beyond what chance alone gives", Gamma(0.5, 0.2))


def log_rising(a: Numbers, k: Numbers) -> Array:
    """log[a (a+1) … (a+k−1) / aᵏ], which tends to 0 as `a` grows, without losing digits."""
    if np.ndim(k) == 1 and np.ndim(a) == 2 and a.shape[1] == 1 and 2 * k.max() + 2 < len(k):
        # Small counts repeat, so each is worked out once.
        return log_rising(a, np.arange(k.max() + 1))[:, k.astype(np.intp)]
    direct = special.gammaln(a + k) - special.gammaln(a) - k * np.log(a)
    if np.max(a) < 1e4:
        return direct
    stirling = (a + k - 0.5) * np.log1p(k / a) - k + (1 / (a + k) - 1 / a) / 12
    return np.where(a < 1e4, direct, stirling)


def log_choose(n: Numbers, k: Numbers) -> Array:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def softplus(x: Array) -> Array:
    """log(1 + eˣ), several times as fast as `np.logaddexp`."""
    if np.max(x) < 700:
        return np.log1p(np.exp(x))
    return np.logaddexp(0, x)


def poisson_draws(rng: Generator, rate: Numbers, shape: tuple[int, ...]) -> Array:
    # A vague prior can reach rates past NumPy's limit, where a count is its rate to 9 digits.
    return np.where(rate < 1e18, rng.poisson(np.minimum(rate, 1e18), shape), rate)
