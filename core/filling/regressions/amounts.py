"""Measurements and amounts: a linear model on a scale that is learnt with it.

The scale is a rising broken line, chosen by maximum likelihood, so it can act as a log, a root or a
logit. Past the seen values it goes on straight: nothing explodes, and no ceiling is needed. The
spread has terms of its own, and the errors keep the shape that they were seen to have.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array, Generator, Numbers
from ...models.joint.column import centre_and_spread
from .regression import AmountFit, ColumnRegression, Unseen
from .shrinkage import prior_precisions, term_units
from .terms import Search

MOST_SEGMENTS, ROWS_A_SEGMENT = 10, 14
MOST_STRETCH = 2.5  # of a segment, beside its length as it is or in normal scores
MOST_SPREAD_TERMS, WIDEST = 4, 1.5  # the scale's own standard deviation is 1
OPTIMISM = 2  # degrees of freedom that a term costs for having been chosen
SHAPE_PRIOR = 60  # the normal shape of the errors is worth so many rows


@dataclass(frozen=True, eq=False)
class BrokenLine:
    x: Array
    y: Array

    @classmethod
    def through(cls, x: Array, y: Array) -> Self:
        """It goes on beyond both ends, along its last segments but no less steeply than overall."""
        slopes = np.maximum((np.diff(y) / np.diff(x))[[0, -1]], np.ptp(y) / np.ptp(x))
        far = 1e5 * np.ptp(x) * np.array([-1, 1])
        ends = x[[0, -1]] + far, y[[0, -1]] + far * slopes
        return cls(*(np.r_[end[0], v, end[1]] for v, end in zip((x, y), ends, strict=True)))

    def at(self, x: Array) -> Array:
        return np.interp(x, self.x, self.y)

    def inverse(self, y: Array) -> Array:
        return np.interp(y, self.y, self.x)


@dataclass(frozen=True, eq=False)
class Spread:
    """The log of a row's spread: a regression on some of its terms and on its own prediction."""

    terms: list[int]
    slopes: Array
    reach: tuple[float, float] = (0, 0)  # of those logs, among the rows that were seen

    def at(self, design: Array, eta: Array) -> Array:
        if not self.terms:
            return np.ones(1)
        logs = self.slopes[0] + self.slopes[1:] @ _spread_terms(design, eta, self.terms)
        return np.exp(logs.clip(*self.reach))

    def refitted(self, design: Array, eta: Array, errors: Array) -> "Spread":
        """By Fisher scoring for the mean size of the errors, which outliers sway little."""
        if not self.terms:
            return self
        terms = np.vstack([design[0], _spread_terms(design, eta, self.terms)])
        sizes, slopes = np.abs(errors) / np.abs(errors).mean(), self.slopes
        solver = np.linalg.solve(terms @ terms.T + 1e-6 * np.eye(len(terms)), terms)
        for _ in range(2 if slopes.any() else 6):
            slopes = slopes + solver @ np.minimum(sizes * np.exp(-slopes @ terms) - 1, 6)
        logs = np.sort(slopes @ terms)
        return Spread(self.terms, slopes, (logs[len(logs) // 20], logs[-1 - len(logs) // 100]))


def _spread_terms(design: Array, eta: Array, which: list[int]) -> Array:
    own = eta, np.abs(eta), np.maximum(eta - 1, 0), np.minimum(eta + 1, 0)
    return np.stack([own[j] if j < 0 else design[..., j, :] for j in which], axis=-2)


@dataclass(frozen=True, eq=False)
class TransformedFit(AmountFit):
    scale: BrokenLine
    slopes: Array
    root: Array  # of their covariance, over σ²
    straight: Array  # the slopes of the main effects alone
    reach: tuple[float, float]  # of the predictions for the rows that were seen
    sigma: float
    freedom: float
    spread: Spread
    shape: BrokenLine  # from a standard normal value to an error

    def _parameters(self, copies: int, rng: Generator) -> tuple[Array, Array]:
        sigma = self.sigma * np.sqrt(self.freedom / rng.chisquare(self.freedom, (copies, 1)))
        shocks = rng.standard_normal((copies, len(self.root)))
        return self.slopes + sigma * (shocks @ self.root), sigma

    def _given(
        self, design: Array, slopes: Array, sigma: Array, widening: Numbers
    ) -> tuple[Array, Array]:
        """Each cell's mean and standard deviation, on the learnt scale."""
        eta = (slopes[:, None] @ design)[..., 0, :]
        # Bends and pairs say nothing beyond the data, so only a straight line can lead there.
        line = self.straight @ design[..., : len(self.straight), :]
        eta = eta.clip(np.minimum(self.reach[0], line), np.maximum(self.reach[1], line))
        sd = sigma * self.spread.at(design, eta) * widening
        return eta, np.minimum(sd, np.maximum(sigma, WIDEST))

    def likelihood(self, values: Array, copies: int, rng: Generator) -> Callable[[Array], Array]:
        """The log density of these values as a function of their design, under one draw a copy."""
        parameters, y = self._parameters(copies, rng), self.scale.at(values)

        def of(design: Array) -> Array:
            eta, sd = self._given(design, *parameters, 1.0)
            return -0.5 * self.shape.inverse((y - eta) / sd) ** 2 - np.log(sd)

        return of

    def draw(self, design: Array, shocks: Array, cells: Unseen, rng: Generator) -> Array:
        eta, sd = self._given(design, *self._parameters(len(design), rng), cells.widening)
        values = self.scale.inverse(eta + sd * self.shape.at(shocks))
        if (outside := (values < cells.lower) | (values > cells.upper)).any():
            eta, sd, *ends = (
                np.broadcast_to(part, values.shape)[outside]
                for part in (eta, sd, cells.lower, cells.upper)
            )
            low, high = self.shape.inverse((self.scale.at(np.array(ends)) - eta) / sd)
            inside = self.scale.inverse(eta + sd * self.shape.at(_normal_between(low, high, rng)))
            values[outside] = inside.clip(*ends)
        return values

    @property
    def description(self) -> str:
        kind = "a measurement" if len(self.scale.x) == 4 else "a skewed or bounded amount"
        return kind + " whose spread changes" * bool(self.spread.terms)


def _normal_between(low: Array, high: Array, rng: Generator) -> Array:
    """Worked in the lower tail, where the cdf keeps its digits."""
    side = np.where(low + high > 0, -1, 1)
    return side * special.ndtri(rng.uniform(*np.sort(special.ndtr(side * [low, high]), axis=0)))


class Amounts(ColumnRegression[AmountFit]):
    def __init__(self, values: Array) -> None:
        self.values, self.weights = values, np.ones(len(values))
        centre, spread = centre_and_spread(values)
        self.line = BrokenLine.through(centre + spread * np.arange(2.0), np.arange(2.0))
        self.scale, self.y = self.line, self.line.at(values)

    def working(self, design: Array) -> tuple[Array, Array, Array]:
        return self.y[None], self.y[None] - _least_squares(design, self.y[None]), self.weights

    def tune(self, design: Array, widening: Array) -> None:
        self.widening, self.scale = widening, self._likeliest_scale(design / widening, widening)
        self.y = self.scale.at(self.values)
        eta = _least_squares(design / widening, self.y[None] / widening)[0] * widening
        errors, terms = (self.y - eta) / widening, [-4, -3, -2, -1, *range(1, len(design))]
        search = Search(design[:1], np.abs(errors)[None] ** 0.5, np.ones(len(eta)))
        chosen = search.add(_spread_terms(design, eta, terms), MOST_SPREAD_TERMS)
        self.spread = Spread([terms[j] for j in chosen], np.zeros(len(chosen) + 1))
        self._weigh(design, eta)
        weighted, spare = design * self.weights, max(len(eta) - len(design), 1)
        noise = max(self.weights @ (self.y - eta) ** 2 / spare, 1e-12)
        information, pull = weighted @ design.T, weighted @ self.y / math.sqrt(noise)
        self.precisions = prior_precisions(information, pull, term_units(design)[None], 1e4)

    def _weigh(self, design: Array, eta: Array) -> None:
        self.spread = self.spread.refitted(design, eta, (self.y - eta) / self.widening)
        self.weights = (self.spread.at(design, eta) * self.widening) ** -2.0

    def _likeliest_scale(self, design: Array, widening: Array) -> BrokenLine:
        """The slopes a minimise aᵀMa / 2 − Σ rows × log a, where M is what the design leaves."""
        rows, ordered = len(self.values), np.sort(self.values)
        segments = min(MOST_SEGMENTS, (rows - len(design)) // ROWS_A_SEGMENT)
        edge = special.ndtri(min(max(8 / rows, 0.02), 0.5))
        places = special.ndtr(np.linspace(edge, -edge, max(segments - 1, 0)))
        knots = np.unique([ordered[0], *ordered[(places * rows).astype(int)], ordered[-1]])
        if segments < 3 or len(knots) < 3:
            return self.line
        outer = [*_far_knots(ordered, knots[-2]), *-_far_knots(-ordered[::-1], -knots[1])]
        widths = np.diff(knots := np.unique([*knots, *outer]))
        parts = ((self.values - knots[:-1, None]) / widths[:, None]).clip(0, 1)
        left = parts / widening - _least_squares(design, parts / widening)
        # A value on a knot counts for both of its segments.
        below = sum(np.searchsorted(ordered, knots[1:-1], side) for side in ("left", "right")) / 2
        counts, products = np.diff(np.r_[0, below, rows]), left @ left.T
        products += 1e-14 * rows * np.eye(len(widths))

        def score(rises: Array) -> float:
            return float(counts @ np.log(rises) - rows / 2 * np.log(rises @ products @ rises))

        rises = max(widths, counts, key=score)
        rises = rises * math.sqrt(rows / (rises @ products @ rises))
        for _ in range(8):
            step = np.linalg.solve(
                products + np.diag(counts / rises**2), counts / rises - products @ rises
            )
            rises = rises + step / max(1, -1.25 * (step / rises).min())
        even = np.diff(special.ndtri((np.r_[0, below, rows] + 0.5) / (rows + 1)))
        usual = np.maximum(*(one * np.median(rises / one) for one in (even, widths)))
        rises = np.minimum(rises, MOST_STRETCH * usual)
        if score(rises) - score(widths) < 3 + len(widths):
            return self.line
        centre, spread = centre_and_spread(rises @ parts)
        return BrokenLine.through(knots, (np.r_[0, np.cumsum(rises)] - centre) / spread)

    def fit(self, design: Array, main: int) -> AmountFit:
        weighted, rows = design * self.weights, len(self.y)
        precision = weighted @ design.T + np.diag(self.precisions)
        root = np.linalg.inv(np.linalg.cholesky(precision + 1e-12 * np.diag(precision.diagonal())))
        slopes = (root @ (weighted @ self.y)) @ root
        self._weigh(design, eta := slopes @ design)
        errors = (self.y - eta) * np.sqrt(self.weights)
        spare = max(rows - len(design) + (root**2).sum(axis=0) @ self.precisions, 0.5)
        # What was searched for fits these rows better than it will fit the blanks.
        searched = len(design) - main + len(self.spread.terms) + len(self.scale.x) / 2 - 2
        spare = max(spare - OPTIMISM * searched, spare / 2)
        # Two more degrees of freedom give the variance a mean, however few the rows.
        variance, freedom = max(float(errors @ errors) / spare, 1e-20), spare + 2
        shape = _shape(errors / math.sqrt(errors @ errors / rows + 1e-300))
        straight = (
            np.linalg.solve(precision[:main, :main], weighted[:main] @ self.y)
            if main < len(design)
            else slopes
        )
        reach = (eta.min(), eta.max()) if main < len(design) else (-np.inf, np.inf)
        return TransformedFit(
            self.scale,
            slopes,
            root,
            straight,
            reach,
            math.sqrt(variance),
            freedom,
            self.spread,
            shape,
        )


def _far_knots(ordered: Array, last: float) -> Array:
    """More of them beyond the `last`, while a few far-out values make up most of the distance."""
    beyond = ordered[ordered > last]
    if (
        len(beyond) < 2
        or (middle := beyond[(len(beyond) - 1) // 2]) - last > (beyond[-1] - last) / 5
    ):
        return np.empty(0)
    return np.r_[middle, _far_knots(beyond, middle)]


def _least_squares(design: Array, responses: Array) -> Array:
    """The fitted values."""
    gram = design @ design.T
    gram += np.diag(1e-11 * gram.diagonal() + 1e-12)
    return np.linalg.solve(gram, design @ responses.T).T @ design


def _shape(errors: Array) -> BrokenLine:
    rows = len(errors)
    grid = np.linspace(-1, 1, 15) * -special.ndtri(min(2 / rows, 0.3))
    seen = np.interp(special.ndtr(grid) * rows - 0.5, np.arange(rows), np.sort(errors))
    blend = (rows * seen + SHAPE_PRIOR * grid) / (rows + SHAPE_PRIOR)
    return BrokenLine.through(*(np.r_[v[0] - 1, v, v[-1] + 1] for v in (grid, blend)))
