"""Finds a start for a regression with smooth curves, whose bends and their scale form a funnel.

A quadratic stands in for the log likelihood. With the bends integrated out, it proposes each scale.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array
from ..models.regression import Curve
from ..priors import ScalarPrior
from .target import Target


@dataclass(frozen=True, eq=False)
class Bends:
    """The quadratic in one curve's bends, with the unpenalised parameters following them."""

    curve: Curve
    prior: ScalarPrior  # of the scale
    turn: Array  # to coordinates in which the bends are independent
    moves: Array  # how each of those coordinates moves θ: (parameters, bends)
    curvatures: Array

    @classmethod
    def all_of(cls, target: Target, precision: Array) -> list[Self]:
        curves, found = target.prior.curves, []
        priors = {position: prior for position, _, prior in target.prior.scalars}
        plain = np.ones(len(precision), dtype=bool)
        for curve in curves:
            plain[curve.span] = False
        following = -np.linalg.solve(precision[np.ix_(plain, plain)], precision[plain])
        for curve in curves:
            moves = np.eye(len(precision))[:, curve.span]
            moves[plain] = following[:, curve.span]
            curvatures, turn = np.linalg.eigh(moves.T @ precision @ moves)
            found.append(cls(curve, priors[curve.scale], turn, moves @ turn, curvatures.clip(0)))
        return found

    def pull(self, theta: Array, gradient: Array) -> Array:
        """The quadratic's gradient where the bends are zero."""
        return gradient @ self.moves + self.curvatures * (theta[:, self.curve.span] @ self.turn)

    def precision(self, scale: Array) -> Array:
        return self.curvatures + np.exp(-2 * scale)[:, None]

    def log_marginal(self, pull: Array, scale: Array) -> Array:
        precision = self.precision(scale)
        evidence = (pull**2 / precision - np.log(precision)).sum(axis=1) / 2
        return evidence - len(self.turn) * scale + self.prior.log_density(scale)


def _unpenalised(target: Target, theta: Array) -> Target:
    """Without the bends' prior, and with what is not free held as in this θ."""
    prior = replace(target.prior, curves=())
    return replace(target, prior=prior, held=theta[:, len(target.start) :])


def positive_definite(matrix: Array) -> Array:
    scale = np.sqrt(np.maximum(np.abs(np.diag(matrix)), 1e-150))
    sizes, directions = np.linalg.eigh(np.nan_to_num(matrix / np.outer(scale, scale)))
    directions *= scale[:, None]
    return directions * np.maximum(np.abs(sizes), 1e-11) @ directions.T


def _at_peak(target: Target, theta: Array) -> tuple[Array, float]:
    """θ with the best of all that is free, and Laplace's log evidence for what is held."""
    held = replace(target, held=theta[:, len(target.start) :])
    peak = held.peak(theta[0, : len(target.start)], tolerance=0.1)
    value, gradient = held.value_and_gradient(peak.centre[None])
    # A climb that ends in overflow has found no peak.
    evidence = value[0] + peak.log_volume if np.isfinite(gradient).all() else -np.inf
    return held.whole(peak.centre[None]), evidence


def near_peak(target: Target) -> Target:
    """With its start and its held scales where the posterior is about highest."""
    free, levels = len(target.start), np.linspace(0.001, 0.999, 40)
    theta, evidence = _at_peak(target, target.whole(target.start[None]))
    for _ in range(5):
        gradient, hessian = _unpenalised(target, theta).derivatives(theta[0, :free])
        rises = {}
        for bends in Bends.all_of(target, positive_definite(-hessian)):
            grid = bends.prior.quantile(levels)
            grid = np.append(grid, grid[-1] + np.arange(1, 12) / 2)
            heights = bends.log_marginal(bends.pull(theta, gradient[None]), grid)
            best = grid[np.nan_to_num(heights, nan=-np.inf).argmax()]
            rises[bends.curve] = best - theta[0, bends.curve.scale]
        before = evidence
        for curve in (curve for curve, rise in rises.items() if abs(rise) > 0.5):
            # Far from where it was fitted the quadratic promises too much, above all of a spread.
            spread = target.likelihood.regression.family.predictors[curve.channel].extra
            for share in (1, 0.4):
                trial = theta.copy()
                trial[0, curve.scale] += share * min(rises[curve], 1 if spread else np.inf)
                trial, reached = _at_peak(target, trial)
                if reached > evidence:
                    theta, evidence = trial, reached
                    break
        if evidence < before + 1:
            break
    return replace(target, start=theta[0, :free], held=theta[:, free:])
