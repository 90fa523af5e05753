"""A prior over all of θ: what the user stated, with defaults for the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Generator, stratified
from ..priors import InverseChiSquared, Normal, NormalInverseChiSquared, Prior, ScalarPrior
from .regression import Curve, Regression


@dataclass(frozen=True, eq=False)
class JointPrior:
    """`root @ θ − target` is standard normal, and each bounded parameter has a prior of its own.

    The reference prior has neither part, and so is flat in θ.
    """

    root: Array
    target: Array
    scalars: tuple[tuple[int, int, ScalarPrior], ...] = ()  # place in θ, sign, prior
    noise: InverseChiSquared | None = None  # conjugate: the normal part widens in step with σ
    sigma: int = 0  # the place of log σ, if so
    curves: tuple[Curve, ...] = ()  # each one's bends are normal about zero, given its scale

    @classmethod
    def of(cls, regression: Regression, prior: Prior) -> Self:
        """From a prior that names every parameter, as `resolve_prior` returns it."""
        if isinstance(prior, NormalInverseChiSquared):
            noise = InverseChiSquared(prior.sigma, prior.df)
            named: Prior = {**prior.coefficients, regression.names[regression.sigma]: noise}
            return replace(cls.of(regression, named), noise=noise, sigma=regression.sigma)
        root, target, scalars = [], [], []
        for name, part in prior.items() if isinstance(prior, Mapping) else ():
            if isinstance(part, Normal):
                root.append(_weights(regression, name, part.centred) / part.sd)
                target.append(part.mean / part.sd)
            else:
                position, natural = regression.bounded[name]
                scalars.append((position, natural.sign, part))
        for term, span in zip(regression.terms, regression.scale_spans, strict=True):
            scalars += [(span.start + j, 1, part) for j, part in term.fixed_priors.items()]
        matrix = np.reshape(root, (-1, regression.dimension))
        return cls(matrix, np.array(target), tuple(scalars), curves=tuple(regression.curves))

    @property
    def proper(self) -> bool:
        bends = sum(curve.span.stop - curve.span.start for curve in self.curves)
        return len(self.target) + len(self.scalars) + bends == self.dimension

    @property
    def dimension(self) -> int:
        return self.root.shape[1]

    def _log_widening(self, theta: Array) -> Array:
        return (
            theta[:, self.sigma] - np.log(self.noise.scale) if self.noise else np.zeros(len(theta))
        )

    def penalties(self, theta: Array) -> Array:
        """The precision that the curves' scales give each entry of θ before the effects."""
        precision = np.zeros((len(theta), self.dimension))
        for curve in self.curves:
            precision[:, curve.span] = np.exp(-2 * theta[:, curve.scale, None])
        return precision

    def value(self, theta: Array) -> Array:
        misses = self.root @ theta.T - self.target[:, None]
        total = -0.5 * (misses * misses).sum(axis=0)
        if self.noise:
            widening = self._log_widening(theta)
            total = total * np.exp(-2 * widening) - len(self.target) * widening
        for position, sign, prior in self.scalars:
            total += prior.log_density(sign * theta[:, position])
        for curve in self.curves:
            bends, scale = theta[:, curve.span], theta[:, curve.scale]
            total -= 0.5 * (bends**2).sum(axis=1) * np.exp(-2 * scale) + bends.shape[1] * scale
        return total

    def normal_gradient(self, theta: Array) -> Array:
        """In the coefficients, where σ does not widen their prior."""
        gradient = (self.target - theta @ self.root.T) @ self.root
        return gradient - self.penalties(theta) * theta if self.curves else gradient

    def gradient(self, theta: Array) -> Array:
        shortfall = self.target - theta @ self.root.T
        narrowing = np.exp(-2 * self._log_widening(theta))
        gradient = shortfall @ self.root * narrowing[:, None]
        if self.noise:
            gradient[:, self.sigma] = (shortfall**2).sum(axis=1) * narrowing - len(self.target)
        for position, sign, prior in self.scalars:
            up, down = prior.log_density(sign * (theta[:, position] + [[1e-5], [-1e-5]]))
            gradient[:, position] += (up - down) / 2e-5
        for curve in self.curves:
            bends, precision = theta[:, curve.span], np.exp(-2 * theta[:, curve.scale, None])
            gradient[:, curve.span] -= bends * precision
            gradient[:, curve.scale] += (bends**2 * precision - 1).sum(axis=1)
        return gradient

    def hessian(self, theta: Array) -> Array:
        hessian = -self.root.T @ self.root * np.exp(-2 * self._log_widening(theta[None]))
        hessian -= np.diag(self.penalties(theta[None])[0])
        if places := [position for position, _, _ in self.scalars]:
            steps = 1e-3 * np.eye(len(theta))[places]
            slopes = self.gradient(np.concatenate([theta + steps, theta - steps]))
            hessian[places] = (slopes[: len(places)] - slopes[len(places) :]) / 2e-3
            hessian[:, places] = hessian[places].T
        return hessian

    def draw(self, count: int, rng: Generator) -> Array:
        theta = stratified(rng, count, self.root.shape[1])
        for position, sign, prior in self.scalars:
            theta[:, position] = sign * prior.quantile(theta[:, position])
        for curve in self.curves:
            theta[:, curve.span] = special.ndtri(theta[:, curve.span]) * np.exp(
                theta[:, [curve.scale]]
            )
        normal = np.flatnonzero(self.root.any(axis=0))
        shocks = special.ndtri(theta[:, normal]) * np.exp(self._log_widening(theta))[:, None]
        theta[:, normal] = np.linalg.solve(self.root[:, normal], (self.target + shocks).T).T
        return theta


def _weights(regression: Regression, name: str, centred: bool) -> Array:
    """The named coefficient as a combination of θ."""
    position = regression.names.index(name)
    weights = np.zeros(regression.dimension)
    for design, span in zip(regression.designs, regression.spans, strict=False):
        if span.start <= position < span.stop:
            to_user = np.diag(1 / design.scale) if centred else design.to_user
            weights[span] = to_user[position - span.start]
    return weights
