"""The prior of a column's slopes: a Student t about zero, whose scale is learnt from them all."""

import numpy as np

from ...arrays import Array

FREEDOM = 3  # low, so that a strong slope is not shrunk along with many idle ones
USUAL, USUAL_WEIGHT = 0.3, 0.2  # with few slopes the scale leans on this, worth so many of them
ROUNDS = 6


def prior_precisions(information: Array, pull: Array, units: Array, most: float) -> Array:
    """By MacKay's fixed point, for a log likelihood of pull·β − βᵀ information β / 2.

    `units` is (sets, slopes), and each set has a scale of its own. An entry is the usual size of
    its term, or zero for an intercept, which is as good as free. No prior sd exceeds `most`.
    """
    slopes, sizes = units > 0, units**2
    scales, stretches = np.ones((len(units), 1)), np.full(units.shape, 100.0)
    for turn in range(ROUNDS + 1):
        variances = np.minimum(scales * stretches, most**2)
        precisions = np.where(slopes, sizes / variances, 1e-2 / most**2).ravel()
        if turn == ROUNDS:
            break
        covariance = np.linalg.inv(information + np.diag(precisions))
        squares = (covariance @ pull).reshape(units.shape) ** 2 * sizes
        doubts = covariance.diagonal().reshape(units.shape) * sizes
        if turn:
            learnt = (slopes * (1 - doubts / variances).clip(0)).sum(axis=1, keepdims=True)
            seen = (squares / stretches).sum(axis=1, keepdims=True)
            scales = (seen + USUAL_WEIGHT * USUAL**2) / (learnt + USUAL_WEIGHT)
        else:
            scales = np.median(squares + doubts, axis=1, keepdims=True) + 1e-6
        stretches = (FREEDOM + (squares + doubts) / scales) / (FREEDOM + 1)
    return precisions


def term_units(design: Array) -> Array:
    """Each term's standard deviation, but no less than a main effect's usual one allows."""
    units = np.maximum(design.std(axis=1), 0.5)
    units[0] = 0
    return units
