"""What is said under the chart. It comes last, so that the headline waits for no check."""

from functools import partial

import streamlit as st

from core.checks import Misfit
from core.lessons import unlike_the_data, weighed_misfit

from ..controls.model import adopting
from ..page import Page
from ..state.memory import Memory
from ..text import markdown
from .answer import Answer, Respond
from .show import folded, notes, say

PLUG_IN = (
    "The plug-in takes the best estimate for the truth. The Bayesian prediction allows for the "
    "estimate being off, so it is wider when data are few."
)
NO_PLUG_IN = "There is no plug-in interval: so few values give no estimate of the spread."


def show_notices(page: Page, answer: Answer, respond: Respond) -> None:
    fit = answer.fit
    recall, posterior = fit.memory.recall, fit.posterior
    if answer.outlook:
        notes([*dict.fromkeys(answer.outlook.future.notes.values()), *posterior.notes], page.notes)
        return
    with page.notices:
        key = fit.data_key, fit.case_key
        unlike = recall("unlike", key, lambda: unlike_the_data(posterior, fit.case))
        for why in () if answer.just_beyond else unlike.values():
            say(f"⚠ This {fit.words.row} is unlike any in the data: {why}. Trust it less.")
        if answer.doubt_family:
            misfit = recall("misfit", fit.data_key, lambda: weighed_misfit(fit.problem))
            if misfit.better:
                _offer(page, misfit, respond)
            elif not misfit.passed:
                say(f"⚠ {misfit.verdict}")
    told = recall("notes", fit.data_key, lambda: posterior.notes)
    with page.notes:
        caption = answer.caption or (PLUG_IN if fit.plug_in else NO_PLUG_IN)
        notes([caption, *fit.future.notes.values()])
        folded(told, "notes on what was imputed or assumed")


def _offer(page: Page, misfit: Misfit, respond: Respond) -> None:
    """What it quotes is this very page, run as the button would leave it."""
    assert misfit.better is not None
    adopt, sentence = partial(adopting, misfit.better), "⚠ " * (not misfit.passed) + misfit.verdict
    if not page.visit.dragging:
        other = respond(page.supposing(adopt, page.memory.recall("rival", None, Memory)))
        sentence += f" It gives {other.gist or other.fit.span(other.fit.future)}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(markdown(sentence), help=markdown(misfit.notes[0]), width="content")
        page.settings.button("Use it", adopt)
