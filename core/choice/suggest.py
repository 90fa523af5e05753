"""`suggest`: from a table and the names of its columns to a model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..errors import InputError, quoted
from ..families import family_named
from ..models.censoring import status_columns
from ..models.formula import Formula, main_effects
from ..models.model import Model, Suggestion
from ..models.where import as_filters, filtered
from ..tables import Table, as_table
from .choose import Stated, choose
from .columns import predictors_for
from .family import suitable
from .kinds import find_trials

ROLES = (
    "exposure",
    "trials",
    "success",
    "event",
    "event_value",
    "lower",
    "upper",
    "entry",
    "where",
    "weights",
)


def suggest(
    data: Table | pd.DataFrame,
    outcome: str,
    predictors: Iterable[str] | None = None,
    *,
    family: str | None = None,
    **roles: Any,
) -> Suggestion:
    """A model for `fit`. Its other keywords are those of `fit` that give a column a role."""
    if unknown := [name for name in roles if name not in ROLES]:
        raise InputError(f"suggest has no keyword {quoted(unknown)}. It has {quoted(ROLES, 20)}.")
    table = as_table(data)
    listed = [predictors] if isinstance(predictors, str) else list(dict.fromkeys(predictors or ()))
    for name in [outcome, *listed]:
        table.require_settled([name])
        table.column(name)
    if outcome in listed:
        raise InputError(f"'{outcome}' is the outcome, so it cannot be a predictor too.")
    if isinstance(roles.get("event_value"), list):
        roles["event_value"] = tuple(roles["event_value"])
    roles["where"] = as_filters(roles.get("where", ()))
    roles, told = _with_roles(table, outcome, listed, roles, family)
    model = Model(Formula(outcome), **roles)
    listed = [name for name in listed if name not in model.columns]
    if predictors is None:
        listed = predictors_for(table, model)
        told["predictors"] = f"It is predicted from {quoted(listed, 30) or 'no other column'}."
    start = replace(model, formula=Formula(outcome, main_effects(listed)))
    chosen = choose(table, start, Stated(family))
    return replace(chosen, choices={**told, **chosen.choices})


@dataclass(frozen=True)
class FamilySuggestion:
    family: str
    reason: str
    suitable: tuple[str, ...]  # every family that can hold the outcome
    presence: bool = False  # whether the predictors should also predict presence


def suggest_family(table: Table, model: Model | str) -> FamilySuggestion:
    """The family that `suggest` picks for an outcome, or for a model's columns in their roles."""
    if isinstance(model, str):
        chosen = suggest(table, model)
    else:
        formula = model.formula
        plain = Formula(formula.outcome, main_effects(formula.predictors))
        stated = Stated(
            groups=formula.group_columns or None, time=next(iter(formula.time_columns), None)
        )
        chosen = choose(table, replace(model, formula=plain, family="normal"), stated)
    found = chosen.model
    held = suitable(filtered(table, found.where)[0], found)
    return FamilySuggestion(
        found.family, chosen.choices["family"], held, bool(found.formula.presence)
    )


def _with_roles(
    table: Table, outcome: str, listed: list[str], roles: dict[str, Any], family: str | None
) -> tuple[dict[str, Any], dict[str, str]]:
    if roles.keys() & {"exposure", "trials", "event", "lower", "upper"}:
        return roles, {}
    stated = family and family_named(family)
    found, plain = status_columns(table, outcome)
    if found and not (stated and stated.support.discrete):
        name, seen = found[0].column, found[0].readings[0]
        value = list(seen) if seen[1:] else seen[0]
        if not plain:
            raise InputError(
                f"'{name}' may say that some values of '{outcome}' were cut short (censored). If "
                f"so, give event={name!r} with event_value={value!r} or another. If not, give "
                "event=None."
            )
        told = f"'{outcome}' was cut short (censored) wherever '{name}' is not {quoted(seen)}."
        return roles | {"event": name, "event_value": seen if seen[1:] else seen[0]}, {
            "censoring": told
        }
    if not stated or stated.sized_by == "trials":
        roles = roles | {"trials": find_trials(table, outcome, listed)}
    return roles, {}
