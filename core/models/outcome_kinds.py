"""Outcomes whose values settle part of their family: its labels, or what a share is out of."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, quoted
from ..families.labelled import MOST_LABELS
from ..tables import Table
from ..tables.values.scales import scale_order
from .joint.bounds import PERCENT_WORDS
from .variables import level_name, levels_of

MOSTLY_SEEN = 2 / 3  # of a scale's steps: with fewer, as in 1, 3, 5, the gaps are not on the scale
PERCENTS_ABOVE_ONE = 0.25  # with a smaller share of values above 1, they are likelier to be slips


def read_labels(table: Table, name: str, ordered: bool) -> tuple[tuple[Hashable, ...], list[str]]:
    """From low to high if `ordered`, and what the user should be told of them."""
    column = table.column(name)
    if name in table.bounds:
        limited = column.isna().to_numpy() & np.isfinite(table.bounds[name]).any(axis=1)
        if limited.any():
            table.refuse(
                name, limited, "this is a limit, not a label. Correct it or leave it blank"
            )
    if column.dtype.kind in "mM":
        raise InputError(f"'{name}' holds dates or durations, not labels. Choose another family.")
    if table.is_numeric(name):
        table.numbers(name)
    seen = levels_of(column)
    if not 2 <= len(seen) <= MOST_LABELS:
        raise InputError(
            f"'{name}' has {len(seen):,} different value{'s' * (len(seen) != 1)}, and this family "
            f"takes from 2 to {MOST_LABELS} labels. Merge rare ones, or choose another outcome "
            "or family."
        )
    if not ordered:
        return seen, []
    known = has_order(table, name)
    if not known and (words := _on_a_scale(seen)):
        seen, column = words, column.astype(object)
    elif not known and len(seen) > 2:
        raise InputError(
            f"The labels of '{name}' ({quoted(map(level_name, seen))}) have no known order. "
            f"Give it from low to high, as read_table's order={{{name!r}: [...]}} or an ordered "
            "pandas Categorical does, or use the categorical family."
        )
    labels = _whole_scale(column, seen)
    notes = [f"'{name}' runs from low to high as {quoted(map(level_name, labels), MOST_LABELS)}."]
    if unused := [level_name(label) for label in labels if label not in seen]:
        notes.append(
            f"No row has {quoted(unused)} in '{name}', so the prior gives it a small chance."
        )
    return labels, notes


def has_order(table: Table, name: str) -> bool:
    return table.is_numeric(name) or bool(getattr(table.frame[name].dtype, "ordered", False))


def _on_a_scale(seen: tuple) -> tuple[Hashable, ...]:
    """A DataFrame's words, such as low, medium and high, in the order that a file's would get."""
    worded = all(isinstance(label, str) for label in seen)
    return tuple(scale_order(seen) or ()) if worded else ()


def _whole_scale(column: pd.Series, seen: tuple) -> tuple[Hashable, ...]:
    """With the steps between the lowest and the highest that no row happens to have."""
    scale = seen
    if isinstance(column.dtype, pd.CategoricalDtype):
        steps = column.cat.categories.tolist()
        scale = tuple(steps[steps.index(seen[0]) : steps.index(seen[-1]) + 1])
    elif column.dtype.kind in "iuf" and not any(step % 1 for step in seen):
        scale = tuple(map(int, seen))
        if MOSTLY_SEEN * (seen[-1] - seen[0] + 1) <= len(seen):
            scale = tuple(range(int(seen[0]), int(seen[-1]) + 1))
    return scale if len(scale) <= MOST_LABELS else seen


def whole_share(name: str, values: Array) -> float:
    """100 for percentages, and 1 for shares."""
    known = values[np.isfinite(values) & (values > 0)]
    above = int((known > 1).sum())
    named = any(word in name.casefold() for word in PERCENT_WORDS)
    return 100.0 if above > (0 if named else max(1, PERCENTS_ABOVE_ONE * len(known))) else 1.0
