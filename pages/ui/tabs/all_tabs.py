"""What lies under the answer: the same tabs on every page, computed only when open."""

from collections.abc import Callable

import streamlit as st

from core import Table
from core.models.where import filtered

from ..controls.priors import Priors
from ..exhibits import groups, maths, parameters
from ..exhibits.series import steps as series_steps
from ..page import Page
from ..panels.answer import Answer
from ..panels.show import Exhibits, View, Views, one_of, say, show
from ..study import Study
from . import series
from .check import check_views
from .data import data_view
from .missing import missing_views
from .predict import predict_views

CHECK = "Check"


def tabs(page: Page, answer: Answer) -> dict[str, View]:
    priors, study = answer.priors, answer.study

    def views(key: str, own: Views, shared: Callable[[], Views]) -> View:
        return lambda: one_of(page, key, {**own, **shared(), **own})

    found = {
        "Predict": views("predict", answer.predict, lambda: predict_views(page, answer)),
        "Prior and posterior": views(
            "posterior", answer.posterior, lambda: _posterior_views(priors, study)
        ),
        "Missing values": views(
            "missing", answer.missing, lambda: missing_views(page, study, not answer.missing)
        ),
        CHECK: views("check", {}, lambda: check_views(priors, study)),
        "Data": lambda: data_view(page, study.source, _rows_in_use(study)),
        "The maths": lambda: _maths(study),
    }
    if not answer.outlook:
        return found
    return found | {
        "Predict": views("predict", answer.predict, lambda: series.predict_views(page, answer)),
        "Prior and posterior": views(
            "posterior", answer.posterior, lambda: series.posterior_views(answer)
        ),
        "Missing values": views(
            "missing", answer.missing, lambda: series.missing_views(page, answer)
        ),
        CHECK: lambda: series.backtest(answer),
    }


def _rows_in_use(study: Study) -> Table:
    if study.analysis.window:
        return study.problem.table
    return filtered(study.source.table, study.analysis.model.where)[0]


def _posterior_views(priors: Priors, study: Study) -> Views:
    def parameter() -> str:
        names = parameters.worth_showing(study)
        if len(names) == 1:
            return names[0]
        return priors.page.settings.choice("Parameter", "parameter", names, kind="list", width=300)

    def one_at_a_time() -> Exhibits | None:
        name = parameter()
        opinion = priors.opinions.get(name) if priors.adjustable else None
        if not opinion or priors.beside_chart(opinion):
            return [parameters.prior_and_posterior(study, name)]
        chart, sliders = st.columns([2.15, 1], gap="medium")
        with sliders:
            priors.sliders(opinion)
        with chart:
            show(parameters.prior_and_posterior(study, name))
        return None

    views = _group_views(priors.page, study) | {
        "Each parameter": one_at_a_time,
        "Table": lambda: [parameters.summary(study)],
    }
    if not (priors.reference or study.future.labels):
        views["What the prior predicts"] = lambda: [parameters.prior_predictive(study)]
    if not study.posterior.exact:
        views["The sampler's draws"] = lambda: [parameters.traces(study, parameter())]
    return views


def _group_views(page: Page, study: Study) -> dict[str, View]:
    names = list(dict.fromkeys(term.grouping.name for term in study.problem.groupings))

    def grouping() -> str:
        with page.settings.drawn_if(len(names) > 1):
            return page.settings.choice("Of", "grouping", names, kind="list", width=300)

    def each() -> Exhibits:
        return [groups.each_group(study, name := grouping()), groups.effects(study, name)]

    def between() -> Exhibits:
        return [groups.share_between(study, grouping())]

    if names and not study.posterior.ordered:  # labels without an order have no average
        return {"Each group": lambda: [groups.effects(study, grouping())]}
    return {"Each group": each, "Between groups": between} if names else {}


def _maths(study: Study) -> None:
    for sentence, formula in (series_steps if study.problem.series else maths.steps)(study):
        say(sentence)
        st.latex(formula)
