"""The distribution of each fitted row's outcome, for each draw of the parameters.

A row with a blank predictor has two. With the blank as it was imputed, a right model's errors
look like noise, whatever made it go missing. With the blank averaged over, the row has not seen
its own outcome, and so can be scored.
"""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import CACHE_SIZED, Array, slices
from ..inference.augmentation import Augmented, augment
from ..families.distribution import Distribution
from ..models.joint_prior import JointPrior
from ..models.problem import Problem
from ..models.variables import Values
from ..progress import report
from .common import FEW_DRAWS, Posterior, randomness
from .scores import Scores

MOST_FILLINGS, FILLINGS_A_ROW, DRAWS_WITH_BLANKS = 4_000_000, (400, 40_000), 1000


def _blocks(rows: int, draws: int) -> Iterator[slice]:
    for part in slices(rows, 4 * CACHE_SIZED // draws):
        report("Checking the rows", part.start / rows)
        yield part


def has_blanks(problem: Problem) -> bool:
    return bool((problem.outcome.informative & ~problem.complete).any())


@dataclass(frozen=True, eq=False)
class RowDraws:
    """Draws of θ, each with the imputed cells that go with it."""

    problem: Problem
    theta: Array
    cells: dict[str, Array]  # by column, of shape (completed tables, blanks)
    tables: Array  # which completed table each draw has

    @classmethod
    def of(cls, posterior: Posterior, count: int, imputed: bool = True) -> Self:
        problem, distribution, rng = posterior.problem, posterior.distribution, randomness(posterior, 1)
        if not (imputed and has_blanks(problem)):
            return cls(problem, distribution.draw(count, rng), {}, np.zeros(0))
        if not isinstance(distribution, Augmented):  # an exact mixture keeps no cells
            prior = JointPrior.of(problem.regression, posterior.prior)
            distribution = augment(problem, prior, FEW_DRAWS, rng)
        run = distribution.run
        tables = np.resize(rng.permutation(len(run.kept)), count)
        theta = run.theta[problem.model.formula.outcome][run.kept[tables]]
        return cls(
            problem, theta, {n: c for n, c in run.cells.items() if n in problem.values}, tables
        )

    def values(self, positions: Array) -> Values:
        """The predictors, with a leading axis of draws where any of these rows is blank."""
        values = {name: column[positions] for name, column in self.problem.values.items()}
        for name, cells in self.cells.items():
            if (blank := np.isnan(values[name])).any():
                places = np.searchsorted(self._blanks[name], positions[blank])
                values[name] = np.tile(values[name], (len(self.theta), 1))
                values[name][:, blank] = cells[np.ix_(self.tables, places)]
        return values

    @cached_property
    def _blanks(self) -> dict[str, Array]:
        return {name: np.flatnonzero(np.isnan(self.problem.values[name])) for name in self.cells}

    def given(self, positions: Array) -> Iterator[tuple[slice, Distribution]]:
        """Distributions of shape (draws, rows), for one slice of `positions` at a time."""
        regression, size = self.problem.regression, self.problem.outcome.size
        # With imputed cells, each draw has a design matrix of its own.
        width = 1 + regression.coefficients // 8 * bool(self.cells)
        for part in _blocks(len(positions), len(self.theta) * width):
            here = positions[part]
            rows = regression.rows(self.values(here), size[here]) if self.cells else None
            yield part, regression.given(self.theta, rows or self.problem.rows.take(here))

    def scores(self, positions: Array) -> Scores:
        scores = Scores.blank(len(positions))
        for part, parts in self.given(positions):
            scores.put(part, Scores.of(parts, self.problem.outcome.take(positions[part])))
        return scores


def blanks_explain(
    posterior: Posterior, complete: Scores, blank_rows: Array, levels: Iterable[float]
) -> bool:
    """Whether predictions that look off are fine once the rows with blanks join in, as imputed.

    If high outcomes tend to lose a predictor, the complete rows run low under a right model.
    """
    if not len(blank_rows):
        return False
    imputed = RowDraws.of(posterior, 1).scores(blank_rows)
    both = Scores(*map(np.concatenate, zip(astuple(complete), astuple(imputed), strict=True)))
    return not both.breaks_balance() and not any(map(both.breaks_promise, levels))


def averaged_over_blanks(
    posterior: Posterior, positions: Array
) -> Iterator[tuple[slice, Distribution]]:
    """As `RowDraws.given`, with each blank drawn many times from the row's other predictors."""
    fillings = int(np.clip(MOST_FILLINGS // max(len(positions), 1), *FILLINGS_A_ROW))
    count = min(fillings // 4, DRAWS_WITH_BLANKS)
    width = 1 + posterior.problem.regression.coefficients // 8
    for part in _blocks(len(positions), fillings * width):
        yield part, posterior.given_each_draw(positions[part], count, fillings // count)
