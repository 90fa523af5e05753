"""What is said under the chart. It comes last, so that the headline waits for no check."""

import streamlit as st

from core.checks import quick_misfit
from core.checks.wording import family_text
from core.fitting import solve
from core.lessons.cases import unlike_the_data
from core.models.families import FAMILIES
from core.models.model import Model
from core.models.problem import prepare

from ..page import Page
from ..study import Study
from ..text import markdown, span
from .answer import adopt
from .show import notes, say

MOST_NOTES_IN_VIEW = 3
PLUG_IN = (
    "The plug-in takes the best estimate for the truth. The Bayesian prediction allows for the "
    "estimate being off, so it is wider when data are few."
)


def show_notices(page: Page, study: Study) -> None:
    recall, posterior = study.memory.recall, study.posterior
    with page.notices:
        key = study.data_key, study.case_key
        if why := recall("unlike", key, lambda: unlike_the_data(posterior, study.case)).get(0):
            say(f"⚠ This {study.words.row} is unlike any in the data: {why}. Trust it less.")
        misfit = recall("misfit", study.data_key, lambda: quick_misfit(study.problem))
        if misfit.better:
            _offer(page, study, misfit.better, misfit.verdict)
        elif not misfit.passed:
            say(f"⚠ {misfit.verdict}")
    told = recall("notes", study.data_key, lambda: posterior.notes)
    with page.notes:
        notes([PLUG_IN, *study.future.notes.values()])
        if len(told) <= MOST_NOTES_IN_VIEW:
            notes(told)
        else:
            with st.expander(f"{len(told)} notes on what was imputed or assumed"):
                notes(told)


def _offer(page: Page, study: Study, better: Model, verdict: str) -> None:
    def rival() -> str:
        future = solve(prepare(study.problem.table, better)).predict(study.case)
        (lower,), (upper,) = future.interval(study.level)
        return span(lower, upper, future.discrete)

    label = family_text(FAMILIES[better.family])
    interval = study.memory.recall("rival", (study.data_key, study.case_key, study.level), rival)
    with st.container(horizontal=True, vertical_alignment="center"):
        sentence = f"⚠ The {label} family fits these data clearly better, and gives {interval}."
        st.markdown(markdown(sentence), help=markdown(verdict), width="content")
        st.button("Use it", on_click=adopt, args=(page, better))
