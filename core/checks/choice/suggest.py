"""The one place where a model is chosen, for the page and for Python."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, quoted
from ...families import family_named
from ...models.censoring import status_columns
from ...models.formula import (
    INTERCEPT,
    Formula,
    Grouping,
    Interaction,
    Series,
    main_effects,
)
from ...models.model import Model, Suggestion
from ...models.problem import Problem, prepare
from ...models.terms.series import FAMILIES as SERIES_TAKES
from ...models.weights import repeated
from ...models.where import as_filters, filtered
from ...tables import Table, as_table
from ..common import quietly
from .candidate_families import NEAR_ZERO
from .columns import predictors_for
from .family import best_fitting, family_reason, textbook
from .groups import (
    FoundGroups,
    could_group,
    find_groups,
    group_codes,
    is_identifier,
    names_not_measures,
)
from .kinds import Kind, find_trials, kind_of
from .misfit import GAIN, without_settings
from .shape import Shape
from .shrinkage import is_crowded, shrunk_together
from .time import find_time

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
# A series in the normal family finds its own scale, and never falls below zero if its data do not.
SERIES_FAMILIES = dict.fromkeys(["normal", "beta", "hurdle_gamma"], "normal")
SERIES_FAMILIES |= {"poisson": "negative_binomial", "binomial": "binomial"}
FEWEST_SPARE_ROWS, MOST_COLUMNS_SEARCHED = 6, 50


@dataclass(frozen=True)
class Stated:
    """What the user has settled, beside the columns' roles."""

    family: str | None = None
    forms: Collection[str] = frozenset()  # the predictors whose form is theirs
    groups: Collection[str] | None = None
    series: bool = False  # whether they have said if there is one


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
        told.append(f"It is predicted from {quoted(listed, 30) or 'no other column'}.")
    start = replace(model, formula=Formula(outcome, main_effects(listed)))
    chosen = choose(table, start, Stated(family))
    return replace(chosen, reasons=(*told, *chosen.reasons))


def _with_roles(
    table: Table, outcome: str, listed: list[str], roles: dict[str, Any], family: str | None
) -> tuple[dict[str, Any], list[str]]:
    if roles.keys() & {"exposure", "trials", "event", "lower", "upper"}:
        return roles, []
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
        return roles | {"event": name, "event_value": seen if seen[1:] else seen[0]}, [told]
    if not stated or stated.sized_by == "trials":
        roles = roles | {"trials": find_trials(table, outcome, listed)}
    return roles, []


@quietly
def choose(table: Table, start: Model, stated: Stated) -> Suggestion:
    """`start` has the columns' roles, and each predictor as it is or in its stated form."""
    rows = repeated(filtered(table, start.where)[0], start)[0]
    stated = replace(stated, series=stated.series or bool(start.weights))
    chosen = _chosen(rows, replace(start, where=()), stated)
    model = replace(start, formula=chosen.model.formula, family=chosen.family)
    return replace(chosen, model=model)


def _chosen(table: Table, start: Model, stated: Stated) -> Suggestion:
    kind = kind_of(table, start)
    if stated.family:
        kind = Kind("", stated.family, settled=True)
    named = [
        n for n in start.formula.predictors if n not in stated.forms and is_identifier(table, n)
    ]
    named = named if stated.groups is None else []
    shape = _first_shape(table, textbook(_without(start, named), kind), stated)
    if shape.problem.usable.sum() < shape.problem.regression.coefficients + FEWEST_SPARE_ROWS:
        groups = [FoundGroups(name, None, f"'{name}' names groups of rows.") for name in named]
        series = None if groups else _as_series(table, shape, kind, stated)
        return series or _as_suggestion(table, shape, kind, groups)
    shape, groups = _grouped(shape, named, stated)
    if not groups and (series := _as_series(table, shape, kind, stated)):
        return series
    if is_crowded(shape.problem):
        return _as_suggestion(table, shape.in_family(_family(shape, kind)), kind, groups)
    shape = first = shape.with_logs().with_curves()
    if (best := _family(shape, kind)).family != shape.start.family:
        shape = shape.in_family(best).with_logs().with_curves()
    if best.family == "student_t" and not stated.family and first.spread_explains_tails():
        shape = first
    shape = shape.with_pairs()
    spread = shape.spread() if _has_a_spread(shape.problem) and shape.groups is None else {}
    return _as_suggestion(table, shape, kind, groups, spread)


def _family(shape: Shape, kind: Kind) -> Model:
    """The quick fits have no groups, and would take their spread for a skew or a long tail."""
    outcome = shape.problem.outcome
    if kind.settled or shape.groups is None or not outcome.seen.all():
        return best_fitting(shape.problem, kind)
    counts = kind.family == "poisson" and np.quantile(outcome.lower, 0.1) <= NEAR_ZERO
    if counts or kind.family not in ("normal", "poisson") or shape.start.size:
        return best_fitting(shape.problem, kind)
    return replace(shape.start, family="lognormal" if shape.log_gain() > GAIN else "normal")


