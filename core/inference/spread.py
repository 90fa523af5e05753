"""The posterior of a normal outcome's spread curve, with the location integrated out.

Where the spread is small the location is held tight, and the other way about. A sampler that moves
them in turn sticks in that funnel; here there is none.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array, Generator, draw_blocks, grams
from ..families import Gaussian, LogGaussian
from ..models.problem import Problem
from .groups.cholesky import cholesky_or_nan, substituted
from .target import Density, Target, possible

INFORMATION = 1.5  # a row's, about log σ: 2, less what the location takes up


def only_the_spread_is_open(problem: Problem) -> bool:
    regression, outcome = problem.regression, problem.outcome
    normal = issubclass(regression.family, Gaussian | LogGaussian) and not regression.family.extras
    return normal and not (regression.terms or outcome.censored.any()) and outcome.entry is None


class SpreadMarginal(Density):
    """A point is θ from the spread's coefficients on, with its bends standardised."""

    def __init__(self, problem: Problem, target: Target) -> None:
        """`target` starts at about the peak."""
        self.regression, self.prior = problem.regression, target.prior
        self.location, self.spread = problem.rows.take(problem.usable).matrices
        self.y, self.count = problem.rough_eta[problem.usable], self.location.shape[1]
        self.curves = [curve for curve in self.regression.curves if curve.channel]
        theta, root = target.whole(target.start[None]), self.prior.root[:, : self.count]
        self.precision, self.shift = root.T @ root, self.prior.target @ root
        self.bend = np.zeros(theta.shape[1])
        self.bend[self.regression.spans[1]] = INFORMATION * (self.spread**2).sum(axis=0)
        self.pull = theta[0] * (self.bend + self.prior.penalties(theta)[0])
        self.start = (theta[0] * ~self.regression.penalised)[self.count :]
        self.cost = len(self.y) + self.count**2
        self.skewed = range(self.spread.shape[1], len(self.start))

    def _placed(self, points: Array) -> tuple[Array, Array]:
        """θ without its location, and how far each entry of a point moves it."""
        theta = np.hstack([np.zeros((len(points), self.count)), points])
        widths = np.ones(theta.shape)
        for curve in self.curves:
            own = curve.span
            widths[:, own] = (self.bend[own] + np.exp(-2 * theta[:, [curve.scale]])) ** -0.5
            theta[:, own] = widths[:, own] * (theta[:, own] + widths[:, own] * self.pull[own])
        return theta, widths

    def _fitted(self, theta: Array) -> tuple[Array, Array, Array, Array]:
        """Puts the best location into θ.

        Returns the log density, the rows' weights and errors, and the precision's factor.
        """
        logs, own = theta[:, self.regression.spans[1]] @ self.spread.T, np.arange(self.count)
        weights = np.exp(-2 * logs)
        precision = grams(self.location, weights) + self.precision
        precision[:, own, own] += self.prior.penalties(theta)[:, own]
        factors = cholesky_or_nan(precision)
        shift = (self.location.T * self.y) @ weights.T + self.shift[:, None]
        theta[:, : self.count] = substituted(factors, substituted(factors, shift), True).T
        errors = self.y - theta[:, : self.count] @ self.location.T
        total = self.prior.value(theta) - np.log(factors[:, own, own]).sum(axis=1)
        total -= logs.sum(axis=1) + np.vecdot(weights * errors, errors) / 2
        return total, weights, errors, factors

    def value(self, theta: Array) -> Array:
        theta, widths = self._placed(theta)
        values = [self._fitted(theta[part])[0] for part in draw_blocks(len(theta), self.cost)]
        return possible(np.concatenate(values) + np.log(widths).sum(axis=1))

    def value_and_gradient(self, theta: Array) -> tuple[Array, Array]:
        blocks = draw_blocks(len(theta), self.location.size)
        parts = [self._with_gradient(theta[part]) for part in blocks]
        values, gradients = zip(*parts, strict=True)
        return np.concatenate(values), np.concatenate(gradients)

    def _with_gradient(self, points: Array) -> tuple[Array, Array]:
        theta, widths = self._placed(points)
        value, weights, errors, factors = self._fitted(theta)
        inverses = np.array([lapack.dtrtri(factor, lower=1)[0] for factor in factors])
        gradient, shrinking = self.prior.gradient(theta), self.prior.penalties(theta)
        leverages = ((inverses @ self.location.T) ** 2).sum(axis=1)
        slopes = weights * (errors**2 + leverages) - 1
        gradient[:, self.regression.spans[1]] += slopes @ self.spread
        variances = widths**2
        variances[:, : self.count] = (inverses**2).sum(axis=1)
        # A scale widens its bends' posterior and, in the spread, carries them along with it.
        carried = gradient * (theta + variances * self.pull)
        carried[:, : self.count] = 0
        by_scale = shrinking * variances * (1 + carried)
        for curve in self.regression.curves:
            gradient[:, curve.scale] += by_scale[:, curve.span].sum(axis=1)
        return possible(value + np.log(widths).sum(axis=1)), (gradient * widths)[:, self.count :]

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        steps = 1e-5 * np.eye(len(theta) + 1, len(theta), -1)
        gradients = self.value_and_gradient(theta + steps)[1]
        hessian = (gradients[1:] - gradients[0]) / 1e-5
        return gradients[0], (hessian + hessian.T) / 2

    def completed(self, points: Array, rng: Generator) -> Array:
        """Whole θs, with the location drawn exactly given the rest."""
        theta = self._placed(points)[0]
        for part in draw_blocks(len(theta), self.cost):
            factors = self._fitted(theta[part])[3]
            shocks = rng.standard_normal((self.count, len(factors)))
            theta[part, : self.count] += substituted(factors, shocks, transposed=True).T
        return theta
