"""A straight line: book 7's length from the six before it, and a year that is hidden."""

from functools import partial

from core import InputError, Window
from core.models import Formula, Model, main_effects
from pages.ui.controls.columns import numeric_columns, pick_column
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import own_event
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, textbook_problem
from pages.ui.run import show_page
from pages.ui.tabs.line import LineLessons
from pages.ui.text import Words, bold

EDITIONS = {"uk_pages": "UK pages", "us_pages": "US pages"}


def respond(page: Page) -> Answer:
    source, table, x, event = page.source, page.source.table, "year", {}
    if source.own:
        with page.pickers:
            guesses = [*EDITIONS, *numeric_columns(page, table)]
            y = pick_column(page, table, "Outcome", "outcome", guesses)
            event = own_event(page, table, y)
            guesses = [x, *numeric_columns(page, table, [y, event.get("event")])]
            x = pick_column(page, table, "Predictor", "predictor", guesses)
        words, question = Words(f"'{y}'"), f"What is '{y}' in the last row, given those before?"
    else:
        with page.toolbar:
            y = page.settings.choice("Edition", "edition", EDITIONS)
        words = Words(EDITIONS[y], "book", "books")
        question = "How long will the seventh Harry Potter book be?"
    if x == y or len(table) < 2:
        raise InputError("A line needs two different columns, and at least two rows.")
    table.require_settled([x, y])
    table.numbers(x)

    problem = textbook_problem(page, source, Model(Formula(y, main_effects([x])), **event))
    starts = {} if source.own else {"Intercept": (400, 1)}
    priors = Priors(page, problem, words, starts, ["sigma"]).draw()
    last = table.frame[[x]].iloc[-1:].reset_index(drop=True)
    fit = fit_model(priors, question, source, last, Window(1, len(table) - 1))

    expected, real = bold(fit.centre(fit.future)), table.numbers(y)[-1]
    lead = f"From books 1 to 6, book 7 should have {expected} {words.outcome}"
    if source.own:
        lead = f"From the rows before it, {words.outcome} in the last should be {expected}"
    sentence, marks = f"{lead}; {fit.range(fit.future)}.", {}
    if problem.outcome.seen[-1]:
        marks = {f"Real: {fit.value(y, real)}": real}
        sentence += f" It really {'is' if source.own else 'has'} {bold(fit.value(y, real))}."
    lessons = LineLessons(page, fit, marks)
    exhibit = partial(answer, fit, sentence, marks)
    return Answer(priors, fit, exhibit, lessons.predict, lessons.posterior, lessons.missing)


show_page("harry_potter", "What will the last row's value be?", respond)
