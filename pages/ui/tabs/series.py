"""The views of a series, which take the place of those for independent rows."""

import numpy as np

from core import Subset, checks, forecast_each
from core.exports import prediction_table, series_names

from ..exhibits import forecast, parameters, series
from ..fit import Exhibit
from ..page import Page
from ..panels.answer import Answer
from ..panels.files import offer_table
from ..panels.show import Exhibits, View, Views, say, show
from ..scales import snap, step_for
from ..state.settings import UNLIMITED
from ..text import counted
from .filling import filling_view, has_blanks

WHOLE_PATH, CROSSING, FILLED = "The whole path", "Crossing a line", "Each blank"
SIDES = {"rise": "Rises to", "fall": "Falls to"}


def predict_views(page: Page, answer: Answer) -> Views:
    outlook, settings, fit = answer.outlook, page.settings, answer.fit
    assert outlook and answer.query
    query = answer.query

    def whole_path() -> Exhibits:
        return [
            forecast.whole_path(outlook, settings.choice("Summary", "path", forecast.SUMMARIES))
        ]

    def crossing() -> Exhibits:
        values = forecast.seen(fit, 200)[1]
        low, high = np.nanmin(values), np.nanmax(values)
        room = high - low or 1
        step = max(1, round(step_for(3 * room))) if outlook.future.discrete else step_for(3 * room)
        with settings.row(vertical_alignment="center", gap="medium"):
            falling = settings.choice("Direction", "ask.side", SIDES) == "fall"
            start, least = low if falling else high + room / 10, low - room
            ends = max(least, 0) if low >= 0 else least, high + room
            height = settings.slider(
                "The line", "ask.line", snap(start, step), *ends, step, limits=UNLIMITED, width=420
            )
        return [forecast.crossing(outlook, height, falling)]

    def each_period() -> None:
        shape = len(query.rows), len(query.rows.frame.columns) + 6
        offer_table(
            "the forecast", lambda: prediction_table(fit.posterior, query), shape, key="tab"
        )
        show(forecast.table(outlook))

    def every_series() -> None:
        by = getattr(fit.analysis.window, "column", "")
        count = len(series_names(fit.source.table, by, fit.analysis.model.where))
        say(
            f"The download holds {counted(count, 'series', 'series')}, each fitted by itself with "
            f"these priors, and forecast for {forecast.periods(fit, len(query.rows))}."
        )
        offer_every_series(answer, "tab")

    views: dict[str, View] = {
        WHOLE_PATH: whole_path,
        CROSSING: crossing,
        "Each period": each_period,
    }
    return views | ({"Every series": every_series} if is_one_of_several(answer) else {})


def is_one_of_several(answer: Answer) -> bool:
    return bool(answer.outlook) and isinstance(answer.fit.analysis.window, Subset)


def offer_every_series(answer: Answer, key: str) -> None:
    fit, outlook = answer.fit, answer.outlook
    table, subset = fit.source.table, fit.analysis.window
    assert outlook and isinstance(subset, Subset)
    asked = fit.analysis, subset.column, len(outlook.rows), fit.level, outlook.given
    shape = table.frame[subset.column].nunique() * len(outlook.rows), 20
    offer_table("every series", lambda: forecast_each(table, *asked), shape, key=key)


def posterior_views(answer: Answer) -> Views:
    fit, views = answer.fit, dict[str, View]()
    if not forecast.fitted_series(fit).term.walk:
        views["Trend, seasons and noise"] = lambda: [series.parts(fit)]
        views["What it has"] = lambda: [series.findings(fit)]
    return views | {"Table": lambda: [parameters.summary(fit)]}


def missing_views(page: Page, answer: Answer) -> Views:
    fit = answer.fit
    views: dict[str, View] = {FILLED: lambda: [series.blanks(fit)]}
    return views | ({"Filled tables": lambda: filling_view(page, fit)} if has_blanks(fit) else {})


def backtest(answer: Answer) -> list[Exhibit]:
    fit = answer.fit
    assert answer.outlook
    horizon = len(answer.outlook.rows)
    found = fit.memory.recall(
        "backtest",
        (fit.key, horizon, fit.level),
        lambda: checks.backtest_series(fit.posterior, horizon, fit.level),
    )
    return [series.backtest(fit, found), series.by_horizon(fit, found)]
