"""How much each predictor moves the prediction."""

import numpy as np
import pandas as pd

from ..models.problem import Problem
from ..models.variables import as_dates
from ..posterior import Posterior

POINTS = 9


def importance(posterior: Posterior, case: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """A row a predictor, largest first: `start`, `end`, and the `change` between them.

    Each runs over its labels, or from its 10th to its 90th percentile, with the others held as in
    `case`. The change is in the typical value, with `lower` and `upper`. For more than two labels
    it is the chance that moves from some labels to others, and has no interval.
    """
    problem, rows = posterior.problem, []
    for name in problem.values:
        values = _usual_values(problem, name)
        cases = case.iloc[[0] * len(values)].reset_index(drop=True).assign(**{name: values})
        labels = problem.outcome.labels or ()
        if len(labels) > 2:
            chances = posterior.predict(cases).pdf(np.arange(len(labels))[:, None])
            moved = np.abs(chances[:, :, None] - chances[:, None, :]).sum(axis=0) / 2
            start, end = np.unravel_index(np.triu(moved).argmax(), moved.shape)
            change = moved[start, end], np.nan, np.nan
        else:
            typical = posterior.predict_typical(cases).median()
            start, end = sorted([typical.argmin(), typical.argmax()])
            gap = posterior.compare(cases.iloc[[end, start]]).typical_difference
            change = tuple(gap.ppf([0.5, (1 - level) / 2, (1 + level) / 2]))
        rows.append((name, values[start], values[end], *change))
    table = pd.DataFrame(rows, columns=["predictor", "start", "end", "change", "lower", "upper"])
    return table.sort_values("change", key=abs, ascending=False, ignore_index=True)


def _usual_values(problem: Problem, name: str) -> pd.Series:
    if name in problem.levels:
        return pd.Series(problem.levels[name], dtype=object)
    values, column = problem.values[name], problem.table.frame[name]
    usual = np.unique(np.nanquantile(values, np.linspace(0.1, 0.9, POINTS), method="nearest"))
    usual = usual if len(usual) > 1 else np.array([np.nanmin(values), np.nanmax(values)])
    return pd.Series(as_dates(usual, column) if column.dtype.kind == "M" else usual)
