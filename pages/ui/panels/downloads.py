"""Taking it away, from every page."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.exports import SUFFIX, PageState, Query, Saved, prediction_table, script
from core.missingness import resolved
from core.tables import Table

from ..charts.axes import Axes
from ..exhibits.report import report
from ..fit import Fit
from ..page import Page
from ..state.link import link_of
from ..state.memory import Memory
from ..tabs.filling import offer_filled
from ..tabs.series import is_one_of_several, offer_every_series
from .answer import Answer
from .files import offer, offer_table


def downloads(page: Page, answer: Answer) -> None:
    with page.actions:
        menu = st.popover("Download", key=f"{page.name}/download", on_change="rerun")
    if not menu.open:
        return
    fit, settings = answer.fit, page.settings
    posterior, saved, asked = (
        fit.posterior,
        _saved(page, fit),
        list(st.session_state["exhibits"]),
    )
    cut_off = settings.used.get("ask.cutoff", settings.optional("ask.cutoff"))
    query = answer.query or Query(Table(fit.case), fit.level, cut_off)
    query = replace(query, rows=replace(query.rows, spellings=fit.problem.table.spellings))
    apart = replace(fit, axes=Axes(), memory=Memory())  # files are built on another thread

    def parameters() -> pd.DataFrame:
        return posterior.summary(fit.level).rename_axis("parameter").reset_index()

    def draws() -> pd.DataFrame:
        return posterior.draws.reset_index(allow_duplicates=True)

    def as_report() -> str:
        return report(apart, answer.exhibit, asked, settings.optional("ask.cutoff"))

    with menu:
        with st.container(horizontal=True, gap="xsmall"):
            offer("Report", "report.html", as_report)
            offer("Python script", "analysis.py", lambda: script(saved, posterior, query))
            offer("Save the analysis", f"analysis{SUFFIX}", saved.to_bytes)
        st.caption("A saved analysis holds the data. Upload it as you would a file to carry on.")
        offer_table("this prediction", lambda: prediction_table(posterior, query), fit.case.shape)
        if is_one_of_several(answer):
            offer_every_series(answer, "menu")
        offer_table("parameters", parameters, (len(posterior.parameters), 8))
        offer_table("draws", draws, (posterior.draw_count, len(posterior.parameters) + 2))
        offer_filled(page, fit)
        if not fit.source.own and st.context.url:
            st.caption("A link to exactly this view:")
            st.code(f"{st.context.url}?{link_of(page.desk)}".rstrip("?"), None, width=440)


def _saved(page: Page, fit: Fit) -> Saved:
    """Defaults are saved too, so that a later release with other defaults opens it the same."""
    work, source = page.work, fit.source
    imputes = not fit.problem.complete.all() or fit.case.isna().to_numpy().any()
    model = (
        resolved(fit.problem)
        if imputes and not (work.as_saved or fit.problem.series)
        else fit.analysis.model
    )
    analysis = replace(fit.analysis, model=model, prior=fit.posterior.prior)
    view = PageState(
        page.name, {**work.settings, **page.settings.used}, work.pinned, not work.as_saved
    )
    saved = Saved(source.table, analysis, source.origin, view)
    if work.typed_rows is not None:
        saved = replace(saved, new_rows={"typed": Table(work.typed_rows)})
    if rows := work.new_rows:
        new_rows = {**saved.new_rows, "file": rows.table}
        saved = replace(saved, new_rows=new_rows, new_rows_origin=rows.origin)
    return saved
