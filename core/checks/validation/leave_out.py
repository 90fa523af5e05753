"""Scores each row as if it had not been seen: exactly, by reweighting draws, or by refitting."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...prediction.averaged import Averaged
from ...inference.exact.linear import NormalLinear, completed_rows
from ...families.distribution import Distribution, Exponentiated
from ...families import StudentT
from ...models.outcome import Outcome
from ...models.problem import Problem
from ...predictive.totals import row_blocks
from ...progress import step
from ..common import Posterior, refit, without_outcomes
from .psis import smoothed
from ..row_draws import RowDraws, averaged_over_blanks
from ..scores import Scores, log_likelihood
from ..tallies import Tally

MOST_REFITS = 20
# With many rows each moves the posterior little, so fewer draws serve.
MOST_EVALUATIONS, FEWEST_DRAWS = 8_000_000, 100


def leave_each_out(posterior: Posterior, positions: Array) -> tuple[Scores, str, list[str]]:
    """The scores of these rows, the method's name and its notes."""
    problem, distribution = posterior.problem, posterior.distribution
    if isinstance(distribution, NormalLinear):
        return _linear(problem, distribution, positions), "exact", []
    if tally := Tally.of_prior(posterior):
        outcome = problem.outcome.take(positions)
        own = tally.of_rows(outcome)
        rest = tally.plus(np.maximum(own.sum(axis=1, keepdims=True) - own, 0))
        return Scores.of(rest.predictive(outcome.size), outcome), "exact", []
    distinct, twin = _distinct(problem, positions)
    if distribution.chains is None:
        return _refitted(posterior, distinct, len(distinct)).take(twin), "exact", []
    scores, notes = _reweighted(posterior, distinct)
    return scores.take(twin), "Pareto-smoothed importance sampling", notes


def _scored_by(posterior: Posterior, positions: Array, outcome: Outcome) -> Scores:
    """Rows whose outcomes this posterior has not seen."""
    problem, scores = posterior.problem, Scores.blank(len(positions))
    complete, blank = (
        np.flatnonzero(problem.complete[positions] == kind) for kind in (True, False)
    )
    for block in row_blocks(complete, posterior.distribution.components):
        mixture = posterior.distribution.predict(problem.rows.take(positions[block]))
        log_weights = np.log(mixture.weights)[:, None]
        scores.put(block, Scores.of(mixture.parts, outcome.take(block), log_weights))
    for part, parts in averaged_over_blanks(posterior, positions[blank]):
        scores.put(blank[part], Scores.of(parts, outcome.take(blank[part])))
    return scores


def _linear(problem: Problem, distribution: NormalLinear, positions: Array) -> Scores:
    scores, complete = Scores.blank(len(problem.table)), positions[problem.complete[positions]]
    for block in row_blocks(complete, distribution.components):
        scores.put(block, _downdated(problem, distribution, block, problem.rows.matrices[0][block]))
    if problem.model.candidates:
        uncertain, matrix, _ = completed_rows(problem)
        scores.put(uncertain, _downdated(problem, distribution, uncertain, matrix))
    return scores.take(positions)


def _downdated(problem: Problem, distribution: NormalLinear, positions: Array, matrix: Array) -> Scores:
    """Taking a row out of a least-squares fit needs only its residual and its leverage."""
    y = problem.rough_eta[positions]
    room = 1 - ((matrix @ np.linalg.inv(distribution.fitted.root)) ** 2).sum(axis=-1)
    error = (y - (matrix @ distribution.fitted.coefficients[..., None])[..., 0]) / room
    squares = distribution.df * distribution.scale[:, None] ** 2
    rest = squares - error**2 * room
    # Without such a row, the others leave a coefficient or the spread wholly unknown.
    needed = (room < 1e-10) | (rest < 1e-12 * squares) | (distribution.df <= 1)
    width = np.where(needed, np.nan, np.sqrt(rest / np.float64(distribution.df - 1) / room))
    parts: Distribution = StudentT(y - error, width, distribution.df - 1)
    if problem.regression.family.support.positive:
        parts = Exponentiated(parts)
    outcome = problem.outcome.take(positions)
    each = log_likelihood(parts, outcome)
    log_weights = np.log(distribution.weights)[:, None] - each
    return Scores.weighing(each, parts, outcome, log_weights - np.logaddexp.reduce(log_weights))


