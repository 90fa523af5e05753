"""Inverts many cdfs at once."""

import itertools
from collections.abc import Callable

import numpy as np
from scipy import special

from ..arrays import Array, Numbers

Cdf = Callable[[Array], Array]
# A cdf that equals q in exact arithmetic may fall this far short of it in floating point.
ROUNDING = 1e-12
IDLE = -1.0  # where a count's search has ended, its cdf is asked for the value that costs least


def invert_discrete(cdf: Cdf, q: Array, guess: Array, step: Array) -> Array:
    """The least whole number whose cdf reaches q."""

    gap = _in_scores(cdf, q * (1 - ROUNDING))
    low, high, low_gap, high_gap = _bracket(gap, np.round(guess), np.ceil(step), IDLE)
    for turn in itertools.count():
        going = high - low > np.maximum(1, 1e-15 * np.abs(high))
        if not going.any():
            break
        share = np.nan_to_num(low_gap / (low_gap - high_gap), nan=0.5) if turn % 3 < 2 else 0.5
        trial = np.clip(np.round(low + share * (high - low)), low + 1, high - 1)
        trial_gap = gap(np.where(going, trial, IDLE))
        down, up = going & (trial_gap >= 0), going & ~(trial_gap >= 0)
        low, low_gap = np.where(up, trial, low), np.where(up, trial_gap, low_gap)
        high, high_gap = np.where(down, trial, high), np.where(down, trial_gap, high_gap)
    return high


def invert_continuous(
    cdf: Cdf, q: Array, guess: Array, step: Array, wanted: Array | bool = True
) -> Array:
    """By false position. Where an answer is not `wanted`, it is the guess."""
    scores = _in_scores(cdf, q)

    def gap(y: Array) -> Array:
        return np.where(wanted, scores(y), y - guess)

    far, best, far_gap, best_gap = _bracket(gap, guess, step, guess)
    for turn in range(200):
        going = (np.abs(best_gap) > 1e-9) & (np.abs(best - far) > 1e-14 * np.abs(best))
        if not going.any():
            break
        share = best_gap / (best_gap - far_gap) if turn % 8 < 7 else 0.5
        trial = np.where(going, best + share * (far - best), best)
        trial_gap = gap(trial)
        crossed = trial_gap * best_gap < 0
        # Anderson and Björck's rule, which stops the far end from sticking.
        shrink = 1 - trial_gap / best_gap
        far_gap = np.where(crossed, best_gap, far_gap * np.where(shrink > 0, shrink, 0.5))
        far, best, best_gap = np.where(crossed, best, far), trial, trial_gap
    return best


def _in_scores(cdf: Cdf, q: Array) -> Cdf:
    """How far the cdf is past q in normal scores, on which it is close to a straight line."""
    target = special.ndtri(q)
    return lambda y: special.ndtri(np.clip(cdf(y), 1e-305, 1 - 1e-16)) - target


def _bracket(gap: Cdf, start: Array, step: Array, idle: Numbers) -> tuple[Array, ...]:
    """Points with a negative gap and with none, found in growing strides, and their gaps."""
    low = high = start
    low_gap = high_gap = gap(start)
    for turn in range(45):
        down, up = low_gap >= 0, high_gap < 0
        if not (down | up).any():
            break
        trial = np.clip(np.where(down, low - step, high + step), -1e300, 1e300)
        trial_gap = gap(np.where(down | up, trial, idle))
        low, high = _advance(down, up, low, high, trial)
        low_gap, high_gap = _advance(down, up, low_gap, high_gap, trial_gap)
        step = step * 2 ** (turn + 1)
    return low, high, low_gap, high_gap


def _advance(down: Array, up: Array, low: Array, high: Array, new: Array) -> tuple[Array, Array]:
    moved_low = np.where(down, new, np.where(up, high, low))
    return moved_low, np.where(up, new, np.where(down, low, high))
