"""The exact normal linear model, and its finite mixture over a few possible predictor values."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array, Generator, Numbers, stratified
from ...errors import InputError
from ...families import StudentT
from ...families.distribution import Distribution, Exponentiated
from ...models.joint_prior import JointPrior
from ...models.problem import Problem
from ...models.regression import Regression, Rows
from ...predictive import Mixture, Sample
from ...predictive.totals import row_blocks
from ..parameters import HeldOutRows, ParameterDistribution
from .marginals import GammaPower

MOST_COMPLETIONS = 5000
SCORES = np.linspace(-6, 6, 241)  # log σ is all but straight between these normal scores


@dataclass(frozen=True, eq=False)
class NormalLinear(ParameterDistribution):
    """A mixture of normal-inverse-χ² distributions, one for each way to complete the table."""

    root: Array  # of the prior's rows and the data's, with a leading axis of completions
    coefficients: Array
    df: float
    scale: Array
    weights: Array

    @classmethod
    def before(cls, regression: Regression, prior: JointPrior) -> Self:
        size = regression.coefficients
        return cls.updated(regression, prior, np.zeros((1, 0, size)), np.zeros((1, 0)), 0, 0)

    @classmethod
    def after(cls, problem: Problem, prior: JointPrior) -> Self:
        uncertain, matrix, weights = completed_rows(problem)
        data = problem.least_squares.adding(matrix, problem.rough_eta[uncertain])
        found = cls.updated(
            problem.regression, prior, data.root, data.projection, data.residual**2, data.rows
        )
        evidence = -np.linalg.slogdet(found.root)[1] - found.df * np.log(found.scale)
        weights = weights * np.exp(evidence - evidence[weights > 0].max())
        return replace(found, weights=weights / weights.sum())

    @classmethod
    def updated(
        cls,
        regression: Regression,
        prior: JointPrior,
        root: Array,
        projection: Array,
        squares: Numbers,
        rows: int,
    ) -> Self:
        """From the data's R of QR, Qᵀy and residual squares. Each has a leading axis of cases."""
        df: float = rows - regression.coefficients
        if noise := prior.noise:
            guess = prior.root[:, : regression.coefficients] * noise.scale
            stacked = np.concatenate([root, np.tile(guess, (len(root), 1, 1))], axis=1)
            y = np.hstack([projection, np.tile(prior.target * noise.scale, (len(projection), 1))])
            q, root = np.linalg.qr(stacked)
            projection = (y[:, None] @ q)[:, 0]
            misfit = ((y - (q @ projection[..., None])[..., 0]) ** 2).sum(axis=1)
            df, squares = rows + noise.df, squares + misfit + noise.df * noise.scale**2
        coefficients = (np.linalg.inv(root) @ projection[..., None])[..., 0]
        return cls(regression, root, coefficients, df, np.sqrt(squares / df), np.ones(1))

    @property
    def method(self) -> str:
        return "exact (normal linear model)" if self.components == 1 else "exact (finite mixture)"

    @property
    def components(self) -> int:
        return len(self.weights)

    @cached_property
    def _spread(self) -> Array:
        """Times its transpose, the coefficients' covariance at σ = 1."""
        return np.linalg.inv(self.root)

    def draw(self, count: int, rng: Generator) -> Array:
        uniform = stratified(rng, count, self.regression.dimension + 1)
        chosen = np.searchsorted(np.cumsum(self.weights)[:-1], uniform[:, 0])
        scores = special.ndtri(uniform[:, 1:])
        # Inverting the gamma for each draw would take longer than the whole fit.
        ratios = GammaPower(self.df / 2, self.df / 2, -0.5).ppf(special.ndtr(SCORES))
        sigma = self.scale[chosen] * np.exp(np.interp(scores[:, 0], SCORES, np.log(ratios)))
        coefficients = scores[:, 1:] * sigma[:, None]
        for part in np.flatnonzero(np.bincount(chosen)):
            own = chosen == part if self.components > 1 else slice(None)
            coefficients[own] = self.coefficients[part] + coefficients[own] @ self._spread[part].T
        return np.column_stack([coefficients, np.log(sigma)])

    def combination(self, matrix: Array, new_values: float = 0) -> StudentT:
        """Of `matrix @ coefficients`, plus the noise of so many new values."""
        leverage = ((matrix @ self._spread) ** 2).sum(axis=-1)
        width = self.scale[:, None] * np.sqrt(leverage + new_values)
        return StudentT((matrix @ self.coefficients[..., None])[..., 0], width, self.df)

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
        position = self.regression.names.index(name)
        if position == self.regression.sigma:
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

    def leave_one_out(self, problem: Problem, positions: Array) -> Iterator[HeldOutRows]:
        for block in row_blocks(positions[problem.complete[positions]], self.components):
            yield self._downdated(problem, block, problem.rows.matrices[0][block])
        if problem.model.candidates:
            uncertain, matrix, _ = completed_rows(problem)
            yield self._downdated(problem, np.flatnonzero(uncertain), matrix)

    def _downdated(self, problem: Problem, positions: Array, matrix: Array) -> HeldOutRows:
        """Taking a row out of a least-squares fit needs only its residual and its leverage."""
        y, room = problem.rough_eta[positions], 1 - ((matrix @ self._spread) ** 2).sum(axis=-1)
        error = (y - (matrix @ self.coefficients[..., None])[..., 0]) / room
        squares = self.df * self.scale[:, None] ** 2
        rest = squares - error**2 * room
        # Without such a row, the others leave a coefficient or the spread wholly unknown.
        needed = (room < 1e-10) | (rest < 1e-12 * squares) | (self.df <= 1)
        width = np.where(needed, np.nan, np.sqrt(rest / np.float64(self.df - 1) / room))
        parts: Distribution = StudentT(y - error, width, self.df - 1)
        log_weights = np.log(self.weights)[:, None] - parts.logpdf(y)
        if self.regression.family.support.positive:
            parts = Exponentiated(parts)
        return positions, parts, log_weights - np.logaddexp.reduce(log_weights)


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
