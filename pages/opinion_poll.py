"""Proportions: how many of the next people say yes, under a binomial with a beta prior."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core import Table, Window
from core.exports import Query, spelled
from core.models import Formula, Model, Problem
from pages.ui.charts.base import ANSWER_HEIGHT, PLUG_IN
from pages.ui.charts.distribution import Layer
from pages.ui.controls.columns import pick_column, pick_optional
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import guess_successes, pick_success
from pages.ui.exhibits.labels import prior_alone
from pages.ui.exhibits.parameters import prior_and_posterior
from pages.ui.fit import Exhibit
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, textbook_problem
from pages.ui.run import show_page
from pages.ui.text import Words, bold, capital, percent

POOLED = "The regions differ, so this is for people from the whole country, not from one."


def respond(page: Page) -> Answer:
    settings, source = page.settings, page.source
    table, window = source.table, None
    model = Model(Formula("in_favour"), "binomial", trials="decided")
    if source.own:
        with page.pickers:
            yes, asked = guess_successes(page, table)
            yes = pick_column(page, table, "Yes or no, or a count of yeses", "yes", [yes])
            trials = pick_optional(page, table, "Out of how many, if counted", "asked", [asked])
            success = None if trials else pick_success(page, table, yes)
        model = Model(Formula(yes), "binomial", trials=trials, success=success)
    else:
        with page.toolbar:
            regions = dict(enumerate(["All regions", *table.frame["region"]]))
            if region := settings.choice("Region", "region", regions):
                window = Window(region, region)

    # The question is about people from all the rows, so it is no fault if the rows differ.
    problem = textbook_problem(page, source, model, adapt=False)
    words, will = Words("people saying yes", "poll", "polls", "people"), "say yes"
    if source.own:
        words, will = own_words(problem)
    priors = Priors(page, problem, words, {"probability": (50, 2)}).draw()
    with page.controls:
        label = f"{capital(words.trials)} still to {'come' if source.own else 'ask'}"
        count = settings.count(label, "m", 100, 1, 1000, limits=(1, 1e7 if model.trials else 1e4))

    question = f"How many of the next {count:,} {words.trials} will {will}?"
    if count == 1:
        question = f"Will the next one {will}?"
    case = pd.DataFrame({model.trials: [count]}) if model.trials else None
    fit = fit_model(priors, question, source, case, window)
    future, plug_in = fit.future, fit.posterior.plug_in(fit.case)
    before, data = fit.posterior.predict_prior(fit.case), fit.observed
    if not model.trials:
        future, plug_in, before = (one.total(count) for one in (future, plug_in, before))
        data = replace(data, values=data.values.mean(keepdims=True)).scaled(count)
    everyone = bold(percent(fit.posterior.parameter("probability").sf(0.5)[0]))
    sentence = (
        f"{bold(fit.centre(future))} are expected to {will}; {fit.range(future)}. The chance "
        f"of a majority is {bold(percent(future.sf(count / 2)[0]))} among them, and {everyone} in "
        "the whole population."
    )
    if count == 1:
        sentence = f"The chance is {bold(percent(future.sf(0)[0]))}."
    layers = [Layer("Bayesian", future), Layer("Plug-in", plug_in, PLUG_IN), *prior_alone(before)]
    title, marks = f"How many of {count:,} will {will}", {"A majority": count // 2 + 0.5}
    seen = "Data: the share in " + ("each row" if source.own else "each region")
    seen = seen if len(data.values) > 1 else "Data: the share so far"

    def headline() -> Exhibit:
        look: dict[str, Any] = {"marks": marks, "height": ANSWER_HEIGHT, "data": (seen, data)}
        return Exhibit(sentence, fit.chart("answer", layers, title, **look))

    def population() -> list[Exhibit]:
        exhibit = prior_and_posterior(fit, "probability", {"Half": 0.5})
        lead = f"The chance that more than half of all {words.trials} would {will} is {everyone}."
        return [replace(exhibit, sentence=f"{lead} {exhibit.sentence}")]

    query = Query(Table(fit.case), fit.level, count / 2, None if model.trials else count)
    views = {"The whole population": population}
    found = Answer(priors, fit, headline, predict=views, query=query)
    if source.own or window:
        return found
    page.notices.caption(POOLED)
    return replace(found, doubt_family=False)


def own_words(problem: Problem) -> tuple[Words, str]:
    """And what a success does, in words that follow "will"."""
    name, labels = problem.model.formula.outcome, problem.outcome.labels
    if labels is None:
        return Words(f"'{name}'"), f"count as '{name}'"
    return Words(f"'{name}'", trials="rows"), f"have '{spelled(problem.table, name, labels[1])}'"


show_page("opinion_poll", "How many of the next will be a yes?", respond)
