"""Whether the rows follow one another in time."""

import numpy as np
from scipy import special

from ..arrays import Array
from ..models import names
from ..tables import Table
from .shape import Shape

FEWEST_POINTS, TOO_SHORT_TO_TELL = 5, 15
SEASONS, FEWEST_CYCLES = (4, 7, 12, 24, 52), 3


def is_clock(table: Table, name: str) -> bool:
    """Dates, or numbers that are named as a time, with about one row at each of even steps."""
    column = table.frame[name]
    if not (column.dtype.kind == "M" or (column.dtype.kind in "iuf" and names.names_a_time(name))):
        return False
    if name in table.strays or name in table.bounds or column.isna().any():
        return False
    steps = np.diff(np.unique(table.numbers(name)))
    if len(steps) + 1 < max(FEWEST_POINTS, 0.8 * len(column)):
        return False
    usual = np.median(steps)
    return bool((np.abs(steps - usual) < 0.12 * usual).mean() >= 0.6)  # months differ by a tenth


def is_calendar(table: Table, name: str) -> bool:
    column = table.frame[name]
    if column.dtype.kind == "M":
        return True
    return "year" in names.words(name) and bool(column.between(1500, 2200).all())


def chance_of_independence(residuals: Array, times: Array) -> float:
    """From the errors' correlation with the one before, and with those a season before."""
    errors = residuals[np.argsort(times, kind="stable")]
    errors, count = errors - errors.mean(), len(errors)
    if not (total := errors @ errors):
        return 1.0
    lags = [lag for lag in (1, *SEASONS) if lag == 1 or 2 * lag <= count]
    scores = [(errors[lag:] @ errors[:-lag] / total + 1 / count) * count**0.5 for lag in lags]
    first, *seasonal = special.ndtr(-np.array(scores))
    return float(min(1.25 * first, 5 * len(seasonal) * min(seasonal, default=np.inf), 1))


def find_season(table: Table, outcome: str, time: str) -> int | None:
    """The length of a pattern that repeats, where the time is a plain count that cannot say."""
    if is_calendar(table, time) or not table.is_numeric(outcome):
        return None
    times = table.numbers(time)
    order = np.argsort(times)
    if not (np.diff(times[order]) == 1).all():
        return None
    changes = np.diff(table.numbers(outcome)[order])
    if np.isfinite(changes).sum() < FEWEST_CYCLES * min(SEASONS):
        return None
    changes = np.nan_to_num(changes - np.nanmean(changes))
    count, total = len(changes), changes @ changes or 1

    def echo(lag: int) -> float:
        return float(changes[lag:] @ changes[:-lag] / total)

    # A change that merely lingers has no peak, and a cycle of another length has it elsewhere.
    lags = [lag for lag in SEASONS if count >= FEWEST_CYCLES * lag - 1]
    peaks = {lag: echo(lag) for lag in lags if echo(lag) > max(echo(lag - 1), echo(lag + 1))}
    clear = max(3.5 / count**0.5, 0.25, 0.8 * max(peaks.values(), default=0))
    return next((lag for lag, height in peaks.items() if height >= clear), None)


def find_time(table: Table, shape: Shape) -> str | None:
    """The column along which the rows form a series. `shape` has the predictors as they are."""
    model = shape.start
    listed = model.formula.predictors
    spare = [name for name in table.frame if name not in model.columns]
    clocks = [name for name in [*listed, *spare] if is_clock(table, name)]
    for name in sorted(clocks, key=lambda name: (name not in listed, not is_calendar(table, name))):
        if name in shape.fixed or table.open_questions([name]):
            continue
        calendar = name in listed and is_calendar(table, name)
        # A few years cannot show that they follow one another, and a line would be too sure.
        if calendar and len(shape.table) < TOO_SHORT_TO_TELL:
            return name
        chance = chance_of_independence(shape.residuals.left[:, 0], shape.table.numbers(name))
        if chance < (0.04 if calendar else 0.01 if name in listed else 0.001):
            return name
    return None
