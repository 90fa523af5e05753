"""Fits a quadratic to the log likelihood of any family, in some of its linear predictors."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array, Generator
from ...models.likelihood import Likelihood
from ...models.regression import Rows
from ..target import Ellipsoid, Target, possible
from .covering import follows_spread
from .crossed import Crossed
from .marginal import Marginal
from .quadratic import Quadratic, Standardised
from .scales import Scales


class StandIn:
    """Its `marginal` gives coordinates in which slopes and effects are about standard normal."""

    likelihood: Likelihood | None = None  # that `rows` and `layout` are of
    marginal: Marginal
    weights: Array
    pulls: Array
    usual: Array  # each row's sharpness, at which those two were taken

    def __init__(self, scales: Scales) -> None:
        self.scales, self.regression = scales, scales.regression
        self.follows_spread = follows_spread(scales)
        self.others = [
            which
            for which, term in enumerate(self.regression.terms)
            if term.channel in scales.channels and which not in (*scales.which, *scales.beside)
        ]

    def _local(self, target: Target, theta: Array) -> Array:
        """Each row's η, slope and weight in each contrast: (3, draws, contrasts × rows).

        A weight is never negative, whatever the curvature.
        """
        scales, family, parts = self.scales, self.regression.family, []
        # As the noise shrinks, a group of one row is drawn to that row's own value.
        pinned = scales.ridge and scales.noise and not family.support.discrete
        own = scales.channels
        steps = target.likelihood.steps(1e-3, target.unit)[: own.stop]
        for batch in target.likelihood.batches:
            channels, response = self.regression.channels(theta, batch.rows), batch.response
            if pinned and response.method == "logpdf":
                channels[0] = family.rough_eta(response.limits[0], 1) + 0 * channels[0]
            slopes, second = response.curvature(channels, steps)
            part = np.zeros((3, len(theta), len(scales.contrasts), len(batch.rows)))
            part[0] = scales.contrasts @ np.stack([channels[j] for j in own], axis=1)
            for place, a in enumerate(own):
                part[1, :, place], part[2, :, place] = slopes[a], -second[a, a]
            for place, (a, b) in enumerate(itertools.combinations(own, 2), len(own)):
                part[2, :, place] = shared = np.maximum(second[a, b], 0)
                part[2, :, a - own.start] -= shared
                part[2, :, b - own.start] -= shared
            part[2] = np.maximum(part[2], 0)
            part[1:] *= batch.repeats
            parts.append(part)
        local = np.concatenate(parts, axis=-1).reshape(3, len(theta), -1)
        return local if np.isfinite(local.sum()) else np.nan_to_num(local)

    def expand(self, target: Target, theta: Array, memory: float = 0, exact: bool = False) -> None:
        """Fit the quadratic, on average over these θ and earlier fits.

        With `exact`, its coordinates serve scales far from theirs too.
        """
        scales, regression = self.scales, self.regression
        eta, slopes, weights = self._local(target, theta)
        # So if these θ are from the posterior, the quadratic gives its mean and not its peak.
        pulls = slopes + weights * eta.mean(axis=0)
        if target.likelihood is not self.likelihood:
            self.likelihood = target.likelihood
            self.rows = Rows.joined([batch.rows for batch in target.likelihood.batches])
            self.layout = scales.layout(self.rows, self.follows_spread)
        if self.follows_spread:
            sharpness = self._sharpness(theta)
            self.usual = sharpness.mean(axis=0)
            weights, pulls = (part * self.usual / sharpness for part in (weights, pulls))
        anchor, chance = theta[:, : regression.dimension].mean(axis=0) * ~regression.penalised, 0.0
        noise = np.exp(2 * scales.log_noise(theta))
        if regression.family.support.discrete:
            chance = max(np.median(scales.rows / weights.sum(axis=1) - noise), 0)
        # Each chain's rows count as they would at the anchor's noise.
        shares = (noise + chance) / (np.exp(2 * scales.log_noise(anchor[None])) + chance)
        weights, pulls = shares @ weights / len(theta), shares @ pulls / len(theta)
        if memory:
            last = self.marginal
            earlier = last.sharpness(anchor[None]) * last.stretch(anchor[None])
            weights += memory * (earlier * self.weights - weights)
            pulls += memory * (earlier * self.pulls - pulls)
        self.weights, self.pulls = weights, pulls
        quadratic = Quadratic.of(self.layout, weights)
        xy, zy = quadratic.projected(pulls - weights * self._offset(anchor, theta))
        kind = Crossed if scales.crossed and not exact else Marginal
        self.marginal = kind(scales, target.prior, anchor, quadratic, xy, zy, 0, chance)

    def _sharpness(self, theta: Array) -> Array:
        spread = self.regression.family.predictors[-1].extra
        assert spread
        logs = self.regression.channels(theta, self.rows, *self.scales.which)
        return np.exp(-2 * spread.power * logs[len(self.regression.designs) - 1])

    def standardised(self, theta: Array) -> Standardised:
        marginal = self.marginal
        if self.follows_spread:
            shares = self._sharpness(theta) / self.usual
            quadratic = Quadratic.of(self.layout, shares * self.weights)
            pulls = self.pulls - self.weights * self._offset(marginal.anchor, theta)
            xy, zy = quadratic.projected(shares * pulls)
            marginal = replace(marginal, quadratic=quadratic, xy=xy, zy=zy)
        return marginal.standardised(theta)

    @property
    def cost(self) -> int:
        by_draw = len(self.rows) + self.layout.blocks * len(self.scales.slopes)
        return self.marginal.cost + self.follows_spread * by_draw

    def _offset(self, anchor: Array, theta: Array) -> Array:
        coefficients = np.zeros(len(self.scales.slopes))
        coefficients[: len(anchor[self.scales.span])] = anchor[self.scales.span]
        offset = (self.layout.matrix @ coefficients)[None]
        for other in self.others:
            added = self.regression.contribution(other, theta, self.rows.terms[other])
            offset = offset + self.scales.stacked(self.regression.terms[other].channel, added.T).T
        return offset

    def hold_others(self, theta: Array) -> None:
        """The terms that it does not cover are offsets, as in these θ."""
        if self.others:
            pulls = self.pulls - self.weights * self._offset(self.marginal.anchor, theta)
            xy, zy = self.marginal.quadratic.projected(pulls)
            self.marginal = replace(self.marginal, xy=xy, zy=zy)

    def locate(self, theta: Array) -> tuple[Array, Array]:
        """The standard normal values of the slopes, and of the effects."""
        return self.marginal.locate(theta, self.standardised(theta))

    def placed(self, theta: Array, z_slopes: Array, z_effects: Array) -> Array:
        """The inverse of `locate`, with the rest of θ as it is."""
        theta = theta.copy()
        self.marginal.put(theta, self.standardised(theta), z_slopes, z_effects)
        return theta

    def climb(self, target: Target, theta: Array) -> Array:
        """For one θ: the best slopes and effects by Newton's method, and then the best scales."""

        def height(theta: Array) -> float:
            total = target.likelihood.value(theta)
            total += target.prior.value(theta[:, : self.regression.dimension])
            for which in range(len(self.regression.terms)):
                total += self.regression.effects_prior(theta, which)
            return float(possible(total)[0])

        centre, reached = (np.zeros(1), np.zeros(1)), height(theta)
        for _ in range(20):
            self.expand(target, theta, exact=True)
            step, before = np.nan_to_num(self.placed(theta, *centre) - theta), reached
            for length in 0.5 ** np.arange(30):
                if (tried := height(theta + length * step)) > before:
                    theta, reached = theta + length * step, tried
                    break
            if not reached > before + 0.5:
                break
        plain = replace(self.scales, with_noise=False, yes_no=False, with_curves=False, outer=None)
        if not plain.positions:
            return theta
        held = replace(self.marginal, scales=plain)
        theta = theta.copy()
        named = held.written(held.peak(tolerance=0.1).centre[None], theta)[0]
        theta[:, : self.regression.dimension] = named
        return self.placed(theta, *centre)


