"""Filled copies of a table: the questions that they raise, a look at them, and the download."""

from collections.abc import Callable, Sequence

import streamlit as st

from core import Table, quoted
from core.exports import first_copy, stacked, trusted
from core.imputation import Imputed, Skip

from ..exhibits.blanks import seen_and_filled
from ..page import Page
from ..text import bold, counted, markdown
from .files import offer_table
from .show import notes, say, show

MOST_CELLS = 100_000_000
ACROSS, AT_A_TIME = 3, 9
APPLIES, DESPITE = "fill.applies.", "fill.despite doubt"
ANSWERS = {
    "": "Not sure",
    "no": "It does not apply: leave them blank",
    "yes": "It applies: fill them",
}


def how_many(page: Page, table: Table) -> int:
    most = min(max(MOST_CELLS // table.frame.size - 1, 2), 1000)
    label, limits = "How many filled tables", (1, most)
    return page.settings.count(label, "tables", 20, 2, min(100, most), limits=limits, width=320)


def answers(page: Page, names: Sequence[str]) -> dict[str, bool]:
    """Whether each column applies to the rows that never have it, where the visitor has said."""
    said = {name: page.settings.values.get(f"{APPLIES}{name}") for name in names}
    return {name: answer == "yes" for name, answer in said.items() if answer in ("yes", "no")}


def ask_if_it_applies(page: Page, skips: Sequence[Skip]) -> None:
    asked = [skip for skip in skips if not (skip.explained or skip.by_prior)]
    for name in dict.fromkeys(skip.column for skip in asked):
        with st.container(border=True):
            told = " ".join(skip.question for skip in asked if skip.column == name)
            say(f"{told} {bold('Does it apply?')} Until you say so, those cells stay blank.")
            page.settings.choice("Does it apply?", f"{APPLIES}{name}", ANSWERS)


def offer_copies(page: Page, table: Table, m: int, tables: Callable[[], Imputed], key: str) -> None:
    despite = page.settings.options(DESPITE, list(table.frame.columns), ())
    shape = (m + 1) * len(table), len(table.frame.columns) + 3

    def copies() -> Imputed:
        return trusted(table, tables(), despite)

    offer_table("filled tables", lambda: stacked(table, copies()), shape, "NA", key)
    offer_table("one filled table", lambda: first_copy(table, copies()), table.frame.shape, key=key)


def check_and_download(page: Page, table: Table, tables: Imputed, recipe: str) -> None:
    frame = table.frame
    before, after = frame.isna().sum(), tables[0][frame.columns].isna().sum()
    _side_by_side(page, table, tables, list(before.index[before > after]))
    despite: list[str] = []
    if tables.doubts:
        held_back = "The download leaves such a column blank, unless you choose otherwise."
        st.warning(markdown(" ".join([*tables.doubts.values(), held_back])))
        despite = page.settings.several(
            "Fill anyway", DESPITE, list(tables.doubts), placeholder="None", width=460
        )
    after = trusted(table, tables, despite)[0][frame.columns].isna().sum()
    filled = int(before.sum() - after.sum())
    sentence = f"The download is the table as it is, then {counted(len(tables), 'copy', 'copies')}"
    sentence += f" with {counted(filled, 'blank', 'blanks')} filled" * bool(filled)
    sentence += ", numbered in the column .imp. "
    for drawn in tables[0].columns.difference(frame.columns):
        sentence += f"What was cut short stays as recorded, and is drawn in full in '{drawn}'. "
    sentence += f"Blanks remain in {quoted(after.index[after > 0])}. " * bool(after.any())
    say(
        f"{sentence}Analyse each copy and pool the results, so that a blank stays uncertain. One "
        "copy by itself serves for charts, but makes every interval too narrow."
    )
    offer_copies(page, table, len(tables), lambda: tables, "tab")
    with st.expander("How each column was filled"):
        notes(tables.notes)
    with st.expander("How to pool them in R"):
        st.code(recipe, "r", wrap_lines=True)


def _side_by_side(page: Page, table: Table, tables: Imputed, names: list[str]) -> None:
    if not names:
        return
    say(
        f"{bold('Do the filled values look right?')} They need not match the seen ones, since rows "
        "with a blank may differ in their other columns."
    )
    if len(names) > AT_A_TIME:
        parts = {
            start: names[start : start + AT_A_TIME] for start in range(0, len(names), AT_A_TIME)
        }
        labels = {
            start: f"Columns {start + 1} to {start + len(part)}" for start, part in parts.items()
        }
        names = parts[page.settings.choice("Columns", "fill.shown", labels)]
    for start in range(0, len(names), ACROSS):
        places = st.columns(
            min(ACROSS, max(len(names), 2)), gap="medium", vertical_alignment="bottom"
        )
        for place, name in zip(places, names[start : start + ACROSS], strict=False):
            with place:
                show(seen_and_filled(table, name, tables, height=230))
