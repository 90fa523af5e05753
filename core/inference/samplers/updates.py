"""Redraws one regression's θ in every chain, given the completed rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from ...arrays import CACHE_SIZED, Array, Generator, slices
from ...models.likelihood import Likelihood
from ...models.joint.equation import Equation
from ...priors import InverseChiSquared
from ...models.variables import Values
from .hmc import leap
from ..unseen.completed_rows import CompletedRows
from ..target import Target

ACCEPTANCE = 0.8
MOST_STEPS = 12


def update_for(equation: Equation, batches: Sequence[CompletedRows], chains: int, rng: Generator) -> "Update":
    batches = [batch for batch in batches if equation.name in batch.equations]
    conjugate = all(isinstance(prior, InverseChiSquared) for *_, prior in equation.prior.scalars)
    return (Conjugate if equation.normal and conjugate else Leaping)(equation, batches, chains, rng)


class Update:
    def __init__(self, equation: Equation, batches: Sequence[CompletedRows], chains: int, rng: Generator) -> None:
        self.equation, self.batches, self.rng = equation, batches, rng
        self.theta = np.tile(equation.start, (chains, 1))

    def settle(self, first: bool) -> None:
        """Learn from the cells as they now stand. Only ever called during warm-up."""

    def step(self, tuning: float) -> None:
        raise NotImplementedError


class Conjugate(Update):
    """The coefficients given σ, then σ given the coefficients."""

    def __init__(self, equation: Equation, batches: Sequence[CompletedRows], chains: int, rng: Generator) -> None:
        super().__init__(equation, batches, chains, rng)
        prior = equation.prior
        self.weights = np.concatenate([equation.loadings[:, 0], equation.offset])
        self.root = prior.root[:, :-1]
        self.precision, self.shift = self.root.T @ self.root, prior.target @ self.root
        stated = [cast(InverseChiSquared, part) for *_, part in prior.scalars]
        self.df = sum(part.df for part in stated) + (len(prior.target) if prior.noise else 0)
        self.squares = sum(part.df * part.scale**2 for part in stated)

    def settle(self, first: bool) -> None:
        # The first cells know nothing of their rows, so complete rows give the better start.
        complete = [batch for batch in self.batches if not batch.cells]
        plenty = sum(batch.count for batch in complete) >= 2 * len(self.weights)
        for _ in range(2 * first):
            self._draw(complete if plenty else self.batches)

    def step(self, tuning: float) -> None:
        self._draw(self.batches)

    def _draw(self, batches: Sequence[CompletedRows]) -> None:
        prior, rng, rows = self.equation.prior, self.rng, sum(batch.count for batch in batches)
        gram = np.asarray(sum(batch.gram for batch in batches))
        products = self.weights @ gram @ self.weights.T
        sharpness = np.exp(-2 * self.theta[:, -1:])
        trust = sharpness * prior.noise.scale**2 if prior.noise else np.ones((1, 1))
        precision = products[..., :-1, :-1] * sharpness[..., None]
        precision += self.precision * trust[..., None]
        shift = self.shift * trust - products[..., -1, :-1] * sharpness
        shocks = np.linalg.cholesky(precision) @ rng.standard_normal((*shift.shape, 1))
        theta = np.ones(self.theta.shape)
        theta[:, :-1] = np.linalg.solve(precision, shift[..., None] + shocks)[..., 0]
        residual = theta @ self.weights
        squares = (residual[:, None] @ gram @ residual[..., None])[:, 0, 0]
        # Rounding error sets a floor to what cross-products can show of a close fit.
        squares = np.maximum(squares, 1e-14 * rows * (residual**2).sum(axis=1))
        if prior.noise:
            misses = theta[:, :-1] @ self.root.T - prior.target
            squares += prior.noise.scale**2 * (misses**2).sum(axis=1)
        df = self.df + rows
        theta[:, -1] = 0.5 * np.log((squares + self.squares) / rng.chisquare(df, len(theta)))
        self.theta = theta


class Leaping(Update):
    """One Hamiltonian transition, shaped by the curvature of one chain's completed rows."""

    size = 0.8

    def _target(self, parts: Sequence[tuple[Equation, Array, Values]], start: Array) -> Target:
        return Target(cast(Likelihood, _Completed(parts)), self.equation.prior, start, self.equation.unit)

    def settle(self, first: bool) -> None:
        parts = [(batch.equations[self.equation.name], *batch.chain(0)) for batch in self.batches]
        peak = self._target(parts, self.theta[0]).peak(tolerance=0.1)
        self.root = peak.root
        if first:
            self.theta = peak.place(0.5 * self.rng.standard_normal(self.theta.shape))
            self.size = min(0.8, 1.3 * len(peak.centre) ** -0.25)

    def step(self, tuning: float) -> None:
        parts = [(s.equations[self.equation.name], s.features, s.values) for s in self.batches]
        density, rng = self._target(parts, self.theta[0]).value_and_gradient, self.rng
        # The odd short step frees a chain from a place too narrow for the usual one.
        chance = rng.random((len(self.theta), 1))
        sizes = self.size * np.minimum(10 * chance, 0.85 + 0.3 * chance)
        steps = min(math.ceil(1.3 / self.size), MOST_STEPS)
        start = (self.theta, *density(self.theta))
        (self.theta, _, _), loss = leap(density, start, self.root, sizes, steps, rng)
        accepted = np.exp(-np.maximum(loss, 0)).mean()
        self.size = min(self.size * math.exp(tuning * (accepted - ACCEPTANCE)), 0.85)


@dataclass(frozen=True)
class _Completed:
    """A equation's likelihood over batches, in the form that Target asks for."""

    parts: Sequence[tuple[Equation, Array, Values]]

    def value(self, theta: Array) -> Array:
        weights, total = self.parts[0][0].weights(theta), np.zeros(len(theta))
        for equation, features, values in self.parts:
            total += equation.score(weights.channels(weights.times(features)), values).sum(axis=-1)
        return total

    def value_and_gradient(self, theta: Array, unit: float) -> tuple[Array, Array]:
        first = self.parts[0][0]
        weights, total = first.weights(theta), np.zeros(len(theta))
        pulls, count = np.zeros(weights.linear.shape), weights.linear.shape[1]
        gradient = np.zeros(theta.shape)
        for equation, features, values in self.parts:
            score, slopes = equation.score_and_slopes(weights.channels(weights.times(features)), values)
            total += score.sum(axis=-1)
            for j, slope in enumerate(slopes[:count]):
                flat = features.ndim == 2
                pulls[:, j] += slope @ features.T if flat else (features @ slope[..., None])[..., 0]
            for j, slope in enumerate(slopes[count:], len(first.loadings)):
                gradient[:, j] += slope.sum(axis=-1)
        gradient[:, : len(first.loadings)] = pulls.reshape(len(theta), -1) @ first.flat_loadings.T
        return total, gradient

    def derivatives(self, theta: Array, unit: float) -> tuple[Array, Array]:
        equation = self.parts[0][0]
        steps = np.where(np.arange(len(theta)) < len(equation.loadings), 1e-3 * unit, 1e-3)
        points = theta + np.concatenate([np.zeros((1, len(theta))), np.diag(steps)])
        widest = len(equation.offset) * max(features.shape[-1] for _, features, _ in self.parts)
        batches = slices(len(points), 8 * CACHE_SIZED // widest)
        gradients = np.concatenate([self.value_and_gradient(points[b], unit)[1] for b in batches])
        hessian = (gradients[1:] - gradients[0]) / steps[:, None]
        return gradients[0], (hessian + hessian.T) / 2
