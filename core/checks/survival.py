"""The share that lasts past each time, when some times were cut short."""

import numpy as np

from ..arrays import Array, Generator, Numbers
from ..errors import InputError

MOST_STEPS = 2000


def kaplan_meier(times: Numbers, seen: Numbers, entry: Array | None = None) -> tuple[Array, Array]:
    """The corners of the step curve from (0, 1): each survival holds from its time to the next.

    `seen` is false where the event had not yet happened. Rows with a blank are left out. A row is
    at risk only after its `entry`.
    """
    times, seen = np.asarray(times, dtype=float), np.asarray(seen, dtype=float)
    if times.ndim != 1 or times.shape != seen.shape:
        raise InputError("Give one time for each row, and say for each whether the event was seen.")
    known = np.isfinite(times) & ~np.isnan(seen)
    if not known.any() or times[known].min() < 0:
        raise InputError("A survival curve needs at least one time, and none below zero.")
    at, survival = _steps(times[known], seen[known] != 0, None if entry is None else entry[known])
    kept = np.linspace(0, len(at) - 1, min(len(at), MOST_STEPS - 1)).round().astype(int)
    return np.append(0.0, at[kept]), np.append(1.0, survival[kept])


def _steps(times: Array, seen: Array, entry: Array | None) -> tuple[Array, Array]:
    at, step, leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    if entry is not None:
        watched = times > entry
        at_risk, seen = at_risk - len(entry) + np.searchsorted(np.sort(entry), at), seen & watched
    return at, np.cumprod(1 - np.bincount(step, seen) / np.maximum(at_risk, 1))


def survival_at(grid: Array, times: Array, seen: Array, entry: Array | None = None) -> Array:
    at, survival = _steps(times, seen, entry)
    return np.append(1.0, survival)[np.searchsorted(at, grid, "right")]


def follow_up(
    times: Array, seen: Array, count: int, rng: Generator, entry: Array | None = None
) -> Array:
    """How long each row was watched or, past its event, might have been. Shape (count, rows)."""
    at, watched = _steps(times, ~seen, entry)
    so_far = np.append(1.0, watched)[np.searchsorted(at, times)]
    ends = np.searchsorted(-watched, -so_far * rng.random((count, len(times))))
    return np.where(seen, np.maximum(np.append(at, np.inf)[ends], times), times)
