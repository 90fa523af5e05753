"""A straight line: book 7's length from the six before it, and a year that is hidden."""

import numpy as np

from core import InputError
from core.analysis import Window
from core.models.formula import Formula, main_effects
from core.models.model import Model
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page, open_page
from pages.ui.panels.answer import Answer, fit_study, textbook_problem
from pages.ui.panels.columns import numeric_columns, pick_column
from pages.ui.panels.line import LineLessons
from pages.ui.panels.present import present
from pages.ui.panels.priors import Priors
from pages.ui.panels.upload import choose_source
from pages.ui.text import Words, bold, short

EDITIONS = {"uk_pages": "UK pages", "us_pages": "US pages"}

with open_page("harry_potter", "What will the last row's value be?") as page:
    source = choose_source(page, {"harry_potter": "The seven books"})
    table, x = source.table, "year"
    with page.pickers if source.own else page.toolbar:
        if source.own:
            y = pick_column(
                page, table, "Outcome", "outcome", [*EDITIONS, *numeric_columns(page, table)]
            )
            x = pick_column(
                page, table, "Predictor", "predictor", [x, *numeric_columns(page, table, [y])]
            )
            words, question = Words(f"'{y}'"), f"What is '{y}' in the last row, given those before?"
        else:
            y = page.settings.choice("Edition", "edition", EDITIONS)
            words = Words(EDITIONS[y], "book", "books")
            question = "How long will the seventh Harry Potter book be?"
    if x == y or len(table) < 2:
        raise InputError("A line needs two different columns, and at least two rows.")
    table.numbers(x)

    problem = textbook_problem(page, source, Model(Formula(y, main_effects([x]))))

    @present(page)
    def respond(page: Page) -> Answer:
        priors = Priors(
            page, problem, words, {} if source.own else {"Intercept": (400, 1)}, ["sigma"]
        ).draw()
        last = table.frame[[x]].iloc[-1:].reset_index(drop=True)
        study = fit_study(priors, question, source, last, Window(1, len(table) - 1))

        real, future = table.numbers(y)[-1], study.future
        lead = (
            "From the rows before it, the last should have"
            if source.own
            else "From books 1 to 6, book 7 should have"
        )
        sentence = f"{lead} {bold(study.centre(future))} {words.outcome}; {study.range(future)}."
        marks = {} if np.isnan(real) else {f"Real: {short(real)}": real}
        sentence += f" It really has {bold(short(real))}." * bool(marks)
        lessons = LineLessons(page, study, marks)
        return Answer(
            priors,
            study,
            answer(study, sentence, marks),
            lessons.predict,
            lessons.posterior,
            lessons.missing,
        )
