"""One column given all the others: which of its heaps a cell lies on or, if none, its amount."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from ..arrays import Array, Generator
from ..errors import listed
from ..families.categorical import Categorical
from ..models.joint.column import ImputedColumn, centre_and_spread
from .learner import Learner, Predictors, WholeColumn
from .regressions.amounts import Amounts
from .regressions.chances import Chances, ChancesFit
from .regressions.regression import AmountFit, ColumnRegression, Fit, Unseen
from .regressions.stated import Stated
from .regressions.terms import Terms
from .scores import ColumnScores, heaps_of
from .structure.keys import Structure

MOST_MAIN = 60  # main effects that one regression learns from
GRID_STEP = 0.25
GRID = np.arange(-4.5, 4.5, GRID_STEP)[:, None, None]


@dataclass(frozen=True, eq=False)
class Equation:
    column: ImputedColumn
    options: Array  # each heap's value, and NaN in the place of all the other values
    cells: Unseen
    limits: tuple[Array, Array]  # of the amounts, once rounded
    tilt: float  # the log odds of a blank, for one unit more of its own value
    heap: Learner[ChancesFit] | None
    amount: Learner[AmountFit] | None

    @classmethod
    def of(
        cls,
        name: str,
        structure: Structure,
        main: Array,
        most_rows: int,
        rng: Generator,
        completed: Array | None = None,
    ) -> Self:
        """`main` lists the scores that it may learn from, the most telling first.

        It learns from the seen values or, if they are given, from the `completed` ones.
        """
        column, pooled = structure.columns[name], structure.pooled(name)
        named = name in structure.named_families and column.family is not Categorical
        values = (column.rough if named else column.values) if completed is None else completed
        known = np.flatnonzero(~np.isnan(values))
        if pooled is not None:
            known = known[np.unique(pooled[known], return_index=True)[1]]
        known = np.sort(rng.permutation(known)[:most_rows])

        def learner(regression: ColumnRegression[Fit], rows: Array) -> Learner[Fit]:
            room = min(MOST_MAIN, (len(rows) - 1) // 2)
            terms = Terms.plain(np.r_[0, main[:room]], len(column.values))
            return Learner(regression, rows, Predictors(terms, pooled=pooled))

        lower, upper = column.limits(column.lower[column.unseen], column.upper[column.unseen])
        heaps = np.empty(0) if named else _possible_heaps(column, lower, upper)
        rest = known[~np.isin(values[known], heaps)]
        options, heap, amount = heaps, None, None
        if len(rest):
            options = np.insert(heaps, heaps.searchsorted(np.median(values[rest])), np.nan)
            amount = learner(Stated(column, rest) if named else Amounts(values[rest]), rest)
        if len(options) > 1:
            ordered = name in structure.ordered and not len(rest)
            heap = learner(_chances(column, values[known], options, ordered), known)
        if heap and amount:
            heap.whole = amount.whole = WholeColumn(
                heap.predictors.terms.main, known, values[known]
            )
        barred = (options[:, None] < lower) | (options[:, None] > upper)
        log_odds = np.log(~barred * structure.likelihood(name, options, column.positions) + 1e-300)
        if heap and amount:  # an amount lies beside a heap at an end, and never on it
            if heaps[0] < values[rest].min():
                lower = np.clip(heaps[0] + column.step, lower, upper)
            if heaps[-1] > values[rest].max():
                upper = np.clip(heaps[-1] - column.step, lower, upper)
        cells, tilt = Unseen(*column.drawn_between(lower, upper), log_odds=log_odds), 0.0
        if (stated := structure.not_at_random) and stated.column == name:
            tilt = np.log(stated.odds_ratio) / centre_and_spread(column.values[~column.unseen])[1]
        return cls(column, options, cells, (lower, upper), tilt, heap, amount)

    @property
    def learners(self) -> list[Learner[Any]]:
        return [learner for learner in (self.heap, self.amount) if learner]

    def fit(self, table: Array) -> "FittedEquation":
        heap = self.heap.fit(table) if self.heap else None
        return FittedEquation(self, heap, self.amount.fit(table) if self.amount else None)


def _possible_heaps(column: ImputedColumn, lower: Array, upper: Array) -> Array:
    """None, if they are all that was seen and some cell's limits leave every one of them out."""
    heaps = np.asarray(column.options) if column.family is Categorical else heaps_of(column)
    inside = heaps.searchsorted(lower) < heaps.searchsorted(upper, "right")
    return (
        heaps if inside.all() or column.counts(heaps).sum() < (~column.unseen).sum() else heaps[:0]
    )


