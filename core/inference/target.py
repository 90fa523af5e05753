"""The log posterior that the samplers explore, and the normal approximation at its peak."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array, Generator, Numbers, differences
from ..families.family import IDENTITY, SIGMA
from ..models.first_guess import first_guess
from ..models.joint_prior import JointPrior
from ..models.likelihood import Likelihood
from ..models.problem import Problem
from ..models.regression import Curve, Regression
from ..progress import report

STEP_LENGTHS, LONGEST_STEP = 0.5 ** np.arange(60), 4


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """θ is about `centre + root @ z`, for a standard normal z."""

    centre: Array
    root: Array

    @classmethod
    def at_peak(cls, centre: Array, hessian: Array) -> Self:
        """Curvature of the wrong sign counts by its size, so a Newton step always goes uphill."""
        scale = np.sqrt(np.maximum(np.abs(np.diag(hessian)), 1e-300))
        curvatures, directions = np.linalg.eigh(-hessian / scale / scale[:, None])
        widths = np.maximum(np.abs(curvatures), 1e-13) ** -0.5
        # The symmetric root changes smoothly with the prior, so the draws do too.
        return cls(centre, (directions * widths) @ directions.T / scale[:, None])

    def place(self, z: Array) -> Array:
        return self.centre + z @ self.root.T

    def locate(self, theta: Array) -> Array:
        """The inverse of `place`."""
        return np.linalg.solve(self.root, (theta - self.centre).T).T

    @property
    def log_volume(self) -> float:
        return float(np.linalg.slogdet(self.root)[1])

    def matched(self, z: Array, weights: Array) -> Self:
        """Moved to the weighted mean and covariance of z, as far as their number warrants."""
        mean, dimension = weights @ z, z.shape[1]
        trust = 1 / (1 + 2 * dimension * (weights @ weights))
        covariance = trust * ((z - mean).T * weights) @ (z - mean) + (1 - trust) * np.eye(dimension)
        return type(self)(self.place(mean), self.root @ np.linalg.cholesky(covariance))

    def tilted(self, z: Array, heights: Array) -> Self:
        """Moved and stretched along each axis, to fit these log densities by least squares."""
        squares = np.einsum("ij,ij->i", z, z)
        # The farthest draws, and the deepest, say little about the bulk.
        near = (squares < np.quantile(squares, 0.94)) & (heights > np.quantile(heights, 0.02))
        z, excess = z[near], (heights + squares / 2)[near]
        if not len(z) or not np.isfinite(excess).all():
            return self
        columns = np.hstack([z, z**2 / 2])
        columns -= columns.mean(axis=0)
        pull, bend = np.split(np.linalg.solve(columns.T @ columns, excess @ columns), 2)
        widths = np.clip(1 - bend, 0.5, 2) ** -0.5
        return type(self)(self.place(np.clip(pull * widths**2, -1, 1)), self.root * widths)


class Density:
    """A log density, of many points at once."""

    start: Array
    cost: int  # about how many numbers one point takes to work out
    judged: int | None = None  # how many leading entries of θ the diagnostics read, if not all
    skewed: Sequence[int] = ()  # the entries that are logs or log odds, and may have long tails

    def value(self, theta: Array) -> Array:
        raise NotImplementedError

    def weighed(self, points: Array, rng: Generator) -> tuple[Array, Array]:
        """The log of the density or of an unbiased estimate of it, and the θ of each point."""
        return self.value(points), points

    def value_and_gradient(self, theta: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian at one point."""
        raise NotImplementedError

    def peak(self, start: Array | None = None, tolerance: float = 1e-3) -> Ellipsoid:
        *_, last = self.climb(self.start if start is None else start, tolerance)
        return last

    def climb(self, theta: Array, tolerance: float) -> Iterator[Ellipsoid]:
        """Each place that Newton's method reaches, shortening any step that fails to climb."""
        value = self.value(theta[None])[0]
        yield Ellipsoid(theta, np.eye(len(theta)))
        for turn in range(200):
            report("Finding the best fit", turn / (turn + 5))
            gradient, hessian = self.derivatives(theta)
            if not np.isfinite(hessian).all():
                return
            shape = Ellipsoid.at_peak(theta, hessian)
            step = shape.root @ (gradient @ shape.root)
            if gradient @ step < tolerance:
                yield Ellipsoid(theta + step, shape.root)
                return
            # A log's long tail is straight, and there Newton's step has no end.
            step /= max(np.abs(step[list(self.skewed)]).max(initial=0) / LONGEST_STEP, 1)
            for length in STEP_LENGTHS:
                if (reached := self.value((theta + length * step)[None])[0]) > value:
                    break
            else:
                yield shape
                return
            theta, value = theta + length * step, reached
            yield Ellipsoid(theta, shape.root)


