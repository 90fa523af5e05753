"""A row's outcome given θ, with its unseen predictors integrated out."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Generator, Numbers
from ..families.distribution import Distribution


@dataclass(frozen=True)
class Averaged(Distribution):
    """It acts as if its parameters had the shape (draws, rows)."""

    each: Distribution  # with parameters of shape (repeats, draws, rows)
    repeats: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "support", self.each.support)

    def _each(self, method: str, y: Numbers) -> Array:
        return getattr(self.each, method)(np.expand_dims(y, -3) if np.ndim(y) > 2 else y)

    def _log_mean(self, method: str, y: Numbers) -> Array:
        logs = self._each(method, y)
        top = np.nan_to_num(logs.max(axis=-3, keepdims=True), neginf=0)
        return top[..., 0, :, :] + np.log(np.exp(logs - top).mean(axis=-3))

    def logpdf(self, y: Numbers) -> Array:
        return self._log_mean("logpdf", y)

    def logcdf(self, y: Numbers) -> Array:
        return self._log_mean("logcdf", y)

    def logsf(self, y: Numbers) -> Array:
        return self._log_mean("logsf", y)

    def cdf(self, y: Numbers) -> Array:
        return self._each("cdf", y).mean(axis=-3)

    def sf(self, y: Numbers) -> Array:
        return self._each("sf", y).mean(axis=-3)

    def mean(self) -> Numbers:
        return self.each.mean().mean(axis=0)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return self.each.sample(rng, (*shape[:-2], self.repeats, *shape[-2:]))[..., 0, :, :]
