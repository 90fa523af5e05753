"""What a check needs of a posterior, and how it refits one."""

from collections.abc import Callable
from dataclasses import Field, replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from ..arrays import Array, Generator
from ..errors import InputError
from ..inference.parameters import ParameterDistribution
from ..inference.routes import posterior_distribution
from ..models.defaults import resolve_prior
from ..families.distribution import Distribution
from ..priors import Prior
from ..models.problem import Problem
from ..prediction.new_rows import Prediction
from ..predictive import Predictive

FEW_DRAWS = 1000  # for each of many refits


class Posterior(Protocol):
    """The part of Posterior that the checks read."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @property
    def problem(self) -> Problem: ...
    @property
    def prior(self) -> Prior: ...
    @property
    def distribution(self) -> ParameterDistribution: ...
    @property
    def before(self) -> ParameterDistribution: ...
    @property
    def draw_count(self) -> int: ...
    @property
    def seed(self) -> int: ...
    def predict(self, new_rows: Any = None) -> Predictive: ...
    def predict_typical(self, new_rows: Any = None) -> Predictive: ...
    def forecast(self, new_rows: Any = None) -> Prediction: ...
    def given_each_draw(self, positions: Array, draws: int, repeats: int) -> Distribution: ...


F = TypeVar("F", bound=Posterior)
Call = TypeVar("Call", bound=Callable[..., Any])


def quietly(check: Call) -> Call:
    """Tails underflow and logs reach −∞ in the ordinary course of a check."""
    return np.errstate(all="ignore")(check)


def randomness(posterior: Posterior, stream: int = 0) -> Generator:
    """Apart from the stream of the seed itself, which may have made the data too."""
    return np.random.default_rng(np.random.SeedSequence(posterior.seed, spawn_key=(stream,)))


@quietly
def refit(posterior: F, problem: Problem, prior: Prior | None, most_draws: float = np.inf) -> F:
    """Other data or another prior, with the same seed. No prior means the default."""
    resolved, notes = resolve_prior(problem, prior)
    rng = np.random.default_rng(posterior.seed)
    distribution = posterior_distribution(problem, resolved, int(min(posterior.draw_count, most_draws)), rng)
    return replace(
        posterior, problem=problem, prior=resolved, distribution=distribution, prior_notes=tuple(notes)
    )


def without_outcomes(problem: Problem, hidden: Array) -> Problem:
    """The rows at these positions keep their predictors, and lose their outcomes."""
    outcome = problem.outcome
    lower, upper, informative = map(np.copy, (outcome.lower, outcome.upper, outcome.informative))
    lower[hidden] = 0 if problem.regression.family.support.positive else -np.inf
    upper[hidden], informative[hidden] = np.inf, False
    return replace(
        problem, outcome=replace(outcome, lower=lower, upper=upper, informative=informative)
    )


def only_rows(problem: Problem, positions: Array) -> Problem:
    """Coded as the whole table was, so that the parameters and the prior keep their meaning."""
    table = problem.table.take(positions)
    cells = tuple(cell for cell in problem.model.candidates if cell.row in table.frame.index)
    return replace(
        problem,
        table=table,
        model=replace(problem.model, candidates=cells),
        values={name: column[positions] for name, column in problem.values.items()},
        outcome=problem.outcome.take(positions),
    )


def known_rows(problem: Problem, fewest: int) -> Array:
    """The positions of the rows whose outcome is seen or has a limit."""
    positions = np.flatnonzero(problem.outcome.informative)
    if len(positions) < fewest:
        raise InputError(
            f"This check needs at least {fewest} rows with a value of "
            f"'{problem.model.formula.outcome}', and there "
            f"{'is' if len(positions) == 1 else 'are'} {len(positions)}. Add more rows."
        )
    return positions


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
