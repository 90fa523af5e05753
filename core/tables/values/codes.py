"""Marks and codes for a missing value: NA and its kin, and numbers such as -99."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import gammainc

from ...arrays import Array
from ...errors import quoted
from ..grid import Text, among, blanked, matches
from ..reading import Log, counted
from ..spelling import MISSING, MISSING_NUMBER, is_value
from .column import Column
from .numerals import seen

_LENGTHS = range(2, 11)
_DECIMALS = ("", ".9", ".99", ".999")
_NINES = {f"{s}{'9' * n}{d}" for s in ("", "-") for n in _LENGTHS for d in _DECIMALS}
_NINES |= {f"-9{d}" for d in _DECIMALS}
# Surveys tell "refused" from "don't know" by codes beside the nines, or by other repeated digits.
_BESIDE = {f"{s}{'9' * (n - 1)}{d}" for s in ("", "-") for n in _LENGTHS for d in "678"}
_BESIDE |= {"-8", "-7", "-1"}
_REPEATED = {f"{s}{d * n}" for s in ("", "-") for n in _LENGTHS for d in "678"}


def _values(code: str) -> set[float]:
    """Stata and Parquet may hold -99.9 in single precision, as -99.90000153."""
    value = float(code)
    exact = abs(value) < 1e6 and float(str(np.float32(value))) == value
    return {value, float(np.float32(value))} if exact else {value}


_CODES = {value: code for code in _NINES | _BESIDE | _REPEATED for value in _values(code)}


def without_marks(name: str, text: Text, log: Log) -> tuple[Text, list[str]]:
    """With nulls for blanks and marks of missing values; and the marks that were there."""
    return _without(text, among(text, {"", *(MISSING - log.kept(name)), *log.codes(name)}))


def without_number_marks(name: str, text: Text, log: Log) -> tuple[Text, list[str]]:
    """The same, with the marks that mean missing only among numbers and dates."""
    text, marks = without_marks(name, text, log)
    text, more = _without(text, matches(text, MISSING_NUMBER) & ~among(text, log.kept(name)))
    return text, marks + more


def _without(text: Text, marked: Array) -> tuple[Text, list[str]]:
    if not marked.any():
        return text, []
    marks = pc.unique(text.filter(pa.array(marked))).to_pylist()
    return blanked(text, marked), sorted(filter(None, marks))


def tell_marks(name: str, marks: list[str], log: Log) -> None:
    if marks:
        log.note(f"{quoted(marks)} {'were' if marks[1:] else 'was'} read as missing.", name)


def without_codes(name: str, column: pd.Series, log: Log) -> pd.Series:
    """With blanks for the values that the user has declared missing."""
    for code in sorted(log.codes(name)):
        if (coded := _holds(column, code.replace(log.reading.decimal or ".", "."))).any():
            column = column.mask(coded)
            tell_marks(name, [code], log)
    return column


def question_codes(columns: Mapping[str, Column], log: Log) -> None:
    """Ask about values that look like codes, and about those that are codes in another column."""
    confirmed = {code for _, code in log.asked.missing_in if code in _CODES.values()} - {"-1"}
    holders: dict[str, int] = {}
    for name, read in columns.items():
        column, numeric = read.values, read.values.dtype.kind in "iuf"
        if not (numeric or read.labels):
            continue
        likely = _among_numbers(seen(column.to_numpy())) if numeric else _among_labels(read.labels)
        passed = log.kept(name) | log.codes_in_question(name)
        likely = [code for code in likely if code not in passed]
        offered = sorted(confirmed - passed - set(likely))
        if not (codes := likely + [code for code in offered if _holds(column, code).any()]):
            continue
        for code in set(codes) - set(holders):
            holders[code] = sum(
                bool(_holds(other.values, code).any()) for other in columns.values()
            )
        rows = counted(sum(int(_holds(column, code).sum()) for code in codes), "row")
        kind, one = "number" if numeric else "label", len(codes) == 1
        choices = {"Missing": log.adding("missing_in", *((name, code) for code in codes))}
        if any(holders[code] > 1 for code in codes):
            choices["Missing in every column"] = log.adding("missing", *codes)
        if not one:
            choices[f"Only {codes[0]} is missing"] = log.adding(
                "missing_in", (name, codes[0])
            ) | log.adding("keep_in", *((name, code) for code in codes[1:]))
        value = f"A {kind}" if one else f"{kind.title()}s"
        kept = {value: log.adding("keep_in", *((name, code) for code in codes))}
        listed = quoted(codes).replace("'", "")
        log.ask(
            f"In '{name}', {listed} {'was' if one else 'were'} read as {value.lower()} ({rows}). "
            + ("Is it a code for a missing value" if one else "Are they codes for missing values")
            + ("?" if likely else ", as in another column?"),
            choices | kept if likely else kept | choices,
            name,
        )


def _holds(column: pd.Series, code: str) -> Array:
    if column.dtype.kind in "iuf":
        with suppress(ValueError):
            return np.isin(column.to_numpy(), list(_values(code)))
    elif column.dtype.kind in "OU":
        return column.isin([code]).to_numpy()
    return np.full(len(column), False)


def _among_labels(labels: Sequence[str]) -> list[str]:
    codes = set(labels) & set(_CODES.values())
    if any(map(is_value, set(labels) - codes)) or not codes & _NINES:
        codes = {code for code in codes if float(code) < -9}
    return sorted(codes, key=lambda code: (code not in _NINES, code))


def _among_numbers(found: Array) -> list[str]:
    """The values that look like codes and do not belong with the rest, nines first."""
    high = len(found) and float(found.max()) in _CODES
    if not (high or found.min(initial=0) < -1):
        return []
    ends = found if high else found[found < 0]
    held = np.unique(ends[np.isin(ends, list(_CODES))]).astype(float).tolist()
    if not held or not len(rest := found[~np.isin(found, held)].astype(float)):
        return [_CODES[value] for value in held if abs(value) > 900]
    largest = np.abs(rest).max()
    far = [v for v in held if len(rest) > 4 and abs(v) > max(9, 3 * largest)]
    far += [v for v in held if v < -9 and rest.min() >= 0]
    rest = np.r_[rest, [v for v in held if _CODES[v] in _REPEATED and v not in far]]
    nines = [v for v in held if _CODES[v] in _NINES and _stands_out(v, found, rest)]
    beside = [
        value
        for value in held
        if _CODES[value] in _BESIDE
        and any(abs(value - code) <= (8 if value > -9 > code - 1 else 3) for code in nines)
        and _stands_out(value, found, rest)
    ]
    if any(v > 0 and _CODES[v] in _BESIDE and v not in beside + far for v in held):
        nines = [value for value in nines if value != 99]  # the rest runs up to it
    return [_CODES[value] for value in dict.fromkeys([*nines, *beside, *far])]


def _stands_out(code: float, found: Array, rest: Array) -> bool:
    if code < 0 <= rest.min():
        return True
    gap, count = np.abs(rest - code).min(), int((found == code).sum())
    if code < -90:
        return _chance(code, count, rest) < 0.01
    outside = not rest.min() < code < rest.max() and gap > abs(code) / 10
    return bool(outside and (gap > rest.max() / 2 - rest.min() / 2 or (code > 0 and count > 2)))


def _chance(code: float, count: int, rest: Array) -> float:
    """Of so many values exactly at the code, given how thickly the rest lie round it (Poisson)."""
    reach = abs(code) / 5
    near = rest[np.abs(rest - code) <= reach]
    decimals = next((d for d in range(6) if np.allclose(near, near.round(d), rtol=1e-7)), 6)
    return float(gammainc(count, len(near) * 10.0**-decimals / (2 * reach)))