def _without(model: Model, names: Collection[str]) -> Model:
    def kept(terms: tuple[Interaction, ...]) -> tuple[Interaction, ...]:
        return tuple(term for term in terms if not any(f.column in names for f in term))

    formula = model.formula
    presence = formula.presence and kept(formula.presence)
    return replace(model, formula=replace(formula, terms=kept(formula.terms), presence=presence))


def _first_shape(table: Table, model: Model, stated: Stated) -> Shape:
    """On the complete rows, if there are enough, and in an order of their own."""
    problem = prepare(table, model)
    rows = np.flatnonzero(problem.usable)
    if len(rows) < problem.regression.coefficients + FEWEST_SPARE_ROWS:
        return Shape(table, model, fixed=frozenset(stated.forms))
    keys = [problem.values[name][rows] for name in sorted(problem.values)]
    rows = rows[np.lexsort([*keys, problem.outcome.size[rows], problem.outcome.rough[rows]])]
    return Shape(table.take(rows), without_settings(model), fixed=frozenset(stated.forms))


def _as_series(table: Table, shape: Shape, kind: Kind, stated: Stated) -> Suggestion | None:
    start, outcome = shape.start, shape.problem.outcome
    if stated.series or stated.groups or start.limit_columns or outcome.censored.any():
        return None
    family = stated.family or SERIES_FAMILIES.get(kind.family)
    if family not in SERIES_TAKES or not (time := find_time(table, shape)):
        return None
    if (
        not (stated.family or start.size)
        and np.quantile(outcome.rough[outcome.seen], 0.1) > NEAR_ZERO
    ):
        family = "normal"
    formula = replace(_without(start, [time]).formula, presence=None, series=Series(time))
    reasons = [family_reason(formula.outcome, replace(kind, family=family), family)] * bool(
        kind.said
    )
    reasons.append(f"The rows follow one another along '{time}', so they are taken as a series.")
    return Suggestion(replace(start, formula=formula, family=family), tuple(reasons))


def _grouped(shape: Shape, named: list[str], stated: Stated) -> tuple[Shape, list[FoundGroups]]:
    table, model = shape.table, shape.start
    if stated.groups is not None:
        codes = [group_codes(table, name) for name in stated.groups]
        return replace(shape, groups=max(codes, key=np.max, default=None)), []
    for name in sorted(set(model.formula.predictors) - set(stated.forms)):
        if table.is_numeric(name) and could_group(table, name):
            rest = replace(shape, start=_without(shape.start, [name]))
            if names_not_measures(rest.residuals, table, name):
                shape, named = rest, [*named, name]
    spare = [name for name in table.frame.columns[:MOST_COLUMNS_SEARCHED] if name not in named]
    others = [
        name
        for name in spare
        if name not in model.columns
        and not table.open_questions([name])
        and could_group(table, name)
    ]
    if not (named or others):
        return shape, []
    numbers = {name for name in shape.factors if shape.is_number(name)}
    found = find_groups(shape.residuals, table, named, others, shape.problem.values, numbers)
    codes = [group_codes(table, one.column) for one in found]
    return (replace(shape, groups=max(codes, key=np.max)) if found else shape), found


def _has_a_spread(problem: Problem) -> bool:
    family = problem.regression.family
    return bool(family.spread() and problem.values) and not family.support.discrete


def _as_suggestion(
    table: Table,
    shape: Shape,
    kind: Kind,
    groups: list[FoundGroups],
    spread: dict[str, bool] | None = None,
) -> Suggestion:
    start, straight = shape.start, shape.factors
    curved = straight | {name: replace(straight[name], smooth=True) for name in shape.curved}
    terms = (
        INTERCEPT,
        *((factor,) for factor in curved.values()),
        *((straight[a], straight[b]) for a, b in shape.pairs),
    )
    formula = Formula(
        start.formula.outcome,
        terms,
        start.formula.presence and (INTERCEPT, *((factor,) for factor in straight.values())),
        tuple(
            Grouping((one.column,), (INTERCEPT, *([(straight[one.slope],)] if one.slope else [])))
            for one in groups
        ),
    )
    if spread:
        along = ((replace(straight[name], smooth=bent),) for name, bent in spread.items())
        formula = replace(formula, spread=(INTERCEPT, *along))
    model = replace(start, formula=formula)
    reasons = [family_reason(formula.outcome, kind, model.family)] * bool(kind.said)
    reasons += [one.reason for one in groups]
    if shape.logged:
        reasons.append(f"The logarithm of {quoted(shape.logged)} fits far better, so it is used.")
    if shape.curved:
        reasons.append(f"The effect of {quoted(shape.curved)} bends, so it gets a smooth curve.")
    if spread:
        reasons.append(f"How much '{formula.outcome}' varies changes with {quoted(spread)}.")
    reasons += [f"The effect of '{a}' depends on '{b}'." for a, b in shape.pairs]
    problem = prepare(table, model)
    if not is_crowded(problem) or shape.curved or problem.usable.sum() < 4:
        return Suggestion(model, tuple(reasons))
    reasons.append("There are many slopes for so few rows, so they are held towards zero together.")
    return Suggestion(model, tuple(reasons), shrunk_together(problem))
