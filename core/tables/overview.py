"""Each column at a glance."""

from dataclasses import dataclass

import numpy as np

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
    unseen, seen = column.isna().to_numpy(), column.dropna()
    limited = np.isfinite(table.bounds[name]).any(axis=1) if name in table.bounds else False
    censored = int((unseen & limited).sum())
    tally = seen.value_counts()
    tally = tally[tally > 0]
    ends, counts = tuple(tally.index[:BINS]), tally.to_numpy()[:BINS]
    if table.is_numeric(name) and len(seen):
        ends, tally = (seen.min(), seen.max()), tally.sort_index()
        if len(finite := tally[~tally.index.isin([-np.inf, np.inf])]) > 1:
            places = (finite.index - finite.index[0]) / (finite.index[-1] - finite.index[0])
            counts = np.histogram(places, min(BINS, len(finite)), weights=finite.to_numpy())[0]
    blank = int(unseen.sum()) - censored
    return ColumnOverview(name, blank, censored, len(tally), ends, tuple(counts.tolist()))
