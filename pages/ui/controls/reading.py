"""Controls that change how a file is read, and correct its cells."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core import Table
from core.exports import Origin
from core.models import levels_of
from core.tables import Reading

from ..page import Page
from ..state.source import Refused, Source
from ..text import markdown

MOST_ORDERED = 30
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", "": "None"}
DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
DATE_ORDERS = {True: "Day first", False: "Month first"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}


@dataclass(frozen=True)
class Rereader:
    """A file as it was last read, and the way to have it read again."""

    page: Page
    key: str
    find: Callable[[], Source | Refused | None]  # not the file itself, which its widgets would keep
    receive: Callable[[Origin], None]

    @property
    def source(self) -> Source | Refused:
        source = self.find()
        assert source is not None
        return source

    @property
    def table(self) -> Table | None:
        return self.source.table if isinstance(self.source, Source) else None

    @property
    def origin(self) -> Origin:
        return self.source.origin.readable(self.table) if self.table else self.source.origin

    def reread(self, changes: Mapping[str, Any]) -> None:
        if not self.find():
            return
        if "sheet" in changes:  # lines and columns mean nothing on another sheet
            changes = dict.fromkeys(self.source.origin.overrides.keys() - {"blank_rows"}) | {
                **changes
            }
        self.page.settings.defer(lambda: self.receive(self.origin.overriding(changes)))

    def correct(self, row: int, column: str, text: str) -> None:
        def corrected() -> None:
            origin = self.origin
            lines = origin.read().lines
            assert lines is not None
            cells = [*origin.overrides.get("corrections", ()), (int(lines[row]), column, text)]
            self.receive(origin.overriding({"corrections": cells}))

        if self.find():
            self.page.settings.defer(corrected)


def own_reading(page: Page) -> Rereader:
    desk, data = page.desk, page.data
    key = page.settings.widget("reading")
    return Rereader(page, key, lambda: page.work.source, lambda origin: desk.reread(data, origin))


def correction_form(rereader: Rereader, key: str, cell: tuple[int, str] | None = None) -> None:
    """For the given row and column, or for any."""
    table, state = rereader.table, st.session_state
    assert table is not None

    def submitted() -> None:
        row, column = cell or (state[f"{key}/row"] - 1, state[f"{key}/column"])
        rereader.correct(row, column, state[f"{key}/text"])

    form = st.form(key, clear_on_submit=True, border=False)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        if cell is None:
            st.number_input("Row", 1, len(table), key=f"{key}/row", width=130)
            st.selectbox("Column", list(table.frame.columns), key=f"{key}/column", width=210)
        label = f"Or type what row {cell[0] + 1} should hold" if cell else "What it should hold"
        st.text_input(markdown(label), key=f"{key}/text", placeholder="Nothing: a blank", width=260)
        st.form_submit_button("Correct the cell", on_click=submitted)


def order_form(rereader: Rereader) -> None:
    assert rereader.table is not None
    frame, key = rereader.table.frame, f"{rereader.key}/order"
    labelled = [name for name, column in frame.items() if column.dtype.kind in "OT"]
    if not (names := [name for name in labelled if 2 <= frame[name].nunique() <= MOST_ORDERED]):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Put in order the labels of", names, key=f"{key}/{names}", width=210)
        now = list(map(str, levels_of(frame[name])))
        label = "Clear them, then pick all from lowest to highest"
        order = st.multiselect(label, now, now, key=f"{key}/{name}/{now}", select_all=False)
        stated = {**dict(rereader.source.origin.overrides.get("order", ())), name: order}
        change = {"order": list(stated.items())}
        incomplete = len(order) < len(now)
        st.button(
            "Use this order", key, on_click=rereader.reread, args=(change,), disabled=incomplete
        )


def reading_controls(rereader: Rereader) -> None:
    source, table = rereader.source, rereader.table
    found = source.table if isinstance(source, Source) else source.error
    reading = getattr(found, "reading", None) or Reading()
    columns = list(table.frame.columns) if table else []

    def bound(option: str) -> dict[str, Any]:
        # The key follows the reading, so that each widget shows what is in effect.
        key = f"{rereader.key}/{option}/{getattr(reading, option)!r}"
        return {
            "key": key,
            "on_change": lambda: rereader.reread({option: st.session_state[key]}),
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
        if sheets := getattr(found, "sheets", ()):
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
        if table:
            listed("Read as text", "text_columns", columns)
            listed("Read as numbers", "number_columns", columns)
            listed("Read as dates", "date_columns", columns)
    if stated := source.origin.overrides.keys() - {"blank_rows"}:
        forget = {"on_click": rereader.reread, "args": (dict.fromkeys(stated),)}
        st.button("Go back to the guesses", f"{rereader.key}/forget", **forget)  # type: ignore[arg-type]


def show_refusal(rereader: Rereader, reason: object, dismiss: Callable[[], None]) -> None:
    """Whatever is tried here, the data in use stay until the file can be read."""
    origin = rereader.source.origin
    st.error(markdown(f"'{origin.name}' was not used. {reason}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Dismiss", f"{rereader.key}/dismiss", on_click=dismiss)
        label = "Choose how to read it"
        choosing = origin.content is not None and st.toggle(label, key=f"{rereader.key}/choose")
    if choosing:
        reading_controls(rereader)
