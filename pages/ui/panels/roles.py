"""Pickers for what a column's values mean."""

import re
from itertools import permutations

from core import Table
from core.models.model import Model
from core.models.variables import level_name, levels_of

from ..page import Page
from .columns import pick_optional

EVENT_NAMES = re.compile("event|status|relaps|dea[dt]|died|fail|cens|observed|recur|churn", re.I)
TIME_NAMES = re.compile("time|days|weeks|months|years|surv|duration|follow|tenure", re.I)
SEEN_WORDS = {"dead", "died", "death", "event", "relapse", "relapsed", "failed", "failure"}
TRIALS_NAMES = re.compile("^n$|asked|trials|total|decided|sample|size|tries|attempts", re.I)
SUCCESS_NAMES = re.compile("^[yk]$|yes|favou?r|success|agree|support", re.I)
YES_WORDS = {"yes", "y", "true"}


def two_valued(page: Page, table: Table) -> list[str]:
    def find() -> list[str]:
        return [name for name, column in table.frame.items() if column.nunique() == 2]

    return page.memory.recall("two-valued", table.digest, find)


def pick_label(
    page: Page, table: Table, column: str, label: str, key: str, likely: set[str]
) -> str | None:
    """Each value is offered with its count, so that a wrong guess shows."""

    def count() -> dict[str, str]:
        values = table.column(column)
        counts = values.value_counts()
        return {
            level_name(v): f"{level_name(v)} ({counts[v]:,} rows)" for v in levels_of(values)[:50]
        }

    names = page.memory.recall(f"labels/{key}", (table.digest, column), count)
    if not names:
        return None
    guess = next((name for name in names if name.casefold() in likely), list(names)[-1])
    return page.settings.choice(label, f"{key} in {column}", names, guess, kind="list", width=200)


def pick_success(page: Page, table: Table, column: str) -> str | None:
    if column not in two_valued(page, table) and table.is_numeric(column):
        return None
    return pick_label(page, table, column, "Counts as yes", "success", YES_WORDS)


def is_duration(table: Table, name: str) -> bool:
    column = table.frame[name]
    return bool(TIME_NAMES.search(name)) and column.dtype.kind in "iuf" and not (column < 0).any()


def _marks_events(table: Table, name: str) -> bool:
    labels = {level_name(value).casefold() for value in table.frame[name].dropna().unique()}
    plain = labels in ({"0", "1"}, {"1", "2"}) or labels & (YES_WORDS | SEEN_WORDS | {"censored"})
    return bool(EVENT_NAMES.search(name) and plain)


def pick_event(page: Page, table: Table, time: str, guess: bool) -> tuple[str | None, str | None]:
    pairs = two_valued(page, table) if guess else []
    guesses = (name for name in pairs if name != time and _marks_events(table, name))
    label = "Censoring: event seen or not"
    if (event := pick_optional(page, table, label, f"event for {time}", guesses)) is None:
        return None, None
    # In a column called "censored", yes means that the event was not seen.
    likely = {"0", "no", "n", "false"} if "censor" in event.casefold() else YES_WORDS
    label = "The value that means seen"
    return event, pick_label(page, table, event, label, "seen", likely | SEEN_WORDS)


def censoring_note(table: Table, model: Model) -> list[str]:
    time, event = model.formula.outcome, model.event
    if event:
        return [
            f"The event was seen where '{event}' is '{model.event_value}'. Elsewhere '{time}' was "
            "cut short (censored). Change this under More."
        ]
    if is_duration(table, time) and any(EVENT_NAMES.search(n) for n in table.frame if n != time):
        return [
            f"⚠ Every '{time}' is taken as complete. If some were cut short, say so under More."
        ]
    return []


def guess_successes(page: Page, table: Table) -> tuple[str, str]:
    """A column of successes and one of trials or, failing that, a yes/no column and nothing."""
    return page.memory.recall("successes", table.digest, lambda: _successes(page, table))


def _successes(page: Page, table: Table) -> tuple[str, str]:
    whole = [name for name in table.frame.columns[:30] if table.frame[name].dtype.kind in "iuf"]
    whole = [name for name in whole if not (table.frame[name] % 1 > 0).any()]
    named = [name for name in whole if TRIALS_NAMES.search(name)]
    answers = [
        name
        for name in two_valued(page, table)
        if name not in whole or table.frame[name].max() <= 1
    ]
    if answers and not named:
        return answers[-1], ""
    frame = table.frame
    possible = [(y, n) for y, n in permutations(whole, 2) if not (frame[y] > frame[n]).any()]
    # Where the names are plain, wrong values in them should be pointed at, not passed over.
    plain = [(y, n) for y, n in permutations(whole, 2) if n in named and SUCCESS_NAMES.search(y)]
    ranked = sorted(
        possible, key=lambda pair: (pair[1] not in named, not SUCCESS_NAMES.search(pair[0]))
    )
    return next(iter([*plain, *ranked]), (frame.columns[-1], ""))
