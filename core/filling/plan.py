"""All that is settled before a regression is fitted: what to fill, from what, and what follows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Array, Generator
from ..errors import InputError
from ..models.formula import Factor
from ..models.joint.column import ImputedColumn
from ..models.joint.column_choice import choose_column
from ..models.joint.joint_model import in_force
from ..models.joint.settings import within_bounds
from ..models.model import ImputationSettings
from ..models.variables import find_levels
from ..tables import Table
from .scores import ColumnScores, Scores
from .start import Copula, JointNormal
from .structure.derived import Relation, find_relations
from .structure.keys import (
    FEWEST_GROUPS,
    Constant,
    Structure,
    find_clock,
    find_constants,
    find_keys,
)
from .structure.skips import find_skips
from .usable import MOST_LABELS, check_width, names_groups

MOST_DIGITS = 6
SUSPECT = 0.3  # a column may be derived if the others leave less than this share of its variance


@dataclass(frozen=True, eq=False)
class Plan:
    given: Mapping[str, ImputedColumn]  # as the table has them
    structure: Structure
    relations: Sequence[Relation]
    scores: Scores
    copula: Copula
    unfilled: Collection[str]  # identifiers of more groups than could be told apart

    @classmethod
    def of(
        cls, table: Table, names: list[str], settings: ImputationSettings, rng: Generator
    ) -> Self:
        groups = [name for name in names if names_groups(table, name)]
        many = [name for name in groups if table.frame[name].nunique() > MOST_LABELS]
        holed = [name for name in groups if table.frame[name].isna().any()]
        levels = find_levels(table, (Factor(name, categorical=name in holed) for name in names))
        # A group acts through its rows' averages, unless which group it is must be drawn too.
        apart = [n for n in groups if n in levels and (n in many or n not in holed)]
        if len(apart) == len(names):
            raise InputError("Every column only names groups of rows, so there is nothing to fill.")
        check_width(sum(max(len(levels.get(n, ())) - 1, 1) for n in names if n not in apart))
        limited = [name for name in names if _has_limits(table, name)]
        table = within_bounds(table, (one for one in settings.bounds if one.row is not None))
        given = {
            name: choose_column(
                table, name, levels.get(name), settings, () if name in limited else None
            )
            for name in names
        }
        free = {*limited, *settings.mentioned}
        given = {n: c if n in free else replace(c, digits=_digits(c)) for n, c in given.items()}
        scores = Scores({n: ColumnScores.learn(given[n]) for n in names if n not in apart})
        copula = Copula.learn(scores, given, rng)
        columns = _settled(given, find_constants(given, find_keys(given, groups)))
        relations = find_relations(columns, _suspects(given, scores, copula.normal))
        keys = find_keys(columns, groups)
        groupings = {
            name: key.index
            for name, key in keys.items()
            if name in groups or (name not in levels and len(key.values) >= FEWEST_GROUPS)
        }
        dated = [name for name in names if table.frame[name].dtype.kind == "M"]
        structure = Structure(
            columns,
            groupings,
            find_constants(columns, keys),
            find_skips(given),
            find_clock(columns, dated, groupings, groups),
            groups,
            [name for name in names if name not in levels or _is_ordered(table.frame[name])],
            {*limited, *dict(settings.families)},
            in_force(settings.not_at_random, given),
        )
        return cls(given, structure, relations, scores, copula, set(many) & set(holed))

    @property
    def columns(self) -> Mapping[str, ImputedColumn]:
        return self.structure.columns

    @cached_property
    def filled(self) -> list[str]:
        return [n for n, c in self.given.items() if c.unseen.any() and n not in self.unfilled]

    @cached_property
    def drawn(self) -> list[str]:
        """Those that still have unseen cells. One that follows a key comes after the keys."""
        following = {constant.name for constant in self.structure.constants}
        names = (name for name in self.filled if self.columns[name].unseen.any())
        return sorted(
            names, key=lambda name: (name in following, len(self.columns[name].positions))
        )

    def is_derived(self, *names: str) -> bool:
        """Whether any of these takes part in an exact relation."""
        return any(name in relation.names for relation in self.relations for name in names)

    @cached_property
    def seen_scores(self) -> Array:
        rough = {name: column.rough for name, column in self.columns.items()}
        return self.scores.of(rough, len(next(iter(rough.values()))))

    @cached_property
    def _varying(self) -> dict[str, Array]:
        """By column, which scores vary among the rows in which both were seen."""
        seen = ~np.isnan(self.seen_scores)
        scores = np.where(seen, self.seen_scores, 0)
        rows = np.array([~self.columns[name].blank for name in self.columns], dtype=float)
        counts, sums, squares = (rows @ part.T for part in (seen * 1.0, scores, scores**2))
        varying = squares - sums**2 / np.maximum(counts, 1) > 1e-9 * squares
        return dict(zip(self.columns, varying, strict=True))

    def usable(self, name: str, without: str | None = None) -> Array:
        """Which scores a column may learn from. What the data cannot tell is left out."""
        # A column that merely follows this one would hold its blanks where they began.
        barred = {name, without, *(r.names[0] for r in self.relations if name in r.names[1:])}
        if self.columns[name].labels is not None:
            barred |= {c.name for c in self.structure.constants if c.key_name == name}
        return self._varying[name] & np.array([owner not in barred for owner in self.scores.owners])

    def predictors(self, name: str, without: str | None = None) -> Array:
        """The main scores that it may learn from, the most telling first."""
        main = np.flatnonzero(self.scores.main)
        own = self.scores.owners[main] == name
        ordered = main[np.argsort(-self.copula.normal.ties[own].max(axis=0), kind="stable")]
        # A sum of skewed columns is found only if they all come in at once, as they are.
        plain = [
            j + 1 for j in ordered if len(self.scores.columns[self.scores.owners[j]].curves) > 1
        ]
        ordered = np.array([*ordered, *plain], dtype=int)
        return ordered[self.usable(name, without)[ordered]]

    @cached_property
    def _incomplete(self) -> Array:
        return self.copula.incomplete(self.columns)

    def starts(self, copies: int, rng: Generator) -> dict[str, Array]:
        starts = self.copula.draw(self.columns, self._incomplete, copies, rng)
        return {name: starts[name] for name in self.drawn}


def _has_limits(table: Table, name: str) -> bool:
    if name not in table.bounds:
        return False
    return bool(np.isfinite(table.bounds[name][table.frame[name].isna().to_numpy()]).any())


def _is_ordered(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and bool(column.cat.ordered)


def _digits(column: ImputedColumn) -> int | None:
    """The decimals to which its values were recorded, where they show it."""
    if len(seen := column.values[~column.unseen][:2000]) < 10:
        return None
    exact = (np.allclose(seen.round(d), seen, rtol=2e-7, atol=0) for d in range(MOST_DIGITS))
    return next((digits for digits, found in enumerate(exact) if found), None)


def _suspects(
    columns: Mapping[str, ImputedColumn], scores: Scores, normal: JointNormal
) -> dict[str, list[str]]:
    """Each number that the rest explain closely, with the others from its likeliest part on."""
    owners = scores.owners[scores.main]
    places = [j for j, name in enumerate(owners) if columns[name].labels is None]
    precision = np.linalg.inv(normal.covariance[np.ix_(places, places)])
    names, sharpness = owners[places], precision.diagonal()
    return {
        name: [other for other in names[np.argsort(-np.abs(row) / sharpness**0.5)] if other != name]
        for name, row, own in zip(names, precision, sharpness, strict=True)
        if own > 1 / SUSPECT
    }


def _settled(
    given: Mapping[str, ImputedColumn], constants: Sequence[Constant]
) -> dict[str, ImputedColumn]:
    """With every blank filled in that its group leaves no doubt about."""
    columns = dict(given)
    for constant in constants:
        column, known = columns[constant.name], constant.by_row
        rows = column.unseen & ~np.isnan(known)
        own = column.values, column.lower, column.upper
        values, lower, upper = np.where(rows, known, own)
        columns[constant.name] = replace(column, values=values, lower=lower, upper=upper)
    return columns
