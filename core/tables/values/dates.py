"""From text to dates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..grid import Text, blanked, matches, parts
from ..spelling import DATE

_CLEAR = ("%Y-%m-%d", "%Y-%m", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y", "%b-%Y")
_ORDERS = {True: ("%d-%m-%Y", "%d-%m-%y"), False: ("%m-%d-%Y", "%m-%d-%y")}
_TO_DASHES = (
    (r"(\d)(?:st|nd|rd|th)", r"\1"),
    (r"([A-Za-z]{3})[A-Za-z]*", r"-\1-"),
    (r"[^0-9A-Za-z]+", "-"),
    ("^-", ""),
)


@dataclass(frozen=True)
class Dates:
    values: Array
    """NaT where the cell is blank or is no date."""
    day_first: bool | None
    """None if no cell depends on it."""
    doubt: str | None
    """A cell such as 03/04/2020, if nothing in the column tells its order."""
    notes: list[str]


def iso_dates(text: Text) -> Array | None:
    """The fast way, for a column in which every cell is a date such as 2020-04-03."""
    if text.null_count == len(text) or not matches(text[:300].drop_null(), r"\d{4}-.*").all():
        return None
    try:
        return pc.cast(text, pa.timestamp("us")).to_numpy(zero_copy_only=False).copy()
    except pa.ArrowInvalid:
        return None


def read_dates(text: Text, day_first: bool | None) -> Dates:
    """The order is the one that the column proves or, failing that, the one given."""
    part = parts(text, DATE)
    encoded = part["date"].fill_null("").dictionary_encode()
    days, rows = encoded.dictionary, encoded.indices.to_numpy()
    if day_first is None:
        day_first = bool(matches(days, r"\d\d?\..*").any())
    for pattern, replacement in _TO_DASHES:
        days = pc.replace_substring_regex(days, pattern, replacement)
    by_order = {order: _parse(days, _CLEAR + formats)[rows] for order, formats in _ORDERS.items()}
    read = {order: int((~np.isnat(values)).sum()) for order, values in by_order.items()}
    if read[not day_first] > read[day_first]:
        day_first = not day_first
    differs = by_order[True].view(np.int64) != by_order[False].view(np.int64)
    doubt = (
        text[int(differs.argmax())].as_py() if differs.any() and read[True] == read[False] else None
    )
    notes = []
    if differs.any() and not doubt:
        notes.append(f"dates were read with the {'day' if day_first else 'month'} first.")
    if matches(days, r"\w{1,3}-\w+-\d\d").any():
        notes.append("years with two digits were read as 1969 to 2068.")
    if matches(part["zone"], "[-+].*[1-9].*").any():
        notes.append("times were converted to UTC.")
    values = by_order[day_first] + _time_of_day(part)
    return Dates(values, day_first if differs.any() else None, doubt, notes)


def _parse(days: Text, formats: tuple[str, ...]) -> Array:
    words = days.to_numpy(zero_copy_only=False)
    values = np.full(len(words), np.datetime64("NaT", "us"))
    for form in formats:
        if (left := np.isnat(values)).any():
            values[left] = pd.to_datetime(words[left], format=form, errors="coerce").as_unit("us")
    return values


def _time_of_day(part: dict[str, Text]) -> Array:
    """In UTC, and NaT for a time such as 25:61."""

    def number(text: Text) -> Array:
        text = blanked(text, ~matches(text, ".+"))
        return pc.cast(text, pa.float64()).fill_null(0).to_numpy()

    hour, minute, second = (number(part[name]) for name in ("hour", "minute", "second"))
    possible = (hour <= 24) & (minute < 60) & (second < 61)
    hour = np.where(
        matches(part["half"], ".+"), hour % 12 + 12 * matches(part["half"], "[Pp]."), hour
    )
    zone = parts(part["zone"], r"[-+](?P<hours>\d\d):?(?P<minutes>\d*)")
    ahead = (60 * number(zone["hours"]) + number(zone["minutes"])) * (
        1 - 2 * matches(part["zone"], "-.*")
    )
    time = np.round(1e6 * (60 * (60 * hour + minute - ahead) + second)).astype("timedelta64[us]")
    return np.where(possible, time, np.timedelta64("NaT", "us"))
