"""Scores each row as if it had not been seen: exactly, by reweighting draws, or by refitting."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ...arrays import Array, distinct_rows
from ...errors import InputError
from ...families.distribution import Distribution
from ...inference.sampling import RESAMPLING
from ...models.outcome import Outcome
from ...models.problem import Problem
from ...posterior import Posterior
from ...prediction.completion import CompletedDraws
from ...predictive.totals import row_blocks
from ...progress import report, step
from ..common import FEW_DRAWS, randomness, refit, without_outcomes
from ..scores import Scores, chance_below, log_likelihood
from .blanks import averaged_over_blanks
from .group_effects import row_without_its_effect
from .new_groups import groups_as_new, own_terms
from .psis import Weigh, cautious, smoothed, unsmoothed

PSIS = "Pareto-smoothed importance sampling"
MOST_REFITS, MOST_SLOW_REFITS = 20, 10
# With many rows each moves the posterior little, so fewer draws serve.
FEW_EVALUATIONS, MOST_EVALUATIONS, FEWEST_DRAWS = 200_000, 5_000_000, 100
# These keep the Monte Carlo error of the sum under about a point.
ENOUGH_DRAWS, DRAWS_A_PARAMETER = 400, 10
GROUP_DRAWS = 200, 2000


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
    return scores.take(twin), PSIS, notes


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
    problem, scores, count = posterior.problem, Scores.blank(len(positions)), len(np.unique(groups))
    if count < 2:
        raise InputError(f"'{column}' puts all the rows in one group. Choose another column.")
    if (terms := own_terms(problem, groups, positions)) and not problem.outcome_is_parent:
        first = int(np.clip(FEW_EVALUATIONS // len(positions), *GROUP_DRAWS))
        for wanted in (first, GROUP_DRAWS[1]):
            if len(left := np.flatnonzero(np.isnan(scores.log))):
                draws, rng = _affordable(posterior, len(left), wanted), randomness(posterior, 1)
                drawn = posterior.completion.for_rows(positions[left], draws, rng)
                for rows, found in groups_as_new(drawn, terms, positions[left]):
                    scores.put(left[rows], found)
    if not len(left := np.flatnonzero(np.isnan(scores.log))):
        return scores, PSIS, []
    distinct, places = np.unique(groups[left], return_inverse=True)
    folds = min(len(distinct), _most_refits(posterior))
    order = randomness(posterior, 2).permutation(len(distinct))
    scores.put(left, _refitted(posterior, positions[left], order[places] % folds))
    if len(distinct) < count:
        return scores, PSIS, [_refits_note("group", len(distinct), folds)]
    notes = [f"The {count:,} groups are held out in {folds} batches."] * (folds < count)
    return scores, "refitting", notes


def _affordable(posterior: Posterior, rows: int, wanted: int) -> int:
    most = max(MOST_EVALUATIONS // max(rows, 1), FEWEST_DRAWS)
    return min(wanted, most, len(posterior.distribution.theta))


def _most_refits(posterior: Posterior) -> int:
    quick = posterior.method.startswith(RESAMPLING) and not posterior.problem.needs_imputing
    return (
        MOST_SLOW_REFITS if posterior.problem.regression.multilevel and not quick else MOST_REFITS
    )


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
    for rows, parts, _ in averaged_over_blanks(posterior, positions[blank]):
        scores.put(blank[rows], Scores.of(parts, outcome.take(blank[rows])))
    return scores


def _distinct(problem: Problem, positions: Array) -> tuple[Array, Array]:
    """One position for each distinct row, and each row's place among those."""
    outcome = problem.outcome
    # A row with a blank is like no other, since more columns than these may inform it.
    own = np.where(problem.complete, -1, np.arange(len(problem.table)))
    columns = [*problem.inputs.values(), outcome.lower, outcome.upper, own]
    columns += [] if outcome.entry is None else [outcome.entry]
    first, twin = distinct_rows([column[positions] for column in columns])
    return positions[first], twin


