"""Filled copies of the table, to analyse elsewhere."""

from collections.abc import Callable

import streamlit as st

from core import quoted
from core.exports import fill_every_column, r_recipe, stacked
from core.imputation import Imputed

from ..exhibits.missing import holed_columns
from ..fit import Fit
from ..page import Page
from ..panels.files import offer_table
from ..panels.show import notes, say
from ..text import counted

MOST_CELLS = 100_000_000


def has_blanks(fit: Fit) -> bool:
    return bool(fit.problem.outcome.censored.any() or _blank_columns(fit))


def _blank_columns(fit: Fit) -> list[str]:
    frame = fit.problem.table.frame
    return fit.memory.recall(
        "blanks", fit.data_key, lambda: list(frame.columns[frame.isna().any()])
    )


def _choices(page: Page, fit: Fit) -> tuple[str, int]:
    """Every column is filled by default, since other tools would drop rows with blanks."""
    own, scopes = holed_columns(fit.problem), {}
    if set(_blank_columns(fit)) - set(own):
        scopes["all"] = "Every column"
    if own or fit.problem.outcome.censored.any():
        scopes["model"] = "The model's columns"
    scope = page.settings.choice("Fill", "fill", scopes)
    most = min(max(MOST_CELLS // fit.problem.table.frame.size - 1, 2), 1000)
    label, limits = "How many filled tables", (1, most)
    count = page.settings.count(label, "tables", 20, 2, min(100, most), limits=limits, width=320)
    return scope, count


def _fill(fit: Fit, scope: str, m: int) -> Imputed:
    return fit.posterior.impute(m) if scope == "model" else fill_every_column(fit.posterior, m)


def _offer(fit: Fit, m: int, tables: Callable[[], Imputed], key: str) -> None:
    table = fit.problem.table
    shape = (m + 1) * len(table), len(table.frame.columns) + 3
    offer_table("filled tables", lambda: stacked(table, tables()), shape, "NA", key)


def offer_filled(page: Page, fit: Fit) -> None:
    if has_blanks(fit):
        with page.settings.drawn_if(False):
            scope, m = _choices(page, fit)
        _offer(fit, m, lambda: _fill(fit, scope, m), "menu")


def filling_view(page: Page, fit: Fit) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        scope, m = _choices(page, fit)
    tables = page.memory.recall("filled", (fit.key, scope, m), lambda: _fill(fit, scope, m))
    frame = fit.problem.table.frame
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
    st.code(r_recipe(fit.problem), "r", wrap_lines=True)
    _offer(fit, m, lambda: tables, "tab")
    with st.expander("How each column was filled"):
        notes(tables.notes)
