"""The outcomes that were seen, to set beside a prediction."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array
from ..models.problem import Problem


@dataclass(frozen=True, eq=False)
class Observed:
    values: Array  # sorted, and without the atoms, such as a hurdle's zeros
    limits: Array  # of the censored ones, sorted
    rows: int
    resolution: float  # the least gap between two values
    rescaled: bool = False

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """Counts with an exposure or trials are for one unit of them."""
        outcome, atoms = problem.outcome, problem.regression.family.support.atoms
        known = outcome.informative & (outcome.size > 0)
        values = np.sort((outcome.lower[known] / outcome.size[known])[outcome.seen[known]])
        values = values[~np.isin(values, atoms)]
        gaps, limits = np.diff(np.unique(values)), np.sort(outcome.rough[outcome.censored])
        return cls(values, limits, int(known.sum()), float(gaps.min()) if len(gaps) else 0)

    def scaled(self, size: float) -> Self:
        """As if every row had this exposure, or this many trials."""
        return replace(self, values=size * self.values, rescaled=True)

    @property
    def middle(self) -> list[float]:
        """Where nearly all of them lie."""
        tail = len(self.values) // 50
        return self.values[[tail, -1 - tail]].tolist() if len(self.values) else []
