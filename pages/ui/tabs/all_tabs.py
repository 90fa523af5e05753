"""What lies under the answer: the same tabs on every page, computed only when open."""

from collections.abc import Callable

import streamlit as st

from core import Table
from core.models import filtered

from ..controls.priors import Priors
from ..exhibits import groups, maths, parameters
from ..exhibits.series import steps as series_steps
from ..fit import Fit
from ..page import Page
from ..panels.answer import Answer
from ..panels.show import Exhibits, View, Views, one_of, say, show
from . import series
from .check import check_views
from .data import data_view
from .missing import missing_views
from .predict import predict_views

CHECK = "Check"


def tabs(page: Page, answer: Answer) -> dict[str, View]:
    priors, fit = answer.priors, answer.fit

    def views(key: str, own: Views, shared: Callable[[], Views]) -> View:
        return lambda: one_of(page, key, {**own, **shared(), **own})

    found = {
        "Predict": views("predict", answer.predict, lambda: predict_views(page, answer)),
        "Prior and posterior": views(
            "posterior", answer.posterior, lambda: _posterior_views(priors, fit)
        ),
        "Missing values": views(
            "missing", answer.missing, lambda: missing_views(page, fit, not answer.missing)
        ),
        CHECK: views("check", {}, lambda: check_views(priors, fit)),
        "Data": lambda: data_view(page, fit.source, _rows_in_use(fit)),
        "The maths": lambda: _maths(fit),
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


def _rows_in_use(fit: Fit) -> Table:
    if fit.analysis.window:
        return fit.problem.table
    return filtered(fit.source.table, fit.analysis.model.where)[0]


def _posterior_views(priors: Priors, fit: Fit) -> Views:
    def parameter() -> str:
        names = parameters.worth_showing(fit)
        if len(names) == 1:
            return names[0]
        return priors.page.settings.choice("Parameter", "parameter", names, kind="list", width=300)

    def one_at_a_time() -> Exhibits | None:
        name = parameter()
        elicitation = None if priors.page.work.as_saved else priors.elicitations.get(name)
        if not elicitation or priors.beside_chart(elicitation):
            return [parameters.prior_and_posterior(fit, name)]
        chart, sliders = st.columns([2.15, 1], gap="medium")
        with sliders:
            priors.sliders(elicitation)
        with chart:
            show(parameters.prior_and_posterior(fit, name))
        return None

    views = _group_views(priors.page, fit) | {
        "Each parameter": one_at_a_time,
        "Table": lambda: [parameters.summary(fit)],
    }
    if not (priors.reference or fit.future.labels):
        views["What the prior predicts"] = lambda: [parameters.prior_predictive(fit)]
    if not fit.posterior.exact:
        views["The sampler's draws"] = lambda: [parameters.traces(fit, parameter())]
    return views


def _group_views(page: Page, fit: Fit) -> dict[str, View]:
    names = list(dict.fromkeys(term.grouping.name for term in fit.problem.groupings))

    def grouping() -> str:
        with page.settings.drawn_if(len(names) > 1):
            return page.settings.choice("Of", "grouping", names, kind="list", width=300)

    def each() -> Exhibits:
        return [groups.each_group(fit, name := grouping()), groups.effects(fit, name)]

    def between() -> Exhibits:
        return [groups.share_between(fit, grouping())]

    if names and not fit.posterior.ordered:  # labels without an order have no average
        return {"Each group": lambda: [groups.effects(fit, grouping())]}
    return {"Each group": each, "Between groups": between} if names else {}


def _maths(fit: Fit) -> None:
    for sentence, formula in (series_steps if fit.problem.series else maths.steps)(fit):
        say(sentence)
        st.latex(formula)
