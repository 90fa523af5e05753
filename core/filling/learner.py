"""One regression among the chained equations, with the terms that it has found so far."""

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from ..arrays import Array, sums_by
from .regressions.regression import ColumnRegression, Fit
from .regressions.terms import Search, Terms, with_bends, with_pairs
from .structure.borrowing import Loan, from_groups, from_neighbours
from .structure.keys import Structure

CLOSE = 0.6  # the share of a column's variance that a close line explains


@dataclass(frozen=True, eq=False)
class Predictors:
    """A regression's terms and, where a row of the design is a whole group, each row's group."""

    terms: Terms
    loans: tuple[Loan, ...] = ()
    pooled: Array | None = None

    def scores(self, table: Array, rows: Array) -> Array:
        if self.pooled is None:
            return table.take(rows, axis=-1)
        sizes = np.bincount(self.pooled)
        return (sums_by(self.pooled, table, len(sizes)) / sizes).take(self.pooled[rows], axis=-1)

    def design(self, table: Array, rows: Array) -> Array:
        return self.terms.at(self.scores(table, rows), rows)

    def widening(self, rows: Array) -> Array:
        """The nearest source has the last word."""
        if not self.loans:
            return np.ones(len(rows))
        variance = self.loans[0].variance
        return np.sqrt(variance[rows] / np.median(variance))


@dataclass(frozen=True, eq=False)
class WholeColumn:
    """A column's heaps and amounts together. A close line through them all helps each part."""

    main: Array
    rows: Array
    values: Array

    def index(self, table: Array) -> Array | None:
        """That line, as weights on the scores."""
        design, index = table[np.ix_(self.main, self.rows)], np.zeros(len(table))
        gram = design @ design.T + 1e-3 * np.eye(len(design))
        index[self.main] = np.linalg.solve(gram, design @ (self.values / self.values.std()))
        index[0] = 0
        explained = (index[self.main] @ design).var() - len(design) / len(self.rows)
        return index if explained > CLOSE else None


@dataclass(eq=False)
class Learner(Generic[Fit]):
    """A regression of some seen rows, whose terms are searched for afresh now and then."""

    regression: ColumnRegression[Fit]
    rows: Array
    predictors: Predictors
    tuned: bool = False
    whole: WholeColumn | None = None

    def search(self, table: Array, offered: Array, name: str, structure: Structure) -> None:
        regression, rows, count = self.regression, self.rows, table.shape[-1]
        index = self.whole.index(table) if self.whole else None
        terms = Terms.plain(self.predictors.terms.main, count, index)
        scores = self.predictors.scores(table, rows)
        design = terms.at(scores, rows)
        if not self.tuned:
            regression.tune(design, np.ones(len(rows)))
            self.tuned = True
        responses, residuals, weights = regression.working(design)
        search = Search(design, residuals, weights)
        if regression.bends:
            terms = with_pairs(with_bends(terms, search, scores, offered), search, scores)
        loans = []
        if self.predictors.pooled is None:
            known = np.full((2, min(len(responses), 2), count), np.nan)
            known[..., rows] = responses[:2], search.left[:2] * search.root
            for loan in _on_offer(name, structure, table, *known):
                # Each pair of rows counts twice here, and an unnamed group is one of many tried.
                expected = loan.groups is None or loan.source in structure.identifiers
                if chosen := search.add(loan.terms[:, rows], strictness=1.5 if expected else 4.5):
                    added = loan.terms[chosen] / loan.terms[chosen].std(axis=1, keepdims=True)
                    terms = replace(terms, borrowed=np.vstack([terms.borrowed, added]))
                    loans.append(loan)
        self.predictors = replace(self.predictors, terms=terms, loans=tuple(loans))
        regression.tune(terms.at(scores, rows), self.predictors.widening(rows))

    def fit(self, table: Array) -> tuple[Predictors, Fit]:
        design, main = self.predictors.design(table, self.rows), len(self.predictors.terms.main)
        return self.predictors, self.regression.fit(design, main)


def _on_offer(
    name: str, structure: Structure, table: Array, responses: Array, residuals: Array
) -> list[Loan]:
    groupings = {key: index for key, index in structure.groupings.items() if key != name}
    loans = from_groups(groupings, responses, residuals)
    if (clock := structure.clock) is None or name in (clock.name, clock.key):
        return loans
    return [*from_neighbours(clock.name, clock.times, clock.series, responses, residuals), *loans]
