"""From a column of text to dates."""

import datetime
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..grid import Text, floats, joined, matches, parts
from ..reading import Log
from ..spelling import MOMENT, ZONES
from .days import Day, read_day

SERIALS = (10_000, 73_050)  # spreadsheets count days: these are 1927 and 2099
YEARS_AHEAD = 30  # how far ahead a year of two digits may lie
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
_DATED = re.compile(r"(?i)date|datum|fecha|^day$|born|hired")
_BIRTH = re.compile(r"(?i)birth|born|dob\b|\bdob|geb(?:\b|urt|oren|oorte)|naiss|nasc|nacim|urodz")


def iso_dates(text: Text) -> Array | None:
    """The fast way, for a column in which every cell is a date such as 2020-04-03."""
    if text.null_count == len(text) or not matches(text[:300].drop_null(), r"\d{4}-.*").all():
        return None
    try:
        return pc.cast(text, pa.timestamp("us")).to_numpy(zero_copy_only=False).copy()
    except pa.ArrowInvalid:
        return None


def read_dates(name: str, text: Text, log: Log) -> Array:
    """NaT where the cell is blank or is no date. Each distinct day is read once."""
    part = parts(text, MOMENT)
    encoded = part["date"].fill_null("").dictionary_encode()
    written, rows = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    days = {word: day for word in written if (day := read_day(word))}
    if days and name not in log.asked.date_columns and not _are_dates(name, days, log):
        return np.full(len(text), np.datetime64("NaT", "us"))
    days = _with_years_first(name, days, log)
    last_year = _last_year(name, days, log)
    by_order = {first: _starts(map(days.get, written), last_year, first) for first in (True, False)}
    values = _in_order(name, written, by_order, log).astype("M8[us]")[rows]
    for period in sorted({day.period for day in days.values()} - {"day"}):
        first_day = "its Monday, as ISO 8601 counts weeks" if period == "week" else "its first day"
        log.note(f"each {period} was read as {first_day}.", name)
    values = values + _time_of_day(name, part, log)
    return np.where(np.isnat(values), _from_numbers(name, text, log), values)


def _are_dates(name: str, days: dict[str, Day], log: Log) -> bool:
    """Some cells are dates one by one, but not as a column."""
    periods = {day.period for day in days.values()}
    if len(periods - {"day"}) > 1:
        kinds = " and ".join(f"{period}s" for period in sorted(periods))
        log.note(
            f"'{name}' was kept as text, since it mixes {kinds}. "
            "To read one kind as dates, choose its first and last line."
        )
        return False
    if all(re.fullmatch(rf"\d{{4}}[-/]{(day.year + 1) % 100:02}", w) for w, day in days.items()):
        return False  # seasons or financial years, such as 2010-11
    if periods != {"month"} or any(day.year > 99 for day in days.values()):
        return True
    # In a list of months it is the month that changes. In Mar-10, Mar-11 it may be the day.
    steps = [(a.year != b.year) - (a.number != b.number) for a, b in pairwise(days.values())]
    one_month = len({day.number for day in days.values()}) == 1
    if sum(steps) <= 0 or not (one_month or all(0 < day.year < 32 for day in days.values())):
        return True
    if "-" not in (example := next(iter(days))):
        return False
    log.ask(
        f"In '{name}', '{example}' was read as a month and a year. Or is the number a day?",
        {
            "A month and a year": log.adding("date_columns", name),
            "A day: keep it as text": log.adding("text_columns", name),
        },
        name,
    )
    return True


def _starts(days: Iterable[Day | None], last_year: int, day_first: bool) -> Array:
    years = ((day, day and _full_year(day.year, last_year)) for day in days)
    return np.array([day and day.start(year or 0, day_first) for day, year in years], "M8[D]")


def _with_years_first(name: str, days: dict[str, Day], log: Log) -> dict[str, Day]:
    """21-03-25, 21-03-26 and 21-03-27 are more likely three days than three years."""
    short = {word: day for word, day in days.items() if day.swappable and day.year < 100}
    turned = {word: Day(day.day, day.number, day.year) for word, day in short.items()}
    if not short or log.asked.year_first is not None:
        return days | turned if log.asked.year_first else days
    ahead = datetime.date.today().year + YEARS_AHEAD
    if np.isnat(dates := _starts(turned.values(), ahead, True)).any():
        return days
    others = [_starts(short.values(), ahead, first) for first in (True, False)]
    spans = [np.ptp(other) for other in others if not np.isnat(other).any()]
    yearly = {day.day for day in short.values()} <= {1, 30, 31}
    if spans and (len(short) < 3 or yearly or 10 * np.ptp(dates) >= min(spans)):
        return days
    if spans:
        log.ask_once(
            name,
            f"'{next(iter(short))}' was read with the year first. Is that right?",
            {"Year first": {"year_first": True}, "Year last": {"year_first": False}},
        )
    log.note("dates were read with the year first.", name)
    return days | turned


def _full_year(digits: int, last_year: int) -> int:
    return digits if digits > 99 else last_year - (last_year - digits) % 100


def _last_year(name: str, days: dict[str, Day], log: Log) -> int:
    """The end of the century in which years of two digits lie: by default, the present."""
    today = datetime.date.today()
    digits = sorted({day.year for day in days.values() if day.year < 100})
    if not digits:
        return today.year
    if (last := dict(log.asked.last_year).get(name)) is None:
        last = _end_of_run(digits, today.year)
        if not _BIRTH.search(name.replace("_", " ")):
            last = _past_or_future(name, days, last, log)
        elif (_starts(days.values(), last, log.reading.day_first is not False) > today).any():
            last = today.year - 1
    years = sorted(_full_year(year, last) for year in digits)
    span = years[0] if len(years) == 1 else f"{years[0]} to {years[-1]}"
    log.note(f"years with two digits were read as {span}.", name)
    return last


