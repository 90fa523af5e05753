from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array, Numbers
from .distribution import Distribution, Exponentiated
from .family import LOG_TIME, SIGMA, Family
from .normal import Gaussian
from .support import ABOVE_ZERO


@dataclass(frozen=True)
class LogGaussian(Family, Exponentiated):
    sigma: Numbers
    log: Distribution = field(init=False)

    name = "lognormal"
    label = "Log-normal"
    maths = r"\log y \sim \text{Normal}(\eta,\ \sigma^2)"
    link = LOG_TIME
    extras = (SIGMA,)
    support = ABOVE_ZERO
    mean_survives_mixing = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "log", Gaussian(self.eta, self.sigma))

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        return Gaussian(self.eta, self.sigma).score_and_slopes(np.log(y))

    def mean(self) -> Numbers:
        return np.exp(self.eta + self.sigma**2 / 2)

    def variance(self) -> Numbers:
        return np.expm1(self.sigma**2) * self.mean() ** 2
