"""Redraws the θ of a regression with group effects or curves, in any family.

The coordinates are those in which slopes, bends and effects would be standard normal, were the log
likelihood quadratic. That takes away their funnel with the scales, and the ridge between effects
and slopes. HMC moves them under fixed scales, and Metropolis steps of the scales carry them along.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...arrays import Array, Generator
from ...families.family import LOGIT
from ..curves import near_peak
from ..samplers.hmc import HMC, QUICK, THOROUGH
from ..samplers.leaps import Leaps
from ..samplers.updates import Update
from ..target import Target, possible
from .covering import in_turns
from .quadratic import Standardised
from .stand_in import StandIn, scattered, settled

TUNING = replace(THOROUGH, acceptance=0.8, path=(0.8, 1.25))


class Turn:
    """Of all that one stand-in covers."""

    def __init__(self, stand_in: StandIn, rng: Generator) -> None:
        self.stand_in, self.scales, self.regression = stand_in, stand_in.scales, stand_in.regression
        effects = sum(term.columns * term.blocks for term in self.scales.terms)
        metric = np.eye(self.scales.span.stop - self.scales.span.start)
        self.kernel = HMC(metric, len(self.scales.slopes) + effects, TUNING, rng)
        self.leaps = Leaps(len(self.scales.positions), rng)

    def _placed(self, theta: Array, normal: Standardised, z: Array) -> tuple[Array, Array]:
        """θ with these standard values, and v."""
        theta, count = theta.copy(), len(self.scales.slopes)
        effects = z[:, count:].reshape(len(z), len(normal.blocks.mean), -1).swapaxes(0, 1)
        return theta, self.stand_in.marginal.put(theta, normal, z[:, :count], effects)

    def _prior(self, target: Target, theta: Array, v: Array) -> Array:
        total = target.prior.value(theta[:, : self.regression.dimension])
        total += sum(self.regression.effects_prior(theta, j) for j in self.scales.beside)
        return total - np.einsum("ing,ing->n", v, v) / 2

    def _height(
        self, target: Target, theta: Array, normal: Standardised, z: Array
    ) -> tuple[Array, Array]:
        """The log density of the scales and these standard values, and their θ."""
        theta, v = self._placed(theta, normal, z)
        rest = self._prior(target, theta, v) + normal.log_jacobian
        return possible(target.likelihood.value(theta) + rest), theta

    def _with_gradient(
        self, target: Target, theta: Array, normal: Standardised, z: Array
    ) -> tuple[Array, Array]:
        regression, (theta, v) = self.regression, self._placed(theta, normal, z)
        value, gradient = target.likelihood.value_and_gradient(theta, target.unit)
        named = slice(regression.dimension)
        gradient[:, named] += target.prior.normal_gradient(theta[:, named])
        for j in self.scales.beside:
            pull = regression.inverse_root(theta, j).swapaxes(1, 2) @ regression.white_effects(
                theta, j
            )
            gradient[:, regression.effect_spans[j]] -= pull.reshape(len(z), -1)
        by_v = -v
        if by_effects := self.scales.effects(gradient):
            by_v += np.einsum("nai,ang->ing", normal.blocks.root, by_effects)
        by_slopes, by_z = normal.pull_back(gradient[:, self.scales.slopes], by_v)
        return possible(value + self._prior(target, theta, v)), np.hstack([by_slopes, *by_z])

    def step(self, target: Target, theta: Array, adapting: bool) -> Array:
        self.stand_in.hold_others(theta)
        normal = self.stand_in.standardised(theta)
        z_slopes, z_effects = self.stand_in.marginal.locate(theta, normal)
        z = self.kernel.transition(
            lambda z: self._with_gradient(target, theta, normal, z),
            np.hstack([z_slopes, *z_effects]),
            adapting,
        )

        def carried(scales: Array) -> tuple[Array, Array]:
            trial = theta.copy()
            trial[:, : self.regression.dimension] = self.scales.written(scales, theta)
            return self._height(target, trial, self.stand_in.standardised(trial), z)

        height, theta = self._height(target, theta, normal, z)
        if not self.scales.positions:
            return theta
        return self.leaps.taken(carried, self.scales.read(theta), height, theta, adapting)


class MultilevelUpdate(Update):
    """`target` gives the log density on one chain's rows or, for None, on each chain's own."""

    warm_up = 40

    def __init__(self, target: Callable[[int | None], Target], chains: int, rng: Generator) -> None:
        self.target, self.rng, self.sweeps = target, rng, 0
        first = target(0)
        first = near_peak(first) if first.likelihood.regression.curves else first
        stand_ins = [StandIn(scales) for scales in in_turns(first)]
        theta, peak = settled(first, stand_ins, 4, rng)
        self.turns = [Turn(stand_in, rng) for stand_in in stand_ins]
        # Whatever no turn moves, such as Student's df, has a turn of its own.
        moved = np.concatenate([[*s.scales.positions, *s.scales.slopes] for s in stand_ins])
        fixed = len(peak.centre)
        self.rest = None if set(moved) >= set(range(fixed)) else HMC(peak.root, fixed, QUICK, rng)
        self.theta = scattered(stand_ins, np.repeat(theta, chains, axis=0), rng, 0.7)

    def settle(self, first: bool) -> None:
        if self.rest and not first:
            fixed = len(self.rest.root)
            held = replace(self.target(0), held=self.theta[:1, fixed:])
            self.rest.root = held.peak(self.theta[0, :fixed], tolerance=0.1).root

    def step(self, adapting: bool) -> None:
        target, theta = self.target(None), self.theta
        for turn in self.turns:
            if adapting and self.sweeps % 4 == 0:
                turn.stand_in.expand(target, theta, memory=min(self.sweeps / 40, 0.7))
            theta = turn.step(target, theta, adapting)
        regression = target.likelihood.regression
        if regression.family.link is LOGIT:
            for channel in dict.fromkeys(curve.channel for curve in regression.curves):
                theta = self._stretched(replace(target, held=None), theta, channel)
        if self.rest:
            fixed = len(self.rest.root)
            density = replace(target, held=theta[:, fixed:]).value_and_gradient
            theta[:, :fixed] = self.rest.transition(density, theta[:, :fixed], adapting)
        self.theta, self.sweeps = theta, self.sweeps + 1

    def _stretched(self, target: Target, theta: Array, channel: int) -> Array:
        """Where a curve separates the outcomes, any multiple of it fits, as no quadratic shows."""
        regression, trial = target.likelihood.regression, theta.copy()
        span = regression.spans[channel]
        stretch = self.rng.standard_normal(len(theta)) * self.rng.choice([0.15, 0.6], len(theta))
        trial[:, span] *= np.exp(stretch)[:, None]
        for curve in regression.curves:
            trial[:, curve.scale] += stretch * (curve.channel == channel)
        gain = target.value(trial) - target.value(theta) + stretch * (span.stop - span.start)
        return np.where((gain > -self.rng.standard_exponential(len(theta)))[:, None], trial, theta)

    @property
    def sound(self) -> bool:  # type: ignore[override]
        return all(turn.kernel.sound and turn.leaps.sound for turn in self.turns)
