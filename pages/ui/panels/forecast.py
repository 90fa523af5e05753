"""From a page's series to its forecast, and the answer that any series opens on."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from core import Subset, Window
from core.exports import Query
from core.models import Model

from ..controls.priors import Priors
from ..controls.series import pick_given, pick_horizon, pick_subset
from ..exhibits import forecast
from ..exhibits.forecast import Outlook, fitted_series
from ..page import Page
from ..state.source import Source
from ..stories import worded
from ..text import Words
from .answer import Answer, fit_model, prepared


def fit_outlook(
    priors: Priors,
    question: str,
    source: Source,
    horizon: int,
    window: Window | Subset | None = None,
    given: Mapping[str, Any] | None = None,
) -> Outlook:
    fit = fit_model(priors, question, source, None, window)
    series, key = fitted_series(fit), (fit.data_key, horizon, repr(given))
    rows = fit.memory.recall("future rows", key, lambda: series.future_rows(horizon, given))
    return Outlook(replace(fit, case=rows.frame[:1]), rows, given or {})


def forecast_answer(page: Page, source: Source, model: Model) -> Answer:
    saved, outcome = page.work.as_saved, worded(page.data, f"'{model.formula.outcome}'")
    with page.toolbar:
        window = saved.window if saved else pick_subset(page, source.table, model)
    problem = prepared(page, source, model, window)
    priors = Priors(page, problem, Words(outcome)).draw()
    with page.controls:
        horizon = pick_horizon(page, problem)
    with page.case:
        given = pick_given(page, problem)
    named = f" for {window.label}" if isinstance(window, Subset) else ""
    outlook = fit_outlook(
        priors, f"What will {outcome} be next{named}?", source, horizon, window, given
    )
    fit, exhibit = outlook.fit, partial(forecast.answer, outlook, outlook.headline())
    return Answer(priors, fit, exhibit, query=Query(outlook.rows, fit.level), outlook=outlook)
