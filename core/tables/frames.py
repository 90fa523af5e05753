"""A Table from data that is already in Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, quoted
from .assemble import with_columns
from .columns import Column, as_numbers
from .grid import Cells
from .reading import Log
from .table import Table

Data: TypeAlias = Table | pd.DataFrame | pd.Series | Mapping[Any, Any] | list[Mapping[Any, Any]]


def as_table(data: Data, columns: Iterable[str] | None = None) -> Table:
    """Text that holds numbers becomes numbers, in `columns` or in all. Nothing else changes."""
    if isinstance(data, Table):
        return data
    frame = data.copy(deep=False) if isinstance(data, pd.DataFrame) else _as_frame(data)
    labels = frame.columns.tolist()
    names = list(map(str, labels))
    if len(set(names)) < len(names):
        repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise InputError(f"Several columns are named {quoted(repeated)}. Give each its own name.")
    if names != labels:
        frame.columns = names
    wanted = set(names if columns is None else columns)
    texts = [
        name
        for name, dtype in zip(names, frame.dtypes.tolist(), strict=True)
        if name in wanted and dtype.kind in "OU" and pd.api.types.is_string_dtype(dtype)
    ]
    if not texts:
        return Table(frame)
    log = Log()
    numeric = {name: column for name in texts if (column := _numbers_in(name, frame[name], log))}
    for name, column in numeric.items():
        frame[name] = column.values.to_numpy()
        log.note("text was read as numbers.", name)
    table = with_columns(Table(frame), numeric, log)
    return replace(table, notes=log.notes) if numeric else table


def cells_of(column: pd.Series) -> Cells:
    """A column of strings, or of any objects, as cells to be read."""
    if column.dtype != object:
        text = pa.array(column).cast(pa.string())
        return Cells(pc.utf8_trim_whitespace(text.fill_null("")))
    cells = column.where(column.notna(), "").tolist()
    numbers = [cell if isinstance(cell, float | np.floating | Decimal) else None for cell in cells]
    text = pa.array([str(cell).strip().encode(errors="replace") for cell in cells], pa.string())
    return Cells(text, np.array(numbers, dtype=float))


def _numbers_in(name: str, column: pd.Series, log: Log) -> Column | None:
    cells = cells_of(column)
    if not pc.any(pc.match_substring_regex(cells.text, "[0-9]")).as_py():
        return None
    return as_numbers(name, cells, set(), log, sure_of_decimal=False)


def _as_frame(data: Any) -> pd.DataFrame:
    rows = isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data)
    if not (rows or isinstance(data, Mapping | pd.Series)):
        raise InputError(
            f"A table is needed, not a {type(data).__name__}. Give a DataFrame, a dict of columns, "
            "a list of rows as dicts, or the result of read_table."
        )
    if isinstance(data, Mapping):
        one_row = not any(map(pd.api.types.is_list_like, data.values()))
        data = [dict(data)] if one_row else dict(data)
    try:
        return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError("The columns must be flat lists, all of the same length.") from error
