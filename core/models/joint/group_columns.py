"""What a row's group says about its blank predictors.

Imputed row by row, a predictor that is alike within groups would scatter within them while the
outcome does not, which flattens its slope. So a column that is constant in each group gets one
value a group, and any other is also regressed on its group's mean.
"""

import itertools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...arrays import Array, sums_by
from ...families import Exponential, Gaussian
from ..problem import Problem
from ..variables import Values
from .column import ImputedColumn
from .joint_model import JointModel

GROUP_MEAN = "\0mean"  # starts the name of a column that the user never sees
BY_CHANCE, LEAST_SHARE, MOST_LEVELS = 1e-3, 0.02, 6


@dataclass(frozen=True, eq=False)
class GroupColumn:
    """A column whose unseen cells have one value in each group."""

    name: str
    term: int
    index: Array  # each row's group
    known: Array  # by group: the value that its seen cells have, or NaN
    follower: str | None = None  # of a group mean: the column whose cells move along with it
    follows: Array | None = None  # by group: whether it has no seen value of the follower


def with_groups(problem: Problem) -> tuple[JointModel, list[GroupColumn]]:
    model, columns, found = problem.joint_model, dict[str, ImputedColumn](), list[GroupColumn]()
    first = {term.key: which for which, term in reversed(list(enumerate(problem.groupings)))}
    coarsest_first = sorted(first.values(), key=lambda which: problem.groupings[which].blocks)
    listed = {name for _, name in problem.candidates}
    for name, column in model.columns.items():
        if name in problem.values and name not in listed and column.unseen.any():
            means, tied = _of_column(problem, column, coarsest_first)
            columns |= {mean.name: mean for mean in means}
            found += tied
            if column.zero_room and any(one.name == name for one in tied):
                # A group's one value moves by small steps, which never land on zero.
                column = replace(
                    column, family=Exponential, reason="it is skewed, and reaches zero"
                )
        columns[name] = column
    return model if columns == model.columns else replace(model, columns=columns), found


def from_their_groups(problem: Problem, values: Values, groups: Values) -> Values:
    """Other rows' predictors, with a blank filled where its known group has only one value."""
    filled = dict(values)
    for term, name in itertools.product(problem.groupings, values):
        if not (blank := np.isnan(filled[name]) & (groups[term.key] < term.blocks)).any():
            continue
        with np.errstate(all="ignore"):
            column = problem.joint_model.columns[name]
        if (known := constant_values(column, problem.groups[term.key], term.blocks)) is not None:
            filled[name] = np.where(blank, known.take(groups[term.key], mode="clip"), filled[name])
    return filled


def _of_column(
    problem: Problem, column: ImputedColumn, terms: list[int]
) -> tuple[list[ImputedColumn], list[GroupColumn]]:
    means, tied = list[ImputedColumn](), list[GroupColumn]()
    for which in terms:
        term = problem.groupings[which]
        index = problem.groups[term.key]
        if (known := constant_values(column, index, term.blocks)) is not None:
            return means, [*tied, GroupColumn(column.name, which, index, known)]
        follows = sums_by(index, ~np.isnan(column.rough), term.blocks) == 0
        follower = column.name if column.normal and column.options is None else None
        features = [column.latent(column.rough)]
        if column.labels is not None:
            features = column.coding().columns({column.name: column.values})[:MOST_LEVELS]
        for place, feature in enumerate(features):
            if (found := GroupMeans.of(feature, index)) is None:
                continue
            name, endless = (
                f"{GROUP_MEAN} {which} {place} {column.name}",
                np.full(len(index), np.inf),
            )
            values = found.others + _unseen_rows_share(problem, feature, index)
            means.append(ImputedColumn(name, Gaussian, values, -endless, endless))
            unknown = np.full(term.blocks, np.nan)
            tied.append(GroupColumn(name, which, index, unknown, follower, follows))
    return means, tied


def _unseen_rows_share(problem: Problem, x: Array, index: Array) -> Array:
    """How far the mean of a row's whole group lies from that of its seen rows, itself left out.

    The rows that went blank may differ from the rest, and their outcomes and predictors show how.
    """
    seen, sizes = ~np.isnan(x), np.bincount(index)
    rows = np.vstack([problem.rough_eta, problem.rows.matrices[0].T])
    rows = np.array([row for row in rows if np.isfinite(row).mean() > seen.mean()])
    if not len(rows):
        return np.zeros(len(x))
    rows = np.nan_to_num(rows - np.nanmean(rows, axis=1, keepdims=True))
    both, counts = np.vstack([np.nan_to_num(x), rows]) * seen, np.bincount(index, seen)[index]
    within = (both - sums_by(index, both, len(sizes))[:, index] / np.maximum(counts, 1))[:, seen]
    told = np.linalg.lstsq(within[1:].T, within[0], rcond=1e-8)[0] @ rows
    of_all = (np.bincount(index, told)[index] - told) / np.maximum(sizes[index] - 1, 1)
    of_seen = (np.bincount(index, told * seen)[index] - told * seen) / np.maximum(counts - seen, 1)
    return of_all - of_seen


def constant_values(
    column: ImputedColumn, index: Array, groups: int, by_chance: float = BY_CHANCE
) -> Array | None:
    """Each group's one value, unless a group has two or chance could explain that none does."""
    seen, known = ~column.unseen, np.full(groups, np.nan)
    values = known[index[seen]] = column.values[seen]
    if (known[index[seen]] != values).any() or (column.unseen & ~column.blank).any():
        return None
    shares = np.unique(values, return_counts=True)[1] / len(values)
    repeats = len(values) - np.isfinite(known).sum()
    return known if (shares @ shares) ** repeats < by_chance else None


@dataclass(frozen=True, eq=False)
class GroupMeans:
    """By analysis of variance. Variances are in units of that within the groups."""

    others: Array  # the best linear prediction of each row from the rest of its group, or NaN
    doubt: Array  # the variance of its group's mean, given the same
    gain: float  # the share of the variance that the prediction explains

    @classmethod
    def of(cls, x: Array, index: Array) -> Self | None:
        """None if next to none of the variance lies between groups."""
        seen = ~np.isnan(x)
        x = np.where(seen, x - x[seen].mean(), 0)
        counts, sums = np.bincount(index, seen), np.bincount(index, x)
        rows, filled = seen.sum(), np.count_nonzero(counts)
        if filled < 2 or rows < filled + 2:
            return None
        within = max(x @ x - (sums**2 / np.maximum(counts, 1)).sum(), 1e-9 * (x @ x))
        within /= rows - filled
        between = (x @ x - (rows - 1) * within) / (rows - counts @ counts / rows)
        if not between > LEAST_SHARE * within:
            return None
        others = counts[index] - seen
        doubt = 1 / (others + within / between)
        gain = (between - within * doubt[seen].mean()) / (between + within)
        return cls(np.where(others > 0, (sums[index] - x) * doubt, np.nan), doubt, gain)
