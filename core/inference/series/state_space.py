"""A problem and its prior as a state-space model, for any settings of the scales."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from ...arrays import Array, Numbers
from ...families import Family, Gaussian, LogGaussian
from ...families.distribution import Distribution
from ...families.powered import Powered, box_cox
from ...models.defaults import WEAK_SD, weak_coefficients
from ...models.least_squares import resistant_fit
from ...models.problem import Problem
from ...models.terms.series import NORMAL_FAMILIES, SeriesTerm
from ...priors import InverseChiSquared, LogNormal, Prior, Reference
from .dynamics import DRIFT, LEVEL, MOVING, Dynamics, loadings
from .kalman import Timeline
from .observers import FamilyObserver, NormalObserver, Observer
from .scales import NO_SHOCKS, Scales, quantile, random_walk, score_names, unless

FLAT = 1e7  # a variance that stands for no knowledge at all
CAUTION = 1.6  # a short series tends to look calmer than it turns out to be
POWERS = {1.0: 0.5, 0.5: 0.38, 0.0: 0.12}  # with their prior chances


@dataclass(frozen=True, eq=False)
class StateSpace:
    """A normal outcome is filtered as its distance from its median, in typical surprises."""

    problem: Problem
    prior: Prior

    @property
    def term(self) -> SeriesTerm:
        assert self.problem.series
        return self.problem.series

    @property
    def family(self) -> type[Family]:
        return self.problem.regression.family

    @property
    def normal(self) -> bool:
        return self.family.name in NORMAL_FAMILIES

    @property
    def stated(self) -> Mapping[str, Any]:
        return self.prior if isinstance(self.prior, Mapping) else {}

    @cached_property
    def timeline(self) -> Timeline:
        order = self.term.order
        return self.rows(self.term.periods[order], self.problem.rows.matrices[0][order])

    def rows(self, periods: Array, design: Array) -> Timeline:
        """The level takes the place of the design's intercept."""
        seen = loadings(np.hstack([self.term.waves(periods), design[:, 1:]]))
        return Timeline(periods, seen, np.arange(len(periods)))

    @property
    def waves(self) -> int:
        return sum(len(season.waves) for season in self.term.clock.seasons)

    @property
    def slope_names(self) -> list[str]:
        return self.problem.regression.names[1 : self.problem.regression.coefficients]

    @cached_property
    def values(self) -> Array:
        return self.problem.outcome.lower[self.term.order]

    @cached_property
    def powers(self) -> Array:
        """With slopes there is one scale only, so that they keep their meaning."""
        if self.family is LogGaussian:
            return np.zeros(1)
        free = self.family is Gaussian and not (self.term.walk or self.slope_names)
        return np.array(list(POWERS) if free and self.values.min() > 0 else [1.0])

    @cached_property
    def middle(self) -> float:
        return float(np.median(self.values))

    @cached_property
    def surprise(self) -> float:
        """A first guess at σ, on the scale of the linear predictor."""
        return self._typical_change(self.problem.rough_eta[self.term.order])

    def _typical_change(self, eta: Array) -> float:
        """Beyond what a drift, the seasons and the slopes explain."""
        changes, columns = np.diff(eta), np.diff(self.timeline.loadings[:, MOVING:], axis=0)
        if len(changes) > 2 * columns.shape[1] + 4:
            columns = np.column_stack([np.ones(len(changes)), columns])
            changes = changes - columns @ resistant_fit(columns, changes)[0]
        size = np.abs(eta).max() or 1.0
        usual = 0 if self.tied else 1.48 * np.median(np.abs(changes))
        guesses = usual, changes.std(), 0.01 * eta.std(), 0.01 * size
        return next(float(guess) for guess in guesses if guess > 1e-10 * size)

    @cached_property
    def _guesses(self) -> Array:
        """At σ on the filter's scale, under each of the powers."""
        if len(self.powers) == 1 or not np.ptp(self.values):
            return np.ones(len(self.powers))
        return np.array([self._typical_change(column) for column in self.scaled.T])

    @cached_property
    def tied(self) -> bool:
        """Where many values are one, as on dry days, all the others would pass for outliers."""
        commonest = np.unique(self.values, return_counts=True)[1].max()
        return bool(max(commonest - 1, (np.diff(self.values) == 0).sum()) > len(self.values) / 4)

    @property
    def unit(self) -> float:
        """Of the filter's scale, in the linear predictor's."""
        return self.surprise if self.normal else 1.0

    @property
    def limits(self) -> tuple[float, float]:
        """The stated ones, and zero if no value lies below it."""
        name = self.problem.model.formula.outcome
        lower = 0.0 if self.values.min() >= 0 and not self.term.walk else -np.inf
        upper = np.inf
        for bound in (b for b in self.problem.model.bounds if (b.column, b.row) == (name, None)):
            lower = lower if bound.lower is None else bound.lower
            upper = upper if bound.upper is None else bound.upper
        return lower, upper

    @property
    def _stretch(self) -> float:
        """Of the filter's scale, in the outcome's units near its median."""
        return self.unit * (self.middle if self.family is LogGaussian else 1)

    @cached_property
    def scaled(self) -> Array:
        return self.placed(self.values[:, None])

    def placed(self, values: Numbers) -> Array:
        """On the filter's scale, under each of the powers."""
        return box_cox(values, self.powers, self.middle) / self._stretch

    @property
    def score_names(self) -> list[str]:
        if self.term.walk:
            return []
        own = ["shocks", "power"][: 1 + (len(self.powers) > 1)]
        if not self.normal:
            own = ["sigma", *(extra.name for extra in self.family.extras)]
        return [*score_names(self.term.clock), *own]

    def scale_of(self, scores: Mapping[str, Array], count: int) -> Array:
        """Which of the powers each setting has."""
        if "power" not in scores:
            return np.zeros(count, dtype=int)
        return np.searchsorted(np.cumsum(list(POWERS.values()))[:-1], special.ndtr(scores["power"]))

    def extras(self, scores: Mapping[str, Array]) -> list[Array]:
        return [
            quantile(self.stated.get(extra.name, extra.prior), scores[extra.name])
            for extra in self.family.extras
        ]

    def sigma(self, scores: Mapping[str, Array]) -> Array:
        """Where it is not integrated out."""
        weak = LogNormal(min(self.surprise / 2, 0.1), 1.5)
        return np.exp(quantile(self.stated.get("sigma", weak), scores["sigma"]))

    def observer(self, scores: Mapping[str, Array]) -> Observer:
        """A fresh one, which has seen no value."""
        slopes = len(self.slope_names)
        if self.term.walk:
            return self._normal(random_walk(slopes), scores)
        span = float(np.ptp(self.timeline.periods))
        dynamics = Scales(self.term.clock, self.stated, span, slopes).dynamics(scores)
        if self.normal:
            shocks, size = unless(NO_SHOCKS * (not self.family.heavy_tailed), scores["shocks"])
            rate = (shocks & (not self.tied)) * special.expit(special.ndtri(size) - 3.7)
            return self._normal(replace(dynamics, shock_rate=rate), scores)
        variance = self.sigma(scores) ** 2
        scaled = {name: getattr(dynamics, name) * variance for name in ("noise", "doubt", "wander")}
        dynamics, order = replace(dynamics, **scaled), self.term.order
        rough, size = self.problem.rough_eta[order], self.problem.outcome.size[order]
        dynamics.start[LEVEL], dynamics.doubt[LEVEL] = rough[:12].mean(), WEAK_SD**2
        self._start_slopes(dynamics, 1)
        return FamilyObserver(dynamics, self.family, self.values, size, rough, self.extras(scores))

    def _normal(self, dynamics: Dynamics, scores: Mapping[str, Array]) -> Observer:
        """The priors of the slopes and the drift hold at σ's guess, and grow in step with it."""
        count, reference = len(dynamics.noise), isinstance(self.prior, Reference)
        guess = self.stated.get("sigma", InverseChiSquared(self.surprise, 1))
        df, scale = 0.0 if reference else guess.df, self.scale_of(scores, count)
        dynamics.start[LEVEL], dynamics.doubt[LEVEL] = self.scaled[0, scale], FLAT
        self._start_slopes(dynamics, guess.scale)
        if drift := self.stated.get("drift"):
            dynamics.start[DRIFT] = drift.mean / self.unit
            dynamics.doubt[DRIFT] = (drift.sd / guess.scale) ** 2
        if reference:
            dynamics.doubt[DRIFT] = FLAT
        squares = np.full(count, df * (guess.scale / self.unit) ** 2)
        if "sigma" not in self.stated:
            squares *= (CAUTION * self._guesses[scale]) ** 2
        jacobians = np.zeros(self.scaled.shape)
        if len(self.powers) > 1:
            jacobians = np.log(self.values / self.middle)[:, None] * (self.powers - 1)
        return NormalObserver(dynamics, self.scaled, jacobians, scale, squares, df, 1 + reference)

    def _start_slopes(self, dynamics: Dynamics, sigma: float) -> None:
        spreads = self.problem.regression.designs[0].scale[1:]
        for entry, name in enumerate(self.slope_names):
            prior, place = self._slope_priors[name], MOVING + self.waves + entry
            dynamics.start[place] = prior.mean * spreads[entry] / self.unit
            dynamics.doubt[place] = min((prior.sd * spreads[entry] / sigma) ** 2, FLAT)

    @cached_property
    def _slope_priors(self) -> Mapping[str, Any]:
        return {**weak_coefficients(self.problem), **self.stated}

    def given(
        self, scores: Mapping[str, Array], chosen: Array, mean: Array, sd: Array, size: Array
    ) -> Distribution:
        """Of the outcome, from draws by rows of the filter's scale.

        Outside the normal families `mean` is a draw of the linear predictor, noise and all.
        """
        if not self.normal:
            return self.family.at([mean, *(e[chosen, None] for e in self.extras(scores))], size)
        power = self.powers[self.scale_of(scores, chosen.max() + 1)[chosen], None]
        return Powered(mean * self._stretch, sd * self._stretch, power, self.middle, *self.limits)
