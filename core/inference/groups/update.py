"""Redraws the θ of a regression with group effects, in any family and with any groupings.

Each term has a turn of HMC on its scales, its effects and the slopes together. The coordinates are
those in which the last two would be standard normal, were the log likelihood quadratic. That takes
away the funnel between scales and effects, and the ridge between effects and slopes.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array, Generator
from ..samplers.hmc import HMC, QUICK, THOROUGH
from ..samplers.updates import Update
from ..target import Ellipsoid, Target, possible
from .nesting import Nesting
from .quadratic import Standardised
from .stand_in import StandIn, scales_of, scattered, settled

TUNING = replace(THOROUGH, acceptance=0.8, path=(0.75, 1.2))


class TermUpdate:
    """A point is the scales, then standard normal values for the slopes and for the effects."""

    kernel: HMC

    def __init__(self, stand_in: StandIn, which: int) -> None:
        self.stand_in, self.scales = stand_in, stand_in.scales
        self.regression = self.scales.regression
        self.term, self.own = self.regression.terms[which], self.regression.effect_spans[which]
        self.moved = [*self.scales.positions, *self.scales.slopes]

    def tune(self, peak: Ellipsoid, rng: Generator) -> None:
        """From the peak of the term's own scales."""
        few = len(self.scales.positions)
        root, own = np.eye(len(self.moved)), slice(few - len(peak.root), few)
        root[0, 0] = 1 / np.sqrt(2 * self.scales.rows)  # of log σ, unless a scale takes its place
        root[own, own] = peak.root
        self.kernel = HMC(root, len(root) + self.own.stop - self.own.start, TUNING, rng)

    def _split(self, point: Array) -> tuple[Array, Array, Array]:
        few, slopes = len(self.scales.positions), len(self.moved)
        effects = self.term.by_block(point[:, slopes:]).swapaxes(0, 1)
        return point[:, :few], point[:, few:slopes], effects

    def _joined(self, scales: Array, slopes: Array, effects: Array) -> Array:
        return np.hstack([scales, slopes, *effects])

    def locate(self, theta: Array) -> Array:
        return self._joined(self.scales.read(theta), *self.stand_in.locate(theta))

    def _place(self, point: Array, theta: Array) -> tuple[Array, Array, Standardised]:
        """θ without its effects, then v, and the map that gave them."""
        (scales, *z), marginal = self._split(point), self.stand_in.marginal
        few = self.scales.written(scales, theta)
        normal = marginal.standardised(few)
        slopes, v = normal.place(*z)
        few[:, marginal.span] = marginal.origin(few) + slopes
        return few, v, normal

    def place(self, point: Array, theta: Array) -> Array:
        few, v, normal = self._place(point, theta)
        return self._whole(theta, few, normal.effects(v))

    def _whole(self, theta: Array, few: Array, effects: Array) -> Array:
        theta = theta.copy()
        theta[:, : few.shape[1]], theta[:, self.own] = few, effects
        return theta

    def density(self, target: Target, theta: Array, point: Array) -> tuple[Array, Array]:
        """The gradient in the few scales comes from differences of the map, not the likelihood."""
        chains, count, dimension = len(point), len(self.scales.positions), self.regression.dimension
        shifted = np.tile(point, (count + 1, 1, 1))
        shifted[1:, :, :count] += 1e-6 * np.eye(count)[:, None]
        held = np.tile(theta[:, :dimension], (count + 1, 1))
        few, v, normal = self._place(shifted.reshape(-1, point.shape[1]), held)
        # All of the log density but the likelihood: the priors, and the map's Jacobian.
        rest = target.prior.value(few) - np.einsum("ing,ing->n", v, v) / 2 + normal.log_jacobian
        rest, few, effects = (
            x.reshape(count + 1, chains, -1) for x in (rest, few, normal.effects(v))
        )
        whole = self._whole(theta, few[0], effects[0])
        value, gradient = target.likelihood.value_and_gradient(whole, target.unit)
        by_few, by_effects = gradient[:, :dimension], gradient[:, self.own]
        by_scales = (rest[1:] - rest[0])[..., 0] + ((few[1:] - few[0]) * by_few).sum(axis=-1)
        by_scales += np.einsum("knu,nu->kn", effects[1:] - effects[0], by_effects)
        normal = normal.first(chains)
        by_v = (normal.root.swapaxes(1, 2) @ self.term.by_block(by_effects)).swapaxes(0, 1)
        by_slopes = (by_few + target.prior.normal_gradient(few[0]))[:, self.scales.slopes]
        by_z = normal.pull_back(by_slopes, by_v - v[:, :chains])
        return possible(value + rest[0, :, 0]), self._joined(by_scales.T / 1e-6, *by_z)

    def step(self, target: Target, theta: Array, adapting: bool) -> Array:
        self.stand_in.hold_others(theta)
        density = partial(self.density, target, theta)
        return self.place(self.kernel.transition(density, self.locate(theta), adapting), theta)


class GroupedUpdate(Update):
    """`target` gives the log density on one chain's rows or, for None, on each chain's own."""

    warm_up = 70

    def __init__(self, target: Callable[[int | None], Target], chains: int, rng: Generator) -> None:
        self.target, self.rng, self.turns = target, rng, 0
        first = target(0)
        regression = first.likelihood.regression
        self.terms = [
            TermUpdate(StandIn(scales_of(first, which, term.channel)), which)
            for which, term in enumerate(regression.terms)
        ]
        stand_ins = [update.stand_in for update in self.terms]
        theta, peak = settled(first, stand_ins, 4, rng)
        for update in self.terms:
            update.tune(update.stand_in.peak, rng)
        moved, fixed = {place for update in self.terms for place in update.moved}, len(peak.centre)
        self.nestings = Nesting.among(regression, stand_ins[0].rows)
        # Whatever no term's turn moves, such as Student's df, has a turn of its own.
        self.rest = None if moved >= set(range(fixed)) else HMC(peak.root, fixed, QUICK, rng)
        self.theta = scattered(stand_ins, np.repeat(theta, chains, axis=0), rng, 0.5)

    def settle(self, first: bool) -> None:
        if self.rest and not first:
            fixed = len(self.rest.root)
            held = replace(self.target(0), held=self.theta[:1, fixed:])
            self.rest.root = held.peak(self.theta[0, :fixed], tolerance=0.1).root

    def step(self, adapting: bool) -> None:
        target, theta = self.target(None), self.theta
        for update in self.terms:
            if adapting and self.turns % 5 == 0:
                update.stand_in.expand(target, theta, memory=min(self.turns / 60, 0.8))
            theta = update.step(target, theta, adapting)
        for nesting in self.nestings:
            nesting.trade(theta, target.prior, self.rng)
        if self.rest:
            fixed = len(self.rest.root)
            density = replace(target, held=theta[:, fixed:]).value_and_gradient
            theta[:, :fixed] = self.rest.transition(density, theta[:, :fixed], adapting)
        self.theta, self.turns = theta, self.turns + 1

    @property
    def sound(self) -> bool:  # type: ignore[override]
        return all(update.kernel.sound for update in self.terms)
