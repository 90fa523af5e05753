"""Proportions: how many of the next people say yes, under a binomial with a beta prior."""

from dataclasses import replace

import pandas as pd

from core.analysis import Window
from core.models.formula import Formula
from core.models.model import Model
from pages.ui.charts.base import ANSWER_HEIGHT, PLUG_IN
from pages.ui.charts.distribution import Layer
from pages.ui.exhibits.parameters import prior_and_posterior
from pages.ui.page import Page, open_page
from pages.ui.panels.answer import Answer, fit_study, textbook_problem
from pages.ui.panels.columns import pick_column, pick_optional
from pages.ui.panels.present import present
from pages.ui.panels.priors import Priors
from pages.ui.panels.roles import guess_successes, pick_success
from pages.ui.panels.upload import choose_source
from pages.ui.study import Exhibit
from pages.ui.text import Words, bold, percent

with open_page("opinion_poll", "How many of the next people will say yes?") as page:
    settings, source = page.settings, choose_source(page, {"poll": "Chile, 1988"})
    table, window = source.table, None
    model = Model(Formula("in_favour"), "binomial", trials="decided")
    with page.pickers if source.own else page.toolbar:
        if source.own:
            yes, asked = guess_successes(page, table)
            yes = pick_column(page, table, "Answers, or number saying yes", "yes", [yes])
            trials = pick_optional(page, table, "Number asked, if counted", "asked", [asked])
            success = None if trials else pick_success(page, table, yes)
            model = Model(Formula(yes), "binomial", trials=trials, success=success)
        else:
            regions = dict(enumerate(["All regions", *table.frame["region"]]))
            if region := settings.choice("Region", "region", regions):
                window = Window(region, region)

    problem = textbook_problem(page, source, model)
    words = Words(
        "people saying yes",
        "poll" if model.trials else "person",
        "polls" if model.trials else "people",
        "people",
    )

    @present(page)
    def respond(page: Page) -> Answer:
        priors = Priors(page, problem, words, {"probability": (50, 2)}).draw()
        with page.controls:
            people = int(
                page.settings.slider(
                    "People still to ask",
                    "m",
                    100,
                    1,
                    1000,
                    1,
                    limits=(1, 1e7 if model.trials else 1e4),
                )
            )

        question = f"How many of the next {people:,} people will say yes?"
        case = pd.DataFrame({model.trials: [people]}) if model.trials else None
        study = fit_study(priors, question, source, case, window)
        future, plug_in = study.future, study.posterior.plug_in(study.case)
        if not model.trials:
            future, plug_in = future.total(people), plug_in.total(people)
        everyone = study.posterior.parameter("probability").sf(0.5)[0]
        sentence = (
            f"{bold(study.centre(future))} are expected to say yes; {study.range(future)}. The "
            f"chance of a majority is {bold(percent(future.sf(people / 2)[0]))} among them, and "
            f"{bold(percent(everyone))} in the whole population."
        )
        layers = [Layer("Bayesian", future), Layer("Plug-in", plug_in, PLUG_IN)]
        title = f"People saying yes, of {people:,}"
        chart = study.chart(
            "answer", layers, title, marks={"A majority": people // 2 + 0.5}, height=ANSWER_HEIGHT
        )

        def population() -> list[Exhibit]:
            exhibit = prior_and_posterior(study, "probability", {"Half": 0.5})
            lead = (
                "The chance that more than half of everyone would say yes is "
                f"{bold(percent(everyone))}."
            )
            return [replace(exhibit, sentence=f"{lead} {exhibit.sentence}")]

        return Answer(
            priors, study, Exhibit(sentence, chart), predict={"The whole population": population}
        )
