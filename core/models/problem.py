"""A table and a model made ready for inference, once for any number of priors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..tables import Table
from .design import Design
from .families import family_named
from .formula import INTERCEPT, Factor, Term
from .least_squares import LeastSquares
from .likelihood import Likelihood
from .model import Model
from .outcome import Outcome, read_outcome
from .regression import Regression, Rows
from .variables import Levels, Values, any_blank, check_scale, encode, find_levels, outside_domain


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    model: Model
    regression: Regression
    levels: Levels
    values: Values  # of each predictor
    outcome: Outcome
    notes: tuple[str, ...]

    @cached_property
    def rows(self) -> Rows:
        """Every row of the table. One with a blank predictor holds NaN."""
        return self.regression.rows(self.values, self.outcome.size)

    @cached_property
    def complete(self) -> Array:
        """Which rows have all their predictors."""
        return ~any_blank(self.values, len(self.table))

    @cached_property
    def usable(self) -> Array:
        return self.complete & self.outcome.informative

    @cached_property
    def likelihood(self) -> Likelihood:
        """Of the rows that have all their predictors."""
        return Likelihood.of(
            self.regression, self.rows.take(self.usable), self.outcome.take(self.usable)
        )

    @cached_property
    def rough_eta(self) -> Array:
        """Each informative row's outcome on the scale of the linear predictor; else NaN."""
        known = self.outcome.take(self.outcome.informative)
        eta = np.full(len(self.table), np.nan)
        eta[self.outcome.informative] = self.regression.family.rough_eta(known.rough, known.size)
        return eta

    @cached_property
    def least_squares(self) -> LeastSquares:
        """Of the complete, uncensored rows: the fit of a normal model, and a start for others."""
        rows = self.usable & self.outcome.seen
        return LeastSquares.of(self.rows.matrices[0][rows], self.rough_eta[rows])

    @cached_property
    def centre_and_spread(self) -> tuple[float, float]:
        """Of the outcome, on the scale of the linear predictor. Default priors follow them."""
        eta = self.rough_eta[self.outcome.informative]
        if not len(eta):
            return 0.0, 1.0
        centre, spread = float(eta.mean()), float(eta.std())
        fallback = 1.0 if self.regression.family.positive else abs(centre) or 1.0
        return centre, spread if spread > 1e-13 * abs(centre) else fallback


def prepare(table: Table, model: Model) -> Problem:
    family = family_named(model.family)
    outcome = read_outcome(table, model, family)
    if not outcome.informative.any() and len(table):
        raise InputError(
            f"Column '{model.formula.outcome}' has no value to learn from. Choose another outcome."
        )
    if not len(table):
        raise InputError("The table has no rows. Add at least one.")
    for cell in model.candidates:
        table = table.hide(cell.column, [table.position(cell.row)])
    sides = [model.formula.terms, model.formula.presence or (INTERCEPT,)]
    sides = sides[: family.linear_predictors]
    factors = factors_of(sides)
    levels = find_levels(table, factors)
    values = {name: encode(table, name, levels) for name in model.formula.predictors}
    notes = [*outcome.notes, *_check_predictors(table, factors, values, levels)]
    designs = tuple(Design.learn(terms, values, levels, len(table)) for terms in sides)
    if not all(design.names for design in designs):
        raise InputError("The formula leaves no coefficient to fit. Keep the intercept.")
    return Problem(table, model, Regression(family, designs), levels, values, outcome, tuple(notes))


def factors_of(sides: list[tuple[Term, ...]]) -> list[Factor]:
    return list(dict.fromkeys(factor for terms in sides for term in terms for factor in term))


def _check_predictors(
    table: Table, factors: list[Factor], values: Values, levels: Levels
) -> list[str]:
    for factor in factors:
        if "log" not in factor.transforms:
            check_scale(table, factor.column, values[factor.column])
        if (wrong := outside_domain(factor, values[factor.column])).any():
            value = values[factor.column][wrong][0]
            reason = f"{factor} cannot be taken of {value:g}. Correct it, or drop the transform"
            table.refuse(factor.column, wrong, reason)
    notes = []
    for name, column in values.items():
        if np.isnan(column).all():
            raise InputError(f"Column '{name}' has no values. Leave it out of the model.")
        if name in levels and len(levels[name]) == 1:
            notes.append(f"'{name}' is '{levels[name][0]}' in every row, so it explains nothing.")
        if name not in levels and table.frame[name].dtype.kind == "M":
            notes.append(f"'{name}' holds dates, so its slope is for one day.")
    return notes
