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
from ...families.family import LOGIT
from ...models.regression import Rows
from ..samplers.hmc import HMC, QUICK, THOROUGH
from ..samplers.updates import Update
from ..target import Target, possible
from .marginal import Marginal, Scales
from .nesting import Nesting
from .quadratic import Quadratic, Standardised

TUNING = replace(THOROUGH, acceptance=0.85, path=(1.2, 2.0))


class TermUpdate:
    """A point is the scales, then standard normal values for the slopes and for the effects."""

    kernel: HMC
    marginal: Marginal
    weights: Array
    pulls: Array

    def __init__(self, target: Target, which: int) -> None:
        self.regression, self.which = target.likelihood.regression, which
        self.term, self.own = self.regression.terms[which], self.regression.effect_spans[which]
        batches = target.likelihood.batches
        self.count = int(sum(batch.repeats.sum() for batch in batches))
        single = all(np.all(batch.response.size == 1) for batch in batches)
        yes_no = (
            self.regression.family.link is LOGIT
            and single
            and self.regression.family.support.discrete
        )
        self.scales = Scales(self.regression, which, self.count, yes_no=yes_no)
        slopes = self.regression.spans[self.term.channel]
        self.moved = [*self.scales.positions, *range(slopes.start, slopes.stop)]
        self.leading = len(self.moved)

    def expand(self, target: Target, theta: Array, memory: float = 0) -> None:
        """Fit the quadratic to the log likelihood, on average over the chains and earlier fits."""
        # As the noise shrinks, a group of one row is drawn to that row's own value.
        pinned = self.scales.ridge and self.scales.noise is not None
        weights, pulls = target.likelihood.expansion(theta, self.term.channel, target.unit, pinned)
        anchor, chance = theta[:, : self.regression.dimension].mean(axis=0), 0.0
        noise = np.exp(2 * self.scales.log_noise(theta))
        if self.regression.family.support.discrete:
            chance = max(np.median(self.count / weights.sum(axis=1) - noise), 0)
        # Each chain's rows count as they would at the anchor's noise.
        shares = (noise + chance) / (np.exp(2 * self.scales.log_noise(anchor[None])) + chance)
        weights, pulls = shares @ weights / len(theta), shares @ pulls / len(theta)
        if memory:
            last = self.marginal
            earlier = last.sharpness(anchor[None]) * last.stretch(anchor[None]) ** 2
            weights += memory * (earlier * self.weights - weights)
            pulls += memory * (earlier * self.pulls - pulls)
        self.weights, self.pulls = weights, pulls
        self.rows = Rows.joined([batch.rows for batch in target.likelihood.batches])
        matrix, rows = self.rows.matrices[self.term.channel], self.rows.terms[self.which]
        quadratic = Quadratic.of(matrix, rows, weights, self.term.blocks)
        xy, zy = quadratic.projected(pulls[None])
        self.marginal = Marginal(self.scales, target.prior, anchor, quadratic, xy, zy, 0, chance)
        self._hold_others(theta, first=True)

    def _hold_others(self, theta: Array, first: bool = False) -> None:
        """The other terms are offsets for now."""
        if not first and len(self.regression.terms) == 1:
            return
        marginal, regression = self.marginal, self.regression
        offset = (marginal.quadratic.matrix @ marginal.anchor[marginal.span])[None]
        for other, term in enumerate(regression.terms):
            if other != self.which and term.channel == self.term.channel:
                offset = offset + regression.contribution(other, theta, self.rows.terms[other])
        xy, zy = marginal.quadratic.projected(self.pulls - self.weights * offset)
        self.marginal = replace(marginal, xy=xy, zy=zy)

    def _split(self, point: Array) -> tuple[Array, Array, Array]:
        few, slopes = len(self.scales.positions), self.leading
        effects = self.term.by_block(point[:, slopes:]).swapaxes(0, 1)
        return point[:, :few], point[:, few:slopes], effects

    def _joined(self, scales: Array, slopes: Array, effects: Array) -> Array:
        return np.hstack([scales, slopes, *effects])

    def _v(self, theta: Array) -> Array:
        root = self.term.root(theta[:, self.regression.scale_spans[self.which]])
        return (np.linalg.inv(root) @ self.term.by_block(theta[:, self.own])).swapaxes(0, 1)

    def locate(self, theta: Array) -> Array:
        span = self.marginal.span
        slopes = theta[:, span] - self.marginal.origin(theta)
        z = self.marginal.standardised(theta).locate(slopes, self._v(theta))
        return self._joined(self.scales.read(theta), *z)

    def _place(self, point: Array, theta: Array) -> tuple[Array, Array, Standardised]:
        """θ without its effects, then v, and the map that gave them."""
        scales, *z = self._split(point)
        few = self.scales.written(scales, theta)
        normal = self.marginal.standardised(few)
        slopes, v = normal.place(*z)
        few[:, self.marginal.span] = self.marginal.origin(few) + slopes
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
        by_slopes = (by_few + target.prior.normal_gradient(few[0]))[:, self.marginal.span]
        by_z = normal.pull_back(by_slopes, by_v - v[:, :chains])
        return possible(value + rest[0, :, 0]), self._joined(by_scales.T / 1e-6, *by_z)

    def step(self, target: Target, theta: Array, adapting: bool) -> Array:
        self._hold_others(theta)
        density = partial(self.density, target, theta)
        return self.place(self.kernel.transition(density, self.locate(theta), adapting), theta)

    def climb(self, target: Target, theta: Array, rng: Generator) -> Array:
        """For one θ: the best slopes and effects by Newton's method, and then the best scales."""

        def height(theta: Array) -> float:
            prior = target.prior.value(theta[:, : self.regression.dimension])
            total = target.likelihood.value(theta) + prior - (self._v(theta) ** 2).sum() / 2
            return float(possible(total)[0])

        few = len(self.scales.positions)
        for _ in range(20):
            self.expand(target, theta)
            point, before = self.locate(theta), height(theta)
            point[:, few:] = 0
            step = self.place(point, theta) - theta
            lengths = (x for x in 0.5 ** np.arange(30) if height(theta + x * step) > before)
            theta = theta + next(lengths, 0) * np.nan_to_num(step)
            if not height(theta) > before + 0.5:
                break
        self.expand(target, theta)
        held = replace(self.marginal, scales=replace(self.scales, with_noise=False, yes_no=False))
        peak = held.peak(tolerance=0.01)
        theta[:, self.regression.scale_spans[self.which]] = peak.centre
        root, own = np.eye(self.leading), slice(few - len(peak.root), few)
        root[0, 0] = 1 / np.sqrt(2 * self.count)  # of log σ, unless a scale takes its place
        root[own, own] = peak.root
        self.kernel = HMC(root, point.shape[1], TUNING, rng)
        point[:, :few] = self.scales.read(theta)
        return self.place(point, theta)

    def scattered(self, theta: Array, rng: Generator, spread: float = 1) -> Array:
        self._hold_others(theta)
        point = self.locate(theta)
        few = len(self.scales.positions)
        point[:, few:] += spread * rng.standard_normal(point[:, few:].shape)
        return self.place(point, theta)


