"""Pickers for what a column's values mean."""

import re
from itertools import permutations
from typing import Any

from core import InputError, Table
from core.exports import spelled
from core.models import Model, Status, level_name, levels_of, read_status, status_columns
from core.tables import affirmative

from ..page import Page
from ..panels.show import notes
from ..state.work import SettingValues
from .columns import pick_optional
from .imputation import ODDS, ODDS_COLUMN
from .priors import mirrored
from .questions import Undecided

TRIALS_NAMES = re.compile("^n$|asked|trials|total|decided|sample|size|tries|attempts", re.I)
SUCCESS_NAMES = re.compile("^[yk]$|yes|favou?r|success|agree|support", re.I)
MOST_LABELS, MOST_CHOICES = 50, 5
Event = dict[str, Any]  # a model's `event` and `event_value`


def two_valued(page: Page, table: Table) -> list[str]:
    def find() -> list[str]:
        return [name for name, column in table.frame.items() if column.nunique() == 2]

    return page.memory.recall("two-valued", table.digest, find)


def _labels(page: Page, table: Table, column: str) -> dict[str, tuple[str, int]]:
    """Each value as the file wrote it, with its count, so that a wrong guess shows."""

    def count() -> dict[str, tuple[str, int]]:
        table.require_settled([column])
        values = table.column(column)
        counts, levels = values.value_counts(), levels_of(values)[:MOST_LABELS]
        return {level_name(v): (spelled(table, column, v), counts.loc[[v]].item()) for v in levels}

    return page.memory.recall(f"labels/{column}", table.digest, count)


def pick_success(page: Page, table: Table, column: str) -> str | None:
    if column not in two_valued(page, table) and table.is_numeric(column):
        return None
    if not (labels := _labels(page, table, column)):
        return None
    settings, key = page.settings, f"success in {column}"
    names = {label: f"{text} ({rows:,} rows)" for label, (text, rows) in labels.items()}
    guess = str(affirmative(list(names)) or list(names)[-1])

    def switched(label: str) -> SettingValues:
        """What was believed of the one label is believed the other way round of the other."""
        odds = settings.optional(ODDS) if settings.values.get(ODDS_COLUMN) == column else None
        return {key: label, **mirrored(settings.values), **({ODDS: 1 / odds} if odds else {})}

    return settings.choice("Counts as yes", key, names, guess, "list", 200, switched)


def pick_event(page: Page, table: Table, time: str, timed: bool = False) -> Event:
    """Where it is in doubt whether times were cut short, or how that is coded, it asks."""
    settings, key = page.settings, f"event for {time}"
    found, plain = _status_columns(page, table, time, timed)
    if found and not plain and key not in settings.values:
        raise _undecided(page, table, time, found)
    guesses = [status.column for status in found[:1]]
    if not (event := pick_optional(page, table, "Censoring: event seen or not", key, guesses)):
        return {}
    if not _labels(page, table, event):
        raise InputError(f"'{event}' is empty, so it cannot say which times were cut short.")
    status = page.memory.recall("status", (table.digest, event), lambda: read_status(table, event))
    if not status.plain and f"seen in {event}" not in settings.values:
        raise _undecided(page, table, time, [status])
    readings = {_either(values): values for values in status.readings}
    names = {text: _counted(page, table, event, values) for text, values in readings.items()}
    label = "The value that means seen"
    seen = readings[settings.choice(label, f"seen in {event}", names, kind="list", width=200)]
    return {"event": event, "event_value": seen if seen[1:] else seen[0]}


def own_event(page: Page, table: Table, outcome: str) -> Event:
    """For a page that is not about censoring: its pickers show only where they may matter."""
    if not (page.source.own and _status_columns(page, table, outcome, False)[0]):
        return {}
    with page.pickers:
        event = pick_event(page, table, outcome)
    tell_of_censoring(page, table, outcome, event)
    return event


def refuse_censored_counts(page: Page, table: Table, outcome: str) -> None:
    if event := own_event(page, table, outcome):
        raise InputError(
            f"'{event['event']}' says that some values of '{outcome}' were cut short, and this "
            "page is for complete counts. Use Clinical trial, or set Censoring to None."
        )


def tell_of_censoring(page: Page, table: Table, time: str, event: Event) -> None:
    if event:
        seen = _counted(page, table, event["event"], _as_tuple(event["event_value"]))
        told = f"The event was seen where '{event['event']}' is {seen}. Elsewhere '{time}' was "
        notes([f"{told}cut short (censored)."], page.notices)


def as_settings(model: Model) -> dict[str, Any]:
    outcome = model.formula.outcome
    settings = {f"event for {outcome}": model.event or ""}
    if model.event and (seen := model.event_value) is not None:
        settings[f"seen in {model.event}"] = _either(_as_tuple(seen))
    if model.success is not None:
        settings[f"success in {outcome}"] = level_name(model.success)
    return settings


def _status_columns(page: Page, table: Table, time: str, timed: bool) -> tuple[list[Status], bool]:
    key = table.digest, time, timed
    return page.memory.recall("status columns", key, lambda: status_columns(table, time, timed))


def _as_tuple(values: object) -> tuple[str, ...]:
    return tuple(map(level_name, values if isinstance(values, tuple) else [values]))


def _either(values: tuple[str, ...]) -> str:
    return " or ".join(values)


def _counted(page: Page, table: Table, column: str, values: tuple[str, ...]) -> str:
    texts, counts = zip(*map(_labels(page, table, column).__getitem__, values), strict=True)
    return f"{_either(texts)} ({sum(counts):,} rows)"


def _undecided(page: Page, table: Table, time: str, found: list[Status]) -> Undecided:
    key, choices = f"event for {time}", {}
    for status in found[:MOST_CHOICES]:
        name = status.column
        for values in status.readings[: max(MOST_CHOICES // len(found), 1)]:
            label = f"Where '{name}' is {_counted(page, table, name, values)}"
            choices[label] = {key: name, f"seen in {name}": _either(values)}
    return Undecided(
        f"Some values of '{time}' may have been cut short (censored) before the event came. In "
        "which rows did the event happen?",
        choices | {"In every row: none was cut short": {key: ""}},
    )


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
