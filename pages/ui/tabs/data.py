"""The Data tab: the table as it was read, each guess, and a way to change it."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core import CREDITS, Table
from core.arrays import slices

from ..charts.base import DATA, IMPUTED, faint
from ..controls.questions import ask_about_reading
from ..controls.reading import Rereader, correction_form, order_form, own_reading, reading_controls
from ..exhibits.columns import described
from ..page import Page
from ..panels.show import folded, notes, say
from ..state.source import Source
from ..text import bold, counted

MOST_CELLS_SHOWN, COLUMNS_AT_ONCE = 10_000, 100
HOLE = f"background-color: {faint(IMPUTED, 0.35)}"


def data_view(
    page: Page,
    source: Source,
    used: Table | None = None,
    height: int = 380,
    rereader: Rereader | None = None,
) -> None:
    """`used` holds the rows that a model uses. A `rereader` is for a file besides the page's."""
    rereader, table = rereader or own_reading(page), source.table
    for question in table.open_questions() if source.own else ():
        ask_about_reading(rereader, question)
    _show_table(page, source, used, height)
    asked = {question.text for question in table.questions}
    notes([CREDITS[source.name]] if source.origin.kind == "example" else [])
    folded([note for note in table.notes if note not in asked], "notes on how it was read")
    if source.own:
        _change_the_reading(rereader)


def _change_the_reading(rereader: Rereader) -> None:
    label = "Change how it is read, or correct a cell"
    # It reports its state, or it would shut whenever something came or went above it.
    with st.expander(label, key=f"{rereader.key}/open", on_change="rerun"):
        reading_controls(rereader)
        order_form(rereader)
        correction_form(rereader, f"{rereader.key}/any cell")


def columns_of(page: Page, table: Table) -> pd.DataFrame:
    return page.memory.recall("overview", table.digest, lambda: described(table, table.frame))


def _show_table(page: Page, source: Source, used: Table | None, height: int) -> None:
    table = source.table
    width, count = len(table.frame.columns), counted(len(table), "row", "rows")
    rows = MOST_CELLS_SHOWN // min(width, COLUMNS_AT_ONCE)
    sentence = f"{bold(count)} and {bold(counted(width, 'column', 'columns'))}"
    if used is not None and len(used) < len(table):
        sentence += f", of which the model uses the {len(used):,} rows below"
        table = used
    columns = columns_of(page, table)
    if blanks := int(columns["Blanks"].sum()):
        sentence += f", with {bold(counted(blanks, 'blank', 'blanks'))} marked in pink"
    say(f"{sentence}. " + f"The first {rows:,} rows are shown." * (len(table) > rows))
    part = replace(table, frame=table.frame.iloc[:, _some_columns(page, table)])
    shown = part.take(slice(rows)).as_written()
    shown = shown.set_axis(np.asarray(shown.index) + 1)
    cells, summary = st.columns([1.15, 1])
    look: dict[str, Any] = {"height": min(height, 30 * len(shown) + 38), "row_height": 30}
    cells.dataframe(_marked(shown) if blanks else shown, placeholder="", **look)
    look["height"] = min(height, 30 * width + 38)
    shown_as = {
        "Blanks": st.column_config.NumberColumn(width=60),
        "Shape": st.column_config.BarChartColumn(width=90, y_min=0, color=DATA),
    }
    summary.dataframe(columns, hide_index=True, column_config=shown_as, **look)


def _some_columns(page: Page, table: Table) -> slice:
    """Each column that is drawn takes a millisecond or two, in every run."""
    names = table.frame.columns
    parts = {part.start: part for part in slices(len(names), COLUMNS_AT_ONCE)}
    called = {
        first: f"{first + 1:,} to {part.stop:,}, from '{names[first]}'"
        for first, part in parts.items()
    }
    with page.settings.drawn_if(len(parts) > 1):
        label, key = "Columns shown", f"columns shown of {len(names)}"
        return parts[page.settings.choice(label, key, called, kind="list", width=320)]


def _marked(frame: pd.DataFrame) -> Any:
    holes = np.where(frame.isna(), HOLE, "")
    styled = frame.reset_index(drop=True) if frame.index.has_duplicates else frame
    return styled.style.apply(lambda _: holes, axis=None).format(_as_text, na_rep="")


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.10g}" if isinstance(value, float) else str(value)
