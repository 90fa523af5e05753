"""Predictions for many rows: typed in, uploaded, or those whose outcome is blank."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from core import InputError, Table, quoted
from core.exports import Origin, Query, prediction_table
from core.tables import OpenQuestion, read_like

from .. import elements
from ..controls.questions import ask_about_reading
from ..controls.reading import Rereader, show_refusal
from ..exhibits.labels import expected_counts
from ..fit import Exhibit, Fit
from ..page import Page
from ..panels.files import offer_table
from ..panels.show import MOST_ROWS_SHOWN, show
from ..state.source import Refused, Source, read
from ..text import bold, counted, markdown
from .data import data_view
from .typed_rows import typed_rows

# Past this a total takes seconds, so it waits to be asked for.
MOST_ROWS_TOTALLED = 2000


def new_rows_view(page: Page, fit: Fit) -> None:
    problem, settings = fit.problem, page.settings
    blank = ~problem.outcome.informative & ~problem.outcome.seen
    origins = {"blank": f"The {blank.sum():,} with no outcome"} if blank.any() else {}
    origins |= {"typed": "Typed in"} if fit.case.size else {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        origin = settings.choice("Rows", "rows", origins | {"file": "From a file"})
        threshold = None
        if not (fit.future.labels or fit.dates(problem.model.formula.outcome)):
            start = float(f"{(fit.plug_in or fit.future).median()[0]:.2g}")
            threshold = settings.typed("Chance of more than", "ask.threshold", start)
    if origin == "blank":
        rows: Table | None = problem.table.take(blank)
    else:
        rows = typed_rows(page, fit) if origin == "typed" else _uploaded(page, fit)
    if rows is not None and len(rows):
        _predictions(page, fit, rows, threshold)


def _uploaded(page: Page, fit: Fit) -> Table | None:
    desk, key = page.desk, page.settings.widget("rows")

    def offer_again(origin: Origin) -> None:
        desk.offered_rows = read(origin)

    with st.container(horizontal=True, vertical_alignment="center"):
        elements.upload("Upload new rows", "A file of new rows", page.name, "rows")
        st.caption("A file with the same column names. Its other columns come back with it.")
    if offered := desk.offered_rows:
        if reason := _why_not(fit, offered):
            rereader = Rereader(page, f"{key}/refused", lambda: desk.offered_rows, offer_again)
            show_refusal(rereader, reason, lambda: setattr(desk, "offered_rows", None))
        elif isinstance(offered, Source):
            accepted = _with_labels_as_typed(fit, offered)
            page.settings.change(lambda work: replace(work, new_rows=accepted))
            desk.offered_rows = None
    if not (source := page.work.new_rows):
        return None
    rereader = Rereader(page, key, lambda: page.work.new_rows, offer_again)
    if st.toggle(markdown(f"Show how '{source.name}' was read")):
        data_view(page, source, rereader=rereader)
    needed = fit.problem.model.asked_of_new_rows
    try:
        read_like(source.table, fit.problem.table, needed).require_settled(needed, strays=False)
    except OpenQuestion as doubt:
        ask_about_reading(rereader, doubt.question)
        return None
    return source.table


def _why_not(fit: Fit, offered: Source | Refused) -> str:
    if isinstance(offered, Refused):
        return str(offered.error)
    needed, columns = fit.problem.model.asked_of_new_rows, offered.table.frame.columns
    if absent := [name for name in needed if name not in columns]:
        return f"It has no column {quoted(absent)}. Its columns are {quoted(columns)}."
    return ""


def _with_labels_as_typed(fit: Fit, source: Source) -> Source:
    """A column of labels stays one, however much like numbers the new rows' few may look."""
    fitted, origin = fit.problem.table, source.origin
    labels = [name for name in fit.problem.levels if not fitted.is_numeric(name)]
    if retyped := list(filter(source.table.is_numeric, labels)):
        stated = [*origin.overrides.get("text_columns", ()), *retyped]
        origin = origin.overriding({"text_columns": stated})
        return Source(origin, origin.read())
    return source


def _predictions(page: Page, fit: Fit, rows: Table, threshold: float | None) -> None:
    def table(of: Table) -> pd.DataFrame:
        return prediction_table(fit.posterior, Query(of, fit.level, threshold))

    key = fit.key, rows.digest, fit.level, threshold
    shown = page.memory.recall("predictions", key, lambda: table(rows.take(slice(MOST_ROWS_SHOWN))))
    sentence = f"Predictions for {counted(len(rows), 'row', 'rows')}."
    if len(shown) < len(rows):
        sentence += f" The first {len(shown):,} are shown, and the downloads hold all."
    if not fit.future.labels and not np.isfinite(fit.future.mean()[0]):
        sentence += " The mean is blank where the upper tail is too long for one; use the median."
    show(_rounded(sentence, shown, len(rows.frame.columns)))
    offer_table("predictions", lambda: table(rows), (len(rows), shown.shape[1]))
    addable = len(rows) > 1 and not fit.dates(fit.problem.model.formula.outcome)
    if addable and (len(rows) <= MOST_ROWS_TOTALLED or st.toggle("Work out the total")):
        show(Exhibit(page.memory.recall("total", key, lambda: _total(fit, rows))))


def _rounded(sentence: str, table: pd.DataFrame, given: int) -> Exhibit:
    """The added columns, to three digits of an interval's width. The downloads keep them all."""
    added = table.iloc[:, given:].select_dtypes(float)
    width = (added.iloc[:, 3] - added.iloc[:, 2]).median() if added.shape[1] > 3 else 1
    decimals = max(0, 2 - math.floor(math.log10(width))) if 0 < width < math.inf else 2
    chances = [name for name in added if "chance" in name]
    table = table.round({name: decimals for name in added if name not in chances})
    return Exhibit(sentence, table=table, chances=tuple(map(table.columns.get_loc, chances)))


def _total(fit: Fit, rows: Table) -> str:
    future = fit.posterior.predict(rows)
    if fit.many_labels:
        counts = expected_counts(fit, future)
        return f"Over the rows with a prediction, the expected counts are {counts}."
    answered = np.isfinite(future.sf(0))
    try:
        total = fit.posterior.predict(rows.take(answered)).total()
    except InputError:
        return "None of these rows can be predicted, so there is no total."
    what = "number of yeses" if fit.future.labels else "total"
    which = counted(int(answered.sum()), "row", "rows")
    which = f"these {which}" if answered.all() else f"the {which} with a prediction"
    return f"Over {which} the {what} is about {bold(fit.centre(total))}; {fit.range(total)}."
