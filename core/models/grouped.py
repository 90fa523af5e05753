"""Checks that a table can bear its group effects, and says what was assumed of them."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..families import Family
from .outcome import Outcome
from .terms.groups import GroupEffects


def group_notes(terms: Sequence[GroupEffects]) -> list[str]:
    blanks = {term.grouping.name: term.blocks - len(term.labels) for term in terms}
    return [
        f"'{name}' is blank in {count:,} row{'s' * (count > 1)}. Each such row is kept, as a group "
        "of its own."
        for name, count in blanks.items()
        if count
    ]


def check_varies_within(
    term: GroupEffects, index: Array, outcome: Outcome, family: type[Family], name: str
) -> None:
    """Were each group's rows all alike, the spread within groups would shrink without limit."""
    if family.support.discrete or not family.extras or term.channel:
        return
    index, values = index[outcome.seen], outcome.lower[outcome.seen]
    groups, first, which = np.unique(index, return_index=True, return_inverse=True)
    if len(values) > len(groups) + 2 and (values == values[first][which]).all():
        raise InputError(
            f"'{name}' never varies within one '{term.grouping.name}', so its rows only repeat "
            "each other. Keep one row for each group, and leave the groups out of the model."
        )
