"""Where to start with a new table: which columns, and which family."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...families import (
    FAMILIES,
    Binomial,
    Categorical,
    Family,
    Gaussian,
    Ordinal,
    Poisson,
    Weibull,
)
from ...families.counting import DISPERSION
from ...models.formula import Formula
from ...models.model import Model
from ...models.outcome import read_outcome
from ...models.outcome_kinds import has_order
from ...models.problem import Problem, prepare
from ...models.where import filtered
from ...tables import Table
from ..common import quietly
from ..wording import family_text
from .candidate_families import as_family, could_be_counts, same_kind, suited
from .misfit import quick_misfit

MOST_CATEGORIES = 30
ID_WORDS = {"id", "identifier", "uuid", "guid", "key", "index", "rownames", "unnamed", "zip"}
ID_WORDS |= {"zipcode", "postcode", "phone", "ssn", "isbn"}
# These name an ID only if no value repeats.
SERIAL_WORDS = {"no", "nr", "num", "number", "code", "row", "record", "case", "subject", "patient"}


@dataclass(frozen=True)
class FamilySuggestion:
    family: str
    reason: str
    suitable: tuple[str, ...]  # every family that can hold the outcome
    presence: bool = False  # whether the predictors should also predict presence


@dataclass(frozen=True)
class ColumnSuggestion:
    outcomes: tuple[str, ...]
    predictors: tuple[str, ...]
    left_out: Mapping[str, str]  # the columns that are neither, each with its reason


@quietly
def suggest_family(table: Table, model: Model | str) -> FamilySuggestion:
    """For an outcome's name, or for a model, whose own family is ignored."""
    model = Model(Formula(model)) if isinstance(model, str) else model
    table = filtered(table, model.where)[0]
    start, kind = _plainest(table, model)
    yes_or_no = start.regression.family is Binomial and model.trials is None
    best = start if yes_or_no else _best_fitting(start)
    chosen = best.regression.family
    why = _why(FAMILIES[start.model.family], FAMILIES[chosen.name])
    families = [f for f in FAMILIES.values() if f.sized_by != "trials" or f in same_kind(start)]
    suitable = [family.name for family in families if _holds(family, table, model)]
    if start.outcome.labels and len(start.outcome.labels) == 2:  # they would repeat the binomial
        suitable = [name for name in suitable if not FAMILIES[name].support.labelled]
    reason = (
        f"'{model.formula.outcome}' {kind}{why}, so the {family_text(chosen)} family suits it best."
    )
    return FamilySuggestion(chosen.name, reason, tuple(suitable), bool(best.model.formula.presence))


def _holds(family: type[Family], table: Table, model: Model) -> bool:
    try:
        outcome = read_outcome(table, as_family(model, family), family)
    except InputError:
        return False
    return not family.support.atoms or bool((outcome.upper == 0).any())


def _plainest(table: Table, model: Model) -> tuple[Problem, str]:
    """The textbook family for this kind of outcome, and that kind in words."""

    def as_(family: type[Family]) -> Problem:
        return prepare(table, as_family(model, family))

    name = model.formula.outcome
    censoring = bool(model.limit_columns)
    if model.trials is not None:
        return as_(Binomial), f"counts successes out of '{model.trials}'"
    if model.exposure is not None:
        return as_(Poisson), f"counts events over '{model.exposure}'"
    if not censoring and name not in table.bounds:
        values = table.column(name).dropna().unique()
        if not table.is_numeric(name) and len(values) > 2:
            if has_order(table, name):
                return as_(Ordinal), "holds labels that run from low to high"
            return as_(Categorical), "holds labels without a known order"
        if not table.is_numeric(name) or set(values) in ({0, 1}, {1, 2}):
            return as_(Binomial), "is a yes or a no"
    amounts = as_(Gaussian)
    if could_be_counts(amounts):
        return as_(Poisson), "holds counts"
    if model.event is not None or model.entry is not None:
        for problem in suited(table, model, [Weibull]):
            return problem, "holds times to an event"
    return amounts, "holds measurements"


def _best_fitting(start: Problem) -> Problem:
    """Follows the quick check, so that a page does not open on a notice against its own choice."""
    problem, tried = start, {start.model.family}
    while (better := quick_misfit(problem).better) and better.family not in tried:
        tried.add(better.family)
        problem = prepare(start.table, better)
    return problem


def _why(start: type[Family], chosen: type[Family]) -> str:
    if chosen is start:
        return ""
    if start.support.discrete and not chosen.support.discrete:
        return " that keep closer together than counts of chance events do"
    if not chosen.support.discrete:
        lopsided = chosen.support.positive and chosen is not Weibull
        shape = "a long tail of high values" if lopsided else "a lopsided spread"
        return f" with {shape if chosen.support.positive else 'a few far-out values'}"
    extra = ["more zeros"] * (chosen.support.zero_atom)
    extra += ["more spread"] * (DISPERSION in chosen.extras)
    return f", with {' and '.join(extra)} than the {family_text(start)} allows"


def suggest_columns(table: Table) -> ColumnSuggestion:
    """In the table's order."""
    reasons = {name: _unusable(table, name) for name in table.frame.columns}
    usable = [name for name, reason in reasons.items() if not reason]
    return ColumnSuggestion(
        tuple(name for name in usable if _could_be_outcome(table, name)),
        tuple(usable),
        {name: f"'{name}' {reason}." for name, reason in reasons.items() if reason},
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _unusable(table: Table, name: str) -> str:
    column = table.frame[name].dropna()
    distinct, words = column.nunique(), _words(name)
    if distinct < 2 and name not in table.bounds:
        return "is the same in every row" if distinct else "is empty"
    if column.dtype.kind == "M":
        return ""
    whole = not table.is_numeric(name) or bool((column % 1 == 0).all())
    unique = distinct == len(column)
    last = words[-1] if words else "index"
    named = "id" in words or last in ID_WORDS - {"index", "key"}
    serial = unique and (last in SERIAL_WORDS or last in ID_WORDS)
    if whole and distinct > 2 and (named or serial):
        return "looks like an ID"
    if not table.is_numeric(name):
        crowded = distinct > MOST_CATEGORIES or distinct > max(len(column) / 2, 2)
        return "looks like names or free text" if crowded else ""
    if whole and unique and distinct >= 8:
        if column.min() in (0, 1) and _steps_evenly(table, name) and not _is_time(words):
            return "only numbers the rows"
        if column.min() >= 1e4 and column.max() - column.min() < 1.1 * distinct:
            return "looks like an ID"
    return ""


def _is_time(words: list[str]) -> bool:
    units = {"year", "quarter", "month", "week", "day", "hour", "minute", "time", "date", "t"}
    return any(word.removesuffix("s") in units for word in words)


def _steps_evenly(table: Table, name: str) -> bool:
    return bool((np.diff(table.frame[name].dropna().to_numpy(dtype=float)) == 1).all())


def _could_be_outcome(table: Table, name: str) -> bool:
    """Dates and years say when a row was seen, and labels must be few."""
    column = table.frame[name].dropna()
    if not table.is_numeric(name):
        return column.nunique() == 2 or (
            name == table.frame.columns[-1] and column.nunique() <= MOST_CATEGORIES
        )
    if column.dtype.kind == "M":
        return False
    calendar = "year" in _words(name) and bool(column.between(1500, 2200).all())
    return not calendar and not (len(column) >= 8 and _steps_evenly(table, name))
