"""Status columns: which one says that a time was cut short, and which values mean "seen"."""

import re
from dataclasses import dataclass

import numpy as np

from ..tables import Table
from .variables import level_name, levels_of

MOST_STATES = 5
YES, NO = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
SEEN = re.compile(
    r"dead|died|death|deceased|event|relapsed?|recurr\w+|fail(ed|ure)?|broken?|uncensored|churned",
    re.I,
)
CUT_SHORT = re.compile(r"(right.)?censored|alive|living|lost|withdr[ae]wn?|suspended", re.I)
# In a column with such a name, a yes most likely means that the event has not come yet.
NOT_YET = re.compile(
    r"(?<!un)cens|(?<![a-z])(active|alive|surviv|ongoing|working|running|still|retained|intact)",
    re.I,
)
EVENT = re.compile(r"(?<![a-z])(event|relaps|dead|death|died|fail|recur|churn|broke|uncens)", re.I)
STATE = re.compile(r"status|outcome|observed|delta", re.I)
TIME = re.compile(
    r"time|(second|minute|hour|day|week|month|year)s|surv|duration|follow|tenure", re.I
)
PERHAPS_TIME = re.compile(
    r"(?<![a-z])(t|age|life\w*|stay|wait\w*|cycles|km|miles|hour|day|week|month)(?![a-z])", re.I
)


@dataclass(frozen=True)
class Status:
    """A column that may say whether each time ended in the event."""

    column: str
    readings: tuple[tuple[str, ...], ...]  # the values that may mean "seen", likeliest first
    plain: bool  # whether the first reading is beyond doubt


def read_status(table: Table, name: str) -> Status:
    column = table.column(name)
    counts = {level_name(v): int((column == v).sum()) for v in levels_of(column)[:50]}
    seen = tuple(filter(SEEN.fullmatch, counts))
    cut = tuple(filter(CUT_SHORT.fullmatch, counts))
    rest = tuple(label for label in counts if label not in cut)
    folded = {label.casefold() for label in counts}
    plain = False
    if seen or cut:
        first, plain = seen or rest, len(counts) == 2 or seen == rest
    elif folded <= YES | NO:
        plain = not NOT_YET.search(name)
        first = tuple(label for label in counts if label.casefold() in (YES if plain else NO))
    else:
        # Codes: the lowest is "not yet" by custom, and the commonest of the others the event.
        rest = tuple(label for label in counts if not NOT_YET.search(label))
        rest = rest[1:] if len(rest) == len(counts) else rest
        first = tuple(sorted(rest, key=counts.__getitem__)[-1:])
    readings = [first, rest * (1 < len(rest) < len(counts)), *((label,) for label in counts)]
    return Status(name, tuple(dict.fromkeys(filter(None, readings))), plain)


def is_duration(table: Table, name: str) -> bool:
    return bool(TIME.search(name)) and _could_be_duration(table, name)


def _could_be_duration(table: Table, name: str) -> bool:
    column = table.frame[name]
    return column.dtype.kind in "iuf" and not (column < 0).any() and column.nunique() > 2


def status_columns(table: Table, time: str, timed: bool = False) -> tuple[list[Status], bool]:
    """Those that may censor `time`, likeliest first, and whether the first does beyond doubt.

    `timed` says that the outcome is known to be a time to an event, whatever its name.
    """
    if not _could_be_duration(table, time):
        return [], False
    named = timed or is_duration(table, time)
    alone = not any(is_duration(table, name) for name in table.frame)
    evidence = {
        name: _evidence(table, time, name)
        for name, column in table.frame.items()
        if name != time and name not in table.strays and 2 <= column[:1000].nunique() <= MOST_STATES
    }
    if named:
        needed = 1 if timed else 2
    elif alone and PERHAPS_TIME.search(time):
        needed = 3
    else:
        evidence = {name: 3 for name in evidence if alone and "cens" in name.casefold()}
        needed = 3
    best = max(evidence.values(), default=0)
    found = [read_status(table, name) for name, e in evidence.items() if e == best >= needed]
    return found, named and best == 3 and len(found) == 1 and found[0].plain


def _evidence(table: Table, time: str, name: str) -> int:
    """3 for a status column by its name or its labels, 2 for a likely one, 1 for any flag."""
    column = table.frame[name].dropna()
    labels = {level_name(value).casefold() for value in column.unique()}
    coded = labels <= YES | NO or labels <= set("01234")
    if len(labels) > MOST_STATES:
        return 0
    if any(SEEN.fullmatch(label) or CUT_SHORT.fullmatch(label) for label in labels):
        return 3 if labels & {"dead", "died", "alive", "censored"} or _is_named(name) else 2
    if coded and _is_named(name):
        return 3
    if _is_named(name) or (coded and STATE.search(name)):
        return 2
    if not (labels <= YES | NO or labels == {"1", "2"}):
        return 0
    # A study that ends on one day leaves its longest times tied, and all cut short.
    times = table.frame[time]
    last = table.frame[name][times == times.max()]
    share = (column == last.iloc[0]).mean()
    ended = last.nunique() == 1 and np.power(share, len(last) - 1) < 0.01
    return 2 if ended or name.casefold().endswith("ed") else 1


def _is_named(name: str) -> bool:
    return bool(EVENT.search(name) or NOT_YET.search(name) or name.casefold() == "status")
