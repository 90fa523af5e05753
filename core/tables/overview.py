"""Each column at a glance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .table import Table

BINS = 12


@dataclass(frozen=True)
class ColumnOverview:
    name: str
    blank: int
    censored: int  # known only to lie in a range
    distinct: int
    ends: tuple[object, ...]  # the least and the greatest, or else the commonest labels
    counts: tuple[int, ...]  # of a histogram, or of the commonest labels


def overview(table: Table, name: str) -> ColumnOverview:
    column = table.frame[name]
    unseen = pd.isna(column.array)
    limited = np.isfinite(table.bounds[name]).any(axis=1) if name in table.bounds else False
    censored, seen = int((unseen & limited).sum()), column.array[~unseen]
    blank = int(unseen.sum()) - censored
    if not (table.is_numeric(name) and len(seen)):
        tally = column.value_counts()
        tally = tally[tally > 0]
        ends, counts = tuple(tally.index[:BINS]), tuple(tally.to_list()[:BINS])
        return ColumnOverview(name, blank, censored, len(tally), ends, counts)
    numbers = np.asarray(seen.astype("int64") if column.dtype.kind in "mM" else seen)
    values, first, times = np.unique(numbers, return_index=True, return_counts=True)
    if (finite := np.isfinite(values)).sum() > 1:
        places = (values[finite] - values[finite][0]).astype(float)
        bins = min(BINS, len(places))
        times = np.histogram(places / places[-1], bins, weights=times[finite])[0]
    ends = seen[first[0]], seen[first[-1]]
    return ColumnOverview(name, blank, censored, len(values), ends, tuple(times.tolist()))
