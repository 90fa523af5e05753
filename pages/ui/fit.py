"""A fitted analysis with the question put to it: all that an exhibit needs."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from core import Analysis, InputError, Posterior, Predictive, Reference
from core.exports import spelled
from core.lessons import Observed, has_plug_in
from core.models import Problem, as_dates

from .charts.axes import Axes
from .charts.base import Spec
from .charts.distribution import Dates, Layer, distribution_chart
from .state.memory import Memory
from .state.source import Source
from .stories import worded
from .text import Words, bold, date, number, percent, percent_span, share, short, span

MOST_PRIOR_NUMBERS = 200_000  # drawn for a chart, each group's effects included


@dataclass(frozen=True)
class Exhibit:
    """A chart or a table, under the sentence that says what it shows."""

    sentence: str
    figure: Spec | None = None
    table: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    chances: tuple[int, ...] = ()  # the positions of the table's columns that hold chances

    def worded(self, data: str) -> "Exhibit":
        """With an example's columns by their proper names. A table keeps those of the files."""
        called, figure = partial(worded, data), self.figure
        if figure:
            layout = {key: _axis_worded(part, called) for key, part in figure["layout"].items()}
            figure = figure | {"layout": layout}
        notes = tuple(map(called, self.notes))
        return replace(self, sentence=called(self.sentence), figure=figure, notes=notes)

    def readable(self, most_rows: int) -> pd.DataFrame:
        assert self.table is not None
        table = self.table[:most_rows].copy()
        for place in self.chances:
            table.isetitem(place, table.iloc[:, place].map(percent, na_action="ignore"))
        return table


def _axis_worded(axis: Any, called: Callable[[str], str]) -> Any:
    if not (isinstance(axis, dict) and "title" in axis):
        return axis
    axis = axis | {"title": axis["title"] | {"text": called(axis["title"]["text"])}}
    return axis | {"ticktext": list(map(called, axis["ticktext"]))} if "ticktext" in axis else axis


def dates_in(frame: pd.DataFrame, column: str | None) -> Dates | None:
    """If the column holds dates, the way from its numbers to their words."""
    if column not in frame or frame[column].dtype.kind != "M":
        return None
    return lambda days: list(map(date, as_dates(np.asarray(days), frame[column])))


@dataclass(frozen=True, eq=False)
class Fit:
    question: str
    source: Source
    analysis: Analysis
    posterior: Posterior
    case: pd.DataFrame  # the one new row that the headline is about
    level: float
    words: Words
    axes: Axes
    memory: Memory

    @property
    def problem(self) -> Problem:
        return self.posterior.problem

    @property
    def key(self) -> Hashable:
        """Changes when the fit does. A preview's rough one has fewer draws."""
        return (
            self.data_key,
            repr(self.analysis.prior),
            self.posterior.label,
            self.posterior.draw_count,
        )

    @property
    def data_key(self) -> Hashable:
        """Changes with the data and the model, but not with the prior."""
        return self.source.table.digest, self.analysis.model, self.analysis.window

    @property
    def case_key(self) -> Hashable:
        return repr(self.case.to_dict("list"))

    @cached_property
    def future(self) -> Predictive:
        future = self.posterior.predict(self.case)
        if not future.blocks:
            raise InputError(future.notes[0])
        return future

    @cached_property
    def plug_in(self) -> Predictive | None:
        return self.posterior.plug_in(self.case) if has_plug_in(self.problem) else None

    @property
    def before(self) -> Predictive | None:
        """The prior's own prediction, roughly. The reference prior makes none."""
        if isinstance(self.posterior.prior, Reference):
            return None
        draws = int(np.clip(MOST_PRIOR_NUMBERS / self.problem.regression.dimension, 100, 1500))
        return self.posterior.predict_prior(self.case, min(draws, self.posterior.draw_count))

    @property
    def observed(self) -> Observed:
        """On the scale of the case's own exposure or trials."""
        found = self.memory.recall("observed", self.data_key, lambda: Observed.of(self.problem))
        size = self.problem.model.size
        return found.scaled(float(self.case[size].iloc[0])) if size else found

    @property
    def example(self) -> str:
        """Its name, if the data are one."""
        return "" if self.source.own else self.source.name

    def called(self, text: str) -> str:
        return worded(self.example, text)

    @property
    def many_labels(self) -> bool:
        """More than a yes and a no."""
        return self.posterior.label is None and len(self.problem.outcome.labels or ()) > 2

    @property
    def label_names(self) -> list[str]:
        table, name = self.problem.table, self.problem.model.formula.outcome
        return [spelled(table, name, label) for label in self.problem.outcome.labels or ()]

    @property
    def likeliest(self) -> int:
        return int(self.future.chances()[0].argmax())

    def about(self, label: int) -> "Fit":
        """With a yes for the label at this position, and a no for the others."""
        labels = self.problem.outcome.labels
        assert labels is not None
        return replace(self, posterior=self.posterior.of_label(labels[label]))

    @property
    def typical(self) -> str:
        return "median" if self.posterior.family.leads_with_median() else "mean"

    def dates(self, column: str | None) -> Dates | None:
        return dates_in(self.problem.table.frame, column)

    def value(self, column: str, stated: float) -> str:
        return dates([stated])[0] if (dates := self.dates(column)) else short(stated)

    def chart(self, name: Hashable, layers: list[Layer], title: str, **more: Any) -> Spec:
        more.setdefault("dates", self._dates_of(layers[0].predictive))
        return distribution_chart(layers, self.level, title, self.axes, name, **more)

    def centre(self, predictive: Predictive) -> str:
        """The mean or, for a skewed outcome or where there is none, the median."""
        value = predictive.mean()[0] if self.typical == "mean" else np.nan
        value = value if np.isfinite(value) else predictive.median()[0]
        if dates := self._dates_of(predictive):
            return dates([value])[0]
        lower, upper = predictive.interval(self.level)
        return number(value, max(upper[0] - lower[0], predictive.discrete * predictive.unit))

    def span(self, predictive: Predictive, column: str | None = None) -> str:
        """Such as "8 to 24". `column` is the one that it is a value of, if not the outcome."""
        (lower,), (upper,) = predictive.interval(self.level)
        if dates := self.dates(column) or self._dates_of(predictive):
            return " to ".join(dates([lower, upper]))
        return span(lower, upper, predictive.discrete and predictive.unit == 1)

    def chance_range(self, chance: Predictive) -> str:
        """As `range`, of a share or a chance."""
        (lower,), (upper,) = chance.interval(self.level)
        return f"{bold(percent_span(lower, upper))} with {share(self.level)} probability"

    def range(self, predictive: Predictive, column: str | None = None) -> str:
        """Such as "8 to 24 with 96% probability". An interval of counts holds more than asked."""
        text = bold(self.span(predictive, column))
        if not (
            predictive.discrete or np.isin(predictive.interval(self.level), predictive.atoms).any()
        ):
            return f"{text} with {share(self.level)} probability"
        held = np.floor(1000 * predictive.between(*predictive.interval(self.level))[0] + 1e-6) / 10
        return f"{text} with {short(min(held, 99.9))}% probability"

    def _dates_of(self, predictive: Predictive) -> Dates | None:
        return self.dates(self.problem.model.formula.outcome) if predictive is self.future else None
