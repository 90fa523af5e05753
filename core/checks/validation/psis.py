"""Pareto-smoothed importance sampling (Vehtari, Gelman and Gabry, 2017)."""

from collections.abc import Callable

import numpy as np
from scipy import special

from ...arrays import Array
from ...inference.diagnostics import pareto_tail, tail_size

# From log ratios of shape (draws, rows): normalised log weights, and whether to trust each column.
Weigh = Callable[[Array], tuple[Array, Array]]
WORST_K, CAUTIOUS_K = 0.7, 0.5
EVEN = 2  # while no weight passes this multiple of the average, the tail's shape means nothing


def unsmoothed(log_ratios: Array) -> tuple[Array, Array]:
    """Trusts weights whose standard deviation is under half their mean: they have no tail."""
    log_weights = log_ratios - log_ratios.max(axis=0)
    weights = np.exp(log_weights)
    total, squares = weights.sum(axis=0), np.einsum("ij,ij->j", weights, weights)
    return log_weights - np.log(total), len(weights) * squares < 1.25 * total**2


def smoothed(log_ratios: Array, worst_k: float = WORST_K) -> tuple[Array, Array]:
    worst_k = min(1 - 1 / np.log10(len(log_ratios)), worst_k)
    log_weights = log_ratios - log_ratios.max(axis=0)
    average = np.exp(log_weights).mean(axis=0)
    trusted = np.isfinite(average)
    for row in np.flatnonzero(average < 1 / EVEN):
        trusted[row] = _smooth_tail(log_weights[:, row]) <= worst_k
    return log_weights - np.log(np.exp(log_weights).sum(axis=0)), trusted


def cautious(log_ratios: Array) -> tuple[Array, Array]:
    """For a row that has steered its own imputed cell or its group's effect.

    Then k is often near 1, and its estimate falls under 0.7 now and again by chance.
    """
    log_weights, trusted = np.zeros(log_ratios.shape), log_ratios.var(axis=0) < 1
    even = np.flatnonzero(trusted)
    log_weights[:, even], trusted[even] = smoothed(log_ratios[:, even], CAUTIOUS_K)
    return log_weights, trusted


def _smooth_tail(log_weights: Array) -> float:
    """Put the fitted tail's quantiles in place of the largest weights. Returns its shape k."""
    k, scale = pareto_tail(log_weights)
    if np.isfinite(k):
        size = tail_size(len(log_weights))
        largest = np.argsort(log_weights)[-size - 1 :]
        depth = -np.log1p(-(np.arange(size) + 0.5) / size)
        tail = np.exp(log_weights[largest[0]]) + scale * depth * special.exprel(k * depth)
        log_weights[largest[1:]] = np.minimum(np.log(tail), 0)
    return k
