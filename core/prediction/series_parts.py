"""What a fitted series is made of: its parts over time, its parameters, and its shape in words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array, Generator
from ..errors import check_level
from ..families.powered import Powered
from ..inference.series.dynamics import CYCLE, DRIFT, LEVEL, MOVING, SLOPE
from ..inference.series.fitted import SeriesDistribution
from ..inference.series.scales import LEVEL_SHARE, TREND_CHANGE, quantile
from .series import SeriesRows

PART_DRAWS = 400


def _typical(fitted: SeriesDistribution, chosen: Array, eta: Array, size: Array) -> Array:
    """In the outcome's units. Both it and `eta` are of shape (draws, rows)."""
    given = fitted.space.given(fitted.scores, chosen, eta, 0 * eta, size)
    return given.at_score(0) if isinstance(given, Powered) else given.mean()


def parts(rows: SeriesRows, times: pd.Index, level: float, positions: Array) -> pd.DataFrame:
    """Each part is what it adds to those before it, in the outcome's units."""
    fitted, order, rng = rows.fitted, rows.order, np.random.default_rng(rows.seed)
    tails = _tails(level)
    paths, added = rows.paths(min(PART_DRAWS, rows.affordable), rng)
    pieces = dict(zip(["trend", "cycle", "seasons"], paths.parts, strict=True), predictors=added)
    eta, before, tables, found = 0 * added, 0 * added.T, [], {}
    for name, piece in pieces.items():
        if name == "trend" or np.abs(piece).max() > 0:
            eta = eta + piece
            total = _typical(fitted, paths.chosen, eta.T, rows.cases.size[order])
            found[name], before = total - before, total
    outcome = fitted.space.problem.outcome.take(positions[order])
    found["noise"] = np.where(outcome.seen, outcome.lower, np.nan) - before
    for name, draws in found.items():
        median, lower, upper = np.quantile(draws, tails, axis=0)
        own = {"time": times[order], "median": median, "lower": lower, "upper": upper}
        tables.append(pd.DataFrame({"part": name, **own}))
    return pd.concat(tables, ignore_index=True)


@dataclass(frozen=True, eq=False)
class Trend:
    """Draws of the trend in the outcome's units, which other weights of the settings can reuse."""

    times: pd.Index
    values: Array  # (rows, draws), each row's from the least
    settings: Array  # that each value was drawn under
    weights: Array  # of the settings, when they were drawn

    @classmethod
    def of(cls, rows: SeriesRows, times: pd.Index) -> Self:
        fitted, order, rng = rows.fitted, rows.order, np.random.default_rng(rows.seed)
        paths = fitted.paths(rows.timeline, min(PART_DRAWS, rows.affordable), rng)
        values = _typical(fitted, paths.chosen, paths.parts[0].T, rows.cases.size[order]).T
        ranked = values.argsort(axis=1)
        return cls(times[order], np.sort(values, axis=1), paths.chosen[ranked], fitted.weights)

    def band(self, weights: Array, level: float, rows: slice) -> pd.DataFrame:
        each, tails = (weights / self.weights)[self.settings[rows]], _tails(level)
        below = (each.cumsum(axis=1) - each / 2) / each.sum(axis=1, keepdims=True)
        ends = [np.interp(tails, *row) for row in zip(below, self.values[rows], strict=True)]
        return pd.DataFrame(ends, self.times[rows], ["median", "lower", "upper"])


def _tails(level: float) -> list[float]:
    check_level(level)
    return [0.5, (1 - level) / 2, (1 + level) / 2]


def parameters(fitted: SeriesDistribution, count: int, rng: Generator) -> dict[str, Array]:
    """`sigma` and `trend` are on the scale of the linear predictor, at the latest level."""
    space, (chosen, scale) = fitted.space, fitted.settings(count, rng)
    state = fitted.last_states(chosen, scale, rng)
    to_user = fitted.regression.designs[0].to_user[1:, 1:]
    slopes = to_user @ state[MOVING + space.waves :] * space.unit
    found, unit = dict(zip(space.slope_names, slopes, strict=True)), np.full(count, space.unit)
    if space.term.walk:
        return found | {"drift": state[DRIFT] * unit, "sigma": scale * unit}
    if len(space.powers) > 1:
        latest = np.median(space.values[-12:]) / space.middle
        unit *= latest ** (1 - space.powers[space.scale_of(fitted.scores, count)[chosen]])
    found["trend"] = (state[SLOPE] + state[DRIFT]) * unit
    found["sigma"] = scale * unit if space.normal else space.sigma(fitted.scores)[chosen]
    for name, inverse in ((LEVEL_SHARE, special.expit), (TREND_CHANGE, np.exp)):
        found[name] = inverse(quantile(space.stated[name], fitted.scores[name]))[chosen]
    if not space.normal:
        for extra, free in zip(space.family.extras, space.extras(fitted.scores), strict=True):
            found[extra.name] = extra.link.inverse(free[chosen])
    return found


def chances(fitted: SeriesDistribution) -> dict[str, float]:
    """Of each thing that the model may or may not have."""
    each, space = fitted.dynamics, fitted.space
    power = space.powers[space.scale_of(fitted.scores, len(fitted.weights))]
    present = {
        "a level that drifts": each.wander[LEVEL] > 0,
        "a level that returns to a mean": each.wander[LEVEL] == 0,
        "a trend": each.doubt[DRIFT] > 0,
        "a cycle": (each.doubt[CYCLE] > 0) & (each.frequency > 0),
    }
    first = MOVING
    for season in space.term.clock.seasons:
        present[f"a {season.name} pattern"] = each.doubt[first] > 0
        first += len(season.waves)
    if space.normal:
        present["outliers or sudden shifts"] = each.shock_rate > 0
    if len(space.powers) > 1:
        present["changes that grow with the level"] = power < 1
    return {name: float(fitted.weights @ there) for name, there in present.items()}


def cycle_length(fitted: SeriesDistribution) -> float:
    """In periods: the median, among the settings that have a cycle."""
    each = fitted.dynamics
    turns = (each.doubt[CYCLE] > 0) & (each.frequency > 0)
    lengths, weights = 2 * np.pi / each.frequency[turns], fitted.weights[turns]
    return float(np.quantile(lengths, 0.5, weights=weights, method="inverted_cdf"))
