"""The posterior of a series: a few weighted settings of its scales, each with its last state."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NoReturn, Self

import numpy as np
from scipy import special

from ...arrays import Array, Generator
from ...errors import InputError
from ...models.problem import Problem
from ...models.terms.series import NOT_FOR_A_SERIES
from ...priors import Prior
from ..parameters import ParameterDistribution
from .dynamics import DRIFT, LEVEL, MOVING, Dynamics
from .kalman import State, Timeline, continued, filtered, smoothed
from .observers import NormalObserver, Observer, coming_shocks
from .state_space import StateSpace
from .weighing import effective, thinned, weighed

MOST_SETTINGS, FEWEST_SETTINGS, MOST_GAINS = 100, 8, 10_000_000
BRIDGES = 6000
ENOUGH = (150, 600), (80, 30)  # rows, and the effective settings that they take
LEARNING_ROWS, LEARNING_ENTRIES = (700, 3000), 1_000_000


@dataclass(frozen=True, eq=False)
class Paths:
    """Draws of some rows, on the scale that the filter works on. The last axis is the draws."""

    chosen: Array  # each draw's setting
    parts: Array  # the level, the cycle and the seasons, for each row
    slopes: Array
    noise: Array  # the standard deviation of each row about its parts


@dataclass(frozen=True, eq=False)
class SeriesDistribution(ParameterDistribution):
    space: StateSpace
    scores: Mapping[str, Array]
    weights: Array
    state: State
    observer: Observer
    effective_size: float = np.inf
    learnt_from: int = 0  # the latest rows, if the scales were not learnt from all
    known_scale: bool = False

    @classmethod
    def after(cls, problem: Problem, prior: Prior, rng: Generator) -> Self:
        space = StateSpace(problem, prior)
        rows, entries = space.timeline.loadings.shape
        scores, weights, size, latest = dict[str, Array](), np.ones(1), np.inf, rows
        if names := space.score_names:
            latest = int(np.clip(LEARNING_ENTRIES // entries**2, *LEARNING_ROWS))

            def log_likelihood(tried: Array) -> Array:
                observer = space.observer(dict(zip(names, tried.T, strict=True)))
                filtered(observer.dynamics, space.timeline.last(latest), observer)
                return observer.log_likelihood

            # The longer the series, the less its plausible settings differ.
            enough = np.interp(rows, *ENOUGH)
            tried, weights = weighed(log_likelihood, len(names), float(enough), rng)
            most = int(np.clip(MOST_GAINS // (rows * entries), FEWEST_SETTINGS, MOST_SETTINGS))
            kept, copies = np.unique(thinned(weights, most), return_counts=True)
            scores = dict(zip(names, tried[kept].T, strict=True))
            size, weights = min(effective(weights), most), copies / most
        observer = space.observer(scores)
        state = filtered(observer.dynamics, space.timeline, observer)
        learnt_from = latest * (latest < rows)
        return cls(problem.regression, space, scores, weights, state, observer, size, learnt_from)

    @property
    def exact(self) -> bool:  # type: ignore[override]
        return not self.scores

    @property
    def method(self) -> str:
        if self.exact:
            return "exact (random walk with drift)"
        how = "a Kalman filter" if self.space.normal else "assumed-density filtering"
        return f"importance sampling, with the series' states integrated out by {how}"

    @property
    def dynamics(self) -> Dynamics:
        return self.observer.dynamics

    def draw(self, count: int, rng: Generator) -> Array:
        self.refuse()

    def refuse(self) -> NoReturn:
        raise InputError(NOT_FOR_A_SERIES)

    @cached_property
    def plug_in(self) -> Self:
        """As if the likeliest scales, the drift and the slopes were known."""
        best, covariance = self.weights.argmax(), self.state.covariance.copy()
        for entry in (DRIFT, *range(MOVING + self.space.waves, len(covariance))):
            shared = covariance[entry] / np.sqrt(np.maximum(covariance[entry, entry], 1e-300))
            covariance -= shared[:, None] * shared
        weights, state = np.eye(len(self.weights))[best], State(self.state.mean, covariance)
        return replace(self, weights=weights, state=state, known_scale=True)

    def settings(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """For each draw, a setting and σ. Both are spread evenly, in random order."""
        chosen = rng.permutation(thinned(self.weights, count))
        if not isinstance(seen := self.observer, NormalObserver):
            return chosen, np.ones(count)
        order = rng.permutation(count)
        chi_squared = seen.df if self.known_scale else _even_chi_squared(seen.df, count)[order]
        return chosen, np.sqrt(seen.squares[chosen] / chi_squared)

    def last_states(self, chosen: Array, scale: Array, rng: Generator) -> Array:
        return self.state.mean[:, chosen] + scale * self.state.deviations(chosen, rng)

    def ahead(self, rows: Timeline, count: int, rng: Generator) -> tuple[Array, Array, Array]:
        """Each draw's setting, and the mean and the sd that it gives each of these later rows."""
        chosen, scale = self.settings(count, rng)
        gaps = np.diff(rows.periods, prepend=self.space.term.last)
        means, variances = self.state.ahead(self.dynamics, gaps, rows.loadings)
        lasting, passing = coming_shocks(self.observer, chosen, gaps, rng)
        variances = (variances + self.dynamics.noise)[:, chosen] + lasting.cumsum(axis=0) + passing
        return chosen, means[:, chosen], scale * np.sqrt(variances)

    def walk_crossing(self, periods: Array, line: float, side: int, at: slice, seed: int) -> Array:
        """For a plain walk: the chance of having passed the line, upwards if `side` is 1.

        Given a path's bridge, it has crossed if its average step is large enough, and that step is
        normal. So a rare crossing needs no more paths than a common one.
        """
        ahead = periods - self.space.term.last
        scale = self.settings(BRIDGES, np.random.default_rng([seed, 1]))[1]
        level, drift = self.state.mean[[LEVEL, DRIFT], 0]
        needed = np.multiply.outer(1 / ahead, side * (self.space.placed(line)[0] - level) / scale)
        needed -= _bridge_steps(tuple(ahead), seed)
        for time in range(1, len(needed)):
            np.minimum(needed[time], needed[time - 1], out=needed[time])
        sd = np.sqrt(max(self.state.covariance[DRIFT, DRIFT, 0], 0) + 1 / ahead[-1])
        return special.ndtr((side * drift / scale - needed[at]) / sd).mean(axis=1)

    def paths(self, rows: Timeline, count: int, rng: Generator) -> Paths:
        """The rows must be in time order. Those before the last value are seen from both sides."""
        space, (chosen, scale) = self.space, self.settings(count, rng)
        each, last = self.dynamics.take(chosen), space.term.last
        past = int(np.searchsorted(rows.periods, last))
        if past:
            timeline = space.timeline.asking(rows.periods[:past], rows.loadings[:past])
            observer = space.observer(self.scores)
            parts, state = smoothed(
                self.dynamics, timeline, observer, space.waves, chosen, scale, rng
            )
        else:
            parts, state = np.zeros((3, 0, count)), self.last_states(chosen, scale, rng)
        later = Timeline(rows.periods[past:] - last, rows.loadings[past:], rows.places[past:])
        parts = np.hstack([parts, continued(each, state, scale, later, space.waves, rng)])
        gaps = np.diff(np.maximum(rows.periods, last), prepend=last)
        lasting, passing = coming_shocks(self.observer, chosen, gaps, rng)
        parts[0] += scale * (np.sqrt(lasting) * rng.standard_normal(lasting.shape)).cumsum(axis=0)
        slopes = state[MOVING + space.waves :]
        return Paths(chosen, parts, slopes, scale * np.sqrt(each.noise + passing))


@lru_cache(maxsize=8)
def _even_chi_squared(df: float, count: int) -> Array:
    return special.chdtri(df, (np.arange(count) + 0.5) / count)


@lru_cache(maxsize=1)
def _bridge_steps(times: tuple[float, ...], seed: int) -> Array:
    """Brownian bridges that end at the last time: the average step of each, up to each time."""
    ahead, rng = np.array(times)[:, None], np.random.default_rng(seed)
    steps = np.sqrt(np.diff(ahead, axis=0, prepend=0)) * rng.normal(size=(len(ahead), BRIDGES))
    averages = steps.cumsum(axis=0) / ahead
    return averages - averages[-1]
