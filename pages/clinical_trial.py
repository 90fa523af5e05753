"""Censored times: how long remission lasts, when some patients left before relapsing."""

from core import InputError
from core.lessons.cases import seen_range, typical_value
from core.models.formula import INTERCEPT, Factor, Formula
from core.models.model import Model
from pages.ui.exhibits import prediction, survival
from pages.ui.page import Page, open_page
from pages.ui.panels.answer import Answer, fit_study, textbook_problem
from pages.ui.panels.columns import numeric_columns, pick_column, pick_optional
from pages.ui.panels.missing import CENSORED
from pages.ui.panels.predict import TWO
from pages.ui.panels.present import present
from pages.ui.panels.priors import Priors
from pages.ui.panels.roles import is_duration, pick_event, two_valued
from pages.ui.panels.show import Views
from pages.ui.panels.upload import choose_source
from pages.ui.scales import snap, step_for
from pages.ui.text import Words

MOST_ARMS = 6

with open_page("clinical_trial", "How long until the event?") as page:
    source = choose_source(page, {"leukaemia": "Leukaemia trial"})
    table, time, seen = source.table, "remission_weeks", None
    event: str | None = "relapsed"
    arm: str | None = "treatment"
    words = Words("weeks in remission", "patient", "patients", unit=" weeks")
    question = "How long will a new patient stay in remission?"
    if source.own:
        with page.pickers:
            pairs = two_valued(page, table)
            time = pick_column(
                page,
                table,
                "Time",
                "time",
                [
                    time,
                    *sorted(
                        numeric_columns(page, table, pairs),
                        key=lambda name: not is_duration(table, name),
                    ),
                ],
            )
            event, seen = pick_event(page, table, time, guess=True)
            arm = pick_optional(
                page, table, "Arm", "arm", [name for name in pairs if name != event]
            )
        page.notes.caption("For more predictors than the arm, use the same file on Your data.")
        words = Words(f"'{time}'", "patient", "patients")
        question = f"How long will '{time}' be for a new patient?"
    if arm and (arm == time or table.column(arm).nunique() > MOST_ARMS):
        raise InputError(f"'{arm}' cannot be the arm. Pick a column with up to {MOST_ARMS} groups.")

    terms = (INTERCEPT, (Factor(arm, categorical=table.is_numeric(arm)),)) if arm else (INTERCEPT,)
    model = Model(Formula(time, terms), "weibull", event=event, event_value=seen)
    problem = textbook_problem(page, source, model, ["exponential", "lognormal"])

    @present(page)
    def respond(page: Page) -> Answer:
        priors = Priors(page, problem, words, {} if source.own else {"Intercept": (15, 1)}).draw()
        with page.controls:
            longest = 1.1 * seen_range(problem, time)[1]
            step = step_for(longest, 60)
            start = snap(typical_value(problem, time), step) or step if source.own else 20
            beyond = page.settings.slider(
                "Lasting beyond", "ask.cutoff", start, 0, longest, step, limits=(1e-30, 1e30)
            )

        cases = survival.arm_cases(problem)
        study = fit_study(priors, question, source, cases[:1])
        names = [f"'{name}'" for name in survival.arm_rows(problem)]
        first = f"A new patient on {names[0]}. " if arm else ""
        predict: Views = {
            "One new patient": lambda: [
                prediction.answer(study, first + prediction.headline(study))
            ]
        }
        if len(names) > 1:
            predict = {
                TWO: lambda: [prediction.comparison(study, cases[1:2], (names[0], names[1]))],
                **predict,
            }
        missing: Views = {}
        if problem.outcome.censored.any():
            missing = {
                CENSORED: lambda: [survival.censored_values(study)],
                "If censoring were ignored": lambda: [survival.shortcuts(study, beyond)],
            }
        return Answer(
            priors, study, survival.curves(study, beyond), predict, missing=missing, cut_off=beyond
        )
