"""A simple filter: the model learns only from the rows that pass it."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, quoted
from ..tables import Table
from .variables import as_dates, encode, level_name


@dataclass(frozen=True)
class Where:
    """The rows whose `column` has one of the `values`, or lies from `lower` to `upper`.

    A blank passes neither. Dates count days from 1970, and an upper one takes in its whole day.
    """

    column: str
    values: tuple[Hashable, ...] = ()
    lower: float | None = None
    upper: float | None = None

    def __post_init__(self) -> None:
        several = isinstance(self.values, Iterable) and not isinstance(self.values, str)
        values = self.values if several else [self.values]
        object.__setattr__(self, "values", tuple(map(level_name, values)))
        ends = [end for end in (self.lower, self.upper) if end is not None]
        if bool(ends) == bool(self.values) or not all(isinstance(end, Real) for end in ends):
            raise InputError(f"To filter by '{self.column}', give values, or numbers for a range.")

    def passes(self, table: Table) -> Array:
        if self.values:
            return encode(table, self.column, {self.column: self.values}) >= 0
        lowest, highest = table.limits(self.column)
        if table.frame[self.column].dtype.kind == "M" and self.upper is not None:
            highest = np.floor(highest + self._zone(table)) if self.upper % 1 == 0 else highest
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        return (lowest + self._zone(table) >= lower) & (highest <= upper)

    def _zone(self, table: Table) -> Array | float:
        """How many days a date's own clock is ahead of UTC."""
        column = table.frame[self.column]
        if column.dtype.kind != "M" or column.dt.tz is None:
            return 0.0
        ahead = column.dt.tz_localize(None) - column.dt.tz_convert(None)
        return np.nan_to_num((ahead / pd.Timedelta(days=1)).to_numpy())

    def described(self, table: Table) -> str:
        if self.values:
            return f"'{self.column}' is {'one of ' * (len(self.values) > 1)}{quoted(self.values)}"
        column = table.frame[self.column]

        def written(end: float) -> str:
            if column.dtype.kind != "M":
                return f"{end:.12g}"
            return str(as_dates(np.array([end]), column.dt.tz_localize(None))[0].date())

        ends = {"at least": self.lower, "at most": self.upper}
        said = (f"{side} {written(end)}" for side, end in ends.items() if end is not None)
        return f"'{self.column}' is {' and '.join(said)}"


def as_filters(given: object) -> tuple[Where, ...]:
    filters = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(one, Where) for one in filters):
        raise InputError(
            "Give where as Where('sex', ['F']), Where('age', lower=18) or a list of them."
        )
    return filters


def filtered(table: Table, filters: tuple[Where, ...]) -> tuple[Table, list[str]]:
    """The rows that pass them all, and a note that says so."""
    if not filters:
        return table, []
    table.require_settled(one.column for one in filters)
    kept = np.all([one.passes(table) for one in filters], axis=0)
    rule = ", and ".join(one.described(table) for one in filters)
    if not kept.any():
        raise InputError(f"There is no row where {rule}. Widen the filter.")
    note = f"Only the rows where {rule} are used: {kept.sum():,} of {len(table):,}."
    blank = table.frame[[one.column for one in filters]].isna().any(axis=1).to_numpy() & ~kept
    note += f" Of those left out, {blank.sum():,} have no value there." * bool(blank.any())
    return table if kept.all() else table.take(kept), [note]
