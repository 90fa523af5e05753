"""A model's columns as arrays of numbers, with each category as its level's index."""

from collections.abc import Hashable, Iterable, Mapping
from functools import reduce

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from ..tables import Table
from .formula import Factor

Levels = Mapping[str, tuple[Hashable, ...]]
Values = Mapping[str, Array]
# Keys, beside the columns' names, of what else a regression reads from a row.
SIZE, LOWER, UPPER, ENTRY = "\0size", "\0lower", "\0upper", "\0entry"


def take(values: Values, positions: Array | slice) -> dict[str, Array]:
    return {name: column[positions] for name, column in values.items()}


def find_levels(table: Table, factors: Iterable[Factor]) -> dict[str, tuple[Hashable, ...]]:
    """The levels of each column that enters as categories. The first is the baseline."""
    levels, as_numbers = {}, set()
    for factor in factors:
        column = table.column(factor.column)
        if factor.categorical or not (
            factor.transforms or factor.degree or factor.smooth or table.is_numeric(factor.column)
        ):
            levels[factor.column] = levels_of(column)
        else:
            as_numbers.add(factor.column)
    for name in as_numbers & set(levels):
        table.numbers(name)
        raise InputError(f"'{name}' enters both as categories and as a number. Choose one.")
    return levels


def levels_of(column: pd.Series) -> tuple[Hashable, ...]:
    seen = column.dropna().unique().tolist()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(level for level in column.cat.categories.tolist() if level in set(seen))
    # As R does: by the alphabet, whatever the case.
    return tuple(sorted(seen, key=lambda v: (1, v.casefold(), v) if isinstance(v, str) else (0, v)))


def level_name(level: Hashable) -> str:
    """The same for 2, 2.0 and '2', which are one level saved in different ways."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def encode(table: Table, name: str, levels: Levels) -> Array:
    """NaN marks an unseen cell, and -1 a category that is not among the levels."""
    if name not in levels:
        return table.numbers(name)
    codes, found = pd.factorize(table.column(name))
    index = {level_name(level): code for code, level in enumerate(levels[name])}
    lookup = [index.get(level_name(level), -1) for level in found.tolist()]
    return np.array([*lookup, np.nan], dtype=float)[codes]


def as_dates(days: Array, like: pd.Series) -> pd.DatetimeIndex:
    """Days from 1970, as values of the column `like`: without a time of day if it has none."""
    seconds = np.round(np.clip(days, -719_000, 2_932_000) * 86400).astype("datetime64[s]")
    times = pd.DatetimeIndex(seconds, tz="UTC").tz_convert(like.dt.tz)
    seen = like.dropna()
    if (seen == seen.dt.normalize()).all():
        return (times + pd.Timedelta(12, "h").as_unit("s")).normalize()
    return times


def check_scale(table: Table, name: str, values: Array) -> None:
    """Past these sizes, squares and products leave the range of floating point."""
    sizes = np.abs(values)
    if (largest := np.max(sizes, initial=0, where=sizes < np.inf)) and not 1e-50 < largest < 1e50:
        wrong = "large" if largest > 1 else "small"
        table.refuse(name, sizes == largest, f"{largest:g} is too {wrong}. Change the units")


def any_blank(values: Values, rows: int) -> Array:
    return reduce(np.logical_or, map(np.isnan, values.values()), np.zeros(rows, dtype=bool))


def outside_domain(factor: Factor, values: Array) -> Array:
    """Which seen values the factor's log or square root cannot take."""
    return ~np.isfinite(transform(factor, values)) & ~np.isnan(values)


def transform(factor: Factor, values: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        for name in factor.transforms:
            values = {"log": np.log, "sqrt": np.sqrt, "cbrt": np.cbrt}[name](values)
    return values
