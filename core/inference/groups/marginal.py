"""The posterior of σ and the scales, with the slopes and the effects integrated out."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array, Generator, draw_blocks
from ...models.joint_prior import JointPrior
from ...models.problem import Problem
from ..target import Density, Target, by_differences, possible
from .cholesky import Factor, Triangular
from .quadratic import Blocks, Quadratic, Standardised, placed
from .scales import Scales

GRID = np.meshgrid(-(np.arange(14) ** 2) / 20, np.arange(-2, 9))  # shifts of log σ, and of log sds


@dataclass(frozen=True, eq=False)
class Marginal(Density):
    """The quadratic is in the distance of β from its value in `anchor`, and at that σ."""

    scales: Scales
    prior: JointPrior
    anchor: Array  # one θ, with no bends: under a tiny scale their prior would swamp the sum
    quadratic: Quadratic
    xy: Array
    zy: Array
    squares: float  # the weighted sum of squares at the anchor, without effects
    chance: float = 0  # a count's variance in η that no dispersion takes away

    @classmethod
    def of_normal(cls, problem: Problem, target: Target, scales: Scales) -> Self:
        """Exact, for a normal outcome without censoring."""
        regression, rows = problem.regression, problem.rows.take(problem.usable)
        anchor = target.whole(target.start[None])[0, : regression.dimension]
        anchor = anchor * ~regression.penalised
        matrix, weight = rows.matrices[0], np.exp(-2 * anchor[regression.sigma])
        errors = problem.rough_eta[problem.usable] - matrix @ anchor[regression.spans[0]]
        quadratic = Quadratic.of(scales.layout(rows), np.full(len(rows), weight))
        xy, zy = quadratic.projected(weight * errors[None])
        return cls(scales, target.prior, anchor, quadratic, xy, zy, weight * errors @ errors)

    @cached_property
    def start(self) -> Array:  # type: ignore[override]
        """The best of a grid, where a wide σ could excuse a straight line through sharp bends."""
        regression, theta = self.scales.regression, self.anchor[None]
        if not (self.scales.with_curves and regression.curves):
            return self.read(theta)[0]
        theta = np.tile(theta, (GRID[0].size, 1))
        theta[:, regression.sigma] += GRID[0].ravel()
        theta[:, [curve.scale for curve in regression.curves]] += GRID[1].reshape(-1, 1)
        points = self.read(theta)
        return points[self.value(points).argmax()]

    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.quadratic.cost + self.quadratic.layout.pattern.cost

    @property
    def skewed(self) -> range:  # type: ignore[override]
        return range(len(self.scales.positions))

    @cached_property
    def _slopes_prior(self) -> tuple[Array, Array]:
        root, pattern = self.prior.root[:, self.scales.span], self.quadratic.layout.pattern
        shortfall = self.prior.target - self.prior.root @ self.anchor
        own = pattern.first < root.shape[1]
        precision = np.zeros((len(own), 1))
        precision[own, 0] = (root.T @ root)[pattern.first[own], pattern.second[own]]
        return precision, shortfall @ self._padded(root)

    def _padded(self, coefficients: Array) -> Array:
        """With zeros for the effects among the slopes."""
        padded = np.zeros((len(coefficients), len(self.scales.slopes)))
        padded[:, : coefficients.shape[1]] = coefficients
        return padded

    def sharpness(self, theta: Array) -> Array:
        """How many times as much each row tells as it does at the anchor."""
        anchor, own = (np.exp(2 * self.scales.log_noise(at)) for at in (self.anchor[None], theta))
        return (anchor + self.chance) / (own + self.chance) / self.stretch(theta)

    def stretch(self, theta: Array) -> Array:
        if not self.scales.attenuated:
            return np.ones(len(theta))
        return self.scales.attenuation(theta) / self.scales.attenuation(self.anchor[None])

    def _widths(self, theta: Array) -> Array:
        """Of the scales, as far as they form a funnel: a small sd leaves its correlations free."""
        scales, widths = self.scales, np.ones((len(theta), self.scales.regression.dimension))
        for which, term, own in (part for part in scales.parts if part[1].columns > 1):
            sds = scales.regression.scale_spans[which].start + np.arange(term.columns)
            weights = np.outer(
                self.sharpness(theta), self.quadratic.zz.mean(axis=-1).diagonal()[own]
            )
            reliability = 1 - 1 / (1 + weights * np.exp(2 * theta[:, sds]))
            for place, pair in enumerate(itertools.combinations(reliability.T, 2), sds[-1] + 1):
                widths[:, place] = (1 + term.blocks * pair[0] * pair[1] / 2) ** -0.5
        return widths

    def read(self, theta: Array) -> Array:
        """The points that it is a density of."""
        return self.scales.read(theta[:, : self.scales.regression.dimension] / self._widths(theta))

    def written(self, points: Array, theta: Array) -> tuple[Array, Array]:
        """The inverse of `read`, without the effects, and the log of its Jacobian."""
        named = self.scales.written(points, theta)
        widths = self._widths(named)
        return named * widths, np.log(widths.prod(axis=1))

    def precision(self, theta: Array, blocks: Blocks) -> Array:
        """Of the slopes, with what the scales give to bends and effects: (entries, draws)."""
        regression, start = self.scales.regression, self.scales.span.stop - self.scales.span.start
        precision, place = self.quadratic.precision(blocks), self.quadratic.layout.pattern.place
        precision += self._slopes_prior[0]
        if self.prior.curves:
            own = np.arange(start)
            precision[place(own, own)] += self.prior.penalties(theta)[:, self.scales.span].T
        for which in self.scales.beside:
            term, inverse = regression.terms[which], regression.inverse_root(theta, which)
            own = start + np.arange(term.columns * term.blocks).reshape(term.columns, -1)
            first, second = np.tril_indices(term.columns)
            tied = np.einsum("nki,nki->in", inverse[..., first], inverse[..., second])
            precision[place(own[first], own[second])] += tied[:, None]
            start += own.size
        return precision

    def solved(self, theta: Array, blocks: Blocks, shift: Array) -> tuple[Triangular, Array]:
        """The factor of the slopes' precision, and the mean of their standard values."""
        outer = Factor.of(self.quadratic.layout.pattern, self.precision(theta, blocks))
        return outer, outer.solve(self.quadratic.turned(shift))

    def standardised(self, theta: Array) -> Standardised:
        scales, quadratic, xy, zy = self.scales, self.quadratic, self.xy, self.zy
        if scales.attenuated:
            stretch = self.stretch(theta)[:, None]
            xy, zy = xy * stretch, zy * stretch[..., None]
        blocks = quadratic.blocks(scales.root(theta), self.sharpness(theta), zy)
        shift = self._slopes_prior[1] + blocks.sharpness[:, None] * xy
        shift -= quadratic.from_blocks(blocks.passed_on(blocks.mean))
        if scales.attenuated and not (self.prior.curves or scales.beside):
            # Along that ridge the stretched anchor is a far better guess than the quadratic's.
            shift[:] = 0
        return Standardised(quadratic, blocks, *self.solved(theta, blocks, shift))

    def _origin(self, theta: Array) -> Array:
        """What β is measured from."""
        return self._padded(np.outer(self.stretch(theta), self.anchor[self.scales.span]))

    def put_slopes(self, theta: Array, normal: Standardised, z_slopes: Array) -> Array:
        """Into θ. Returns them as `normal` measures them."""
        slopes = normal.slopes(z_slopes)
        theta[:, self.scales.slopes] = self._origin(theta) + slopes
        return slopes

    def put(self, theta: Array, normal: Standardised, z_slopes: Array, z_effects: Array) -> Array:
        """Writes the slopes and the effects with these standard values into θ, and returns v."""
        centre = normal.centre(self.put_slopes(theta, normal, z_slopes))
        v, root = placed(normal.blocks.factor, centre, z_effects), normal.blocks.root
        for effects, row in zip(self.scales.effects(theta), root.swapaxes(0, 1), strict=False):
            np.einsum("ni,ing->ng", row, v, out=effects)
        return v

    def locate(self, theta: Array, normal: Standardised) -> tuple[Array, Array]:
        """The inverse of `put`."""
        slopes = theta[:, self.scales.slopes] - self._origin(theta)
        return normal.locate(slopes, self.scales.white_effects(theta))

    def value(self, theta: Array) -> Array:
        theta, total = self.written(theta, self.anchor[None])
        sharpness = self.sharpness(theta)
        total += (self.scales.rows * np.log(sharpness) - self.squares * sharpness) / 2
        for which in self.scales.beside:
            total += self.scales.regression.effects_constant(theta, which)
        for part in draw_blocks(len(theta), self.cost):
            total[part] += self.standardised(theta[part]).log_evidence
        return possible(total + self.prior.value(theta))

    def value_and_gradient(self, theta: Array) -> tuple[Array, Array]:
        shifts = 1e-5 * np.eye(theta.shape[1] + 1, theta.shape[1], -1)[:, None]
        values = self.value((theta + shifts).reshape(-1, theta.shape[1])).reshape(len(shifts), -1)
        return values[0], (values[1:] - values[0]).T / 1e-5

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        return by_differences(self.value, theta, len(theta))

    def completed(self, points: Array, rng: Generator) -> Array:
        """Whole θs, with the slopes and the effects drawn exactly given these scales."""
        regression = self.scales.regression
        theta = np.zeros((len(points), regression.width))
        theta[:, : regression.dimension] = self.written(points, self.anchor[None])[0]
        for part in draw_blocks(len(theta), self.cost):
            normal = self.standardised(theta[part])
            shocks = map(rng.standard_normal, (normal.outer_mean.shape, normal.blocks.mean.shape))
            self.put(theta[part], normal, *shocks)
        return theta
