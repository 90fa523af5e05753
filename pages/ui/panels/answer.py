"""From the page's choices to its fitted study, and the answer that it opens on."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from core.analysis import Analysis, Window
from core.checks.misfit import quick_misfit
from core.checks.wording import family_text
from core.fitting import solve
from core.lessons.cases import unlike_the_data
from core.models.families import FAMILIES
from core.models.model import Model
from core.models.problem import Problem, prepare

from ..page import Page
from ..source import Source
from ..study import Exhibit, Study
from ..text import markdown, span
from .knowledge import informed
from .priors import Priors
from .show import draw, notes, say

FAMILY = "model.family"


def scope_of(source: Source, outcome: str) -> tuple[str, str]:
    """A corrected file keeps the settings of the one that it replaces."""
    return "own" if source.own else source.name, outcome


def textbook_problem(
    page: Page, source: Source, model: Model, others: Sequence[str] = ()
) -> Problem:
    """In the page's own family, or in another that the user has picked or adopted."""
    settings, scope = page.settings, scope_of(source, model.formula.outcome)
    if settings.scope not in (None, scope):
        prepared(page, source, model)  # bad data must fail before any setting is put away
    settings.enter(scope)
    adopted = settings.option(FAMILY, list(FAMILIES), model.family)
    offered = {name: FAMILIES[name].label for name in (model.family, *others, adopted)}
    if len(offered) > 1:
        with page.toolbar:
            settings.choice("Family", FAMILY, offered, model.family)
    return prepared(page, source, informed(page, source.table, replace(model, family=adopted)))


def prepared(page: Page, source: Source, model: Model, window: Window | None = None) -> Problem:
    table = source.table
    slot, key = "window" if window else "problem", (table.digest, model, window)
    return page.memory.recall(
        slot, key, lambda: prepare(window.of(table) if window else table, model)
    )


def level_slider(page: Page) -> float:
    with page.controls:
        label = "Probability in the interval (%)"
        return page.settings.slider(label, "level", 95, 50, 99, 1.0, limits=(1, 99.99)) / 100


def fit_study(
    priors: Priors,
    question: str,
    source: Source,
    case: pd.DataFrame | None = None,
    window: Window | None = None,
) -> Study:
    """The prior's dials follow all the data, so that they hold still as a window moves."""
    page, level = priors.page, level_slider(priors.page)
    page.rescue.pop("level", None)
    page.ask(question)
    analysis = Analysis(priors.problem.model, priors.prior, window)
    problem = prepared(page, source, analysis.model, window)
    key = source.table.digest, repr(analysis)
    posterior = page.memory.recall("posterior", key, lambda: solve(problem, analysis.prior))
    case = pd.DataFrame(index=[0]) if case is None else case
    return Study(
        question, source, analysis, posterior, case, level, priors.words, page.axes, page.memory
    )


def show_answer(page: Page, exhibit: Exhibit) -> None:
    assert exhibit.figure
    with page.headline:
        say(exhibit.sentence)
    with page.chart:
        draw(exhibit.figure, exhibit.sentence)


def show_notices(page: Page, study: Study) -> None:
    """Last of all, so that the headline waits for no check."""
    with page.notices:
        key = study.data_key, study.case_key
        if why := study.memory.recall(
            "unlike", key, lambda: unlike_the_data(study.posterior, study.case)
        ):
            row = study.words.row
            say(
                f"⚠ This {row} is unlike any in the data: {why}. The prediction is an "
                "extrapolation."
            )
        _misfit(page, study)
    with page.notes:
        notes(study.future.notes.values())
        notes(study.memory.recall("notes", study.data_key, lambda: study.posterior.notes))


def _misfit(page: Page, study: Study) -> None:
    misfit = study.memory.recall("misfit", study.data_key, lambda: quick_misfit(study.problem))
    if not (better := misfit.better):
        return

    def rival() -> str:
        future = solve(prepare(study.problem.table, better)).predict(study.case)
        (lower,), (upper,) = future.interval(study.level)
        return span(lower, upper, future.discrete)

    label = family_text(FAMILIES[better.family])
    interval = study.memory.recall("rival", (study.data_key, study.case_key, study.level), rival)
    with st.container(horizontal=True, vertical_alignment="center", key="misfit"):
        sentence = f"⚠ The {label} family fits these data clearly better, and gives {interval}."
        st.markdown(markdown(sentence), help=markdown(misfit.verdict), width="content")
        st.button("Use it", on_click=adopt, args=(page, better.family))


def adopt(page: Page, family: str) -> None:
    page.settings.set({FAMILY: family})
