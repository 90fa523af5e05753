"""Pickers that build any model. They make terms, never text."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core import InputError, Table
from core.checks import FamilySuggestion, suggest_family, suggest_logs
from core.checks.choice.candidate_families import as_family
from core.errors import quoted
from core.families import FAMILIES
from core.families.family import PRESENCE as PRESENT
from core.models.formula import INTERCEPT, Factor, Formula, Interaction, columns_of
from core.models.model import Model
from core.models.problem import prepare

from ..page import Page
from ..panels.show import notes
from ..state.source import Source
from ..state.work import Work
from . import groups, where
from .columns import guess_outcome, pick_optional, suggested
from .roles import pick_event, pick_success, tell_of_censoring
from .series import as_settings as series_settings
from .series import pick_each, pick_season, pick_time, series_families

FAMILY, PRESENCE, SPREAD = "model.family", "model.presence", "model.spread"
Forms = Mapping[str, str]  # by column, a key of FORMS
FORMS: dict[str, tuple[str, dict]] = {
    "plain": ("As it is", {}),
    "log": ("Logarithm", {"transforms": ("log",)}),
    "sqrt": ("Square root", {"transforms": ("sqrt",)}),
    "smooth": ("A smooth curve", {"smooth": True}),
    "square": ("A curve (degree 2)", {"degree": 2}),
    "cube": ("A curve (degree 3)", {"degree": 3}),
    "categories": ("Categories", {"categorical": True}),
}
MOST_CROSSED, MOST_SUGGESTED, MENU_WIDTH = 20, 30, 640


@dataclass(frozen=True)
class Preset:
    """Where the pickers start."""

    outcome: str = ""
    predictors: Sequence[str] = ()
    trials: str = ""
    time: str = ""
    groups: Sequence[str] = ()
    curves: Sequence[str] = ()
    spread: Sequence[str] = ()
    weights: str = ""


def pick_model(page: Page, source: Source, preset: Preset) -> Model:
    settings, table = page.settings, source.table
    with page.pickers:
        guess = preset.outcome or guess_outcome(page, table)
        columns = list(table.frame.columns)
        outcome = settings.choice("What to predict", "outcome", columns, guess, "list", 210)
    settings.change(lambda work: work.about(outcome))
    table.require_settled([outcome])
    predictor_place = page.pickers.container(
        horizontal=True, vertical_alignment="bottom", key="from"
    )
    with page.pickers.container(width=140):
        time = pick_time(page, table, outcome, preset.time)
    groups_place = page.pickers.container(width=180)
    family_place = page.pickers.container(width=220)
    more = page.pickers.popover("More", key=f"{page.name}/more", on_change="rerun")
    with more, settings.drawn_if(more.open):
        model = _roles(page, table, outcome, preset)
        # Drawn before the fit is tried, so that a filter that leaves no rows can be undone.
        model = replace(model, where=where.pick_filters(page, table))
    with groups_place:
        free, grouped = [name for name in columns if name not in model.columns], list[str]()
        if time:
            apart = [time, pick_each(page, table, time, model.columns)]
        else:
            apart = grouped = groups.pick_groups(page, free, preset.groups)
    with predictor_place:
        offered, predictors = _pick_predictors(page, table, model, preset, apart)
    table.require_settled([*model.columns, *predictors, *grouped])

    curves, first_spread = (
        dict.fromkeys(preset.curves, "smooth"),
        preset.spread if outcome == preset.outcome else (),
    )
    varying = settings.options(
        SPREAD, offered, [name for name in first_spread if name in predictors]
    )

    def shaped(firsts: Forms) -> Model:
        terms, spread = (
            _terms(page, table, predictors, firsts),
            _main_effects(page, table, varying, firsts),
        )
        return replace(model, formula=Formula(outcome, terms, spread=spread if varying else None))

    with settings.drawn_if(False):
        logged = _logs(page, table, shaped(curves))
    firsts = curves | dict.fromkeys(logged, "log")
    with more, settings.drawn_if(more.open):
        model = shaped(firsts)
        advice = _advice(page, table, model)
        advice = series_families(table, outcome, advice) if time else advice
        family = FAMILIES[settings.option(FAMILY, advice.suitable, advice.family)]
        if family.spread():
            why = "What the spread changes with"
            settings.several(why, SPREAD, offered, varying, placeholder="Nothing")
        if PRESENT in family.predictors:
            why = "What predicts whether it is present at all"
            why = "What predicts whether it is above zero" if family.support.atoms else why
            first = predictors if advice.presence or family.name != advice.family else []
            chosen = settings.several(why, PRESENCE, offered, first, placeholder="Nothing")
            if not (family.presence_follows_terms and chosen == predictors):
                presence = _main_effects(page, table, chosen, firsts)
                model = replace(model, formula=replace(model.formula, presence=presence))
        if family.sized_by == "trials" and model.trials is None:
            model = replace(model, success=pick_success(page, table, outcome))
        found = groups.groupings(page, grouped, model.formula)
        model = replace(model, formula=replace(model.formula, groups=found))
        if time:
            timed = replace(model.formula, series=pick_season(page, table, time))
            model = replace(model, formula=timed)
    with family_place:
        names = {name: FAMILIES[name].label for name in advice.suitable}
        settings.choice("Family", FAMILY, names, advice.family, "list")
    if logged:
        told = f"The logarithm of {quoted(logged)} fits far better, so it is used. See More."
        notes([told], page.notices)
    notes(["Suggested: " * (family.name != advice.family) + advice.reason], page.notices)
    return as_family(model, family)


def adopting(model: Model, work: Work) -> Work:
    """The work with that model's family in place of its own."""
    presence = {PRESENCE: _presence_columns(model)}
    changes = {FAMILY: model.family} | (presence if model.formula.predictors else {})
    return replace(work.setting(changes), as_saved=None)


