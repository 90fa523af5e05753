"""The Missing values tab."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
import streamlit as st

from core import InputError, NotAtRandom, missingness
from core.checks.imputations import check_imputations
from core.exports.predictions import spelled

from ..charts.base import IMPUTED, faint
from ..controls.knowledge import ODDS, ODDS_COLUMN, ODDS_LIMITS, knowledge_view, limit_controls
from ..exhibits import missing as exhibits
from ..exhibits import survival
from ..exhibits.presence import each_zero
from ..page import Page
from ..panels.files import offer_table
from ..panels.show import Views, say, show, side_by_side
from ..study import Study
from ..text import date, number
from .filling import filling_view, has_blanks

MOST_ROWS_SHOWN = 200
ODDS_RATIOS = (1 / 8, 1 / 3, 1, 3, 8)
CENSORED = "Censored values"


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
    if study.posterior.family.support.zero_atom:
        views["Present at each zero?"] = panel.zeros
    if not problem.complete.all():
        views["If rows were dropped"] = panel.dropping
    if holed and not page.work.as_saved:
        views |= {
            "Not at random": panel.not_at_random,
            "What you know": lambda: knowledge_view(page, study),
        }
    if has_blanks(study):
        views["Fill the blanks"] = lambda: filling_view(page, study)
    if alone and not views:
        views["No blanks"] = lambda: say("No cell of this table is blank or censored.")
    if holed or problem.values:
        views["Test the imputations"] = panel.tested
    return views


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
                labelled = name in study.problem.levels or study.posterior.cell(row, name).labels
                exact_ends = study.posterior.family.support.atoms
                unlimited = labelled or (exact_ends and name == study.problem.model.formula.outcome)
                if not (unlimited or page.work.as_saved):
                    limit_controls(page, study, name, row)
            show(exhibits.cell(study, row, name))

    def _table(self, cells: pd.DataFrame, places: dict[str, tuple[int, str]]) -> None:
        table, key = self.study.problem.table, self.page.settings.widget("filled")
        frame, settings = table.frame[~table.frame.index.duplicated()], self.page.settings

        def written(name: str, value: object) -> str:
            return date(value) if isinstance(value, pd.Timestamp) else spelled(table, name, value)

        names = [name for name in self.study.problem.model.columns if name in frame]
        rows = (
            frame.index[:MOST_ROWS_SHOWN]
            if len(frame) <= MOST_ROWS_SHOWN
            else cells["row"].unique()
        )
        shown = pd.DataFrame(
            {
                n: frame.loc[rows, n].astype(object).map(partial(written, n), "ignore")
                for n in names
            },
            dtype=object,
        )
        marks = pd.DataFrame("", shown.index, shown.columns)
        for cell in cells[cells["column"].isin(names)].itertuples():
            text = written(cell.column, cell.value)
            if isinstance(cell.value, float) and pd.notna(cell.lower) and cell.value % 1:
                text = number(cell.value, cell.upper - cell.lower)
            shown.loc[cell.row, cell.column] = f"≈ {text}"
            marks.loc[cell.row, cell.column] = f"background-color: {faint(IMPUTED, 0.35)}"

        def clicked() -> None:
            for position, name in st.session_state[key]["selection"]["cells"]:
                if (place := f"{rows[position] + 1}, {name}") in places:
                    settings.set({"cell": place})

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
            # Refused here, before the slider can put it into the page's own model.
            study.problem.under(replace(study.problem.model, not_at_random=NotAtRandom(name, 2)))
            if settings.values.get(ODDS_COLUMN) != name:  # so that the slider is about a column
                settings.set({ODDS_COLUMN: name, ODDS: 1})
            label = "Larger values are this many times as likely to be missing"
            odds = settings.slider(label, ODDS, 1, 0.1, 10, log=True, limits=ODDS_LIMITS, width=460)
        study = study.about(study.likeliest) if study.many_labels else study
        at_random = replace(study.analysis, model=replace(study.analysis.model, not_at_random=None))
        curve = self.page.memory.recall(
            "odds",
            (study.source.table.digest, repr(at_random), name, study.case_key, study.level),
            lambda: missingness.over_odds_ratios(
                study.posterior, name, study.case, ODDS_RATIOS, study.level
            ),
        )
        side_by_side(
            exhibits.seen_and_imputed(self.study, name),
            exhibits.over_odds(study, curve, name, odds),
        )

    def tested(self) -> None:
        study = self.study
        found = self.page.memory.recall(
            "tested",
            (study.key, study.level),
            lambda: check_imputations(study.posterior, level=study.level),
        )
        show(exhibits.tested(found, self.column(list(found.columns.index))))