def scattered(stand_ins: Sequence[StandIn], theta: Array, rng: Generator, spread: float) -> Array:
    """With normal noise of this size added to the standardised slopes and effects."""
    for stand_in in stand_ins:
        stand_in.hold_others(theta)
        moved = (z + spread * rng.standard_normal(z.shape) for z in stand_in.locate(theta))
        theta = stand_in.placed(theta, *moved)
    return theta


def settled(
    target: Target, stand_ins: Sequence[StandIn], rounds: int, rng: Generator
) -> tuple[Array, Ellipsoid]:
    """One θ in the thick of the posterior, and the peak of its coefficients and extras."""
    regression, peak = target.likelihood.regression, target.peak(tolerance=0.1)
    fixed, theta = len(peak.centre), target.whole(peak.centre[None])
    covered = np.concatenate([stand_in.scales.slopes for stand_in in stand_ins])
    rest = np.setdiff1d(np.arange(fixed), covered)
    for _ in range(rounds):
        for stand_in in stand_ins:
            theta = stand_in.climb(target, theta)
        if len(rest) and regression.terms:
            # The extras follow a draw of the effects, since the best ones fit the rows too well.
            drawn = scattered(stand_ins, theta, rng, 1)
            peak = replace(target, held=drawn[:, fixed:]).peak(drawn[0, :fixed], tolerance=0.1)
            theta[:, rest] = peak.centre[rest]
    return theta, peak
