"""Filled copies of the table, to analyse elsewhere."""

from collections.abc import Callable

import streamlit as st

from core.errors import quoted
from core.imputation import Imputed, impute, long_form

from ..exhibits.missing import holed_columns
from ..page import Page
from ..study import Study
from .files import offer_table
from .show import notes, say

MOST_CELLS = 100_000_000
IN_R = """long <- read.csv("filled_tables.csv", fileEncoding = "UTF-8-BOM", as.is = FALSE)
filled <- mice::as.mids(long)
summary(mice::pool(with(filled, lm(y ~ x))))  # with your own model"""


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
    return scope, int(
        page.settings.slider(label, "tables", 20, 2, min(100, most), 1, limits=limits, width=320)
    )


def _fill(study: Study, scope: str, m: int) -> Imputed:
    return study.posterior.impute(m) if scope == "model" else impute(study.problem.table, m)


def _offer(study: Study, m: int, tables: Callable[[], Imputed], key: str) -> None:
    frame = study.problem.table.frame
    if taken := {".imp", ".id"} & set(frame.columns):
        notes([f"Filled tables need the name {quoted(taken)}. Rename that column to get them."])
        return
    shape = (m + 1) * len(frame), len(frame.columns) + 2
    offer_table("filled tables", lambda: long_form(frame, tables()), shape, "NA", key)


def offer_filled(page: Page, study: Study) -> None:
    if has_blanks(study):
        with page.settings.drawn_if(False):
            scope, m = _choices(page, study)
        _offer(study, m, lambda: _fill(study, scope, m), "menu")


def filling_view(page: Page, study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        scope, m = _choices(page, study)
    tables = page.memory.recall("filled", (study.key, scope, m), lambda: _fill(study, scope, m))
    before, after = study.problem.table.frame.isna().sum(), tables[0].isna().sum()
    left = f" Blanks remain in {quoted(after.index[after > 0])}." * bool(after.any())
    say(
        f"The table as it is, then {m} copies with {before.sum() - after.sum():,} blanks filled, "
        f"numbered in the column .imp.{left} Analyse each copy and pool the results, so that what "
        "was unseen stays uncertain. In R:"
    )
    st.code(IN_R, "r", wrap_lines=True)
    _offer(study, m, lambda: tables, "tab")
    with st.expander("How each column was filled"):
        notes(tables.notes)
