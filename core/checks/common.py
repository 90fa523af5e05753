"""What the checks share: their randomness, subsets of rows, and refits."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array, Generator
from ..errors import InputError
from ..fitting import solve
from ..inference.parameters import Draws, ParameterDistribution
from ..models.problem import Problem
from ..models.terms.series import NOT_FOR_A_SERIES
from ..models.variables import take
from ..posterior import Posterior
from ..predictive import Predictive
from ..predictive.condensed import like_them_all
from ..priors import Prior

FEW_DRAWS, ROUGH_DRAWS = 1000, 200  # for each of many refits


Call = TypeVar("Call", bound=Callable[..., Any])


def quietly(check: Call) -> Call:
    """Tails underflow and logs reach −∞ in the ordinary course of a check."""
    return np.errstate(all="ignore")(check)


def randomness(posterior: Posterior, stream: int = 0) -> Generator:
    """Apart from the stream of the seed itself, which may have made the data too."""
    return np.random.default_rng(np.random.SeedSequence(posterior.seed, spawn_key=(stream,)))


def refit(
    posterior: Posterior, problem: Problem, prior: Prior | None, most_draws: float = np.inf
) -> Posterior:
    """Other data or another prior, with the same seed. No prior means the default."""
    fitted = solve(problem, prior, int(min(posterior.draw_count, most_draws)), posterior.seed)
    return replace(fitted, label=posterior.label)


def few_draws(
    distribution: ParameterDistribution, count: int = ROUGH_DRAWS
) -> ParameterDistribution:
    """For quantiles that are drawn or averaged by the hundred, and so may each be rough."""
    if not isinstance(distribution, Draws):
        return distribution
    return replace(distribution, draws=like_them_all(distribution.theta, count)[1], picked=None)


def _refuse_series(problem: Problem) -> None:
    if problem.series:
        raise InputError(NOT_FOR_A_SERIES)


def without_outcomes(problem: Problem, hidden: Array) -> Problem:
    """The rows at these positions keep their predictors, and lose their outcomes."""
    _refuse_series(problem)
    outcome = problem.outcome
    lower, upper, informative = map(np.copy, (outcome.lower, outcome.upper, outcome.informative))
    lower[hidden] = problem.regression.family.support.lower
    upper[hidden], informative[hidden] = np.inf, False
    return replace(
        problem, outcome=replace(outcome, lower=lower, upper=upper, informative=informative)
    )


def only_rows(problem: Problem, positions: Array) -> Problem:
    """Coded as the whole table was, so that the parameters and the prior keep their meaning."""
    _refuse_series(problem)
    table = problem.table.take(positions)
    cells = tuple(cell for cell in problem.model.candidates if cell.row in table.frame.index)
    return replace(
        problem,
        table=table,
        model=replace(problem.model, candidates=cells),
        values=take(problem.values, positions),
        outcome=problem.outcome.take(positions),
        groups=take(problem.groups, positions),
    )


def known_rows(problem: Problem, fewest: int) -> Array:
    """The positions of the rows whose outcome is seen or has a limit."""
    _refuse_series(problem)
    positions = np.flatnonzero(problem.outcome.informative)
    if len(positions) < fewest:
        raise InputError(
            f"This check needs at least {fewest} rows with a value of "
            f"'{problem.model.formula.outcome}', and there "
            f"{'is' if len(positions) == 1 else 'are'} {len(positions)}. Add more rows."
        )
    return positions


def require_order(posterior: Posterior, check: str) -> None:
    if not getattr(posterior.family, "ordered", True):
        raise InputError(
            f"{check} needs values that can be high or low, and the labels of "
            f"'{posterior.problem.model.formula.outcome}' have no order. The held-out score and "
            "the comparison with simulated data judge their chances."
        )


def at_most(count: int, positions: Array, rng: Generator) -> Array:
    """A random few, in their order."""
    if len(positions) <= count:
        return positions
    return positions[np.sort(rng.choice(len(positions), count, replace=False))]


def subsample_notes(used: int, rows: int) -> tuple[str, ...]:
    return (f"This uses {used:,} of the {rows:,} rows, picked at random.",) * (used < rows)


def one_case(posterior: Posterior, new_row: Any) -> Predictive:
    """The prediction for one described case."""
    predictive = posterior.predict(new_row)
    if len(predictive) != 1:
        raise InputError(f"Give one new row, not {len(predictive)}.")
    if np.isnan(predictive.cdf(0)[0]):
        raise InputError(f"The new row cannot be predicted. {predictive.notes[0]}")
    return predictive
