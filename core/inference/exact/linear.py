"""The exact normal linear model, and its finite mixture over a few possible predictor values."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array, Generator, stratified
from ...errors import InputError
from ...families.distribution import Distribution, Exponentiated
from ...families import StudentT
from ...models.joint_prior import JointPrior
from ...models.least_squares import LeastSquares
from ...models.problem import Problem
from ...models.regression import Regression, Rows
from ...predictive import Mixture, Sample
from ..parameters import ParameterDistribution
from .marginals import GammaPower

MOST_COMPLETIONS = 5000


@dataclass(frozen=True, eq=False)
class NormalLinear(ParameterDistribution):
    """A mixture of normal-inverse-χ² distributions, one for each way to complete the table."""

    fitted: LeastSquares  # of the prior's rows and the data's, with a leading axis of completions
    df: float
    scale: Array
    weights: Array

    @classmethod
    def before(cls, regression: Regression, prior: JointPrior) -> Self:
        nothing = np.zeros((0, regression.coefficients))
        return cls._updated(
            regression, prior, LeastSquares.of(nothing[None], np.zeros(0)), np.ones(1)
        )

    @classmethod
    def after(cls, problem: Problem, prior: JointPrior) -> Self:
        uncertain, matrix, weights = completed_rows(problem)
        fitted = problem.least_squares.adding(matrix, problem.rough_eta[uncertain])
        return cls._updated(problem.regression, prior, fitted, weights)

    @classmethod
    def _updated(
        cls, regression: Regression, prior: JointPrior, data: LeastSquares, weights: Array
    ) -> Self:
        if noise := prior.noise:
            fitted = data.adding(prior.root[:, :-1] * noise.scale, prior.target * noise.scale)
            df, squares = data.rows + noise.df, fitted.residual**2 + noise.df * noise.scale**2
        else:
            fitted, df, squares = data, data.rows - regression.coefficients, data.residual**2
        evidence = -np.linalg.slogdet(fitted.root)[1] - df / 2 * np.log(squares)
        weights = weights * np.exp(evidence - evidence[weights > 0].max())
        return cls(regression, fitted, df, np.sqrt(squares / df), weights / weights.sum())

    @property
    def method(self) -> str:
        return "exact (normal linear model)" if self.components == 1 else "exact (finite mixture)"

    @property
    def components(self) -> int:
        return len(self.weights)

    @cached_property
    def _spread(self) -> Array:
        """Times its transpose, the coefficients' covariance at σ = 1."""
        return np.linalg.inv(self.fitted.root)

    def draw(self, count: int, rng: Generator) -> Array:
        uniform = stratified(rng, count, self.regression.dimension + 1)
        chosen = np.searchsorted(np.cumsum(self.weights)[:-1], uniform[:, 0])
        sigma = self.scale[chosen] * GammaPower(self.df / 2, self.df / 2, -0.5).ppf(uniform[:, 1])
        coefficients = special.ndtri(uniform[:, 2:]) * sigma[:, None]
        for part in np.unique(chosen):
            shocks = coefficients[chosen == part] @ self._spread[part].T
            coefficients[chosen == part] = self.fitted.coefficients[part] + shocks
        return np.column_stack([coefficients, np.log(sigma)])

    def combination(self, matrix: Array, new_values: float = 0) -> StudentT:
        """Of `matrix @ coefficients`, plus the noise of so many new values."""
        leverage = ((matrix @ self._spread) ** 2).sum(axis=-1)
        width = self.scale[:, None] * np.sqrt(leverage + new_values)
        return StudentT(self.fitted.coefficients @ matrix.T, width, self.df)

    def _outcome(self, rows: Rows, new_values: int) -> Mixture:
        parts: Distribution = self.combination(rows.matrices[0], new_values)
        if self.regression.family.support.positive:
            parts = Exponentiated(parts)
        return Mixture(parts, self.weights, len(rows))

    def predict(self, rows: Rows) -> Mixture:
        return self._outcome(rows, 1)

    def typical(self, rows: Rows) -> Mixture:
        return self._outcome(rows, 0)

    def parameter(self, name: str) -> Mixture | Sample:
        position, names = self.regression.names.index(name), self.regression.names
        if name == names[-1]:
            rate = self.df * self.scale[:, None] ** 2 / 2
            return Mixture(GammaPower(self.df / 2, rate, -0.5), self.weights)
        return Mixture(
            self.combination(self.regression.designs[0].to_user[[position]]), self.weights
        )

    def exact_sum(self, rows: Rows, added: Array, subtracted: Array) -> Mixture | None:
        if self.regression.family.support.positive:
            return None
        summed = (added - subtracted) @ rows.matrices[0]
        return Mixture(self.combination(summed[None], (added + subtracted).sum()), self.weights)


def completed_rows(problem: Problem) -> tuple[Array, Array, Array]:
    """Which rows have candidates, their matrix under each completion, and its prior weight."""
    choices, weights = completions(problem)
    uncertain = ~problem.complete & problem.outcome.informative
    values = {name: np.tile(v[uncertain], (len(weights), 1)) for name, v in problem.values.items()}
    for cell, column in zip(problem.model.candidates, choices.T, strict=True):
        row = problem.table.position(cell.row)
        options, _ = problem.candidates[row, cell.column]
        values[cell.column][:, np.flatnonzero(uncertain) == row] = options[column, None]
    matrix = problem.regression.designs[0].matrix(values, int(uncertain.sum()))
    matrix = np.broadcast_to(matrix, (len(weights), *matrix.shape[-2:]))
    return uncertain, matrix, weights


def completions(problem: Problem) -> tuple[Array, Array]:
    """Every choice of one candidate for each cell, as indices, and its prior probability."""
    cells = problem.model.candidates
    if (count := math.prod(len(cell.values) for cell in cells)) > MOST_COMPLETIONS:
        raise InputError(
            f"The candidate values combine in {count:,} ways, and the limit is "
            f"{MOST_COMPLETIONS:,}. Give fewer."
        )
    choices = list(itertools.product(*(range(len(cell.values)) for cell in cells)))
    weights = map(math.prod, itertools.product(*(cell.probabilities or () for cell in cells)))
    return np.array(choices, dtype=int), np.fromiter(weights, dtype=float)
