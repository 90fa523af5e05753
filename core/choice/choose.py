"""The one place where a model is chosen, for the page and for Python."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..checks.candidate_families import NEAR_ZERO
from ..checks.common import quietly
from ..checks.misfit import GAIN, without_settings
from ..checks.wording import family_text
from ..errors import InputError, quoted
from ..families import FAMILIES
from ..models.formula import INTERCEPT, Factor, Formula, Grouping, Interaction, Series
from ..models.model import Model, Suggestion
from ..models.problem import Problem, prepare
from ..models.terms.series import SERIES_FAMILIES
from ..models.weights import repeated
from ..models.where import filtered
from ..tables import Table
from .codes import acts_as_codes, as_categories, named_as_codes
from .family import best_fitting, family_reason, suitable, textbook
from .groups import (
    FoundGroups,
    could_group,
    find_groups,
    group_codes,
    is_identifier,
    names_not_measures,
)
from .kinds import Kind, kind_of
from .shape import Shape
from .shrinkage import can_shrink, is_crowded, shrunk_together
from .time import find_season, find_time

FEWEST_SPARE_ROWS, MOST_COLUMNS_SEARCHED = 6, 50
SMALL_COUNT = 30  # a median


@dataclass(frozen=True)
class Stated:
    """What the user has settled, beside the columns' roles. None is unsaid."""

    family: str | None = None
    forms: tuple[str, ...] = ()  # the predictors whose form is theirs
    groups: tuple[str, ...] | None = None
    time: str | None = None  # "" for no series


@quietly
def choose(table: Table, start: Model, stated: Stated) -> Suggestion:
    """`start` has the columns' roles, and each predictor as it is or in its stated form."""
    rows = repeated(filtered(table, start.where)[0], start)[0]
    chosen = _chosen(rows, replace(start, where=()), stated)
    formula, choices = chosen.model.formula, dict(chosen.choices)
    coded = [f.column for f, *_ in filter(None, formula.terms) if f.categorical]
    if coded := [name for name in dict.fromkeys(coded) if name not in stated.forms]:
        choices["codes"] = f"The numbers in {quoted(coded)} are taken as codes for categories."
    return Suggestion(replace(start, formula=formula, family=chosen.family), choices, chosen.prior)


def _chosen(table: Table, start: Model, stated: Stated) -> Suggestion:
    free = [name for name in start.formula.predictors if name not in stated.forms]
    start = as_categories(start, [name for name in free if named_as_codes(table, name)])
    if stated.time:
        return _as_series(table, start, stated.time, stated)
    kind = Kind("", stated.family, settled=True) if stated.family else kind_of(table, start)
    named = [name for name in free if stated.groups is None and is_identifier(table, name)]
    shape = _first_shape(table, textbook(_without(start, named), kind), stated)
    groups = [FoundGroups(name, None, f"'{name}' names groups of rows.") for name in named]
    if judged := _has_rows_to_judge(shape.problem):
        shape, groups = _grouped(shape, named, stated)
    if not groups and _could_be_series(shape, stated) and (time := find_time(table, shape)):
        series = _as_series(table, start, time, stated)
        prepare(table, series.model)  # which refuses a series that is past its limits
        told = f"The rows follow one another along '{time}', so they are taken as a series."
        return replace(series, choices={**series.choices, "series": told})
    if not judged or is_crowded(shape.problem):
        # With few rows to spare, a long tail lets the line pass through most of them.
        if (best := _family(shape, kind)).family != "student_t":
            shape = shape.in_family(best)
        return _as_suggestion(table, shape, kind, groups, {})
    numbers = [name for name in shape.factors if name in free and shape.is_number(name)]
    if coded := [name for name in numbers if acts_as_codes(shape, name)]:
        shape = replace(shape, start=as_categories(shape.start, coded))
    shape = first = shape.with_logs().with_curves()
    if (best := _family(shape, kind)).family != shape.start.family:
        shape = shape.in_family(best).with_logs().with_curves()
    if best.family == "student_t" and not stated.family and first.spread_explains_tails():
        shape = first
    if kind.family == "normal" and not kind.settled and shape.groups is None:
        shape = shape.or_power_law()
    shape = shape.with_pairs()
    return _as_suggestion(
        table, shape, kind, groups, shape.spread() if _has_a_spread(shape) else {}
    )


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


def _has_rows_to_judge(problem: Problem) -> bool:
    return bool(problem.usable.sum() >= problem.regression.coefficients + FEWEST_SPARE_ROWS)


