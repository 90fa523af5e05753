"""Predictions for many rows: typed in, uploaded, or those whose outcome is blank."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from core import InputError, Table
from core.exports.predictions import prediction_table
from core.models.variables import level_name
from core.tables import as_table

from ..page import Page
from ..source import Source
from ..study import Exhibit, Study
from ..text import bold, counted, markdown
from .data import data_panel
from .files import offer_table
from .show import MOST_ROWS_SHOWN, say, show
from .upload import uploader

# Past this a total takes seconds, so it waits to be asked for.
MOST_ROWS_TOTALLED = 2000


def new_rows_view(page: Page, study: Study) -> None:
    problem, settings = study.problem, page.settings
    blank = ~problem.outcome.informative & ~problem.outcome.seen
    origins = {"blank": f"The {blank.sum():,} with no outcome"} if blank.any() else {}
    origins |= {"typed": "Typed in"} if study.case.size else {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        origin = settings.choice("Rows", "rows", origins | {"file": "From a file"})
        threshold = None
        if not study.future.labels:
            start = float(f"{study.posterior.plug_in(study.case).median()[0]:.2g}")
            threshold = settings.typed("Chance of more than", "ask.threshold", start)
    if origin == "blank":
        rows: Table | None = problem.table.take(blank)
    else:
        rows = _typed(page, study) if origin == "typed" else _uploaded(page, study)
    if rows is not None and len(rows):
        _predictions(page, study, rows, threshold)


def _typed(page: Page, study: Study) -> Table:
    """The editor forgets when it is out of sight, so the page keeps its latest contents."""
    key, levels = (
        f"{page.name}/typed/{page.uploads}/{list(study.case.columns)}",
        study.problem.levels,
    )
    if key not in st.session_state:
        kept = page.typed_rows
        usable = kept is not None and list(kept.columns) == list(study.case.columns)
        start = kept if kept is not None and usable else study.case
        labels = {
            name: start[name].map(level_name, na_action="ignore").astype("str") for name in levels
        }
        numbers = {n: float for n, c in start.items() if n not in levels and c.dtype.kind in "iu"}
        st.session_state[f"{key}/start"] = (
            start.astype(numbers).assign(**labels).reset_index(drop=True)
        )
    choices = {
        name: st.column_config.SelectboxColumn(options=list(map(level_name, found)))
        for name, found in levels.items()
    }
    say("Add a row for each case. Leave a cell empty where you do not know it.")
    start = st.session_state[f"{key}/start"]
    page.typed_rows = st.data_editor(
        start, key=key, num_rows="dynamic", column_config=choices, placeholder=""
    )
    return as_table(page.typed_rows.reset_index(drop=True), [])


def _uploaded(page: Page, study: Study) -> Table | None:
    def receive(name: str, content: bytes) -> None:
        # A column of labels stays one, however much like numbers the new rows' few may look.
        table = study.problem.table
        source = Source("file", name, content).read({})
        found = source.result.frame.columns if isinstance(source.result, Table) else []
        labels = [
            c for c in study.problem.levels if c in found and table.frame[c].dtype.kind in "OT"
        ]
        retyped = [name for name in labels if source.table.is_numeric(name)]
        page.new_rows = source.read({"text_columns": retyped}) if retyped else source

    uploader(page, "A file of new rows, with the same column names", receive, width=480)
    if not (source := page.new_rows):
        return None
    doubtful = not isinstance(source.result, Table) or bool(source.result.questions)
    if st.toggle(markdown(f"Show how '{source.name}' was read"), doubtful):
        data_panel(page, source, slot="new_rows")
    return source.table


def _predictions(page: Page, study: Study, rows: Table, threshold: float | None) -> None:
    def table(of: Table) -> pd.DataFrame:
        return prediction_table(of, study.posterior.predict(of), study.level, threshold)

    key = study.key, rows.digest, study.level, threshold
    shown = page.memory.recall("predictions", key, lambda: table(rows.take(slice(MOST_ROWS_SHOWN))))
    sentence = f"Predictions for {counted(len(rows), 'row', 'rows')}."
    if len(shown) < len(rows):
        sentence += f" The first {len(shown):,} are shown, and the downloads hold all."
    if not study.future.labels and not np.isfinite(study.future.mean()[0]):
        sentence += " The mean is blank where the upper tail is too long for one; use the median."
    show(Exhibit(sentence, table=_readable(shown, len(rows.frame.columns))))
    offer_table("predictions", lambda: table(rows), (len(rows), shown.shape[1]))
    if len(rows) > 1 and (len(rows) <= MOST_ROWS_TOTALLED or st.toggle("Work out the total")):
        show(Exhibit(page.memory.recall("total", key, lambda: _total(study, rows))))


def _readable(table: pd.DataFrame, given: int) -> pd.DataFrame:
    """The added columns, to three digits of an interval's width. The downloads keep them all."""
    added = table.iloc[:, given:].select_dtypes(float)
    width = (added.iloc[:, 3] - added.iloc[:, 2]).median() if added.shape[1] > 3 else 1
    decimals = max(0, 2 - math.floor(math.log10(width))) if 0 < width < math.inf else 2
    return table.round({name: 3 if "chance" in name else decimals for name in added})


def _total(study: Study, rows: Table) -> str:
    try:
        total = study.posterior.predict(rows).total()
    except InputError as error:
        return f"There is no total. {error}"
    what = "number of yeses" if study.future.labels else "total"
    return (
        f"Over these {counted(len(rows), 'row', 'rows')} the {what} is about "
        f"{bold(study.centre(total))}; {study.range(total)}."
    )
