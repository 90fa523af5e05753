"""The incomplete rows with their blanks filled in, and the distribution of any one of those."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core import InputError, Table
from core.exports import spelled

from ..charts.base import IMPUTED, faint
from ..fit import Exhibit
from ..page import Page
from ..panels.show import say, show
from ..text import brief, date

ROWS_AT_A_TIME = 200
Places = dict[str, tuple[int, str]]


def each_blank(
    page: Page,
    table: Table,
    names: Sequence[str],
    cells: pd.DataFrame,
    one_cell: Callable[[int, str], Exhibit],
) -> None:
    """`one_cell` may draw controls of its own, beside the choice of cell."""
    if not len(cells):
        raise InputError("No cell of this table can be filled.")
    frame = table.frame[~table.frame.index.duplicated()]
    left, right = st.columns([1.2, 1], gap="medium")
    with left:
        say("Cells marked ≈ hold their median or likeliest label. Click one to see its chances.")
        rows = frame.index if len(frame) <= ROWS_AT_A_TIME else _some_rows(page, cells)
        cells = cells[cells["row"].isin(rows)]
        pairs = zip(cells["row"], cells["column"], strict=True)
        places = {f"{row + 1}, {name}": (row, name) for row, name in pairs}
        _table(page, table, frame.loc[rows, [n for n in names if n in frame]], cells, places)
    with right:
        with st.container(horizontal=True):
            labels = {place: f"Row {place}" for place in places}
            chosen = page.settings.choice("Cell", "cell", labels, kind="list", width=270)
            exhibit = one_cell(*places[chosen])
        show(exhibit)


def _some_rows(page: Page, cells: pd.DataFrame) -> pd.Index:
    rows = pd.Index(cells["row"].unique())
    parts = {
        start: rows[start : start + ROWS_AT_A_TIME] for start in range(0, len(rows), ROWS_AT_A_TIME)
    }
    if len(parts) == 1:
        return rows
    labels = {start: f"{part[0] + 1:,} to {part[-1] + 1:,}" for start, part in parts.items()}
    return parts[
        page.settings.choice("Incomplete rows", "cell rows", labels, kind="list", width=220)
    ]


def _table(
    page: Page, table: Table, frame: pd.DataFrame, cells: pd.DataFrame, places: Places
) -> None:
    settings, rows = page.settings, frame.index.tolist()
    key = settings.widget(f"filled/{rows[0]}")

    def written(name: str, value: object) -> str:
        return date(value) if isinstance(value, pd.Timestamp) else spelled(table, name, value)

    texts = {n: frame[n].astype(object).map(partial(written, n), "ignore") for n in frame}
    shown = pd.DataFrame(texts, dtype=object)
    marks = pd.DataFrame("", shown.index, shown.columns)
    for cell in cells[cells["column"].isin(frame.columns)].itertuples():
        text = written(cell.column, cell.value)
        if isinstance(cell.value, float) and pd.notna(cell.lower) and cell.value % 1:
            text = brief(cell.value, cell.upper - cell.lower)
        shown.at[cell.row, cell.column] = f"≈ {text}"
        marks.at[cell.row, cell.column] = f"background-color: {faint(IMPUTED, 0.35)}"

    def clicked() -> None:
        for position, name in st.session_state[key]["selection"]["cells"]:
            if (place := f"{rows[position] + 1}, {name}") in places:
                settings.set({"cell": place})

    styled = shown.set_axis(shown.index + 1).style.apply(lambda _: marks.to_numpy(), axis=None)
    st.dataframe(styled, key=key, on_select=clicked, selection_mode="single-cell", placeholder="")
