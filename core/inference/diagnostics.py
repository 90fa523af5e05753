"""Whether draws can be trusted, after Vehtari and others (2021, 2024)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from ..arrays import Array


@dataclass(frozen=True)
class Diagnostics:
    """One entry a parameter."""

    r_hat: Array
    ess: Array


def diagnose(chains: Array) -> Diagnostics:
    """Rank-normalised split R-hat and bulk effective size, of (chains, draws, parameters)."""
    count, length, parameters = chains.shape
    half = length // 2
    if half < 4:
        return Diagnostics(np.full(parameters, np.nan), np.full(parameters, np.nan))
    series = np.moveaxis(chains, 2, 0)
    split = np.concatenate([series[..., :half], series[..., -half:]], axis=1)
    bulk, median = _normal_scores(split)
    folded, _ = _normal_scores(np.abs(split - median[:, None, None]))
    constant = np.ptp(split, axis=(1, 2)) == 0
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat, ess = np.fmax(_r_hat(bulk), _r_hat(folded)), _effective_size(bulk)
    return Diagnostics(np.where(constant, 1, r_hat), np.where(constant, count * length, ess))


@lru_cache(maxsize=8)
def _scores_by_doubled_rank(size: int) -> Array:
    return special.ndtri((np.arange(2 * size - 1) / 2 + 5 / 8) / (size + 1 / 4))


def _normal_scores(split: Array) -> tuple[Array, Array]:
    """Tied draws share their average rank. The medians come for free."""
    flat = split.reshape(len(split), -1)
    scores, medians, size = np.empty(flat.shape), np.empty(len(flat)), flat.shape[1]
    for parameter, values in enumerate(flat):
        order = np.argsort(values)
        ordered = values[order]
        edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        tied = _scores_by_doubled_rank(size)[edges[:-1] + edges[1:] - 1]
        scores[parameter, order] = np.repeat(tied, np.diff(edges))
        medians[parameter] = (ordered[size // 2] + ordered[size // 2 - 1]) / 2
    return scores.reshape(split.shape), medians


def _variances(split: Array) -> tuple[Array, Array]:
    within, length = split.var(axis=2, ddof=1).mean(axis=1), split.shape[2]
    return within, within * (length - 1) / length + split.mean(axis=2).var(axis=1, ddof=1)


def _r_hat(split: Array) -> Array:
    within, pooled = _variances(split)
    return np.sqrt(pooled / within)


def _effective_size(split: Array) -> Array:
    _, count, length = split.shape
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(split - split.mean(axis=2, keepdims=True), padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = np.fft.irfft(power, padded)[:, : length - length % 2] / length
    within, pooled = _variances(split)
    correlation = 1 - (within[:, None] - covariance) / pooled[:, None]
    correlation[:, 0] = 1
    # Geyer's rule: sum the pairs of lags while they stay positive, and never let them rise.
    pairs = np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1).clip(0)
    return count * length / np.maximum(2 * pairs.sum(axis=1) - 1, 1 / np.log10(count * length))


def pareto_tail(log_weights: Array) -> tuple[float, float]:
    """Shape k and scale of the largest weights' excess, with the largest weight as 1.

    Importance sampling is unreliable past k = 0.7. The fit is Zhang and Stephens's (2009).
    """
    size = tail_size(len(log_weights))
    largest = np.exp(np.sort(log_weights)[-size - 1 :] - log_weights.max())
    excess = largest[1:] - largest[0]
    quartile = excess[int(size / 4 + 0.5) - 1]
    if not quartile > 0:
        return (-np.inf if largest[0] > 0.5 else np.inf), np.nan
    points = 30 + int(np.sqrt(size))
    grid = 1 / excess[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-grid[:, None] * excess).mean(axis=1)
    best = grid @ special.softmax(size * (np.log(-grid / shapes) - shapes - 1))
    k = np.log1p(-best * excess).mean()
    return float((k * size + 5) / (size + 10)), float(-k / best)


def tail_size(draws: int) -> int:
    return int(np.ceil(min(0.2 * draws, 3 * np.sqrt(draws))))
