"""Forecasts from several past dates, each fitted afresh to what was known by then."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import special

from ...arrays import Array
from ...errors import InputError, check_level
from ...fitting import solve
from ...models.problem import prepare
from ...posterior import Posterior
from ...progress import step
from ...series import SeriesPosterior
from ..common import FEW_DRAWS, quietly
from ..wording import level_text, percent

FEWEST_KNOWN, MOST_ROWS_READ, ORIGINS = 5, 3000, (3, 10)
INDEPENDENT = 3  # about so many of the errors from one date count as independent


@dataclass(frozen=True, eq=False)
class SeriesBacktest:
    verdict: str
    passed: bool
    rows: pd.DataFrame  # origin, time, horizon, value, median, lower, upper, naive, inside
    horizons: pd.DataFrame  # horizon, forecasts, inside, error, naive_error
    notes: tuple[str, ...]


@quietly
def backtest_series(posterior: Posterior, horizon: int = 1, level: float = 0.95) -> SeriesBacktest:
    """Up to `horizon` periods ahead of each of some dates in the series' second half."""
    check_level(level)
    if not isinstance(posterior, SeriesPosterior):
        raise InputError("This model has no series. Use `backtest` for it.")
    if not isinstance(horizon, Integral) or horizon < 1:
        raise InputError(f"The horizon must be a whole number of periods from 1, not {horizon}.")
    term = posterior.term
    times = np.unique(term.periods[term.order])
    if len(times) < FEWEST_KNOWN + 2:
        raise InputError(
            f"A backtest needs values at {FEWEST_KNOWN + 2} times, and there are {len(times)}."
        )
    count = int(np.clip(MOST_ROWS_READ // len(term.order), *ORIGINS))
    last = len(times) - 1 - min(horizon, len(times) // 6 + 1)
    first = max(len(times) // 2, FEWEST_KNOWN - 1, last - count * max(horizon, 5))
    origins, found = times[np.unique(np.linspace(min(first, last), last, count).astype(int))], []
    for done, origin in enumerate(origins):
        with step("Forecasting from past dates", done / len(origins)):
            found.append(_from(posterior, origin, horizon, level))
    rows = pd.concat(found, ignore_index=True).dropna(subset=["median"])
    if rows.empty:
        raise InputError("No value lies within the horizon of a past date. Use a longer horizon.")
    errors = rows[["median", "naive"]].sub(rows["value"], axis=0).abs()
    scored = rows.assign(error=errors["median"], naive_error=errors["naive"]).groupby("horizon")
    horizons = scored[["inside", "error", "naive_error"]].mean()
    horizons.insert(0, "forecasts", scored.size())
    dates, inside, (ours, naive) = rows["origin"].nunique(), rows["inside"].mean(), errors.mean()
    worth = min(len(rows), INDEPENDENT * dates)
    passed = bool(special.bdtr(round(inside * worth), worth, level) > 0.01)
    against = "as large as that of"
    if abs(ours - naive) > 0.02 * naive > 0:
        against = (
            f"{percent(abs(ours / naive - 1))} {'less' if ours < naive else 'more'} than that of"
        )
    verdict = (
        f"Forecasting from {dates} past date{'s' * (dates > 1)}, the {level_text(level)} intervals "
        f"caught {percent(inside)} of {len(rows):,} later values"
        f"{'' if passed else ', which is too few'}. "
        f"The average error was {against} a naive forecast."
    )
    season = _season(posterior)
    notes = [
        "Each fit knows only the rows up to its date. The naive forecast repeats the "
        + (f"value of {season} {term.clock.unit}s before." if season else "last value."),
        "Forecasts from one date tend to miss together, so these figures are rough.",
    ]
    notes += ["The predictors' later values are taken as known."] * bool(posterior.problem.values)
    return SeriesBacktest(verdict, passed, rows, horizons.reset_index(), tuple(notes))


def _season(posterior: SeriesPosterior) -> int:
    """The length of the shortest one that the series probably has, or zero.

    It must have come round by the first date, or there would be no value to repeat.
    """
    chances, seen = posterior.chances(), np.unique(posterior.term.periods[posterior.term.order])
    known = seen[len(seen) // 2] - seen[0] + 1
    likely = (s for s in posterior.term.clock.seasons if chances[f"a {s.name} pattern"] > 0.5)
    return next((round(season.length) for season in likely if season.length <= known), 0)


def _from(posterior: SeriesPosterior, origin: float, horizon: int, level: float) -> pd.DataFrame:
    problem, term = posterior.problem, posterior.term
    seen = term.periods[term.order]
    known, later = (
        term.order[seen <= origin],
        term.order[(seen > origin) & (seen <= origin + horizon)],
    )
    past = prepare(problem.table.take(term.periods <= origin), problem.model)
    prior = None if posterior.prior_notes else posterior.prior  # a default that saw the values
    future = solve(past, prior, FEW_DRAWS, posterior.seed).forecast(problem.table.take(later))
    median, lower, upper = future.ppf(np.array([[1], [1 - level], [1 + level]]) / 2)
    values, ahead = problem.outcome.lower[later], term.periods[later] - origin
    return pd.DataFrame(
        {
            "origin": posterior.times[known[-1]],
            "time": posterior.times[later],
            "horizon": np.ceil(ahead - 1e-9).astype(int),
            "value": values,
            "median": median,
            "lower": lower,
            "upper": upper,
            "naive": _naive(posterior, known, origin, ahead) * problem.outcome.size[later],
            "inside": (lower <= values) & (values <= upper),
        }
    )


def _naive(posterior: SeriesPosterior, known: Array, origin: float, ahead: Array) -> Array:
    season, outcome = _season(posterior) or 1, posterior.problem.outcome.take(known)
    before = origin + ahead - season * np.ceil(ahead / season - 1e-9)
    rates = outcome.lower / outcome.size
    return np.interp(
        before if season > 1 else origin + 0 * ahead, posterior.term.periods[known], rates
    )
