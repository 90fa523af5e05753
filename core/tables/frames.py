"""A Table from data that is already in Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd
import pyarrow.compute as pc

from ..errors import InputError, quoted
from .assemble import settle_conventions, with_columns
from .grid import Cells
from .reading import COLUMN_KINDS, Log, Reading
from .table import Table
from .values.codes import without_codes
from .values.column import Column
from .values.kinds import as_values
from .values.labels import spelled_like

Data: TypeAlias = Table | pd.DataFrame | pd.Series | Mapping[Any, Any] | list[Mapping[Any, Any]]

_OPTIONS = ["decimal", "day_first", "year_first", "last_year", *COLUMN_KINDS]
_OPTIONS += ["missing", "missing_in", "keep", "keep_in"]


def as_table(data: Data, columns: Iterable[str] | None = None, **overrides: Any) -> Table:
    """Text that holds numbers becomes numbers, in `columns` or in all. Nothing else changes.

    The keywords are those of `read_table` that say how a cell is read.
    """
    if unknown := [option for option in overrides if option not in _OPTIONS]:
        raise InputError(f"There is no option {quoted(unknown)}. Use {quoted(_OPTIONS, 20)}.")
    if isinstance(data, Table) and not overrides:
        return data
    table = data if isinstance(data, Table) else Table(_named(data))
    log = Log(Reading(**overrides))
    wanted = set(table.frame.columns if columns is None else columns)
    wanted -= {*table.bounds, *table.strays}
    if not wanted:
        return table
    texts, read = {}, {}
    for name, dtype in table.frame.dtypes.items():
        kind = log.asked.kind_of(name)
        if name not in wanted or kind in ("text", "label"):
            continue
        if dtype.kind in "OU" and (kind or pd.api.types.is_string_dtype(dtype)):
            texts[name] = Cells.of(table.frame[name])
        elif dtype.kind in "iuf" and log.codes(name):
            read[name] = Column(pd.Series(table.numbers(name)))
    settle_conventions(list(texts.values()), log)
    for name, cells in texts.items():
        if column := _read(name, cells, log):
            read[name] = column
        elif log.codes(name):
            read[name] = Column(without_codes(name, table.frame[name], log))
    if not read:
        return table
    table = with_columns(table, read, log)
    return replace(
        table, notes=(*table.notes, *log.notes), questions=(*table.questions, *log.questions)
    )


def read_like(new_rows: Data, like: Table, columns: Iterable[str]) -> Table:
    """New rows, with each of these columns read as the kind of thing that it is in `like`.

    A cell that is no number or date becomes a stray. A label gets the spelling it has in `like`.
    """
    table = as_table(new_rows, [])
    names = [name for name in columns if name in table.frame and name in like.frame]
    dates = [name for name in names if like.frame[name].dtype.kind == "M"]
    numbers = [name for name in names if like.frame[name].dtype.kind in "iuf"]
    table = as_table(table, [*numbers, *dates], number_columns=numbers, date_columns=dates)
    frame = table.frame.copy(deep=False)
    for name in names:
        if not like.is_numeric(name):
            written = table.as_written() if name in {*table.bounds, *table.strays} else frame
            frame[name] = spelled_like(written[name], like.frame[name])
    labels = {name for name in names if not like.is_numeric(name)}
    return replace(
        table,
        frame=frame,
        bounds={name: limits for name, limits in table.bounds.items() if name not in labels},
        strays={name: words for name, words in table.strays.items() if name not in labels},
    )


def _read(name: str, cells: Cells, log: Log) -> Column | None:
    kind = log.asked.kind_of(name)
    if not (kind or pc.any(pc.match_substring_regex(cells.text, "[0-9]")).as_py()):
        return None
    if column := as_values(name, cells, log, times=False):
        log.note(f"text was read as {kind or 'number'}s.", name)
    return column


def _named(data: Any) -> pd.DataFrame:
    frame = data.copy(deep=False) if isinstance(data, pd.DataFrame) else _as_frame(data)
    labels = frame.columns.tolist()
    names = list(map(str, labels))
    if len(set(names)) < len(names):
        repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise InputError(f"Several columns are named {quoted(repeated)}. Give each its own name.")
    if names != labels:
        frame.columns = names
    return frame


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
