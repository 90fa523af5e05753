from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from ..priors import Gamma
from .family import IDENTITY, SIGMA, Extra, Family, Link

# Kept above 1, so that the mean that the slopes act on exists. Its prior is for the excess.
ABOVE_ONE = Link("the log of the excess over 1", lambda df: np.log(df - 1), lambda x: 1 + np.exp(x))
DF = Extra("df", "degrees of freedom: fewer mean more outliers", Gamma(2, 0.1), ABOVE_ONE)


@dataclass(frozen=True)
class StudentT(Family):
    sigma: Numbers
    df: Numbers

    name = "student_t"
    label = "Student t"
    maths = r"y \sim \eta + \sigma\, t_\nu"
    link = IDENTITY
    extras = (SIGMA, DF)
    heavy_tailed = True

    def logpdf(self, y: Numbers) -> Array:
        width, half = self.sigma * np.sqrt(self.df), self.df / 2
        constant = np.log(width) + special.betaln(np.full_like(half, 0.5), half)
        return np.log1p(((y - self.eta) / width) ** 2) * (-(self.df + 1) / 2) - constant

    def cdf(self, y: Numbers) -> Array:
        return special.stdtr(self.df, (y - self.eta) / self.sigma)

    def sf(self, y: Numbers) -> Array:
        return special.stdtr(self.df, (self.eta - y) / self.sigma)

    def _standard(self, q: Numbers) -> Array:
        return np.where(q == 0, -np.inf, special.stdtrit(self.df, q))

    def ppf(self, q: Numbers) -> Array:
        return self.eta + self.sigma * self._standard(q)

    def isf(self, q: Numbers) -> Array:
        return self.eta - self.sigma * self._standard(q)

    def mean(self) -> Numbers:
        return np.where(self.df > 1, self.eta, np.nan)

    def variance(self) -> Numbers:
        return self.sigma**2 * self.df / np.maximum(self.df - 2, 0)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        return self.eta + self.sigma * rng.standard_t(self.df, shape)
