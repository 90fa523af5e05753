"""Pareto-smoothed importance sampling (Vehtari, Gelman and Gabry, 2017)."""

import numpy as np
from scipy import special

from ...arrays import Array
from ...inference.diagnostics import pareto_tail, tail_size

EVEN = 2  # while no weight passes this multiple of the average, the tail's shape means nothing


def smoothed(log_ratios: Array) -> tuple[Array, Array]:
    """Normalised log weights for each column of (draws, rows), and whether each can be trusted."""
    draws = len(log_ratios)
    log_weights = log_ratios - log_ratios.max(axis=0)
    average = np.exp(log_weights).mean(axis=0)
    trusted = np.isfinite(average)
    for row in np.flatnonzero(average < 1 / EVEN):
        trusted[row] = _smooth_tail(log_weights[:, row]) <= min(1 - 1 / np.log10(draws), 0.7)
    return log_weights - np.log(np.exp(log_weights).sum(axis=0)), trusted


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
