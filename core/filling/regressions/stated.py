"""A column in a named family: one that the user stated, or one that has censored cells."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from ...arrays import Array, Generator
from ...families import Family
from ...families.distribution import Truncated, within_support
from ...inference.target import Ellipsoid, Target
from ...models.joint.column import ImputedColumn
from ...models.joint.weak_prior import slope_sd, weak_prior
from ...models.likelihood import Batch, Likelihood, Response
from ...models.regression import Regression, Rows
from ...models.terms.design import Design
from ...predictive.quantiles import invert_discrete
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
    """Their quantiles within the limits."""
    cdf = partial(within_support, given, "cdf")
    lower, upper = np.floor(cells.lower), np.floor(cells.upper)
    wanted = ((1 - shares) * cdf(lower) + shares * cdf(upper)).clip(1e-300, 1 - 1e-12)
    guess = np.nan_to_num(given.mean()).clip(0, 1e15) + 0 * shares
    found = invert_discrete(cdf, wanted, guess, 1 + np.sqrt(guess))
    return found.clip(lower + 1, upper)  # a far tail has no digits left to search by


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
