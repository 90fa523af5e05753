"""The Missing values tab."""

from dataclasses import dataclass, replace

import streamlit as st

from core import missingness
from core.checks import check_imputations

from ..controls.imputation import (
    ODDS,
    ODDS_COLUMN,
    ODDS_LIMITS,
    imputation_settings_view,
    limit_controls,
)
from ..exhibits import blanks, survival
from ..exhibits import missing as exhibits
from ..exhibits.presence import each_zero
from ..fit import Exhibit, Fit
from ..page import Page
from ..panels.files import offer_table
from ..panels.show import View, Views, say, show, side_by_side
from ..text import bold, number
from .each_blank import each_blank
from .filling import filling_view, has_blanks

ODDS_RATIOS = (1 / 8, 1 / 3, 1, 3, 8)
CENSORED = "Censored values"


def missing_views(page: Page, fit: Fit, alone: bool) -> Views:
    """`alone` is false where the page has views of its own in this tab."""
    problem = fit.problem
    holed = page.memory.recall("holed", fit.data_key, lambda: exhibits.holed_columns(problem))
    rising = page.memory.recall("rising", fit.data_key, lambda: missingness.rising_columns(problem))
    panel, views = _Missing(page, fit, holed, rising), dict[str, View]()
    if holed or (has_blanks(fit) and not problem.outcome.censored.any() and alone):
        views["Pattern"] = lambda: show(exhibits.pattern(fit))
    if holed:
        views["Filled table"] = panel.filled
        views["Seen against imputed"] = panel.seen_and_imputed
    if problem.outcome.censored.any():
        views[CENSORED] = lambda: show(survival.censored_values(fit))
    if fit.posterior.family.support.zero_atom:
        views["Present at each zero?"] = panel.zeros
    if not problem.complete.all():
        views["If rows were dropped"] = panel.dropping
    if rising and not page.work.as_saved:
        views["Not at random"] = panel.not_at_random
    if holed and not page.work.as_saved:
        views["What you know"] = lambda: imputation_settings_view(page, fit)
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
    rising: dict[str, str | None]

    def column(self, names: list[str], key: str = "hole") -> str:
        return self.page.settings.choice("Column", key, names, kind="list", width=260)

    def filled(self) -> None:
        page, fit = self.page, self.fit
        cells = page.memory.recall(
            "cells", (fit.key, fit.level), lambda: fit.posterior.cells(fit.level)
        )
        each_blank(page, fit.problem.table, fit.problem.model.columns, cells, self._cell)

    def _cell(self, row: int, name: str) -> Exhibit:
        page, fit = self.page, self.fit
        value = fit.posterior.cell(row, name)
        exact_ends = (
            fit.posterior.family.support.atoms and name == fit.problem.model.formula.outcome
        )
        if not (name in fit.problem.levels or value.labels or exact_ends or page.work.as_saved):
            limit_controls(page, fit, name, row)
        return blanks.cell(value, fit.problem.table, row, name, fit.level, fit.axes)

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
            "odds of a blank change with the hidden value itself."
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            name = self.column(list(self.rising), ODDS_COLUMN)
            if settings.values.get(ODDS_COLUMN) != name:  # so that the slider is about a column
                settings.set({ODDS_COLUMN: name, ODDS: 1})
            towards = self.rising[name]
            label = "One standard deviation more multiplies the odds of a blank by"
            label = label if towards is None else f"Above 1, blanks are likelier to be '{towards}'"
            odds = settings.slider(label, ODDS, 1, 0.1, 10, log=True, limits=ODDS_LIMITS, width=460)
        if towards is not None:
            times = bold(number(missingness.between_labels(fit.problem, name, odds)))
            say(f"A '{towards}' then has {times} times the other label's odds of going blank.")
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
