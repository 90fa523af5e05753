"""One measurement: the next household's spending, as normal or log-normal."""

from functools import partial

from core import Window
from core.models import Formula, Model
from pages.ui.controls.columns import numeric_columns, pick_column
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import own_event
from pages.ui.exhibits import prediction
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, textbook_problem
from pages.ui.run import show_page
from pages.ui.tabs.predict import TWO
from pages.ui.text import Words, bold, counted

# The column, what it is in words, and a weak guess at it.
SPENDING = {
    "food_expenditure": ("food", "food spending", 20),
    "food_engel": ("food_expenditure", "food spending in francs a year", 500),
}


def respond(page: Page) -> Answer:
    source, table = page.source, page.source.table
    if source.own:
        with page.pickers:
            guesses = ["food", *numeric_columns(page, table)]
            column = pick_column(page, table, "Values", "values", guesses)
        words, starts = Words(f"'{column}'"), {}
        question = f"What will the next value of '{column}' be?"
    else:
        column, spending, guess = SPENDING[source.name]
        words, starts = Words(spending, "household", "households"), {"Intercept": (guess, 1)}
        question = "How much will the next household spend on food?"

    model = Model(Formula(column), **own_event(page, table, column))
    problem = textbook_problem(page, source, model, ["lognormal"])
    priors = Priors(page, problem, words, starts, featured=["sigma"]).draw()
    with page.controls:
        label = f"{words.rows.capitalize()} seen so far"
        seen = page.settings.count(label, "data.seen", len(table), 1, len(table))

    fit = fit_model(priors, question, source, window=Window(1, seen))
    kind = "median" if fit.typical == "median" else "expected"
    what = "value" if source.own else "spending"
    sentence = (
        f"After {counted(seen, words.row, words.rows)}, the {kind} {what} "
        f"for the next is {bold(fit.centre(fit.future))}; {fit.range(fit.future)}."
    )
    views = {TWO: lambda: [prediction.difference(fit)]}
    return Answer(priors, fit, partial(prediction.answer, fit, sentence), predict=views)


show_page("food_expenditure", "What will the next value be?", respond)
