"""From an Excel or OpenDocument workbook to a Grid."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError, quoted
from ..grid import Grid
from ..limits import MOST_CELLS, check_bytes, check_shape
from ..reading import Log
from ..spelling import is_value

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")


def sheet_grid(data: bytes, log: Log) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if data.startswith(b"PK"):
        _check_archive(zipfile.ZipFile(io.BytesIO(data)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    log.sheets = tuple(sheet.name for sheet in sheets)
    if log.asked.sheet is not None and log.asked.sheet not in log.sheets:
        raise InputError(f"There is no sheet '{log.asked.sheet}'. Choose {quoted(log.sheets, 20)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    name, sheet = _first_table(book, [log.asked.sheet] if log.asked.sheet else visible)
    log.guesses["sheet"] = name
    if log.asked.sheet is None and len(sheets) > 1:
        others = quoted(other for other in log.sheets if other != name)
        log.note(f"The sheet '{name}' was read. The workbook also has {others}.")
    check_shape(sheet.height, sheet.width, slack=1.1)
    rows = sheet.to_python(preserve_errors=True)
    while rows and not any(_as_text(cell).strip() for cell in rows[-1]):
        rows.pop()
    first_line = sheet.start[0] + 1 if rows else 1
    grid = Grid.of(enumerate((list(map(_as_text, row)) for row in rows), first_line))
    numbers = {
        j: np.array([cell if type(cell) in (int, float) else np.nan for cell in column], float)
        for j, column in enumerate(zip(*rows, strict=True))
    }
    return replace(grid, numbers=numbers)


def _first_table(book: Any, names: list[str]) -> tuple[str, Any]:
    """The first sheet with several rows of numbers, since a cover or a read-me has few."""
    best: tuple[tuple[int, int], str, Any] | None = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = sheet.to_python(nrows=100)
        numeric_rows = sum(any(is_value(_as_text(cell)) for cell in row[:50]) for row in top)
        if numeric_rows >= max(4, len(top) / 3):
            return name, sheet
        if best is None or (numeric_rows, sheet.height) > best[0]:
            best = (numeric_rows, sheet.height), name, sheet
    if best is None:
        raise InputError("The workbook has no visible sheet. Choose a sheet by its name.")
    return best[1:]


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value


def _check_archive(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far cell in a tiny file could fill memory."""
    check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the workbook")
    names = archive.namelist()
    if "content.xml" in names:
        extents = _ods_extents(archive.read("content.xml"))
    elif any(name.lower().endswith("workbook.xml") for name in names):
        extents = [_xlsx_extent(archive.read(name)) for name in names if name.endswith(".xml")]
    else:
        raise InputError(
            "The file is a zip archive or a document, not a table. Unpack it, or save the table "
            "as .xlsx or .csv."
        )
    for rows, columns in extents:
        if rows * columns > 1.1 * MOST_CELLS:
            check_shape(rows, columns)


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    rows, letters = 0, set()
    for cell in _XLSX_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    places = [sum((c - 64) * 26**i for i, c in enumerate(word[::-1])) for word in letters]
    return rows, max(places, default=0)


def _ods_extents(xml: bytes) -> list[tuple[int, int]]:
    extents, row, column = [(0, 0)], 0, 0
    for tag in _ODS_TAG.finditer(xml):
        kind, attributes = tag[1], tag[2] or b""
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if kind == b"table":
            extents.append((0, 0))
            row = 0
        elif kind == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value" in attributes:
                extents[-1] = (row, max(column, extents[-1][1]))
    return extents
