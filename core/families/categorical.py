from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np

from ..arrays import Array, Numbers
from .family import Predictor
from .labelled import Labelled
from .support import positions


@dataclass(frozen=True)
class Categorical(Labelled):
    """Multinomial logit. Values are the codes 0, 1, …

    `eta` has a leading axis: the log odds of each level after the first, against the first.
    """

    name = "categorical"
    label = "Categorical"
    maths = r"P(y = k) \propto e^{\eta_k},\quad \eta_0 = 0"
    ordered = False

    @classmethod
    def having(cls, labels: Sequence[str]) -> type[Self]:
        predictors = tuple(Predictor(f"{label}:") for label in labels[1:])
        ordered = len(labels) == 2
        return cls.variant(predictors=predictors, support=positions(len(labels)), ordered=ordered)

    @classmethod
    def rough_eta(cls, y: Array, size: Numbers) -> Array:
        return np.zeros(np.shape(y))

    @classmethod
    def at(cls, channels: Sequence[Numbers], size: Numbers = 1.0) -> Self:
        if len(channels) == 1:
            return cls(np.asarray(channels[0])[None])
        return cls(np.array(np.broadcast_arrays(*channels)))

    def _odds(self) -> tuple[Array, Array, Numbers]:
        """Of each level after the first, the total of all, and the log of their unit."""
        unit = np.maximum(self.eta.max(axis=0), 0) if self.eta.max() > 700 else 0.0
        odds = np.exp(self.eta - unit if np.ndim(unit) else self.eta)
        return odds, reduce(np.add, odds, np.asarray(np.exp(-unit), odds.dtype)), unit

    @cached_property
    def chances(self) -> Array:
        odds, total, unit = self._odds()
        return np.concatenate([(np.exp(-unit) / total)[None], odds / total])

    def _log_share(self, chosen: Array, total: Array, unit: Numbers) -> Array:
        return reduce(np.add, chosen * self.eta) - (np.log(total) + unit)

    def _chosen(self, y: Numbers) -> Array:
        codes = np.arange(1, len(self.eta) + 1).reshape(-1, *[1] * (self.eta.ndim - 1))
        return (y == codes).astype(self.eta.dtype)

    def logpdf(self, y: Numbers) -> Array:
        if np.ndim(y) >= self.eta.ndim:
            return super().logpdf(y)
        return self._log_share(self._chosen(y), *self._odds()[1:])

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        """Differences would cost a pass for each level."""
        chosen, (odds, total, unit) = self._chosen(y), self._odds()
        return self._log_share(chosen, total, unit), list(chosen - odds / total)
