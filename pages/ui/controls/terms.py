"""Pickers for the form in which each predictor acts, and on which part of the family."""

import itertools
from dataclasses import replace
from typing import Any

from core import Table
from core.choice import crossed
from core.families import FAMILIES, Family
from core.families import PRESENCE as PRESENT
from core.models import INTERCEPT, Factor, Formula, Interaction, Model, columns_of

from ..page import Page

PRESENCE, SPREAD, SPREAD_CURVES = "model.presence", "model.spread", "model.spread curves"
PAIRS = "interactions"
FORMS: dict[str, tuple[str, dict]] = {
    "plain": ("As it is", {}),
    "log": ("Logarithm", {"transforms": ("log",)}),
    "sqrt": ("Square root", {"transforms": ("sqrt",)}),
    "smooth": ("A smooth curve", {"smooth": True}),
    "smooth log": ("A curve of its logarithm", {"transforms": ("log",), "smooth": True}),
    "square": ("A curve (degree 2)", {"degree": 2}),
    "cube": ("A curve (degree 3)", {"degree": 3}),
    "categories": ("Categories", {"categorical": True}),
}
MOST_CROSSED, MENU_WIDTH = 20, 640


def form_key(name: str) -> str:
    return f"form of {name}"


def factor_of(page: Page, table: Table, name: str) -> Factor:
    if not table.is_numeric(name):
        return Factor(name)
    return Factor(name, **FORMS[page.settings.option(form_key(name), list(FORMS))][1])


def pick_terms(page: Page, table: Table, predictors: list[str]) -> tuple[Interaction, ...]:
    settings, labels = page.settings, {form: label for form, (label, _) in FORMS.items()}
    with settings.row(width=MENU_WIDTH):
        for name in filter(table.is_numeric, predictors):
            settings.choice(name, form_key(name), labels, kind="list", width=200)
    factors = {name: factor_of(page, table, name) for name in predictors}
    pairs = {
        _pair_name(a, b): crossed(table, factors[a], factors[b])
        for a, b in itertools.combinations(predictors[:MOST_CROSSED], 2)
    }
    label, chosen = "Pairs whose effects depend on each other", []
    if pairs:
        chosen = settings.several(label, PAIRS, list(pairs), placeholder="None")
    return (INTERCEPT, *((factor,) for factor in factors.values()), *(pairs[p] for p in chosen))


def with_other_parts(
    page: Page, table: Table, formula: Formula, family: type[Family], offered: list[str]
) -> Formula:
    """With the terms of the spread and of presence, if the family has them."""
    settings, predictors = page.settings, list(columns_of(formula.terms))
    if family.spread():
        chosen = settings.several(
            "What the spread changes with", SPREAD, offered, placeholder="Nothing"
        )
        factors, curved = {name: factor_of(page, table, name) for name in chosen}, []
        if numbers := [
            n for n, f in factors.items() if table.is_numeric(n) and not (f.categorical or f.degree)
        ]:
            label, first = (
                "The spread follows a curve along",
                [n for n in numbers if factors[n].smooth],
            )
            curved = settings.several(label, SPREAD_CURVES, numbers, first, placeholder="Nothing")
        along = [(replace(factor, smooth=name in curved),) for name, factor in factors.items()]
        formula = replace(formula, spread=(INTERCEPT, *along) if along else None)
    if PRESENT in family.predictors:
        why = "above zero" if family.support.atoms else "present at all"
        label = f"What predicts whether it is {why}"
        chosen = settings.several(label, PRESENCE, offered, predictors, placeholder="Nothing")
        if not (family.presence_follows_terms and chosen == predictors):
            main = (INTERCEPT, *((factor_of(page, table, name),) for name in chosen))
            formula = replace(formula, presence=main)
    return formula


def as_settings(model: Model) -> dict[str, Any]:
    formula, spread = model.formula, model.formula.spread or ()
    forms = {
        form_key(factor.column): form
        for term in (*spread, *(formula.presence or ()), *formula.terms[::-1])
        for factor in term
        for form, (_, shape) in FORMS.items()
        if factor == Factor(factor.column, **shape)
    }
    return {
        PAIRS: [_pair_name(*columns_of([term])) for term in formula.terms if len(term) == 2],
        PRESENCE: presence_columns(model),
        SPREAD: list(columns_of(spread)),
        SPREAD_CURVES: [factor.column for term in spread for factor in term if factor.smooth],
        **forms,
    }


def presence_columns(model: Model) -> list[str]:
    formula, follows = model.formula, FAMILIES[model.family].presence_follows_terms
    return list(columns_of(formula.presence or formula.terms * follows))


def _pair_name(*columns: str) -> str:
    return " × ".join(sorted(columns))
