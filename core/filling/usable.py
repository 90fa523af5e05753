"""Which of a table's columns can be filled, or help to fill others."""

import re
from collections.abc import Hashable, Iterable

import pandas as pd

from ..choice.groups import is_identifier
from ..errors import InputError
from ..models.joint.settings import as_names
from ..tables import Table

MOST_COLUMNS, MOST_LABELS = 400, 60
IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|key|no|nr)($|[\W_]))|[a-z]I[Dd]$|^Unnamed: ")


def fillable_columns(table: Table) -> list[str]:
    return [name for name in table.frame if not unsuitable(table, name, guessing=True)]


def usable_columns(table: Table, columns: Iterable[str] | None) -> tuple[list[str], list[str]]:
    """Those that were named, or else all that suit; and a note on each that is left out."""
    if not len(table):
        raise InputError("The table has no rows. Add at least one.")
    offered = table.frame.columns if columns is None else as_names(columns)
    check_width(len(offered))
    table.require_settled(() if columns is None else offered)
    reasons = {name: unsuitable(table, name, columns is None) for name in offered}
    if columns is not None and (refused := [name for name, why in reasons.items() if why]):
        raise InputError(
            f"'{refused[0]}' cannot be used, since {reasons[refused[0]]}. Leave it out."
        )
    holed = (n for n in table.frame if n not in reasons and table.frame[n].isna().any())
    told = reasons | {name: unsuitable(table, name, True) for name in holed}
    notes = [f"'{name}' is left as it is, since {why}." for name, why in told.items() if why]
    if not (names := [name for name, why in reasons.items() if not why]):
        raise InputError(" ".join(["No column can be imputed, or inform an imputation.", *notes]))
    table.require_settled(names)
    return names, notes


def check_width(count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(
            f"Filling can use {MOST_COLUMNS} columns, where each label past a column's first "
            f"counts as one, and these make {count:,}. Use fewer, or merge rare labels."
        )


def names_groups(table: Table, name: str) -> bool:
    return isinstance(name, str) and is_identifier(table, name)


def unsuitable(table: Table, name: str, guessing: bool) -> str:
    if guessing and name in table.strays and pd.notna(table.strays[name]).any():
        return "it holds words among its numbers"
    column = table.column(name).dropna()
    if not len(column):
        return "it has no values to learn from"
    if column.dtype.kind == "c" or isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
        return "it holds neither plain numbers nor categories"
    if table.is_numeric(name):
        named = guessing and IDENTIFIER.search(name) and column.dtype.kind not in "mM"
        numbered = named and column.is_unique and (column % 1 == 0).all()
        return "it looks like an identifier" if numbered else ""
    if column.dtype == object and not all(isinstance(cell, Hashable) for cell in column):
        return "it holds neither plain numbers nor categories"
    distinct = column.nunique()
    if names_groups(table, name):
        return ""
    if guessing and (distinct > MOST_LABELS or distinct > max(0.6 * len(column), 4)):
        return f"its {distinct:,} different values look like names or free text, not categories"
    return ""
