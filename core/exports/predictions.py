"""Predictions as a table, beside the user's own columns."""

import numpy as np
import pandas as pd

from ..models.variables import level_name
from ..predictive import Predictive
from ..tables import Table


def prediction_table(
    rows: Table, future: Predictive, level: float = 0.95, threshold: float | None = None
) -> pd.DataFrame:
    """A mean that does not exist is left blank."""
    added: dict[str, object]
    if future.labels:
        added = {f"chance of {level_name(future.labels[1])}": future.sf(0)}
    else:
        median, lower, upper = future.ppf(np.array([[1], [1 - level], [1 + level]]) / 2)
        mean, percent = future.mean(), f"{100 * level:g}%"
        added = {"median": median, "mean": np.where(np.isfinite(mean), mean, np.nan)}
        added |= {f"lower {percent}": lower, f"upper {percent}": upper}
        if threshold is not None:
            added[f"chance above {threshold:.12g}"] = future.sf(threshold)
    if future.notes:
        added["note"] = pd.Series(future.notes, range(len(rows)), dtype="str").array
    table = rows.as_written()
    for name, values in added.items():
        while name in table.columns:
            name = f"predicted {name}"
        table[name] = values
    return table
