"""The lessons of a straight line: its joint posterior, its draws, and a hidden predictor."""

from dataclasses import dataclass

import numpy as np

from core import Candidates, InputError
from core.inference.exact import NormalLinear
from core.lessons import Line, hidden_cell, is_in_order
from core.missingness import by_sampling, traces

from ..exhibits import line
from ..fit import Fit
from ..page import Page
from ..panels.show import Exhibits, Views, say, show, side_by_side
from ..scales import snap, step_for
from ..state.settings import UNLIMITED
from ..text import capital, short

MOST_ROWS_OFFERED = 200


@dataclass(frozen=True)
class LineLessons:
    page: Page
    fit: Fit
    marks: dict[str, float]

    @property
    def x(self) -> str:
        return self.fit.analysis.model.formula.predictors[0]

    @property
    def predict(self) -> Views:
        return {"Draws average to the predictive": self._averaging}

    @property
    def posterior(self) -> Views:
        return self._if_exact({"Intercept and slope together": self._joint})

    @property
    def missing(self) -> Views:
        return self._if_exact(
            {
                "Hide a value": self._hidden,
                "The model as a graph": self._graph,
                "By MCMC": self._sampled,
            }
        )

    def _if_exact(self, views: Views) -> Views:
        numeric = self.fit.problem.table.frame[self.x].dtype.kind in "iuf"
        return (
            views if numeric and isinstance(self.fit.posterior.distribution, NormalLinear) else {}
        )

    def _averaging(self) -> Exhibits:
        counts = {1: "1 draw", 10: "10 draws", 100: "100 draws"}
        return [line.averaging(self.fit, self.page.settings.choice("Draws", "draws", counts, 10))]

    def _joint(self) -> Exhibits:
        origin = float(np.nanmin(self.fit.problem.values[self.x]))
        posterior = Line.of(self.fit.posterior, origin)
        low, middle, high = posterior.height.ppf(np.array([0.004, 0.5, 0.996]))
        step, where = step_for(high - low), f"{self.x} {short(origin)}"
        label, start = f"Intercept, at {where}", snap(middle, step)
        height = self.page.settings.slider(
            label, "ask.intercept", start, low, high, step, limits=UNLIMITED, width=480
        )
        return line.joint(self.fit, posterior, height, where)

    def _cell(self) -> Candidates:
        table, row = self.fit.source.table, capital(self.fit.words.row)
        inner = {
            place: f"{row} {place + 1}"
            for place in range(1, min(len(table) - 1, MOST_ROWS_OFFERED))
        }
        if not inner:
            raise InputError("Hiding a value needs a row with a neighbour on each side.")
        label = f"Hide the '{self.x}' of"
        place = self.page.settings.choice(label, "hide", inner, 3, kind="list", width=220)
        cell = hidden_cell(table, self.x, place)
        why = "as its neighbours do" if is_in_order(table, self.x) else "as the whole column does"
        ends = f"{cell.values[0]:.6g} to {cell.values[-1]:.6g}"
        say(f"All that is taken as known is that it lies from {ends}, {why}.")
        return cell

    def _hidden(self) -> None:
        cell = self._cell()
        side_by_side(
            line.imputed_place(self.fit, cell), line.three_ways(self.fit, cell, self.marks)
        )

    def _graph(self) -> None:
        show(line.graph(self.fit, self._cell()))

    def _sampled(self) -> None:
        cell = self._cell()
        sampled = self.page.memory.recall(
            "by sampling",
            (self.fit.key, cell),
            lambda: by_sampling(line.with_hidden(self.fit, cell)),
        )
        draws = traces(sampled, cell.row, cell.column)
        hidden, slope = (draws.iloc[:, place].unstack().to_numpy() for place in (-1, 1))
        show(line.imputed_place(self.fit, cell, sampled.cell(cell.row, cell.column)))
        side_by_side(*line.chains(hidden, slope, cell.column))