def _past_or_future(name: str, days: dict[str, Day], past: int, log: Log) -> int:
    """Years that would all lie near the present, and some ahead of it, are a real doubt."""
    now = datetime.date.today().year
    near = {word: _full_year(d.year, now + YEARS_AHEAD) for word, d in days.items() if d.year < 100}
    earliest, latest = min(near.values()), max(near.values())
    if latest <= now or earliest <= now - YEARS_AHEAD:
        return past
    ends = [latest, past] if earliest <= now + 3 else [past, latest]
    years = [_full_year(latest % 100, end) for end in ends]
    log.ask(
        f"In '{name}', '{max(near, key=near.__getitem__)}' was read as in {years[0]}. "
        f"Or is it in {years[1]}?",
        {f"In {y}": log.adding("last_year", (name, e)) for y, e in zip(years, ends, strict=True)},
        name,
    )
    return ends[0]


def _end_of_run(digits: Sequence[int], this_year: int) -> int:
    """Years such as 20 to 90 run through the present one, and belong together in the past."""
    years = sorted(_full_year(year, this_year) for year in digits)
    torn = years[0] + 100 - years[-1]
    widest, end = max(((b - a, a) for a, b in pairwise(years)), default=(0, this_year))
    return end if torn <= 5 and widest >= max(15, 4 * torn) else this_year


def _in_order(name: str, written: list[str], by_order: dict[bool, Array], log: Log) -> Array:
    """The order of day and month is the one that the column proves, or else the file."""
    differs = by_order[True].view(np.int64) != by_order[False].view(np.int64)
    if not differs.any():
        return by_order[True]
    example, words = written[differs.argmax()], {True: "day", False: "month"}
    seen = {first: days[~np.isnat(days)] for first, days in by_order.items()}
    monthly = [first for first, days in seen.items() if (days == days.astype("M8[M]")).all()]
    if len(seen[True]) != len(seen[False]):
        first = len(seen[True]) > len(seen[False])
    elif log.asked.day_first is not None or "day_first" in log.proven:
        first = bool(log.reading.day_first)
    elif monthly and len(seen[True]) > 12:
        first = monthly[0]
    elif "." in example:  # no country writes the month first with points
        first = True
    else:
        first = monthly[0] if monthly else bool(log.reading.day_first)
        log.ask_once(
            name,
            f"'{example}' was read with the {words[first]} first. Is that right?",
            {f"{words[order].title()} first": {"day_first": order} for order in (first, not first)},
        )
    log.note(f"dates were read with the {words[first]} first.", name)
    if log.reading.day_first is None:
        log.guesses["day_first"] = first
    return by_order[first]


def _time_of_day(name: str, part: dict[str, Text], log: Log) -> Array:
    """In UTC, and NaT for a time such as 25:61."""
    hour, minute, second = (np.nan_to_num(floats(part[p])) for p in ("hour", "minute", "second"))
    possible = (hour <= 24) & (minute < 60) & (second < 61)
    afternoon = matches(part["half"], "[Pp].*")
    hour = np.where(matches(part["half"], ".+"), hour % 12 + 12 * afternoon, hour)
    zones = joined(part["zone"].fill_null("")).dictionary_encode()
    ahead = np.array([_minutes_ahead(zone) for zone in zones.dictionary.to_pylist()])
    if ahead.any():
        log.note("times were converted to UTC.", name)
    minutes = 60 * hour + minute - ahead[zones.indices.to_numpy()]
    time = np.round(1e6 * (60 * minutes + second)).astype("m8[us]")
    return np.where(possible, time, np.timedelta64("NaT", "us"))


def _minutes_ahead(zone: str) -> float:
    if offset := re.search(r"([-+])(\d\d??):?(\d\d)?$", zone):
        return int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3] or 0))
    return 60 * ZONES.get(zone, 0)


def mention_serials(name: str, values: Array, log: Log) -> None:
    """With no date among them they stay numbers, since each program counts from its own day."""
    found = values[~np.isnan(values)] if _DATED.search(name) else values[:0]
    if len(found) and SERIALS[0] <= found.min() and found.max() <= SERIALS[1]:
        log.note("the numbers may be a spreadsheet's dates. If so, read them as dates.", name)


def _from_numbers(name: str, text: Text, log: Log) -> Array:
    """A spreadsheet's count of days; and, in a column said to hold dates, 2020 or 20200131."""
    values = np.full(len(text), np.datetime64("NaT", "us"))
    numbers = floats(pc.replace_substring(text, ",", "."))
    if (serial := (numbers >= SERIALS[0]) & (numbers <= SERIALS[1])).any():
        values[serial] = _SERIAL_ZERO + np.round(numbers[serial] * 86400).astype("m8[s]")
        row = int(serial.argmax())
        log.note(
            f"numbers were read as a spreadsheet's dates: {text[row]} is "
            f"{values[row].astype('M8[D]')}.",
            name,
        )
    if name in log.asked.date_columns:
        for digits, form in ((4, "%Y"), (6, "%Y%m"), (8, "%Y%m%d")):
            compact = matches(text, rf"[12]\d{{{digits - 1}}}")
            words = text.filter(pa.array(compact)).to_pylist()
            values[compact] = pd.to_datetime(words, format=form, errors="coerce").as_unit("us")
    return values
