"""The log posterior that the samplers explore, and the normal approximation at its peak."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array
from ..families.family import IDENTITY, SIGMA
from ..models.first_guess import first_guess
from ..models.joint_prior import JointPrior
from ..models.likelihood import Likelihood
from ..models.problem import Problem
from ..progress import report


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """θ is about `centre + root @ z`, for a standard normal z."""

    centre: Array
    root: Array

    @classmethod
    def at_peak(cls, centre: Array, hessian: Array) -> Self:
        """Curvature of the wrong sign counts by its size, so a Newton step always goes uphill."""
        scale = np.sqrt(np.maximum(np.abs(np.diag(hessian)), 1e-300))
        curvatures, directions = np.linalg.eigh(-hessian / np.outer(scale, scale))
        widths = np.maximum(np.abs(curvatures), 1e-13) ** -0.5
        # The symmetric root changes smoothly with the prior, so the draws do too.
        return cls(centre, (directions * widths) @ directions.T / scale[:, None])

    def place(self, z: Array) -> Array:
        return self.centre + z @ self.root.T

    def matched(self, z: Array, weights: Array) -> Self:
        """Moved to the weighted mean and covariance of z, as far as their number warrants."""
        mean, dimension = weights @ z, z.shape[1]
        trust = 1 / (1 + 2 * dimension * (weights @ weights))
        covariance = trust * ((z - mean).T * weights) @ (z - mean) + (1 - trust) * np.eye(dimension)
        return type(self)(self.place(mean), self.root @ np.linalg.cholesky(covariance))


class Density:
    """A log density, of many points at once."""

    start: Array
    cost: int  # about how many numbers one point takes to work out

    def value(self, theta: Array) -> Array:
        raise NotImplementedError

    def value_and_gradient(self, theta: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian at one point."""
        raise NotImplementedError

    def peak(self, start: Array | None = None, tolerance: float = 1e-3) -> Ellipsoid:
        """By Newton's method, shortening any step that fails to climb."""
        theta = self.start if start is None else start
        value, shape = self.value(theta[None])[0], Ellipsoid(theta, np.eye(len(theta)))
        for turn in range(200):
            report("Finding the best fit", turn / (turn + 5))
            gradient, hessian = self.derivatives(theta)
            if not np.isfinite(hessian).all():
                break
            shape = Ellipsoid.at_peak(theta, hessian)
            step = shape.root @ (gradient @ shape.root)
            if gradient @ step < tolerance:
                return Ellipsoid(theta + step, shape.root)
            for length in 0.5 ** np.arange(60):
                if (reached := self.value((theta + length * step)[None])[0]) > value:
                    break
            else:
                break
            theta, value = theta + length * step, reached
        return shape


@dataclass(frozen=True, eq=False)
class Target(Density):
    """A regression's log posterior."""

    likelihood: Likelihood
    prior: JointPrior
    start: Array
    unit: float  # a change in the linear predictor that matters
    prior_weight: float = 1.0

    @classmethod
    def of(cls, problem: Problem, prior: JointPrior) -> Self:
        regression = problem.regression
        start = np.zeros(regression.dimension)
        start[regression.spans[0]], spread = first_guess(problem)
        for position, extra in enumerate(regression.family.extras, regression.coefficients):
            start[position] = np.log(spread) if extra is SIGMA else 0
        unit = spread if regression.family.link is IDENTITY else min(spread, 1)
        return cls(
            problem.likelihood, prior, start, 1 if regression.family.support.discrete else unit
        )

    def value(self, theta: Array) -> Array:
        return _possible(self.likelihood.value(theta) + self.prior_weight * self.prior.value(theta))

    def value_and_gradient(self, theta: Array) -> tuple[Array, Array]:
        value, gradient = self.likelihood.value_and_gradient(theta, self.unit)
        value = _possible(value + self.prior_weight * self.prior.value(theta))
        return value, gradient + self.prior_weight * self.prior.gradient(theta)

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        gradient, hessian = self.likelihood.derivatives(theta, self.unit)
        gradient += self.prior_weight * self.prior.gradient(theta[None])[0]
        return gradient, hessian + self.prior_weight * self.prior.hessian(theta)

    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.likelihood.rows


def _possible(log_density: Array) -> Array:
    """Overflow happens only where the density is as good as zero."""
    return np.where(np.isfinite(log_density), log_density, -np.inf)
