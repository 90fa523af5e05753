"""Fills that should not be taken on trust."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..models.joint.column import ImputedColumn

FEW_SEEN, MOSTLY_BLANK = 30, 3  # seen values, and blanks for each of them
FAR, MOST_FAR = 0.5, 0.1  # a distance in widths of the seen range, and a share of the blanks


def doubts(
    columns: Mapping[str, ImputedColumn], cells: Mapping[str, Array], unsettled: str | None = None
) -> dict[str, str]:
    """`unsettled` names a column whose regression the sampler could not explore in full."""
    slow = "the seen cells leave its model too open to be sampled well"
    reasons = {n: slow if n == unsettled else _doubt(columns[n], d) for n, d in cells.items()}
    return {n: f"The fill of '{n}' cannot be trusted: {why}." for n, why in reasons.items() if why}


def _doubt(column: ImputedColumn, draws: Array) -> str:
    seen, draws = column.values[~column.unseen], draws[:, column.blank[column.unseen]]
    known, filled = (~column.blank).sum(), (~np.isnan(draws)).any(axis=0).sum()
    if known < FEW_SEEN and filled > MOSTLY_BLANK * known:
        return f"{filled:,} cells would be made up from only {known:,}"
    if column.labels is not None or len(seen) < 10 or not filled:
        return ""
    reach = FAR * np.ptp(seen)
    far = ((draws < seen.min() - reach) | (draws > seen.max() + reach)).mean(axis=0) > 0.5
    if far.sum() > max(MOST_FAR * filled, 2):
        return f"{far.sum():,} of its blanks are in rows unlike any in which it was seen"
    return ""
