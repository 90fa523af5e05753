"""The Predict tab."""

from dataclasses import replace
from functools import partial

import pandas as pd

from core.lessons import seen_range

from ..controls.case import describe_case
from ..exhibits import labels, prediction, survival
from ..exhibits.importance import what_matters
from ..fit import Fit
from ..page import Page
from ..panels.answer import Answer
from ..panels.show import Exhibits, View, Views, say
from ..scales import snap, step_for
from ..state.settings import UNLIMITED
from ..text import bold
from .new_rows import new_rows_view

SUMMARIES = {"total": "Total", "average": "Mean", "maximum": "Maximum"}
CHANCE, SEVERAL, TWO, TREND = "Above a cut-off", "The next few", "Two compared", "Along a predictor"


def predict_views(page: Page, answer: Answer) -> Views:
    fit = answer.fit
    if fit.many_labels:
        return _label_views(page, fit)

    def named(view: View) -> Exhibits:
        lead = f"{bold(answer.case_name)}: " * bool(answer.case_name)
        return [replace(exhibit, sentence=lead + exhibit.sentence) for exhibit in view() or ()]

    views: dict[str, View] = {
        TREND: lambda: _trend(page, fit),
        CHANCE: partial(named, lambda: _threshold(page, fit, answer.cut_off)),
        SEVERAL: partial(named, lambda: _several(page, fit)),
        TWO: lambda: _two(page, fit),
        f"The {fit.typical} of all": partial(named, lambda: [prediction.long_run(fit)]),
        **_what_matters(fit),
        "Many rows": lambda: new_rows_view(page, fit),
    }
    if not fit.problem.values:
        del views[TREND]
    if fit.future.labels:
        del views[CHANCE]
    if fit.dates(fit.problem.model.formula.outcome):  # these would speak of days from 1970
        return {name: view for name, view in views.items() if name in (TWO, "Many rows")}
    return views


def _what_matters(fit: Fit) -> dict[str, View]:
    return {"What matters": lambda: [what_matters(fit)]} if len(fit.problem.values) > 1 else {}


def _label_views(page: Page, fit: Fit) -> Views:
    settings, names = page.settings, dict(enumerate(fit.label_names))

    def label(first: int = 0) -> int:
        offered = {place: name for place, name in names.items() if place >= first}
        # A start that followed the prediction would jump about under the sliders.
        return settings.choice("Label", "ask.label", offered, len(names) - 1, "list", 260)

    def trend() -> Exhibits:
        with settings.row():
            name, chosen = _predictor(page, fit), label()
        return [labels.trend(fit, name), labels.one_trend(fit, name, chosen)]

    def several() -> Exhibits:
        with settings.row(vertical_alignment="bottom", gap="medium"):
            chosen, k = label(), _how_many(page, fit)
        return [labels.how_many(fit, chosen, k)]

    views: dict[str, View] = {
        TREND: trend,
        "One label": lambda: [labels.long_run(fit, label())],
        "A label or higher": lambda: [labels.long_run(fit, label(1), or_higher=True)],
        SEVERAL: several,
        TWO: lambda: labels.comparison(fit, _second_case(page, fit), label()),
        **_what_matters(fit),
        "Many rows": lambda: new_rows_view(page, fit),
    }
    offered = {
        TREND: fit.problem.values,
        "A label or higher": fit.posterior.ordered,
        TWO: fit.problem.values or fit.problem.groupings,
    }
    return {name: view for name, view in views.items() if offered.get(name, True)}


def _threshold(page: Page, fit: Fit, cut_off: float | None) -> Exhibits:
    if cut_off is None:
        # Ranged by the plug-in, which holds still while the prior moves.
        low, start, high = (fit.plug_in or fit.future).ppf([0.001, 0.75, 0.999])
        step = step_for(high - low)
        step = max(1, round(step)) if fit.future.discrete else step
        start = snap(start, step)
        cut_off = page.settings.slider(
            "Cut-off", "ask.cutoff", start, low, high + step, step, limits=UNLIMITED, width=420
        )
    if fit.problem.model.event and fit.posterior.family.support.positive and cut_off > 0:
        return [survival.curves(fit, cut_off, by_arm=False), prediction.threshold(fit, cut_off)]
    return [prediction.threshold(fit, cut_off)]


def _several(page: Page, fit: Fit) -> Exhibits:
    with page.settings.row(vertical_alignment="center", gap="medium"):
        summary = page.settings.choice("Summary", "summary", SUMMARIES)
        k = _how_many(page, fit)
    return [prediction.several(fit, summary, k)]


def _how_many(page: Page, fit: Fit) -> int:
    label = f"How many {fit.words.rows}"
    return page.settings.count(label, "k", 5, 2, 50, limits=(1, 1000), width=320)


def _two(page: Page, fit: Fit) -> Exhibits:
    if not (fit.problem.values or fit.problem.groupings):
        return [prediction.difference(fit)]
    return [prediction.comparison(fit, _second_case(page, fit), ("the first", "the second"))]


def _second_case(page: Page, fit: Fit) -> pd.DataFrame:
    problem = fit.problem
    if page.settings.drawing:
        say(f"Describe a second {fit.words.row}, to set against the one above.")
    name, starts = next(iter(problem.values), None), fit.case.iloc[0].dropna().to_dict()
    starts = {
        key: value for key, value in starts.items() if problem.table.frame[key].dtype.kind != "M"
    }
    if name is not None and name in problem.levels:
        starts[name] = next((v for v in problem.levels[name] if v != starts.get(name)), None)
    elif name is not None:
        starts[name] = seen_range(problem, name)[0]
    return describe_case(page, problem, "second", starts)


def _trend(page: Page, fit: Fit) -> Exhibits:
    return [prediction.trend(fit, _predictor(page, fit))]


def _predictor(page: Page, fit: Fit) -> str:
    names = list(fit.problem.values)
    with page.settings.drawn_if(len(names) > 1):
        return page.settings.choice("Predictor", "along", names, kind="list", width=260)
