"""The values that a column can take, as its data, its formula and its user show them."""

import math
from collections.abc import Iterable

import numpy as np

from ...arrays import Array
from ...families import Family
from ..formula import Factor

PERCENT_WORDS = ("%", "percent", "pct")
BELOW_ZERO = -1e-300


def known_values(lower: Array, upper: Array) -> Array:
    """The seen values and the finite limits. An upper limit of zero stands for less than zero."""
    unseen = lower < upper
    known = np.concatenate([lower, np.where(upper[unseen] == 0, BELOW_ZERO, upper[unseen])])
    return known[np.isfinite(known)]


def evident_bounds(
    name: str, lower: Array, upper: Array, family: type[Family]
) -> tuple[float, float]:
    """A sign that never changes, a value that piles up at either end, or a share's limit."""
    seen, known = lower[lower == upper], known_values(lower, upper)
    low, high = float(known.min()), float(known.max())
    limited = len(known) > len(seen)
    floor = 0.0 if low >= 0 else -np.inf
    ceiling = 0.0 if low < 0 and (high < 0 or (high == 0 and not limited)) else np.inf
    tops = [1.0] * (len(seen) >= 20 and high > 0.9 and not family.support.discrete)
    tops += [100.0] * (
        any(w in name.casefold() for w in PERCENT_WORDS) or (high == 100 and len(seen) >= 20)
    )
    ceiling = min([ceiling, *(top for top in tops if low >= 0 and high <= top and not limited)])
    pile = np.inf if limited or low == high else max(4, 0.03 * len(seen))
    if (seen == low).sum() >= pile:
        floor = low
    if (seen == high).sum() >= pile and not family.support.discrete:
        ceiling = high
    return floor, ceiling


def overruled(evident: tuple[float, float], stated: tuple[float, float]) -> tuple[float, float]:
    """A stated bound replaces the evident one on its side, and any that contradicts it."""
    low, high = stated
    return (
        low if low > -np.inf or evident[0] >= high else evident[0],
        high if high < np.inf or evident[1] <= low else evident[1],
    )


def domain(family: type[Family], factors: Iterable[Factor] = ()) -> float:
    """The largest value that the family, or a log or square root in the formula, cannot take."""
    edges = [(0 if family.support.open else BELOW_ZERO) if family.support.positive else -np.inf]
    for factor in factors:
        edge = -np.inf
        for transform in factor.transforms[::-1]:
            edge = math.exp(min(edge, 700)) if transform == "log" else max(edge, 0) ** 2
        edges.append(np.nextafter(edge, -np.inf) if factor.transforms[-1:] == ("sqrt",) else edge)
    return float(max(edges))
