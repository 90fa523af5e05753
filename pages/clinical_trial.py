"""Censored times: how long remission lasts, when some patients left before relapsing."""

import re
from functools import partial

from core import InputError, Table
from core.exports import Query
from core.lessons import seen_range, typical_value
from core.models import INTERCEPT, Factor, Formula, Model, is_duration
from pages.ui.controls.columns import numeric_columns, pick_column, pick_optional
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import Event, pick_event, tell_of_censoring, two_valued
from pages.ui.exhibits import prediction, survival
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, textbook_problem
from pages.ui.panels.show import Exhibits, Views
from pages.ui.run import show_page
from pages.ui.scales import snap, step_for
from pages.ui.tabs.missing import CENSORED
from pages.ui.tabs.predict import TWO
from pages.ui.text import Words, capital

MOST_ARMS = 6
ARM_NAMES = re.compile("arm|treat|trt|rx|group|drug|dose", re.I)
EXAMPLE: tuple[str, Event, str | None] = (
    "remission_weeks",
    {"event": "relapsed", "event_value": "1"},
    "treatment",
)


def respond(page: Page) -> Answer:
    settings, source, table = page.settings, page.source, page.source.table
    words = Words("weeks in remission", "patient", "patients", unit=" weeks", arm="on")
    question = "How long will a new patient stay in remission?"
    time, event, arm = own_columns(page, table) if source.own else EXAMPLE
    if source.own:
        words, question = Words(f"'{time}'"), f"How long will '{time}' be for a new row?"

    terms = (INTERCEPT, (Factor(arm, categorical=table.is_numeric(arm)),)) if arm else (INTERCEPT,)
    model = Model(Formula(time, terms), "weibull", **event)
    problem = textbook_problem(page, source, model, ["exponential", "lognormal"])
    priors = Priors(page, problem, words, {} if source.own else {"Intercept": (15, 1)}).draw()
    with page.controls:
        longest = 1.1 * seen_range(problem, time)[1]
        step = step_for(longest, 60)
        start = snap(typical_value(problem, time), step) or step if source.own else 20
        beyond = settings.slider(
            "Lasting beyond", "ask.cutoff", start, 0, longest, step, limits=(1e-30, 1e30)
        )
    cases, arms = survival.arm_cases(problem), list(survival.arm_rows(problem))
    with page.controls, settings.drawn_if(len(arms) > 1):
        chosen = settings.choice("The arm that the tabs are about", "case.arm", arms, kind="list")

    fit = fit_model(priors, question, source, cases.iloc[[arms.index(chosen)]].set_axis([0]))
    called = f"{capital(words.arm)} '{chosen}'" * bool(arm)

    def two_arms() -> Exhibits:
        others = [name for name in arms if name != chosen]
        with settings.drawn_if(len(others) > 1):
            other = settings.choice("Against", "second.arm", others, kind="list", width=260)
        names = f"'{chosen}'", f"'{other}'"
        return [prediction.comparison(fit, cases.iloc[[arms.index(other)]], names)]

    def one_new() -> Exhibits:
        return [prediction.answer(fit, f"{called}: " * bool(arm) + prediction.headline(fit))]

    predict: Views = {f"One new {words.row}": one_new}
    missing: Views = {
        CENSORED: lambda: [survival.censored_values(fit)],
        "If censoring were ignored": lambda: [survival.shortcuts(fit, beyond)],
    }
    chances = dict(zip(arms, fit.posterior.predict(cases).sf(beyond), strict=True))
    return Answer(
        priors,
        fit,
        partial(survival.curves, fit, beyond),
        {TWO: two_arms, **predict} if len(arms) > 1 else predict,
        missing=missing if problem.outcome.censored.any() else {},
        cut_off=beyond,
        query=Query(Table(cases), fit.level, beyond),
        gist=survival.each_chance(fit, chances),
        case_name=called,
    )


def own_columns(page: Page, table: Table) -> tuple[str, Event, str | None]:
    """The time, its status and the arm."""
    with page.pickers:
        pairs = two_valued(page, table)
        times = sorted(numeric_columns(page, table, pairs), key=lambda n: not is_duration(table, n))
        time = pick_column(page, table, "Time", "time", times)
        event = pick_event(page, table, time, timed=True)
        labelled = [name for name in table.frame if not table.is_numeric(name)]
        few = [name for name in labelled if 2 < table.frame[name].nunique() <= MOST_ARMS]
        guesses = [name for name in (*pairs, *few) if name not in (time, event.get("event"))]
        guesses.sort(key=lambda name: not ARM_NAMES.search(name))
        arm = pick_optional(page, table, "Arm", "arm", guesses)
    tell_of_censoring(page, table, time, event)
    page.notes.caption("For more predictors than the arm, use the same file on Your data.")
    if arm and (arm == time or table.frame[arm].nunique() > MOST_ARMS):
        raise InputError(f"'{arm}' cannot be the arm. Pick a column with up to {MOST_ARMS} groups.")
    return time, event, arm


show_page("clinical_trial", "How long until the event?", respond)
