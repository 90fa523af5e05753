"""A table with a count of identical rows, as the rows that it stands for."""

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..tables import Table
from .model import Model

MOST_ROWS = 2_000_000


def repeated(table: Table, model: Model) -> tuple[Table, list[str]]:
    """Each copy has the count 1, so that every check and every filled table sees single rows."""
    if (name := model.weights) is None:
        return table, []
    if name in replace(model, weights=None).columns:
        raise InputError(f"'{name}' counts the rows, so it can have no other part in the model.")
    counts = table.numbers(name)
    for wrong, reason in [
        (np.isnan(counts), "it does not say how many rows this one stands for. Fill it in"),
        (counts < 0, "a count of rows cannot be below zero. Correct it"),
        (
            counts % 1 > 0,
            "a weight must be a whole number, the count of identical rows. Survey weights are "
            "another thing: taken for counts they give wrong intervals, so they cannot be used",
        ),
    ]:
        if wrong.any():
            table.refuse(name, wrong, reason)
    if (counts == 1).all():
        return table, []
    if not 0 < (total := counts.sum()) <= MOST_ROWS:
        raise InputError(
            f"The counts in '{name}' add up to {total:,.0f} rows, and must come to between 1 and "
            f"{MOST_ROWS:,}. If they are survey weights, leave them out."
        )
    if model.candidates:
        raise InputError(f"A cell's candidate values cannot be used with the counts in '{name}'.")
    copies = table.take(np.repeat(np.arange(len(table)), counts.astype(np.intp)))
    frame = copies.frame.copy(deep=False)
    frame[name] = 1
    note = (
        f"'{name}' is taken as a count of identical rows, so the {len(table):,} rows stand for "
        f"{total:,.0f}. That is wrong for survey weights, which would make intervals too narrow."
    )
    return replace(copies, frame=frame, repeats_rows=True), [note]
