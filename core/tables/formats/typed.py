"""SPSS, Stata and Parquet files, whose columns come with names and types."""

import io
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, quoted
from ..grid import Cells
from ..layout.rows import unique_names
from ..limits import MOST_CELLS, MOST_ROWS, check_bytes, check_shape
from ..reading import Log

Columns: TypeAlias = dict[str, Cells | pd.Series]


def parquet_columns(data: bytes, log: Log) -> Columns:
    from pyarrow import parquet

    about = parquet.read_metadata(pa.BufferReader(data))
    check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    check_bytes(sum(group.total_byte_size for group in groups), "Unpacked, the file")
    schema = about.schema.to_arrow_schema()
    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    if nested := [name for name in schema.names if name not in flat]:
        log.note(f"Columns of lists or records were left out: {quoted(nested)}.")
    # A long text that is stored once may stand in a million rows: measure before spelling it out.
    table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=flat).read(flat)
    chunks = [c for column in table for c in column.chunks if pa.types.is_dictionary(c.type)]
    lengths = [pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks]
    check_bytes(sum(pc.sum(length).as_py() or 0 for length in lengths), "Unpacked, the file")
    frame = table.to_pandas(date_as_object=False)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    categories = {field.name for field in schema if pa.types.is_dictionary(field.type)}
    for place, (name, column) in enumerate(frame.items()):
        if isinstance(column.dtype, pd.CategoricalDtype) and name not in categories:
            frame.isetitem(place, column.astype(column.cat.categories.dtype))
    return _columns(frame.reset_index(drop=True), log)


def labelled_columns(data: bytes, kind: str, log: Log) -> Columns:
    """An SPSS or a Stata file."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    options = {"encoding": log.asked.encoding, "dates_as_pandas_datetime": True}
    _, about = read(io.BytesIO(data), metadataonly=True, user_missing=True, **options)
    rows, width = max(about.number_rows or 0, 0), max(about.number_columns, 1)
    check_shape(rows, width)
    check_bytes(rows * sum(about.variable_storage_width.values()), "Unpacked, the file")
    # Some files do not say how many rows they have.
    frame, _ = read(io.BytesIO(data), row_limit=min(MOST_ROWS, MOST_CELLS // width) + 1, **options)
    check_shape(*frame.shape)
    for name in about.missing_ranges:
        log.note("the codes that the file declares as missing were read as missing.", name)
    for name, labels in about.variable_value_labels.items():
        if name in frame and name not in log.asked.number_columns:
            frame[name] = _labelled(name, frame[name], labels, log)
    return _columns(frame, log)


def _labelled(name: str, column: pd.Series, labels: Mapping[Any, str], log: Log) -> pd.Series:
    """Labels in the order of their codes if every value has one, and otherwise the codes."""
    codes = log.codes(name)
    spelled = {code: str(code).removesuffix(".0") for code in sorted(column.dropna().unique())}
    seen = [code for code in spelled if not {spelled[code], labels.get(code)} & codes]
    if seen and all(code in labels for code in seen):
        log.note("codes were replaced by their labels.", name)
        levels = dict.fromkeys(labels[code] for code in seen)
        named = column.map({code: labels[code] for code in seen})
        return named.astype(pd.CategoricalDtype(list(levels)))
    for code in seen:
        if code in labels and spelled[code] not in log.asked.keep and not _on_scale(code, seen):
            log.ask(
                f"In '{name}', {spelled[code]} has the label '{labels[code]}' and was read as a "
                "number. Is it a code for a missing value?",
                {
                    "Missing": log.adding("missing_in", (name, spelled[code])),
                    "A number": log.adding("keep", spelled[code]),
                },
                name,
            )
    return column


def _on_scale(code: Any, seen: list[Any]) -> bool:
    """Whether a labelled code is a point of a scale, such as 1 for "poor" beside 2, 3 and 4."""
    return isinstance(code, str) or (0 <= code <= 10 and min(seen) <= 3)


def _columns(frame: pd.DataFrame, log: Log) -> Columns:
    if frame.empty:
        raise InputError("The file has no rows of data. Give a table with a row for each case.")
    columns: Columns = {}
    names = unique_names(list(map(str, frame.columns)), log)
    for name, (_, column) in zip(names, frame.items(), strict=True):
        if log.asked.kind_of(name) in ("text", "label"):
            column = column.astype("str").str.removesuffix(".0")
        elif column.dtype.kind == "m":
            log.note("durations were read as days.", name)
            column = column / pd.Timedelta(days=1)
        elif column.dtype.kind in "iuf" and not isinstance(column.dtype, np.dtype):
            column = pd.Series(column.to_numpy(dtype=float, na_value=np.nan))
        columns[name] = Cells.of(column) if pd.api.types.is_string_dtype(column.dtype) else column
    return columns
