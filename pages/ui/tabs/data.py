"""The Data tab: the table as it was read, each guess, and a way to change it."""

import streamlit as st

from core import CREDITS, Table

from ..controls.questions import ask_about_reading
from ..controls.reading import Rereader, correction_form, order_form, own_reading, reading_controls
from ..page import Page
from ..panels.show import notes, say
from ..state.source import Source
from ..text import counted

MOST_CELLS_SHOWN = 50_000


def data_view(page: Page, source: Source, used: Table | None = None) -> None:
    if source.own:
        how_it_was_read(own_reading(page))
    show_table(source, used)


def how_it_was_read(rereader: Rereader) -> None:
    assert rereader.table is not None
    for question in rereader.table.open_questions():
        ask_about_reading(rereader, question)
    with st.expander("Change how it is read, or correct a cell", key=f"{rereader.key}/open"):
        reading_controls(rereader)
        order_form(rereader)
        correction_form(rereader, f"{rereader.key}/any cell")


def show_table(source: Source, used: Table | None = None) -> None:
    table = source.table
    rows = max(MOST_CELLS_SHOWN // len(table.frame.columns), 20)
    sentence = f"{counted(len(table), 'row', 'rows')}"
    if used is not None and len(used) < len(table):
        sentence += f", of which the model uses the {len(used):,} below"
        table = used
    say(f"{sentence}. " + f"The first {rows:,} are shown." * (len(table) > rows))
    asked = {question.text for question in table.questions}
    notes(note for note in table.notes if note not in asked)
    notes([CREDITS[source.name]] if source.origin.kind == "example" else [])
    shown = table.take(slice(rows)).as_written()
    st.dataframe(shown.set_axis(shown.index + 1), placeholder="")
