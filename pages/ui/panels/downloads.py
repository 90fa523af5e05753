"""Taking it away, from every page."""

from dataclasses import replace
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from core.exports.predictions import prediction_table
from core.exports.saved import SUFFIX, Saved, View
from core.exports.script import script
from core.missingness import resolved
from core.tables import Table

from ..charts.axes import Axes
from ..exhibits.report import report
from ..memory import Memory
from ..page import Page
from ..study import Exhibit, Study
from .files import offer, offer_table
from .filling import offer_filled
from .knowledge import as_settings


def downloads(page: Page, study: Study, answer: Exhibit) -> None:
    with page.actions:
        menu = st.popover("Download", key=f"{page.name}/download", on_change="rerun")
    if not menu.open:
        return
    posterior, settings = study.posterior, page.settings
    imputes = not study.problem.complete.all() or study.case.isna().to_numpy().any()
    model = resolved(study.problem) if imputes else study.analysis.model
    analysis = replace(study.analysis, model=model, prior=posterior.prior)
    # Defaults are saved too, so that a later release with other defaults opens it the same.
    view = View(page.name, settings.values | settings.used | as_settings(model))
    saved = Saved(study.source.table, analysis, study.source.origin, view, _new_rows(page))
    asked = list(st.session_state["exhibits"])
    apart = replace(study, axes=Axes(), memory=Memory())  # files are built on another thread

    def prediction() -> pd.DataFrame:
        cut_off = settings.used.get("ask.cutoff")
        return prediction_table(Table(study.case), study.future, study.level, cut_off)

    def parameters() -> pd.DataFrame:
        return posterior.summary(study.level).rename_axis("parameter").reset_index()

    def draws() -> pd.DataFrame:
        return posterior.draws.reset_index(allow_duplicates=True)

    with menu:
        with st.container(horizontal=True, gap="xsmall"):
            offer(
                "Report",
                "report.html",
                lambda: report(apart, answer, asked, settings.optional("ask.cutoff")),
                "text/html",
            )
            offer(
                "Python script",
                "analysis.py",
                lambda: script(saved, study.case, study.level),
                "text/x-python",
            )
            offer(
                "Save the analysis", f"analysis{SUFFIX}", saved.to_bytes, "application/octet-stream"
            )
        st.caption("A saved analysis holds the data. Upload it as you would a file to carry on.")
        offer_table("this prediction", prediction, (1, study.case.shape[1] + 6))
        offer_table("parameters", parameters, (len(posterior.parameters), 8))
        offer_table("draws", draws, (posterior.draw_count, len(posterior.parameters) + 2))
        offer_filled(page, study)
        if not study.source.own and st.context.url:
            st.caption("A link to exactly this view:")
            st.code(
                f"{st.context.url}?{urlencode(settings.link(), doseq=True)}".rstrip("?"),
                None,
                width=440,
            )


def _new_rows(page: Page) -> dict[str, Table]:
    rows = {"file": page.new_rows and page.new_rows.result}
    if page.typed_rows is not None:
        rows["typed"] = Table(page.typed_rows.reset_index(drop=True))
    return {origin: table for origin, table in rows.items() if isinstance(table, Table)}
