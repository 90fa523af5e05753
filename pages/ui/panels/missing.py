"""The Missing values tab."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import streamlit as st

from core import InputError, missingness
from core.checks.imputations import check_imputations
from core.imputation import Imputed, impute, long_form
from core.models.variables import level_name

from ..charts.base import IMPUTED, faint
from ..exhibits import missing as exhibits
from ..exhibits import survival
from ..exhibits.presence import each_zero
from ..page import Page
from ..study import Study
from ..text import number
from .files import offer_table
from .knowledge import ODDS, ODDS_COLUMN, ODDS_LIMITS, knowledge_view, limit_controls
from .show import Views, notes, say, show, side_by_side

MOST_ROWS_SHOWN, MOST_CELLS_DOWNLOADED = 200, 100_000_000
ODDS_RATIOS = (1 / 8, 1 / 3, 1, 3, 8)
SCOPES = {"model": "The model's columns", "all": "Every column"}
CENSORED = "Censored values"
READ_IN_R = """long <- read.csv("filled_tables.csv", fileEncoding = "UTF-8-BOM", as.is = FALSE)
filled <- mice::as.mids(long)"""


def missing_views(page: Page, study: Study, alone: bool) -> Views:
    """`alone` is false where the page has views of its own in this tab."""
    problem = study.problem
    holed = page.memory.recall("holed", study.data_key, lambda: exhibits.holed_columns(problem))
    panel, views = _Missing(page, study, holed), {}
    if holed:
        views = {"Pattern": lambda: show(exhibits.pattern(study)), "Filled table": panel.filled}
        views["Seen against imputed"] = panel.seen_and_imputed
    if problem.outcome.censored.any():
        views[CENSORED] = lambda: show(survival.censored_values(study))
    if study.posterior.family.linear_predictors > 1:
        views["Present at each zero?"] = panel.zeros
    if not problem.complete.all():
        views["If rows were dropped"] = panel.dropping
    if holed:
        views |= {
            "Not at random": panel.not_at_random,
            "What you know": lambda: knowledge_view(page, study),
        }
    if alone and not views:
        views["No blanks"] = lambda: say("No cell that this model uses is blank or censored.")
    if holed or problem.values:
        views["Test the imputations"] = panel.tested
    if holed or problem.table.frame.isna().to_numpy().any():
        views["Download"] = panel.download
    return views


def offer_completed(page: Page, study: Study) -> None:
    if exhibits.holed_columns(study.problem) or study.problem.outcome.censored.any():
        frame, m = study.problem.table.frame, _count(page, study, drawn=False)
        shape = (m + 1) * len(frame), len(frame.columns) + 2
        offer_table(
            "filled tables", lambda: long_form(frame, study.posterior.impute(m)), shape, "NA"
        )


def _count(page: Page, study: Study, drawn: bool = True) -> int:
    most = min(max(MOST_CELLS_DOWNLOADED // study.problem.table.frame.size - 1, 2), 1000)
    with page.settings.drawn_if(drawn):
        label = "How many filled tables"
        return int(
            page.settings.slider(
                label, "tables", 20, 2, min(100, most), 1, limits=(1, most), width=320
            )
        )


@dataclass(frozen=True)
class _Missing:
    page: Page
    study: Study
    holed: list[str]

    def column(self, names: list[str], key: str = "hole") -> str:
        return self.page.settings.choice("Column", key, names, kind="list", width=260)

    def filled(self) -> None:
        page, study = self.page, self.study
        cells = page.memory.recall(
            "cells", (study.key, study.level), lambda: study.posterior.cells(study.level)
        )
        cells = cells[cells["row"].isin(cells["row"].unique()[:MOST_ROWS_SHOWN])]
        places = {
            f"{row + 1}, {name}": (row, name)
            for row, name in zip(cells["row"], cells["column"], strict=True)
        }
        if not places:
            raise InputError("No cell of this table can be imputed by the model.")
        table, one = st.columns([1.2, 1], gap="medium")
        with table:
            self._table(cells, places)
        with one:
            with st.container(horizontal=True):
                names = {place: f"Row {place}" for place in places}
                row, name = places[
                    page.settings.choice("Cell", "cell", names, kind="list", width=270)
                ]
                if name not in study.problem.levels and not study.posterior.cell(row, name).labels:
                    limit_controls(page, name, row)
            show(exhibits.cell(study, row, name))

    def _table(self, cells: pd.DataFrame, places: dict[str, tuple[int, str]]) -> None:
        frame, key = self.study.problem.table.frame, f"{self.page.name}/filled"
        names = [name for name in self.study.problem.model.columns if name in frame]
        rows = (
            frame.index[:MOST_ROWS_SHOWN]
            if len(frame) <= MOST_ROWS_SHOWN
            else cells["row"].unique()
        )
        shown = frame.loc[rows, names].map(level_name, na_action="ignore").astype(object)
        marks = pd.DataFrame("", shown.index, shown.columns)
        for cell in cells[cells["column"].isin(names)].itertuples():
            rounded = np.isnan(cell.lower) or cell.value % 1 == 0
            text = (
                level_name(cell.value) if rounded else number(cell.value, cell.upper - cell.lower)
            )
            shown.loc[cell.row, cell.column] = f"≈ {text}"
            marks.loc[cell.row, cell.column] = f"background-color: {faint(IMPUTED, 0.35)}"

        def clicked() -> None:
            for position, name in st.session_state[key]["selection"]["cells"]:
                if (place := f"{rows[position] + 1}, {name}") in places:
                    self.page.settings.set({"cell": place})

        which = f" These are the first {len(rows)} incomplete rows." * (len(rows) < len(frame))
        say(
            "Cells marked ≈ hold their median or likeliest label. Click one to see its "
            f"distribution.{which}"
        )
        styled = shown.set_axis(shown.index + 1).style.apply(lambda _: marks.to_numpy(), axis=None)
        st.dataframe(
            styled, key=key, on_select=clicked, selection_mode="single-cell", placeholder=""
        )

    def zeros(self) -> None:
        exhibit = self.page.memory.recall("zeros", self.study.key, lambda: each_zero(self.study))
        show(exhibit)
        if (table := exhibit.table) is not None:
            offer_table("chances", lambda: table, table.shape)

    def seen_and_imputed(self) -> None:
        show(exhibits.seen_and_imputed(self.study, self.column(self.holed)))

    def dropping(self) -> None:
        study = self.study
        complete = self.page.memory.recall(
            "complete", study.key, lambda: missingness.complete_rows_only(study.posterior)
        )
        side_by_side(*exhibits.dropping(study, complete))

    def not_at_random(self) -> None:
        study, settings = self.study, self.page.settings
        say(
            "By default, whether a cell is blank depends only on what was seen. Here, say how the "
            "odds of a blank change when the hidden value is one standard deviation larger."
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            name = self.column(self.holed, ODDS_COLUMN)
            settings.values[ODDS_COLUMN] = name
            label = "Larger values are this many times as likely to be missing"
            odds = settings.slider(label, ODDS, 1, 0.1, 10, log=True, limits=ODDS_LIMITS, width=460)
        at_random = replace(study.analysis, model=replace(study.analysis.model, not_at_random=None))
        curve = self.page.memory.recall(
            "odds",
            (study.source.table.digest, repr(at_random), name, study.case_key, study.level),
            lambda: missingness.over_odds_ratios(
                study.posterior, name, study.case, ODDS_RATIOS, study.level
            ),
        )
        side_by_side(
            exhibits.seen_and_imputed(study, name), exhibits.over_odds(study, curve, name, odds)
        )

    def tested(self) -> None:
        study = self.study
        found = self.page.memory.recall(
            "tested",
            (study.key, study.level),
            lambda: check_imputations(study.posterior, level=study.level),
        )
        show(exhibits.tested(found, self.column(list(found.columns.index))))

    def download(self) -> None:
        study, table = self.study, self.study.problem.table
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            scope = self.page.settings.choice(
                "Fill", "fill", SCOPES if self.holed else {"all": SCOPES["all"]}
            )
            m = _count(self.page, study)

        def fill() -> Imputed:
            return study.posterior.impute(m) if scope == "model" else impute(table, m)

        tables = self.page.memory.recall("filled", (study.key, scope, m), fill)
        say(
            f"The table as it is, then {m} filled copies, numbered in the column .imp. Analyse "
            "each "
            "copy and pool the results, so that what was unseen stays uncertain. In R:"
        )
        st.code(READ_IN_R, "r", wrap_lines=True)
        shape = (m + 1) * len(table), len(table.frame.columns) + 2
        offer_table(
            "filled tables", lambda: long_form(table.frame, tables), shape, "NA", key="in tab"
        )
        notes(tables.notes)
