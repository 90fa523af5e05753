"""Tables as CSV and Excel files, in which text never becomes a formula."""

import io
import re

import pandas as pd

from ..errors import InputError

MOST_EXCEL_CELLS = 1_000_000
# A lone sign, or a signed number, is harmless. Text that looks marked already is marked again,
# so that taking off what MARKED finds gives every text back.
FORMULA = re.compile(r"(?![+-][\d.,]*$)'*(\s*[=+\-@]|[\t\r])")
MARKED = re.compile(r"^'(?='*(\s*[=+\-@]|[\t\r]))")
FIRST_EXCEL_DATE = pd.Timestamp("1900-03-01")


def to_csv(frame: pd.DataFrame, blank: str = "") -> bytes:
    """Text that starts like a formula gains the apostrophe by which spreadsheets mark text."""
    safe = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OUT" and any(map(is_marked, column.unique())):
            safe.isetitem(place, column.astype(object).map(_guarded))
    # The mark makes Excel read it as UTF-8.
    return (
        safe.rename(columns=_guarded)
        .to_csv(index=False, na_rep=blank, float_format=lambda x: str(x).removesuffix(".0"))
        .encode("utf-8-sig", "replace")
    )


def is_marked(cell: object) -> bool:
    return isinstance(cell, str) and bool(FORMULA.match(cell))


def _guarded(cell: object) -> object:
    return f"'{cell}" if is_marked(cell) else cell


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
        with_time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for place, (name, column) in enumerate(frame.items()):
            cells, style = column.astype(object).where(column.notna(), None), None
            if column.dtype.kind == "M":
                column = column.dt.tz_localize(None)
                style = (
                    with_time if (column.dropna() != column.dropna().dt.normalize()).any() else None
                )
                cells = cells.mask(column < FIRST_EXCEL_DATE, column.astype(str))
            sheet.set_column(place, place, min(max(len(str(name)) + 2, 19 if style else 11), 40))
            sheet.write(0, place, str(name))
            write = sheet.write_number if column.dtype.kind in "iuf" else sheet.write
            for row, cell in enumerate(cells.tolist(), 1):
                if cell is not None:
                    write(row, place, cell, style)
    return file.getvalue()
