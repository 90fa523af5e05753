"""Where a column is never seen for some kind of row.

It may not apply to them, as with cigarettes for non-smokers, or it may not have been asked, as in
two stacked surveys. Either way the data cannot say how those rows differ.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...errors import InputError, quoted
from ...models import names
from ...models.joint.column import ImputedColumn
from ...models.problem import Problem
from ...models.variables import level_name
from ...tables.values.answers import says_no
from ..scores import heaps_of

Applies = Mapping[str, bool] | None  # whether a column applies to the rows that never have it

MOST_KINDS, FEWEST_ROWS = 12, 5
BY_CHANCE, MOSTLY = 1e-4, 0.6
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
    by_prior: bool = False  # the model has a term for those rows, which only its prior can set

    def filled(self, applies: Mapping[str, bool]) -> bool:
        return applies.get(self.column, self.explained) and not self.by_prior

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
        if self.by_prior:
            return (
                f"'{self.column}' is never seen {self.where}, so only the prior could say what it "
                f"is there. Those cells stay blank. To fill them, leave '{self.by}' out of the "
                "model."
            )
        if self.filled(applies):
            return (
                f"'{self.column}' is never seen {self.where}. The data cannot say how those rows "
                "differ, so they are filled as if they did not."
            )
        if self.column in applies:
            return f"'{self.column}' does not apply {self.where}, so it stays blank there."
        return (
            f"{self.question} Those cells stay blank until you say that it does. In Python, give "
            f"{{{self.column!r}: True}} as `applies`, or to a fit's `applying`."
        )

    def likelihood(self, options: Array, rows: Array) -> Array:
        """Of each row's being blank or not, under each value of `by`."""
        blank = np.where(np.isin(options, self.kinds), 1, self.elsewhere)[:, None]
        return np.where(self.blank[rows], blank, 1 - blank)


@dataclass(frozen=True, eq=False)
class Skips:
    columns: Mapping[str, ImputedColumn]
    found: Sequence[Skip]

    def withheld(self, applies: Applies) -> list[Skip]:
        """Those whose cells stay blank: it does not apply, or nobody has said that it does."""
        if not isinstance(applies := applies or {}, Mapping):
            raise InputError("Give `applies` by column, as in {'cigarettes': False}.")
        if absent := [name for name in applies if name not in self.columns]:
            raise InputError(f"`applies` names {quoted(absent)}, which is not in use. Correct it.")
        return [skip for skip in self.found if not skip.filled(applies)]

    def notes(self, applies: Applies) -> list[str]:
        return [skip.note(applies or {}) for skip in self.found]

    def blanked(self, cells: Mapping[str, Array], applies: Applies) -> dict[str, Array]:
        """NaN where a copy's row is of a kind that is withheld, whether as seen or as drawn."""
        left = dict(cells)
        for skip in (skip for skip in self.withheld(applies) if skip.column in cells):
            by, rows = self.columns[skip.by], self.columns[skip.column].positions
            kinds = np.tile(by.values[rows], (len(cells[skip.column]), 1))
            if skip.by in cells:
                drawn = by.positions.searchsorted(rows[by.unseen[rows]])
                kinds[:, by.unseen[rows]] = cells[skip.by][:, drawn]
            left[skip.column] = np.where(np.isin(kinds, skip.kinds), np.nan, cells[skip.column])
        return left


def skips_of(problem: Problem) -> Skips:
    """Where the outcome is never seen, a number's slope still has a say. A label's has none."""
    name = problem.model.formula.outcome
    if problem.usable.all() and not problem.model.auxiliary:
        return Skips({}, [])
    columns = {**problem.joint_model.columns, name: problem.shown_outcome}
    found = [
        replace(skip, by_prior=True) if skip.column == name else skip
        for skip in find_skips(columns).found
        if skip.column != name or (skip.by in problem.levels and skip.by in problem.values)
    ]
    return Skips(columns, found)


def find_skips(columns: Mapping[str, ImputedColumn]) -> Skips:
    """For each column, first whatever accounts for most of its blanks, and then for the rest."""
    splits = {name: split for name, column in columns.items() if (split := _kinds(column))}
    skips = []
    for name, column in columns.items():
        left = np.ones(len(column.values), dtype=bool)
        while (column.blank & left).sum() >= FEWEST_ROWS:
            others = (by for by in splits if by != name)
            found = (_skip(column, columns[by], *splits[by], left, columns) for by in others)
            if not (real := [skip for skip in found if skip]):
                break
            skips.append(max(real, key=lambda skip: ((skip.rows & left).sum(), skip.explained)))
            left &= ~skips[-1].rows
    return Skips(columns, skips)


def _kinds(column: ImputedColumn) -> tuple[Array, Array] | None:
    """Its few values or else a heap at zero, and which rows have each."""
    values = np.unique(column.values[~column.unseen])
    values = values if len(values) <= MOST_KINDS else np.intersect1d(heaps_of(column), [0])
    return (values, column.values == values[:, None]) if len(values) else None


def _skip(
    column: ImputedColumn,
    by: ImputedColumn,
    values: Array,
    members: Array,
    left: Array,
    columns: Mapping[str, ImputedColumn],
) -> Skip | None:
    never = ~(members & ~column.blank).any(axis=1) & ((members & left).sum(axis=1) >= FEWEST_ROWS)
    rows, known = members[never].any(axis=0), left & ~by.unseen
    if not never.any() or not (known & ~rows).any():
        return None
    usual, elsewhere = column.blank[known].mean(), column.blank[known & ~rows].mean()
    if elsewhere > MOSTLY or ((elsewhere + usual) / 2) ** (rows & left).sum() > BY_CHANCE:
        return None
    # Where each kind has a single value, as a school has its size, one kind's is simply not known.
    seen = [column.values[own & ~column.unseen] for own in members[~never]]
    if len(seen) > 2 and all(len(np.unique(own)) <= 1 for own in seen):
        return None
    labels = tuple(
        values[never] if by.labels is None else (by.labels[int(v)] for v in values[never])
    )
    explained = not any(map(says_no, labels)) and (
        names.hints(by.name, SOURCES | names.IDENTIFIER) or _has_stand_in(column, rows, columns)
    )
    return Skip(
        column.name, by.name, values[never], labels, column.blank, rows, elsewhere, explained
    )


def _has_stand_in(column: ImputedColumn, rows: Array, columns: Mapping[str, ImputedColumn]) -> bool:
    offered = (c for c in columns.values() if c.labels is None and c.unseen[rows].mean() < 0.5)
    pairs = (np.array([column.values, c.values])[:, ~column.unseen & ~c.unseen] for c in offered)
    return any(pair.shape[1] >= 10 and abs(np.corrcoef(pair)[0, 1]) > STAND_IN for pair in pairs)
