"""From an Excel or OpenDocument workbook to a Grid."""

import datetime
import io
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError, quoted
from ..grid import Grid, Merge, matches
from ..limits import check_shape
from ..reading import Log
from ..spelling import is_value
from .spreadsheet_xml import check_archive, is_ods, ods_merges, percent_columns


def sheet_grid(data: bytes, log: Log) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if data.startswith(b"PK"):
        check_archive(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    log.sheets = tuple(sheet.name for sheet in sheets)
    if log.asked.sheet is not None and log.asked.sheet not in log.sheets:
        raise InputError(f"There is no sheet '{log.asked.sheet}'. Choose {quoted(log.sheets, 20)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    ods = is_ods(data)
    name, sheet = _first_table(book, [log.asked.sheet] if log.asked.sheet else visible, ods)
    log.guesses["sheet"] = name
    if log.asked.sheet is None and len(sheets) > 1:
        others = quoted(other for other in log.sheets if other != name)
        log.note(f"The sheet '{name}' was read. The workbook also has {others}.")
    check_shape(sheet.height, sheet.width, slack=1.1)
    rows = sheet.to_python(preserve_errors=True)
    while rows and not any(_as_text(cell).strip() for cell in rows[-1]):
        rows.pop()
    top, left = sheet.start if rows else (0, 0)
    grid = Grid.of(enumerate((list(map(_as_text, row)) for row in rows), top + 1))
    numbers = {
        j: np.array([cell if type(cell) in (int, float) else np.nan for cell in column], float)
        for j, column in enumerate(zip(*rows, strict=True))
    }
    place = book.sheet_names.index(name)
    ranges = ods_merges(data, place) if ods else ((*a, *b) for a, b in sheet.merged_cell_ranges)
    merges = [Merge(a - top, b - left, c - top, d - left) for a, b, c, d in ranges]
    grid = replace(grid, numbers=numbers, merges=[m for m in merges if min(m) >= 0])
    if mixed := _mixed_with_percent_text(grid, log):
        if data.startswith(b"PK"):
            formatted = {column - left for column in percent_columns(data, place, name)}
        else:  # nothing here reads the formats of an .xls file
            formatted = {j for j in mixed if np.nanmedian(np.abs(numbers[j])) <= 1}
        grid = replace(grid, fractions=formatted)
    return grid


def _mixed_with_percent_text(grid: Grid, log: Log) -> list[int]:
    """Formats are slow to read, and matter only where numbers stand beside text such as 27%."""
    typed = any("%" in text for _, _, text in log.asked.corrections)
    return [
        j
        for j, numbers in grid.numbers.items()
        if not np.isnan(numbers).all()
        and (typed or matches(grid.columns[j], r".*\d\s?%.{0,4}").any())
    ]


def _first_table(book: Any, names: list[str], ods: bool) -> tuple[str, Any]:
    """The first sheet with several rows of numbers, since a cover or a read-me has few."""
    best: tuple[tuple[int, int], str, Any] | None = None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not ods)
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
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return "-" * (cell.days < 0) + clock
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value
