"""A sheet of several series, each fitted and forecast by itself, as one table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ..analysis import Analysis, Subset
from ..errors import InputError
from ..models.variables import level_name, levels_of
from ..models.where import Where, filtered
from ..progress import step
from ..series import SeriesPosterior
from ..tables import Table
from .predictions import Query, prediction_table

MOST_SERIES = 500


def series_names(table: Table, by: str, where: tuple[Where, ...] = ()) -> list[str]:
    table = filtered(table, where)[0]
    if (blank := table.column(by).isna().to_numpy()).any():
        table.refuse(by, blank, "it is blank, so the row belongs to no series. Fill it in")
    names = list(map(level_name, levels_of(table.column(by))))
    if len(names) > MOST_SERIES:
        raise InputError(f"'{by}' names {len(names):,} series, and the limit is {MOST_SERIES}.")
    return names


def forecast_each(
    table: Table,
    analysis: Analysis,
    by: str,
    periods: int,
    level: float = 0.95,
    given: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """A series that cannot be forecast gets one row, whose note says why."""
    names, tables = series_names(table, by, analysis.model.where), []
    for done, name in enumerate(names):
        with step("Forecasting each series", done / len(names)):
            try:
                posterior = replace(analysis, window=Subset(by, name)).fit(table)
                if not isinstance(posterior, SeriesPosterior):
                    raise InputError("The formula has no series.")
                query = Query(posterior.future_rows(periods, given), level)
                found = prediction_table(posterior, query)
            except InputError as error:
                found = pd.DataFrame({"note": [str(error)]})
        found.insert(0, by, name, allow_duplicates=True)
        tables.append(
            found.astype(
                {name: object for name in analysis.model.formula.time_columns if name in found}
            )
        )
    joined = pd.concat(tables, ignore_index=True).infer_objects()
    return joined[sorted(joined.columns, key=lambda column: column == "note")]
