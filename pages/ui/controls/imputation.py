"""What the user knows about unseen cells: its controls, and the model that they make."""

import itertools
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core import Bounds, NotAtRandom, Table
from core.missingness import column_models
from core.models import COLUMN_FAMILIES, Model

from ..fit import Fit
from ..page import Page
from ..panels.show import say
from ..state.work import CELL_LIMIT, cell_limit_key
from ..text import bold
from .case import pick_day

ODDS, ODDS_COLUMN, AUXILIARY = "impute.odds", "impute.odds for", "impute.using"
ODDS_LIMITS = (0.001, 1000)
WHOLE = {"": "Choose for me", "yes": "Yes", "no": "No"}
SIDES = {"lower": "At least", "upper": "At most"}


def with_imputation_settings(page: Page, table: Table, model: Model) -> Model:
    """Read from the settings, since the controls are drawn only when their tab is open."""
    settings = page.settings
    if not any(key.startswith("impute.") for key in settings.values):
        return model
    spare = [name for name in table.frame.columns if name not in model.columns]
    auxiliary = settings.options(AUXILIARY, spare, ())
    others, outcome = [*model.formula.predictors, *auxiliary], model.formula.outcome
    families = {
        name: settings.option(f"impute.family.{name}", ["", *COLUMN_FAMILIES]) for name in others
    }
    whole = {name: settings.option(f"impute.whole.{name}", list(WHOLE)) for name in others}
    places: list[tuple[str, Any]] = [(name, None) for name in others]
    for cell in filter(None, map(CELL_LIMIT.fullmatch, settings.values)):
        row, name = int(cell[2]), cell[3]
        if row in table.frame.index and name in (outcome, *others) and _unseen(table, row, name):
            places.append((name, row))
    limits = {place: [settings.optional(_limit_key(s, *place)) for s in SIDES] for place in places}
    column, odds = (
        settings.option(ODDS_COLUMN, ["", outcome, *others]),
        settings.number(ODDS, 1, ODDS_LIMITS),
    )
    return replace(
        model,
        auxiliary=tuple(auxiliary),
        families=tuple((name, family) for name, family in families.items() if family),
        whole=tuple((name, answer == "yes") for name, answer in whole.items() if answer),
        bounds=tuple(
            Bounds(name, lower, upper, row)
            for (name, row), (lower, upper) in limits.items()
            if (lower, upper) != (None, None)
        ),
        not_at_random=NotAtRandom(column, odds) if column and odds != 1 else None,
    )


def _unseen(table: Table, row: int, name: str) -> bool:
    """A limit lapses when its cell is filled in."""
    return name not in table.frame or bool(pd.isna(table.frame.at[row, name]))


def as_settings(model: Model) -> dict[str, Any]:
    """The settings from which `with_imputation_settings` gives this model."""
    settings: dict[str, Any] = {f"impute.family.{name}": family for name, family in model.families}
    settings |= {f"impute.whole.{name}": "yes" if whole else "no" for name, whole in model.whole}
    for bounds, side in itertools.product(model.bounds, SIDES):
        if (limit := getattr(bounds, side)) is not None:
            settings[_limit_key(side, bounds.column, bounds.row)] = limit
    if model.auxiliary:
        settings[AUXILIARY] = list(model.auxiliary)
    if odds := model.not_at_random:
        settings |= {ODDS_COLUMN: odds.column, ODDS: odds.odds_ratio}
    return settings


def _limit_key(side: str, name: str, row: Hashable) -> str:
    return f"impute.{side}.{name}" if row is None else cell_limit_key(side, row, name)


def limit_controls(page: Page, fit: Fit, name: str, row: Hashable = None) -> None:
    for side, label in SIDES.items():
        key = _limit_key(side, name, row)
        if fit.dates(name):
            pick_day(page.settings, label, key, page.settings.optional(key), 130)
        else:
            page.settings.optional_number(label, key, "Not said", 130)


def imputation_settings_view(page: Page, fit: Fit) -> None:
    problem, settings = fit.problem, page.settings
    used = set(problem.model.columns) - set(problem.model.auxiliary)
    spare = [name for name in problem.table.frame.columns if name not in used]
    label = "Other columns that help to impute, without entering the model"
    settings.several(label, AUXILIARY, spare, placeholder="None")
    labels = {"": "Choose for me"} | {
        name: family.label for name, family in COLUMN_FAMILIES.items()
    }
    for column in column_models(problem):
        if not column.unseen.any():
            continue
        with st.container(border=True):
            say(f"{bold(column.name)} is imputed as {column.description}.")
            if column.labels is None:
                with st.container(horizontal=True):
                    settings.choice(
                        "Family", f"impute.family.{column.name}", labels, kind="list", width=260
                    )
                    settings.choice(
                        "Whole numbers",
                        f"impute.whole.{column.name}",
                        WHOLE,
                        kind="list",
                        width=170,
                    )
                    limit_controls(page, fit, column.name)
