"""Pickers for columns, each starting from a guess."""

from collections.abc import Iterable

from core import Table
from core.checks import ColumnSuggestion, suggest_columns

from ..page import Page


def suggested(page: Page, table: Table) -> ColumnSuggestion:
    return page.memory.recall("columns", table.digest, lambda: suggest_columns(table))


def numeric_columns(page: Page, table: Table, besides: Iterable[str | None] = ()) -> list[str]:
    """The likeliest outcomes first."""
    ranked = dict.fromkeys([*suggested(page, table).outcomes, *table.frame.columns])
    return [name for name in ranked if table.is_numeric(name) and name not in set(besides)]


def count_columns(page: Page, table: Table) -> list[str]:
    def fractional(name: str) -> bool:
        column = table.frame[name]
        return column.dtype.kind != "M" and bool((column % 1 > 0).any())

    return page.memory.recall(
        "counts", table.digest, lambda: sorted(numeric_columns(page, table), key=fractional)
    )


def guess_outcome(page: Page, table: Table) -> str:
    """Outcomes tend to come last, and to be mostly filled in."""

    def guess() -> str:
        frame, found = table.frame, suggested(page, table).outcomes
        filled = [n for n in found if n in table.bounds or frame[n].notna().mean() > 0.5]
        likely = [name for name in filled if table.is_numeric(name) or name == frame.columns[-1]]
        return [frame.columns[-1], *found, *filled, *likely][-1]

    return page.memory.recall("outcome", table.digest, guess)


def pick_column(page: Page, table: Table, label: str, key: str, guesses: Iterable[str]) -> str:
    columns = list(table.frame.columns)
    guess = next((name for name in guesses if name in columns), columns[-1])
    return page.settings.choice(label, key, columns, guess, kind="list", width=200)


def pick_optional(
    page: Page, table: Table, label: str, key: str, guesses: Iterable[str] = (), none: str = "None"
) -> str | None:
    options = {"": none, **{name: name for name in table.frame.columns}}
    guess = next((name for name in guesses if name in options), "")
    return page.settings.choice(label, key, options, guess, kind="list", width=200) or None
