"""What kind of thing an outcome is, from its values and, where they leave it open, its name."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from ..checks.candidate_families import NEAR_ZERO
from ..models import names
from ..models.model import Model
from ..models.outcome_kinds import has_order
from ..tables import Table

MOST_RATING_POINTS = 11


@dataclass(frozen=True)
class Kind:
    said: str  # follows the outcome's name
    family: str  # the textbook one
    settled: bool = False  # whether no other family is tried


def kind_of(table: Table, model: Model) -> Kind:
    name = model.formula.outcome
    if model.trials is not None:
        return Kind(f"counts successes out of '{model.trials}'", "binomial")
    if model.exposure is not None:
        return Kind(f"counts events over '{model.exposure}'", "poisson")
    if (model.event or model.entry) and not (table.frame[name] <= 0).any():
        return Kind("holds times to an event", "weibull")
    if model.limit_columns or name in table.bounds:
        return Kind("holds measurements", "normal")
    column = table.column(name).dropna()
    if not table.is_numeric(name):
        return _of_labels(column, has_order(table, name))
    if column.dtype.kind in "mM" or column.empty:
        return Kind("holds measurements", "normal")
    return _of_numbers(name, column.to_numpy(dtype=float))


def _of_labels(column: pd.Series, ordered: bool) -> Kind:
    if column.nunique() <= 2:
        return Kind("is a yes or a no", "binomial", settled=True)
    if ordered:
        return Kind("holds labels that run from low to high", "ordinal", settled=True)
    return Kind("holds labels without a known order", "categorical", settled=True)


def _of_numbers(name: str, values: Array) -> Kind:
    points, whole = np.unique(values), bool((values % 1 == 0).all())
    if set(points) in ({0, 1}, {1, 2}):
        return Kind("is a yes or a no", "binomial", settled=True)
    if whole and _is_rating(name, values, points):
        said = f"is a rating from {points[0]:g} to {points[-1]:g}"
        return Kind(said, "ordinal", settled=True)
    if _is_share(name, values):
        return Kind("holds shares", "beta", settled=True)
    zeros, above = int((values == 0).sum()), values[values > 0]
    many_zeros = points[0] == 0 and zeros >= max(3, 0.02 * len(values)) and len(above) >= 3
    # Counts come down to their zeros in small steps. Hours worked or money spent do not.
    if many_zeros and (not whole or (above <= NEAR_ZERO).mean() < 0.1):
        return Kind("holds amounts, with many exact zeros", "hurdle_gamma")
    if whole and 0 <= points[0] <= NEAR_ZERO:
        return Kind("holds counts", "poisson")
    return Kind("holds measurements", "normal")


def _is_rating(name: str, values: Array, points: Array) -> bool:
    """A scale ends where it is still in use. Counts thin out instead."""
    span = points[-1] - points[0] + 1
    if len(points) < 3 or span > MOST_RATING_POINTS or abs(points[0]) > 5 or points[-1] > 10:
        return False
    if names.hints(name, names.COUNT):
        return False
    if names.hints(name, names.RATING):
        return True
    if len(values) < 3 * span or len(points) < span - 1:
        return False
    top, next_to_top = (values == points[-1]).mean(), (values == points[-2]).mean()
    if points[0] == 0:
        return bool(top >= max(0.1, 0.7 * next_to_top) and len(values) >= 30)
    if points[0] < 0:
        return bool(points[0] == -points[-1] and top > 0.03)
    return bool(points[0] == 1 and (points[-1] in (3, 4, 5) or top > 0.03))


def _is_share(name: str, values: Array) -> bool:
    """Only if its ends matter: a normal would spill over one of them, or values lie on one."""
    named = names.hints(name, names.SHARE)
    if values.min() < 0 or len(np.unique(values)) < 5:
        return False
    top = 1 if values.max() <= 1 else 100
    if values.max() > top or (top == 100 and not (named or (values == 100).sum() > 1)):
        return False
    reach = 2.5 * values.std()
    near_top, near_zero = values.mean() + reach > top, values.mean() - reach < 0
    return bool(near_top or (named and near_zero))


def find_trials(table: Table, outcome: str, predictors: Collection[str]) -> str | None:
    """A column that the outcome counts out of. One listed as a predictor must be named plainly."""
    if table.frame[outcome].dtype.kind not in "iuf" or outcome in table.strays:
        return None
    y = table.numbers(outcome)
    for name, column in table.frame.items():
        if name == outcome or column.dtype.kind not in "iuf" or not names.hints(name, names.TRIALS):
            continue
        if name in predictors and names.words(name) not in (["trials"], ["n"], ["size"], ["total"]):
            continue
        pairs = np.column_stack([y, column.to_numpy(dtype=float, na_value=np.nan)])[~np.isnan(y)]
        successes, trials = pairs.T
        counts = len(pairs) and (pairs % 1 == 0).all() and (successes >= 0).all()
        possible = counts and (successes <= trials).all() and (successes > 1).any()
        likely = (successes >= 0.25 * trials).any() and (name not in predictors or 0 in successes)
        if possible and likely:
            return str(name)
    return None
