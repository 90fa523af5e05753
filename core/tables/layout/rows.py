"""Which rows of a grid are data, and what its columns are called."""

import numpy as np
import pyarrow.compute as pc

from ...arrays import Array
from ...errors import InputError, quoted
from ..grid import Cells, Grid, mask
from ..limits import check_shape
from ..reading import Log, counted, lines_were
from ..spelling import is_value, is_word
from .footer import find_stop
from .header import data_start, first_row, is_doubtful, is_header, may_be_data
from .names import combined, unique_names
from .top import Top, filled, is_rule


def lay_out(grid: Grid, log: Log, unnamed: str | None = None) -> tuple[dict[str, Cells], Array]:
    """The columns by name, and the line of each row. A lone column with no name is `unnamed`."""
    asked = log.asked
    used = grid.used()
    if not used.any():
        raise InputError("There is no data: it is empty. Give a table with a row for each case.")
    stop = _position(grid, asked.last_line + 1) if asked.last_line else len(grid)
    top, header, first = _find_start(grid, used, stop, log)
    if asked.last_line is None:
        stop = find_stop(grid, top, first, log)
    names = [] if header is None else grid.rows(header, header + 1)[0][: grid.widths[header]]
    rows = _data_rows(grid, np.arange(first, stop), used, names, top, log)
    if not len(rows):
        raise InputError(
            "There are no rows of data below the column names. Add some, or check which lines "
            "are the header, the first row and the last."
        )
    log.guesses |= {"first_line": int(grid.lines[first]), "last_line": int(grid.lines[stop - 1])}
    if header is not None:
        names = _header_names(grid, header, first, top, log)
    names = _fit_names(grid, rows, names, top, log)
    grid = _with_merged_cells(grid, rows, top, log)
    kept = [j for j, name in enumerate(names) if name or grid.filled(j)[rows].any()] or [0]
    span = range(kept[0], kept[-1] + 1)
    check_shape(len(rows), len(span))
    names = [names[j] for j in span]
    names = [unnamed] if unnamed and names == [""] else unique_names(names, log)
    columns = {name: grid.cells(j, rows) for name, j in zip(names, span, strict=True)}
    return columns, grid.lines[rows]


def _header_names(grid: Grid, header: int, first: int, top: Top, log: Log) -> list[str]:
    """From the header and the headings below it, but not from rows of data that were left out."""
    headings = 1 if top.spaced else data_start(top, header - top.offset) + top.offset - header
    stop = header + max(1, min(headings, first - header))
    merges = [merge for merge in grid.merges if header <= merge.top < stop - 1]
    rows = [row for row in grid.spread(merges).rows(header, stop) if not is_rule(row)]
    own = grid.rows(header, header + 1)[0]
    names = combined(rows or [own], merged=bool(merges))
    if names != own:
        lines = lines_were(grid.lines[header], grid.lines[stop - 1])
        log.note(f"{lines} joined into the column names.")
    named = max((j + 1 for j, name in enumerate(names) if name), default=0)
    return names[: max(named, grid.widths[header])]


def _with_merged_cells(grid: Grid, rows: Array, top: Top, log: Log) -> Grid:
    """A cell across the whole table is a heading within it, and no value of every column."""
    merges = [
        merge
        for merge in grid.merges
        if rows[0] <= merge.top <= rows[-1] and merge.right - merge.left + 1 < max(top.width, 2)
    ]
    if merges:
        log.note(
            f"Each merged cell was read as the value of all the cells that it covers "
            f"({counted(len(merges), 'range')}, first at line {grid.lines[min(merges).top]})."
        )
    return grid.spread(merges)


