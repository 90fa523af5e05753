"""The filter: which rows the model learns from."""

from typing import Any

from core import Table, Where
from core.exports import spelled
from core.models import level_name, levels_of

from ..page import Page
from .case import pick_day

COLUMNS = "only rows by"
FEW_NUMBERS, MOST_LABELS = 7, 1000  # more different numbers than those few get a range
SIDES = {"lower": "at least", "upper": "at most"}


def pick_filters(page: Page, table: Table) -> tuple[Where, ...]:
    """A column with nothing chosen yet lets every row pass."""
    label, columns = "Use only some rows, chosen by", list(table.frame.columns)
    names = page.settings.several(label, COLUMNS, columns, placeholder="All rows are used")
    table.require_settled(names)
    return tuple(filter(None, (_pick(page, table, name) for name in names)))


def _pick(page: Page, table: Table, name: str) -> Where | None:
    column, settings = table.column(name), page.settings
    levels = page.memory.recall(f"levels/{name}", table.digest, lambda: levels_of(column))
    dated = column.dtype.kind == "M"
    if not table.is_numeric(name) or (len(levels) <= FEW_NUMBERS and column.dtype.kind in "iuf"):
        names = {level_name(v): spelled(table, name, v) for v in levels[:MOST_LABELS]}
        look: dict[str, Any] = {"placeholder": "Any", "format_func": names.get}
        values = settings.several(f"'{name}' is one of", _key(name), list(names), **look)
        return Where(name, tuple(values)) if values else None
    ends = {side: settings.optional(_key(name, side)) for side in SIDES}
    with settings.row():
        for side, words in SIDES.items() if settings.drawing else ():
            label, key = f"'{name}' is {words}", _key(name, side)
            if dated:
                pick_day(settings, label, key, ends[side], 200)
            else:
                settings.optional_number(label, key, "Any", 200)
    stated = any(end is not None for end in ends.values())
    return Where(name, (), ends["lower"], ends["upper"]) if stated else None


def _key(name: str, part: str = "values") -> str:
    """Without a dot, which would tie the setting to one outcome."""
    return f"only {part} of {name}".replace(".", "·")


def as_settings(filters: tuple[Where, ...]) -> dict[str, Any]:
    settings: dict[str, Any] = {COLUMNS: [one.column for one in filters]}
    for one in filters:
        settings[_key(one.column)] = list(one.values)
        ends = {side: getattr(one, side) for side in SIDES}
        settings |= {_key(one.column, side): "" if at is None else at for side, at in ends.items()}
    return settings
