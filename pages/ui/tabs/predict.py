"""The Predict tab."""

from dataclasses import replace
from functools import partial

from core.lessons.cases import seen_range

from ..controls.case import describe_case
from ..exhibits import prediction, survival
from ..page import Page
from ..panels.answer import Answer
from ..panels.show import Exhibits, View, Views, say
from ..scales import snap, step_for
from ..state.settings import UNLIMITED
from ..study import Study
from ..text import bold
from .new_rows import new_rows_view

SUMMARIES = {"total": "Total", "average": "Mean", "maximum": "Maximum"}
CHANCE, SEVERAL, TWO, TREND = "Above a cut-off", "The next few", "Two compared", "Along a predictor"


def predict_views(page: Page, answer: Answer) -> Views:
    study = answer.study

    def named(view: View) -> Exhibits:
        lead = f"{bold(answer.case_name)}: " * bool(answer.case_name)
        return [replace(exhibit, sentence=lead + exhibit.sentence) for exhibit in view() or ()]

    views: dict[str, View] = {
        TREND: lambda: _trend(page, study),
        CHANCE: partial(named, lambda: _threshold(page, study, answer.cut_off)),
        SEVERAL: partial(named, lambda: _several(page, study)),
        TWO: lambda: _two(page, study),
        f"The {study.typical} of all": partial(named, lambda: [prediction.long_run(study)]),
        "Many rows": lambda: new_rows_view(page, study),
    }
    if not study.problem.values:
        del views[TREND]
    if study.future.labels:
        del views[CHANCE]
    if study.dates(study.problem.model.formula.outcome):  # these would speak of days from 1970
        return {name: view for name, view in views.items() if name in (TWO, "Many rows")}
    return views


def _threshold(page: Page, study: Study, cut_off: float | None) -> Exhibits:
    if cut_off is None:
        # Ranged by the plug-in, which holds still while the prior moves.
        low, start, high = (study.plug_in or study.future).ppf([0.001, 0.75, 0.999])
        step = step_for(high - low)
        step = max(1, round(step)) if study.future.discrete else step
        start = snap(start, step)
        cut_off = page.settings.slider(
            "Cut-off", "ask.cutoff", start, low, high + step, step, limits=UNLIMITED, width=420
        )
    if study.problem.model.event and study.posterior.family.support.positive and cut_off > 0:
        return [survival.curves(study, cut_off, by_arm=False), prediction.threshold(study, cut_off)]
    return [prediction.threshold(study, cut_off)]


def _several(page: Page, study: Study) -> Exhibits:
    with page.settings.row(vertical_alignment="center", gap="medium"):
        summary = page.settings.choice("Summary", "summary", SUMMARIES)
        label = f"How many {study.words.rows}"
        k = page.settings.count(label, "k", 5, 2, 50, limits=(1, 1000), width=320)
    return [prediction.several(study, summary, k)]


def _two(page: Page, study: Study) -> Exhibits:
    problem = study.problem
    if not (problem.values or problem.groupings):
        return [prediction.difference(study)]
    if page.settings.drawing:
        say(f"Describe a second {study.words.row}, to set against the one above.")
    name, starts = next(iter(problem.values), None), study.case.iloc[0].dropna().to_dict()
    starts = {
        key: value for key, value in starts.items() if problem.table.frame[key].dtype.kind != "M"
    }
    if name is not None and name in problem.levels:
        starts[name] = next((v for v in problem.levels[name] if v != starts.get(name)), None)
    elif name is not None:
        starts[name] = seen_range(problem, name)[0]
    other = describe_case(page, problem, "second", starts)
    return [prediction.comparison(study, other, ("the first", "the second"))]


def _trend(page: Page, study: Study) -> Exhibits:
    names = list(study.problem.values)
    name = names[0]
    if len(names) > 1:
        name = page.settings.choice("Predictor", "along", names, kind="list", width=260)
    return [prediction.trend(study, name)]
