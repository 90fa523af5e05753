"""A straight line's posterior, taken apart."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..families import StudentT
from ..inference.exact.linear import NormalLinear
from ..models.model import Candidates
from ..posterior import NewRows, Posterior
from ..tables import Table


@dataclass(frozen=True)
class Line:
    """The bivariate t posterior of a line's height at one place, and of its slope."""

    height: StudentT
    slope: StudentT
    correlation: float

    @classmethod
    def of(cls, posterior: Posterior, x: float) -> "Line":
        distribution = posterior.distribution
        assert isinstance(distribution, NormalLinear)
        to_user = posterior.problem.regression.designs[0].to_user
        rows = np.array([[1, x], [0, 1]]) @ to_user
        both = distribution.combination(rows)
        spread = rows @ np.linalg.inv(distribution.root[0])
        correlation = spread[0] @ spread[1] / np.linalg.norm(spread, axis=1).prod()
        height, slope = (
            StudentT(both.eta[0, j], both.sigma[0, j], distribution.df) for j in (0, 1)
        )
        return cls(height, slope, float(correlation))

    def slope_given(self, height: Array | float) -> StudentT:
        z, df = (height - self.height.eta) / self.height.sigma, self.height.df
        width = np.sqrt((1 - self.correlation**2) * (df + z**2) / (df + 1))
        centre = self.slope.eta + self.slope.sigma * self.correlation * z
        return StudentT(centre, self.slope.sigma * width, df + 1)

    def density(self, heights: Array, slopes: Array) -> Array:
        """A row for each slope, a column for each height."""
        return np.exp(
            self.height.logpdf(heights) + self.slope_given(heights).logpdf(slopes[:, None])
        )

    def summed_up_to(self, height: float, slopes: Array) -> Array:
        """The slope's conditionals at all lower heights, each weighted by its probability."""
        mass = self.height.cdf(height)
        heights = self.height.ppf(mass * (np.arange(400) + 0.5) / 400)
        return mass * np.exp(self.slope_given(heights).logpdf(slopes[:, None])).mean(axis=1)


def densities_by_draw(posterior: Posterior, case: NewRows, count: int, grid: Array) -> Array:
    """The sampling density of one case under each of so many draws. A row is a draw."""
    given = posterior.prediction(case).given(count, np.random.default_rng(posterior.seed))
    with np.errstate(all="ignore"):
        return np.exp(given(np.array([0])).logpdf(grid))


def is_in_order(table: Table, column: str) -> bool:
    steps = np.diff(table.numbers(column))
    return bool((steps >= 0).all() or (steps <= 0).all())


def hidden_cell(table: Table, column: str, position: int) -> Candidates:
    """What is known of a hidden cell: it lies between its neighbours, if the rows are in order.

    Otherwise it lies somewhere in the column's range.
    """
    row, values = table.frame.index[position], table.numbers(column)
    if np.isnan(values[position]):
        raise InputError(f"This row's '{column}' is blank already. Hide another row's.")
    ends = np.array([np.nanmin(values), np.nanmax(values)])
    if is_in_order(table, column):
        ends = values[[position - 1, position + 1]]
    if not (values % 1 > 0).any() and np.ptp(ends) <= 40:
        return Candidates.rounded(row, column, *ends)
    return Candidates(row, column, tuple(np.unique(np.linspace(ends[0], ends[1], 21)).tolist()))
