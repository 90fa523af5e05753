"""SPSS and Stata files, whose columns come with labels for their codes and with date formats."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import quoted
from ..limits import MOST_CELLS, MOST_ROWS, check_bytes, check_shape
from ..reading import Log
from ..values.answers import is_no_answer
from ..values.codes import tell_marks
from .encoding import decoded

_SPSS_DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_SPSS_TIME = re.compile(r"[DM]?TIME")
_STATA_TIME = re.compile(r"%-?(?:t(?P<unit>[cCdwmqhy])|d)(?P<shown>.*)")
_STATA_CLOCK = re.compile(r"(?:[Hh]{2}|MM|mm|SS|s|[Aa][Mm]|\W|_)+")  # shows no day
_SPSS_ZERO, _STATA_ZERO = np.datetime64("1582-10-14", "us"), np.datetime64("1960-01-01", "us")
# Stata's %tC counts the leap seconds, each of which came just before one of these months.
_LEAPS = np.array(
    [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
    + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
    "M8[us]",
)


def labelled_frame(data: bytes, kind: str, log: Log) -> pd.DataFrame:
    import pyreadstat

    try:
        frame, about = _read(data, kind, log.asked.encoding)
    except (pyreadstat.ReadstatError, UnicodeDecodeError):
        # Some byte is not of the encoding that the file states. Latin-1 keeps each as it is.
        frame, about = _read(data, kind, "latin1")
        frame = _decoded_again(frame, about, log)
    for name in about.missing_ranges:
        log.note("the codes that the file declares as missing were read as missing.", name)
    for name, column in frame.items():
        if log.asked.kind_of(name) == "number":
            continue
        if column.dtype.kind not in "iuf" and pd.api.types.infer_dtype(column) != "string":
            column = pd.to_numeric(column)
        if column.dtype.kind in "iuf":
            column = _in_time(name, column, about.original_variable_types.get(name) or "", log)
        if (labels := about.variable_value_labels.get(name)) and column.dtype.kind != "M":
            column = _labelled(name, column, labels, about.variable_measure.get(name), log)
        frame[name] = column
    return frame


def _read(data: bytes, kind: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    options = {"encoding": encoding, "disable_datetime_conversion": True}
    _, about = read(io.BytesIO(data), metadataonly=True, user_missing=True, **options)
    rows, width = max(about.number_rows or 0, 0), max(about.number_columns, 1)
    check_shape(rows, width)
    check_bytes(rows * sum(about.variable_storage_width.values()), "Unpacked, the file")
    # Some files do not say how many rows they have.
    frame, _ = read(io.BytesIO(data), row_limit=min(MOST_ROWS, MOST_CELLS // width) + 1, **options)
    check_shape(*frame.shape)
    return frame, about


def _decoded_again(frame: pd.DataFrame, about: Any, log: Log) -> pd.DataFrame:
    """Decode all the file's text at once, in the frame and in `about`."""
    texts = [name for name in frame if frame[name].dtype.kind not in "iuf"]
    labels = about.variable_value_labels
    words = [*frame.columns, *(cell for name in texts for cell in frame[name].unique())]
    words += [word for codes in labels.values() for pair in codes.items() for word in pair]
    words = [word for word in dict.fromkeys(words) if isinstance(word, str) and not word.isascii()]
    again = decoded(b" \x01".join(word.encode("latin1") for word in words), log).split("\x01")
    meant = dict(zip(words, map(str.rstrip, again), strict=False))

    def mended(value: Any) -> Any:
        if isinstance(value, dict):
            return {mended(key): mended(item) for key, item in value.items()}
        return meant.get(value, value) if isinstance(value, str) else value

    for part in (
        "variable_value_labels",
        "original_variable_types",
        "variable_measure",
        "missing_ranges",
    ):
        setattr(about, part, mended(getattr(about, part)))
    return frame.assign(**{name: frame[name].map(mended) for name in texts}).rename(columns=mended)


