"""Pickers for what a column's values mean."""

import re

from core import Table
from core.models.variables import level_name, levels_of

from ..page import Page
from .upload import pick_optional

EVENT_NAMES = re.compile("event|status|relaps|dea[dt]|died|fail|cens|observed|recur|churn", re.I)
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


def pick_event(page: Page, table: Table, guess: bool = False) -> tuple[str | None, str | None]:
    guesses = filter(EVENT_NAMES.search, two_valued(page, table)) if guess else ()
    if (
        event := pick_optional(page, table, "Whether the event was seen", "event", guesses)
    ) is None:
        return None, None
    # In a column called "censored", yes means that the event was not seen.
    likely = {"0", "no", "n", "false"} if "censor" in event.casefold() else YES_WORDS
    return event, pick_label(
        page, table, event, "The value that means seen", "seen", likely | SEEN_WORDS
    )


def guess_successes(page: Page, table: Table) -> tuple[str, str]:
    """A column of successes and one of trials or, failing that, a yes/no column and nothing."""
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
    by_size = sorted(whole, key=lambda name: -table.frame[name].sum())
    trials = next(iter(named or by_size[: len(whole) - 1]), "")
    successes = sorted(
        (name for name in whole if name != trials), key=lambda n: not SUCCESS_NAMES.search(n)
    )
    return next(iter(successes), table.frame.columns[-1]), trials