def _position(grid: Grid, line: int) -> int:
    return int(np.searchsorted(grid.lines, min(line, grid.lines[-1] + 1)))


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
        grid.rows(offset, end),
        grid.widths[offset:end].tolist(),
        log.reading.separator == " ",
        offset,
    )
    start = 0 if header_line or (header_line == 0 and first_line) else first_row(top)
    line = int(grid.lines[offset + start])
    if header_line is None:
        headed = is_header(top, start) and (first_line is None or line < first_line)
        header_line = log.guesses["header_line"] = line if headed else 0
        if not headed:
            log.note(f"No column names were found, so line {first_line or line} is the first row.")
        elif is_doubtful(top, start):
            log.ask(
                f"Line {line} holds numbers, but was read as the column names. Is that right?",
                {"Column names": {"header_line": line}, "A row of data": {"header_line": 0}},
            )
    if start and (header_line or not first_line):
        log.note(f"{lines_were(grid.lines[offset], line - 1)} skipped, as titles above the table.")
    first = start + bool(header_line)
    if header_line and not first_line:
        first = _below_headings(grid, top, start, log)
    header = offset + start if header_line else None
    return top, header, _position(grid, first_line) if first_line else offset + first


def _below_headings(grid: Grid, top: Top, header: int, log: Log) -> int:
    first = data_start(top, header)
    skipped = [i for i in range(header + 1, first) if any(top.rows[i])]
    doubtful = may_be_data(top, header, first)
    if not skipped or (doubtful and log.asked.blank_rows):  # then each row is to be kept
        return header + 1
    lines = grid.lines[top.offset + skipped[0] : top.offset + first + 1].tolist()
    cells = quoted(dict.fromkeys(cell[:40] for cell in top.rows[skipped[0]] if cell), 3)
    told = f"{lines_were(lines[0], lines[-2])} skipped, as units or more headings ({cells})."
    if doubtful:
        choices = {"Not data": {"first_line": lines[-1]}, "Read as data": {"first_line": lines[0]}}
        choices["The column names"] = {"header_line": lines[0], "first_line": lines[-1]}
        log.ask(f"{told} Is that right?", choices)
    else:
        log.note(told)
    return first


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
    empty = ~used
    if log.asked.blank_rows:  # all but those below the last row of data
        empty[: rows[used[rows]].max(initial=0)] = False
    for skip, what in ((empty, "empty line"), (repeats, "repeated header"), (comments, "comment")):
        if count := int(skip[rows].sum()):
            line = grid.lines[rows[skip[rows].argmax()]]
            log.note(f"Skipped {counted(count, what)} among the rows, first at line {line}.")
            rows = rows[~skip[rows]]
    return rows


def _fit_names(grid: Grid, rows: Array, names: list[str], top: Top, log: Log) -> list[str]:
    """A name, perhaps empty, for each column. Refuses rows whose cells may have shifted."""
    rows = rows[grid.widths[rows] > 0] if grid.widths[rows].any() else rows
    widths = grid.widths[rows]
    usual = max(1, int(np.bincount(widths).argmax()))
    if top.spaced and names[:1] == ["#"] and len(names) == usual + 1:
        names = names[1:]
    if top.spaced and names[-1:] == [""] and grid.filled(len(names) - 1)[rows].mean() < 0.5:
        names = names[:-1]
    if names and widths.min() == len(names) + 1 and grid.filled(len(names))[rows].any():
        labels = grid.columns[0].take(rows)
        if len(pc.unique(labels)) == len(rows) and grid.filled(0)[rows].all():
            log.note("The header is one name short, so the first column holds row names, as in R.")
            names = ["", *names]
    names = names or [""] * (usual if top.spaced else max(usual, int(widths[0])))
    width = len(names)
    beyond = [grid.filled(j)[rows] for j in range(width, len(grid.columns))]
    long = rows[np.logical_or.reduce(beyond)] if beyond else rows[:0]
    short = rows[(widths < width) & (widths > 0)]
    for i in [*long[:1000], *(short[:1] if top.spaced else [])]:
        row = grid.rows(i, i + 1)[0]
        # Words after a last column of numbers are remarks: nothing has been pushed out of place.
        last = [row[width - 1], *(top.rows[k][width - 1] for k in top.body)]
        remark = i in long and last[0] and not any(map(is_word, last))
        if not remark or len(long) > 1000 or any(map(is_value, row[width:])):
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
