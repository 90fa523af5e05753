"""What is known of the unseen cells of a fitted table: of one, or of all at a glance."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, check_level
from ..inference.exact.linear import NormalLinear, completions
from ..inference.parameters import Draws
from ..models.cases import Cases
from ..models.joint.column import ImputedColumn
from ..models.model import Candidates
from ..models.variables import as_dates
from ..predictive import Predictive, Sample
from ..predictive.mixture import Choices
from ..tables import Table
from .completion import Completion
from .predictors import PredictorModels

SUMMARY = ["row", "column", "value", "lower", "upper", "probability"]
DRAWS = 20_000  # of a value that is rounded


def one_cell(completion: Completion, row: Hashable, name: str) -> Predictive:
    problem, distribution = completion.problem, completion.distribution
    model, position = problem.model, problem.table.position(row)
    listed = [cell for cell in model.candidates if (cell.row, cell.column) == (row, name)]
    if listed and isinstance(distribution, NormalLinear):
        chosen = completions(problem)[0][:, model.candidates.index(listed[0])]
        return _among_candidates(
            listed[0], np.bincount(chosen, distribution.weights), problem.levels
        )
    if name not in (model.formula.outcome, *model.formula.predictors, *model.auxiliary):
        raise InputError(f"'{name}' is not the outcome or a predictor of this model.")
    here = np.arange(len(problem.table)) == position
    if name not in completion.columns or not completion.columns[name].unseen[position]:
        if name in model.auxiliary and pd.isna(problem.table.frame[name].iloc[position]):
            raise InputError(f"The model's own columns are complete, so '{name}' was not needed.")
        problem.table.refuse(name, here, "this cell was seen. Pick an unseen one")
    if name == model.formula.outcome:
        if np.isnan(problem.outcome.size[position]):
            problem.table.refuse(str(model.size), here, f"'{name}' depends on it. Fill it in")
        if not problem.outcome_is_parent:
            return replace(_outcome(completion, position), labels=problem.outcome.labels)
    column, values = completion.columns[name], completion.row(position)[1][name]
    if not listed:
        values = column.tidy(values, column.lower[position], column.upper[position])
    if not listed and column.options is None:
        drawn = from_draws(column, values, None, column.family.support.atoms)
        top = min(column.upper[position], column.bounds[1])
        endless = np.isinf(top) and not column.family.mean_survives_mixing
        held = problem.outcome.seen[position] and name in problem.values
        if endless and not held:  # a log-t has no mean
            drawn = replace(drawn, known_mean=lambda: np.full(1, np.inf))
        return drawn
    options = completion.run.joint.options(position, name)
    if listed:
        return _among_candidates(listed[0], (values == options).mean(axis=0), problem.levels)
    return from_draws(column, values, options)


def from_draws(
    column: ImputedColumn, values: Array, options: Array | None, atoms: tuple[float, ...] = ()
) -> Predictive:
    """One cell, from values of shape (draws, 1): among a few `options`, or else any number."""
    if options is None:
        return Predictive.of(Sample(values, column.whole, atoms))
    choices = Choices(options, (values == options).mean(axis=0))
    return replace(Predictive.of(choices), labels=column.labels)


def _among_candidates(cell: Candidates, weights: Array, levels: Mapping[str, object]) -> Predictive:
    if cell.column not in levels:
        return Predictive.of(Choices(np.array(cell.values, dtype=float), weights))
    choices = Choices(np.arange(len(weights), dtype=float), weights)
    return replace(Predictive.of(choices), labels=cell.values)


def _outcome(completion: Completion, position: int) -> Predictive:
    """A blank outcome is its row's prediction, kept within limits and rounded as its copies are."""
    problem, distribution, at = completion.problem, completion.distribution, np.array([position])
    outcome, regression = problem.outcome.take(at), problem.regression
    if problem.complete[position]:
        rows = problem.rows.take(at)
    else:
        theta, values = completion.row(position)
        distribution = Draws(regression, theta, distribution.method)
        rows = regression.rows(values)
    column, marginal = problem.shown_outcome, distribution.predict(rows)
    lower, upper = column.unrounded.limits(column.lower[at], column.upper[at])
    free = regression.family.support.discrete or regression.family.support.atoms
    if outcome.censored[0] or not (free or (np.isinf(lower) & np.isinf(upper)).all()):
        limits = (outcome.lower, outcome.upper) if free else (lower, upper)
        marginal = distribution.censored(rows, *limits)
    models = PredictorModels(problem, completion.distribution.run, completion.seed)
    endless = np.isinf(upper[0]) and not outcome.censored[0]
    if endless and models.lacks_mean(Cases.fitted(problem))[position]:
        marginal = replace(marginal, finite_mean=False)
    return as_recorded(Predictive.of(marginal), column, position, completion.seed)


def as_recorded(value: Predictive, column: ImputedColumn, position: int, seed: int) -> Predictive:
    """In whole numbers, if the column is and its family is not."""
    if not column.whole or column.family.support.discrete:
        return value
    drawn = column.tidy(value.sample(DRAWS, seed), column.lower[position], column.upper[position])
    return replace(Predictive.of(Sample(drawn, True)), known_mean=value.mean)


def summarise(
    table: Table, columns: Mapping[str, ImputedColumn], draws: Mapping[str, Array], level: float
) -> pd.DataFrame:
    """The median and an interval or, for categories, the likeliest one and its probability."""
    check_level(level)
    parts = []
    for name, values in draws.items():
        column, drawn = columns[name], ~np.isnan(values).all(axis=0)
        positions, values = column.positions[drawn], values[:, drawn]
        part = {"row": table.frame.index[positions], "column": name}
        if column.labels is None:
            tails = [0.5, (1 - level) / 2, (1 + level) / 2]
            ranks = np.ceil(np.outer(tails, (~np.isnan(values)).sum(axis=0))).astype(int) - 1
            found: Any = np.take_along_axis(np.sort(values, axis=0), ranks, axis=0)
            if name in table.frame and table.frame[name].dtype.kind == "M":
                found = [as_dates(days, table.frame[name]).astype(object) for days in found]
            part |= dict(zip(["value", "lower", "upper"], found, strict=True))
        else:
            shares = np.array([(values == code).mean(axis=0) for code in range(len(column.labels))])
            shares /= shares.sum(axis=0)
            labels = np.array(column.labels, dtype=object)[shares.argmax(axis=0)]
            part |= {"value": pd.array(labels, dtype=object), "probability": shares.max(axis=0)}
        parts.append(pd.DataFrame(part).set_axis(positions))
    summary = pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame()
    summary = summary.reindex(columns=SUMMARY)
    if table.repeats_rows:  # copies of one row have the same answer
        summary = summary.drop_duplicates(["row", "column"])
    return summary.reset_index(drop=True)
