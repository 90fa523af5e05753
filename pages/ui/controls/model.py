"""Pickers that build any model. Each starts where `suggest` puts it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core import InputError, Table
from core.checks import as_family
from core.choice import Stated, choose, find_trials, predictors_for, suitable
from core.families import FAMILIES
from core.models import INTERCEPT, SERIES_FAMILIES, Formula, Model, Suggestion, columns_of

from ..page import Page
from ..state.source import Source
from ..state.work import SettingValues, Work
from . import groups, series, terms, where
from .columns import guess_outcome, pick_optional, suggested
from .roles import pick_event, pick_success, tell_of_censoring
from .terms import MENU_WIDTH

FAMILY = "model.family"


@dataclass(frozen=True)
class Preset:
    """Where an example's pickers start."""

    outcome: str = ""
    predictors: Sequence[str] = ()
    weights: str = ""
    stated: SettingValues = field(default_factory=dict)  # as if the visitor had set them


def pick_model(page: Page, source: Source, preset: Preset) -> tuple[Model, Suggestion]:
    settings, table, pickers = page.settings, source.table, page.pickers
    with pickers:
        guess, columns = preset.outcome or guess_outcome(page, table), list(table.frame.columns)
        outcome = settings.choice("What to predict", "outcome", columns, guess, "list", 210)
    settings.change(lambda work: work.about(outcome))
    settings.firsts = dict(preset.stated if outcome == preset.outcome else {})
    table.require_settled([outcome])
    predictor_place = pickers.container(horizontal=True, vertical_alignment="bottom", key="from")
    time_place, groups_place = pickers.container(width=140), pickers.container(width=200)
    family_place = pickers.container(width="content")
    more = pickers.popover("More", key=f"{page.name}/more", on_change="rerun")
    with more, settings.drawn_if(more.open):
        model = _roles(page, table, outcome, preset)
        # Drawn before the fit is tried, so that a filter that leaves no rows can be undone.
        model = replace(model, where=where.pick_filters(page, table))
    free = [name for name in columns if name not in model.columns]
    with predictor_place:
        offered, listed = _pick_predictors(page, table, model, preset)
    table.require_settled([*model.columns, *listed])

    with settings.drawn_if(False):
        stated = _stated(page, table, model, listed, free)
    try:
        suggestion = _suggestion(page, table, model, listed, stated)
        settings.firsts = _firsts(suggestion.model, stated) | settings.firsts
    finally:  # if nothing can be suggested, these may be what has to change
        with time_place:
            time = series.pick_time(page, table, outcome)
        with groups_place:
            each = time and series.pick_each(page, table, time, model)
            grouped = [] if time else groups.pick_groups(page, free)
        families = _families(page, table, model, time)
        longest = max(len(FAMILIES[name].label) for name in families)
        with family_place.container(width=max(200, 8 * longest + 20)):
            family = FAMILIES[settings.choice("Family", FAMILY, families, kind="list")]
    if not (listed or time) and (everything := _all_that_suit(page, table, model)):
        with predictor_place:
            settings.button("Use all that suit", lambda w: w.setting({"predictors": everything}))

    predictors = [name for name in listed if name not in (time, each, *grouped)]
    with more, settings.drawn_if(more.open):
        formula = Formula(outcome, terms.pick_terms(page, table, predictors))
        formula = replace(formula, groups=groups.groupings(page, grouped, formula))
        if time:
            formula = replace(formula, series=series.pick_season(page, table, time))
        else:
            formula = terms.with_other_parts(page, table, formula, family, offered)
        if family.sized_by == "trials" and model.trials is None:
            model = replace(model, success=pick_success(page, table, outcome))
    return as_family(replace(model, formula=formula), family), suggestion


def _all_that_suit(page: Page, table: Table, model: Model) -> list[str]:
    return page.memory.recall("all", (table.digest, model), lambda: predictors_for(table, model))


def _families(page: Page, table: Table, model: Model, time: str) -> dict[str, str]:
    names = page.memory.recall("families", (table.digest, model), lambda: suitable(table, model))
    offered = [name for name in names if not time or name in SERIES_FAMILIES]
    return {name: FAMILIES[name].label for name in offered or ["normal"]}


def _stated(page: Page, table: Table, model: Model, listed: list[str], free: list[str]) -> Stated:
    said = {**page.settings.firsts, **page.settings.values}
    time = series.pick_time(page, table, model.formula.outcome) if series.TIME in said else None
    grouped = tuple(groups.pick_groups(page, free)) if groups.GROUPS in said and not time else None
    table.require_settled([*filter(None, [time]), *(grouped or ())])
    family = said.get(FAMILY)
    return Stated(
        family if family in list(_families(page, table, model, time or "")) else None,
        tuple(name for name in listed if terms.form_key(name) in said),
        grouped,
        time,
    )


def _suggestion(
    page: Page, table: Table, model: Model, listed: list[str], stated: Stated
) -> Suggestion:
    names = [name for name in listed if name not in (stated.groups or ())]
    main = (INTERCEPT, *((terms.factor_of(page, table, name),) for name in names))
    start = replace(model, formula=Formula(model.formula.outcome, main))
    key = table.digest, start, stated
    return page.memory.recall("suggestion", key, lambda: choose(table, start, stated))


def _firsts(model: Model, stated: Stated) -> dict[str, Any]:
    """A family that the visitor picks starts with all the predictors for presence."""
    firsts = as_settings(model)
    return {key: v for key, v in firsts.items() if not (stated.family and key == terms.PRESENCE)}


def adopting(model: Model, work: Work) -> Work:
    """The work with that model's family in place of its own, and its terms as they are."""
    kept = terms.as_settings(model) if model.formula.predictors else {}
    return replace(work.setting(kept | {FAMILY: model.family}), as_saved=None)


def as_settings(model: Model) -> dict[str, Any]:
    """The pickers that make this model, or the nearest that they can."""
    formula = model.formula
    roles = {"exposure": model.exposure, "trials": model.trials}
    roles |= {"lower": model.lower, "upper": model.upper}
    roles |= {"weights": model.weights, f"entry for {formula.outcome}": model.entry}
    return {
        "outcome": formula.outcome,
        "predictors": list(columns_of(formula.terms)),
        FAMILY: model.family,
        **{role: column or "" for role, column in roles.items()},
        **where.as_settings(model.where),
        **terms.as_settings(model),
        **groups.as_settings(formula),
        **series.as_settings(formula),
    }


def _pick_predictors(
    page: Page, table: Table, model: Model, preset: Preset
) -> tuple[list[str], list[str]]:
    """What is on offer, likeliest first, and what is chosen."""
    found = suggested(page, table)
    # Whether a time was cut short is part of the outcome, and unknown for a new row.
    taken = (model.formula.outcome, *model.limit_columns, model.weights, model.trials)
    offered = [
        n for n in dict.fromkeys([*found.predictors, *table.frame.columns]) if n not in taken
    ]
    first = preset.predictors
    if not (preset.outcome or page.settings.values.get(series.TIME)):
        first = _all_that_suit(page, table, model)
    chosen = page.settings.several(
        "From what", "predictors", offered, first, placeholder="Choose predictors"
    )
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
        listed = page.settings.values.get("predictors", preset.predictors)
        key = table.digest, outcome, repr(listed)
        found = page.memory.recall("trials", key, lambda: find_trials(table, outcome, listed))
        counted = filter(None, [None if exposure else found])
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
