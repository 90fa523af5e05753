"""Completed copies of a table, in its own types."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from ..models.joint.column import ImputedColumn
from ..models.outcome import event_codes
from ..models.problem import Problem
from ..models.variables import as_dates
from .structure.skips import Skip

MOST_TABLES = 1000


class Imputed(list[pd.DataFrame]):
    """Completed tables. `notes` says how each column was treated.

    `doubts` gives, by column, the reason why a fill should not be trusted. `skips` says where a
    column is never seen for some kind of row.
    """

    def __init__(
        self,
        tables: Iterable[pd.DataFrame],
        notes: Iterable[str] = (),
        doubts: Mapping[str, str] | None = None,
        skips: Iterable[Skip] = (),
    ) -> None:
        super().__init__(tables)
        self.notes, self.doubts = tuple(notes), dict(doubts or {})
        self.skips = tuple(skips)


def check_count(m: int) -> None:
    if not isinstance(m, Integral) or not 1 <= m <= MOST_TABLES:
        raise InputError(f"m must be a whole number from 1 to {MOST_TABLES:,}, not {m!r}.")


def completed(
    frame: pd.DataFrame,
    columns: Mapping[str, ImputedColumn],
    cells: Mapping[str, Array],
    count: int,
) -> list[pd.DataFrame]:
    """Only the columns with unseen cells are copied. A draw that is NaN leaves its cell blank."""
    parts: list[dict[Hashable, Any]] = [dict(frame.items()) for _ in range(count)]
    for name, draws in cells.items():
        column = columns[name]
        original = frame[name] if name in frame else pd.Series(column.values, frame.index)
        drawn = ~np.isnan(draws)
        original, draws = _in_common(original, column, np.nan_to_num(draws))
        for part, values, own in zip(parts, draws, drawn, strict=True):
            filled = original.array.copy()
            filled[column.positions[own]] = values[own]
            part[name] = pd.Series(filled, frame.index, original.dtype, copy=False)
    return [
        pd.DataFrame(part, copy=False).rename_axis(columns=frame.columns.name) for part in parts
    ]


def _in_common(original: pd.Series, column: ImputedColumn, draws: Array) -> tuple[pd.Series, Any]:
    """The draws in the column's own type, which widens only if it cannot hold them."""
    dtype = original.dtype
    if column.labels is not None:
        labels = np.array(column.labels, dtype=object)
        if isinstance(dtype, pd.CategoricalDtype):
            original = original.cat.add_categories([v for v in labels if v not in dtype.categories])
        elif dtype.kind in "iuf":
            labels = labels.astype(float)
        elif dtype.kind == "b" and not all(isinstance(label, bool) for label in labels):
            labels = np.array([False, True], dtype=object)
        return original, labels[draws.astype(int)]
    if dtype.kind == "M":
        return original, [as_dates(row, original) for row in draws]
    if dtype.kind == "m":
        return original, [pd.to_timedelta(row, unit="D").round("s") for row in draws]
    if dtype.kind in "iu":
        room = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
        if ((draws % 1 == 0) & (room.min <= draws) & (draws <= room.max)).all():
            return original, draws.astype(room.dtype)
    if dtype.kind != "f":
        return pd.Series(column.values, original.index), draws
    return original, draws.astype(getattr(dtype, "numpy_dtype", dtype))


def cut_short(problem: Problem) -> Array:
    """The rows whose recorded outcome is only a limit, or is blank beside a status of "not yet"."""
    table, model = problem.table, problem.model
    if model.formula.outcome not in table.frame:
        return np.zeros(len(table), dtype=bool)
    recorded = table.frame[model.formula.outcome].notna().to_numpy()
    if model.event is not None:
        recorded = recorded | (event_codes(table, model) < 0)
    return recorded & ~problem.outcome.seen


def keeping_records(filled: pd.DataFrame, given: pd.DataFrame, name: str, cut: Array) -> None:
    """A time that was cut short stays beside its status, and the drawn one gets its own column."""
    place = filled.columns.get_loc(name) + 1
    filled.insert(place, drawn_name(given, name), filled[name])
    filled[name] = filled[name].mask(cut, given[name])
    if not filled[name].isna().any():
        filled[name] = filled[name].astype(given[name].dtype)


def drawn_name(given: pd.DataFrame, name: str) -> str:
    name += "_drawn"
    return drawn_name(given, name) if name in given else name
