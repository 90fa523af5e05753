"""Samples a regression with smooth curves, whose bends and their scale form a funnel.

A quadratic stands in for the log likelihood. Given the scales it sets the metric of the other
parameters. With the bends integrated out it proposes each scale, and the bends are carried along to
the like place under the new scale. Metropolis's rule corrects for what the quadratic gets wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import lapack

from ..arrays import Array, Generator
from ..families.family import LOGIT
from ..models.regression import Curve, Rows
from ..priors import ScalarPrior
from .groups.cholesky import cholesky_or_nan
from .groups.update import GroupedUpdate
from .samplers.hmc import HMC, QUICK
from .samplers.updates import Update
from .target import Target

EXPANDED_CHAINS, SCALE_STEPS = 6, 8
NEARLY_NORMAL = 0.7  # from this acceptance on, a fresh draw from the quadratic beats HMC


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
        curves, found = target.likelihood.regression.curves, []
        priors = {position: prior for position, _, prior in target.prior.scalars}
        plain = ~target.likelihood.regression.penalised[: len(precision)]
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

    def proposal(self, theta: Array, gradient: Array, rng: Generator) -> tuple[Array, Array]:
        """Another θ, and the log of Hastings's correction for it."""
        pull, scale = self.pull(theta, gradient), theta[:, self.curve.scale]
        start = height = self.log_marginal(pull, scale)
        old, shape = self.precision(scale), (SCALE_STEPS, len(theta))
        steps = rng.standard_normal(shape) * np.exp(rng.uniform(-1.5, 1.2, shape))
        for step, slack in zip(steps, rng.standard_exponential(shape), strict=True):
            reached = self.log_marginal(pull, scale + step)
            taken = reached + slack > height
            scale, height = scale + step * taken, np.where(taken, reached, height)
        new, bends = self.precision(scale), theta[:, self.curve.span] @ self.turn
        carried = pull / new + (bends - pull / old) * np.sqrt(old / new)
        trial = theta.copy()
        trial[:, : len(self.moves)] += (carried - bends) @ self.moves.T
        trial[:, self.curve.scale] = scale
        return trial, np.log(old / new).sum(axis=1) / 2 + start - height


def _unpenalised(target: Target, theta: Array) -> Target:
    """Without the bends' prior, and with what is not free held as in this θ."""
    prior = replace(target.prior, curves=())
    return replace(target, prior=prior, held=theta[:, len(target.start) :])


def _positive(matrix: Array) -> Array:
    scale = np.sqrt(np.maximum(np.abs(np.diag(matrix)), 1e-150))
    sizes, directions = np.linalg.eigh(np.nan_to_num(matrix / np.outer(scale, scale)))
    directions *= scale[:, None]
    return directions * np.maximum(np.abs(sizes), 1e-11) @ directions.T


def _at_peak(target: Target, theta: Array) -> tuple[Array, float]:
    """θ with the best of all that is free, and Laplace's log evidence for what is held."""
    held = replace(target, held=theta[:, len(target.start) :])
    peak = held.peak(theta[0, : len(target.start)], tolerance=0.1)
    return held.whole(peak.centre[None]), held.value(peak.centre[None])[0] + peak.log_volume


def near_peak(target: Target) -> Target:
    """With its start and its held scales where the posterior is about highest."""
    free, levels = len(target.start), np.linspace(0.001, 0.999, 40)
    theta, evidence = _at_peak(target, target.whole(target.start[None]))
    for _ in range(5):
        gradient, hessian = _unpenalised(target, theta).derivatives(theta[0, :free])
        rises = {}
        for bends in Bends.all_of(target, _positive(-hessian)):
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


