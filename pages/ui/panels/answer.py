"""From the page's choices to its fitted study, and the answer that it opens on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from core.analysis import Analysis, Window
from core.fitting import solve
from core.models.families import FAMILIES
from core.models.formula import columns_of
from core.models.model import Model
from core.models.problem import Problem, prepare

from ..charts.axes import Axes
from ..page import Page
from ..source import Source
from ..study import Exhibit, Study
from .knowledge import informed
from .priors import Priors
from .show import Views

FAMILY, PRESENCE = "model.family", "model.presence"


@dataclass(frozen=True)
class Answer:
    """What a page opens on, and its own views, which come first in their tabs."""

    priors: Priors
    study: Study
    exhibit: Exhibit
    predict: Views = field(default_factory=dict)
    posterior: Views = field(default_factory=dict)
    missing: Views = field(default_factory=dict)
    cut_off: float | None = None


def scope_of(source: Source, outcome: str) -> tuple[str, str]:
    """A corrected file keeps the settings of the one that it replaces."""
    return "own" if source.own else source.name, outcome


def textbook_problem(
    page: Page, source: Source, model: Model, others: Sequence[str] = ()
) -> Problem:
    """In the page's own family, or in another that the user has picked or adopted."""
    settings, scope = page.settings, scope_of(source, model.formula.outcome)
    if settings.scope not in (None, scope):
        prepared(page, source, model)  # bad data must fail before any setting is put away
    settings.enter(scope)
    adopted = settings.option(FAMILY, list(FAMILIES), model.family)
    offered = {name: FAMILIES[name].label for name in (model.family, *others, adopted)}
    if len(offered) > 1:
        with page.toolbar:
            settings.choice("Family", FAMILY, offered, model.family)
    return prepared(page, source, informed(page, source.table, replace(model, family=adopted)))


def prepared(page: Page, source: Source, model: Model, window: Window | None = None) -> Problem:
    table = source.table
    slot, key = "window" if window else "problem", (table.digest, model, window)
    return page.memory.recall(
        slot, key, lambda: prepare(window.of(table) if window else table, model)
    )


def level_slider(page: Page) -> float:
    with page.controls:
        label = "Probability in the interval (%)"
        return page.settings.slider(label, "level", 95, 50, 99, 1.0, limits=(1, 99.99)) / 100


def fit_study(
    priors: Priors,
    question: str,
    source: Source,
    case: pd.DataFrame | None = None,
    window: Window | None = None,
) -> Study:
    """The prior's dials follow all the data, so that they hold still as a window moves."""
    page, level = priors.page, level_slider(priors.page)
    page.rescue.pop("level", None)
    page.ask(question)
    analysis = Analysis(priors.problem.model, priors.prior, window)
    problem = prepared(page, source, analysis.model, window)
    key = source.table.digest, repr(analysis)
    posterior = page.memory.recall("posterior", key, lambda: solve(problem, analysis.prior))
    case = pd.DataFrame(index=[0]) if case is None else case
    # Axes hold still under sliders, but another model gets its own.
    shape = page.settings.scope, analysis.model.formula, analysis.model.family, analysis.model.event
    axes = page.memory.recall("axes", shape, Axes)
    return Study(
        question, source, analysis, posterior, case, level, priors.words, axes, page.memory
    )


def adopt(page: Page, model: Model) -> None:
    presence = list(columns_of(model.formula.presence or ()))
    page.settings.set(
        {FAMILY: model.family} | ({PRESENCE: presence} if model.formula.predictors else {})
    )
