"""Taking it away, from every page."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.exports.predictions import Query, prediction_table
from core.exports.saved import SUFFIX, Saved, View
from core.exports.script import script
from core.missingness import resolved
from core.tables import Table

from ..charts.axes import Axes
from ..exhibits.report import report
from ..page import Page
from ..state.link import link_of
from ..state.memory import Memory
from ..study import Study
from ..tabs.filling import offer_filled
from ..tabs.series import is_one_of_several, offer_every_series
from .answer import Answer
from .files import offer, offer_table


def downloads(page: Page, answer: Answer) -> None:
    with page.actions:
        menu = st.popover("Download", key=f"{page.name}/download", on_change="rerun")
    if not menu.open:
        return
    study, settings = answer.study, page.settings
    posterior, saved, asked = (
        study.posterior,
        _saved(page, study),
        list(st.session_state["exhibits"]),
    )
    cut_off = settings.used.get("ask.cutoff", settings.optional("ask.cutoff"))
    query = answer.query or Query(Table(study.case), study.level, cut_off)
    query = replace(query, rows=replace(query.rows, spellings=study.problem.table.spellings))
    apart = replace(study, axes=Axes(), memory=Memory())  # files are built on another thread

    def parameters() -> pd.DataFrame:
        return posterior.summary(study.level).rename_axis("parameter").reset_index()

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
        offer_table("this prediction", lambda: prediction_table(posterior, query), study.case.shape)
        if is_one_of_several(answer):
            offer_every_series(answer, "menu")
        offer_table("parameters", parameters, (len(posterior.parameters), 8))
        offer_table("draws", draws, (posterior.draw_count, len(posterior.parameters) + 2))
        offer_filled(page, study)
        if not study.source.own and st.context.url:
            st.caption("A link to exactly this view:")
            st.code(f"{st.context.url}?{link_of(page.desk)}".rstrip("?"), None, width=440)


def _saved(page: Page, study: Study) -> Saved:
    """Defaults are saved too, so that a later release with other defaults opens it the same."""
    work, source = page.work, study.source
    imputes = not study.problem.complete.all() or study.case.isna().to_numpy().any()
    model = (
        resolved(study.problem)
        if imputes and not (work.as_saved or study.problem.series)
        else study.analysis.model
    )
    analysis = replace(study.analysis, model=model, prior=study.posterior.prior)
    view = View(page.name, {**work.settings, **page.settings.used}, work.pinned, not work.as_saved)
    saved = Saved(source.table, analysis, source.origin, view)
    if work.typed_rows is not None:
        saved = replace(saved, new_rows={"typed": Table(work.typed_rows)})
    if rows := work.new_rows:
        new_rows = {**saved.new_rows, "file": rows.table}
        saved = replace(saved, new_rows=new_rows, new_rows_origin=rows.origin)
    return saved
