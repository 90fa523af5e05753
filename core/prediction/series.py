"""Rows of a series, past or future, with any predictors that they lack drawn as paths too."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array, Generator, stratified
from ..errors import InputError, quoted
from ..families.distribution import Distribution
from ..inference.series.fitted import Paths, SeriesDistribution
from ..inference.series.kalman import Timeline
from ..models.cases import Cases
from ..models.variables import take
from ..predictive import Mixture
from ..predictive.forecast import Forecast, Limited, OneShape
from ..predictive.totals import row_blocks

DRAWS, FEWEST_DRAWS, MOST_VALUES = 2000, 200, 4_000_000
NORMAL_DRAWS = 600  # of exact normals, which need fewer than draws of a path do
MOST_ROWS = 50_000
# Draws of one predictor at some of the rows, of shape (draws, rows).
Filler = Callable[[str, Array, int, Generator], Array]
Moments = tuple[Array, Array, Array]  # the settings, and the means and sds as (rows, draws)


@dataclass(frozen=True, eq=False)
class SeriesRows:
    fitted: SeriesDistribution
    cases: Cases
    periods: Array
    fill: Filler
    seed: int
    most_draws: int = DRAWS

    def __post_init__(self) -> None:
        if len(self.periods) > MOST_ROWS:
            raise InputError(f"A series gives at most {MOST_ROWS:,} values at once. Ask for fewer.")

    @cached_property
    def order(self) -> Array:
        """The rows that can be answered, earliest first."""
        rows = np.flatnonzero(self.cases.accepted & np.isfinite(self.periods))
        return rows[np.argsort(self.periods[rows], kind="stable")]

    @cached_property
    def timeline(self) -> Timeline:
        design = self._design(take(self.cases.values, self.order))
        return self.fitted.space.rows(self.periods[self.order], np.nan_to_num(design))

    def _design(self, values: dict[str, Array]) -> Array:
        return self.fitted.regression.designs[0].matrix(values, len(self.order))

    @property
    def _later(self) -> bool:
        return bool(self.periods[self.order[0]] >= self.fitted.space.term.last)

    @property
    def affordable(self) -> int:
        passed = len(self.order) + len(self.fitted.space.term.order) * (not self._later)
        return max(min(MOST_VALUES // passed, DRAWS, self.most_draws), FEWEST_DRAWS)

    def paths(self, count: int, rng: Generator) -> tuple[Paths, Array]:
        """And what the predictors add to each row."""
        paths = self.fitted.paths(self.timeline, count, rng)
        values = take(self.cases.values, self.order)
        for name, column in values.items():
            if (blank := np.isnan(column)).any():
                values[name] = np.tile(column, (count, 1))
                values[name][:, blank] = self.fill(name, self.order[blank], count, rng)
        return paths, (self._design(values)[..., 1:] @ paths.slopes.T[..., None])[..., 0].T

    def _drawn(self, count: int, rng: Generator) -> Moments:
        paths, added = self.paths(count, rng)
        return paths.chosen, paths.parts.sum(axis=0) + added, paths.noise

    def given(self, draws: Moments, places: Array, scores: Array) -> Distribution:
        """`scores` place each draw's noise, where a family adds its own on top."""
        (chosen, means, sds), space = draws, self.fitted.space
        mean, sd = means[places].T, sds[places].T
        size = self.cases.size[self.order[places]]
        mean = mean if space.normal else mean + sd * scores
        return space.given(self.fitted.scores, chosen, mean, sd, size)

    def _marginals(self) -> Moments:
        rng = np.random.default_rng(self.seed)
        if not self._later or self.cases.blank[self.order].any():
            return self._drawn(self.affordable, rng)
        enough = NORMAL_DRAWS if self.fitted.space.normal else DRAWS
        return self.fitted.ahead(self.timeline, min(self.affordable, enough), rng)

    def _sample(self, count: int, rng: Generator) -> Array:
        values, shape = np.full((count, len(self.periods)), np.nan), (count, len(self.order))
        if len(self.order):
            given = self.given(self._drawn(count, rng), np.arange(shape[1]), rng.normal(size=shape))
            values[:, self.order] = given.sample(rng, shape)
        return values

    def _crossing(self, line: float, side: int, times: slice) -> Array:
        with np.errstate(all="ignore"):
            return self.fitted.walk_crossing(self.periods, line, side, times, self.seed)

    @property
    def _plain_walk(self) -> bool:
        space = self.fitted.space
        onward = (np.diff(self.periods, prepend=space.term.last) > 0).all()
        bare = not (space.slope_names or np.isfinite(space.limits).any())
        return bool(space.term.walk and bare and onward and 0 < len(self.periods) <= 1000)

    def forecast(self, times: pd.Index) -> Forecast:
        space, cases, marginals = self.fitted.space, self.cases, cache(self._marginals)

        def build(places: Array) -> Mixture:
            count = len(marginals()[0])
            scores = special.ndtri(stratified(np.random.default_rng(self.seed), count, 1))
            kind = OneShape if self._plain_walk else Limited if space.normal else Mixture
            parts = self.given(marginals(), places, scores)
            finite_mean = space.family.mean_survives_mixing or self.fitted.known_scale
            return kind(parts, np.full(count, 1 / count), len(places), finite_mean)

        places = row_blocks(np.arange(len(self.order)), DRAWS)
        notes = {
            row: f"Averaged over the unseen {quoted(cases.unseen(row))}, given its other values."
            for row in np.flatnonzero(cases.blank).tolist()
        }
        untimed = np.flatnonzero(np.isnan(self.periods)).tolist()
        notes |= (
            dict.fromkeys(untimed, f"'{times.name}' is not a time. Fill it in.") | cases.refused
        )
        return Forecast(
            len(self.periods),
            [(self.order[block], partial(build, block)) for block in places],
            notes=notes,
            labels=space.problem.outcome.labels,
            times=times,
            draw_paths=self._sample,
            crossing=self._crossing if self._plain_walk else None,
        )
