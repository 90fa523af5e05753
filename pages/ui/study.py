"""A fitted analysis with the question put to it: all that an exhibit needs."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core import InputError, Posterior, Predictive
from core.analysis import Analysis
from core.models.problem import Problem

from .charts.axes import Axes
from .charts.base import Spec
from .charts.distribution import Layer, distribution_chart
from .memory import Memory
from .source import Source
from .text import Words, bold, number, share, short, span


@dataclass(frozen=True)
class Exhibit:
    """A chart or a table, under the sentence that says what it shows."""

    sentence: str
    figure: Spec | None = None
    table: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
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
        """Changes when the fit does."""
        return self.data_key, repr(self.analysis.prior)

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

    @property
    def typical(self) -> str:
        return "median" if self.posterior.family.leads_with_median() else "mean"

    def chart(self, name: Hashable, layers: list[Layer], title: str, **more: Any) -> Spec:
        return distribution_chart(layers, self.level, title, self.axes, name, **more)

    def centre(self, predictive: Predictive) -> str:
        """The mean or, for a skewed outcome or where there is none, the median."""
        value = predictive.mean()[0] if self.typical == "mean" else np.nan
        lower, upper = predictive.interval(self.level)
        width = max(upper[0] - lower[0], predictive.discrete * predictive.unit)
        return number(value if np.isfinite(value) else predictive.median()[0], width)

    def range(self, predictive: Predictive) -> str:
        """Such as "8 to 24 with 96% probability". An interval of counts holds more than asked."""
        (lower,), (upper,) = predictive.interval(self.level)
        text = span(lower, upper, predictive.discrete and predictive.unit == 1)
        if not predictive.discrete:
            return f"{bold(text)} with {share(self.level)} probability"
        held = np.floor(1000 * predictive.between(lower, upper)[0] + 1e-6) / 10
        return f"{bold(text)} with {short(min(held, 99.9))}% probability"
