"""What a user can say about unseen cells."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from ...errors import InputError
from ...tables import Table


@dataclass(frozen=True)
class Bounds:
    """Limits on the unseen cells of a column or, with `row`, on one of them. None is no limit."""

    column: str
    lower: float | None = None
    upper: float | None = None
    row: Hashable | None = None

    def __post_init__(self) -> None:
        for side, endless in (("lower", -math.inf), ("upper", math.inf)):
            limit = getattr(self, side)
            if limit is not None and not isinstance(limit, Real):
                raise InputError(
                    f"Column '{self.column}': the {side} bound must be a number or None, "
                    f"not {limit!r}."
                )
            object.__setattr__(self, side, None if limit in (None, endless) else float(limit))
        if isinstance(self.row, np.generic):
            object.__setattr__(self, "row", self.row.item())
        if not self.limits[0] < self.limits[1]:
            raise InputError(f"Column '{self.column}': the lower bound must be below the upper.")

    @property
    def limits(self) -> tuple[float, float]:
        return (
            -math.inf if self.lower is None else self.lower,
            math.inf if self.upper is None else self.upper,
        )


@dataclass(frozen=True)
class NotAtRandom:
    """The odds of a blank grow by `odds_ratio` for one standard deviation of the seen values."""

    column: str
    odds_ratio: float = 1.0

    def __post_init__(self) -> None:
        if not (isinstance(self.odds_ratio, Real) and 1e-3 <= float(self.odds_ratio) <= 1e3):
            raise InputError(
                f"Column '{self.column}': the odds ratio must lie between 0.001 and 1,000, not "
                f"{self.odds_ratio!r}. 1 means missing at random."
            )
        object.__setattr__(self, "odds_ratio", float(self.odds_ratio))

    def note(self, labels: tuple[Hashable, ...] | None) -> str:
        more = f"towards '{labels[1]}'" if labels else "more"
        return (
            f"'{self.column}' is taken to be missing not at random: one standard deviation {more} "
            f"multiplies the odds of a blank by {self.odds_ratio:.3g}. The data cannot confirm it."
        )


def as_names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def as_families(given: Any) -> tuple[tuple[str, str], ...]:
    try:
        return tuple(sorted(dict(given).items()))
    except (TypeError, ValueError):
        raise InputError("Give families by column, as in {'ozone': 'lognormal'}.") from None


def as_whole(given: Any) -> tuple[tuple[str, bool], ...]:
    """From names, or from a mapping that can also say which columns are not whole."""
    entries = given.items() if isinstance(given, Mapping) else [given] * isinstance(given, str)
    pairs = ((e, True) if isinstance(e, str) else e for e in entries or given)
    return tuple(sorted({name: bool(whole) for name, whole in pairs}.items()))


def as_bounds(given: Any) -> tuple[Bounds, ...]:
    """From Bounds, or from limits by column or by (row, column)."""
    try:
        if isinstance(given, Mapping):
            places = [key if isinstance(key, tuple) else (None, key) for key in given]
            pairs = zip(places, given.values(), strict=True)
            return tuple(Bounds(column, low, high, row) for (row, column), (low, high) in pairs)
        return tuple(map(replace, [given] if isinstance(given, Bounds) else given))
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            "Give bounds as {'ozone': (0, None)} or, for one cell, {(row, 'year'): (1999, 2003)}."
        ) from None


def as_not_at_random(given: Any) -> NotAtRandom | None:
    if given is None or isinstance(given, NotAtRandom):
        return given
    parts = [p for pair in given.items() for p in pair] if isinstance(given, Mapping) else given
    if not isinstance(parts, list | tuple) or len(parts) != 2:
        raise InputError("Give not_at_random as one column and its odds ratio: ('income', 2).")
    return NotAtRandom(*parts)


def within_bounds(table: Table, bounds: Iterable[Bounds]) -> Table:
    """With each unseen cell's own limits narrowed by the stated ones."""
    for stated in bounds:
        name = stated.column
        lower, upper = table.limits(name)
        unseen = lower < upper
        if stated.row is not None:
            chosen = np.arange(len(table)) == table.position(stated.row)
            if not unseen[chosen].all():
                table.refuse(name, chosen, "this cell was seen. Leave it blank to give it bounds")
            unseen = chosen
        lower = np.where(unseen, np.maximum(lower, stated.limits[0]), lower)
        upper = np.where(unseen, np.minimum(upper, stated.limits[1]), upper)
        if (empty := unseen & (lower >= upper)).any():
            table.refuse(name, empty, "the cell's own limits lie outside the bounds. Widen them")
        table = replace(table, bounds={**table.bounds, name: np.column_stack([lower, upper])})
    return table
