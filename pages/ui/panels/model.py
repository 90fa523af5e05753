"""Pickers that build any model. They make terms, never text."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from core import Table
from core.checks import suggest_family
from core.checks.rivals import as_family
from core.models.families import FAMILIES
from core.models.formula import INTERCEPT, Factor, Formula, Term
from core.models.model import Model

from ..page import Page
from ..source import Source
from ..text import markdown
from .answer import FAMILY, scope_of
from .roles import pick_event, pick_success
from .upload import pick_optional, suggested

FORMS: dict[str, tuple[str, dict]] = {
    "plain": ("As it is", {}),
    "log": ("Logarithm", {"transforms": ("log",)}),
    "sqrt": ("Square root", {"transforms": ("sqrt",)}),
    "square": ("A curve (degree 2)", {"degree": 2}),
    "cube": ("A curve (degree 3)", {"degree": 3}),
    "categories": ("Categories", {"categorical": True}),
}
MOST_CROSSED = 20


@dataclass(frozen=True)
class Preset:
    """Where the pickers start."""

    outcome: str = ""
    predictors: Sequence[str] = ()
    trials: str = ""
    censored: bool = False


def pick_model(page: Page, source: Source, preset: Preset) -> Model:
    settings, table = page.settings, source.table
    columns, found = list(table.frame.columns), suggested(page, table)
    with page.pickers:
        guess = preset.outcome or next(reversed(found.outcomes), columns[-1])
        outcome = settings.choice("What to predict", "outcome", columns, guess, "list", 210)
        settings.enter(scope_of(source, outcome))
        suitable = [name for name in found.predictors if name != outcome]
        others = list(dict.fromkeys([*suitable, *(name for name in columns if name != outcome)]))
        predictors = settings.several(
            "From what", "predictors", others, preset.predictors, placeholder="Choose predictors"
        )
        if suitable and not predictors:
            everything = {"predictors": suitable[:30]}
            st.button("Use all that suit", on_click=settings.set, args=(everything,))
        family_place = st.container(width=250)
        more = st.popover("More", key=f"{page.name}/more", on_change="rerun")
    with more, settings.drawn_if(more.open):
        model = _roles(page, table, Model(Formula(outcome)), preset)
        model = replace(model, formula=Formula(outcome, _terms(page, table, predictors)))
        advice = page.memory.recall(
            "family", (table.digest, model), lambda: suggest_family(table, model)
        )
        family = FAMILIES[settings.option(FAMILY, advice.suitable, advice.family)]
        if family.linear_predictors > 1:
            why = "What predicts whether it is present at all"
            chosen = settings.several(why, "presence", others, predictors, placeholder="Nothing")
            presence = (INTERCEPT, *((_factor(page, table, name),) for name in chosen))
            model = replace(model, formula=replace(model.formula, presence=presence))
        if family.sized_by == "trials" and model.trials is None:
            model = replace(model, success=pick_success(page, table, outcome))
    with family_place:
        names = {name: FAMILIES[name].label for name in advice.suitable}
        settings.choice("Family", FAMILY, names, advice.family, "list")
    page.notes.caption(
        markdown(advice.reason if family.name == advice.family else f"Suggested: {advice.reason}")
    )
    return as_family(model, family)


def _roles(page: Page, table: Table, model: Model, preset: Preset) -> Model:
    with st.container(horizontal=True, width=640):
        exposure = pick_optional(page, table, "Exposure (time or area)", "exposure")
        trials = pick_optional(
            page, table, "Out of how many trials", "trials", filter(None, [preset.trials])
        )
    with st.container(horizontal=True, width=640):
        event, seen = pick_event(page, table, preset.censored)
    with st.container(horizontal=True, width=640):
        lower = pick_optional(page, table, "If unseen, at least", "lower")
        upper = pick_optional(page, table, "If unseen, at most", "upper")
    return replace(
        model,
        exposure=exposure,
        trials=trials,
        event=event,
        event_value=seen,
        lower=lower,
        upper=upper,
    )


def _factor(page: Page, table: Table, name: str) -> Factor:
    form = (
        page.settings.option(f"form of {name}", list(FORMS)) if table.is_numeric(name) else "plain"
    )
    return Factor(name, **FORMS[form][1])


def _terms(page: Page, table: Table, predictors: list[str]) -> tuple[Term, ...]:
    labels = {form: label for form, (label, _) in FORMS.items()}
    with st.container(horizontal=True, width=640):
        for name in filter(table.is_numeric, predictors):
            page.settings.choice(name, f"form of {name}", labels, kind="list", width=200)
    factors = {name: _factor(page, table, name) for name in predictors}
    pairs = {
        " × ".join(sorted((a, b))): (factors[a], factors[b])
        for a, b in itertools.combinations(predictors[:MOST_CROSSED], 2)
    }
    label, crossed = "Pairs whose effects depend on each other", []
    if pairs:
        crossed = page.settings.several(label, "interactions", list(pairs), placeholder="None")
    return (INTERCEPT, *((factor,) for factor in factors.values()), *(pairs[p] for p in crossed))
