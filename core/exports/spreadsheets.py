"""Tables as CSV and Excel files, in which text never becomes a formula."""

import io
import re

import pandas as pd

from ..errors import InputError

MOST_EXCEL_CELLS = 1_000_000
# A lone sign, or a signed number, is harmless.
FORMULA = re.compile(r"(?![+-][\d.,]*$)\s*[=+\-@]|[\t\r]")


def to_csv(frame: pd.DataFrame, blank: str = "") -> bytes:
    """Text that starts like a formula gains the apostrophe by which spreadsheets mark text."""
    safe = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OUT" and any(_guarded(v) is not v for v in column.unique()):
            safe.isetitem(place, column.astype(object).map(_guarded))
    # The mark makes Excel read it as UTF-8.
    return (
        safe.rename(columns=_guarded)
        .to_csv(index=False, na_rep=blank)
        .encode("utf-8-sig", "replace")
    )


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def check_fits_excel(rows: int, columns: int) -> None:
    if rows * columns > MOST_EXCEL_CELLS:
        raise InputError(
            f"This table has {rows * columns:,} cells, and an Excel download holds at most "
            f"{MOST_EXCEL_CELLS:,}. Download it as CSV."
        )


def to_excel(frame: pd.DataFrame) -> bytes:
    import xlsxwriter

    check_fits_excel(*frame.shape)
    file = io.BytesIO()
    options = {"in_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, options | {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        # Left to itself, it would take text for formulas and addresses.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        for place, (name, column) in enumerate(frame.items()):
            cells = column.astype(object).where(column.notna(), None).tolist()
            sheet.set_column(place, place, min(max(len(str(name)) + 2, 11), 40))
            for row, cell in enumerate([str(name), *cells]):
                sheet.write(row, place, cell)
    return file.getvalue()
