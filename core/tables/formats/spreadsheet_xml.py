"""What calamine does not tell of a zipped workbook: its size, and how cells are laid out."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import InputError
from ..grid import Merge
from ..limits import MOST_CELLS, check_bytes, check_shape

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")
_ODS_SPANS = [re.compile(rb"""%s-spanned=["'](\d+)""" % way) for way in (b"rows", b"columns")]
FORMATTED_ROWS = 1000  # how far down a sheet its formats are looked at


class OdsCell(NamedTuple):
    """A cell with a value. If it is repeated, the last of its repeats."""

    sheet: int
    row: int
    column: int
    repeats: int
    attributes: bytes


def check_archive(data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far cell in a tiny file could fill memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the workbook")
    names = archive.namelist()
    extents: dict[object, tuple[int, int]] = {}
    if "content.xml" in names:
        for cell in _ods_cells(data):
            extents[cell.sheet] = (
                cell.row + 1,
                max(cell.column + 1, extents.get(cell.sheet, (0, 0))[1]),
            )
    elif any(name.lower().endswith("workbook.xml") for name in names):
        extents = {
            name: _xlsx_extent(archive.read(name)) for name in names if name.endswith(".xml")
        }
    else:
        raise InputError(
            "The file is a zip archive or a document, not a table. Unpack it, or save the table "
            "as .xlsx or .csv."
        )
    for rows, columns in extents.values():
        if rows * columns > 1.1 * MOST_CELLS:
            check_shape(rows, columns)


def is_ods(data: bytes) -> bool:
    return data.startswith(b"PK") and "content.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def ods_merges(data: bytes, sheet: int) -> Iterator[Merge]:
    for cell in _ods_cells(data):
        if cell.sheet == sheet and b"-spanned" in cell.attributes:
            rows, columns = (_count(span, cell.attributes) for span in _ODS_SPANS)
            yield Merge(cell.row, cell.column, cell.row + rows - 1, cell.column + columns - 1)


def percent_columns(data: bytes, sheet: int, name: str) -> set[int]:
    """The columns in which some number is formatted as a percentage."""
    if is_ods(data):
        cells = (c for c in _ods_cells(data) if c.sheet == sheet and b"percentage" in c.attributes)
        return {cell.column - k for cell in cells for k in range(cell.repeats)}
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    book[name].reset_dimensions()
    return {
        cell.column - 1
        for row in book[name].iter_rows(max_row=FORMATTED_ROWS)
        for cell in row
        if isinstance(cell.value, int | float)
        and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)  # in quotes it is only a sign
    }


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    rows, letters = 0, set()
    for cell in _XLSX_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    places = [sum((c - 64) * 26**i for i, c in enumerate(word[::-1])) for word in letters]
    return rows, max(places, default=0)


def _ods_cells(data: bytes) -> Iterator[OdsCell]:
    sheet, row, column = -1, -1, -1
    for tag in _ODS_TAG.finditer(zipfile.ZipFile(io.BytesIO(data)).read("content.xml")):
        kind, attributes = tag[1], tag[2] or b""
        repeats = _count(_ODS_REPEATS, attributes)
        if kind == b"table":
            sheet, row = sheet + 1, -1
        elif kind == b"table-row":
            row, column = row + repeats, -1
        else:
            column += repeats
            if b"value" in attributes:
                yield OdsCell(sheet, row, column, repeats, attributes)


def _count(pattern: re.Pattern[bytes], attributes: bytes) -> int:
    return int(found[1]) if (found := pattern.search(attributes)) else 1
