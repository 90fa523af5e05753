"""The priors that a user can state."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real

import numpy as np
from scipy import special

from .arrays import Array
from .errors import InputError


@dataclass(frozen=True)
class _Checked:
    def __post_init__(self) -> None:
        for number in (f.name for f in fields(self) if f.type is float):
            value, signed = getattr(self, number), number == "mean"
            if not (
                isinstance(value, Real) and math.isfinite(value) and (signed or float(value) > 0)
            ):
                wanted = "a finite number" if signed else "a number above zero"
                raise InputError(f"{type(self).__name__}'s {number} must be {wanted}, not {value}.")
            if not (signed or float(value) > 1e-150) or abs(float(value)) > 1e150:
                raise InputError(
                    f"{type(self).__name__}'s {number} of {value:g} is too extreme to compute "
                    "with. Keep it between 1e-150 and 1e150."
                )


@dataclass(frozen=True)
class Normal(_Checked):
    """For a coefficient, in the user's units.

    With `centred`, it is for the coefficient as it would be with the predictors centred: the
    intercept at the average case, or a main effect at the average of what it interacts with.
    """

    mean: float
    sd: float
    centred: bool = False


class ScalarPrior(_Checked):
    """For one bounded parameter. Its methods work on the log of it, or on its log odds."""

    def log_density(self, free: Array) -> Array:
        """Up to a constant."""
        raise NotImplementedError

    def quantile(self, q: Array) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class Gamma(ScalarPrior):
    shape: float
    rate: float

    def log_density(self, free: Array) -> Array:
        return self.shape * free - self.rate * np.exp(free)

    def quantile(self, q: Array) -> Array:
        return _log(special.gammaincinv(self.shape, q)) - math.log(self.rate)


@dataclass(frozen=True)
class LogNormal(ScalarPrior):
    median: float
    log_sd: float

    def log_density(self, free: Array) -> Array:
        return -0.5 * ((free - math.log(self.median)) / self.log_sd) ** 2

    def quantile(self, q: Array) -> Array:
        return math.log(self.median) + self.log_sd * special.ndtri(q)


@dataclass(frozen=True)
class InverseChiSquared(ScalarPrior):
    """For a standard deviation: about `scale`, and worth `df` observations."""

    scale: float
    df: float

    def log_density(self, free: Array) -> Array:
        return -self.df * (free + 0.5 * self.scale**2 * np.exp(-2 * free))

    def quantile(self, q: Array) -> Array:
        return -0.5 * Gamma(self.df / 2, self.df * self.scale**2 / 2).quantile(1 - q)


@dataclass(frozen=True)
class Beta(ScalarPrior):
    a: float
    b: float

    def log_density(self, free: Array) -> Array:
        return self.a * special.log_expit(free) + self.b * special.log_expit(-free)

    def quantile(self, q: Array) -> Array:
        return beta_log_odds(self.a, self.b, q)


@dataclass(frozen=True)
class Reference:
    """The prior 1/σ² of the normal linear model, which gives the classical intervals."""


@dataclass(frozen=True)
class NormalInverseChiSquared(_Checked):
    """The conjugate prior of the normal linear model.

    The noise is about `sigma`, a guess worth `df` observations. Each coefficient's sd holds at
    that noise and grows in step with it. Coefficients that are left out get the default.
    """

    sigma: float
    df: float
    coefficients: Mapping[str, Normal] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.coefficients, Mapping):
            raise InputError("Give the coefficients' priors as a dict of Normal priors by name.")


ParameterPrior = Normal | ScalarPrior
Prior = Reference | NormalInverseChiSquared | ParameterPrior | Mapping[str, ParameterPrior]


def beta_log_odds(a: Array | float, b: Array | float, q: Array) -> Array:
    """Quantiles of a beta's log odds, which keep their digits next to 0 and to 1."""
    p = special.betaincinv(a, b, q)
    rest = np.where(p > 0.999, special.betaincinv(b, a, 1 - q), 1 - p) if p.max() > 0.999 else 1 - p
    return _log(p) - _log(rest)


def _log(x: Array) -> Array:
    return np.log(np.maximum(x, 1e-300))
