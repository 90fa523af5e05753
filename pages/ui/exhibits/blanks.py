"""A table's blanks and what fills them, with or without a model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core import Predictive, Table, as_table, missingness
from core.models import level_name

from ..charts.axes import Axes
from ..charts.base import DATA, IMPUTED, PERCENTAGES, bars, by_label, dots, downwards, faint, figure
from ..charts.distribution import Layer, distribution_chart
from ..fit import Exhibit, dates_in
from ..text import Words, bold, brief, counted, percent, proportion

MOST_PATTERNS, MOST_COLUMNS = 12, 14
FEW_VALUES, MOST_BARS, MOST_COPIES = 12, 30, 5
Tables = Sequence[pd.DataFrame]


def pattern(table: Table, names: Sequence[str], words: Words, most: int = MOST_PATTERNS) -> Exhibit:
    found, rows = missingness.blank_pattern(table, names), words.rows
    shown = list(found.by_column.sort_values(ascending=False, kind="stable").index[:MOST_COLUMNS])
    grid = found.patterns[shown].to_numpy()[:most]
    seen, blank = np.nonzero(~grid), np.nonzero(grid)
    traces = [
        dots(seen[1], seen[0], faint(DATA, 0.55), "Seen", symbol="square", size=18),
        dots(blank[1], blank[0], IMPUTED, "Blank", symbol="x", size=16),
    ]
    where = counted(int((found.by_column > 0).sum()), "column", "columns")
    sentence = (
        f"There {'is' if found.by_column.sum() == 1 else 'are'} "
        f"{bold(counted(int(found.by_column.sum()), 'blank', 'blanks'))} in {where}. Dropping "
        f"incomplete {rows} would lose {bold(f'{found.lost:,} of {found.rows:,}')} "
        f"({proportion(found.lost / found.rows)}); Unseen uses them all. Each line below is one "
        f"pattern of blanks{', commonest first' * (len(found.counts) > most)}."
    )
    across = by_label([f"{name} ({found.by_column[name]:,})" for name in shown])
    across |= {"range": [-0.5, len(shown) - 0.5]}
    down = downwards([counted(n, words.row, rows) for n in found.counts[:most]])
    height = 130 + 28 * len(grid) + 50 * (len(shown) > 6)
    return Exhibit(sentence, figure(traces, "Column (blanks)", "", across, down, height))


def cell(value: Predictive, table: Table, row: int, name: str, level: float, axes: Axes) -> Exhibit:
    where, dates = f"'{name}' in row {row + 1}", dates_in(table.frame, name)
    if value.labels:
        chances = value.pdf(np.arange(len(value.labels)))
        likeliest = bold(level_name(value.labels[chances.argmax()]))
        sentence = f"{where} is most likely {likeliest}, at {percent(chances.max())}."
    else:
        (lower,), (upper,) = value.interval(level)
        ends = (
            " to ".join(dates([lower, upper]))
            if dates
            else " to ".join(dict.fromkeys(brief(end, upper - lower) for end in (lower, upper)))
        )
        held = value.between(lower, upper)[0] if value.discrete or value.atoms else level
        sentence = f"{where} is {bold(ends)} with {percent(held)} probability."
    layers = [Layer("Filled", value, IMPUTED)]
    chart = distribution_chart(layers, level, name, axes, ("cell", row), dates=dates)
    return Exhibit(sentence, chart)


def seen_and_filled(table: Table, name: str, tables: Tables, height: int = 320) -> Exhibit:
    column = table.frame[name]
    copies = tables[: max(MOST_COPIES, 500 // int(column.isna().sum()))]
    seen = column.dropna()
    filled = pd.concat([copy[name][column.isna().to_numpy()] for copy in copies]).dropna()
    if not len(filled):
        return Exhibit(f"{bold(name)} stays blank.")
    if dates := dates_in(table.frame, name):
        seen, filled = (pd.Series(as_table(v.to_frame()).numbers(name)) for v in (seen, filled))
    if dates or (column.dtype.kind in "iuf" and pd.concat([seen, filled]).nunique() > FEW_VALUES):
        low, high = min(seen.min(), filled.min()), max(seen.max(), filled.max())
        edges = np.histogram_bin_edges([low, high], 20)
        if (seen % 1 == 0).all():  # so that every bar spans equally many whole numbers
            step = np.ceil(edges[1] - edges[0])
            edges = np.arange(low - 0.5, high + step, step)
        x = (edges[1:] + edges[:-1]) / 2
        shares = [np.histogram(values, edges)[0] / len(values) for values in (seen, filled)]
        ends = [values.quantile([0.5, 0, 1]).tolist() for values in (seen, filled)]
        texts = [dates(own) if dates else [brief(v, high - low) for v in own] for own in ends]
        x_axis = {"tickvals": x[2::7], "ticktext": dates(x[2::7])} if dates else None
        told = "the median is {} where seen ({} to {}), and {} where filled ({} to {})"
        told = told.format(*texts[0], *texts[1])
    else:
        both = pd.concat([v.value_counts(normalize=True) for v in (seen, filled)], axis=1)
        both = both.fillna(0).iloc[:MOST_BARS].sort_index()
        x, shares = np.arange(len(both)), list(both.to_numpy().T)
        x_axis, top = by_label(list(map(level_name, both.index))), shares[0].argmax()
        told = (
            f"'{level_name(both.index[top])}' is {proportion(shares[0][top])} of the seen "
            f"values, and {proportion(shares[1][top])} of the filled ones"
        )
    hatched = {"marker": {"color": IMPUTED, "pattern": {"shape": "/", "fillmode": "overlay"}}}
    traces = [
        bars(x, shares[0], faint(DATA, 0.7), "Seen"),
        bars(x, shares[1], IMPUTED, "Filled") | hatched,
    ]
    chart = figure(traces, name, "Share of values", x_axis, PERCENTAGES, height, barmode="group")
    return Exhibit(f"{bold(name)}: {told}.", chart)