def _first_shape(table: Table, model: Model, stated: Stated) -> Shape:
    """On the complete rows, if there are enough, and in an order of their own."""
    problem = prepare(table, model)
    if _has_rows_to_judge(problem):
        rows = np.flatnonzero(problem.usable)
        keys = [problem.values[name][rows] for name in sorted(problem.values)]
        order = np.lexsort([*keys, problem.outcome.size[rows], problem.outcome.rough[rows]])
        table, model = table.take(rows[order]), without_settings(model)
    return Shape(table, model, fixed=frozenset(stated.forms))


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


def _could_be_series(shape: Shape, stated: Stated) -> bool:
    model, family = shape.start, shape.problem.regression.family
    unsaid = stated.time is None and not stated.groups and stated.family in (None, *SERIES_FAMILIES)
    plain = not (model.limit_columns or model.weights or shape.problem.outcome.censored.any())
    return unsaid and plain and not family.support.labelled


def _as_series(table: Table, start: Model, time: str, stated: Stated) -> Suggestion:
    """A series in the normal family finds its own scale, and allows for outliers."""
    outcome = start.formula.outcome
    possible = suitable(table, start)
    offered = [name for name in SERIES_FAMILIES if name in possible]
    if not offered:
        raise InputError(
            f"A series cannot forecast an outcome such as '{outcome}'. Choose another."
        )
    if "binomial" in offered:
        family, kind = "binomial", "counts successes"
    elif "poisson" in offered and (start.size or table.frame[outcome].median() < SMALL_COUNT):
        family, kind = "poisson", "holds small counts"
    else:
        family, kind = offered[0], "is a measurement or a large count"
    told = f"'{outcome}' {kind}, so its series is in the {family_text(FAMILIES[family])} family."
    choices = {} if stated.family else {"family": told}
    if season := find_season(table, outcome, time):
        choices["season"] = f"A pattern repeats every {season} periods."
    formula = replace(
        _without(start, [time]).formula, series=Series(time, season and float(season))
    )
    model = replace(start, formula=formula, family=stated.family or family)
    return Suggestion(model, choices)


def _has_a_spread(shape: Shape) -> bool:
    """With groups, a spread that changes takes minutes to fit."""
    family = shape.problem.regression.family
    return bool(family.spread() and shape.groups is None and not family.support.discrete)


def crossed(table: Table, *factors: Factor) -> Interaction:
    """A smooth gets a curve for each level of a category. With a number, only its slope changes."""
    if any(factor.categorical or not table.is_numeric(factor.column) for factor in factors):
        return factors
    return tuple(replace(factor, smooth=False) for factor in factors)


def _formula(shape: Shape, groups: list[FoundGroups], spread: Mapping[str, bool]) -> Formula:
    start, order = shape.start, list(shape.factors)
    factors = shape.factors | {n: replace(shape.factors[n], smooth=True) for n in shape.curved}
    main = (INTERCEPT, *((factor,) for factor in factors.values()))
    pairs = (sorted(pair, key=order.index) for pair in shape.pairs)
    terms = (*main, *(crossed(shape.table, factors[a], factors[b]) for a, b in pairs))

    def bent(name: str | None, smooth: bool) -> list[Interaction]:
        return [(replace(factors[name], smooth=smooth),)] if name else []

    own_presence = start.formula.presence and not FAMILIES[start.family].presence_follows_terms
    along = [term for name, smooth in spread.items() for term in bent(name, smooth)]
    return Formula(
        start.formula.outcome,
        terms,
        main if own_presence else None,
        tuple(Grouping((one.column,), (INTERCEPT, *bent(one.slope, False))) for one in groups),
        spread=(INTERCEPT, *along) if along else None,
    )


def _as_suggestion(
    table: Table, shape: Shape, kind: Kind, groups: list[FoundGroups], spread: Mapping[str, bool]
) -> Suggestion:
    model = replace(shape.start, formula=_formula(shape, groups, spread))
    outcome, problem = model.formula.outcome, prepare(table, model)
    crowded = is_crowded(problem) and can_shrink(problem)
    choices = {
        "family": kind.said and family_reason(outcome, kind, model.family),
        "groups": " ".join(one.reason for one in groups),
        "logs": shape.logged and f"The logarithm of {quoted(shape.logged)} fits better.",
        "curves": shape.curved and f"The effect of {quoted(shape.curved)} follows a curve.",
        "pairs": " ".join(f"The effect of '{a}' depends on '{b}'." for a, b in shape.pairs),
        "spread": spread and f"How much '{outcome}' varies changes with {quoted(spread)}.",
        "prior": crowded and "With so few rows, the many slopes are held towards zero together.",
    }
    told = {topic: str(reason) for topic, reason in choices.items() if reason}
    return Suggestion(model, told, shrunk_together(problem) if crowded else None)
