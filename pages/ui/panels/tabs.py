"""What lies under the answer: the same tabs on every page, computed only when open."""

from collections.abc import Callable

import streamlit as st

from ..exhibits import maths, parameters
from ..page import Page, explained
from ..study import Study
from .answer import Answer, level_slider, show_answer
from .check import check_views
from .data import data_panel
from .downloads import downloads
from .missing import missing_views
from .notices import show_notices
from .predict import predict_views
from .priors import Priors
from .show import Views, one_of, say, show

# A link to a tab opens on it.
SCROLL_TO_TABS = """<script>setTimeout(() => document.querySelector('[data-testid="stTabs"]')
    ?.scrollIntoView({behavior: "smooth", block: "start"}), 700)</script>"""


def present(page: Page) -> Callable[[Callable[[Page], Answer]], None]:
    """Decorates the function from a page's sliders to its answer, and shows that answer.

    A preview calls the function again, with a page that draws nothing.
    """
    return lambda respond: _tabs(page, show_answer(page, respond))


def _tabs(page: Page, answer: Answer) -> None:
    priors, study = answer.priors, answer.study

    def views(key: str, own: Views, shared: Callable[[], Views]) -> Callable[[], None]:
        return lambda: one_of(page, key, {**own, **shared(), **own})

    panels = {
        "Predict": views(
            "predict", answer.predict, lambda: predict_views(page, study, answer.cut_off)
        ),
        "Prior and posterior": views(
            "posterior", answer.posterior, lambda: _posterior_views(priors, study)
        ),
        "Missing values": views(
            "missing", answer.missing, lambda: missing_views(page, study, not answer.missing)
        ),
        "Check": views("check", {}, lambda: check_views(priors, study)),
        "Data": lambda: data_panel(
            page, study.source, study.problem.table if study.analysis.window else None
        ),
        "The maths": lambda: _maths(study),
    }
    bound = page.settings.bind("tab", page.settings.option("tab", list(panels)))
    for tab, panel in zip(st.tabs(list(panels), **bound), panels.values(), strict=True):
        if tab.open:
            with tab, explained():
                panel()
    if page.settings.values.get("tab") and not page.last_good:
        st.html(SCROLL_TO_TABS, unsafe_allow_javascript=True)
    downloads(page, study, answer.exhibit)
    with explained(page.notices):
        show_notices(page, study)
    page.rescue = {"priors": priors.draw, "level": lambda: level_slider(page)}


def _posterior_views(priors: Priors, study: Study) -> Views:
    def parameter() -> str:
        names = parameters.worth_showing(study)
        if len(names) == 1:
            return names[0]
        return priors.page.settings.choice("Parameter", "parameter", names, kind="list", width=300)

    def one_at_a_time() -> None:
        name = parameter()
        opinion = None if priors.reference else priors.opinions.get(name)
        if opinion and not priors.beside_chart(opinion):
            chart, sliders = st.columns([2.15, 1], gap="medium")
            with sliders:
                priors.sliders(opinion)
        else:
            chart = st.container()
        with chart:
            show(parameters.prior_and_posterior(study, name))

    views = {"Each parameter": one_at_a_time, "Table": lambda: show(parameters.summary(study))}
    if not (priors.reference or study.future.labels):
        views["What the prior predicts"] = lambda: show(parameters.prior_predictive(study))
    if not study.posterior.exact:
        views["The sampler's draws"] = lambda: show(parameters.traces(study, parameter()))
    return views


def _maths(study: Study) -> None:
    for sentence, formula in maths.steps(study):
        say(sentence)
        st.latex(formula)
