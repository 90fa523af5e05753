"""The Data tab: the table as it was read, each guess, and a way to change it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from core import Table
from core.examples import CREDITS
from core.tables import Reading

from ..page import Page
from ..source import Source
from ..text import counted, markdown
from .show import notes, say

Reread = Callable[[Mapping[str, Any]], None]
MOST_CELLS_SHOWN = 50_000
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", "": "None"}
DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
DATE_ORDERS = {True: "Day first", False: "Month first"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}


def data_panel(page: Page, source: Source, used: Table | None = None, slot: str = "own") -> None:
    """`slot` is where the page keeps this source."""

    def reread(changes: Mapping[str, Any]) -> None:
        # Lines and columns mean nothing on another sheet.
        overrides = {**({} if "sheet" in changes else source.overrides), **changes}
        stated = {option: value for option, value in overrides.items() if value is not None}
        page.settings.defer(lambda: setattr(page, slot, source.read(stated)))

    if source.own and source.content is not None:
        _questions(f"{page.name}/{slot}", source, reread)
        with st.expander("Change how it is read", expanded=not isinstance(source.result, Table)):
            _reading_controls(f"{page.name}/{slot}", source, reread)
    if not isinstance(table := source.result, Table):
        return
    rows = max(MOST_CELLS_SHOWN // len(table.frame.columns), 20)
    sentence = f"{counted(len(table), 'row', 'rows')}"
    if used is not None and len(used) < len(table):
        sentence += f", of which the model uses the {len(used):,} below"
        table = used
    say(f"{sentence}. " + f"The first {rows:,} are shown." * (len(table) > rows))
    asked = {question.text for question in table.questions}
    notes(note for note in table.notes if note not in asked or source.content is None)
    notes([CREDITS[source.name]] if source.kind == "example" else [])
    shown = table.take(slice(rows)).as_written()
    st.dataframe(shown.set_axis(shown.index + 1), placeholder="")


def _questions(prefix: str, source: Source, reread: Reread) -> None:
    for number, question in enumerate(getattr(source.result, "questions", ())):
        with st.container(border=True):
            say(question.text)
            with st.container(horizontal=True):
                for place, choice in enumerate(question.choices):
                    key, changes = f"{prefix}/answer/{number}/{place}", choice.overrides
                    st.button(markdown(choice.label), key, on_click=reread, args=(changes,))


def _reading_controls(prefix: str, source: Source, reread: Reread) -> None:
    reading = getattr(source.result, "reading", None) or Reading(**source.overrides)
    columns = list(source.result.frame.columns) if isinstance(source.result, Table) else []

    def bound(option: str) -> dict[str, Any]:
        # The key follows the reading, so that each widget shows what is in effect.
        key = f"{prefix}/reading/{option}/{getattr(reading, option)!r}"
        return {
            "key": key,
            "on_change": lambda: reread({option: st.session_state[key]}),
            "width": 210,
        }

    def choose(label: str, option: str, names: Mapping[Any, str]) -> None:
        now = getattr(reading, option)
        names = names if now is None or now in names else {**names, now: str(now)}
        index = None if now is None else list(names).index(now)
        st.selectbox(label, names, index, lambda v: names[v], placeholder="Guess", **bound(option))

    def line(label: str, option: str, least: int) -> None:
        st.number_input(
            label, least, value=getattr(reading, option), placeholder="Guess", **bound(option)
        )

    def listed(label: str, option: str, offered: list[str]) -> None:
        now = list(getattr(reading, option))
        options, free = list(dict.fromkeys([*offered, *now])), not offered
        hint = "Type one" if free else "Choose columns"
        st.multiselect(
            label, options, now, accept_new_options=free, placeholder=hint, **bound(option)
        )

    with st.container(horizontal=True):
        if sheets := getattr(source.result, "sheets", ()):
            choose("Sheet", "sheet", {sheet: sheet for sheet in sheets})
        else:
            choose("Between columns", "separator", SEPARATORS)
            choose("Alphabet", "encoding", ENCODINGS)
        choose("Decimal mark", "decimal", DECIMALS)
        choose("Dates", "day_first", DATE_ORDERS)
        line("Line with the names (0: none)", "header_line", 0)
        line("First line of data", "first_line", 1)
        line("Last line of data", "last_line", 1)
        listed("Also means missing", "missing", [])
        listed("Never means missing", "keep", [])
        listed("Read as text", "text_columns", columns)
        listed("Read as numbers", "number_columns", columns)
    if source.overrides:
        forgotten = dict.fromkeys(source.overrides)
        st.button("Go back to the guesses", f"{prefix}/forget", on_click=reread, args=(forgotten,))
