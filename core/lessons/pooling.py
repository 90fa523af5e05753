"""Three lines for each group: its own, the common one, and the partly pooled one between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, sums_by
from ..posterior import Posterior


@dataclass(frozen=True)
class Lines:
    """Of `y ~ x + (1 + x | group)`. A line is its height at x = 0, and its slope."""

    labels: list[str]
    own: Array  # (groups, 2), by least squares; NaN without two different x
    common: Array
    pooled: Array  # (groups, 2)

    @classmethod
    def of(cls, posterior: Posterior) -> Self:
        problem, regression = posterior.problem, posterior.problem.regression
        (term,), (x,) = problem.groupings, problem.values.values()
        theta, named = posterior.distribution.theta.mean(axis=0), len(term.labels)
        common = regression.designs[0].to_user @ theta[regression.spans[0]]
        effects = term.design.centring @ term.by_block(theta[None, regression.effect_spans[0]])[0]
        rows = problem.usable & problem.outcome.seen
        index, x, y = problem.groups[term.key][rows], x[rows], problem.rough_eta[rows]
        with np.errstate(all="ignore"):
            count, *sums = sums_by(index, np.array([1 + 0 * x, x, y]), term.blocks)
            middle, height = np.divide(sums, count)
            gap = x - middle[index]
            along, squares = sums_by(index, np.array([gap * y, gap**2]), term.blocks)
            slope = along / np.where(squares > 1e-20 * count * middle**2, squares, np.nan)
        own = np.column_stack([height - slope * middle, slope])
        labels = [label for (label,) in term.labels]
        return cls(labels, own[:named], common, (common + effects.T)[:named])

    def pooling(self, x: Array) -> float:
        """How far the lines have moved from their own to the common one, from 0 to 1."""
        at = np.array([1 + 0 * x, x])
        own, pooled = ((lines - self.common) @ at for lines in (self.own, self.pooled))
        kept = np.nansum(own * pooled) / max(np.nansum(own**2), 1e-300)
        return float(np.clip(1 - kept, 0, 1))
