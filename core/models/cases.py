"""New rows to predict, coded as the fitted ones were."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, quoted
from ..tables import Table, as_table, read_like
from ..tables.frames import Data
from .joint.group_columns import from_their_groups
from .model import Model
from .outcome import read_size
from .problem import Problem
from .variables import SIZE, Values, any_blank, encode, level_name, outside_domain


@dataclass(frozen=True, eq=False)
class Cases:
    table: Table
    values: Values
    size: Array
    refused: dict[int, str]  # by position: why the row cannot be predicted
    groups: Values
    candidates: Mapping[tuple[int, str], tuple[Array, Array]] = field(default_factory=dict)

    @classmethod
    def fitted(cls, problem: Problem) -> "Cases":
        return cls(
            problem.table,
            problem.values,
            problem.outcome.size,
            {},
            problem.groups,
            problem.candidates,
        )

    @property
    def inputs(self) -> Values:
        return {**self.values, **self.groups, SIZE: self.size}

    @cached_property
    def blank(self) -> Array:
        """Which rows lack a predictor."""
        return any_blank(self.values, len(self.size))

    def unseen(self, position: int) -> list[str]:
        return [name for name, column in self.values.items() if np.isnan(column[position])]

    def limits(self, name: str, positions: Array) -> tuple[Array, Array]:
        """Of a predictor's unseen cells, such as a detection limit."""
        endless = np.full(len(positions), np.inf)
        if name not in self.table.bounds:
            return -endless, endless
        lower, upper = self.table.bounds[name][positions].T
        return lower, upper

    @property
    def accepted(self) -> Array:
        return ~np.isin(np.arange(len(self.size)), list(self.refused))


# A slider asks about the same few rows many times, and reading them takes longer than answering.
_recent = WeakKeyDictionary[Problem, dict[Hashable, Any]]()
MOST_ROWS_KEPT, MOST_KEPT = 50, 8
Read = TypeVar("Read")


def recently(problem: Problem, key: Hashable, read: Callable[[], Read]) -> Read:
    recent = _recent.get(problem, {})
    if (found := recent.get(key)) is None:
        _recent[problem] = dict([*recent.items(), (key, found := read())][-MOST_KEPT:])
    return found


def cases_of(problem: Problem, new_rows: Data | None) -> Cases:
    if new_rows is None:
        return read_cases(problem, None)
    table, model = as_table(new_rows, []), problem.model
    columns = *model.asked_of_new_rows, *model.formula.group_columns

    def read(rows: Table) -> Cases:
        return read_cases(problem, read_like(rows, problem.table, columns))

    if isinstance(new_rows, Table) or len(frame := table.frame) > MOST_ROWS_KEPT:
        return read(table)
    key = repr([frame.index.tolist(), *((n, c.dtype, c.tolist()) for n, c in frame.items())])
    return recently(problem, key, lambda: read(Table(frame.copy())))


def read_cases(problem: Problem, table: Table | None) -> Cases:
    """A row that cannot be predicted is refused alone, so that the others keep their places."""
    model = problem.model
    needed = model.asked_of_new_rows
    if table is None:
        table = Table(pd.DataFrame(index=[0]))
    if absent := [name for name in needed if name not in table.frame.columns]:
        role = problem.regression.family.sized_by
        raise InputError(
            f"To predict, give new rows with {quoted(absent)}"
            + (f"; '{model.size}' is the {role} to predict for." if model.size in absent else ".")
        )
    table.require_settled(needed, strays=False)
    groups = {term.key: term.index(table) for term in problem.groupings}
    table, wrong = _without_wrong_cells(table, model)
    values = {name: encode(table, name, problem.levels) for name in model.formula.predictors}
    size = np.ones(len(table)) if model.size is None else read_size(table, model)
    refused = dict.fromkeys(
        np.flatnonzero(np.isnan(size)).tolist(), f"'{model.size}' is blank. Fill it in."
    )
    refused |= wrong
    for name in values:
        if name in problem.levels:
            known = quoted(map(level_name, problem.levels[name]))
            for row in np.flatnonzero(values[name] < 0).tolist():
                level = level_name(table.frame[name].iloc[row])
                refused[row] = (
                    f"'{name}' is '{level}', which the data never have. They have {known}."
                )
            continue
        was_date, is_date = (t.frame[name].dtype.kind == "M" for t in (problem.table, table))
        if was_date != is_date and not np.isnan(values[name]).all():
            raise InputError(f"'{name}' must hold dates in both the data and the new rows.")
    for factor in problem.factors:
        column = values[factor.column]
        for row in np.flatnonzero(outside_domain(factor, column)).tolist():
            refused[row] = f"{factor} cannot be taken of {column[row]:g} in '{factor.column}'."
    cases = Cases(table, from_their_groups(problem, values, groups), size, refused, groups)
    for name in values.keys() & table.bounds.keys():
        unseen = np.flatnonzero(np.isnan(cases.values[name]))
        with np.errstate(all="ignore"):
            possible = problem.joint_model.columns[name].unrounded.possible(
                *cases.limits(name, unseen)
            )
        for row in unseen[~possible].tolist():
            refused[row] = f"The limit given for '{name}' leaves no value that the column can take."
    return cases


def _without_wrong_cells(table: Table, model: Model) -> tuple[Table, dict[int, str]]:
    """With blanks for words among numbers and for impossible numbers; and why, by position."""
    frame, reasons = table.frame.copy(deep=False), {}
    for name in model.asked_of_new_rows:
        column = frame[name]
        if name in table.strays:
            kind = "date" if column.dtype.kind == "M" else "number"
            for row in np.flatnonzero(pd.notna(table.strays[name])).tolist():
                reasons[row] = f"'{name}' is '{table.strays[name][row]}', which is not a {kind}."
        if column.dtype.kind not in "iuf":
            continue
        values = column.to_numpy(dtype=float, na_value=np.nan)
        with np.errstate(invalid="ignore"):
            rules = {
                "is infinite": np.isinf(values),
                "is below zero": (values < 0) & (name == model.size),
                "is not a whole number of trials": (values % 1 > 0) & (name == model.trials),
            }
        for reason, wrong in rules.items():
            if wrong.any():
                frame[name] = frame[name].mask(wrong)
                reasons |= dict.fromkeys(np.flatnonzero(wrong).tolist(), f"'{name}' {reason}.")
    return replace(table, frame=frame, strays={}), reasons
