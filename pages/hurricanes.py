"""Counts: next season's storms, under a Poisson with a gamma prior."""

import math
from functools import partial

import pandas as pd

from core import Window
from core.exports import Query
from core.lessons import seen_range, typical_value
from core.models import Formula, Model, Problem, Series
from pages.ui.controls.columns import count_columns, pick_column, pick_optional
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import refuse_censored_counts
from pages.ui.controls.series import pick_given, pick_horizon
from pages.ui.exhibits import forecast
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, prepared, textbook_problem
from pages.ui.panels.forecast import fit_outlook
from pages.ui.run import show_page
from pages.ui.text import Words, bold, percent, short

SERIES = {
    "named_storms": "Storms",
    "hurricanes": "Hurricanes",
    "major_hurricanes": "Major hurricanes",
}
RATES = {"fixed": "One rate", "drifting": "A drifting rate"}
EXPECTED = {"named_storms": 12, "hurricanes": 6, "major_hurricanes": 3}
CUT_OFFS = {"named_storms": 15, "hurricanes": 8, "major_hurricanes": 4}


def respond(page: Page) -> Answer:
    settings, source = page.settings, page.source
    table, exposure = source.table, None
    order: str | None = "year"
    if source.own:
        with page.pickers:
            column = pick_column(
                page, table, "Counts", "counts", [*SERIES, *count_columns(page, table)]
            )
            exposure = pick_optional(page, table, "Exposure (time or area)", "exposure")
            dated = "year" in table.frame and table.frame["year"].dtype.kind in "iu"
            order = pick_optional(page, table, "Years, for a window", "years", ["year"] * dated)
        refuse_censored_counts(page, table, column)
        words, question = Words(f"'{column}'"), f"What will the next count of '{column}' be?"
    else:
        with page.toolbar:
            column = settings.choice("Series", "series", SERIES)
        words = Words(SERIES[column].lower(), "season", "seasons")
        question = f"How many Atlantic {words.outcome} will next season bring?"

    with page.toolbar:
        drifts = order and settings.choice("Model", "rate", RATES) == "drifting"
    if order and drifts:
        settings.change(lambda work: work.about(column))
        formula = Formula(column, series=Series(order))
        return drifting(page, Model(formula, "poisson", exposure=exposure), words, question)
    problem = textbook_problem(page, source, Model(Formula(column), "poisson", exposure=exposure))
    starts = {} if source.own else {"rate": (EXPECTED[column], 3)}
    priors = Priors(page, problem, words, starts).draw()
    with page.controls:
        cut_off = pick_cut_off(page, problem)
        case = pd.DataFrame(index=[0])
        if exposure:
            usual, high = typical_value(problem, exposure), seen_range(problem, exposure)[1]
            case[exposure] = settings.slider(
                "Exposure to predict for", "case.exposure", usual, 0, 2 * high, limits=(1e-30, 1e30)
            )
        window = years(page, problem, order) if order else None

    fit = fit_model(priors, question, source, case, window)
    future, expected = fit.future, bold(fit.centre(fit.future))
    lead = f"{expected} {words.outcome} are expected next season"
    if source.own:
        lead = f"The next count of {words.outcome} is expected to be {expected}"
    sentence = (
        f"{lead}; {fit.range(future)}. The chance of more than {short(cut_off)} is "
        f"{bold(percent(future.sf(cut_off)[0]))}."
    )
    marks = {f"More than {short(cut_off)}": math.floor(cut_off) + 0.5}
    return Answer(priors, fit, partial(answer, fit, sentence, marks), cut_off=cut_off)


def pick_cut_off(page: Page, problem: Problem) -> float:
    column = problem.model.formula.outcome
    start = round(typical_value(problem, column)) if page.source.own else CUT_OFFS[column]
    most = seen_range(problem, column)[1] + 5
    return page.settings.slider(
        "Cut-off", "ask.cutoff", start, 0, most, 1, limits=(0, 1e15), width=420
    )


def drifting(page: Page, model: Model, words: Words, question: str) -> Answer:
    """Every season counts, and the old ones count for less as the rate has moved on."""
    problem = prepared(page, page.source, model)
    priors = Priors(page, problem, words).draw()
    with page.controls:
        horizon = pick_horizon(page, problem)
    with page.case:
        cut_off, given = pick_cut_off(page, problem), pick_given(page, problem)
    outlook = fit_outlook(priors, question, page.source, horizon, given=given)
    fit, above = outlook.fit, bold(percent(outlook.future.sf(cut_off)[0]))
    lead = outlook.next_period("" if page.source.own else f" {words.outcome}")
    sentence = f"{lead} The chance of more than {short(cut_off)} is {above}."
    exhibit = partial(forecast.answer, outlook, sentence)
    query = Query(outlook.rows, fit.level, cut_off)
    return Answer(priors, fit, exhibit, query=query, outlook=outlook)


def years(page: Page, problem: Problem, column: str) -> Window:
    problem.table.require_settled([column])
    first, last = seen_range(problem, column)
    # The long record has shifted, so one rate suits only the recent seasons.
    starts = {"from": first if page.source.own else 1995, "to": last}
    step = None if first % 1 or last % 1 else 1
    ends = [
        page.settings.slider(f"Use the years {end}", f"data.{end}", year, first, last, step)
        for end, year in starts.items()
    ]
    return Window(min(ends), max(ends), column)


show_page("hurricanes", "What will the next count be?", respond)
