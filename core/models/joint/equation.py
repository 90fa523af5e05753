"""One regression in the chain that makes a joint model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, Numbers
from ...families import Family
from ...families.categorical import Categorical
from ..joint_prior import JointPrior
from ..variables import Values

# Keys, beside the columns' names, of what else a regression reads from a row.
SIZE, LOWER, UPPER, IS_BLANK = "\0size", "\0lower", "\0upper", "\0is blank"


@dataclass(frozen=True, eq=False)
class Weights:
    """A equation's θ in each chain, made ready to apply to the basis."""

    linear: Array  # (chains, linear predictors, features)
    extras: list[Array]  # each (chains, 1)

    def channels(self, linear: Array) -> list[Numbers]:
        return [*(linear[..., j, :] for j in range(linear.shape[-2])), *self.extras]

    def times(self, features: Array) -> Array:
        if features.ndim > 2:
            return self.linear @ features
        flat = self.linear.reshape(-1, len(features)) @ features
        return flat.reshape(*self.linear.shape[:2], -1)


@dataclass(frozen=True, eq=False)
class Equation:
    """θ holds the coefficients, then the log of each extra parameter.

    In a `normal` equation the offset takes away the response, so its one channel is the residual.
    """

    name: str  # of the column that it explains
    family: type[Family]
    loadings: Array  # (coefficients, linear predictors, features)
    offset: Array  # (linear predictors, features)
    prior: JointPrior
    start: Array
    normal: bool = False
    codes: Array | None = None  # the values that a categorical family counts as 0, 1, …
    sized: bool = False
    unit: float = 1.0  # a change in the linear predictor that matters
    method: str = "logpdf"  # another of Distribution's, for rows with a censored outcome
    arguments: tuple[str, ...] = ()  # what `method` is applied to, if not the column itself

    @cached_property
    def used(self) -> Array:
        """Which features it reads."""
        return np.logical_or(self.loadings.any(axis=(0, 1)), self.offset.any(axis=0))

    @cached_property
    def flat_loadings(self) -> Array:
        return self.loadings.reshape(len(self.loadings), -1)

    def weights(self, theta: Array) -> Weights:
        count = len(self.loadings)
        linear = (theta[:, :count] @ self.flat_loadings).reshape(-1, *self.offset.shape)
        extras = [theta[:, j, None] for j in range(count, theta.shape[1])]
        return Weights(linear + self.offset, extras)

    def _response(self, values: Values) -> list[Array]:
        if self.codes is None:
            return [values[key] for key in self.arguments or (self.name,)]
        return [np.searchsorted(self.codes, values[self.name])]

    def score(self, channels: list[Numbers], values: Values) -> Array:
        """Each row's log likelihood. A normal equation's is of the latent value, up to a constant."""
        if self.normal:
            residual, log_sigma = channels
            return residual**2 * (-0.5 * np.exp(-2 * log_sigma)) - log_sigma
        family = self.family.at(channels, values[SIZE] if self.sized else 1.0)
        return getattr(family, self.method)(*self._response(values))

    def score_and_slopes(
        self, channels: list[Numbers], values: Values
    ) -> tuple[Array, list[Array]]:
        if self.family is Categorical:
            return Categorical.at(channels).score_and_slopes(*self._response(values))
        base, slopes = self.score(channels, values), []
        for j, channel in enumerate(channels):
            step = 1e-6 * (1.0 if j else self.unit)
            moved = self.score([*channels[:j], channel + step, *channels[j + 1 :]], values)
            slopes.append((moved - base) / step)
        return base, slopes
