"""Adaptive multiple importance sampling (Cornuet and others, 2012), under a standard normal prior.

A pass of the filter costs little more for hundreds of settings than for one, so a few large rounds
beat a Markov chain. Each round is drawn about the best so far, and all are weighed together.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from ...arrays import Array, Generator, stratified
from ...errors import SamplingError
from ...progress import step
from ..samplers.proposal import Component, Proposal
from ..target import Ellipsoid

ROUND, MOST_ROUNDS, GUIDES = 256, 30, 30
NORMAL_DF = 1e6


def weighed(
    log_likelihood: Callable[[Array], Array], dimension: int, enough: float, rng: Generator
) -> tuple[Array, Array]:
    """Scores of shape (settings, dimension), and weights that are worth `enough` if they can be."""
    prior = Component(1, NORMAL_DF, Ellipsoid(np.zeros(dimension), np.eye(dimension)))
    rounds, scores, logs = [prior], np.zeros((0, dimension)), np.zeros(0)
    for turn in range(MOST_ROUNDS):
        fresh = rounds[-1].shape.place(special.ndtri(stratified(rng, ROUND, dimension)))
        with step("Weighing ways in which the series may move", turn / MOST_ROUNDS):
            found = np.nan_to_num(log_likelihood(fresh), nan=-np.inf, posinf=-np.inf)
        scores, logs = np.vstack([scores, fresh]), np.append(logs, found)
        if not (logs > -1e300).any():
            raise SamplingError("No model of a series fits these values. Check them for errors.")
        ratios = logs + prior.log_density(scores) - Proposal(tuple(rounds)).log_density(scores)
        if effective(weights := special.softmax(ratios)) >= enough and turn:
            break
        rounds.append(Component(1, NORMAL_DF, _around(scores, ratios)))
    return scores, weights


def effective(weights: Array) -> float:
    return float(1 / (weights @ weights))


def _around(scores: Array, ratios: Array) -> Ellipsoid:
    """Weights are flattened until enough of them count, and the shape is drawn to the prior's."""
    power = 1.0
    while effective(weights := special.softmax(power * ratios)) < GUIDES and power > 1e-9:
        power *= 0.8
    centre, count = weights @ scores, effective(weights)
    covariance = (scores - centre).T * weights @ (scores - centre)
    variances = np.diag(covariance)
    # A score that the data leave alone would only add noise to the weights if it were fitted.
    moved = count * (centre**2 + variances - 1 - np.log(variances + 1e-12))
    trust = moved / (moved + 4)
    sds = np.sqrt(trust * 1.3 * variances + (1 - trust) + 1e-8)
    correlation = covariance / np.sqrt(np.outer(variances, variances) + 1e-24)
    correlation *= count / (count + 2 * len(centre)) * np.outer(trust, trust)
    np.fill_diagonal(correlation, 1)
    return Ellipsoid(trust * centre, sds[:, None] * np.linalg.cholesky(correlation))


def thinned(weights: Array, most: int) -> Array:
    """So many positions, each as often as its weight says: systematic resampling."""
    return np.searchsorted(np.cumsum(weights)[:-1], (np.arange(most) + 0.5) / most)
