"""Filled copies of a fitted table, to analyse elsewhere."""

import streamlit as st

from core.exports import fill_every_column, r_recipe
from core.imputation import Imputed

from ..exhibits.missing import holed_columns
from ..fit import Fit
from ..page import Page
from ..panels.filled import answers, ask_if_it_applies, check_and_download, how_many, offer_copies


def has_blanks(fit: Fit) -> bool:
    return bool(fit.problem.outcome.censored.any() or _blank_columns(fit))


def _blank_columns(fit: Fit) -> list[str]:
    frame = fit.problem.table.frame
    return fit.memory.recall(
        "blanks", fit.data_key, lambda: list(frame.columns[frame.isna().any()])
    )


def _choices(page: Page, fit: Fit) -> tuple[str, int, dict[str, bool]]:
    """Every column is filled by default, since other tools would drop rows with blanks."""
    own, scopes = holed_columns(fit.problem), {}
    if set(_blank_columns(fit)) - set(own):
        scopes["all"] = "Every column"
    if own or fit.problem.outcome.censored.any():
        scopes["model"] = "The model's columns"
    scope = page.settings.choice("Fill", "fill", scopes)
    applies = answers(page, own if scope == "model" else _blank_columns(fit))
    return scope, how_many(page, fit.problem.table), applies


def _fill(fit: Fit, scope: str, m: int, applies: dict[str, bool]) -> Imputed:
    if scope == "all":
        return fill_every_column(fit.posterior, m, applies)
    return (fit.posterior.applying(applies) if applies else fit.posterior).impute(m)


def offer_filled(page: Page, fit: Fit) -> None:
    if has_blanks(fit):
        with page.settings.drawn_if(False):
            scope, m, applies = _choices(page, fit)
        offer_copies(page, fit.problem.table, m, lambda: _fill(fit, scope, m, applies), "menu")


def filling_view(page: Page, fit: Fit) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        chosen = _choices(page, fit)
    tables = page.memory.recall("filled", (fit.key, repr(chosen)), lambda: _fill(fit, *chosen))
    ask_if_it_applies(page, tables.skips)
    check_and_download(page, fit.problem.table, tables, r_recipe(fit.problem.table, fit.problem))
