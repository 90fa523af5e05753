"""From named columns to a Table, with a word on each cell that looks wrong."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from ..errors import InputError, quoted
from .corrections import corrected
from .grid import Cells, blanked, joined, parts
from .reading import COLUMN_KINDS, Log, counted
from .spelling import NUMBER
from .table import Table
from .values.columns import Column, read_column
from .values.numerals import are_whole, proofs, seen

_NINES = re.compile(r"-?9{2,}(?:\.9+)?|-9")


def assemble(raw: Mapping[str, Cells | pd.Series], lines: Array, log: Log) -> Table:
    """A Series already has its type; Cells are yet to be read."""
    asked = log.asked
    named = [name for option in COLUMN_KINDS for name in getattr(asked, option)]
    named += [name for name, _ in asked.missing_in] + [name for _, name, _ in asked.corrections]
    if absent := [name for name in dict.fromkeys(named) if name not in raw]:
        raise InputError(f"There is no column {quoted(absent)}. The columns are {quoted(raw, 20)}.")
    raw = corrected(raw, lines, log)
    sure = settle_decimal([cells for cells in raw.values() if isinstance(cells, Cells)], log)
    columns = {
        name: read_column(name, cells, log, sure) if isinstance(cells, Cells) else Column(cells)
        for name, cells in raw.items()
    }
    table = with_columns(Table(pd.DataFrame(index=range(len(lines))), lines=lines), columns, log)
    _question_total(table, log)
    questions = (replace(asked, columns=asked.columns or tuple(raw)) for asked in log.questions)
    return replace(
        table, notes=log.notes, questions=tuple(questions), reading=log.reading, sheets=log.sheets
    )


def with_columns(table: Table, columns: Mapping[str, Column], log: Log) -> Table:
    """The table with these columns in it, and each stray word pointed at by its row."""
    index = table.frame.index
    values = {name: _finish(name, c.values, log).set_axis(index) for name, c in columns.items()}
    bounds = {name: column.bounds for name, column in columns.items() if column.bounds is not None}
    strays = {name: column.strays for name, column in columns.items() if column.strays is not None}
    spellings = {name: column.spelling for name, column in columns.items() if column.spelling}
    for name, words in strays.items():
        rows = np.flatnonzero(pd.notna(words))
        kind = "date" if values[name].dtype.kind == "M" else "number"
        more = f", nor in {counted(len(rows) - 1, 'more row')}" * (len(rows) > 1)
        codes = [(name, word) for word in pd.unique(words[rows])]
        log.ask(
            f"In '{name}', there is no {kind} in {table.row_name(int(rows[0]))}, which holds "
            f"'{words[rows[0]]}'{more}. Correct it, or read it as missing.",
            {
                "Read as missing": log.adding("missing_in", *codes),
                "The column holds labels": log.adding("text_columns", name),
            },
            name,
            about_strays=True,
        )
    return replace(
        table,
        frame=pd.DataFrame(dict(table.frame.items()) | values, copy=False),
        bounds={**table.bounds, **bounds},
        strays={**table.strays, **strays},
        spellings={**table.spellings, **spellings},
    )


def settle_decimal(columns: list[Cells], log: Log) -> bool:
    """Guess the file's decimal mark from its first rows, and say whether they prove it."""
    if log.asked.decimal or not columns:
        return True
    rows = max(20, 10_000 // len(columns))
    typed = [
        cells.text[:rows]
        if cells.numbers is None
        else blanked(cells.text[:rows], ~np.isnan(cells.numbers[:rows]))
        for cells in columns
    ]
    sample = pa.concat_arrays(list(map(joined, typed)))
    digits = parts(sample, NUMBER)["digits"].drop_null()
    proof = proofs(digits)
    if any(proof.values()):
        log.guesses["decimal"] = max(proof, key=proof.__getitem__)
    else:
        commas = any("," in cell for cell in digits.to_pylist())
        log.guesses["decimal"] = "," if commas and log.reading.separator == ";" else "."
    return sum(map(bool, proof.values())) == 1


def _finish(name: str, column: pd.Series, log: Log) -> pd.Series:
    """Blank the numbers declared missing, and ask about those that may be."""
    if not (isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"):
        return column
    for code in sorted(log.codes(name)):
        with suppress(ValueError):
            if (coded := column == float(code.replace(log.reading.decimal or ".", "."))).any():
                column = column.mask(coded)
                log.note(f"'{code}' was read as missing.", name)
    found = seen(column.to_numpy())
    extremes = sorted({float(found.min()), float(found.max())}) if len(found) else []
    for extreme in extremes:
        code = f"{extreme:.7g}" if abs(extreme) < 1e6 else f"{extreme:.15g}"
        if _NINES.fullmatch(code) and code not in log.asked.keep and _stands_out(extreme, found):
            rows = counted(int((found == extreme).sum()), "row")
            log.ask(
                f"In '{name}', {code} was read as a number ({rows}). "
                "Is it a code for a missing value?",
                {
                    "Missing": log.adding("missing_in", (name, code)),
                    "A number": log.adding("keep", code),
                },
                name,
            )
    whole = len(found) == len(column) and are_whole(found) and max(map(abs, extremes)) < 2**53
    return column.astype(np.int64) if whole else column


def _stands_out(extreme: float, found: Array) -> bool:
    rest = found[found != extreme].astype(float)
    if not len(rest):
        return abs(extreme) > 900
    gap = np.abs(rest - extreme).min()
    return bool(
        extreme < 0 <= rest.min() or gap > max(rest.max() / 2 - rest.min() / 2, abs(extreme) / 10)
    )


def _question_total(table: Table, log: Log) -> None:
    """A last row that adds up the others may be a total without the label."""
    if len(table) < 4 or log.asked.last_line or not log.reading.last_line or table.lines is None:
        return
    numbers = [column.to_numpy() for _, column in table.frame.items() if column.dtype.kind in "if"]
    with np.errstate(all="ignore"):
        sums = [
            np.count_nonzero(values[:-1] > 0) > 2
            and np.isclose(np.nansum(values[:-1]), values[-1], atol=0)
            for values in numbers
            if np.isfinite(values[-1])
        ]
    if 2 * sum(sums) > len(sums):
        above, last = table.lines[-2:].tolist()
        log.ask(
            f"Line {last} is the sum of the rows above it, but was read as data. Is it a total?",
            {"A total": {"last_line": above}, "A row of data": {"last_line": last}},
        )
