"""Which of a table's columns could be an outcome, and which could predict one."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from ..models import names
from ..models.model import Model
from ..tables import Table

MOST_CATEGORIES, MOST_PREDICTORS = 30, 60
ID_WORDS = {"id", "identifier", "uuid", "guid", "key", "index", "rownames", "unnamed", "zip"}
ID_WORDS |= {"zipcode", "postcode", "phone", "ssn", "isbn"}
# These name an ID only if no value repeats.
SERIAL_WORDS = {"no", "nr", "num", "number", "code", "row", "record", "case", "subject", "patient"}
SERIAL_WORDS |= {"pid", "sid", "uid", "patid", "ptid", "subjid", "caseid", "rowid", "obs"}


@dataclass(frozen=True)
class ColumnSuggestion:
    outcomes: tuple[str, ...]
    predictors: tuple[str, ...]
    left_out: Mapping[str, str]  # the columns that are neither, each with its reason


def suggest_columns(table: Table) -> ColumnSuggestion:
    """In the table's order."""
    reasons = {name: _unusable(table, name) for name in table.frame.columns}
    usable = [name for name, reason in reasons.items() if not reason]
    return ColumnSuggestion(
        tuple(name for name in usable if _could_be_outcome(table, name)),
        tuple(usable),
        {name: f"'{name}' {reason}." for name, reason in reasons.items() if reason},
    )


def predictors_for(table: Table, model: Model) -> list[str]:
    """All that suit, and are not in the model yet."""
    spare = (name for name in table.frame if name not in model.columns)
    suited = (name for name in spare if not _objection(table, name, model.formula.outcome))
    return list(islice(suited, MOST_PREDICTORS))


def objections(table: Table, model: Model) -> dict[str, str]:
    """For each column outside the model, why it is no predictor. Empty where it could be one."""
    outcome, taken = model.formula.outcome, model.columns
    return {name: _objection(table, name, outcome) for name in table.frame if name not in taken}


def _objection(table: Table, name: str, outcome: str) -> str:
    if reason := _unusable(table, name):
        return reason
    if table.open_questions([name]):
        return "has a question open, under Data"
    if name not in table.bounds and table.frame[name].notna().mean() < 0.5:
        return "is mostly blank"
    return "gives the outcome away" * (outcome in table.frame and _is_copy(table, name, outcome))


def _is_copy(table: Table, name: str, outcome: str) -> bool:
    """In other units, on another scale, under other labels or cut into bands."""
    x, y = table.frame[name], table.frame[outcome]
    both = pd.notna(x.array) & pd.notna(y.array)
    x, y = x[both], y[both]
    if len(x) < 10:
        return False
    if not table.is_numeric(outcome):
        return bool(x.nunique() == y.nunique() == len(set(zip(x, y, strict=True))))
    if table.is_numeric(name) and x.nunique() > 0.5 * y.nunique():
        in_step = x.dtype.kind != "M" and not names.names_a_time(name)
        return in_step and bool(abs(x.rank().corr(y.rank())) > 0.9995)
    ranges = y.groupby(x, observed=True).agg(["min", "max"]).sort_values("min").to_numpy()
    return len(x) >= 5 * len(ranges) and bool((ranges[1:, 0] > ranges[:-1, 1]).all())


def _unusable(table: Table, name: str) -> str:
    column = table.frame[name].dropna()
    distinct, words = column.nunique(), names.words(name)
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
        if column.min() in (0, 1) and _steps_evenly(table, name) and not names.names_a_time(name):
            return "only numbers the rows"
        if column.min() >= 1e4 and column.max() - column.min() < 1.1 * distinct:
            return "looks like an ID"
    return ""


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
    calendar = "year" in names.words(name) and bool(column.between(1500, 2200).all())
    return not calendar and not (len(column) >= 8 and _steps_evenly(table, name))
