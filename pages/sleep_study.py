"""Groups: how slow one person will be tomorrow, and how slow a new one."""

from dataclasses import replace
from functools import partial

import pandas as pd

from core import Gamma, InputError, Prior, Table
from core.elicitation import Elicitation
from core.exports import Query
from core.lessons import seen_range
from core.models import Formula, Grouping, Model, main_effects
from pages.ui.controls.case import group_labels
from pages.ui.controls.columns import numeric_columns, pick_column
from pages.ui.controls.imputation import with_imputation_settings
from pages.ui.controls.priors import Priors
from pages.ui.exhibits import pooling
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, prepared
from pages.ui.run import show_page
from pages.ui.scales import snap, step_for
from pages.ui.state.settings import UNLIMITED
from pages.ui.text import Words, bold, capital, short

EXAMPLE = "reaction_ms", "day", "subject"
GROUP_NAMES = "subject|person|patient|participant|child|pupil|school|site|group|id$"
CAPTION = (
    "The partly pooled line weighs what one's own rows say against what everyone's say. Past the "
    "data, each line is taken to go on straight."
)


class OneSpread(Priors):
    """One pair of sliders for how much the lines differ, in height and in slope alike."""

    @property
    def spreads(self) -> list[str]:
        regression = self.problem.regression
        return [regression.names[position] for position in regression.group_sds]

    @property
    def elicitations(self) -> dict[str, Elicitation]:
        found = super().elicitations
        spread, (guess, worth) = found[self.spreads[0]], found[self.spreads[0]].dials
        if not self.page.source.own:
            guess = replace(guess, label="How much people differ (ms)", low=1, high=300)
            worth = replace(worth, label="Worth this many people")
        rest = {n: replace(o, leading=False) for n, o in found.items() if n not in self.spreads}
        return {spread.parameter: replace(spread, dials=(guess, worth)), **rest}

    @property
    def prior(self) -> Prior:
        """Slopes differ enough to add as much again, from the middle of the data to either end."""
        parts = {name: o.build(*self.position(o)) for name, o in self.elicitations.items()}
        heights, (low, high) = (
            parts[self.spreads[0]],
            seen_range(self.problem, *self.problem.values),
        )
        assert isinstance(heights, Gamma)
        return parts | {self.spreads[1]: Gamma(heights.shape, heights.rate * (high - low) / 2)}


def respond(page: Page) -> Answer:
    settings, source, table = page.settings, page.source, page.source.table
    outcome, along, group = own_columns(page, table) if source.own else EXAMPLE
    words = Words("reaction time in ms", "day", "days", unit=" ms")
    question = "How slow will this person be tomorrow, and how slow a new one?"
    if source.own:
        words = Words(f"'{outcome}'")
        question = f"What will '{outcome}' be for this '{group}', and for a new one?"

    settings.change(lambda work: work.about(outcome))
    terms = main_effects([along])
    model = Model(Formula(outcome, terms, groups=(Grouping((group,), terms),)))
    problem = prepared(page, source, with_imputation_settings(page, table, model))
    starts = {} if source.own else {f"sd(Intercept | {group})": (30.0, 10.0)}
    priors = OneSpread(page, problem, words, starts).draw()
    with page.controls:
        label, labels = (
            (f"Which '{group}'" if source.own else "Person"),
            group_labels(problem, group),
        )
        who = settings.choice(label, "case.group", labels, kind="list")
        low, high = seen_range(problem, along)
        step = step_for(high - low, 10) if source.own else 1
        start, last = snap(high + step, step), high + (high - low) * 2 / 3
        when = settings.slider(
            along if source.own else "Day", "case.when", start, low, last, step, limits=UNLIMITED
        )

    fit = fit_model(priors, question, source, pd.DataFrame({along: [when], group: [who]}))
    newcomer = fit.posterior.predict({along: when})
    names = (
        (f"'{group}' {who}", f"a new '{group}'")
        if source.own
        else (f"person {who}", "a new person")
    )
    at = f"At '{along}' {short(when)}" if source.own else f"On day {short(when)}"
    sentence = (
        f"{at}, expect {bold(fit.centre(fit.future) + words.unit)} for {names[0]}; "
        f"{fit.range(fit.future)}. For {names[1]}, expect "
        f"{bold(fit.centre(newcomer) + words.unit)}; {bold(fit.span(newcomer))}."
    )
    x_title = along if source.own else "Day of the study"
    views = {
        "Every line": lambda: [pooling.everyone(fit, x_title)],
        "Known and new": lambda: [pooling.known_and_new(fit, newcomer, names)],
    }
    both = Table(pd.DataFrame({along: when, group: [who, None]}))
    exhibit = partial(pooling.one_person, fit, sentence, newcomer, x_title)
    query, called = Query(both, fit.level), capital(names[0])
    found = Answer(priors, fit, exhibit, views, query=query, case_name=called)
    return replace(found, caption=CAPTION, just_beyond=high < when <= start)


def own_columns(page: Page, table: Table) -> tuple[str, str, str]:
    """The outcome, what it runs along, and the group."""
    distinct = page.memory.recall("distinct", table.digest, table.frame.nunique)
    repeated = distinct[(distinct > 1) & (distinct < len(table))]
    named = repeated.index.str.contains(GROUP_NAMES, case=False)
    labelled = [name for name in repeated.index if not table.is_numeric(name)]
    with page.pickers:
        guesses = [
            *repeated.index[named],
            *repeated[labelled].sort_values(ascending=False).index,
            *repeated.index,
        ]
        group = pick_column(page, table, "Person or group", "group", guesses)
        numeric = distinct[numeric_columns(page, table, [group])].sort_values(kind="stable").index
        outcome = pick_column(page, table, "What to predict", "outcome", numeric[::-1])
        timed = numeric[numeric.str.contains("time|day|week|month|year|age|visit", case=False)]
        along = pick_column(
            page, table, "Along", "along", [n for n in (*timed, *numeric) if n != outcome]
        )
    page.notes.caption("For more predictors or another family, use the same file on Your data.")
    table.require_settled([outcome, along, group])
    if len({outcome, along, group}) < 3:
        raise InputError("This page needs three different columns: a group and two of numbers.")
    if table.frame[along].dtype.kind not in "iuf" or distinct[along] < 2:
        raise InputError(f"'{along}' must hold numbers that vary. For dates, use Your data.")
    return outcome, along, group


show_page("sleep_study", "What will this group's next value be?", respond)
