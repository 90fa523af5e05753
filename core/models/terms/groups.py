"""Group effects: each group has an intercept and slopes of its own, drawn from one normal."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from ...arrays import Array, distinct_rows, sums_by
from ...errors import InputError
from ...priors import Beta, ScalarPrior
from ...tables import Table
from ..formula import Grouping
from ..variables import Values, level_name, levels_of
from .design import Design
from .term import Term, TermRows

MOST_COLUMNS, MOST_EFFECTS = 6, 100_000
Label = tuple[str, ...]  # one name from each of the grouping's columns


@dataclass(frozen=True, eq=False)
class GroupEffects(Term):
    """The effects are for centred columns, so that where zero lies changes nothing.

    The scales are the log standard deviations, then the partial correlations as log odds.
    """

    grouping: Grouping
    labels: Sequence[Label]  # the blocks after these are single rows whose group is blank
    prefix: str = ""

    @classmethod
    def learn(
        cls, grouping: Grouping, table: Table, design: Design, channel: int, prefix: str
    ) -> Self:
        columns = {name: levels_of(table.column(name)) for name in grouping.columns}
        orders = [{level_name(v): k for k, v in enumerate(found)} for found in columns.values()]
        found, rows = _labels(table, grouping)
        labels = sorted(
            found,
            key=lambda label: [
                (order.get(part, -1), part) for order, part in zip(orders, label, strict=True)
            ],
        )
        term = cls(channel, design, len(labels) + int((rows < 0).sum()), grouping, labels, prefix)
        if len(labels) < 2:
            raise InputError(
                f"'{grouping.name}' has {'one group' if labels else 'no values'}, and a spread "
                "between groups takes at least two. Leave it out, or choose another column."
            )
        if term.columns > MOST_COLUMNS or term.columns * term.blocks > MOST_EFFECTS:
            raise InputError(
                f"{grouping} gives {term.columns} effects to each of {term.blocks:,} groups. The "
                f"limits are {MOST_COLUMNS} a group and {MOST_EFFECTS:,} in all. Use fewer slopes."
            )
        return term

    @property
    def key(self) -> str:
        """Of each row's group, among a regression's inputs."""
        return f"\0group {self.grouping.name}"

    @cached_property
    def _places(self) -> dict[Label, int]:
        return {label: place for place, label in enumerate(self.labels)}

    def index(self, table: Table, fitted: bool = False) -> Array:
        """Rows that name the same unknown group share it. A blank one is a group by itself."""
        labels, rows = _labels(table, self.grouping)
        index = np.array([*(self._places.get(label, -1) for label in labels), -1])[rows]
        new = np.flatnonzero(index < 0)
        fresh = pd.factorize(np.where(rows[new] < 0, -1 - new, rows[new]))[0]
        index[new] = fresh + (len(self.labels) if fitted else self.blocks)
        return index

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(itertools.combinations(range(self.columns), 2))

    @cached_property
    def names(self) -> list[str]:
        own, by = self.design.names, self.grouping.name
        sds = [f"{self.prefix}sd({name} | {by})" for name in own]
        return sds + [f"{self.prefix}cor({own[a]}, {own[b]} | {by})" for a, b in self._pairs]

    @property
    def fixed_priors(self) -> dict[int, ScalarPrior]:
        """All correlation matrices are equally likely (Lewandowski, Kurowicka and Joe, 2009)."""
        shapes = [(self.columns - first) / 2 for first, _ in self._pairs]
        return {place: Beta(shape, shape) for place, shape in enumerate(shapes, self.columns)}

    def root(self, scales: Array) -> Array:
        root = np.zeros((len(scales), self.columns, self.columns))
        scales = np.minimum(np.maximum(scales, -200), 200)  # so that it always has an inverse
        left = np.exp(scales[:, : self.columns])
        for (first, second), odds in zip(self._pairs, scales[:, self.columns :].T, strict=True):
            root[:, second, first] = left[:, second] * np.tanh(odds / 2)
            left[:, second] /= np.cosh(odds / 2)
        root[:, range(self.columns), range(self.columns)] = left
        return root

    def report(self, scales: Array) -> list[Array]:
        """As lme4 does: the intercept's is where the other columns are zero."""
        root = self.design.centring @ self.root(scales)
        sds = np.linalg.norm(root, axis=2)
        unit = root / sds[..., None]
        return [*sds.T, *((unit[:, a] * unit[:, b]).sum(axis=1) for a, b in self._pairs)]

    def rows(self, inputs: Values) -> TermRows:
        index = inputs[self.key]
        return TermRows(self.design.raw_matrix(inputs, len(index)) @ self.design.centring, index)

    def apply(self, scales: Array, effects: Array, rows: TermRows, seed: int | None) -> Array:
        own = self.by_block(effects)[:, :, np.minimum(rows.index, self.blocks - 1)]
        if (new := rows.index >= self.blocks).any():
            own[:, :, new] = self.root(scales) @ self._shocks(len(scales), rows.index[new], seed)
        total = own[:, 0] * rows.matrix[..., 0]
        for column in range(1, self.columns):
            total += own[:, column] * rows.matrix[..., column]
        return total

    def _shocks(self, draws: int, groups: Array, seed: int | None) -> Array:
        """Standard normal values for new groups, the same whenever a group is asked for.

        Without a seed each row is wanted by itself, so one even set of values serves them all.
        """
        own = [self.channel, *"".join(self.names).encode()]
        if seed is None:
            scores = special.ndtri((np.arange(draws) + 0.5) / draws)
            rng = np.random.default_rng(own)
            return rng.permuted(np.tile(scores, (self.columns, 1)), axis=1).T[..., None]
        distinct, which = np.unique(groups, return_inverse=True)
        streams = (np.random.default_rng([seed, group, *own]) for group in distinct.tolist())
        return np.stack([rng.standard_normal((draws, self.columns)) for rng in streams], -1)[
            ..., which
        ]

    def gradient(self, slopes: Array, rows: TermRows) -> Array:
        pulls = (slopes * rows.matrix[..., column] for column in range(self.columns))
        return np.hstack([sums_by(rows.index, pull, self.blocks) for pull in pulls])


def _labels(table: Table, grouping: Grouping) -> tuple[list[Label], Array]:
    """Those that occur, and each row's place among them: −1 if any column is blank or left out."""
    parts = []
    for name in grouping.columns:
        if name not in table.frame:
            return [], np.full(len(table), -1)
        # A band such as '>60' was read as a limit, but here it is a name.
        codes, found = pd.factorize(
            (table.as_written() if name in table.bounds else table.frame)[name]
        )
        names = np.array([*map(level_name, found.tolist()), None], dtype=object)[codes]
        if name in table.strays:  # a word among numbered groups names a group too
            names = np.where(pd.notna(table.strays[name]), table.strays[name], names)
        parts.append(names)
    codes = np.array([pd.factorize(names)[0] for names in parts])
    named, rows = np.flatnonzero(codes.min(axis=0) >= 0), np.full(len(table), -1)
    first, rows[named] = distinct_rows(list(codes[:, named]))
    return list(zip(*(names[named[first]] for names in parts), strict=True)), rows
