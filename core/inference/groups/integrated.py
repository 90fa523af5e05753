"""Importance resampling of a model with groups or curves, in any family.

The largest term's effects are integrated out, group by group. The slopes, the bends and any other
effects are standardised given the scales, which takes away the funnel between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Generator, draw_blocks, runs
from ...models.likelihood import probing, rounding_shift
from ..modes import Modes
from ..samplers.resampling import Resampling
from ..target import Density, Ellipsoid, Target, by_differences, possible
from .quadrature import NODES, Quadrature
from .scales import Scales
from .stand_in import StandIn, scattered, settled

NOISE, MOST_NOISE = 0.1, 1.0  # the variance that quadrature should add to a log weight, and may
EVEN = 0.75  # a pilot's efficiency, which shows that the noise is small
ROUNDS, RETRIES = 4, 1  # of fitting the quadratics; and of a run, since chains cost only a few
BENDS = 6  # among all the curves, the smoothest: the data skew those, so their proposal is fitted
EXPANDED, FEW = 24, 10  # draws to which a quadratic is fitted; parameters that are all coupled


@dataclass(frozen=True, eq=False)
class Integrated(Density):
    """A point is what no stand-in covers, then each one's scales, then each one's slopes.

    A whole point has every bend and the other terms' effects too. Those that a point lacks are
    drawn as the stand-ins expect them, and so add only noise to its weight.
    """

    target: Target
    stand_ins: Sequence[StandIn]
    rule: Quadrature | None
    graded: bool = False  # under a large sd one yes or no is a sharp edge, which gets more nodes

    @cached_property
    def judged(self) -> int:  # type: ignore[override]
        return self.target.likelihood.regression.dimension

    @cached_property
    def cost(self) -> int:  # type: ignore[override]
        return self.target.cost * (self.rule.nodes if self.rule else 1)

    @cached_property
    def rest(self) -> Array:
        covered = [[*s.scales.positions, *s.scales.slopes] for s in self.stand_ins]
        return np.setdiff1d(np.arange(self.judged), np.concatenate(covered))

    @cached_property
    def spans(self) -> tuple[list[slice], list[slice]]:
        scales = runs((len(s.scales.positions) for s in self.stand_ins), len(self.rest))
        return scales, runs((len(s.scales.slopes) for s in self.stand_ins), scales[-1].stop)

    @property
    def leading(self) -> int:
        """How many of a point's entries are not standardised."""
        return self.spans[0][-1].stop

    @cached_property
    def shown(self) -> Array:
        """Which entries of a whole point the sampler proposes."""
        regression = self.target.likelihood.regression
        shown = np.zeros(regression.width, dtype=bool)
        shown[: self.judged] = ~regression.penalised
        for curve in regression.curves:
            shown[curve.span][: -(-BENDS // len(regression.curves))] = True
        slopes = (shown[stand_in.scales.slopes] for stand_in in self.stand_ins)
        return np.concatenate([np.ones(self.leading, dtype=bool), *slopes])

    def whole(self, points: Array, rng: Generator | None) -> Array:
        """Without `rng`, what they lack is at its centre."""
        if not (lacking := len(self.shown) - points.shape[1]):
            return points
        whole = np.empty((len(points), len(self.shown)))
        whole[:, self.shown] = points
        whole[:, ~self.shown] = rng.standard_normal((len(points), lacking)) if rng else 0
        return whole

    @property
    def skewed(self) -> range:  # type: ignore[override]
        coefficients = self.target.likelihood.regression.coefficients
        return range(np.count_nonzero(self.rest < coefficients), self.leading)

    def locate(self, theta: Array) -> Array:
        scales = (stand_in.marginal.read(theta) for stand_in in self.stand_ins)
        slopes = (stand_in.locate(theta)[0] for stand_in in self.stand_ins)
        return np.hstack([theta[:, self.rest], *scales, *slopes])[:, self.shown]

    def weighed(self, points: Array, rng: Generator | None) -> tuple[Array, Array]:
        values = np.empty(len(points))
        theta = np.empty((len(points), self.target.likelihood.regression.width))
        cost = max(stand_in.cost for stand_in in self.stand_ins)
        sds = points[:, self.spans[0][-1].start]
        order = np.argsort(sds) if self.graded else np.arange(len(points))
        for part in draw_blocks(len(points), cost, self.rule.together if self.rule else None):
            own, whole = order[part], self.whole(points[order[part]], rng)
            values[own], theta[own] = self._weigh(whole, rng)
            values[own] += (whole[:, ~self.shown] ** 2).sum(axis=1) / 2
        values += self.target.prior.value(theta[:, : self.judged])
        if not self.rule:
            likelihood = self.target.likelihood
            values += likelihood.rounded_value(theta) if rng else likelihood.value(theta)
        return possible(values), theta

    def _weigh(self, points: Array, rng: Generator | None) -> tuple[Array, Array]:
        """The part of the log density that the stand-ins and the rule give, and θ."""
        regression, total, apart = self.target.likelihood.regression, np.zeros(len(points)), None
        theta = np.zeros((len(points), regression.width))
        theta[:, self.rest] = points[:, : len(self.rest)]
        for stand_in, own, z in zip(self.stand_ins, *self.spans, strict=True):
            marginal = stand_in.marginal
            theta[:, : self.judged], log_jacobian = marginal.written(points[:, own], theta)
            normal = stand_in.standardised(theta)
            slopes = marginal.put_slopes(theta, normal, points[:, z])
            total += log_jacobian + normal.log_jacobian
            total += sum(regression.effects_prior(theta, j) for j in stand_in.scales.beside)
            apart = (marginal, normal, slopes) if stand_in.scales.which else apart
        if self.rule and apart:
            factor = max(np.median(apart[0].stretch(theta)), 0.6) if self.graded else 1
            total += self.rule.scaled(factor).integrate(theta, *apart[1:], rng)
        return total, theta

    def value(self, theta: Array) -> Array:
        return self._in(np.float64).weighed(theta, None)[0]

    def _in(self, precision: type[np.floating]) -> "Integrated":
        if not self.rule or self.rule.precision is precision:
            return self
        return replace(self, rule=replace(self.rule, precision=precision))

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """Long steps see past the rule's ripples, and past the rounding of huge counts."""
        steps = np.where(np.arange(len(theta)) < self.leading, 0.02, 0.3)
        return by_differences(self.value, theta, FEW if len(theta) <= FEW else self.leading, steps)

    def about(self, point: Array, rng: Generator) -> Array:
        """Whole points with these scales, and with slopes that scatter as the stand-ins expect."""
        z = rng.standard_normal((EXPANDED // 2, len(self.shown)))
        z[:, : self.leading] = 0
        return self.whole(point[None], None) + np.vstack([z, -z])

    def rounded(self, points: Array) -> "Integrated":
        """In single precision, if a trial on these points shows that to serve."""
        if not self.rule:
            return self
        probes, quick = probing(points, self.skewed), self._in(np.float32)
        shift = rounding_shift(self.value(probes), quick.weighed(probes, None)[0])
        return self._in(np.float64) if shift is None else quick

    def fine_enough(self, points: Array, rng: Generator) -> "Integrated | None":
        """With the coarsest rule that adds little noise at these points, if there is one."""
        if not self.rule:
            return self
        twice = np.tile(self.whole(points, rng), (2, 1))
        for rule in self.rule.refined():
            finer = self if rule.nodes == self.rule.nodes else replace(self, rule=rule)
            first, second = finer.weighed(twice, rng)[0].reshape(2, -1)
            if (noise := np.mean((first - second) ** 2) / 2) < NOISE:
                break
        return finer if noise < MOST_NOISE else None


def resampled(target: Target, scales: Sequence[Scales], draws: int, rng: Generator) -> Array | None:
    """Whole θs, or None if they could not be trusted."""
    apart = next((own for own in scales if own.which), None)
    if apart and apart.columns not in NODES:
        return None
    rule = Quadrature.of(target.likelihood, apart) if apart else None
    if not (found := _at_peak(Integrated(target, list(map(StandIn, scales)), rule), rng)):
        return None
    # The rule was chosen at the peak, and larger scales may need a finer one.
    coarse, peak = replace(found[0], graded=bool(apart and apart.attenuated)), found[1]
    around = peak.place(rng.standard_normal((EXPANDED, len(peak.centre))))
    density = coarse.rounded(around).fine_enough(around, rng) or coarse
    sampler = Resampling(density, Modes.single(peak), rng)
    finer: Integrated | None = density
    if sampler.efficiency < EVEN:
        finer = density.fine_enough(sampler.typical(2 * EXPANDED), rng)
    if not finer:
        return None
    sampler.target = finer.rounded(sampler.points)
    return sampler.trusted(draws, RETRIES)


def _at_peak(density: Integrated, rng: Generator) -> tuple[Integrated, Ellipsoid] | None:
    """Refits the quadratics to draws about the peak, until that no longer moves it."""
    theta = settled(density.target, density.stand_ins, 1, rng)[0]
    drawn = scattered(density.stand_ins, np.repeat(theta, EXPANDED, axis=0), rng, 1)
    for turn in range(ROUNDS):
        for stand_in in density.stand_ins:
            stand_in.expand(density.target, drawn)
        point = density.locate(drawn.mean(axis=0, keepdims=True))[0]
        if not (finer := density.fine_enough(density.about(point, rng)[::3], rng)):
            return None
        peak = finer.peak(point, tolerance=0.3)
        if not np.isfinite(peak.root).all():
            return None
        moved, missed = peak.locate(point)[: finer.leading], peak.centre[finer.leading :]
        if np.abs([*moved, *missed]).max() < 1.5 or turn == ROUNDS - 1:
            return finer, peak
        density, drawn = finer, finer.weighed(finer.about(peak.centre, rng), rng)[1]
    return None
