"""Importance resampling of a model with groups or curves, in any family.

The largest term's effects are integrated out, group by group. The slopes, the bends and any other
effects are standardised given the scales, which takes away the funnel between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Generator, draw_blocks, runs
from ..modes import Modes
from ..samplers.resampling import Resampling
from ..target import Density, Ellipsoid, Target, by_differences, possible
from .quadrature import NODES, Quadrature
from .scales import Scales
from .stand_in import StandIn, scattered, settled

NOISE, MOST_NOISE = 0.1, 1.0  # the variance that quadrature should add to a log weight, and may
ROUNDS = 4
EXPANDED, FEW = 24, 10  # draws to which a quadratic is fitted; parameters that are all coupled


@dataclass(frozen=True, eq=False)
class Integrated(Density):
    """A point is what no stand-in covers, then each one's scales, then each one's slopes."""

    target: Target
    stand_ins: Sequence[StandIn]
    rule: Quadrature | None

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
        plain = np.flatnonzero(~regression.penalised)
        slopes = (np.isin(s.scales.slopes, plain) for s in self.stand_ins)
        return np.concatenate([np.ones(self.leading, dtype=bool), *slopes])

    def whole(self, points: Array, rng: Generator | None) -> Array:
        if points.shape[1] == len(self.shown):
            return points
        whole = np.zeros((len(points), len(self.shown)))
        whole[:, self.shown] = points
        if rng:
            whole[:, ~self.shown] = rng.standard_normal((len(points), np.count_nonzero(~self.shown)))
        return whole

    @property
    def skewed(self) -> range:  # type: ignore[override]
        coefficients = self.target.likelihood.regression.coefficients
        return range(np.count_nonzero(self.rest < coefficients), self.leading)

    def locate(self, theta: Array) -> Array:
        scales = (stand_in.scales.read(theta) for stand_in in self.stand_ins)
        slopes = (stand_in.locate(theta)[0] for stand_in in self.stand_ins)
        return np.hstack([theta[:, self.rest], *scales, *slopes])[:, self.shown]

    def weighed(self, points: Array, rng: Generator | None) -> tuple[Array, Array]:
        values = np.empty(len(points))
        theta = np.zeros((len(points), self.target.likelihood.regression.width))
        cost = max(stand_in.cost for stand_in in self.stand_ins)
        for part in draw_blocks(len(points), cost, self.rule.together if self.rule else None):
            whole = self.whole(points[part], rng)
            values[part] = self._weigh(whole, theta[part], rng)
            values[part] += (whole[:, ~self.shown] ** 2).sum(axis=1) / 2
        return possible(values), theta

    def _weigh(self, points: Array, theta: Array, rng: Generator | None) -> Array:
        """Fills in θ, and returns its log density."""
        regression, named = self.target.likelihood.regression, theta[:, : self.judged]
        total, integral = np.zeros(len(points)), None
        named[:, self.rest] = points[:, : len(self.rest)]
        for stand_in, own, z in zip(self.stand_ins, *self.spans, strict=True):
            named[:] = stand_in.scales.written(points[:, own], named)
            normal = stand_in.standardised(theta)
            slopes = stand_in.marginal.put_slopes(theta, normal, points[:, z])
            total += normal.log_jacobian
            total += sum(regression.effects_prior(theta, j) for j in stand_in.scales.beside)
            integral = (normal, slopes) if stand_in.scales.which else integral
        total += self.target.prior.value(named)
        if self.rule and integral:
            return total + self.rule.integrate(theta, *integral, rng)
        return total + self.target.likelihood.rounded_value(theta) if rng else total + self.target.likelihood.value(theta)

    def value(self, theta: Array) -> Array:
        return self.in_precision(np.float64).weighed(theta, None)[0]

    def in_precision(self, precision: type[np.floating]) -> "Integrated":
        if not self.rule or self.rule.precision is precision:
            return self
        return replace(self, rule=replace(self.rule, precision=precision))

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        return by_differences(self.value, theta, FEW if len(theta) <= FEW else self.leading)

    def about(self, point: Array, rng: Generator) -> Array:
        """Points with these scales, and with slopes that scatter as the stand-ins expect."""
        z = rng.standard_normal((EXPANDED // 2, len(point)))
        z[:, : self.leading] = 0
        return point + np.vstack([z, -z])

    def fine_enough(self, points: Array, rng: Generator) -> "Integrated | None":
        """With the coarsest rule that adds little noise at these points, if there is one."""
        if not self.rule:
            return self
        points, single = self.whole(points, rng), self.in_precision(np.float32)
        rounding = np.std(single.weighed(points[:8], None)[0] - self.value(points[:8]))
        for rule in self.rule.refined():
            finer = replace(self, rule=rule).in_precision(np.float32 if rounding < 0.003 else np.float64)
            first, second = np.split(finer.weighed(np.vstack([points, points]), rng)[0], 2)
            if (noise := np.mean((first - second) ** 2) / 2) < NOISE:
                break
        return finer if noise < MOST_NOISE else None


def resampled(target: Target, scales: Sequence[Scales], draws: int, rng: Generator) -> Array | None:
    """Whole θs, or None if they could not be trusted."""
    apart = next((own for own in scales if own.which), None)
    if apart and apart.columns not in NODES:
        return None
    rule = apart and Quadrature.of(target.likelihood, apart)
    stand_ins = [StandIn(own) for own in scales]
    found = _at_peak(Integrated(target, stand_ins, rule), rng)
    if not found:
        return None
    sampler = Resampling(found[0], Modes.single(found[1]), rng)
    # The rule was chosen at the peak, and larger scales may need a finer one.
    if not (density := found[0].fine_enough(sampler.typical(2 * EXPANDED), rng)):
        return None
    sampler.target = density
    return sampler.trusted(draws)


def _at_peak(coarse: Integrated, rng: Generator) -> tuple[Integrated, Ellipsoid] | None:
    """Refits the quadratics to draws about the peak, until that no longer moves it."""
    theta = settled(coarse.target, coarse.stand_ins, 2, rng)[0]
    drawn = scattered(coarse.stand_ins, np.repeat(theta, EXPANDED, axis=0), rng, 1)
    for turn in range(ROUNDS):
        for stand_in in coarse.stand_ins:
            stand_in.expand(coarse.target, drawn)
        point = coarse.locate(drawn.mean(axis=0, keepdims=True))[0]
        if not (density := coarse.fine_enough(coarse.about(point, rng), rng)):
            return None
        peak = density.peak(point, tolerance=0.3)
        if not np.isfinite(peak.root).all():
            return None
        moved, missed = peak.locate(point)[: density.leading], peak.centre[density.leading :]
        if np.abs([*moved, *missed]).max() < 1.5 or turn == ROUNDS - 1:
            return density, peak
        drawn = density.weighed(density.about(peak.centre, rng), rng)[1]
    return None