def as_settings(model: Model) -> dict[str, Any]:
    """The pickers that make this model, or the nearest that they can."""
    formula, presence = model.formula, model.formula.presence or ()
    roles = {"exposure": model.exposure, "trials": model.trials}
    roles |= {"lower": model.lower, "upper": model.upper}
    roles |= {"weights": model.weights, f"entry for {formula.outcome}": model.entry}
    forms = {
        f"form of {factor.column}": form
        for term in (*(formula.spread or ()), *presence, *formula.terms[::-1])
        for factor in term
        for form, (_, shape) in FORMS.items()
        if factor == Factor(factor.column, **shape)
    }
    return {
        "outcome": formula.outcome,
        "predictors": list(columns_of(formula.terms)),
        "interactions": [_pair_name(*columns_of([t])) for t in formula.terms if len(t) == 2],
        FAMILY: model.family,
        PRESENCE: _presence_columns(model),
        SPREAD: list(columns_of(formula.spread or ())),
        **where.as_settings(model.where),
        **{role: column or "" for role, column in roles.items()},
        **forms,
        **groups.as_settings(formula),
        **series_settings(formula),
    }


def _presence_columns(model: Model) -> list[str]:
    formula, follows = model.formula, FAMILIES[model.family].presence_follows_terms
    return list(columns_of(formula.presence or formula.terms * follows))


def _pair_name(*columns: str) -> str:
    return " × ".join(sorted(columns))


def _advice(page: Page, table: Table, model: Model) -> FamilySuggestion:
    return page.memory.recall("family", (table.digest, model), lambda: suggest_family(table, model))


def _logs(page: Page, table: Table, model: Model) -> list[str]:
    """Of the predictors whose form the user has left alone."""

    def find() -> list[str]:
        family = FAMILIES[_advice(page, table, model).family]
        return suggest_logs(prepare(table, as_family(model, family)))

    found = page.memory.recall("logs", (table.digest, model), find)
    return [name for name in found if f"form of {name}" not in page.settings.values]


