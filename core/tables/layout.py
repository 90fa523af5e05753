"""Which rows of a grid are data, and what its columns are called."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from ..arrays import Array
from ..errors import InputError, quoted
from .grid import Cells, Grid, mask
from .header import Top, filled, is_rule
from .limits import check_shape
from .reading import Log, counted
from .spelling import is_value, is_word

_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt)\b.{0,12}")
_SUMMARY = re.compile(r"(?i)(mean|average|median|sd|std\.? ?dev\.?|min|max|count|n|all):?")
_NOTE = re.compile(r"(?i)[*#†©`]|(sources?|notes?|legend|quelle|fuente)\b|.*: |\(\d+ rows?\)")


def lay_out(grid: Grid, log: Log, unnamed: str | None = None) -> tuple[dict[str, Cells], Array]:
    """The columns by name, and the line of each row. A lone column with no name is `unnamed`."""
    asked = log.asked
    used = np.logical_or.reduce([grid.filled(j) for j in range(len(grid.columns))])
    if not used.any():
        raise InputError("There is no data: it is empty. Give a table with a row for each case.")
    stop = _position(grid, asked.last_line + 1) if asked.last_line else len(grid)
    top, header, first = _find_start(grid, used, stop, log)
    if asked.last_line is None:
        stop = _find_stop(grid, top, first, log)
    names = [] if header is None else grid.rows(header, header + 1)[0][: grid.widths[header]]
    rows = _data_rows(grid, np.arange(first, stop), used, names, top, log)
    if not len(rows):
        raise InputError(
            "There are no rows of data below the column names. Add some, or check which lines "
            "are the header, the first row and the last."
        )
    log.guesses |= {"first_line": int(grid.lines[first]), "last_line": int(grid.lines[stop - 1])}
    names = _fit_names(grid, rows, names, top, log)
    kept = [j for j, name in enumerate(names) if name or grid.filled(j)[rows].any()] or [0]
    span = range(kept[0], kept[-1] + 1)
    check_shape(len(rows), len(span))
    names = [names[j] for j in span]
    if header and len(set(names) - {""}) < filled(names):
        names = _with_groups(names, grid.rows(header - 1, header)[0][span.start : span.stop])
    names = [unnamed] if unnamed and names == [""] else unique_names(names, log)
    return {name: grid.cells(j, rows) for name, j in zip(names, span, strict=True)}, grid.lines[
        rows
    ]


def unique_names(given: list[str], log: Log) -> list[str]:
    given = [unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*", " ", n.strip())) for n in given]
    names: dict[str, str] = {}
    for place, original in enumerate(given, 1):
        name = stem = original or f"column_{place}"
        copy = 1
        while name in names or (name != original and name in given):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = original
    if new := [name for name, original in names.items() if name != original]:
        log.note(f"Columns with no name, or a repeated one, were named {quoted(new)}.")
    return list(names)


def _position(grid: Grid, line: int) -> int:
    return int(np.searchsorted(grid.lines, min(line, grid.lines[-1] + 1)))


def _lines(first: int, last: int) -> str:
    return f"Line {first} was" if first == last else f"Lines {first} to {last} were"


def _find_start(grid: Grid, used: Array, stop: int, log: Log) -> tuple[Top, int | None, int]:
    """The top of the table, and the positions of its header and its first row."""
    header_line, first_line = log.asked.header_line, log.asked.first_line
    if header_line and first_line and first_line <= header_line:
        raise InputError("The first row of data must come below the header. Change one of them.")
    offset = _position(grid, header_line or (first_line if header_line == 0 else None) or 1)
    if not used[offset:stop].any() or (header_line and not used[offset]):
        raise InputError(
            f"There is nothing on the lines chosen. Choose among lines 1 to {grid.lines[-1]}."
        )
    offset += int(used[offset:].argmax())
    end = min(stop, offset + max(20, min(400, 20_000 // len(grid.columns))))
    top = Top(
        grid.rows(offset, end), grid.widths[offset:end].tolist(), log.reading.separator == " "
    )
    start = 0 if header_line or (header_line == 0 and first_line) else top.start()
    line = int(grid.lines[offset + start])
    if header_line is None:
        headed = top.is_header(start) and (first_line is None or line < first_line)
        header_line = log.guesses["header_line"] = line if headed else 0
        if not headed:
            log.note(f"No column names were found, so line {first_line or line} is the first row.")
        elif top.is_doubtful(start):
            log.ask(
                f"Line {line} holds numbers, but was read as the column names. Is that right?",
                {"Column names": {"header_line": line}, "A row of data": {"header_line": 0}},
            )
    if start and (header_line or not first_line):
        log.note(f"{_lines(grid.lines[offset], line - 1)} skipped, as titles above the table.")
    first = start + bool(header_line)
    if header_line and not first_line:
        while first < min(start + 4, len(top.rows) - 1) and top.is_subheading(first):
            log.note(
                f"Line {grid.lines[offset + first]} was skipped, as units or more headings: "
                f"{quoted(filter(None, top.rows[first]), 3)}."
            )
            first += 1
    header = offset + start if header_line else None
    return top, header, _position(grid, first_line) if first_line else offset + first


def _find_stop(grid: Grid, top: Top, first: int, log: Log) -> int:
    """The position past the last row of data, which totals and notes may follow."""
    offset = max(first + 1, len(grid) - 100)
    rows, stop = grid.rows(offset, len(grid)), len(grid)
    widths = grid.widths[offset:].tolist()
    for i in reversed(range(len(rows))):
        apart = any(not any(row) for row in rows[max(0, i - 12) : i]) and top.width > 1
        apart = apart and sum(map(any, rows)) > 4 * sum(not any(row) for row in rows[: i - 12])
        if not any(rows[i]):
            continue
        if not (
            _is_note(rows[i], widths[i], apart, top) or _is_total(grid, offset + i, apart, top)
        ):
            break
        stop = offset + i
    if stop == len(grid):
        return stop
    text = " ".join(filter(None, rows[stop - offset]))
    skipped = f"{_lines(grid.lines[stop], grid.lines[-1])} skipped, as totals or notes"
    while stop > offset and not any(rows[stop - offset - 1]):
        stop -= 1
    log.ask(
        f"{skipped} below the table ('{text[:40]}'). Is that right?",
        {
            "Not data": {"last_line": int(grid.lines[stop - 1])},
            "Read them as data": {"last_line": int(grid.lines[-1])},
        },
    )
    return stop


def _is_note(row: list[str], width: int, apart: bool, top: Top) -> bool:
    lead = next(filter(None, row))
    if is_rule(row) and top.width > 1:
        return filled(row) == 1 or "=" in lead or width < top.width
    if not is_word(lead):
        return False
    marked = _NOTE.match(lead) is not None
    if top.spaced:
        prose = top.words(row) > top.values(row) or not top.values(row)
        return prose and (marked or apart or width != top.widths[top.body[0]])
    if top.width == 1:
        return bool(top.numeric) and marked
    if filled(row) > 2 or (top.values(row) and not (marked and apart)):
        return False
    # A name with its numbers left blank is a row, and perhaps the very one to predict.
    out_of_place = filled(row) == 1 and (width < top.width or row.index(lead) in top.numeric)
    sparse = filled(row) < top.width or top.words(row) > 0
    return sparse and (marked or (apart and filled(row) == 1) or (out_of_place and " " in lead))


def _is_total(grid: Grid, i: int, apart: bool, top: Top) -> bool:
    row = grid.rows(i, i + 1)[0]
    for j, cell in enumerate(row):
        set_off = apart or j in top.numeric
        if (_TOTAL.fullmatch(cell) or (set_off and _SUMMARY.fullmatch(cell))) and top.values(row):
            alone = cell.lower().rstrip(":").split()[-1] in _TOTAL.pattern or set_off
            return alone and mask(pc.equal(grid.columns[j], cell)).sum() == 1
    return False


def _data_rows(grid: Grid, rows: Array, used: Array, names: list[str], top: Top, log: Log) -> Array:
    """Without empty lines, comments and repeats of the header."""
    if max(top.width, filled(names)) < 2:
        return rows  # in a single column an empty line is a missing value
    repeats = np.full(len(grid), bool(names) and any(map(is_word, names)))
    for name, column in zip(names, grid.columns, strict=False):
        if repeats[rows].any():
            repeats &= mask(pc.equal(column, name))
    comments = mask(pc.starts_with(grid.columns[0], "#" if top.spaced else "# "))
    comments &= grid.widths != top.widths[top.body[0]]
    for skip, what in ((~used, "empty line"), (repeats, "repeated header"), (comments, "comment")):
        if count := int(skip[rows].sum()):
            line = grid.lines[rows[skip[rows].argmax()]]
            log.note(f"Skipped {counted(count, what)} among the rows, first at line {line}.")
            rows = rows[~skip[rows]]
    return rows


def _fit_names(grid: Grid, rows: Array, names: list[str], top: Top, log: Log) -> list[str]:
    """A name, perhaps empty, for each column. Refuses rows whose cells may have shifted."""
    widths = grid.widths[rows]
    usual = int(np.bincount(widths).argmax())
    if top.spaced and names[:1] == ["#"] and len(names) == usual + 1:
        names = names[1:]
    if top.spaced and names[-1:] == [""] and grid.filled(len(names) - 1)[rows].mean() < 0.5:
        names = names[:-1]
    if names and widths.min() == len(names) + 1 and grid.filled(len(names))[rows].any():
        labels = grid.columns[0].take(rows)
        if len(pc.unique(labels)) == len(rows) and grid.filled(0)[rows].all():
            log.note("The header is one name short, so the first column holds row names, as in R.")
            names = ["", *names]
    names = names or [""] * (usual if top.spaced else max(usual, int(widths[0]), 1))
    width = len(names)
    beyond = [grid.filled(j)[rows] for j in range(width, len(grid.columns))]
    long = rows[np.logical_or.reduce(beyond)] if beyond else rows[:0]
    short = rows[(widths < width) & (widths > 0)]
    for i in [*long[:1000], *(short[:1] if top.spaced else [])]:
        row = grid.rows(i, i + 1)[0]
        remark = len(long) <= 1000 and i in long and width - 1 in top.numeric
        if not (remark and is_value(row[width - 1]) and not any(map(is_value, row[width:]))):
            raise InputError(
                f"Line {grid.lines[i]} has {counted(int(grid.widths[i]), 'cell')}, but the table "
                f"has {counted(width, 'column')}. Check the separator and the header line, put "
                "quotation marks around a cell that holds the separator, and write NA for a blank."
            )
    if len(long):
        remark_text = " ".join(filter(None, grid.rows(long[0], long[0] + 1)[0][width:]))
        log.note(
            f"Remarks after the last column were left out on {counted(len(long), 'line')}, first "
            f"at line {grid.lines[long[0]]} ('{remark_text}')."
        )
    if len(short) and (any(names[grid.widths[short].min() :]) or not any(names)):
        log.note(
            f"The last cells are absent on {counted(len(short), 'line')}, first at line "
            f"{grid.lines[short[0]]}. They were read as missing."
        )
    return names


def _with_groups(names: list[str], above: list[str]) -> list[str]:
    """Tell repeated names apart by the headings that span them."""
    counts, group, joined = Counter(names), "", []
    for name, heading in zip(names, above, strict=True):
        group = heading or group
        joined.append(f"{group} {name}".strip() if name and counts[name] > 1 else name)
    return joined if len(set(joined)) > len(counts) else names
