"""From the page's choices to its fit, and the answer that it opens on."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from core import Analysis, InputError, Subset, Window
from core.exports import Query
from core.families import FAMILIES
from core.lessons import weighed_misfit
from core.models import Model, Problem, prepare

from ..charts.axes import Axes
from ..controls.imputation import with_imputation_settings
from ..controls.model import FAMILY
from ..controls.priors import Priors
from ..exhibits.forecast import Outlook
from ..fit import Exhibit, Fit
from ..page import Page
from ..preview import posterior_of
from ..state.source import Source
from .show import Views, say


@dataclass(frozen=True)
class Answer:
    """What a page shows of its fit: the headline, and the views that come first in their tabs."""

    priors: Priors
    fit: Fit
    headline: Callable[[], Exhibit]  # a tab's preview and a rival's quote have no use for it
    predict: Views = field(default_factory=dict)
    posterior: Views = field(default_factory=dict)
    missing: Views = field(default_factory=dict)
    cut_off: float | None = None
    query: Query | None = None  # what the headline asks, if more than the fit's one case
    gist: str = ""  # the headline in a few words, if it is no interval of that case
    case_name: str = ""  # where the headline does not say which case the tabs are about
    outlook: Outlook | None = None  # of a series
    caption: str = ""  # in place of the one on the plug-in, where the chart has none
    track_record: bool = False  # whether to work one out, and show it by the headline
    doubt_family: bool = True  # False where the rows differ in a way that the new case will not
    just_beyond: bool = False  # the caption says that the case lies past the data

    @cached_property
    def exhibit(self) -> Exhibit:
        return self.headline()


# A page is a function of its work. A preview calls it again, with a page that draws nothing.
Respond = Callable[[Page], Answer]


def textbook_problem(
    page: Page, source: Source, model: Model, others: Sequence[str] = (), adapt: bool = True
) -> Problem:
    """In the page's own family, unless the user picks another or their data clearly need one."""
    settings = page.settings
    settings.change(lambda work: work.about(model.formula.outcome))
    model = with_imputation_settings(page, source.table, model)
    first = _suited_family(page, source, model) if source.own and adapt else model.family
    adopted = settings.option(FAMILY, list(FAMILIES), first)
    offered = {name: FAMILIES[name].label for name in (model.family, *others, first, adopted)}
    if adopted == first != model.family:
        told = f"{offered[first]} is used, since it predicts these data clearly better than"
        say(f"{told} {offered[model.family]}.", page.notices)
    if len(offered) > 1:
        with page.toolbar:
            settings.choice("Family", FAMILY, offered, first)
    return prepared(page, source, replace(model, family=adopted))


def _suited_family(page: Page, source: Source, model: Model) -> str:
    def judge() -> str:
        with suppress(InputError):  # the fit will say what is wrong, if it still is
            misfit = weighed_misfit(prepare(source.table, model))
            if misfit.better and not misfit.passed:
                return misfit.better.family
        return model.family

    return page.memory.recall("suited family", (source.table.digest, model), judge)


def prepared(
    page: Page, source: Source, model: Model, window: Window | Subset | None = None
) -> Problem:
    table = source.table
    slot, key = "window" if window else "problem", (table.digest, model, window)
    return page.memory.recall(
        slot, key, lambda: prepare(window.of(table) if window else table, model)
    )


def fit_model(
    priors: Priors,
    question: str,
    source: Source,
    case: pd.DataFrame | None = None,
    window: Window | Subset | None = None,
) -> Fit:
    """The prior's dials follow all the data, so that they hold still as a window moves."""
    page = priors.page
    with page.controls:
        label = "Probability in the interval (%)"
        level = page.settings.slider(label, "level", 95, 50, 99, 1.0, limits=(1, 99.99)) / 100
    page.ask(question)
    analysis = page.work.as_saved or Analysis(priors.problem.model, priors.prior, window)
    model = analysis.model
    problem = prepared(page, source, model, analysis.window)
    posterior = posterior_of(problem, analysis, page.memory)
    case = pd.DataFrame(index=[0]) if case is None else case
    # Axes hold still under sliders, but another model gets its own.
    axes = page.memory.recall("axes", (model.formula, model.family, model.event), Axes)
    return Fit(question, source, analysis, posterior, case, level, priors.words, axes, page.memory)
