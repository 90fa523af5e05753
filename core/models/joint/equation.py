"""One regression in the joint model: what it explains, its prior, and how it reads the basis."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Numbers
from ...families import Gaussian
from ..joint_prior import JointPrior
from ..likelihood import Batch, Response
from ..regression import Regression, Rows
from ..terms.term import TermRows
from ..variables import ENTRY, SIZE, Values
from .basis import Basis

IS_BLANK = "\0is blank"  # a key beside the columns' names


@dataclass(frozen=True, eq=False)
class Weights:
    """An equation's θ in each chain, made ready to apply to the basis."""

    linear: Array  # (chains, linear predictors, features)
    extras: list[Array]  # each (chains, 1)
    theta: Array

    @cached_property
    def white(self) -> Array:
        """A normal equation's, for its residual over σ."""
        return self.linear * np.exp(-self.extras[0])[..., None]


@dataclass(frozen=True, eq=False)
class Equation:
    name: str  # of the column that it explains
    regression: Regression
    basis: Basis
    prior: JointPrior
    start: Array
    unit: float = 1.0  # a change in the linear predictor that matters
    # Weights on the basis. Where the residual is normal, `latent` gives what is explained.
    latent: Array | None = None
    offset: Array | None = None
    codes: Array | None = None  # the values that a categorical family counts as 0, 1, …
    sized: bool = False
    method: str = "logpdf"  # another of Distribution's, for rows with a censored outcome
    limits: tuple[str, ...] = ()  # what `method` is applied to, if not the column itself

    @property
    def normal(self) -> bool:
        return self.latent is not None

    @cached_property
    def loadings(self) -> dict[object, Array]:
        """For each design, the weights that give its columns: (coefficients, features)."""
        designs = dict.fromkeys(self.regression.designs)
        return {design: design.to_user.T @ self.basis.raw(design.codings) for design in designs}

    @cached_property
    def _shift(self) -> Array:
        """With the latent value taken away, a normal equation's predictor is its residual."""
        if self.latent is not None:
            return -self.latent
        return np.zeros(len(self.basis)) if self.offset is None else self.offset

    @cached_property
    def used(self) -> Array:
        """Which features it reads."""
        varying = (self.basis.raw(term.design.codings) for term in self.regression.terms)
        return (
            np.count_nonzero(np.vstack([*self.loadings.values(), *varying, self._shift]), axis=0)
            > 0
        )

    def weights(self, theta: Array) -> Weights:
        designs, parts = self.regression.designs, [theta[:, s] for s in self.regression.spans]
        linear = [part @ self.loadings[d] for d, part in zip(designs, parts, strict=False)]
        return Weights(np.stack(linear, axis=1) + self._shift, parts[len(designs) :], theta)

    def response(self, values: Values) -> Response:
        limits = tuple(values[key] for key in self.limits or (self.name,))
        if self.codes is not None:
            limits = (np.searchsorted(self.codes, limits[0]),)
        size = values[SIZE] if self.sized else 1.0
        entry = values.get(ENTRY) if self.sized else None
        return Response(self.regression.family, self.method, limits, size, entry)

    def score(self, linear: Array, weights: Weights, values: Values) -> Array:
        """Each row's log likelihood. A normal one's is of the latent value, up to a constant."""
        channels: list[Numbers] = [linear[..., j, :] for j in range(linear.shape[-2])]
        if self.normal:
            return channels[0] ** 2 * (-0.5 * np.exp(-2 * weights.extras[0])) - weights.extras[0]
        channels = self.regression.plus_terms(channels, weights.theta, self._terms(values))
        return self.response(values).score([*channels, *weights.extras])

    def _terms(self, values: Values) -> tuple[TermRows, ...]:
        return tuple(term.rows(values) for term in self.regression.terms)

    def batch(self, features: Array, values: Values) -> Batch:
        """Completed rows, as the likelihood takes them."""
        columns = {d: (weights @ features).swapaxes(-1, -2) for d, weights in self.loadings.items()}
        ones = np.ones(features.shape[-1])
        offset = None if self.offset is None else self.offset @ features
        rows = Rows(
            tuple(columns[design] for design in self.regression.designs),
            ones,
            self._terms(values),
            offset,
        )
        if self.latent is None:
            response = self.response(values)
        else:
            response = Response(Gaussian, "logpdf", (self.latent @ features,), 1.0)
        return Batch(rows, response, ones, by_chain=features.ndim > 2)

    def condensed(self, features: Array) -> Batch:
        """For a normal equation, a few rows with the same cross-products stand for all of these."""
        root = np.asarray(np.linalg.qr(features.T, mode="r"))
        repeats = np.full(len(root), features.shape[1] / len(root))
        return replace(self.batch(root.T / np.sqrt(repeats), {}), repeats=repeats)
