"""The posterior of σ and the scales, with the slopes and the effects integrated out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array, Generator, draw_blocks
from ...models.joint_prior import JointPrior
from ...models.problem import Problem
from ...models.regression import Regression, Rows
from ...models.terms.term import TermRows
from ..target import Density, Target, by_differences, possible
from .layout import MOST_PAIRED, Layout, SparseLayout
from .quadratic import Quadratic, Standardised

LOGIT_TO_PROBIT = 16 * 3**0.5 / (15 * np.pi)
MOSTLY_ALONE = 0.7  # groups for each row
SPARSE = 0.08  # the share of a dense layout's products under which a sparse one is quicker


@dataclass(frozen=True, eq=False)
class Scales:
    """The few parameters that one linear predictor's normal posterior depends on.

    One term keeps its blocks apart. The effects of any `beside` it count among the slopes.
    Where most groups are single rows, the data fix only σ² + sd². That ridge is straight in the
    log of the sum and the log of the ratio, a change of coordinates whose Jacobian is constant.
    The sds of two nested terms lie on such a ridge too.
    """

    regression: Regression
    which: int | None  # of the terms; None where there are curves only
    rows: int
    with_noise: bool = True
    yes_no: bool = False
    with_curves: bool = False
    beside: tuple[int, ...] = ()
    channel: int = 0
    outer: int | None = None  # the place in θ of the sd of a term that this one lies within

    @cached_property
    def slopes(self) -> Array:
        """Their places in θ."""
        regression = self.regression
        spans = [regression.spans[self.channel], *(regression.effect_spans[j] for j in self.beside)]
        return np.concatenate([np.arange(span.start, span.stop) for span in spans])

    def layout(self, rows: Rows, by_draw: bool = False) -> Layout:
        """`by_draw`, if each draw will weigh the rows in its own way."""
        if not by_draw and (sparse := self.sparse_layout(rows)):
            return sparse
        terms = self.regression.terms
        dense = (rows.terms[j].dense(terms[j].blocks) for j in self.beside)
        matrix = np.hstack([rows.matrices[self.channel], *dense])
        if self.which is not None:
            return Layout(matrix, rows.terms[self.which], terms[self.which].blocks)
        smooths = () if by_draw else self.regression.designs[self.channel].smooths
        nothing = TermRows(np.zeros((len(rows), 1)), np.zeros(len(rows), dtype=np.intp))
        return Layout(matrix, nothing, 1, smooths[0][1] if smooths else None)

    def sparse_layout(self, rows: Rows) -> SparseLayout | None:
        """Where it is the quicker, and fits in memory."""
        if self.which is None or not self.beside:
            return None
        terms, term = self.regression.terms, self.regression.terms[self.which]
        beside = [(rows.terms[j], terms[j].blocks) for j in self.beside]
        layout = SparseLayout(rows.matrices[self.channel], beside, rows.terms[self.which], term.blocks)
        most = min(SPARSE * term.blocks * len(self.slopes) ** 2 / 2, MOST_PAIRED / term.columns**2)
        return layout if layout.pairs < most else None

    @property
    def own(self) -> slice:
        """The term's scales in θ."""
        return slice(0, 0) if self.which is None else self.regression.scale_spans[self.which]

    def root(self, theta: Array) -> Array:
        if self.which is None:
            return np.zeros((len(theta), 1, 1))
        return self.regression.terms[self.which].root(theta[:, self.own])

    @cached_property
    def noise(self) -> tuple[int, float] | None:
        """The place and the power of the extra that sets the spread within groups, such as σ."""
        regression = self.regression
        if self.with_noise and not self.channel:
            for place, extra in enumerate(regression.family.extras, regression.coefficients):
                if extra.power:
                    return place, extra.power
        return None

    @cached_property
    def positions(self) -> list[int]:
        own = list(range(self.own.start, self.own.stop))
        for span in (self.regression.scale_spans[j] for j in self.beside):
            own += range(span.start, span.stop)
        curves = self.regression.curves if self.with_curves else []
        own += [curve.scale for curve in curves if curve.channel == self.channel]
        return [self.noise[0], *own] if self.noise else own

    def log_noise(self, theta: Array) -> Array:
        return self.noise[1] * theta[:, self.noise[0]] if self.noise else np.zeros(len(theta))

    @cached_property
    def ridge(self) -> bool:
        if self.which is None:
            return False
        term = self.regression.terms[self.which]
        return term.blocks > MOSTLY_ALONE * self.rows and term.design.codings[0] == ()

    def attenuation(self, theta: Array) -> Array:
        """With one yes or no a group, the data fix only the slopes over this factor."""
        if not (self.yes_no and self.ridge):
            return np.ones(len(theta))
        variance = np.exp(2 * theta[:, self.own.start])
        return np.sqrt(1 + LOGIT_TO_PROBIT**2 * variance)

    @cached_property
    def _rival(self) -> tuple[int, float] | None:
        """The place and the power of what shares a ridge with the term's first sd."""
        if self.noise and self.ridge:
            return self.noise
        return None if self.outer is None or self.ridge else (self.outer, 1)

    def read(self, theta: Array) -> Array:
        named = theta[:, : self.regression.dimension].copy()
        if self._rival:
            (place, power), own = self._rival, self.own.start
            rival, sd = power * theta[:, place], theta[:, own]
            named[:, place], named[:, own] = np.logaddexp(2 * rival, 2 * sd) / 2, sd - rival
        return named[:, self.positions]

    def written(self, point: Array, theta: Array) -> Array:
        """A copy of θ without its effects, with these scales in it."""
        named = np.empty((len(point), self.regression.dimension))
        named[:] = theta[:, : self.regression.dimension]
        named[:, self.positions] = point
        if self._rival:
            (place, power), own = self._rival, self.own.start
            rival = named[:, place] - np.logaddexp(0, 2 * named[:, own]) / 2
            named[:, place], named[:, own] = rival / power, rival + named[:, own]
        return named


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

    @property
    def start(self) -> Array:  # type: ignore[override]
        return self.scales.read(self.anchor[None])[0]

    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.quadratic.cost

    @property
    def skewed(self) -> range:  # type: ignore[override]
        return range(len(self.scales.positions))

    @cached_property
    def span(self) -> slice:
        return self.scales.regression.spans[self.scales.channel]

    @cached_property
    def _slopes_prior(self) -> tuple[Array, Array]:
        root, pattern = self.prior.root[:, self.span], self.quadratic.layout.pattern
        shortfall, own = self.prior.target - self.prior.root @ self.anchor, pattern.first < len(root.T)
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
        return (anchor + self.chance) / (own + self.chance) / self.stretch(theta) ** 2

    def stretch(self, theta: Array) -> Array:
        return self.scales.attenuation(theta) / self.scales.attenuation(self.anchor[None])

    def origin(self, theta: Array) -> Array:
        """What β is measured from."""
        return self._padded(np.outer(self.stretch(theta), self.anchor[self.span]))

    def _penalised(self, theta: Array) -> Array:
        """The slopes' prior precision, with what the scales give to bends and effects."""
        regression, start = self.scales.regression, self.span.stop - self.span.start
        precision, own = np.tile(self._slopes_prior[0], len(theta)), np.arange(start)
        place = self.quadratic.layout.pattern.place
        precision[place(own, own)] += self.prior.penalties(theta)[:, self.span].T
        for which in self.scales.beside:
            term, inverse = regression.terms[which], regression.inverse_root(theta, which)
            own = start + np.arange(term.columns * term.blocks).reshape(term.columns, -1)
            precision[place(own[:, None], own)] = np.einsum("nka,nkb->abn", inverse, inverse)[:, :, None]
            start += own.size
        return precision

    def standardised(self, theta: Array) -> Standardised:
        root, xy, zy = self.scales.root(theta), self.xy, self.zy
        precision, shift = self._slopes_prior
        if penalised := self.prior.curves or self.scales.beside:
            precision = self._penalised(theta)
        if len(xy) not in (1, len(theta)):  # several points for each chain
            xy, zy = (np.concatenate([part] * (len(theta) // len(part))) for part in (xy, zy))
        if self.scales.yes_no:
            stretch = self.stretch(theta)[:, None]
            xy, zy = xy * stretch, zy * stretch[..., None]
        normal = self.quadratic.given(root, self.sharpness(theta), xy, zy, (precision, shift))
        if self.scales.yes_no and self.scales.ridge and not penalised:
            # Along that ridge the stretched anchor is a far better guess than the quadratic's.
            return replace(normal, outer_mean=0 * normal.outer_mean)
        return normal

    def value(self, theta: Array) -> Array:
        theta = self.scales.written(theta, self.anchor[None])
        sharpness = self.sharpness(theta)
        total = (self.scales.rows * np.log(sharpness) - self.squares * sharpness) / 2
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
        theta[:, : regression.dimension] = self.scales.written(points, self.anchor[None])
        for part in draw_blocks(len(theta), self.cost):
            normal = self.standardised(theta[part])
            shocks = map(rng.standard_normal, (normal.outer_mean.shape, normal.mean.shape))
            slopes, v = normal.place(*shocks)
            theta[part, self.scales.slopes] += slopes
            if self.scales.which is not None:
                theta[part, regression.effect_spans[self.scales.which]] = normal.effects(v)
        return theta
