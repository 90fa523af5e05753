"""The outcome as a column of the joint model, and as a completed table holds it."""

from dataclasses import replace

import numpy as np

from ...families import Family, Gaussian
from ...tables import Table
from ..model import Model
from ..outcome import Outcome
from .bounds import domain, evident_bounds
from .column import ImputedColumn


def outcome_column(model: Model, family: type[Family], outcome: Outcome) -> ImputedColumn:
    name = model.formula.outcome
    lower = np.where(outcome.informative | outcome.seen, outcome.lower, -np.inf)
    bounded = (
        family.support.discrete
        or family.support.upper < np.inf
        or any(b.column == name and b.row is None for b in model.bounds)
    )
    return ImputedColumn(
        name,
        family,
        np.where(outcome.seen, lower, np.nan),
        lower,
        outcome.upper,
        labels=None if getattr(family, "ordered", True) else outcome.labels,
        options=None if outcome.labels is None else np.arange(float(len(outcome.labels))),
        bounds=(-np.inf, np.inf)
        if bounded
        else evident_bounds(name, lower, outcome.upper, Gaussian),
        domain=domain(family),
        whole=family.support.discrete,
        reason="it is the outcome",
    )


def as_shown(column: ImputedColumn, table: Table, model: Model, outcome: Outcome) -> ImputedColumn:
    """Rounded if the column is whole, and with its labels if it has any."""
    seen, cut = column.values[~column.unseen], outcome.censored
    typed = column.name in table.frame and table.frame[column.name].dtype.kind in "iu"
    evident = bool(len(seen) and (seen % 1 == 0).all() and (typed or not cut.any()))
    whole = column.whole or dict(model.whole).get(column.name, evident)
    # A censored value lies above its limit, not on it.
    lower = np.where(cut & np.isinf(column.upper), np.nextafter(column.lower, np.inf), column.lower)
    return replace(column, lower=lower, whole=whole, labels=outcome.labels)