@dataclass(frozen=True, eq=False)
class Target(Density):
    """A regression's log posterior, in its coefficients and its extras."""

    likelihood: Likelihood
    prior: JointPrior
    start: Array
    unit: float  # a change in the linear predictor that matters
    prior_weight: float = 1.0
    held: Array | None = None  # the terms' scales and effects, for one chain or for each

    @classmethod
    def of(cls, problem: Problem, prior: JointPrior) -> Self:
        regression = problem.regression
        start = np.zeros(regression.spans[-1].stop)
        start[regression.spans[0]], spread = first_guess(problem)
        for position, extra in enumerate(regression.family.extras, regression.coefficients):
            start[position] = np.log(spread) if extra is SIGMA else 0
        last = len(regression.designs) - 1
        if regression.family.predictors[last].extra is SIGMA:
            start[regression.spans[last]] = np.log(spread) * regression.designs[last].constant
        unit = spread if regression.family.link is IDENTITY else min(spread, 1)
        unit = 1 if regression.family.support.discrete else unit
        return cls(problem.likelihood, prior, start, unit, held=no_effects(regression, prior))

    def whole(self, theta: Array) -> Array:
        if self.held is None:
            return theta
        return np.hstack([theta, np.broadcast_to(self.held, (len(theta), self.held.shape[1]))])

    def value(self, theta: Array) -> Array:
        return self._with_prior(self.likelihood.value, self.whole(theta))

    def weighed(self, points: Array, rng: Generator) -> tuple[Array, Array]:
        return self._with_prior(self.likelihood.rounded_value, self.whole(points)), points

    def _with_prior(self, likelihood: Callable[[Array], Array], theta: Array) -> Array:
        prior = self.prior.value(theta[:, : self.prior.dimension])
        return possible(likelihood(theta) + self.prior_weight * prior)

    def value_and_gradient(self, theta: Array) -> tuple[Array, Array]:
        free, theta = theta.shape[1], self.whole(theta)
        value, gradient = self.likelihood.value_and_gradient(theta, self.unit)
        named, weight = theta[:, : self.prior.dimension], self.prior_weight
        gradient = gradient[:, :free] + weight * self.prior.gradient(named)[:, :free]
        return possible(value + weight * self.prior.value(named)), gradient

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        free, theta = len(theta), self.whole(theta[None])[0]
        gradient, hessian = self.likelihood.derivatives(theta, self.unit, self.held is None)
        named, weight = theta[: self.prior.dimension], self.prior_weight
        gradient += weight * self.prior.gradient(named[None])[0, :free]
        return gradient, hessian + weight * self.prior.hessian(named)[:free, :free]

    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.likelihood.rows

    @property
    def skewed(self) -> Sequence[int]:  # type: ignore[override]
        regression = self.likelihood.regression
        return range(regression.coefficients, min(len(self.start), regression.dimension))

    def freed(self) -> "Target":
        """With nothing held. A term of one column is to the prior what a curve's bends are."""
        regression, prior = self.likelihood.regression, self.prior
        terms = zip(regression.terms, regression.effect_spans, regression.scale_spans, strict=True)
        curves = (*prior.curves, *(Curve((), t.channel, own, sd.start) for t, own, sd in terms))
        root = np.pad(prior.root, [(0, 0), (0, regression.width - prior.dimension)])
        start = self.whole(self.start[None])[0]
        return replace(self, prior=replace(prior, root=root, curves=curves), start=start, held=None)


def by_differences(
    value: Callable[[Array], Array], theta: Array, coupled: int, steps: Numbers = 1e-3
) -> tuple[Array, Array]:
    """The gradient and the Hessian, if all after the first `coupled` entries are independent."""
    first, second = differences(lambda by: value(theta + by), np.full(len(theta), steps), coupled)
    hessian = np.zeros((len(theta), len(theta)))
    for (a, b), bend in second.items():
        hessian[a, b] = hessian[b, a] = bend
    return np.array(first), hessian


def no_effects(regression: Regression, prior: JointPrior) -> Array | None:
    """The rest of a θ whose scales are at their prior's median, and whose effects are zero."""
    if not regression.multilevel:
        return None
    theta = np.zeros((1, regression.width))
    for position, _, part in prior.scalars:
        theta[:, position] = part.quantile(np.array([0.5]))
    return theta[:, regression.spans[-1].stop :]


def possible(log_density: Array) -> Array:
    """Overflow happens only where the density is as good as zero."""
    return np.where(np.isfinite(log_density), log_density, -np.inf)
