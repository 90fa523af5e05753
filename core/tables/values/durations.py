"""From text such as 1:02:03 or 1h 30min to seconds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..grid import Text, floats, matches, parts
from ..reading import Log
from ..spelling import CLOCK, SPAN

_SECONDS_IN = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


def read_durations(name: str, text: Text, log: Log) -> Array:
    """NaN where the cell is blank or is no duration."""
    clock, span = (parts(pc.replace_substring(text, ",", "."), form) for form in (CLOCK, SPAN))
    days, first, second, third = (floats(clock[p]) for p in ("days", "first", "second", "third"))
    twelve_hour = matches(clock["half"], ".+")
    first = np.where(twelve_hour, first % 12 + 12 * matches(clock["half"], "[Pp].*"), first)
    short = np.isnan(third) & np.isnan(days) & ~twelve_hour & ~np.isnan(first)
    if short.any() and _are_ratios(text, short):
        return np.full(len(text), np.nan)
    seconds = np.where(short, 1, 60) * (60 * first + second) + np.nan_to_num(third)
    seconds = np.where(matches(clock["sign"], "-"), -1, 1) * (seconds + 86400 * np.nan_to_num(days))
    amounts = np.array([floats(span[unit]) * size for unit, size in _SECONDS_IN.items()])
    seconds = np.where(np.isnan(amounts).all(axis=0), seconds, np.nansum(amounts, axis=0))
    if (found := ~np.isnan(seconds)).any():
        row = int(found.argmax())
        unit = "seconds"
        if (short == found).all() and not (
            seconds % 1 > 0
        ).any():  # either way, the number is the same
            unit = "seconds, or as minutes if they are hours and minutes"
        log.note(f"times were read as {unit}: {text[row]} is {seconds[row]:.15g}.", name)
    return seconds


def _are_ratios(text: Text, short: Array) -> bool:
    """Dilutions such as 1:20, 1:40 and 1:80 look like times, but for their round numbers."""
    return bool(
        matches(text, r"1:(?:[6-9]\d|\d{3,})").any()
        or (short.sum() > 2 and matches(text.filter(pa.array(short)), "1:[1-5]0").all())
    )
