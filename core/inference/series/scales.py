"""The prior of a series' scales, as a map from standard normal scores to its dynamics.

Sizes are multiples of σ, a period's typical surprise. Some parts are absent with a fair chance, so
averaging over the scores averages over models too. docs/forecasts.md has this as a table.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Array
from ...models.terms.clock import Clock
from ...priors import Beta, LogNormal, ScalarPrior
from .dynamics import CYCLE, DRIFT, LEVEL, MOVING, SLOPE, SWING, TURN, Dynamics

LEVEL_SHARE, TREND_CHANGE = "level_share", "trend_change"
RETURNING, TRENDLESS = 0.12, 0.12  # the chances of a level that is fixed, and of one with no trend
NO_CYCLE, NO_TURNING, NO_SEASON, NO_SHOCKS = 0.75, 0.5, 0.2, 0.5
DRIFT_SIZE, SEASON_CHANGE, TREND_MEMORY = 0.3, 0.18, 3.5
SCORES = ("kind", LEVEL_SHARE, TREND_CHANGE, "fading", "drift", "cycle", "damping", "length")
SEASON_SCORES = ("smoothness", "season change")


def default_priors(clock: Clock) -> dict[str, ScalarPrior]:
    """Those that a user can state. They follow the spacing, and never the values."""
    change = float(f"{0.55 * clock.per_year**-0.7:.2g}")
    return {LEVEL_SHARE: Beta(0.6, 0.4), TREND_CHANGE: LogNormal(change, np.log(3).item())}


def score_names(clock: Clock) -> list[str]:
    seasons = [season.name for season in clock.seasons]
    return [*SCORES, *seasons, *(SEASON_SCORES if seasons else ())]


def unless(chance: float, score: Array) -> tuple[Array, Array]:
    """Whether a part is there that is absent with this chance, and a uniform number if it is."""
    rest = (special.ndtr(score) - chance) / (1 - chance)
    return rest > 0, rest.clip(1e-9, 1 - 1e-9)


def quantile(prior: ScalarPrior, score: Array) -> Array:
    return prior.quantile(special.ndtr(score).clip(1e-12, 1 - 1e-12))


@dataclass(frozen=True, eq=False)
class Scales:
    clock: Clock
    prior: Mapping[str, ScalarPrior]
    span: float  # periods that the values cover
    slopes: int

    def dynamics(self, scores: Mapping[str, Array]) -> Dynamics:
        """With nothing yet for the first level, the slopes and the shocks."""
        kind, per_year = special.ndtr(scores["kind"]), self.clock.per_year
        drifts, trends = kind > RETURNING, kind > RETURNING + TRENDLESS
        lasting = special.expit(quantile(self.prior[LEVEL_SHARE], scores[LEVEL_SHARE]))
        cycles, size = unless(NO_CYCLE, scores["cycle"])
        cycle = cycles * size
        level = lasting * (1 - cycle)
        turns, place = unless(NO_TURNING, scores["length"])
        length = 3 * max(self.span / 9, 2) ** place
        memory = np.where(turns, length, 3 * per_year**0.25) * np.exp(scores["damping"])
        wave_doubt, wave_wander = self._seasons(scores)
        doubt, wander = np.zeros((2, MOVING + len(wave_doubt) + self.slopes, len(kind)))
        doubt[SLOPE] = trends * np.exp(2 * quantile(self.prior[TREND_CHANGE], scores[TREND_CHANGE]))
        doubt[DRIFT] = trends * (DRIFT_SIZE * np.exp(scores["drift"])) ** 2 / per_year
        doubt[CYCLE] = doubt[TURN] = cycle / -np.expm1(-2 / memory)
        # Where the level is fixed, what would have lasted returns to it by degrees.
        returning = 3 * per_year**0.25 * np.exp(scores["fading"])
        wander[LEVEL], doubt[SWING] = drifts * level, ~drifts * level / -np.expm1(-2 / returning)
        waves = slice(MOVING, MOVING + len(wave_doubt))
        doubt[waves], wander[waves] = wave_doubt, wave_wander
        fading = TREND_MEMORY * per_year**0.25 * np.exp(scores["fading"])
        noise, frequency = np.maximum(1 - level - cycle, 1e-6), turns * 2 * np.pi / length
        memories = fading, returning, memory
        return Dynamics(noise, 0 * doubt, doubt, wander, *memories, frequency, 0 * kind)

    def _seasons(self, scores: Mapping[str, Array]) -> tuple[Array, Array]:
        """Each wave's variance, and how much a period adds to it. Quicker waves are smaller."""
        doubt = wander = np.zeros((0, len(scores["kind"])))
        for season in self.clock.seasons:
            present, size = unless(NO_SEASON, scores[season.name])
            harmonics = np.array([harmonic for harmonic, _ in season.waves], dtype=float)
            shares = harmonics[:, None] ** (-3 * special.ndtr(scores["smoothness"]))
            shares *= 2 * present / shares.sum(axis=0)
            doubt = np.vstack([doubt, shares * np.exp(2 * (0.3 + 1.4 * special.ndtri(size)))])
            change = (SEASON_CHANGE * np.exp(scores["season change"])) ** 2 / season.length
            wander = np.vstack([wander, shares * change])
        return doubt, wander


def random_walk(slopes: int) -> Dynamics:
    doubt, wander = np.zeros((2, MOVING + slopes, 1))
    wander[LEVEL], one = 1, np.ones(1)
    return Dynamics(1e-10 * one, 0 * doubt, doubt, wander, one, one, one, 0 * one, 0 * one)
