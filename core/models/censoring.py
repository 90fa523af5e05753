"""Status columns: which one says that a time was cut short, and which values mean "seen"."""

import re
from dataclasses import dataclass
from enum import IntEnum

import pandas as pd
from scipy import special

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
    r"(?<!un)cens|cnsr|(?<![a-z])(active|alive|surviv|ongoing|working|running|still|retained|intact)",
    re.I,
)
EVENT = re.compile(r"(?<![a-z])(event|relaps|dead|death|died|fail|recur|churn|broke|uncens)", re.I)
STATE = re.compile(r"stat(us)?$|outcome|observed|delta", re.I)
TIME = re.compile(
    r"time|(second|minute|hour|day|week|month|year)s|surv|duration|follow|tenure", re.I
)
PERHAPS_TIME = re.compile(
    r"(?<![a-z])(t|age|life\w*|stay|wait\w*|cycles|km|miles|hour|day|week|month)(?![a-z])", re.I
)


class Evidence(IntEnum):
    """That a column is a status."""

    NONE = 0
    FLAG = 1
    HINT = 2
    STUDY_ENDED = 3
    SAYS_SO = 4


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
        # In R's data sets, a column called just "cens" marks the events.
        likelier = YES if plain or name.casefold() == "cens" else NO
        first = tuple(label for label in counts if label.casefold() in likelier)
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
    """A few times below zero are slips, which the fit then points at."""
    column = table.frame[name]
    return column.dtype.kind in "iuf" and (column < 0).mean() < 0.2 and column.nunique() > 2


def status_columns(table: Table, time: str, timed: bool = False) -> tuple[list[Status], bool]:
    """Those that may censor `time`, likeliest first, and whether the first does beyond doubt.

    `timed` says that the outcome is known to be a time to an event, whatever its name.
    """
    if not _could_be_duration(table, time):
        return [], False
    others = [name for name in table.frame if name != time and name not in table.strays]
    alone = not any(is_duration(table, name) for name in others)
    if named := timed or is_duration(table, time):
        needed = Evidence.FLAG if timed else Evidence.HINT
    elif alone:
        needed = Evidence.STUDY_ENDED
        others = [name for name in others if PERHAPS_TIME.search(time) or "cens" in name.casefold()]
    else:
        return [], False
    evidence = {name: _evidence(table, time, name) for name in others}
    best = max(evidence.values(), default=Evidence.NONE)
    found = [read_status(table, name) for name, e in evidence.items() if e == best >= needed]
    # Beside other durations, a status may be theirs.
    its_own = named and (alone or timed or time.casefold() == "time")
    return found, its_own and best == Evidence.SAYS_SO and len(found) == 1 and found[0].plain


def _evidence(table: Table, time: str, name: str) -> Evidence:
    column = table.frame[name].dropna()
    if column[:1000].nunique() > MOST_STATES or not 2 <= column.nunique() <= MOST_STATES:
        return Evidence.NONE
    labels = {level_name(value).casefold() for value in column.unique()}
    coded = labels <= YES | NO or labels <= set("01234")
    worded = any(SEEN.fullmatch(label) or CUT_SHORT.fullmatch(label) for label in labels)
    if labels & {"dead", "died", "alive", "censored"} or (_is_named(name) and (coded or worded)):
        return Evidence.SAYS_SO
    flag = labels <= YES | NO or labels == {"1", "2"}
    if flag and _study_ended(table.frame[time], table.frame[name]):
        return Evidence.STUDY_ENDED
    past_tense = flag and name.casefold().endswith("ed")
    if worded or past_tense or _is_named(name) or (coded and STATE.search(name)):
        return Evidence.HINT
    return Evidence.FLAG if flag else Evidence.NONE


def _study_ended(times: pd.Series, flag: pd.Series) -> bool:
    """A study that ends on one day leaves its longest times tied, nearly all with one status."""
    last = flag[times == times.max()].value_counts()
    if last.empty or last.iloc[0] < 0.95 * last.sum():
        return False
    share = (flag == last.index[0]).mean()
    return bool(special.bdtrc(last.iloc[0] - 2, last.sum() - 1, share) < 0.001)


def _is_named(name: str) -> bool:
    return bool(EVENT.search(name) or NOT_YET.search(name) or name.casefold() == "status")
