"""Many slopes from few rows, held towards zero together."""

import numpy as np

from ..arrays import Array
from ..models.defaults import has_conjugate_prior, resolve_prior
from ..models.problem import Problem
from ..priors import Normal, NormalInverseChiSquared, Prior

FEWEST_SLOPES, ROWS_A_SLOPE = 8, 8


def is_crowded(problem: Problem) -> bool:
    if problem.regression.curves:  # their columns are held together already
        return False
    slopes = len(problem.regression.designs[0].names) - 1
    return slopes >= FEWEST_SLOPES and problem.outcome.informative.sum() < ROWS_A_SLOPE * slopes


def can_shrink(problem: Problem) -> bool:
    """Labels without an order have no one scale on which to learn how far."""
    values = problem.rough_eta[problem.usable]
    return len(values) > 3 and bool(np.ptp(values) > 0)


def shrunk_together(problem: Problem) -> Prior:
    """One standard deviation for all the standardised slopes, learnt from the data."""
    design, rows = problem.regression.designs[0], problem.usable
    z, y = problem.rows.matrices[0][rows][:, 1:], problem.rough_eta[rows]
    ratio, noise = _ridge(z - z.mean(axis=0), y - y.mean())
    slopes = {
        name: Normal(0, float(ratio * noise / scale), centred=True)
        for name, scale in zip(design.names[1:], design.scale[1:], strict=True)
    }
    if has_conjugate_prior(problem):
        return resolve_prior(problem, NormalInverseChiSquared(noise, 1, slopes))[0]
    return resolve_prior(problem, slopes)[0]


def _ridge(z: Array, y: Array) -> tuple[float, float]:
    """The slopes' spread as a share of the noise, and the noise.

    The spread is its posterior's root mean square and not its peak, which is often zero.
    Beforehand, every share of the variance that the slopes may explain is equally likely.
    """
    rows, slopes = z.shape
    directions, sizes, _ = np.linalg.svd(z, full_matrices=False)
    explained = (np.arange(200) + 0.5) / 200
    variances = explained / (1 - explained) / slopes
    widening = 1 + variances[:, None] * sizes**2
    along = (directions.T @ y) ** 2
    squares = np.maximum(y @ y - along.sum() + (along / widening).sum(axis=1), 1e-300)
    evidence = -0.5 * (np.log(widening).sum(axis=1) + (rows - 1) * np.log(squares))
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()
    noise = np.sqrt(weights @ squares / (rows - 1))
    return float(np.sqrt(weights @ (variances * squares) / (rows - 1)) / noise), float(noise)
