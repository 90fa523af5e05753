"""From the bytes of a text file to a Grid."""

import codecs
import csv
import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import slices
from ...errors import InputError
from ..grid import Grid, Text
from ..limits import MOST_CELLS, check_shape
from ..reading import Log
from ..spelling import is_value, is_word
from .separator import aligned, guess_separator, records

SAMPLE_BYTES, SAMPLE_LINES = 2**18, 400
BULK_BYTES = 2**16  # above this, Arrow's parser is worth its start-up


def text_grid(data: bytes, log: Log) -> Grid:
    """From text in UTF-8."""
    data = data.removeprefix(codecs.BOM_UTF8)
    data = data.replace(b"\0", b"") if b"\0" in data else data
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    size = _size_without_empty_end(data)
    codes = np.frombuffer(data, np.uint8, size)
    count = 1 + sum(int(np.count_nonzero(codes[part] == 10)) for part in slices(size, 2**18))
    check_shape(count, 1, slack=3)
    try:
        separator = _separator(data, log)
        bulk = size > BULK_BYTES and separator not in ("", " ") and separator.isascii()
        grid = _regular_grid(data, size, separator, count) if bulk else None
        return grid or Grid.of(_rows(data[:size], separator, log))
    except csv.Error as error:
        raise InputError(
            "A cell runs on for pages. Look for a quotation mark that is never closed, "
            "and check that the file holds a table."
        ) from error


def unpacked(grid: Grid, log: Log) -> Grid:
    """A table whose every row was saved into one cell, as Excel does with a foreign separator."""
    filled = [j for j in range(len(grid.columns)) if any(grid.columns[j][:50].to_pylist())]
    if len(filled) != 1 or log.asked.separator == "" or log.reading.separator == " ":
        return grid
    column = grid.columns[filled[0]]
    lines = list(filter(None, column[:SAMPLE_LINES].to_pylist()))
    separator = guess_separator(lines, Log()) if len(lines) > 1 else ""
    rows = list(records((line + "\n" for line in lines), separator)) if separator.strip(" ") else []
    if not rows or len({len(row) for row in rows}) > 1 or not any(map(is_word, rows[0])):
        return grid
    named = not any(map(is_value, rows[0])) and any(map(is_value, rows[1]))
    if not (named or (len(rows[0]) > 2 and f"{separator} " not in lines[0])):
        return grid  # such as "Lee, Ann"
    if any(grid.filled(j).any() for j in range(len(grid.columns)) if j != filled[0]):
        return grid
    log.note(f"Each row stood in a single cell, and was cut at {separator!r}.")
    cut = (next(records([cell + "\n"], separator)) for cell in column.to_pylist())
    return Grid.of(zip(grid.lines.tolist(), cut, strict=True))


def _size_without_empty_end(data: bytes) -> int:
    """Spreadsheets may save a million rows of bare separators below the data."""
    for start in reversed(range(0, len(data), SAMPLE_BYTES)):
        if kept := len(data[start : start + SAMPLE_BYTES].rstrip(b"\r\n\t ,;\x1a")):
            end = data.find(b"\n", start + kept)
            return len(data) if end < 0 else end
    raise InputError("There is no data: it is empty. Give a table with a row for each case.")


def _separator(data: bytes, log: Log) -> str:
    lines = data[:SAMPLE_BYTES].decode(errors="ignore").replace("\r", "").split("\n")
    if len(data) > SAMPLE_BYTES and len(lines) > 1:
        lines.pop()  # cut short
    separator = log.asked.separator
    if separator is None:
        declared = re.fullmatch(r'"?sep=([^"])"?', lines[0])
        first = max((log.asked.header_line or log.asked.first_line or 1) - 1, 0)
        sample = lines[first : log.asked.last_line][:SAMPLE_LINES] or lines[:SAMPLE_LINES]
        separator = declared[1] if declared else guess_separator(sample, log)
        log.guesses["separator"] = separator
    return separator


def _regular_grid(data: bytes, size: int, separator: str, count: int) -> Grid | None:
    """The fast way, for a file in which every line is a row and all rows are equally wide."""
    from pyarrow import csv as arrow_csv

    if b'"' in data and f'{separator} "'.encode() in data:
        return None
    first = io.BytesIO(data).readline(SAMPLE_BYTES).decode(errors="ignore")
    width = len(next(records([first], separator)))
    if width < 2 or data.count(b'"', data.rfind(b"\n", 0, size) + 1) % 2:
        return None
    check_shape(1, width, slack=2)
    if count * width > 1.1 * MOST_CELLS:
        check_shape(data.count(separator.encode(), 0, size) // (width - 1), width, slack=1.1)
        return None
    types = dict.fromkeys(map(str, range(width)), pa.string())
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data)[:size],
            arrow_csv.ReadOptions(column_names=list(types), block_size=max(2**20, 2**13 * width)),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=types),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != count:
        return None
    return Grid(list(map(_trimmed, table.columns)), np.arange(1, count + 1), np.full(count, width))


def _trimmed(column: pa.ChunkedArray) -> Text:
    # As signed bytes, both white space and all that is not ASCII come below "!".
    letters = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in column.chunks)
    padded = any(block.min(initial=127) < ord("!") for block in letters)
    return pc.utf8_trim_whitespace(column) if padded else column


def _rows(data: bytes, separator: str, log: Log) -> Iterator[tuple[int, list[str]]]:
    lines = [line.decode() for line in io.BytesIO(data.replace(b"\r", b""))]
    if separator == "":
        yield from enumerate(([_unquoted(line.strip())] for line in lines), 1)
        return
    if len(longest := max(lines, key=len)) > SAMPLE_BYTES:
        check_shape(1, longest.count(separator), slack=100)
    if separator == " " and (rows := aligned(lines)):
        yield from enumerate(rows, 1)
        return
    reader, start, told = records([*lines, "\n"], separator), 0, False
    for row in reader:
        if start == len(lines):
            return
        if reader.line_num > start + 1:
            _check_quotes(lines[start : reader.line_num], separator, start + 1)
            if not told:
                log.note(f"A quoted cell runs over several lines, first at line {start + 1}.")
            told = True
        yield start + 1, row
        start = reader.line_num


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _check_quotes(lines: list[str], separator: str, line: int) -> None:
    """A stray quotation mark would swallow the rows below it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f"Line {line} opens a quotation mark that is not closed. Close it or remove it."
        ) from None
