"""A rough fit, which sets the default prior of the noise and tells the samplers where to start."""

from ..arrays import Array
from .least_squares import resistant_fit, trimmed_fits
from .problem import Problem


def noise(problem: Problem) -> float:
    """The scatter about the fit or, where the rows cannot show it, about the outcome's mean."""
    if not problem.least_squares.noise and (rows := problem.usable & ~problem.outcome.seen).any():
        # Stand-ins for the censored values say more than nothing does.
        rough = problem.least_squares.adding(
            problem.rows.matrices[0][rows], problem.rough_eta[rows]
        )
        return rough.noise or problem.centre_and_spread[1]
    return problem.least_squares.noise or problem.centre_and_spread[1]


def first_guess(problem: Problem) -> tuple[Array, float]:
    """Standardised coefficients, and the scatter about them."""
    fitted, (centre, spread) = problem.least_squares, problem.centre_and_spread
    design = problem.regression.designs[0]
    level = centre * design.constant
    if fitted.rows <= problem.usable.sum() / 2 or not fitted.noise or design.smooths:
        return level, spread
    if problem.regression.family.heavy_tailed:
        rows = problem.usable & problem.outcome.seen
        best, scatter = resistant_fit(problem.rows.matrices[0][rows], problem.rough_eta[rows])
        return best, scatter or fitted.noise
    return (fitted.coefficients, fitted.noise) if fitted.identified else (level, spread)


def rival_guesses(problem: Problem) -> list[tuple[Array, float]]:
    """Fits that follow all the rows, or different halves of them."""
    fitted, rows = problem.least_squares, problem.usable & problem.outcome.seen
    if not fitted.identified or not fitted.noise:
        return []
    matrix, y = problem.rows.matrices[0][rows], problem.rough_eta[rows]
    found = [resistant_fit(matrix, y, start) for start in trimmed_fits(matrix, y)]
    return [(fitted.coefficients, fitted.noise), *(fit for fit in found if fit[1])]
