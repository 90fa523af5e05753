"""Inverts many cdfs at once."""

from collections.abc import Callable

import numpy as np
from scipy import special

from ..arrays import Array

Cdf = Callable[[Array], Array]
# A cdf that equals q in exact arithmetic may fall this far short of it in floating point.
ROUNDING = 1e-12


def invert_discrete(cdf: Cdf, q: Array, guess: Array, step: Array) -> Array:
    """The least whole number whose cdf reaches q."""

    def gap(y: Array) -> Array:
        return cdf(y) - q * (1 - ROUNDING)

    low, high, _, _ = _bracket(gap, np.round(guess), np.ceil(step))
    while (high - low > np.maximum(1, 1e-15 * np.abs(high))).any():
        middle = np.floor(low / 2 + high / 2)
        reached = gap(middle) >= 0
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return high


def invert_continuous(cdf: Cdf, q: Array, guess: Array, step: Array) -> Array:
    """By false position on the normal scores of the cdf, which are close to a straight line."""

    def gap(y: Array) -> Array:
        return special.ndtri(np.clip(cdf(y), 1e-300, 1 - 1e-16)) - special.ndtri(q)

    far, best, far_gap, best_gap = _bracket(gap, guess, step)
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


def _bracket(gap: Cdf, start: Array, step: Array) -> tuple[Array, Array, Array, Array]:
    """Points with a negative gap and with none, found in growing strides, and their gaps."""
    low = high = start
    low_gap = high_gap = gap(start)
    for turn in range(45):
        down, up = low_gap >= 0, high_gap < 0
        if not (down | up).any():
            break
        trial = np.clip(np.where(down, low - step, high + step), -1e300, 1e300)
        trial_gap = gap(trial)
        low, high = _advance(down, up, low, high, trial)
        low_gap, high_gap = _advance(down, up, low_gap, high_gap, trial_gap)
        step = step * 2 ** (turn + 1)
    return low, high, low_gap, high_gap


def _advance(down: Array, up: Array, low: Array, high: Array, new: Array) -> tuple[Array, Array]:
    return np.where(down, new, np.where(up, high, low)), np.where(
        up, new, np.where(down, low, high)
    )
