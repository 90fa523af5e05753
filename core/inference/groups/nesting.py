"""Where classes lie within schools, the rows fix only the sum of the two effects.

Each is then held in place by the other. These moves trade between them and leave every sum as it
is, so the likelihood plays no part.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Generator, sums_by
from ...models.joint_prior import JointPrior
from ...models.regression import Regression, Rows


@dataclass(frozen=True, eq=False)
class Nesting:
    regression: Regression
    outer: tuple[int, int]  # a term, and its column
    inner: tuple[int, int]  # the term within it, and the same column there
    children: Array  # the inner groups that have rows
    parents: Array  # the outer group of each

    @classmethod
    def among(cls, regression: Regression, rows: Rows) -> list["Nesting"]:
        found = []
        for a, b in itertools.permutations(range(len(regression.terms)), 2):
            outer, inner = rows.terms[a], rows.terms[b]
            children, first, which = np.unique(inner.index, return_index=True, return_inverse=True)
            parents, terms = outer.index[first], (regression.terms[a], regression.terms[b])
            if terms[0].channel != terms[1].channel or (parents[which] != outer.index).any():
                continue
            for i, j in np.ndindex(terms[0].columns, terms[1].columns):
                alike = terms[0].design.names[i] == terms[1].design.names[j]
                if alike and np.allclose(outer.matrix[:, i], inner.matrix[:, j], 1e-12, 0):
                    found.append(cls(regression, (a, i), (b, j), children, parents))
        return found

    def trade(self, theta: Array, prior: JointPrior, rng: Generator) -> None:
        """In place: an exact draw of the outer effects, then Metropolis steps of their scale."""
        outer, outer_precision, outer_pull = self.regression.column_prior(theta, *self.outer)
        inner, inner_precision, inner_pull = self.regression.column_prior(theta, *self.inner)
        groups = outer.shape[1]
        # What the inner effects' prior says of a rise in each outer one.
        pull = -sums_by(self.parents, inner_pull[:, self.children], groups)
        bend = np.bincount(self.parents, minlength=groups) * inner_precision
        precision = outer_precision + bend
        shift = (
            outer_pull + pull + np.sqrt(precision) * rng.standard_normal(pull.shape)
        ) / precision
        drawn, pull = outer + shift, pull - bend * shift
        linear, square = (drawn * pull).sum(axis=1), (drawn**2 * bend).sum(axis=1)
        few, stretch = theta[:, : self.regression.dimension], np.zeros(len(theta))
        place = self.regression.scale_spans[self.outer[0]].start + self.outer[1]

        def log_density(stretch: Array) -> Array:
            rise, moved = np.expm1(stretch), few.copy()
            moved[:, place] += stretch
            return prior.value(moved) + rise * linear - rise**2 * square / 2

        height = log_density(stretch)
        for size in (1.5, 0.5, 0.15):
            trial = stretch + size * rng.standard_normal(len(theta))
            reached = log_density(trial)
            accepted = reached - height > -rng.standard_exponential(len(theta))
            stretch, height = (
                np.where(accepted, trial, stretch),
                np.where(accepted, reached, height),
            )
        drawn *= np.exp(stretch)[:, None]
        inner[:, self.children] -= (drawn - outer)[:, self.parents]
        outer[:], few[:, place] = drawn, few[:, place] + stretch
