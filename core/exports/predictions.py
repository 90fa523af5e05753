"""Predictions as a table, beside the user's own columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..lessons.cases import unlike_the_data
from ..models.variables import as_dates, level_name
from ..posterior import Posterior
from ..predictive.forecast import Forecast
from ..tables import Table


@dataclass(frozen=True, eq=False)
class Query:
    """What is asked of a posterior."""

    rows: Table
    level: float = 0.95
    threshold: float | None = None  # for the chance of more than this
    total_of: int | None = None  # so many values of the one row, added up
    floor: float | None = None  # for the chance that a series has fallen to this by each time


def prediction_table(posterior: Posterior, query: Query) -> pd.DataFrame:
    """A row for each new row, in order. A mean that does not exist is left blank."""
    rows, fitted = query.rows, posterior.problem.table
    outcome, future = posterior.problem.model.formula.outcome, posterior.predict(rows)
    notes, added = dict(future.notes), dict[str, object]()
    if future.labels and len(future.labels) > 2:
        names, chances = [spelled(fitted, outcome, one) for one in future.labels], future.chances()
        likeliest = np.array(names, dtype=object)[np.nan_to_num(chances).argmax(axis=1)]
        added["likeliest"] = np.where(np.isnan(chances[:, 0]), None, likeliest)
        added |= {f"chance of {name}": own for name, own in zip(names, chances.T, strict=True)}
    elif future.labels:
        yes = spelled(fitted, outcome, future.labels[1])
        added[f"chance of {yes}"] = future.sf(0)
    if query.total_of:
        future, added["out of"] = future.total(query.total_of), query.total_of
    if not future.labels:
        level, percent = query.level, f"{100 * query.level:g}%"
        median, lower, upper = future.ppf(np.array([[1], [1 - level], [1 + level]]) / 2)
        mean = future.mean()
        values = {"median": median, "mean": np.where(np.isfinite(mean), mean, np.nan)}
        values |= {f"lower {percent}": lower, f"upper {percent}": upper}
        dated = outcome in fitted.frame and fitted.frame[outcome].dtype.kind == "M"
        added |= {k: as_dates(v, fitted.frame[outcome]) if dated else v for k, v in values.items()}
        added |= {f"chance of exactly {atom:g}": future.pdf(atom) for atom in future.atoms}
        if query.threshold is not None and not dated:
            added[f"chance above {query.threshold:.12g}"] = future.sf(query.threshold)
    if query.floor is not None and isinstance(future, Forecast):
        added[f"chance of {query.floor:.12g} or less by then"] = future.chance_of_falling_to(
            query.floor
        )
    for row, why in ({} if posterior.problem.series else unlike_the_data(posterior, rows)).items():
        notes[row] = (
            f"Unlike any row in the data: {why}. Trust it less. {notes.get(row, '')}".strip()
        )
    if notes:
        added["note"] = pd.Series(notes, range(len(rows)), dtype="str").array
    table = rows.as_written()
    for name, column in added.items():
        while name in table.columns:
            name = f"predicted {name}"
        table[name] = column
    return table


def spelled(table: Table, column: str, label: object) -> str:
    """A label as the file wrote it."""
    if column in table.spellings and isinstance(label, bool | np.bool_):
        return table.spellings[column][int(label)]
    return level_name(label)
