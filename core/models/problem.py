"""A table and a model made ready for inference, once for any number of priors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError
from ..families import Family, Gaussian, LogGaussian, family_named
from ..tables import Table
from .formula import MOST_COEFFICIENTS, Factor, Formula, Grouping, Interaction
from .grouped import check_varies_within, group_notes
from .joint.column import ImputedColumn
from .joint.joint_model import JointModel, check_mentioned, choose_columns, in_force
from .joint.outcome_column import as_shown, outcome_column
from .joint.settings import within_bounds
from .least_squares import LeastSquares
from .likelihood import Likelihood
from .model import Model
from .outcome import Outcome, family_of, read_outcome
from .regression import Regression, Rows
from .terms.clock import with_dates
from .terms.design import Design
from .terms.groups import GroupEffects
from .terms.series import SeriesTerm, check_combination
from .variables import (
    SIZE,
    Levels,
    Values,
    any_blank,
    check_scale,
    encode,
    find_levels,
    outside_domain,
)
from .weights import repeated
from .where import filtered


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    model: Model
    regression: Regression
    levels: Levels
    values: Values  # of each predictor
    outcome: Outcome
    notes: tuple[str, ...]
    groups: Values  # each row's group, for each term
    series: SeriesTerm | None = None

    @cached_property
    def inputs(self) -> Values:
        """All that the regression reads from a row."""
        return {**self.values, **self.groups, SIZE: self.outcome.size}

    @cached_property
    def rows(self) -> Rows:
        """Every row of the table. One with a blank predictor holds NaN."""
        return self.regression.rows(self.inputs)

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
        straight = self.rows.matrices[0][rows]
        straight[:, self.regression.designs[0].penalised] = 0
        return LeastSquares.of(straight, self.rough_eta[rows])

    @cached_property
    def centre_and_spread(self) -> tuple[float, float]:
        """Of the outcome, on the scale of the linear predictor. Default priors follow them."""
        eta = self.rough_eta[self.outcome.informative]
        if not len(eta):
            return 0.0, 1.0
        centre, spread = float(eta.mean()), float(eta.std())
        fallback = 1.0 if self.regression.family.support.positive else abs(centre) or 1.0
        return centre, spread if spread > 1e-13 * abs(centre) else fallback

    @cached_property
    def joint_model(self) -> JointModel:
        """The joint model of the predictors, the outcome and the auxiliary columns."""
        table, model = self.table, self.model
        designs = [*self.regression.designs, *(term.design for term in self.regression.terms)]
        terms = tuple(term for design in designs for term in design.codings)
        levels = {**self.levels, **find_levels(table, map(Factor, model.auxiliary))}
        columns = choose_columns(table, self.values, levels, model, factors=self.factors)
        columns.append(outcome_column(model, self.regression.family, self.outcome))
        named = {c.name: c for c in choose_columns(table, model.auxiliary, levels, model, columns)}
        return JointModel(named, terms, model.formula.outcome, in_force(model.not_at_random, named))

    @property
    def plainly_normal(self) -> bool:
        """Normal on the scale of η, with one σ and no late entry: what the closed forms need."""
        return self.regression.family in (Gaussian, LogGaussian) and self.outcome.entry is None

    @property
    def groupings(self) -> list[GroupEffects]:
        return [term for term in self.regression.terms if isinstance(term, GroupEffects)]

    @property
    def factors(self) -> list[Factor]:
        return factors_of(self.model.formula)

    @cached_property
    def shown_outcome(self) -> ImputedColumn:
        column = outcome_column(self.model, self.regression.family, self.outcome)
        return as_shown(column, self.table, self.model, self.outcome)

    @cached_property
    def candidates(self) -> dict[tuple[int, str], tuple[Array, Array]]:
        """By row position and column: a cell's candidate values as numbers, and their chances."""
        codes = {}
        for cell in self.model.candidates:
            name, place = cell.column, (self.table.position(cell.row), cell.column)
            values = encode(Table(pd.DataFrame({name: cell.values})), name, self.levels)
            uses = [outside_domain(f, values) for f in self.factors if f.column == name]
            if not uses or np.any([*uses, np.isnan(values), (values < 0) & (name in self.levels)]):
                raise InputError(
                    f"Column '{name}', row {cell.row}: a candidate value is not one that this "
                    "predictor can take. Correct it."
                )
            codes[place] = values, np.array(cell.probabilities)
        return codes

    @cached_property
    def outcome_is_parent(self) -> bool:
        """Whether later equations depend on the outcome, so that it too is imputed."""
        model, stated = self.model, self.model.not_at_random
        if model.auxiliary:
            return not (self.complete & self.outcome.seen).all()
        return bool(
            stated and stated.column == model.formula.outcome and self.joint_model.not_at_random
        )

    def under(self, model: Model) -> "Problem":
        """With other settings for the blanks, and the formula and the bounds as they were."""
        _check_settings(model)
        _check_drawable(model, self.regression.family, self.outcome)
        return replace(self, model=model)

    @cached_property
    def needs_imputing(self) -> bool:
        """Whether unseen cells bear on θ, other than those that have candidate values."""
        for name, values in self.values.items():
            blank = np.isnan(values) & self.outcome.informative
            blank[[row for row, column in self.candidates if column == name]] = False
            if blank.any():
                return True
        return self.outcome_is_parent


