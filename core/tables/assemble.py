"""From named columns to a Table, with a word on each cell that looks wrong."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from ..errors import InputError, quoted
from .corrections import corrected
from .grid import Cells, blanked, joined, matches, parts
from .reading import Log, counted
from .spelling import NUMBER, is_date
from .table import Table
from .values.codes import question_codes, without_codes
from .values.column import Column
from .values.kinds import read_column
from .values.labels import in_order
from .values.numerals import are_whole, proofs


def assemble(raw: Mapping[str, Cells | pd.Series], lines: Array, log: Log) -> Table:
    """A Series already has its type; Cells are yet to be read."""
    if absent := [name for name in log.asked.columns if name not in raw]:
        raise InputError(f"There is no column {quoted(absent)}. The columns are {quoted(raw, 20)}.")
    raw = corrected(raw, lines, log)
    settle_conventions([cells for cells in raw.values() if isinstance(cells, Cells)], log)
    columns = {
        name: read_column(name, cells, log) if isinstance(cells, Cells) else Column.of(cells)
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
    columns = {name: _finished(name, column, log) for name, column in columns.items()}
    question_codes(columns, log)
    values = {name: column.values.set_axis(table.frame.index) for name, column in columns.items()}
    bounds = {name: column.bounds for name, column in columns.items() if column.bounds is not None}
    strays = {name: column.strays for name, column in columns.items() if column.strays is not None}
    spellings = {name: column.spelling for name, column in columns.items() if column.spelling}
    for name, words in strays.items():
        rows = np.flatnonzero(pd.notna(words))
        kind = "date" if values[name].dtype.kind == "M" else "number"
        more = f", nor in {counted(len(rows) - 1, 'more row')}" * (len(rows) > 1)
        codes = [(name, word) for word in pd.unique(words[rows])]
        choices = {
            "Read as missing": log.adding("missing_in", *codes),
            "The column holds labels": log.adding("text_columns", name),
        }
        if kind == "number" and not log.asked.kind_of(name) and is_date(words[rows[0]]):
            choices["The column holds dates"] = log.adding("date_columns", name)
        log.ask(
            f"In '{name}', there is no {kind} in {table.row_name(int(rows[0]))}, which holds "
            f"'{words[rows[0]]}'{more}. Correct it, or read it as missing.",
            choices,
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


def settle_conventions(columns: list[Cells], log: Log) -> None:
    """Guess the file's decimal mark and its order of day and month, from its first rows."""
    if not columns:
        return
    rows = max(20, 10_000 // len(columns))
    typed = [
        cells.text[:rows]
        if cells.numbers is None
        else blanked(cells.text[:rows], ~np.isnan(cells.numbers[:rows]))
        for cells in columns
    ]
    sample = pa.concat_arrays(list(map(joined, typed)))
    large, small = r"(?:1[3-9]|2\d|3[01])", r"(?:0?[1-9]|1[0-2])"
    orders = {True: f"{large}[-/.]{small}", False: f"{small}[-/.]{large}"}
    proven = [
        o for o, day in orders.items() if matches(sample, day + r"[-/.]\d\d(?:\d\d)?(?: .*)?").any()
    ]
    if len(proven) == 1 and log.asked.day_first is None:
        log.guesses["day_first"] = proven[0]
        log.proven.add("day_first")
    if log.asked.decimal:
        return
    digits = parts(sample, NUMBER)["digits"].drop_null()
    proof = proofs(digits)
    if any(proof.values()):
        log.guesses["decimal"] = max(proof, key=proof.__getitem__)
    else:
        commas = any("," in cell for cell in digits.to_pylist())
        log.guesses["decimal"] = "," if commas and log.reading.separator == ";" else "."
    if sum(map(bool, proof.values())) == 1:
        log.proven.add("decimal")


def _finished(name: str, column: Column, log: Log) -> Column:
    """Without the declared codes; whole numbers as integers, and labels in their order."""
    values, codes = column.values, log.codes(name)
    if values.dtype.kind in "iuf" or isinstance(values.dtype, pd.CategoricalDtype):
        values = without_codes(name, values, log)
    labels = [label for label in column.labels if label not in codes]
    values = in_order(name, values, labels, log)
    if values.dtype == float and are_whole(values.to_numpy()) and values.abs().max() < 2**53:
        values = values.astype(np.int64)
    return replace(column, values=values, labels=labels)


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
