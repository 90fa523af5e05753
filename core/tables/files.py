"""The one way in for files and for pasted text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..errors import InputError
from .assemble import assemble
from .formats.delimited import text_grid, unpacked
from .formats.encoding import as_utf8
from .formats.labelled import labelled_frame
from .formats.parquet import parquet_frame
from .formats.workbook import sheet_grid
from .grid import Cells, Grid
from .layout.names import unique_names
from .layout.rows import lay_out
from .limits import MOST_BYTES, MOST_ROWS, check_bytes, check_shape
from .reading import Log, Reading, ReadingError
from .spelling import is_value
from .table import Table

_FORMATS = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x00-\x08\x15]",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}
_NOT_TABLES = {
    "a PDF": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP",
    "compressed": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|svg)",
    "JSON": rb"""(\xef\xbb\xbf)?\s*(\[\s*[\[{]|\{\s*")""",
    "a document": rb"\{\\rtf",
    "in a binary format": rb"(?!\xff\xfe|\xfe\xff)([^\x01-\x08]*[\x01-\x08]){8}",
}


def read_table(source: str | os.PathLike[str] | BinaryIO, **overrides: Any) -> Table:
    """Read a path or a binary file. Each keyword is a field of `Reading`, and replaces a guess."""
    with _logged(overrides) as log:
        data = _bytes_of(source)
        kind = _format_of(data)
        if kind == "text":
            return _table_in(text_grid(as_utf8(data, log), log), log)
        if kind == "workbook":
            with _opening(kind):
                grid = sheet_grid(data, log)
            return _table_in(grid, log)
        with _opening(f"{kind} file"):
            frame = (
                parquet_frame(data, log) if kind == "Parquet" else labelled_frame(data, kind, log)
            )
        return assemble(_columns_of(frame, log), np.arange(1, len(frame) + 1), log)


def read_text(text: str, **overrides: Any) -> Table:
    """Read cells pasted from a spreadsheet, a value a line, or one line of values."""
    with _logged(overrides) as log:
        if not isinstance(text, str):
            raise InputError("read_text takes text. For a file, use read_table.")
        check_bytes(len(text), "The text")
        line = text.strip().strip(",; ")
        if line and "\n" not in line and "\r" not in line:
            values = _listed(line.encode(errors="replace").decode(), log)
            check_shape(len(values), 1)
            grid = Grid.of(enumerate(([value] for value in values), 1))
            return assemble({"value": Cells(grid.columns[0])}, grid.lines, log)
        return _table_in(text_grid(text.encode(errors="replace"), log), log, unnamed="value")


def _table_in(grid: Grid, log: Log, unnamed: str | None = None) -> Table:
    return assemble(*lay_out(unpacked(grid, log), log, unnamed), log)


def _columns_of(frame: pd.DataFrame, log: Log) -> dict[str, Cells | pd.Series]:
    """Columns that come with types keep them, but text is read like any other."""
    if frame.empty:
        raise InputError("The file has no rows of data. Give a table with a row for each case.")
    columns: dict[str, Cells | pd.Series] = {}
    names = unique_names(list(map(str, frame.columns)), log)
    for name, (_, column) in zip(names, frame.items(), strict=True):
        kind = log.asked.kind_of(name)
        if kind in ("text", "label", "date") and column.dtype.kind in "iuf":
            column = column.astype("str").str.removesuffix(".0")
        elif kind in ("text", "label"):
            column = column.astype("str")
        elif column.dtype.kind == "m":
            log.note("durations were read as days.", name)
            column = column / pd.Timedelta(days=1)
        elif column.dtype.kind in "iuf" and not isinstance(column.dtype, np.dtype):
            column = pd.Series(column.to_numpy(dtype=float, na_value=np.nan))
        columns[name] = Cells.of(column) if pd.api.types.is_string_dtype(column.dtype) else column
    return columns


def _listed(line: str, log: Log) -> list[str]:
    """The values in a line such as `3, 5, 8`, `3 5 8` or `1,5; 2,5`."""
    line = re.sub(r"^\[(.*)\]$|^c\((.*)\)$", r"\1\2", line).strip(",; ")
    line = re.sub(r"([<>≤≥]=?) +", r"\1", line)
    separator = log.asked.separator
    if separator is None:
        separator = next((mark for mark in ("\t", ";", ", ", " ") if mark in line), ",")
        if separator == ", " and not all(
            is_value(value) for value in line.split(", ", 999)[:999] if "," in value
        ):
            separator = ","
        if separator == "," and is_value(line) and "," in line:
            log.ask(
                f"'{line}' was read as separate values. Or is it one number?",
                {"Separate values": {"separator": ","}, "One number": {"separator": ""}},
            )
    if not separator:
        return [line]
    return line.split(None if separator == " " else separator, MOST_ROWS) or [""]


@contextmanager
def _logged(overrides: dict[str, Any]) -> Iterator[Log]:
    log = Log()
    try:
        log.asked = Reading.of(overrides)
        yield log
    except InputError as error:
        raise ReadingError(str(error), log.reading, log.sheets) from error.__cause__


@contextmanager
def _opening(kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # each library has its own errors, and Rust's are no Exception
        raise InputError(
            f"This {kind} cannot be opened: it is damaged, incomplete or protected by a password. "
            "Open it in the program that made it, and save it again or as CSV."
        ) from error


def _bytes_of(source: Any) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            check_bytes(os.stat(path := os.path.expanduser(source)).st_size)
            with open(path, "rb") as file:
                data = file.read(MOST_BYTES + 1)
        elif hasattr(source, "read"):
            if hasattr(source, "seekable") and source.seekable():
                source.seek(0)  # an upload is read again each time that a choice changes
            data = source.read(MOST_BYTES + 1)
        else:
            data = source
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"The file '{str(source)[:200]}' cannot be opened "
            f"({getattr(error, 'strerror', None) or error}). Check its name and its folder."
        ) from error
    if not isinstance(data, bytes | bytearray):
        raise InputError("Give a path, or a file opened with 'rb'. For text, use read_text.")
    check_bytes(len(data))
    return bytes(data)


def _format_of(data: bytes) -> str:
    for kind, signature in _FORMATS.items():
        if re.match(signature, data):
            return kind
    for what, signature in _NOT_TABLES.items():
        if re.match(signature, data[:1000], re.DOTALL):
            raise InputError(
                f"The file is {what}. Give the table itself, as CSV, Excel, OpenDocument, SPSS, "
                "Stata or Parquet."
            )
    return "text"
