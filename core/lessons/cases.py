"""Described cases: a typical one, and whether one is unlike the data."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..inference.exact.linear import NormalLinear
from ..models.least_squares import plug_in_coverage
from ..models.problem import Problem
from ..posterior import NewRows, Posterior

SIDES = ("lower", "higher")


def typical_value(problem: Problem, name: str) -> Any:
    """The median of a number, and the commonest level of a category."""
    values = _seen(problem, name)
    if name in problem.levels:
        return problem.levels[name][np.bincount(values.astype(int)).argmax()]
    return float(np.median(values))


def seen_range(problem: Problem, name: str) -> tuple[float, float]:
    values = _seen(problem, name)
    return float(values.min()), float(values.max())


def _seen(problem: Problem, name: str) -> Array:
    values = problem.values[name] if name in problem.values else problem.table.numbers(name)
    return values[~np.isnan(values)]


def along(problem: Problem, case: pd.DataFrame, name: str, points: int = 25) -> pd.DataFrame:
    """The case again and again, with one predictor running over all that the data and it hold."""
    if name in problem.levels:
        values = pd.Series(problem.levels[name])
    else:
        points *= 3 if problem.regression.curves else 1
        low, high = ends = pd.concat([problem.table.frame[name], case[name].dropna()]).agg(
            ["min", "max"]
        )
        spread = pd.date_range if ends.dtype.kind == "M" else np.linspace
        values = pd.Series(spread(low, high, points))
    return case.iloc[[0] * len(values)].reset_index(drop=True).assign(**{name: values})


def unlike_the_data(posterior: Posterior, rows: NewRows) -> dict[int, str]:
    """By position, why the prediction for a new row is an extrapolation, where it is one."""
    problem, cases = posterior.problem, posterior.prediction(rows).cases
    reasons: dict[int, str] = {}
    if cases.values and problem.least_squares.identified:
        fitted = problem.least_squares.leverage(problem.rows.matrices[0][problem.usable])
        far = _leverage(posterior, rows) > fitted.max() * (1 + 1e-9)
        combined = "each of its values occurs in the data, but never in a combination like this"
        reasons = dict.fromkeys(np.flatnonzero(far).tolist(), combined)
    for name in reversed([name for name in cases.values if name not in problem.levels]):
        (low, high), values = seen_range(problem, name), cases.values[name]
        words = ("earlier", "later") if problem.table.frame[name].dtype.kind == "M" else SIDES
        for word, beyond in zip(words, (values < low, values > high), strict=True):
            reason = f"its '{name}' is {word} than any in the data"
            reasons |= dict.fromkeys(np.flatnonzero(beyond).tolist(), reason)
    return {row: reason for row, reason in reasons.items() if row not in cases.refused}


def has_plug_in(problem: Problem) -> bool:
    """A spread cannot be estimated from no more values than there are coefficients."""
    regression = problem.regression
    if regression.family.support.discrete or not regression.family.extras:
        return True
    return int(problem.outcome.informative.sum()) > len(regression.slope_names)


def true_coverage_of_plug_in(posterior: Posterior, case: NewRows, level: float) -> float | None:
    """Known by formula for the normal linear model on complete data; else None."""
    problem, fitted = posterior.problem, posterior.problem.least_squares
    if not (isinstance(posterior.distribution, NormalLinear) and fitted.identified):
        return None
    df = fitted.rows - problem.regression.coefficients
    return float(plug_in_coverage(_leverage(posterior, case)[0], df, level))


def _leverage(posterior: Posterior, case: NewRows) -> Array:
    problem, cases = posterior.problem, posterior.prediction(case).cases
    with np.errstate(all="ignore"):
        matrix = problem.regression.designs[0].matrix(cases.values, len(cases.size))
        return problem.least_squares.leverage(matrix)
