"""Predicts each row from those before it, as a forecaster would have had to."""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import InputError, check_level
from ...families.distribution import Distribution, Truncated
from ...inference.exact.conjugate import Conjugate
from ...posterior import Posterior
from ...predictive import Mixture
from ...progress import step
from ..common import (
    FEW_DRAWS,
    at_most,
    few_draws,
    known_rows,
    only_rows,
    quietly,
    randomness,
    refit,
    require_order,
)
from ..scores import Scores
from ..wording import BY_BLANKS, level_text, percent
from .blanks import blanks_explain

MOST_TESTED, FEWEST_TESTED = 500, 3
EXACT_FITS, SAMPLED_FITS, FITS_OF_MANY_ROWS = 250, 20, 10
MOST_ROWS_READ, MOST_SAMPLED_ROWS = 5_000_000, 3000
COLUMNS = ["median", "lower", "upper", "plug_in_median", "plug_in_lower", "plug_in_upper"]


@dataclass(frozen=True, eq=False)
class Backtest:
    verdict: str
    passed: bool
    rows: pd.DataFrame  # when, value, censored, missed, plug_in_missed, and COLUMNS
    methods: pd.DataFrame  # method, inside, log_score
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Forecasts:
    """Filled in for the tested rows, by the Bayesian method and by the plug-in."""

    tails: Array
    quantiles: Array  # (method, tail, row)
    scores: tuple[Scores, Scores]

    def record(self, method: int, rows: Array, mixture: Mixture, scores: Scores) -> None:
        self.quantiles[method][:, rows] = mixture.ppf(np.repeat(self.tails, len(rows), axis=1))
        self.scores[method].put(rows, scores)


@quietly
def backtest(
    posterior: Posterior, time: str | None = None, window: int | None = None, level: float = 0.95
) -> Backtest:
    """In the order of the `time` column, or the table's. `window` rows are kept, or all."""
    check_level(level)
    require_order(posterior, "A backtest of intervals")
    problem = posterior.problem
    fewest = int((~problem.regression.penalised).sum()) + 2
    if window is not None and (not isinstance(window, Integral) or window < 1):
        raise InputError(f"The window must be a whole number of rows from 1, not {window}.")
    order, when = in_time_order(posterior, time, known_rows(problem, fewest + FEWEST_TESTED))
    ends = np.searchsorted(when, when)  # rows of the same time do not see each other
    ready = np.flatnonzero(ends >= fewest)
    spaced, runs = _runs(ready, _most_fits(posterior, min(window or len(order), len(order))))
    complete = problem.complete[order[spaced]]
    tested, ends = spaced[complete], ends[spaced[complete]]
    starts = np.maximum(ends - (window or len(order)), 0)
    tails = np.array([[1], [1 - level], [1 + level]]) / 2
    blank = Scores.blank(len(tested)), Scores.blank(len(tested))
    found = Forecasts(tails, np.full((2, 3, len(tested)), np.nan), blank)
    notes = [f"{len(tested):,} rows from across the table are tested."] * (len(spaced) < len(ready))
    if not complete.all():
        notes.append("Rows with a blank predictor are learnt from, but not tested.")
    if len(tested):
        notes += _forecast(posterior, order, order[tested], (starts, ends), runs[complete], found)
    done = ~np.isnan(found.scores[0].log)
    if done.sum() < FEWEST_TESTED:
        raise InputError(
            "Too few rows have enough rows before them to fit the model. Use a longer window, "
            "fewer predictors or a proper prior."
        )
    if not done.all():
        notes.append(f"{(~done).sum():,} rows had too little before them to fit the model.")
    rows = _rows(posterior, time, order[tested][done], found.quantiles[..., done])
    scores = [one.take(done) for one in found.scores]
    if scores[0].stretch.any():
        notes.append("A count or a censored value that straddles an interval's end counts in part.")
    methods = pd.DataFrame(
        {
            "method": ["Bayesian", "plug-in"],
            "inside": [one.share_inside(level) for one in scores],
            "log_score": [one.log.sum() for one in scores],
        }
    )
    verdict, passed = _verdict(posterior, scores, order[spaced[~complete]], level, window)
    return Backtest(verdict, passed, rows, methods, tuple(notes))


def in_time_order(posterior: Posterior, time: str | None, positions: Array) -> tuple[Array, Array]:
    """Those of the rows that have a time, earliest first, and their times."""
    when = positions if time is None else posterior.problem.table.numbers(time)[positions]
    order = np.argsort(when, kind="stable")[: np.isfinite(when).sum()]
    return positions[order], when[order]