class GroupedUpdate(Update):
    """`target` gives the log density on one chain's rows or, for None, on each chain's own."""

    warm_up = 125

    def __init__(self, target: Callable[[int | None], Target], chains: int, rng: Generator) -> None:
        self.target, self.rng, self.turns = target, rng, 0
        first = target(0)
        regression, peak = first.likelihood.regression, first.peak(tolerance=0.1)
        self.terms = [TermUpdate(first, which) for which in range(len(regression.terms))]
        moved = {place for update in self.terms for place in update.moved}
        fixed, theta = len(peak.centre), first.whole(peak.centre[None])
        for _ in range(4):
            for update in self.terms:
                theta = update.climb(first, theta, rng)
            # The extras follow a draw of the effects, since the best ones fit the rows too well.
            drawn = self._scattered(theta)
            peak = replace(first, held=drawn[:, fixed:]).peak(drawn[0, :fixed], tolerance=0.1)
            theta[:, regression.coefficients : fixed] = peak.centre[regression.coefficients :]
            for span in regression.spans[: len(regression.designs)]:
                if span.start not in moved:
                    theta[:, span] = peak.centre[span]
        self.nestings = Nesting.among(regression, self.terms[0].rows)
        # Whatever no term's turn moves, such as Student's df, has a turn of its own.
        self.rest = None if moved >= set(range(fixed)) else HMC(peak.root, fixed, QUICK, rng)
        self.theta = self._scattered(np.repeat(theta, chains, axis=0), 0.5)

    def _scattered(self, theta: Array, spread: float = 1) -> Array:
        for update in self.terms:
            theta = update.scattered(theta, self.rng, spread)
        return theta

    def settle(self, first: bool) -> None:
        if self.rest and not first:
            fixed = len(self.rest.root)
            held = replace(self.target(0), held=self.theta[:1, fixed:])
            self.rest.root = held.peak(self.theta[0, :fixed], tolerance=0.1).root

    def step(self, adapting: bool) -> None:
        target, theta = self.target(None), self.theta
        for update in self.terms:
            if adapting and self.turns % 5 == 0:
                update.expand(target, theta, memory=min(self.turns / 60, 0.8))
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
