"""Filled copies of the table, to analyse elsewhere."""

from collections.abc import Callable

import streamlit as st

from core.errors import quoted
from core.exports.filled import fill_every_column, r_recipe, stacked
from core.imputation import Imputed

from ..exhibits.missing import holed_columns
from ..page import Page
from ..panels.files import offer_table
from ..panels.show import notes, say
from ..study import Study
from ..text import counted

MOST_CELLS = 100_000_000


def has_blanks(study: Study) -> bool:
    return bool(study.problem.outcome.censored.any() or _blank_columns(study))


def _blank_columns(study: Study) -> list[str]:
    frame = study.problem.table.frame
    return study.memory.recall(
        "blanks", study.data_key, lambda: list(frame.columns[frame.isna().any()])
    )


def _choices(page: Page, study: Study) -> tuple[str, int]:
    """Every column is filled by default, since other tools would drop rows with blanks."""
    own, scopes = holed_columns(study.problem), {}
    if set(_blank_columns(study)) - set(own):
        scopes["all"] = "Every column"
    if own or study.problem.outcome.censored.any():
        scopes["model"] = "The model's columns"
    scope = page.settings.choice("Fill", "fill", scopes)
    most = min(max(MOST_CELLS // study.problem.table.frame.size - 1, 2), 1000)
    label, limits = "How many filled tables", (1, most)
    count = page.settings.count(label, "tables", 20, 2, min(100, most), limits=limits, width=320)
    return scope, count


def _fill(study: Study, scope: str, m: int) -> Imputed:
    return study.posterior.impute(m) if scope == "model" else fill_every_column(study.posterior, m)


def _offer(study: Study, m: int, tables: Callable[[], Imputed], key: str) -> None:
    table = study.problem.table
    shape = (m + 1) * len(table), len(table.frame.columns) + 3
    offer_table("filled tables", lambda: stacked(table, tables()), shape, "NA", key)


def offer_filled(page: Page, study: Study) -> None:
    if has_blanks(study):
        with page.settings.drawn_if(False):
            scope, m = _choices(page, study)
        _offer(study, m, lambda: _fill(study, scope, m), "menu")


def filling_view(page: Page, study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        scope, m = _choices(page, study)
    tables = page.memory.recall("filled", (study.key, scope, m), lambda: _fill(study, scope, m))
    frame = study.problem.table.frame
    before, after = frame.isna().sum(), tables[0][frame.columns].isna().sum()
    filled = before.sum() - after.sum()
    sentence = f"The table as it is, then {counted(m, 'copy', 'copies')}"
    sentence += f" with {counted(filled, 'blank', 'blanks')} filled" * bool(filled)
    sentence += ", numbered in the column .imp. "
    for drawn in tables[0].columns.difference(frame.columns):
        sentence += f"What was cut short stays as recorded, and is drawn in full in '{drawn}'. "
    sentence += f"Blanks remain in {quoted(after.index[after > 0])}. " * bool(after.any())
    sentence += "Analyse each copy and pool the results, so that what was unseen stays uncertain. "
    say(f"{sentence}In R:")
    st.code(r_recipe(study.problem), "r", wrap_lines=True)
    _offer(study, m, lambda: tables, "tab")
    with st.expander("How each column was filled"):
        notes(tables.notes)
