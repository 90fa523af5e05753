"""Which columns put the rows in groups, and what differs from group to group."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.models import INTERCEPT, MOST_GROUPINGS, Formula, Grouping, columns_of

from ..page import Page

GROUPS, NESTED = "groups", "groups.nested"
NESTINGS = {"no": "Each by itself", "yes": "Each within the one before"}


def pick_groups(page: Page, offered: Sequence[str]) -> list[str]:
    hint = "A person, school or site that several rows share. Such rows are not independent."
    more: dict[str, Any] = {"placeholder": "None", "max_selections": MOST_GROUPINGS, "help": hint}
    return page.settings.several("Groups", GROUPS, offered, **more)[:MOST_GROUPINGS]


def groupings(page: Page, columns: list[str], formula: Formula) -> tuple[Grouping, ...]:
    """A slope that differs has the form that its predictor has, but is never a smooth."""
    settings, nested = page.settings, False
    main = {
        term[0].column: (replace(term[0], smooth=False),)
        for term in formula.terms
        if len(term) == 1
    }
    if len(columns) > 1:
        label = "Groups, such as schools and classes, count"
        nested = settings.choice(label, NESTED, NESTINGS, kind="list") == "yes"
    found = []
    for place, name in enumerate(columns):
        offered, slopes = [other for other in main if other != name], []
        if offered:
            label = f"Slopes that differ from one '{name}' to another"
            slopes = settings.several(label, f"slopes by {name}", offered, placeholder="None")
        within = columns[: place + 1] if nested else [name]
        found.append(Grouping(tuple(within), (INTERCEPT, *(main[slope] for slope in slopes))))
    return tuple(found)


def as_settings(formula: Formula) -> dict[str, Any]:
    nested = any(len(grouping.columns) > 1 for grouping in formula.groups)
    slopes = {f"slopes by {g.columns[-1]}": list(columns_of(g.terms)) for g in formula.groups}
    if not formula.groups:
        return {GROUPS: []}
    return {GROUPS: list(formula.group_columns), NESTED: "yes" if nested else "no", **slopes}