def _in_time(name: str, column: pd.Series, form: str, log: Log) -> pd.Series:
    """Dates for a column in a date format, and seconds for one in a time format."""
    values, stata = column.to_numpy(dtype=float), _STATA_TIME.fullmatch(form)
    unit = stata and (stata["unit"] or "d")
    clock = stata and unit in ("c", "C") and _STATA_CLOCK.fullmatch(stata["shown"])
    if _SPSS_TIME.match(form) or (clock and not (values >= 86_400_000 * 365).any()):
        log.note("times were read as seconds.", name)
        return column / 1000 if stata else column
    if _SPSS_DATE.match(form):
        return pd.Series(_SPSS_ZERO + _seconds(values))
    return pd.Series(_stata_dates(values, unit)) if unit else column


def _seconds(values: Array) -> Array:
    """To the millisecond, which is all that a float holds so long after 1582."""
    return np.where(np.abs(values) < 3e11, np.round(values * 1000), np.nan).astype("m8[ms]")


def _stata_dates(values: Array, unit: str) -> Array:
    if unit in "cCd":
        moments = _STATA_ZERO + _seconds(values * 86400 if unit == "d" else values / 1000)
        leaps = np.sort(_LEAPS) + np.arange(1, len(_LEAPS) + 1).astype("m8[s]")
        return moments - (unit == "C") * np.searchsorted(leaps, moments, "right").astype("m8[s]")
    values = np.floor(np.where(np.abs(values) < 1e5, values, np.nan))
    if unit == "w":  # a year has 52 weeks, and the first starts on 1 January
        return _stata_dates(values // 52 + 1960, "y") + (values % 52 * 7).astype("m8[D]")
    months = (values - 1960 * (unit == "y")) * {"m": 1, "q": 3, "h": 6, "y": 12}[unit]
    return (_STATA_ZERO.astype("M8[M]") + months.astype("m8[M]")).astype("M8[us]")


def _labelled(
    name: str, column: pd.Series, labels: Mapping[Any, str], measure: str | None, log: Log
) -> pd.Series:
    """Labels in the order of their codes if every value has one, and otherwise the codes."""
    labels = {code: label.strip() for code, label in labels.items() if label.strip()}
    found = sorted(code for code in column.dropna().unique() if code != "")
    declared = log.codes(name)
    gone = {code for code in found if declared and {_spelled(code), labels.get(code)} & declared}
    seen = [code for code in found if code not in gone]
    if gone:
        column = column.mask(column.isin(gone))
        tell_marks(name, sorted(map(_spelled, gone)), log)
    shared = Counter(labels.get(code) for code in seen)
    # A label such as ".." only holds a place on a scale.
    worded = all(label and (n == 1 or any(map(str.isalpha, label))) for label, n in shared.items())
    for code in filter(labels.__contains__, seen):
        if _may_be_missing(code, labels[code], seen, worded):
            _ask_if_missing(name, _spelled(code), labels[code], log)
    if not (seen and worded):
        if named := [f"{_spelled(code)} = {labels[code]}" for code in seen if code in labels]:
            log.note(f"the codes were kept, and their labels left out: {quoted(named, 3)}.", name)
        return column
    log.note("codes were replaced by their labels.", name)
    levels = {c: labels[c] + f" ({_spelled(c)})" * (shared[labels[c]] > 1) for c in seen}
    kind = pd.CategoricalDtype(list(levels.values()), ordered=measure == "ordinal")
    return column.map(levels).astype(kind)


def _spelled(code: Any) -> str:
    if isinstance(code, str):
        return code
    return f"{code:.7g}" if code % 1 else f"{code:.0f}"


def _ask_if_missing(name: str, code: str, label: str, log: Log) -> None:
    if code not in log.kept(name):
        choices = {"Missing": "missing_in", "A value": "keep_in"}
        log.ask(
            f"In '{name}', {code} has the label '{label}' and was read as a value. "
            "Is it a code for a missing one?",
            {choice: log.adding(option, (name, code)) for choice, option in choices.items()},
            name,
        )


def _may_be_missing(code: Any, label: str, seen: list[Any], as_labels: bool) -> bool:
    """Among labels, "Refused" is an answer like any other, unless its code sets it apart."""
    if isinstance(code, str):
        return False
    below = code < 0 and -code not in seen
    apart = below or (code > 6 and not {code - 1, code - 2, code - 3} <= set(seen))
    if as_labels:
        return apart and is_no_answer(label) and label.lower() != "other"
    return is_no_answer(label) or (
        apart and bool(re.fullmatch(r"-[7-9]|-\d\d+|9+[5-9]", f"{code:g}"))
    )
