"""The largest table that is read."""

from ..errors import InputError

MOST_BYTES = 200 * 2**20
MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 20_000_000


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{what} is larger than {MOST_BYTES / 2**20:.0f} MB, the most that can be read. "
            "Save a copy with only the rows and columns that you need."
        )


def check_shape(rows: int, columns: int, slack: float = 1) -> None:
    """Slack is for a count that still includes titles, notes and empty lines."""
    for count, most, things in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most * slack:
            raise InputError(
                f"The table has more than {most:,} {things}, the most that can be read. "
                "Save a copy with only the rows and columns that you need."
            )