def _distinct(problem: Problem, positions: Array) -> tuple[Array, Array]:
    """One position for each distinct row, and each row's place among those."""
    outcome = problem.outcome
    # A row with a blank is like no other, since more columns than these may inform it.
    own = np.where(problem.complete, -1, np.arange(len(problem.table)))
    columns = [*problem.values.values(), outcome.size, outcome.lower, outcome.upper, own]
    rows = np.column_stack(columns)[positions]
    whole = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1])))[:, 0]
    _, first, twin = np.unique(whole, return_index=True, return_inverse=True)
    return positions[first], twin


def _reweighted(posterior: Posterior, positions: Array) -> tuple[Scores, list[str]]:
    problem, available = posterior.problem, len(posterior.distribution.theta)
    thinned = min(available, max(MOST_EVALUATIONS // len(positions), FEWEST_DRAWS))
    notes = [f"For speed, most rows are scored with {thinned:,} draws."] * (thinned < available)
    scores, trusted = Scores.blank(len(positions)), np.zeros(len(positions), dtype=bool)

    def score(rows: Array, blocks: Iterator[tuple[slice, Distribution]]) -> None:
        for part, parts in blocks:
            outcome = problem.outcome.take(positions[rows[part]])
            each = (
                _steadied(parts, outcome)
                if isinstance(parts, Averaged)
                else log_likelihood(parts, outcome)
            )
            log_weights, trusted[rows[part]] = smoothed(-each)
            scores.put(rows[part], Scores.weighing(each, parts, outcome, log_weights))

    complete = problem.complete[positions]
    for draws in sorted({thinned, available}):
        rows = np.flatnonzero(complete & ~trusted)
        score(rows, RowDraws.of(posterior, draws, imputed=False).given(positions[rows]))
    if len(rows := np.flatnonzero(~complete)):
        notes.append("A row with a blank predictor is predicted from its other predictors.")
        score(rows, averaged_over_blanks(posterior, positions[rows]))
    doubtful = np.flatnonzero(~trusted)
    if len(doubtful):
        refits = min(len(doubtful), MOST_REFITS)
        scores.put(doubtful, _refitted(posterior, positions[doubtful], refits))
        notes.append(
            "One row sways the fit so much that the model was fitted again without it."
            if refits == 1
            else f"{len(doubtful):,} rows sway the fit so much that the model was fitted again "
            f"without them, {'one' if refits == len(doubtful) else 'a few'} at a time."
        )
    return scores, notes


def _steadied(parts: Averaged, outcome: Outcome) -> Array:
    """Each draw's log likelihood, without the scatter that comes from averaging few fillings.

    Left in, that scatter would pass for the row's sway on the fit, and lower its score.
    """
    logs = log_likelihood(parts.each, outcome)
    peak = logs.max(axis=(0, 1))
    each = np.exp(logs - peak)
    means, noise = each.mean(axis=0), each.var(axis=0, ddof=1).mean(axis=0) / parts.repeats
    real = np.sqrt(np.nan_to_num(1 - noise / means.var(axis=0, ddof=1)).clip(0, 1))
    return peak + np.log(real * means + (1 - real) * means.mean(axis=0))


def _refitted(posterior: Posterior, positions: Array, refits: int) -> Scores:
    scores, problem = Scores.blank(len(positions)), posterior.problem
    for turn in range(refits):
        group = slice(turn, None, refits)
        hidden = positions[group]
        # Rows that the others cannot be fitted without keep no score.
        with step("Fitting without each row", turn / refits), suppress(InputError):
            rest = refit(posterior, without_outcomes(problem, hidden), posterior.prior)
            scores.put(group, _scored_by(rest, hidden, problem.outcome.take(hidden)))
    return scores
