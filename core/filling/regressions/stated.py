"""A column in a named family: one that the user stated, or one that has censored cells."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Array, Generator
from ...families import Family
from ...families.distribution import Truncated
from ...inference.target import Ellipsoid, Target
from ...models.joint.column import ImputedColumn
from ...models.joint.weak_prior import slope_sd, weak_prior
from ...models.likelihood import Batch, Likelihood, Response
from ...models.regression import Regression, Rows
from ...models.terms.design import Design
from .amounts import Amounts
from .regression import AmountFit, Unseen


@dataclass(frozen=True, eq=False)
class StatedFit(AmountFit):
    column: ImputedColumn
    regression: Regression
    peak: Ellipsoid

    def draw(self, design: Array, shocks: Array, cells: Unseen, rng: Generator) -> Array:
        theta = self.peak.place(rng.standard_normal((len(design), len(self.peak.centre))))
        given = self.regression.given(theta, _rows(self.regression, design))
        if given.support.discrete:
            return _counts(given, special.ndtr(shocks), cells)
        return Truncated(given, cells.lower, cells.upper).ppf(special.ndtr(shocks))

    @property
    def description(self) -> str:
        return f"{self.column.family.label.lower()} ({self.column.reason})"


def _counts(given: Family, shares: Array, cells: Unseen) -> Array:
    """Their quantiles within the limits, by bisection."""
    low = np.floor(cells.lower) + 0 * shares
    high = np.floor(np.minimum(cells.upper, low + given.mean() + 50 * given.variance() ** 0.5 + 2))
    below = np.where(low < 0, 0, given.cdf(np.maximum(low, 0)))
    wanted = below + shares * (given.cdf(high) - below)
    for _ in range(int(np.log2((high - low).clip(1, 1e15).max())) + 1):
        middle = np.ceil((low + high) / 2)
        reached = given.cdf(middle) >= wanted
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return high


def _rows(regression: Regression, design: Array) -> Rows:
    return Rows((design.swapaxes(-1, -2),) * len(regression.designs), np.ones(design.shape[-1]))


class Stated(Amounts):
    """It borrows from groups and neighbours as a measurement does, on its latent scale."""

    bends = False  # the stand-ins for censored cells would make some up

    def __init__(self, column: ImputedColumn, rows: Array) -> None:
        super().__init__(column.latent(column.rough[rows]))
        self.column, self.rows = column, rows

    def tune(self, design: Array, widening: Array) -> None:
        count, family = len(design), self.column.family
        plain = Design((), np.eye(count), np.ones(count), np.eye(count)[0])
        self.regression = Regression(family, (plain,) * len(family.predictors))
        slope = slope_sd(count - 1, len(self.rows))
        self.prior, self.start, self.unit = weak_prior(self.column, np.full(count - 1, slope))

    def fit(self, design: Array, main: int) -> AmountFit:
        column, batches = self.column, []
        lower, upper = column.drawn_between(column.lower[self.rows], column.upper[self.rows])
        limited, values = column.unseen[self.rows], column.values[self.rows]
        for rows, method, limits in (
            (~limited, "logpdf", (values[~limited],)),
            (limited, "log_between", (lower[limited], upper[limited])),
        ):
            if rows.any():
                response = Response(column.family, method, limits, 1.0)
                own = _rows(self.regression, design[:, rows])
                batches.append(Batch(own, response, np.ones(rows.sum())))
        likelihood = Likelihood(self.regression, batches)
        peak = Target(likelihood, self.prior, self.start, self.unit).peak(tolerance=0.1)
        self.start = peak.centre
        return StatedFit(column, self.regression, peak)