def _chances(column: ImputedColumn, values: Array, options: Array, ordered: bool) -> Chances:
    matches = values[:, None] == options
    codes = np.where(matches.any(axis=1), matches.argmax(axis=1), np.isnan(options).argmax())
    order = None
    if ordered := ordered and len(options) > 2:
        order = options if column.labels else ColumnScores.learn(column).at(options)[0]
    told = (
        f"one of its {len(options)} {'ordered ' * ordered}{'labels' if column.labels else 'values'}"
    )
    if np.isnan(options).any():
        heaps = " or ".join(f"{heap:g}" for heap in options[~np.isnan(options)])
        told = f"with a chance of being exactly {heaps}"
    return Chances(codes, len(options), order, told)


@dataclass(frozen=True, eq=False)
class FittedEquation:
    equation: Equation
    heap: tuple[Predictors, ChancesFit] | None
    amount: tuple[Predictors, AmountFit] | None

    def draw(
        self, table: Array, rng: Generator, evidence: Callable[[Array], Array] | None = None
    ) -> Array:
        """For scores of shape (copies, scores, rows), values of shape (copies, unseen cells).

        `evidence` gives the log likelihood of what the regression leaves out, for values on trial.
        """
        rows, tilt = self.equation.column.positions, self.equation.tilt
        if tilt or evidence:
            # Blanks that follow their own value by a logit have the seen values' law, tilted.
            grid = GRID + GRID_STEP * rng.random((len(table), len(rows)))
            values = self._values(table, grid, rng)
            weights = tilt * values - grid**2 / 2 + (evidence(values) if evidence else 0)
            chosen = (weights + rng.gumbel(size=weights.shape)).argmax(axis=0)
            return np.take_along_axis(values, chosen[None], axis=0)[0]
        shocks = rng.standard_normal((len(table), len(rows)))
        for loan in first[0].loans if (first := self.heap or self.amount) else ():
            shocks = loan.correlated(shocks, rows, rng)
        return self._values(table, shocks, rng)

    def _values(self, table: Array, shocks: Array, rng: Generator) -> Array:
        """The quantiles at which these standard normal shocks lie."""
        equation, rows = self.equation, self.equation.column.positions
        values = np.broadcast_to(equation.options[0], shocks.shape)
        if self.heap:
            predictors, chosen = self.heap
            chances = chosen.chances(predictors.design(table, rows), equation.cells, rng)
            passed = special.ndtr(shocks)[..., None, :] - np.cumsum(chances, axis=1) + chances
            values = equation.options[(passed[..., 1:, :] > 0).sum(axis=-2)]
            if self.amount:  # where the shock fell among the amounts is a fresh uniform number
                place = int(np.isnan(equation.options).argmax())
                share = np.nan_to_num(passed[..., place, :] / chances[:, place], nan=0.5)
                shocks = special.ndtri(share.clip(1e-9, 1 - 1e-9))
        if self.amount:
            predictors, fit = self.amount
            cells = replace(equation.cells, widening=predictors.widening(rows))
            amounts = fit.draw(predictors.design(table, rows), shocks, cells, rng)
            amounts = equation.column.rounded(amounts).clip(*equation.limits)
            values = np.where(np.isnan(values), amounts, values)
        return values

    @property
    def description(self) -> str:
        if not (fitted := [one for one in (self.amount, self.heap) if one]):
            return "the one value that it holds"
        used = [predictors for predictors, _ in fitted]
        sources = ["the other columns"] * any(len(one.terms.main) > 1 for one in used)
        sources += ["curves in them"] * any(one.terms.singles.size for one in used)
        sources += ["their interactions"] * any(one.terms.pairs.size for one in used)
        sources += dict.fromkeys(loan.description for one in used for loan in one.loans)
        kind = ", ".join(fit.description for _, fit in fitted)
        return f"{kind}, from {listed(sources or ['its own values'])}"