def _most_fits(posterior: Posterior, rows_each: int) -> int:
    if isinstance(posterior.distribution, Conjugate):
        return MOST_TESTED
    if not posterior.exact:
        return SAMPLED_FITS if rows_each <= MOST_TESTED else FITS_OF_MANY_ROWS
    return int(np.clip(MOST_ROWS_READ // rows_each, SAMPLED_FITS, EXACT_FITS))


def _runs(ready: Array, fits: int) -> tuple[Array, Array]:
    """The rows to test, and which fit serves each. A fit serves the rows straight after it."""
    if len(ready) <= MOST_TESTED:
        return ready, np.arange(len(ready)) * fits // max(len(ready), 1)
    length = min(MOST_TESTED // fits, len(ready) // (fits + 1))
    # The first run starts a step in, or a handful of rows would be made to predict many.
    firsts = np.linspace(0, len(ready) - length, fits + 1)[1:].astype(int)
    return ready[(firsts[:, None] + np.arange(length)).ravel()], np.repeat(np.arange(fits), length)


def _forecast(
    posterior: Posterior,
    order: Array,
    tested: Array,
    spans: tuple[Array, Array],
    runs: Array,
    found: Forecasts,
) -> list[str]:
    """`spans` say where in `order` each tested row's past starts and ends. Returns notes."""
    starts, ends = spans
    problem = posterior.problem

    def record(method: int, rows: Array, parts: Distribution, weights: Array) -> None:
        outcome = problem.outcome.take(tested[rows])
        scores = Scores.of(parts, outcome, np.log(weights)[:, None])
        parts = parts if outcome.entry is None else Truncated(parts, outcome.entry, np.inf)
        found.record(method, rows, Mixture(parts, weights, len(rows)), scores)

    if isinstance(conjugate := posterior.distribution, Conjugate):
        running = np.pad(
            conjugate.statistics(problem.outcome.take(order)).cumsum(axis=1), [(0, 0), (1, 0)]
        )
        sums, size = running[:, ends] - running[:, starts], problem.outcome.size[tested]
        record(0, np.arange(len(tested)), conjugate.given(sums).new_value(size), np.ones(1))
        record(1, np.arange(len(tested)), conjugate.given(sums).plug_in(size), np.ones(1))
        return []
    most_rows = len(order) if posterior.exact else MOST_SAMPLED_ROWS
    fits, rng = (
        np.split(np.arange(len(tested)), np.flatnonzero(np.diff(runs)) + 1),
        randomness(posterior),
    )
    for rows in fits:
        past = only_rows(problem, at_most(most_rows, order[starts[rows[0]] : ends[rows[0]]], rng))
        with step("Predicting from earlier rows", rows[0] / len(tested)), suppress(InputError):
            fitted = refit(posterior, past, posterior.prior, FEW_DRAWS)
            both = few_draws(fitted.distribution), few_draws(fitted.best_fit, 1)
            for method, distribution in enumerate(both):
                mixture = distribution.predict(problem.rows.take(tested[rows]))
                record(method, rows, mixture.parts, mixture.weights)
    notes = []
    if len(fits) < len(tested):
        notes.append(f"The model is fitted {len(fits)} times, each time for the next few rows.")
    if (ends - starts).max() > most_rows:
        notes.append(f"Each fit uses at most {most_rows:,} earlier rows, picked at random.")
    return notes


def _rows(
    posterior: Posterior, time: str | None, positions: Array, quantiles: Array
) -> pd.DataFrame:
    problem = posterior.problem
    outcome = problem.outcome.take(positions)
    when = positions + 1 if time is None else problem.table.frame[time].to_numpy()[positions]
    rows = pd.DataFrame(quantiles.reshape(len(COLUMNS), -1).T, columns=COLUMNS)
    for method in ("", "plug_in_"):
        lower, upper = rows[f"{method}lower"], rows[f"{method}upper"]
        rows[f"{method}missed"] = (outcome.upper < lower) | (outcome.lower > upper)
    return rows.assign(when=when, value=outcome.rough, censored=outcome.censored)


def _verdict(
    posterior: Posterior, methods: list[Scores], blank_rows: Array, level: float, window: int | None
) -> tuple[str, bool]:
    scores, plug_in = methods
    share, low = scores.share_inside(level), float(scores.under(0.5).mean())
    found = (
        f"Predicted from {f'up to {window:,}' if window else 'all the'} rows before them, "
        f"{percent(share)} of {len(scores.log):,} values fell inside their {level_text(level)} "
        f"intervals (plug-in: {percent(plug_in.share_inside(level))})"
    )
    off = scores.breaks_balance() or scores.breaks_promise(level)
    if off and blanks_explain(posterior, scores, blank_rows, [level]):
        return f"{found}; {BY_BLANKS}.", True
    if scores.breaks_balance():
        return f"{found}, and the predictions ran too {'high' if low > 0.5 else 'low'}.", False
    if scores.breaks_promise(level):
        return f"{found}, so the intervals were too {'wide' if share > level else 'narrow'}.", False
    return f"{found}, which is in line with the promise.", True
