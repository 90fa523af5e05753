"""Where a column is never seen for some kind of row.

It may not apply to them, as with cigarettes for non-smokers, or it may not have been asked, as in
two stacked surveys. Either way the data cannot say how those rows differ.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import InputError, quoted
from ..models import names
from ..models.joint.column import ImputedColumn
from ..models.variables import level_name
from ..tables.values.answers import says_no

MOST_KINDS, FEWEST_ROWS = 12, 5
BY_CHANCE = 1e-4
STAND_IN = 0.95  # the correlation at which another column as good as measures the same thing
SOURCES = {"source", "src", "survey", "study", "wave", "year", "cohort", "sample", "site", "batch"}
SOURCES |= {"dataset", "file", "round", "version", "form", "centre", "center", "country", "month"}


@dataclass(frozen=True, eq=False)
class Skip:
    column: str
    by: str
    kinds: Array  # the values of `by` at which the column is never seen
    labels: tuple[Hashable, ...]  # the same, as they are written
    blank: Array  # by row
    rows: Array  # which rows are of those kinds
    elsewhere: float  # the share of the other rows that are blank
    explained: bool  # by where the rows came from, so that the column surely applies to them

    @property
    def where(self) -> str:
        return f"where '{self.by}' is {' or '.join(level_name(label) for label in self.labels)}"

    @property
    def question(self) -> str:
        return (
            f"'{self.column}' is blank in all {self.rows.sum():,} rows {self.where}, so it may not "
            "apply to them."
        )

    def note(self, applies: Mapping[str, bool]) -> str:
        if applies.get(self.column, self.explained):
            return (
                f"'{self.column}' is never seen {self.where}. The data cannot say how those rows "
                "differ, so they are filled as if they did not."
            )
        if self.column in applies:
            return f"'{self.column}' does not apply {self.where}, so it stays blank there."
        return (
            f"{self.question} Those cells stay blank. To fill them, give "
            f"applies={{{self.column!r}: True}}."
        )

    def likelihood(self, options: Array, rows: Array) -> Array:
        """Of each row's being blank or not, under each value of `by`."""
        blank = np.where(np.isin(options, self.kinds), 1, self.elsewhere)[:, None]
        return np.where(self.blank[rows], blank, 1 - blank)


def withheld(skips: Iterable[Skip], applies: Mapping[str, bool]) -> list[Skip]:
    """Those whose cells stay blank: the column does not apply, or nobody has said that it does."""
    return [skip for skip in skips if not applies.get(skip.column, skip.explained)]


def check_applies(applies: Mapping[str, bool] | None, names: Collection[str]) -> dict[str, bool]:
    if not isinstance(applies := applies or {}, Mapping) or not set(applies) <= set(names):
        raise InputError(
            f"Give `applies` as in {{'cigarettes': False}}, for columns among {quoted(names, 20)}."
        )
    return {name: bool(said) for name, said in applies.items()}


def find_skips(columns: Mapping[str, ImputedColumn]) -> list[Skip]:
    """At most one for each column: the one that accounts for most of its blanks."""
    splits = {name: _kinds(column) for name, column in columns.items()}
    skips = []
    for name, column in columns.items():
        found = [
            _skip(column, columns[by], *split, columns)
            for by, split in splits.items()
            if split and by != name and column.blank.sum() >= FEWEST_ROWS
        ]
        if real := [skip for skip in found if skip]:
            skips.append(max(real, key=lambda skip: (skip.rows.sum(), skip.explained)))
    return skips


def _kinds(column: ImputedColumn) -> tuple[Array, Array] | None:
    """Its few values or else its zero, and which rows have each."""
    values = np.unique(column.values[~column.unseen])
    values = values if len(values) <= MOST_KINDS else values[values == 0]
    return (values, column.values == values[:, None]) if len(values) else None


def _skip(
    column: ImputedColumn,
    by: ImputedColumn,
    values: Array,
    members: Array,
    columns: Mapping[str, ImputedColumn],
) -> Skip | None:
    never = ~members[:, ~column.blank].any(axis=1) & (members.sum(axis=1) >= FEWEST_ROWS)
    rows = members[never].any(axis=0)
    if not never.any() or not (others := ~rows & ~by.unseen).any():
        return None
    usual = column.blank[~by.unseen].mean()
    elsewhere = column.blank[others].mean()
    if elsewhere > 0.6 or ((elsewhere + usual) / 2) ** rows.sum() > BY_CHANCE:
        return None
    labels = tuple(
        values[never] if by.labels is None else (by.labels[int(v)] for v in values[never])
    )
    explained = not any(map(says_no, labels)) and (
        names.hints(by.name, SOURCES) or _has_stand_in(column, rows, columns)
    )
    return Skip(
        column.name, by.name, values[never], labels, column.blank, rows, elsewhere, explained
    )


def _has_stand_in(column: ImputedColumn, rows: Array, columns: Mapping[str, ImputedColumn]) -> bool:
    offered = (c for c in columns.values() if c.labels is None and c.unseen[rows].mean() < 0.5)
    pairs = (np.array([column.values, c.values])[:, ~column.unseen & ~c.unseen] for c in offered)
    return any(pair.shape[1] >= 10 and abs(np.corrcoef(pair)[0, 1]) > STAND_IN for pair in pairs)
