"""Scores each row as if it had not been seen: exactly, by reweighting draws, or by refitting."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple

import numpy as np
import pandas as pd

from ...arrays import CACHE_SIZED, Array, distinct_rows, slices
from ...errors import InputError
from ...families.distribution import Distribution
from ...inference.sampling import RESAMPLING
from ...models.outcome import Outcome
from ...models.problem import Problem
from ...posterior import Posterior
from ...prediction.averaged import Averaged
from ...predictive.totals import row_blocks
from ...progress import report, step
from ..common import FEW_DRAWS, randomness, refit, without_outcomes
from ..scores import Scores, log_likelihood
from .psis import smoothed

MOST_REFITS, MOST_SLOW_REFITS = 20, 10
# With many rows each moves the posterior little, so fewer draws serve.
MOST_EVALUATIONS, FEWEST_DRAWS = 8_000_000, 100
MOST_FILLINGS, FILLINGS_A_ROW, DRAWS_WITH_BLANKS = 4_000_000, (400, 40_000), 1000


def leave_each_out(posterior: Posterior, positions: Array) -> tuple[Scores, str, list[str]]:
    """The scores of these rows, the method's name and its notes."""
    problem, distribution = posterior.problem, posterior.distribution
    if closed_form := distribution.leave_one_out(problem, positions):
        scores = Scores.blank(len(problem.table))
        for rows, parts, log_weights in closed_form:
            scores.put(rows, Scores.of(parts, problem.outcome.take(rows), log_weights))
        return scores.take(positions), "exact", []
    distinct, twin = _distinct(problem, positions)
    if distribution.exact:
        return _refitted(posterior, distinct, np.arange(len(distinct))).take(twin), "exact", []
    scores, notes = _reweighted(posterior, distinct)
    return scores.take(twin), "Pareto-smoothed importance sampling", notes


def group_numbers(problem: Problem, column: str) -> Array:
    """Of a grouping of the model's, or of any column. A blank is a group by itself."""
    for term in problem.groupings:
        if term.grouping.name == column:
            return problem.groups[term.key]
    codes = pd.factorize(problem.table.column(column))[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def leave_groups_out(
    posterior: Posterior, positions: Array, groups: Array, column: str
) -> tuple[Scores, str, list[str]]:
    """A group without outcomes keeps only its prior, and so is predicted as a new one is."""
    distinct, places = np.unique(groups, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(f"'{column}' puts all the rows in one group. Choose another column.")
    folds = min(len(distinct), _most_refits(posterior))
    notes = []
    if folds < len(distinct):
        notes.append(f"The {len(distinct):,} groups are held out in {folds} batches.")
    order = randomness(posterior, 2).permutation(len(distinct))
    return _refitted(posterior, positions, order[places] % folds), "refitting", notes


def _most_refits(posterior: Posterior) -> int:
    slow = posterior.problem.regression.multilevel and not posterior.method.startswith(RESAMPLING)
    return MOST_SLOW_REFITS if slow else MOST_REFITS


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
    for part, parts in _averaged_over_blanks(posterior, positions[blank]):
        scores.put(blank[part], Scores.of(parts, outcome.take(blank[part])))
    return scores


def _averaged_over_blanks(
    posterior: Posterior, positions: Array
) -> Iterator[tuple[slice, Distribution]]:
    """Each blank is drawn from its row's other predictors, so the row can be scored."""
    fillings = int(np.clip(MOST_FILLINGS // max(len(positions), 1), *FILLINGS_A_ROW))
    count = min(fillings // 4, DRAWS_WITH_BLANKS)
    width = fillings * (1 + posterior.problem.regression.coefficients // 8)
    for part in slices(len(positions), 4 * CACHE_SIZED // width):
        report("Checking the rows", part.start / len(positions))
        rows = positions[part]
        yield part, posterior.fitted_rows.averaged(rows, count, fillings // count, posterior.seed)


def blanks_explain(
    posterior: Posterior, complete: Scores, blank_rows: Array, levels: Iterable[float]
) -> bool:
    """Whether predictions that look off are fine once the rows with blanks join in, as imputed.

    If high outcomes tend to lose a predictor, the complete rows run low under a right model.
    """
    if not len(blank_rows):
        return False
    draws = posterior.completion.for_rows(blank_rows, 1, randomness(posterior, 1))
    imputed = Scores.of_completed(draws, blank_rows)
    both = Scores(*map(np.concatenate, zip(astuple(complete), astuple(imputed), strict=True)))
    return not both.breaks_balance() and not any(map(both.breaks_promise, levels))


def _distinct(problem: Problem, positions: Array) -> tuple[Array, Array]:
    """One position for each distinct row, and each row's place among those."""
    outcome = problem.outcome
    # A row with a blank is like no other, since more columns than these may inform it.
    own = np.where(problem.complete, -1, np.arange(len(problem.table)))
    columns = [*problem.inputs.values(), outcome.lower, outcome.upper, own]
    columns += [] if outcome.entry is None else [outcome.entry]
    first, twin = distinct_rows([column[positions] for column in columns])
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
        drawn = posterior.completion.for_rows(positions[rows], draws, randomness(posterior, 1))
        score(rows, drawn.given(positions[rows]))
    if len(rows := np.flatnonzero(~complete)):
        notes.append("A row with a blank predictor is predicted from its other predictors.")
        score(rows, _averaged_over_blanks(posterior, positions[rows]))
    doubtful = np.flatnonzero(~trusted)
    if len(doubtful):
        refits = min(len(doubtful), _most_refits(posterior))
        scores.put(
            doubtful, _refitted(posterior, positions[doubtful], np.arange(len(doubtful)) % refits)
        )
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


def _refitted(posterior: Posterior, positions: Array, folds: Array) -> Scores:
    scores, problem = Scores.blank(len(positions)), posterior.problem
    draws = FEW_DRAWS if problem.regression.multilevel else np.inf
    for turn in range(refits := folds.max() + 1):
        group = np.flatnonzero(folds == turn)
        hidden = positions[group]
        # Rows that the others cannot be fitted without keep no score.
        with step("Fitting without the held-out rows", turn / refits), suppress(InputError):
            rest = refit(posterior, without_outcomes(problem, hidden), posterior.prior, draws)
            scores.put(group, _scored_by(rest, hidden, problem.outcome.take(hidden)))
    return scores
