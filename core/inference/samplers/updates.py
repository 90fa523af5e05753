"""Redraws one regression's θ in every chain, given its rows as they now stand."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import cast

import numpy as np

from ...arrays import Array, Generator
from ...models.joint.equation import Equation
from ...priors import InverseChiSquared
from ..modes import Modes
from ..target import Density
from ..unseen.completed_rows import CompletedRows
from .hmc import HMC, Tuning


class Update:
    theta: Array  # (chains, dimension)
    warm_up = 16  # sweeps
    period = 1  # it is redrawn in one sweep of so many
    sound = True  # False if its own signs say that it misses part of the posterior

    def settle(self, first: bool) -> None:
        """Learn from the rows as they now stand. Only ever called during warm-up."""

    def step(self, adapting: bool) -> None:
        raise NotImplementedError


class HamiltonianUpdate(Update):
    """`target` gives the log density on one chain's rows or, for None, on each chain's own."""

    def __init__(
        self,
        target: Callable[[int | None], Density],
        modes: Modes,
        chains: int,
        tuning: Tuning,
        rng: Generator,
    ) -> None:
        self.target, self.modes, self.rng, peak = target, modes, rng, modes.peaks[0]
        self.theta = modes.scattered(chains, rng)
        self.theta[np.isinf(target(0).value(self.theta))] = peak.centre
        self.kernel = HMC(peak.root, len(peak.centre), tuning, rng)
        self.density: Density | None = None
        self.warm_up = 55 if tuning.thorough else Update.warm_up

    def settle(self, first: bool) -> None:
        if not first and not self.kernel.tuning.thorough:
            self.kernel.root = self.target(0).peak(self.theta[0], tolerance=0.1).root

    def step(self, adapting: bool) -> None:
        density = self.target(None)
        resumed, self.density = density is self.density and len(self.modes.peaks) == 1, density
        gradient = density.value_and_gradient
        self.theta = self.kernel.transition(gradient, self.theta, adapting, resumed)
        if len(self.modes.peaks) > 1:
            self.theta = self.modes.jump(density, self.theta, self.rng)

    @property
    def sound(self) -> bool:  # type: ignore[override]
        return self.kernel.sound


class NormalUpdate(Update):
    """The coefficients given σ, then σ given the coefficients, from cross-products alone."""

    def __init__(
        self, equation: Equation, batches: Sequence[CompletedRows], chains: int, rng: Generator
    ) -> None:
        self.prior, self.batches, self.rng = equation.prior, batches, rng
        self.theta = np.tile(equation.start, (chains, 1))
        self.weights = np.vstack([*equation.loadings.values(), -np.asarray(equation.latent)])
        self.picked = np.abs(self.weights).argmax(axis=1)
        self.signs = np.append(np.ones(len(self.weights) - 1), -1)
        picking = np.eye(self.weights.shape[1])[self.picked] * self.signs[:, None]
        self.picks = np.allclose(self.weights, picking, rtol=0, atol=1e-12)
        self.root = self.prior.root[:, : equation.regression.coefficients]
        self.precision, self.shift = self.root.T @ self.root, self.prior.target @ self.root
        stated = [cast(InverseChiSquared, part) for *_, part in self.prior.scalars]
        self.df = sum(part.df for part in stated) + (len(self.root) if self.prior.noise else 0)
        self.squares = sum(part.df * part.scale**2 for part in stated)

    def settle(self, first: bool) -> None:
        # The first cells know nothing of their rows, so complete rows give the better start.
        complete = [batch for batch in self.batches if not batch.cells]
        plenty = sum(batch.count for batch in complete) >= 2 * len(self.weights)
        for _ in range(2 * first):
            self._draw(complete if plenty else self.batches)

    def step(self, adapting: bool) -> None:
        self._draw(self.batches)

    def _products(self, gram: Array) -> Array:
        """Of its own columns. Two large products are far quicker than two small ones a chain."""
        if self.picks:  # an imputed column's are features as they stand
            products = gram.take(self.picked, axis=-2).take(self.picked, axis=-1)
            return products * np.outer(self.signs, self.signs)
        columns, features = self.weights.shape
        half = (gram.reshape(-1, features) @ self.weights.T).reshape(-1, features, columns)
        whole = half.swapaxes(1, 2).reshape(-1, features) @ self.weights.T
        return whole.reshape(-1, columns, columns)

    def _draw(self, batches: Sequence[CompletedRows]) -> None:
        prior, rng, rows = self.prior, self.rng, sum(batch.count for batch in batches)
        gram = reduce(np.add, (batch.gram for batch in batches))
        products = self._products(gram)
        sharpness = np.exp(-2 * self.theta[:, self.root.shape[1] :])
        trust = sharpness * prior.noise.scale**2 if prior.noise else np.ones((1, 1))
        precision = products[..., :-1, :-1] * sharpness[..., None]
        precision += self.precision * trust[..., None]
        shift = self.shift * trust - products[..., -1, :-1] * sharpness
        shocks = np.linalg.cholesky(precision) @ rng.standard_normal((*shift.shape, 1))
        coefficients = np.linalg.solve(precision, shift[..., None] + shocks)[..., 0]
        residual = coefficients @ self.weights[:-1] + self.weights[-1]
        squares = np.vecdot(np.vecdot(gram, residual[:, None]), residual)
        # Rounding error sets a floor to what cross-products can show of a close fit.
        squares = np.maximum(squares, 1e-14 * rows * (residual**2).sum(axis=1))
        if prior.noise:
            misses = coefficients @ self.root.T - prior.target
            squares += prior.noise.scale**2 * (misses**2).sum(axis=1)
        variance = (squares + self.squares) / rng.chisquare(self.df + rows, len(squares))
        self.theta = np.column_stack([coefficients, 0.5 * np.log(variance)])
