"""Where a table stops: the totals and notes below it."""

import re

import numpy as np

from ..grid import Grid, among
from ..reading import Log, lines_were
from ..spelling import is_word
from ..values.numerals import read_numerals
from .top import Top, filled, is_rule

_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt):?")
# These may also be names in a row of data, so they count only when set off from it.
_SUMMARY = re.compile(r"(?i)(total\b.*|mean|average|median|sd|std\.? ?dev\.?|min|max|count|all):?")
_NOTE = re.compile(r"(?i)[*†©]|# |```|(sources?|notes?|quelle|fuente) ?:|\(\d+ rows?\)")


def find_stop(grid: Grid, top: Top, first: int, log: Log) -> int:
    """The position past the last row of data."""
    offset = max(first + 1, len(grid) - 100)
    rows, stop, doubtful = grid.rows(offset, len(grid)), len(grid), False
    for i in reversed(range(len(rows))):
        if any(rows[i]):
            apart = _is_apart(rows[:i], top) and not log.asked.blank_rows
            if _is_total(rows[i], grid, apart, top):
                doubtful |= not (apart or _adds_up(grid, first, offset + i, top))
            elif not _is_note(rows[i], grid.widths[offset + i], apart, top) or (
                not apart and _is_answer(rows[i], grid, log)
            ):
                break
            stop = offset + i
    if stop == len(grid):
        return stop
    text = " ".join(filter(None, rows[stop - offset]))
    skipped = f"{lines_were(grid.lines[stop], grid.lines[-1])} skipped, as totals or notes"
    while stop > offset and not any(rows[stop - offset - 1]):
        stop -= 1
    told = f"{skipped} below the table ('{text[:40]}')."
    if doubtful:
        ends = {"Not data": grid.lines[stop - 1], "Read them as data": grid.lines[-1]}
        log.ask(f"{told} Is that right?", {k: {"last_line": int(end)} for k, end in ends.items()})
    else:
        log.note(told)
    return stop


def _adds_up(grid: Grid, first: int, total: int, top: Top) -> bool:
    """Whether a row is, in some column, the sum of those above, but for their rounding."""
    for j in top.numeric[:20]:
        values = read_numerals(grid.columns[j][first : total + 1], ".").values
        with np.errstate(all="ignore"):
            if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.01, atol=0):
                return True
    return False


def _is_apart(above: list[list[str]], top: Top) -> bool:
    """Whether an empty line lies between a row and the last data above it."""
    for row in reversed(above):
        if not any(row):
            return top.width > 1
        summary = any(_TOTAL.fullmatch(cell) or _SUMMARY.fullmatch(cell) for cell in row)
        if (
            filled(row) > 1
            and (top.values(row) > top.words(row) or not top.numeric)
            and not summary
        ):
            return False
    return False


def _is_note(row: list[str], width: int, apart: bool, top: Top) -> bool:
    lead = next(filter(None, row))
    if is_rule(row) and top.width > 1:
        return filled(row) == 1 or "=" in lead or width < top.width
    if not is_word(lead):
        return False
    marked = _NOTE.match(" ".join(row).strip()) is not None
    if top.spaced:
        prose = top.words(row) > top.values(row) or not top.values(row)
        return prose and (marked or apart or width != top.widths[top.body[0]])
    if top.width == 1:
        return marked and (bool(top.numeric) or lead == "```")
    if top.values(row):
        return marked and apart
    # A name with its numbers left blank is a row, and perhaps the very one to predict.
    out_of_place = width < top.width or row.index(lead) in top.numeric
    if filled(row) == 1:
        return marked or apart or (out_of_place and " " in lead)
    return (marked or (apart and out_of_place)) and (top.words(row) > 0 or width < top.width)


def _is_answer(row: list[str], grid: Grid, log: Log) -> bool:
    """Whether words that look like a note also stand higher up, or every row is to be kept."""
    j, lead = next((j, cell) for j, cell in enumerate(row) if cell)
    if is_rule(row) or _NOTE.match(" ".join(row).strip()):
        return False
    return log.asked.blank_rows or (filled(row) == 1 and among(grid.columns[j], [lead]).sum() > 1)


def _is_total(row: list[str], grid: Grid, apart: bool, top: Top) -> bool:
    j = next((j for j, cell in enumerate(row) if is_word(cell)), None)
    if j is None or not top.values(row) or any(row[:j]):
        return False
    set_off = apart or j in top.numeric
    named = _TOTAL.fullmatch(row[j]) or (set_off and _SUMMARY.fullmatch(row[j]))
    return bool(named) and among(grid.columns[j], [row[j]]).sum() == 1
