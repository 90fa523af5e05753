"""How a table's rows and columns hang together: groups, time, and columns that follow a key."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...models import names
from ...models.joint.column import ImputedColumn
from ...models.joint.group_columns import constant_values
from ...models.joint.settings import NotAtRandom
from .skips import Skips

FEWEST_GROUPS, MOST_KEYS = 8, 30
BY_CHANCE = 1e-5  # every pair of columns is tried, so a coincidence must be rare
STEPS = {"age", "visit", "wave", "occasion", "session"}


@dataclass(frozen=True, eq=False)
class Key:
    """A column whose values recur. A row where it is blank is a group by itself."""

    values: Array  # each distinct one
    index: Array

    @classmethod
    def of(cls, column: ImputedColumn) -> "Key":
        values = np.unique(column.values[~column.unseen])
        index = values.searchsorted(column.values)
        index[column.unseen] = len(values) + np.arange(len(column.positions))
        return cls(values, index)

    @property
    def groups(self) -> int:
        return int(self.index.max()) + 1


def find_keys(columns: Mapping[str, ImputedColumn], first: Collection[str]) -> dict[str, Key]:
    keys: dict[str, Key] = {}
    for name in sorted(columns, key=lambda name: name not in first):
        seen = columns[name].values[~columns[name].unseen]
        most = (0.8 if name in first else 0.4) * len(seen)
        if len(keys) < MOST_KEYS and 1 < len(np.unique(seen)) <= most:
            keys[name] = Key.of(columns[name])
    return keys


@dataclass(frozen=True, eq=False)
class Constant:
    """A column that has one value for each value of a key."""

    name: str
    key_name: str
    key: Key
    known: Array  # by group: that value, or NaN

    @property
    def by_row(self) -> Array:
        return self.known[self.key.index]

    def enforce(self, values: Mapping[str, Array], rows: Array) -> None:
        """In these rows of each copy. A key that was drawn counts like one that was seen."""
        own, keys = values[self.name], values[self.key_name][..., rows]
        first, twin = np.unique(self.key.index[rows], return_index=True, return_inverse=True)[1:]
        places = self.key.values.searchsorted(keys).clip(max=len(self.key.values) - 1)
        known = np.where(self.key.values[places] == keys, self.known[places], np.nan)
        own[:, rows] = np.where(np.isnan(known), own[:, rows[first[twin]]], known)


def find_constants(columns: Mapping[str, ImputedColumn], keys: Mapping[str, Key]) -> list[Constant]:
    """For each column, the coarsest key comes first."""
    found = []
    for key_name, key in sorted(keys.items(), key=lambda item: len(item[1].values)):
        for name, column in columns.items():
            if name != key_name and (column.unseen.any() or columns[key_name].unseen.any()):
                known = constant_values(column, key.index, key.groups, BY_CHANCE)
                found += [] if known is None else [Constant(name, key_name, key, known)]
    return found


@dataclass(frozen=True, eq=False)
class Clock:
    name: str
    key: str | None  # the column that names the groups
    times: Array
    series: Array  # the group that each row follows in time


def find_clock(
    columns: Mapping[str, ImputedColumn],
    dated: Collection[str],
    groupings: Mapping[str, Array],
    named: Collection[str],
) -> Clock | None:
    """A time that tells apart the rows of the table, or else those of each group.

    A row whose time is blank has no neighbours.
    """
    timed = [n for n, c in columns.items() if c.labels is None and names.names_a_time(n)]
    stepped = [n for n, c in columns.items() if c.labels is None and names.hints(n, STEPS)]
    for name in dict.fromkeys([*dated, *timed, *stepped]):
        column = columns[name]
        splits: dict[str | None, Array] = {None: np.zeros(len(column.values), dtype=int)}
        splits = {} if name in stepped else splits
        splits |= {key: groupings[key] for key in groupings if key in named or name not in stepped}
        for key, series in splits.items():
            moments = (series + 1j * column.values)[~column.unseen]
            if len(np.unique(moments)) >= 0.9 * len(moments):
                alone = series.max() + 1 + np.arange(len(series))
                times = np.nan_to_num(column.values)
                return Clock(name, key, times, np.where(column.unseen, alone, series))
    return None


@dataclass(frozen=True, eq=False)
class Structure:
    columns: Mapping[str, ImputedColumn]  # with the cells that the structure settles filled in
    groupings: Mapping[str, Array]
    constants: Sequence[Constant]
    skips: Skips
    clock: Clock | None
    identifiers: Collection[str]
    ordered: Collection[str]
    named_families: Collection[str]
    not_at_random: NotAtRandom | None

    @cached_property
    def constant_in(self) -> dict[str, Constant]:
        """For each column that follows some key, the coarsest."""
        return {constant.name: constant for constant in reversed(self.constants)}

    def pooled(self, name: str) -> Array | None:
        """Each row's group, if the column's blanks are mostly those of whole groups."""
        if name not in self.constant_in:
            return None
        index, rows = self.constant_in[name].key.index, self.columns[name].positions
        return index if len(np.unique(index[rows])) < 0.6 * len(rows) else None

    def likelihood(self, name: str, options: Array, rows: Array) -> Array:
        """Of what else these rows show, under each value of a key: (options, rows)."""
        chances = np.ones((len(options), len(rows)))
        for constant in self.constants:
            if constant.key_name == name and np.array_equal(options, constant.key.values):
                gaps = (
                    constant.known[: len(options), None] - self.columns[constant.name].values[rows]
                )
                chances *= ~(np.abs(gaps) > 0)
        for skip in self.skips.found:
            if skip.by == name:
                chances *= skip.likelihood(options, rows)
        return np.where(chances.any(axis=0), chances, 1)