class CurveUpdate(Update):
    """`target` gives the log density on one chain's rows or, for None, on each chain's own."""

    warm_up = 40

    def __init__(self, target: Callable[[int | None], Target], chains: int, rng: Generator) -> None:
        self.target, self.rng, self.turns, self.acceptance = target, rng, 0, 0.0
        first = near_peak(target(0))
        self.regression, self.free = first.likelihood.regression, len(first.start)
        self.kernel, self.groups = HMC(np.eye(0), self.free, QUICK, rng), None
        self.location_kernel = HMC(np.eye(0), self.regression.spans[0].stop, QUICK, rng)
        if self.regression.terms:
            self.groups = GroupedUpdate(
                lambda chain: replace(target(chain), start=first.start, held=first.held),
                chains,
                rng,
            )
            self.groups.rest, self.theta, self.warm_up = (
                None,
                self.groups.theta,
                self.groups.warm_up,
            )
        else:
            shocks = 0.5 * rng.standard_normal((chains, self.free))
            self.theta = first.whole(first.peak(tolerance=0.1).place(shocks))
        self._expand(memory=0)

    def _expand(self, memory: float) -> None:
        """Fit the quadratic, on average over a few chains and the earlier fits."""
        chains = self.rng.permutation(len(self.theta))[:EXPANDED_CHAINS].tolist()
        curvatures = (
            _unpenalised(self.target(chain), self.theta[[chain]]).derivatives(
                self.theta[chain, : self.free]
            )[1]
            for chain in chains
        )
        precision = _positive(-np.mean(list(curvatures), axis=0))
        self.precision: Array = (
            memory * self.precision + (1 - memory) * precision if memory else precision
        )
        target, points = self.target(None), self.theta[:, : self.free]
        self.anchor, self.bends = points.mean(axis=0), Bends.all_of(target, self.precision)
        gradients = _unpenalised(target, self.theta).value_and_gradient(points)[1]
        self.pull = gradients.mean(axis=0)

    def _gradient(self, target: Target, bends: Bends) -> Array:
        """The quadratic's, at each chain's θ."""
        points = self.theta[:, : self.free]
        if not (self.groups or any(batch.by_chain for batch in target.likelihood.batches)):
            return self.pull - (points - self.anchor) @ self.precision
        # Each chain has its own effects or cells. Its true gradient is taken where the bends are
        # the anchor's, a point that the move to come leaves as it is.
        away = (points - self.anchor)[:, bends.curve.span] @ bends.turn @ bends.moves.T
        there = _unpenalised(target, self.theta).value_and_gradient(points - away)[1]
        return there - away @ self.precision

    def step(self, adapting: bool) -> None:
        if self.groups:
            self.groups.theta = self.theta
            self.groups.step(adapting)
            self.theta = self.groups.theta
        self.turns += 1
        if adapting and self.turns % 5 == 0:
            self._expand(memory=min(self.turns / 50, 0.8))
        target = self.target(None)
        height = self._given_scales(target, adapting)
        for bends in self.bends:
            gradient = self._gradient(target, bends)
            height = self._try(target, height, *bends.proposal(self.theta, gradient, self.rng))[0]
        if self.regression.family.link is LOGIT and self.acceptance < NEARLY_NORMAL:
            for channel in dict.fromkeys(curve.channel for curve in self.regression.curves):
                height = self._try(target, height, *self._stretched(channel))[0]

    def _stretched(self, channel: int) -> tuple[Array, Array]:
        """Where a curve separates the outcomes, any multiple of it fits, as no quadratic shows."""
        trial, span = self.theta.copy(), self.regression.spans[channel]
        stretch = self.rng.standard_normal(len(trial)) * self.rng.choice([0.15, 0.6])
        trial[:, span] *= np.exp(stretch)[:, None]
        for curve in self.regression.curves:
            trial[:, curve.scale] += stretch * (curve.channel == channel)
        return trial, stretch * (span.stop - span.start)

    def _height(self, target: Target, theta: Array) -> Array:
        return replace(target, held=None).value(theta)

    def _try(
        self, target: Target, height: Array, trial: Array, correction: Array
    ) -> tuple[Array, float]:
        """Each chain's height after a Metropolis step, and the share of chains that took it."""
        reached = self._height(target, trial)
        taken = reached - height + correction > -self.rng.standard_exponential(len(trial))
        self.theta = np.where(taken[:, None], trial, self.theta)
        return np.where(taken, reached, height), float(taken.mean())

    def _given_scales(self, target: Target, adapting: bool) -> Array:
        """Redraws the coefficients and the extras, and returns each chain's new height."""
        free, penalties = self.free, target.prior.penalties(self.theta)[:, : self.free]
        factors, inverses = factors_and_inverses(self.precision + _diagonals(penalties))
        if adapting or self.acceptance > NEARLY_NORMAL:
            z = times(self.theta[:, :free] - self.anchor, factors)
            z -= times(self.pull - penalties * self.anchor, inverses.swapaxes(1, 2))
            fresh, trial = self.rng.standard_normal(z.shape), self.theta.copy()
            trial[:, :free] += times(fresh - z, inverses)
            correction = (fresh**2 - z**2).sum(axis=1) / 2
            height, taken = self._try(target, self._height(target, self.theta), trial, correction)
            self.acceptance += 0.15 * adapting * (taken - self.acceptance)
            if self.acceptance > NEARLY_NORMAL and self.turns % 4:
                return height
        if not self.regression.family.predictors[-1].extra:
            self._hamiltonian(self.kernel, target, slice(0, free), inverses, adapting)
            return self._height(target, self.theta)
        # Where one chain's spread is small, its curve is held far tighter than the quadratic says.
        location, rest = self.regression.spans[0], slice(self.regression.spans[0].stop, free)
        own = self._location_precision(target) + _diagonals(penalties[:, location])
        self._hamiltonian(
            self.location_kernel, target, location, factors_and_inverses(own)[1], adapting
        )
        others = self.precision[rest, rest] + _diagonals(penalties[:, rest])
        self._hamiltonian(self.kernel, target, rest, factors_and_inverses(others)[1], adapting)
        return self._height(target, self.theta)

    def _location_precision(self, target: Target) -> Array:
        """At each chain's own spread, and the anchor's location: it may not depend on its own."""
        span, theta = self.regression.spans[0], self.theta.copy()
        theta[:, span] = self.anchor[span]
        weights = target.likelihood.expansion(theta, 0, target.unit, at_peaks=False)[0]
        matrix = Rows.joined([batch.rows for batch in target.likelihood.batches]).matrices[0]
        root = target.prior.root[:, span]
        precision = (matrix.T * weights[:, None]) @ matrix + root.T @ root
        return precision * (1 + 1e-11 * np.eye(len(root.T)))

    def _hamiltonian(
        self, kernel: HMC, target: Target, span: slice, inverses: Array, adapting: bool
    ) -> None:
        """Of one part of θ, in the coordinates that each chain's inverse factor gives it."""
        held = replace(target, held=self.theta[:, self.free :])

        def placed(z: Array) -> Array:
            points = self.theta[:, : self.free].copy()
            points[:, span] += times(z, inverses)
            return points

        def density(z: Array) -> tuple[Array, Array]:
            value, gradient = held.value_and_gradient(placed(z))
            return value, times(gradient[:, span], inverses.swapaxes(1, 2))

        self.theta = held.whole(
            placed(kernel.transition(density, np.zeros(inverses.shape[:2]), adapting))
        )

    @property
    def sound(self) -> bool:  # type: ignore[override]
        return self.groups is None or self.groups.sound


def times(vectors: Array, matrices: Array) -> Array:
    """Each chain's row vector times its own matrix."""
    return (vectors[:, None] @ matrices)[:, 0]


def _diagonals(entries: Array) -> Array:
    return entries[..., None] * np.eye(entries.shape[1])


def factors_and_inverses(precisions: Array) -> tuple[Array, Array]:
    """Each chain's lower Cholesky factor, and its inverse."""
    factors = cholesky_or_nan(precisions)
    return factors, np.array([lapack.dtrtri(factor, lower=1)[0] for factor in factors])
