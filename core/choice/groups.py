"""Columns of repeated identifiers, and whether ignoring them would mislead."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..models import names
from ..tables import Table
from .screening import Finding, Residuals, bends

FEWEST_GROUPS, MOST_CATEGORIES, MOST_GROUPINGS = 5, 15, 3


@dataclass(frozen=True)
class FoundGroups:
    column: str
    slope: str | None
    reason: str


def could_group(table: Table, name: str) -> bool:
    """Labels or whole numbers, most of which stand in several rows."""
    column = table.frame[name].dropna()
    if column.dtype.kind in "mM" or name in table.bounds or len(column) < 0.8 * len(table):
        return False
    if table.is_numeric(name) and (column % 1 != 0).any():
        return False
    return FEWEST_GROUPS <= column.nunique() <= 0.8 * len(column)


def is_identifier(table: Table, name: str) -> bool:
    """By its name, or by holding more labels than are worth a coefficient each."""
    if not could_group(table, name):
        return False
    if table.is_numeric(name):
        # "household_size" and "class_rank" measure something, unlike "household" and "class_id".
        said = [word for word in names.words(name) if word not in ("no", "nr", "number", "code")]
        return bool(said) and (said[-1] in names.IDENTIFIER or "id" in said)
    many = table.frame[name].nunique() > MOST_CATEGORIES
    return many or (names.hints(name, names.IDENTIFIER) and table.frame[name].nunique() > 8)


def group_codes(table: Table, name: str) -> Array:
    """A row whose group is blank is a group by itself."""
    codes, found = pd.factorize(table.frame[name])
    codes[codes < 0] = len(found) + np.arange((codes < 0).sum())
    return codes


def names_not_measures(residuals: Residuals, table: Table, name: str) -> bool:
    """Whether whole numbers only name their rows: their averages differ, along no curve at all."""
    if not (table.is_numeric(name) and could_group(table, name)) or names.names_a_time(name):
        return False
    codes = group_codes(table, name)
    if codes.max() < 8 or names.hints(name, names.MEASURE):
        return False
    values = np.nan_to_num(table.numbers(name))
    curve = bends(values, 5)
    beyond = replace(residuals, design=np.hstack([residuals.design, curve])).between(codes)
    return beyond.holds(1e-4, max(0.03, 1.5 * residuals.along(curve).share))


def find_groups(
    residuals: Residuals,
    table: Table,
    listed: list[str],
    others: list[str],
    x: Mapping[str, Array],
    numbers: set[str],
) -> list[FoundGroups]:
    """`listed` are identifiers that the user named, and `x` holds each predictor's values."""
    codes = {name: group_codes(table, name) for name in [*listed, *others]}
    findings = {name: residuals.between(groups) for name, groups in codes.items()}
    found: list[FoundGroups] = []
    for name in sorted(codes, key=lambda n: (n not in listed, -findings[n].share, n)):
        groups, taken = codes[name], [codes[one.column] for one in found]
        if len(found) == MOST_GROUPINGS or any(_same_split(groups, other) for other in taken):
            continue
        shared = [p for p, values in x.items() if constant_within(values, groups)]
        # Within finer groups nothing is left of a coarser one, but a predictor may belong to it.
        finer = [other for other in taken if constant_within(groups, other)]
        left = replace(residuals, groups=taken[0]).between(groups) if taken else findings[name]
        if name in listed:
            why = f"'{name}' names groups of rows, so each group gets an effect of its own"
        elif shared and _misleads(findings[name] if finer else left, table, name):
            why = f"'{shared[0]}' is the same throughout each '{name}', whose rows are alike"
        elif left.holds(0.01, 0.02) and (
            is_identifier(table, name) or names_not_measures(residuals, table, name)
        ):
            why = f"Rows with the same '{name}' are alike"
        else:
            continue
        why += "" if name in listed else ", so they are taken as a group"
        slope = (
            None
            if found
            else _differing_slope(
                residuals, groups, {n: x[n] for n in sorted(numbers - set(shared))}
            )
        )
        why += f", with a slope of its own along '{slope}'" * bool(slope)
        found.append(FoundGroups(name, slope, f"{why}."))
    return found


def _misleads(finding: Finding, table: Table, name: str) -> bool:
    """The effect shrinks to nothing if it is not there, so faint evidence is enough."""
    if table.is_numeric(name) and not is_identifier(table, name):
        return finding.chance < 0.1 and not names.names_a_time(name)
    return finding.chance < 0.5


def constant_within(values: Array, groups: Array) -> bool:
    first = np.zeros(groups.max() + 1)
    first[groups] = values
    return bool((first[groups] == values).all())


def _same_split(a: Array, b: Array) -> bool:
    return constant_within(a, b) and constant_within(b, a)


def _differing_slope(residuals: Residuals, groups: Array, x: Mapping[str, Array]) -> str | None:
    within = replace(residuals, groups=groups)
    found = {name: within.between(groups, values) for name, values in x.items()}
    clear = [name for name, finding in found.items() if finding.holds(0.001, 0.02)]
    return max(clear, key=lambda name: found[name].share, default=None)