def _pick_predictors(
    page: Page, table: Table, model: Model, preset: Preset, grouped: list[str]
) -> tuple[list[str], list[str]]:
    """What is on offer, likeliest first, and what is chosen."""
    found, settings = suggested(page, table), page.settings
    # Whether a time was cut short is part of the outcome, and unknown for a new row.
    taken = (model.formula.outcome, *model.limit_columns, model.weights, *grouped)
    suitable = [name for name in found.predictors if name not in (*taken, model.size)]
    offered = list(dict.fromkeys([*suitable, *(n for n in table.frame.columns if n not in taken)]))
    chosen = settings.several(
        "From what", "predictors", offered, preset.predictors, placeholder="Choose predictors"
    )
    if suitable and not chosen and not settings.used["time"]:
        everything = {"predictors": suitable[:MOST_SUGGESTED]}
        settings.button("Use all that suit", lambda work: work.setting(everything))
    for name in (name for name in chosen if name in found.left_out and not table.is_numeric(name)):
        if table.frame[name].nunique() > max(0.8 * len(table), 10):
            raise InputError(
                f"'{name}' has a different label in nearly every row, so it can say nothing about "
                "a new one. Leave it out."
            )
    return offered, chosen


def _roles(page: Page, table: Table, outcome: str, preset: Preset) -> Model:
    row, event = page.settings.row, {}
    with row(width=MENU_WIDTH):
        exposure = pick_optional(page, table, "Exposure (time or area)", "exposure")
        counted = filter(None, [preset.trials])
        trials = pick_optional(page, table, "Out of how many trials", "trials", counted)
        counts = filter(None, [preset.weights])
        weights = pick_optional(page, table, "Count of identical rows", "weights", counts)
    entry = None
    if not (exposure or trials):  # counts cannot be censored
        with row(width=MENU_WIDTH):
            event = pick_event(page, table, outcome)
            entry = pick_optional(page, table, "Joined late, at", f"entry for {outcome}")
        tell_of_censoring(page, table, outcome, event)
    with row(width=MENU_WIDTH):
        lower = pick_optional(page, table, "If unseen, at least", "lower")
        upper = pick_optional(page, table, "If unseen, at most", "upper")
    model = Model(Formula(outcome), exposure=exposure, trials=trials, lower=lower, upper=upper)
    return replace(model, weights=weights, entry=entry, **event)


def _factor(page: Page, table: Table, name: str, firsts: Forms) -> Factor:
    if not table.is_numeric(name):
        return Factor(name)
    form = page.settings.option(f"form of {name}", list(FORMS), firsts.get(name))
    return Factor(name, **FORMS[form][1])


def _main_effects(
    page: Page, table: Table, names: list[str], firsts: Forms
) -> tuple[Interaction, ...]:
    return (INTERCEPT, *((_factor(page, table, name, firsts),) for name in names))


def _crossed(table: Table, *factors: Factor) -> Interaction:
    """A smooth gets a curve for each level of a category. With a number, only its slope changes."""
    if any(factor.categorical or not table.is_numeric(factor.column) for factor in factors):
        return factors
    return tuple(replace(factor, smooth=False) for factor in factors)


def _terms(
    page: Page, table: Table, predictors: list[str], firsts: Forms
) -> tuple[Interaction, ...]:
    settings, labels = page.settings, {form: label for form, (label, _) in FORMS.items()}
    with settings.row(width=MENU_WIDTH):
        for name in filter(table.is_numeric, predictors):
            first = firsts.get(name)
            settings.choice(name, f"form of {name}", labels, first, "list", 200)
    factors = {name: _factor(page, table, name, firsts) for name in predictors}
    pairs = {
        _pair_name(a, b): _crossed(table, factors[a], factors[b])
        for a, b in itertools.combinations(predictors[:MOST_CROSSED], 2)
    }
    label, crossed = "Pairs whose effects depend on each other", []
    if pairs:
        crossed = settings.several(label, "interactions", list(pairs), placeholder="None")
    return (INTERCEPT, *((factor,) for factor in factors.values()), *(pairs[p] for p in crossed))
