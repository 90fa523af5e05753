"""Redraws one column's unseen cells, given θ and the rest of their rows."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Array
from ...models.joint.basis import Basis, Features
from ...models.joint.column import ImputedColumn
from ...models.joint.equation import Equation, Weights
from ...models.variables import Values
from .random_numbers import RandomNumbers

State = Mapping[str, Weights]  # by equation


@dataclass(eq=False)
class Conditional:
    """Some rows with the features that hold certain columns taken out, to try values in them."""

    changing: Features
    rest: Array  # (chains, features, rows)
    values: dict[str, Array]
    state: State
    fixed: dict[str, Array] = field(default_factory=dict)

    @property
    def held(self) -> list[int]:
        return self.changing.positions

    def features(self, trial: Values) -> Array:
        lead = max(values.shape[:-2] for values in trial.values())
        shape = (*lead, len(self.rest), self.rest.shape[-1])
        return self.changing.at(ChainMap(dict(trial), self.values), shape)

    def linear(self, equation: Equation, features: Array) -> Array:
        weights = self.state[equation.name].linear
        if equation.name not in self.fixed:
            self.fixed[equation.name] = weights @ self.rest
        if len(self.held) == 1:
            return self.fixed[equation.name] + weights[..., self.held] * features
        return self.fixed[equation.name] + weights[..., self.held] @ features

    def standard_residual(self, equation: Equation, features: Array) -> Array:
        return self.linear(equation, features)[..., 0, :] * np.exp(
            -self.state[equation.name].extras[0]
        )

    def score(self, equations: Sequence[Equation], trial: Values) -> Array:
        """The log likelihood of these equations. Trial values may have a leading axis."""
        features, values = self.features(trial), ChainMap(dict(trial), self.values)
        total = np.zeros((*features.shape[:-2], features.shape[-1]))
        for equation in equations:
            total += equation.score(
                self.linear(equation, features), self.state[equation.name], values
            )
        return total

    def near_peak(
        self, equation: Equation, features: Array, trial: Values
    ) -> tuple[Array, Array, Array]:
        """The linear predictor, about where each row's likelihood peaks in it, and how sharply."""
        regression, weights = equation.regression, self.state[equation.name]
        values = ChainMap(dict(trial), self.values)
        terms, response = [t.rows(values) for t in regression.terms], equation.response(values)
        linear = list(np.moveaxis(self.linear(equation, features), -2, 0))
        eta, *others = regression.plus_terms(linear, weights.theta, terms)
        best = regression.family.rough_eta(response.limits[0], response.size) + 0 * eta[0]
        step, others = 0.01 * equation.unit, [other[0] for other in others] + weights.extras
        below, at, above = (response.score([best + by, *others]) for by in (-step, 0, step))
        return eta, best, (2 * at - below - above) / step**2

    def whitened(self, equations: Sequence[Equation]) -> Array:
        """Normal equations' weights for their residuals over σ: (chains, equations, features)."""
        return np.concatenate([self.state[equation.name].white for equation in equations], axis=1)


class CellUpdate:
    """The unseen cells of one column in one batch."""

    tight = False  # whether a likelihood that is not normal was last seen to hold many of them

    def __init__(
        self, basis: Basis, column: ImputedColumn, equations: Sequence[Equation], rows: Array
    ) -> None:
        self.column, self.rows = column, rows
        self.changing = basis.holding(column.name)
        self.held = self.changing.positions
        self.equations = [n for n in equations if n.name == column.name or n.used[self.held].any()]

    def start(self, random: RandomNumbers) -> Array:
        """Values that know only the column."""
        raise NotImplementedError

    def draw(self, given: Conditional, now: Array, random: RandomNumbers, tuning: float) -> Array:
        raise NotImplementedError


class DiscreteUpdate(CellUpdate):
    """Few values are possible, so each is weighed."""

    def __init__(
        self,
        basis: Basis,
        column: ImputedColumn,
        equations: Sequence[Equation],
        rows: Array,
        options: Array,
        chances: Array,  # (options, rows), beside what the equations say
    ) -> None:
        super().__init__(basis, column, equations, rows)
        self.options, self.log_prior = options, np.log(chances.astype(float))[:, None]
        # A log-normal equation scores the log, of which a larger whole number spans less.
        if column.normal and column.on_log and any(n.name == column.name for n in self.equations):
            self.log_prior -= np.log(options)[:, None, None]

    def start(self, random: RandomNumbers) -> Array:
        shares = np.log(self.column.counts(self.options) + 0.01)[:, None, None]
        return self.options[random.choice(shares + self.log_prior + np.zeros((random.chains, 1)))]

    def draw(self, given: Conditional, now: Array, random: RandomNumbers, tuning: float) -> Array:
        # So many options at a time that the features of all of them stay small.
        batches = 1 + len(self.options) * len(self.held) * now.size // 2**20
        scores = [
            given.score(self.equations, {self.column.name: options[:, None, None]})
            for options in np.array_split(self.options, min(batches, len(self.options)))
        ]
        return self.options[random.choice(np.concatenate(scores) + self.log_prior)]
