"""A series: will a population that drifts upwards still fall to a dangerous low?"""

from functools import partial

import numpy as np

from core import Table, Window
from core.exports import Query
from core.models import Formula, Model, Problem, Series
from pages.ui.controls.columns import numeric_columns, pick_column
from pages.ui.controls.priors import Priors
from pages.ui.controls.series import ROW, likely_times, numbered, pick_horizon
from pages.ui.exhibits import forecast, series
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, prepared
from pages.ui.panels.forecast import fit_outlook
from pages.ui.run import show_page
from pages.ui.scales import tidy
from pages.ui.tabs.series import CROSSING, FILLED
from pages.ui.text import Words, bold, capital, short

STARTS = {"drift": (0.0, 15.0), "sigma": (13.0, 1.0)}
FEWEST_USED = 4


def respond(page: Page) -> Answer:
    settings, source = page.settings, page.source
    column, time = own_columns(page, source.table) if source.own else ("adult_females", "year")
    source = numbered(page, source) if time == ROW else source
    table = source.table
    settings.change(lambda work: work.about(column))
    family = "normal" if (table.numbers(column) <= 0).any() else "lognormal"
    problem = prepared(page, source, Model(Formula(column, series=Series(time, walk=True)), family))
    assert problem.series
    unit, values = problem.series.clock.unit, problem.outcome.lower[problem.series.order]
    words = Words(f"'{column}'" if source.own else "adult females", unit, f"{unit}s")
    priors = Priors(page, problem, words, {} if source.own else STARTS).draw()
    with page.case:
        low, high = values.min(), values.max()
        least = low / 20 if family == "lognormal" else 2 * low - high - 1
        start = tidy(low / 2 + least / 2, 2) if source.own else 20
        limits = (1e-30 if family == "lognormal" else -1e30, 1e30)
        step = None if source.own else 1
        floor = settings.slider(
            "A dangerous low", "ask.floor", start, least, high, step, limits=limits, width=250
        )
    with page.controls:
        horizon = pick_horizon(page, problem, min(50, 2 * len(values)))
    with page.case:
        window = years(page, table, problem)

    called = words.outcome if source.own else "Yellowstone's grizzly bears"
    question = f"Will {called} fall to {short(floor)} within {horizon} {unit}{'s' * (horizon > 1)}?"
    outlook = fit_outlook(priors, question, source, horizon, window)
    fit, plug_in = outlook.fit, forecast.fitted_series(outlook.fit).plug_in(outlook.rows)
    risks = [
        forecast.chance(f.chance_of_falling_to(floor, slice(-1, None))[0])
        for f in (outlook.future, plug_in)
    ]
    sentence = (
        f"The chance of {short(floor)} or {'less' if source.own else 'fewer adult females'} at "
        f"some time by {outlook.time(-1)} is {bold(risks[0])}. The plug-in, which takes the "
        f"estimated growth for the truth, says {bold(risks[1])}."
    )
    lines, log = {"A dangerous low": floor}, family == "lognormal"
    exhibit = partial(forecast.answer, outlook, sentence, lines, plug_in=True, log=log)
    used = Window(window.first, window.last, time).of(table).numbers(column)
    truth = used[~fit.problem.outcome.seen]
    return Answer(
        priors,
        fit,
        exhibit,
        predict={CROSSING: lambda: [forecast.crossing(outlook, floor, falling=True, plug_in=True)]},
        posterior={"Growth": lambda: [series.drift(fit)]},
        missing={FILLED: lambda: [series.blanks(fit, truth)]},
        query=Query(outlook.rows, fit.level, floor=floor),
        outlook=outlook,
    )


def years(page: Page, table: Table, problem: Problem) -> Window:
    """Where times are not whole years, the sliders count the values instead."""
    assert problem.series
    settings, clock = page.settings, problem.series.clock
    times = table.numbers(clock.column)[problem.series.order]
    named = clock.unit == "year" and not clock.dated
    places = times if named else np.arange(1, len(times) + 1)
    first, last = int(places[0]), int(places[-1])
    unit = "year" if named else "value"
    least = int(places[min(FEWEST_USED, len(places)) - 1])
    end = settings.count(f"Last {unit} used", "data.to", last, least, last, width=250)
    most = max(min((last - first) // 2, 30), 1)
    count = settings.count(f"{capital(unit)}s to hide", "data.hide", 0, 0, most, width=250)
    hidden = None
    if count and last - first > 1:
        middle = (first + last - most) // 2 + 1
        start = settings.count("Starting with", "data.from", middle, first + 1, last - 1, width=250)
        # The first value and the last stay, so that each blank has a value on both sides.
        inside = times[(places >= start) & (places < min(start + count, end))]
        if len(inside):
            hidden = problem.model.formula.outcome, float(inside[0]), float(inside[-1])
    return Window(float(times[0]), float(times[places <= end][-1]), clock.column, hidden)


def own_columns(page: Page, table: Table) -> tuple[str, str]:
    with page.pickers:
        time = page.settings.choice("Time", "time", likely_times(page, table), None, "list", 200)
        counts = [
            n for n in numeric_columns(page, table, [time]) if table.frame[n].dtype.kind != "M"
        ]
        column = pick_column(page, table, "Population", "outcome", counts)
    if time == ROW:
        page.notices.caption("No column gives the time, so the rows are taken in their order.")
    page.notes.caption("For seasons, noise or predictors, use the same file on Your data.")
    table.require_settled([column, time])
    return column, time


show_page("grizzly_bears", "Will the population fall to a dangerous low?", respond)
