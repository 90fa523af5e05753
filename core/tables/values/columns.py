"""What one column of text holds: numbers, dates or labels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...errors import quoted
from ..grid import Cells, Text, among, blanked, joined, mask, matches
from ..reading import Log, counted
from ..spelling import DATE, MISSING, MISSING_NUMBER, NUMBER
from .dates import iso_dates, read_dates
from .labels import as_typed, read_labels
from .numerals import OTHER_MARK, Numerals, are_whole, plain_numbers, read_numerals, seen

_PLACE = "[A-Z]{2}|EMEA|APAC|LATAM"  # among which NA is Namibia, or North America
_IDENTIFIER = r"0\d+|0[xX]\w+|\d{16,}"  # 007, 0x1A, or more digits than a float holds


@dataclass(frozen=True)
class Column:
    values: pd.Series
    bounds: Array | None = None
    strays: Array | None = None
    spelling: tuple[str, str] | None = None


def read_column(name: str, cells: Cells, log: Log, sure_of_decimal: bool) -> Column:
    codes = log.codes(name)
    kind = log.asked.kind_of(name)
    if kind in (None, "number") and (column := as_numbers(name, cells, log, sure_of_decimal)):
        return column
    if kind in (None, "date") and (column := as_dates(name, cells.text, log)):
        return column
    text, marks = _without_marks(cells.text, codes, log)
    if "NA" in marks and "NA" not in codes:
        if matches(text, _PLACE).sum() > (len(text) - text.null_count) / 2 and not (
            among(text, ["YES"]).any()
        ):
            log.ask(
                f"In '{name}', 'NA' was read as missing. Is it a value, such as Namibia?",
                {"Missing": log.adding("missing", "NA"), "A value": log.adding("keep", "NA")},
                name,
            )
        else:
            log.note("'NA' was read as missing. If it is a value, say to keep it.", name)
        marks.remove("NA")
    _tell_marks(name, marks, log)
    if kind == "text":
        return Column(as_typed(text))
    values, spelling = read_labels(name, text, log)
    return Column(values, spelling=spelling)


def as_numbers(name: str, cells: Cells, log: Log, sure_of_decimal: bool) -> Column | None:
    """The column as numbers, or None if it holds something else."""
    forced, decimal = name in log.asked.number_columns, log.reading.decimal or "."
    known = np.full(len(cells.text), False) if cells.numbers is None else ~np.isnan(cells.numbers)
    text = blanked(cells.text, known)
    if not (forced or known.any() or _may_hold(text, f"{NUMBER}|[０-９].*", log)):
        return None
    marks: list[str] = []
    numerals = plain_numbers(text, decimal)
    if numerals is None:
        text, marks = _without_marks(text, log.codes(name), log)
        numerals = plain_numbers(text, decimal)
    if numerals is None:
        text, more_marks = _without_number_marks(text, log)
        numerals, marks = read_numerals(text, decimal), marks + more_marks
    if cells.numbers is not None:
        numerals = replace(numerals, values=np.where(known, cells.numbers, numerals.values))
    values, sides = numerals.values, numerals.sides
    words = np.isnan(values)
    words = words & mask(text.is_valid()) if words.any() else words
    if not forced and not _are_numbers(name, numerals, text, words, marks, log):
        return None
    _tell_marks(name, marks, log)
    _tell_numerals(name, numerals, text, log, sure_of_decimal)
    strays = _strays(text, words)
    if sides is None:
        return Column(pd.Series(values, copy=False), None, strays)
    log.note(
        f"In '{name}', {counted(np.abs(sides).sum(), 'cell')} such as "
        f"'{text[int(np.flatnonzero(sides)[0])]}' will be treated as known only up to a limit."
    )
    bounds = np.c_[np.where(sides > 0, values, -np.inf), np.where(sides < 0, values, np.inf)]
    return Column(pd.Series(np.where(sides == 0, values, np.nan)), bounds, strays)


def as_dates(name: str, text: Text, log: Log) -> Column | None:
    forced = name in log.asked.date_columns
    if not (forced or _may_hold(text, DATE, log)):
        return None
    text, marks = _without_marks(text, log.codes(name), log)
    if (values := iso_dates(text)) is not None:
        _tell_marks(name, marks, log)
        return Column(pd.Series(values, copy=False))
    text, more_marks = _without_number_marks(text, log)
    dates = read_dates(text, log.reading.day_first)
    found = ~np.isnat(dates.values)
    words = ~found & mask(text.is_valid())
    if not (forced or (found.any() and _few_words(dates.values[found], text, words))):
        return None
    _tell_marks(name, marks + more_marks, log)
    for note in dates.notes:
        log.note(note, name)
    if dates.doubt and log.asked.day_first is None:
        order = {True: "Day first", False: "Month first"}
        used = bool(dates.day_first)
        log.ask_once(
            name,
            f"'{dates.doubt}' was read with the {order[used].lower()}. Is that right?",
            {order[first]: {"day_first": first} for first in (used, not used)},
        )
    if log.reading.day_first is None:
        log.guesses["day_first"] = dates.day_first
    return Column(pd.Series(dates.values), None, _strays(text, words))


def _may_hold(text: Text, pattern: str, log: Log) -> bool:
    """A look at a sample, which spares a column of labels the full treatment."""
    if matches(text[:20], pattern).any():
        return True
    sample = text if len(text) < 2000 else _spread(text)
    sample = _without_number_marks(_without_marks(sample, set(), log)[0], log)[0].drop_null()
    return not len(sample) or bool(matches(sample, pattern).any())


def _spread(text: Text) -> Text:
    starts = np.linspace(0, len(text) - 50, 20, dtype=int)
    return pa.concat_arrays([joined(text[start : start + 50]) for start in starts])


def _are_numbers(
    name: str, numerals: Numerals, text: Text, words: Array, marks: list[str], log: Log
) -> bool:
    values, sides = numerals.values, numerals.sides
    found = seen(values)
    if not len(found):
        return not words.any() and set(marks) <= MISSING | set(log.asked.missing)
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


def _without_marks(text: Text, codes: set[str], log: Log) -> tuple[Text, list[str]]:
    """With nulls for blanks and marks of missing values; and the marks that were there."""
    return _without(text, among(text, {"", *(MISSING - set(log.asked.keep)), *codes}))


def _without_number_marks(text: Text, log: Log) -> tuple[Text, list[str]]:
    return _without(text, matches(text, MISSING_NUMBER) & ~among(text, log.asked.keep))


def _without(text: Text, marked: Array) -> tuple[Text, list[str]]:
    if not marked.any():
        return text, []
    marks = pc.unique(text.filter(pa.array(marked))).to_pylist()
    return blanked(text, marked), sorted(filter(None, marks))


def _tell_marks(name: str, marks: list[str], log: Log) -> None:
    if marks:
        log.note(f"{quoted(marks)} {'were' if marks[1:] else 'was'} read as missing.", name)


def _tell_numerals(name: str, numerals: Numerals, text: Text, log: Log, sure: bool) -> None:
    for note in numerals.notes:
        log.note(note, name)
    if numerals.decimal == ",":
        log.note("the comma was read as the decimal mark.", name)
    if not (doubt := numerals.doubt) or log.asked.decimal:
        return
    decimal = log.reading.decimal or "."
    if "." in doubt and decimal == ".":
        # 2.404 is taken at face value, unless it stands beside 950 and 1.200, or in a ; file.
        grouped = (
            matches(text, r"\D*[1-9]\d{1,2}\D*").any() and matches(text, r".*\.\d\d0\D*").any()
        )
        if not grouped and (sure or log.reading.separator != ";"):
            return
    elif sure and (decimal in doubt or log.reading.separator == ","):
        return
    meanings = {
        mark: doubt.replace(OTHER_MARK[mark], "").replace(mark, ".")
        for mark in (decimal, OTHER_MARK[decimal])
    }
    log.ask_once(
        name,
        f"'{doubt}' was read as {meanings[decimal]}. Or does it mean "
        f"{meanings[OTHER_MARK[decimal]]}?",
        {f"It means {meaning}": {"decimal": mark} for mark, meaning in meanings.items()},
    )
