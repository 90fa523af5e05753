"""An editor for new rows. The work keeps every column ever typed, whichever the model now uses."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core import Table
from core.exports import spelled
from core.tables import read_like

from ..fit import Fit
from ..page import Page
from ..panels.show import say


def typed_rows(page: Page, fit: Fit) -> Table:
    names, fitted = list(fit.case.columns), fit.problem.table
    options = {
        name: [spelled(fitted, name, level) for level in levels]
        for name, levels in fit.problem.levels.items()
    }
    key = page.settings.widget(f"typed/{fitted.digest}/{names}/{list(options)}")
    if key not in st.session_state:  # the editor holds its edits apart from the rows it began with
        kept = page.work.typed_rows
        st.session_state["typed from"] = _editable(fit.case if kept is None else kept, fit)
    start = st.session_state["typed from"]

    def edited() -> None:
        rows = _with_edits(start, st.session_state[key])
        page.settings.change(lambda work: replace(work, typed_rows=rows))

    say("Add a row for each case. Leave a cell empty where you do not know it.")
    st.data_editor(
        start[names],
        key=key,
        on_change=edited,
        num_rows="dynamic",
        column_config={n: st.column_config.SelectboxColumn(options=o) for n, o in options.items()},
        placeholder="",
    )
    rows = start if page.work.typed_rows is None else _editable(page.work.typed_rows, fit)
    return read_like(rows[names], fitted, names)


def _editable(rows: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """With a column for all that the model needs: labels as text, and numbers as fractions."""
    fitted, rows = fit.problem.table, rows.reset_index(drop=True)
    for name in fit.case:
        column = rows[name] if name in rows else pd.Series(None, rows.index, dtype=object)
        if name in fit.problem.levels or name not in fit.problem.model.asked_of_new_rows:
            labels = column.map(lambda v, name=name: spelled(fitted, name, v), na_action="ignore")
            rows[name] = labels.astype("str")
        elif fitted.frame[name].dtype.kind == "M":
            rows[name] = pd.to_datetime(column, utc=True).dt.tz_convert(fitted.frame[name].dt.tz)
        else:
            rows[name] = pd.to_numeric(column, errors="coerce").astype(float)
    return rows


def _with_edits(start: pd.DataFrame, edits: Mapping[str, Any]) -> pd.DataFrame:
    rows = [
        row | edits["edited_rows"].get(place, {})
        for place, row in enumerate(start.to_dict("records"))
        if place not in edits["deleted_rows"]
    ]
    frame = pd.DataFrame([*rows, *edits["added_rows"]], columns=start.columns)
    for name, column in start.items():
        if column.dtype.kind == "M":
            dates = pd.to_datetime(frame[name], utc=True, format="ISO8601")
            frame[name] = dates.dt.tz_convert(column.dt.tz)
    return frame.astype(start.select_dtypes(exclude=["datetime", "datetimetz"]).dtypes)
