"""What comes after an upload: the table, and the question of what to do with it."""

import streamlit as st

from ..controls.columns import guess_outcome, numeric_columns
from ..controls.series import TIME, likely_times
from ..page import Page
from ..state.work import JOB, SettingValues, Work
from ..tabs.data import columns_of, data_view
from ..text import bold, counted
from .show import say

TABLE, PREDICT, FILL = "table", "predict", "fill"
JOBS = {TABLE: "The table", PREDICT: "Predict or forecast", FILL: "Fill the blanks"}


def pick_job(page: Page) -> str:
    """An example names its model, so only the visitor's own data open on the table."""
    with page.toolbar:
        return page.settings.choice("Job", JOB, JOBS, TABLE if page.source.own else PREDICT)


def ask_for_job(page: Page, outcome: str = "") -> None:
    page.ask("What would you like to do with this table?")
    outcome = outcome or guess_outcome(page, page.source.table)
    with page.body:
        data_view(page, page.source, height=335)
        cards = {"Predict a column": _predict, "Forecast": _forecast, "Fill the blanks": _fill}
        for column, (title, card) in zip(st.columns(3), cards.items(), strict=True):
            with column.container(border=True, height="stretch"):
                say(bold(title))
                card(page, outcome)


def _go(page: Page, label: str, settings: SettingValues) -> None:
    def go(work: Work) -> Work:
        if "outcome" in settings and (TIME in settings or work.settings.get(TIME)):
            work = work.without(TIME).without("predictors")  # they were for the other job
        return work.setting(settings)

    page.settings.button(label, go, type="primary")


def _predict(page: Page, guess: str) -> None:
    settings, columns = page.settings, list(page.source.table.frame.columns)
    st.caption("Its value in a new row, from the other columns.")
    with settings.row(vertical_alignment="bottom"):
        outcome = settings.choice("What to predict", "outcome", columns, guess, "list")
        _go(page, "Predict", {JOB: PREDICT, "outcome": outcome})


def _forecast(page: Page, guess: str) -> None:
    settings, table = page.settings, page.source.table
    times = likely_times(page, table)
    columns = [
        n for n in numeric_columns(page, table, times[:1]) if table.frame[n].dtype.kind != "M"
    ]
    if not columns:
        st.caption("A forecast needs a column of numbers, and this table has none.")
        return
    st.caption("Its next values, from how it has moved over time.")
    with settings.row(vertical_alignment="bottom"):
        outcome = settings.choice("What to forecast", "to forecast", columns, guess, "list")
        time = settings.choice("Over", "over", [t for t in times if t != outcome], kind="list")
        _go(page, "Forecast", {JOB: PREDICT, "outcome": outcome, TIME: time, "predictors": []})


def _fill(page: Page, _: str) -> None:
    blanks = columns_of(page, page.source.table)["Blanks"]
    if not blanks.any():
        st.caption("This table has no blanks.")
        return
    where = counted(int((blanks > 0).sum()), "column", "columns")
    st.caption(f"{counted(int(blanks.sum()), 'blank', 'blanks')} in {where}, each from its row.")
    st.space("stretch")
    _go(page, "Fill", {JOB: FILL})