class _Passes:
    """Ever dearer ways to score rows. Each takes the rows that those before it left in doubt."""

    def __init__(self, posterior: Posterior, positions: Array) -> None:
        self.posterior, self.positions = posterior, positions
        self.scores, self.left = Scores.blank(len(positions)), np.ones(len(positions), dtype=bool)
        self.blank = ~posterior.problem.complete[positions]

    def _score(self, rows: Array, parts: Distribution, each: Array, log_weights: Array) -> None:
        outcome = self.posterior.problem.outcome.take(self.positions[rows])
        below = chance_below(parts, outcome)
        self.scores.put(rows, Scores.weighing(each, below, parts.support, outcome, log_weights))

    def _draws(self, rows: Array, count: int) -> CompletedDraws:
        rng = randomness(self.posterior, 1)
        return self.posterior.completion.for_rows(self.positions[rows], count, rng)

    def by_draws(self, among: Array, count: int, weigh: Weigh) -> None:
        if not len(rows := np.flatnonzero(among & self.left)):
            return
        outcome, positions = self.posterior.problem.outcome, self.positions[rows]
        count = _affordable(self.posterior, len(rows), count)
        draws = self._draws(rows, count)
        for part, parts in draws.given(positions):
            each = log_likelihood(parts, outcome.take(positions[part]))
            log_weights, trusted = weigh(-each)
            done, each, log_weights = rows[part][trusted], each[:, trusted], log_weights[:, trusted]
            self.left[done] = False
            for own, few in draws.first(max(count // 4, FEWEST_DRAWS)).given(self.positions[done]):
                self._score(done[own], few, each[:, own], log_weights[:, own])

    def without_group_effects(self, among: Array, weigh: Weigh) -> None:
        if not len(rows := np.flatnonzero(among & self.left)):
            return
        draws = self._draws(rows, ENOUGH_DRAWS)
        for done, row in enumerate(rows):
            report("Checking the rows", done / len(rows))
            if found := row_without_its_effect(draws, self.positions[row], weigh):
                self.scores.put(np.array([row]), found)
                self.left[row] = False

    def without_blanks(self) -> None:
        rows = np.flatnonzero(self.blank & self.left)
        for some, parts, each in averaged_over_blanks(self.posterior, self.positions[rows]):
            log_weights, trusted = smoothed(-each)
            self._score(rows[some], parts, each, log_weights)
            self.left[rows[some]] = ~trusted


def _reweighted(posterior: Posterior, positions: Array) -> tuple[Scores, list[str]]:
    problem, found = posterior.problem, _Passes(posterior, positions)
    rows, available = len(positions), len(posterior.distribution.theta)
    complete, blank, notes = ~found.blank, found.blank, []
    few = max(ENOUGH_DRAWS, DRAWS_A_PARAMETER * problem.regression.width, FEW_EVALUATIONS // rows)
    if (afforded := _affordable(posterior, rows, few)) < min(few, available):
        notes.append(f"For speed, most rows are scored with {afforded:,} draws.")
    if blank.any():
        notes.append("A row with a blank predictor is predicted from its other predictors.")
    # Where the outcome helps to impute other columns, no weights make those cells forget it.
    blank = blank & (not problem.outcome_is_parent)
    for among in (complete, blank):
        found.by_draws(among, afforded, unsmoothed)
    found.by_draws(blank, available, cautious)
    if problem.groupings:
        found.by_draws(complete, available, cautious)
        found.without_group_effects(complete, smoothed)
        found.without_group_effects(blank, cautious)
    found.by_draws(complete, available, smoothed)
    found.without_blanks()
    if len(doubtful := np.flatnonzero(found.left)):
        refits = min(len(doubtful), _most_refits(posterior))
        folds = np.arange(len(doubtful)) % refits
        found.scores.put(doubtful, _refitted(posterior, positions[doubtful], folds))
        notes.append(_refits_note("row", len(doubtful), refits))
    return found.scores, notes


def _refits_note(unit: str, count: int, refits: int) -> str:
    if count == 1:
        return f"One {unit} sways the fit so much that the model was fitted again without it."
    return (
        f"{count:,} {unit}s sway the fit so much that the model was fitted again without them, "
        f"{'one' if refits == count else 'a few'} at a time."
    )


def _refitted(posterior: Posterior, positions: Array, folds: Array) -> Scores:
    scores, problem = Scores.blank(len(positions)), posterior.problem
    draws = FEW_DRAWS if problem.regression.multilevel or problem.needs_imputing else 2 * FEW_DRAWS
    for turn in range(refits := folds.max() + 1):
        group = np.flatnonzero(folds == turn)
        hidden = positions[group]
        # Rows that the others cannot be fitted without keep no score.
        with step("Fitting without the held-out rows", turn / refits), suppress(InputError):
            rest = refit(posterior, without_outcomes(problem, hidden), posterior.prior, draws)
            scores.put(group, _scored_by(rest, hidden, problem.outcome.take(hidden)))
    return scores
