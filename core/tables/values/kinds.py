"""What one column of text holds: numbers, dates, durations or labels."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..grid import Cells, Text, among, blanked, joined, mask, matches
from ..reading import Log, counted
from ..spelling import NUMBER, is_date, is_duration, is_value, is_word
from .annotations import without_annotations
from .codes import tell_marks, without_marks, without_number_marks
from .column import Column
from .dates import iso_dates, mention_serials, read_dates
from .durations import read_durations
from .labels import as_typed, read_labels
from .numerals import Numerals, are_whole, plain_numbers, read_numerals, seen, tell_numerals

_PLACE = "[A-Z]{2}|EMEA|APAC|LATAM"  # among which NA is Namibia, or North America
_IDENTIFIER = r"0\d+|0[xX]\w+|\d{16,}"  # 007, 0x1A, or more digits than a float holds
_MARK_OR_LABEL = re.compile(r"(?i)[-–—−*]|none|missing")  # by itself, a label
_BARE = r"-?\d*[.,]?\d*(?:[eE][-+]?\d+)?"
_POINTED_MONTH = r"(?:0[1-9]|1[0-2])\.(?:19|20)\d\d"


def read_column(name: str, cells: Cells, log: Log) -> Column:
    kind = log.asked.kind_of(name)
    if kind not in ("text", "label") and (column := as_values(name, cells, log)):
        return column
    text, marks = without_marks(name, cells.text, log)
    if "NA" in marks and "NA" not in log.codes(name):
        places = 2 * matches(text, _PLACE).sum() > len(text) - text.null_count
        if places and not among(text, ["YES"]).any():
            choices = {"Missing": "missing_in", "A value": "keep_in"}
            log.ask(
                f"In '{name}', 'NA' was read as missing. Is it a value, such as Namibia?",
                {label: log.adding(option, (name, "NA")) for label, option in choices.items()},
                name,
            )
        else:
            log.note("'NA' was read as missing. If it is a value, say to keep it.", name)
        marks.remove("NA")
    tell_marks(name, marks, log)
    return Column(as_typed(text)) if kind == "text" else read_labels(name, text, log)


def as_values(name: str, cells: Cells, log: Log, times: bool = True) -> Column | None:
    """The column as numbers or dates, or None if it holds something else."""
    kind, sample = log.asked.kind_of(name), _sample(cells.text)
    if kind == "date":
        return _as_times(name, cells.text, read_dates, log)
    bare = matches(sample, _BARE)
    odd = [] if bare.all() else pc.unique(sample.filter(pa.array(~bare)))[:100].to_pylist()
    dated = any(map(is_date, odd)) or _are_pointed_months(sample)
    if times and dated and not kind and (column := _as_times(name, cells.text, read_dates, log)):
        return column
    timed = (times or kind) and odd and _are_durations(odd)
    if timed and (column := _as_times(name, cells.text, read_durations, log)):
        return column
    filled = pc.binary_length(sample).to_numpy() > 0
    if kind or (bare & filled).any() or not any(map(is_word, odd)) or _may_be_numbers(odd):
        return _as_numbers(name, cells, log)
    return None


def _sample(text: Text) -> pa.Array:
    """A look at a few cells spares a column of labels the full treatment."""
    if len(text) < 2000:
        return joined(text)
    starts = np.linspace(0, len(text) - 50, 20, dtype=int)
    return pa.concat_arrays([joined(text[start : start + 50]) for start in starts])


def _may_be_numbers(cells: list[str]) -> bool:
    return any(map(is_value, cells)) or bool(matches(pa.array(cells), f"{NUMBER}|[０-９].*").any())


def _are_pointed_months(sample: Text) -> bool:
    """01.2020 is a month, since no number starts with such a zero."""
    zero = pc.any(pc.starts_with(sample, "01.")).as_py()
    return bool(zero and matches(sample, f"{_POINTED_MONTH}|\\D*").all())


def _are_durations(cells: list[str]) -> bool:
    """With one unit throughout, as in 5 min and 8 min, they are plain numbers in that unit."""
    durations = list(filter(is_duration, cells))
    units = {re.sub(r"[\d.,]+ ?(.).*", r"\1", cell).lower() for cell in durations}
    return len(units) > 1 or not matches(pa.array(durations, pa.string()), NUMBER).all()


def _as_times(
    name: str, text: Text, read: Callable[[str, Text, Log], Array], log: Log
) -> Column | None:
    plain, marks = without_marks(name, text, log)
    if read is read_dates and (values := iso_dates(plain)) is not None:
        tell_marks(name, marks, log)
        return Column(pd.Series(values, copy=False))
    text, marks = without_number_marks(name, text, log)
    trial = log.copy()
    tell_marks(name, marks, trial)
    values = read(name, text, trial)
    found = pd.notna(values)
    words = ~found & mask(text.is_valid())
    # One cell that a spreadsheet made a date does not turn a column of incomes into dates.
    written = (found & ~matches(text, r"\d+(?:[.,]\d+)?") | matches(text, _POINTED_MONTH)).sum()
    enough = written >= min(3, found.sum() / 5) and _few_words(values[found], text, words)
    if name in log.asked.date_columns or (found.any() and enough):
        log.adopt(trial)
        return Column(pd.Series(values), None, _strays(text, words))
    if not found.any():
        log.adopt(trial)
    return None


def _as_numbers(name: str, cells: Cells, log: Log) -> Column | None:
    forced, decimal = name in log.asked.number_columns, log.reading.decimal or "."
    known = np.full(len(cells.text), False) if cells.numbers is None else ~np.isnan(cells.numbers)
    text = blanked(cells.text, known)
    marks: list[str] = []
    notes: list[str] = []
    numerals = plain_numbers(text, decimal)
    if numerals is None:
        numerals = plain_numbers((plain := without_marks(name, text, log))[0], decimal)
        text, marks = plain if numerals else without_number_marks(name, text, log)
    if numerals is None:
        bare, notes = without_annotations(text, cells.text, forced)
        numerals = read_numerals(bare, decimal, cells.fractions)
    if cells.numbers is not None:
        numerals = replace(numerals, values=np.where(known, cells.numbers, numerals.values))
    values, sides = numerals.values, numerals.sides
    words = np.isnan(values)
    words = words & mask(text.is_valid()) if words.any() else words
    if not forced and not _are_numbers(name, numerals, text, words, marks, log):
        return None
    tell_marks(name, marks, log)
    tell_numerals(name, replace(numerals, notes=notes + numerals.notes), text, log)
    if not forced:
        mention_serials(name, values, log)
    strays = _strays(text, words)
    if sides is None:
        return Column(pd.Series(values, copy=False), None, strays)
    log.note(
        f"In '{name}', {counted(np.abs(sides).sum(), 'cell')} such as "
        f"'{text[int(np.flatnonzero(sides)[0])]}' will be treated as known only up to a limit."
    )
    bounds = np.c_[np.where(sides > 0, values, -np.inf), np.where(sides < 0, values, np.inf)]
    return Column(pd.Series(np.where(sides == 0, values, np.nan)), bounds, strays)


def _are_numbers(
    name: str, numerals: Numerals, text: Text, words: Array, marks: list[str], log: Log
) -> bool:
    values, sides = numerals.values, numerals.sides
    found = seen(values)
    if not len(found):
        labels = set(marks) - log.codes(name)
        return not words.any() and not any(_MARK_OR_LABEL.fullmatch(mark) for mark in labels)
    if sides is not None and len(found) == np.count_nonzero(sides):
        return not words.any() and (sides.min() >= 0 or sides.max() <= 0)  # <50, >=50 are groups
    if not _few_words(found, text, words):
        if len(found) > words.sum():
            word = text[int(words.argmax())]
            log.note(
                f"'{name}' was read as labels, since it mixes numbers with some like '{word}'."
            )
        return False
    if are_whole(found) and (example := _identifier(text, found)):
        log.note(f"'{name}' was kept as text, so that codes such as {example} stay as written.")
        return False
    return True


def _identifier(text: Text, found: Array) -> str | None:
    if found.max() < 1e15:
        zeros = mask(pc.starts_with(text, "0"))
        if not zeros.any():
            return None
        text = text.filter(pa.array(zeros & (pc.binary_length(text).fill_null(0).to_numpy() > 1)))
    codes = matches(text, _IDENTIFIER)
    return text[int(codes.argmax())].as_py() if codes.any() else None


def _few_words(found: Array, text: Text, words: Array) -> bool:
    """Whether the words are slips among the values, and not labels of the same standing."""
    count = int(words.sum())
    if not count or (count < len(found) and count <= max(1, len(found) // 10)):
        return True
    kinds, distinct = len(pc.unique(text.filter(pa.array(words)))), len(np.unique(found))
    return distinct >= max(5, 4 * kinds) and (count < len(found) or distinct > 10)


def _strays(text: Text, words: Array) -> Array | None:
    return blanked(text, ~words).to_numpy(zero_copy_only=False) if words.any() else None
