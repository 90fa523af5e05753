"""The Missing values tab."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
import streamlit as st

from core import InputError, NotAtRandom, missingness
from core.checks import check_imputations
from core.exports import spelled

from ..charts.base import IMPUTED, faint
from ..controls.imputation import (
    ODDS,
    ODDS_COLUMN,
    ODDS_LIMITS,
    imputation_settings_view,
    limit_controls,
)
from ..exhibits import missing as exhibits
from ..exhibits import survival
from ..exhibits.presence import each_zero
from ..fit import Fit
from ..page import Page
from ..panels.files import offer_table
from ..panels.show import Views, say, show, side_by_side
from ..text import date, number
from .filling import filling_view, has_blanks

MOST_ROWS_SHOWN = 200
ODDS_RATIOS = (1 / 8, 1 / 3, 1, 3, 8)
CENSORED = "Censored values"


def missing_views(page: Page, fit: Fit, alone: bool) -> Views:
    """`alone` is false where the page has views of its own in this tab."""
    problem = fit.problem
    holed = page.memory.recall("holed", fit.data_key, lambda: exhibits.holed_columns(problem))
    panel, views = _Missing(page, fit, holed), {}
    if holed:
        views = {"Pattern": lambda: show(exhibits.pattern(fit)), "Filled table": panel.filled}
        views["Seen against imputed"] = panel.seen_and_imputed
    if problem.outcome.censored.any():
        views[CENSORED] = lambda: show(survival.censored_values(fit))
    if fit.posterior.family.support.zero_atom:
        views["Present at each zero?"] = panel.zeros
    if not problem.complete.all():
        views["If rows were dropped"] = panel.dropping
    if holed and not page.work.as_saved:
        views |= {
            "Not at random": panel.not_at_random,
            "What you know": lambda: imputation_settings_view(page, fit),
        }
    if has_blanks(fit):
        views["Fill the blanks"] = lambda: filling_view(page, fit)
    if alone and not views:
        views["No blanks"] = lambda: say("No cell of this table is blank or censored.")
    if holed or problem.values:
        views["Test the imputations"] = panel.tested
    return views


@dataclass(frozen=True)
class _Missing:
    page: Page
    fit: Fit
    holed: list[str]

    def column(self, names: list[str], key: str = "hole") -> str:
        return self.page.settings.choice("Column", key, names, kind="list", width=260)

    def filled(self) -> None:
        page, fit = self.page, self.fit
        cells = page.memory.recall(
            "cells", (fit.key, fit.level), lambda: fit.posterior.cells(fit.level)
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
                labelled = name in fit.problem.levels or fit.posterior.cell(row, name).labels
                exact_ends = fit.posterior.family.support.atoms
                unlimited = labelled or (exact_ends and name == fit.problem.model.formula.outcome)
                if not (unlimited or page.work.as_saved):
                    limit_controls(page, fit, name, row)
            show(exhibits.cell(fit, row, name))

    def _table(self, cells: pd.DataFrame, places: dict[str, tuple[int, str]]) -> None:
        table, key = self.fit.problem.table, self.page.settings.widget("filled")
        frame, settings = table.frame[~table.frame.index.duplicated()], self.page.settings

        def written(name: str, value: object) -> str:
            return date(value) if isinstance(value, pd.Timestamp) else spelled(table, name, value)

        names = [name for name in self.fit.problem.model.columns if name in frame]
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
        exhibit = self.page.memory.recall("zeros", self.fit.key, lambda: each_zero(self.fit))
        show(exhibit)
        if (table := exhibit.table) is not None:
            offer_table("chances", lambda: table, table.shape)

    def seen_and_imputed(self) -> None:
        show(exhibits.seen_and_imputed(self.fit, self.column(self.holed)))

    def dropping(self) -> None:
        fit = self.fit
        complete = self.page.memory.recall(
            "complete", fit.key, lambda: missingness.complete_rows_only(fit.posterior)
        )
        side_by_side(*exhibits.dropping(fit, complete))

    def not_at_random(self) -> None:
        fit, settings = self.fit, self.page.settings
        say(
            "By default, whether a cell is blank depends only on what was seen. Here, say how the "
            "odds of a blank change when the hidden value is one standard deviation larger."
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            name = self.column(self.holed, ODDS_COLUMN)
            # Refused here, before the slider can put it into the page's own model.
            fit.problem.under(replace(fit.problem.model, not_at_random=NotAtRandom(name, 2)))
            if settings.values.get(ODDS_COLUMN) != name:  # so that the slider is about a column
                settings.set({ODDS_COLUMN: name, ODDS: 1})
            label = "Larger values are this many times as likely to be missing"
            odds = settings.slider(label, ODDS, 1, 0.1, 10, log=True, limits=ODDS_LIMITS, width=460)
        fit = fit.about(fit.likeliest) if fit.many_labels else fit
        at_random = replace(fit.analysis, model=replace(fit.analysis.model, not_at_random=None))
        curve = self.page.memory.recall(
            "odds",
            (fit.source.table.digest, repr(at_random), name, fit.case_key, fit.level),
            lambda: missingness.over_odds_ratios(
                fit.posterior, name, fit.case, ODDS_RATIOS, fit.level
            ),
        )
        side_by_side(
            exhibits.seen_and_imputed(self.fit, name),
            exhibits.over_odds(fit, curve, name, odds),
        )

    def tested(self) -> None:
        fit = self.fit
        found = self.page.memory.recall(
            "tested",
            (fit.key, fit.level),
            lambda: check_imputations(fit.posterior, level=fit.level),
        )
        show(exhibits.tested(found, self.column(list(found.columns.index))))
