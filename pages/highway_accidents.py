"""Regression: the accident rate of a road that is described with sliders."""

from functools import partial

from core.lessons import true_coverage_of_plug_in
from core.models import Formula, Model, main_effects
from pages.ui.controls.case import describe_case
from pages.ui.controls.columns import numeric_columns, pick_column, suggested
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import own_event
from pages.ui.exhibits.prediction import answer, headline
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, textbook_problem
from pages.ui.run import show_page
from pages.ui.text import Words, bold, percent

ROAD = {"daily_traffic": 20, "truck_percent": 9, "access_points_per_mile": 12, "speed_limit": 55}


def respond(page: Page) -> Answer:
    source, table, outcome = page.source, page.source.table, "accident_rate"
    words = Words("accidents per million vehicle miles", "road", "roads")
    question = "How many accidents will a new stretch of road have?"
    if source.own:
        with page.pickers:
            guesses = [outcome, *numeric_columns(page, table)]
            outcome = pick_column(page, table, "Outcome", "outcome", guesses)
        words, question = Words(f"'{outcome}'"), f"What will '{outcome}' be for a new row?"
    event = own_event(page, table, outcome)
    others = [name for name in table.frame.columns if name not in (outcome, event.get("event"))]
    first = [name for name in ROAD if name in others]
    first = first or [name for name in suggested(page, table).predictors if name in others][:4]
    with page.pickers if source.own else page.toolbar:
        predictors = page.settings.several(
            "Predictors",
            "predictors" if source.own else "road",
            others,
            first,
            placeholder="Choose predictors",
            label_visibility="visible" if source.own else "collapsed",
        )

    model = Model(Formula(outcome, main_effects(predictors)), **event)
    problem = textbook_problem(page, source, model)
    priors = Priors(page, problem, words, {} if source.own else {"Intercept": (4, 1)}).draw()
    with page.case:
        road = describe_case(page, problem, starts={} if source.own else ROAD)

    fit = fit_model(priors, question, source, road)
    sentence = headline(fit)
    if not source.own:
        sentence = (
            f"This road should have {bold(fit.centre(fit.future))} {words.outcome}; "
            f"{fit.range(fit.future)}."
        )
    if covered := true_coverage_of_plug_in(fit.posterior, road, fit.level):
        sentence += f" The plug-in interval really covers {bold(percent(covered, 1))}."
    return Answer(priors, fit, partial(answer, fit, sentence))


show_page("highway_accidents", "What will a new row's value be?", respond)
