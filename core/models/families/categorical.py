from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Numbers
from .family import LOGIT, Family


@dataclass(frozen=True)
class Categorical(Family):
    """Multinomial logit, for incomplete columns only. Values are the codes 0, 1, …

    `eta` has a leading axis: the log odds of each level after the first, against the first.
    """

    name = "categorical"
    label = "Categories"
    maths = r"P(y = k) \propto e^{\eta_k},\quad \eta_0 = 0"
    link = LOGIT
    discrete = True

    @classmethod
    def at(cls, channels: Sequence[Numbers], size: Numbers = 1.0) -> Self:
        return cls(np.asarray(channels))

    def _log_total(self) -> Array:
        top = np.maximum(self.eta.max(axis=0), 0) if self.eta.max() > 700 else 0.0
        return top + np.log(np.exp(-top) + np.exp(self.eta - top).sum(axis=0))

    def logpdf(self, y: Numbers) -> Array:
        return sum((y == code) * eta for code, eta in enumerate(self.eta, 1)) - self._log_total()

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        """`logpdf` and its slope in each log odds. Differences would cost a pass for each level."""
        log_total = self._log_total()
        chosen = [y == code for code in range(1, len(self.eta) + 1)]
        pairs = list(zip(chosen, self.eta, strict=True))
        slopes = [here - np.exp(eta - log_total) for here, eta in pairs]
        return sum(here * eta for here, eta in pairs) - log_total, slopes