def prepare(table: Table, model: Model) -> Problem:
    family = family_named(model.family)
    _check_settings(model)
    if model.formula.series:
        check_combination(model, family)
        table = with_dates(table, model.formula.series.column)
    table, model, chosen = _rows_in_use(table, model)
    table.require_settled(model.columns)
    name = model.formula.outcome
    table = within_bounds(table, (b for b in model.bounds if b.row is not None or b.column == name))
    table, counted = repeated(table, model)
    outcome = read_outcome(table, model, family)
    family = family_of(family, model, outcome)
    if not outcome.informative.any() and len(table):
        raise InputError(
            f"Column '{model.formula.outcome}' has no value to learn from. Choose another outcome."
        )
    if not len(table):
        raise InputError("The table has no rows. Add at least one.")
    for cell in model.candidates:
        table = table.hide(cell.column, [table.position(cell.row)])
    sides = _sides(model.formula, family)
    factors = factors_of(model.formula)
    levels = find_levels(table, factors)
    values = {name: encode(table, name, levels) for name in model.formula.predictors}
    notes = [*chosen, *counted, *outcome.notes, *_check_predictors(table, factors, values, levels)]
    # Rows without an outcome must not move the scales that default priors follow.
    told = {name: column[outcome.informative] for name, column in values.items()}
    rows = int(outcome.informative.sum())
    learnt = {own: Design.learn(own, told, levels, rows) for own in dict(sides)}
    designs = tuple(learnt[own] for own, _ in sides)
    if (size := sum(len(design.scale) for design in designs)) > 2 * MOST_COEFFICIENTS:
        raise InputError(
            f"The model would have {size:,} coefficients in all, and the limit is "
            f"{2 * MOST_COEFFICIENTS}. Use fewer predictors, or merge rare labels."
        )
    if not all(design.names for design in designs):
        raise InputError("The formula leaves no coefficient to fit. Keep the intercept.")
    terms, groups = [], {}
    for channel, grouping in ((j, g) for j, (_, own) in enumerate(sides) for g in own):
        design = Design.learn(grouping.terms, told, levels, rows)
        term = GroupEffects.learn(
            grouping, table, design, channel, family.predictors[channel].prefix
        )
        groups[term.key] = term.index(table, fitted=True)
        check_varies_within(term, groups[term.key], outcome, family, name)
        terms.append(term)
    regression, notes = Regression(family, designs, tuple(terms)), notes + group_notes(terms)
    problem = Problem(table, model, regression, levels, values, outcome, tuple(notes), groups)
    _check_drawable(model, family, outcome)
    if model.formula.series:
        slopes = regression.coefficients - 1
        return replace(problem, series=SeriesTerm.learn(table, model, outcome, values, slopes))
    if model.mentioned or model.auxiliary:
        with np.errstate(all="ignore"):
            problem.joint_model  # noqa: B018 - a wrong setting is refused now, not at the first blank
    return problem


def _rows_in_use(table: Table, model: Model) -> tuple[Table, Model, list[str]]:
    """What is said of a cell goes with its row, if the filter leaves that out."""
    kept, notes = filtered(table, model.where)
    if len(kept) < len(table):
        gone = table.frame.index.difference(kept.frame.index)
        bounds = tuple(b for b in model.bounds if b.row is None or b.row not in gone)
        cells = tuple(cell for cell in model.candidates if cell.row not in gone)
        model = replace(model, bounds=bounds, candidates=cells)
    return kept, model, notes


def _check_drawable(model: Model, family: type[Family], outcome: Outcome) -> None:
    """Where other columns follow the outcome, its cells are sampled as a plain number's are."""
    name, support = model.formula.outcome, family.support
    followed = model.auxiliary or (model.not_at_random and model.not_at_random.column == name)
    shares = not support.discrete and support.upper < np.inf
    if followed and (support.atoms or shares or model.entry) and not outcome.seen.all():
        raise InputError(
            f"The unseen values of '{name}' can be predicted in this model, but not with auxiliary "
            "columns or as missing not at random. Leave those settings out."
        )


def _sides(
    formula: Formula, family: type[Family]
) -> list[tuple[tuple[Interaction, ...], list[Grouping]]]:
    """The terms and the groupings of each of the family's linear predictors."""
    follows = family.presence_follows_terms and formula.presence is None
    names = (predictor.side for predictor in family.predictors)
    return [formula.side("terms" if follows and name == "presence" else name) for name in names]


def _check_settings(model: Model) -> None:
    outcome, predictors = model.formula.outcome, model.formula.predictors
    check_mentioned(model, [outcome, *predictors, *model.auxiliary])
    for name in set(model.auxiliary) & {outcome, *predictors}:
        raise InputError(f"'{name}' is in the formula already, so it cannot be auxiliary too.")
    for role in set(model.limit_columns) & {
        *predictors,
        *model.auxiliary,
        *model.formula.group_columns,
    }:
        raise InputError(f"'{role}' is part of the outcome, so it cannot predict it. Leave it out.")
    if outcome in dict(model.families):
        raise InputError(f"'{outcome}' is the outcome. Set its family with `family`.")


def factors_of(formula: Formula) -> list[Factor]:
    return list(dict.fromkeys(factor for term in formula.all_terms for factor in term))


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
        if name not in levels and table.frame[name].dtype.kind in "mM":
            notes.append(f"'{name}' holds dates or durations, so its slope is for one day.")
    return notes
