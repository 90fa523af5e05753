"""The families that could describe an outcome, and how well each fits it at its best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..families import FAMILIES, Family
from ..families.family import PRESENCE
from ..inference.estimate import best_peak
from ..models.model import Model
from ..models.problem import Problem, prepare
from ..tables import Table
from .scores import log_likelihood

# Enough of the default prior to stop an estimate running off, and too little to change a fit.
PRIOR_WEIGHT = 0.02
NEAR_ZERO = 10  # whole numbers that never come this low, like a pulse, are not taken for counts


def as_family(model: Model, family: type[Family]) -> Model:
    formula = model.formula
    if PRESENCE not in family.predictors:
        formula = formula.without_presence()
    if not family.spread():
        formula = formula.without_spread()
    return replace(model, formula=formula, family=family.name)


def suited(table: Table, model: Model, families: list[type[Family]]) -> Iterator[Problem]:
    """The model in each of these families that can hold its outcome."""
    for family in families:
        try:
            yield prepare(table, as_family(model, family))
        except InputError:
            continue


def same_kind(problem: Problem) -> list[type[Family]]:
    """Amounts, with or without exact zeros; counts; labels; or successes out of trials.

    A yes or no has no spread to add to. Nor does lying under 100 make a number a share.
    """
    own = problem.regression.family
    if own.support.upper < np.inf and own.support.atoms:
        return [FAMILIES[own.name]]
    if own.sized_by == "trials" and (problem.outcome.size[problem.outcome.informative] <= 1).all():
        return [family for family in FAMILIES.values() if family is own]
    return [
        family
        for family in FAMILIES.values()
        if family.name == own.name or (_kind(family) == _kind(own) and family.support.upper > 1)
    ]


def _kind(family: type[Family]) -> tuple[object, ...]:
    return family.sized_by, family.support.labelled, family.support.atoms


def could_be_counts(problem: Problem) -> bool:
    """Whole numbers that come near zero, where a column's role does not settle what they are."""
    model, known = problem.model, problem.outcome.take(problem.outcome.informative)
    family = problem.regression.family
    settled = family.sized_by == "trials" or family.support.atoms or family.support.upper < np.inf
    if settled or model.size is not None or model.limit_columns:
        return False
    whole = known.seen.all() and (known.lower % 1 == 0).all()
    return bool(whole and 0 <= known.lower.min() <= NEAR_ZERO)


@dataclass(frozen=True, eq=False)
class BestFit:
    """Maximum likelihood, on the rows that have all their predictors. It needs no prior."""

    problem: Problem
    theta: Array

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(problem, best_peak(problem, PRIOR_WEIGHT).centre)

    @property
    def family(self) -> type[Family]:
        return self.problem.regression.family

    def given(self, positions: Array) -> Family:
        return self.problem.regression.given(self.theta[None], self.problem.rows.take(positions))

    def log_likelihood(self, rounded: bool) -> float:
        """With `rounded`, an amount gives the chance of each whole number, as a count does."""
        outcome = self.problem.outcome.take(self.problem.usable)
        if rounded and not self.family.support.discrete:
            floor = self.family.support.lower
            lower, upper = np.maximum(outcome.lower - 0.5, floor), outcome.upper + 0.5
            outcome = replace(outcome, lower=lower, upper=upper)
        return float(log_likelihood(self.given(self.problem.usable), outcome).sum())
