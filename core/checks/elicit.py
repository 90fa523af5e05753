"""A prior from a range: "90% sure that it is between 8 and 16"."""

from collections.abc import Callable
from numbers import Real
from typing import TypeVar

import numpy as np
from scipy import special

from ..errors import InputError, check_level
from ..priors import Beta, Gamma, LogNormal, Normal
from .common import quietly

Kind = TypeVar("Kind", Gamma, Beta, Normal, LogNormal)
SUPPORTS = {Normal: (-np.inf, np.inf), Gamma: (0, np.inf), LogNormal: (0, np.inf), Beta: (0, 1)}


@quietly
def prior_from_range(
    kind: type[Kind], lower: float, upper: float, probability: float = 0.9
) -> Kind:
    """The prior that leaves equal chances below `lower` and above `upper`."""
    if kind not in SUPPORTS:
        raise InputError("A range can set a Gamma, a Beta, a Normal or a LogNormal prior.")
    check_level(probability, "How sure you are")
    floor, ceiling = SUPPORTS[kind]
    if not (isinstance(lower, Real) and isinstance(upper, Real) and lower < upper):
        raise InputError(f"A range needs two numbers, the lower first, not {lower} and {upper}.")
    if not (floor < lower and upper < ceiling):
        wanted = {np.inf: "above 0", 1: "above 0 and below 1"}[ceiling] if floor == 0 else "finite"
        raise InputError(f"Both ends of the range must be {wanted}, not {lower:g} and {upper:g}.")
    tail = (1 - probability) / 2
    reach = -2 * special.ndtri(tail)

    def rate(shape: float) -> float:
        return special.gammaincinv(shape, tail) / lower

    def a(b: float) -> float:
        return _root(lambda a: tail - special.betainc(a, b, lower))

    if kind is Normal:
        first, second = lower / 2 + upper / 2, (upper - lower) / reach
    elif kind is LogNormal:
        first, second = np.sqrt(lower) * np.sqrt(upper), np.log(upper / lower) / reach
    elif kind is Gamma:
        first = _root(lambda shape: tail - special.gammaincc(shape, rate(shape) * upper))
        second = rate(first)
    else:
        second = _root(lambda b: tail - special.betaincc(a(b), b, upper))
        first = a(second)
    if kind in (Gamma, Beta) and not (
        1e-3 < first < 1e11 and 0 < second < (1e11 if kind is Beta else np.inf)
    ):
        raise InputError(f"No {kind.__name__} prior fits so extreme a range. Move its ends.")
    return kind(float(first), float(second))


def _root(rising: Callable[[float], float]) -> float:
    """By bisection on the log scale."""
    low, high = 1e-4, 1e12
    for _ in range(45):
        middle = float(np.sqrt(low * high))
        low, high = (low, middle) if rising(middle) > 0 else (middle, high)
    return middle
