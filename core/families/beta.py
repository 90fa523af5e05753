import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from ..priors import Gamma, LogNormal
from .counting import log_gamma
from .family import LOGIT, Extra, Family
from .support import Support

PRECISION = Extra(
    "precision",
    "the larger, the closer the shares keep to their mean",
    LogNormal(10, 3),
    without_scatter=Gamma(1, 0.01),
    power=-0.5,
)
RARE = LogNormal(0.1, 3)
NONE = Extra("odds_of_none", "the odds of exactly none, where the mean is a half", RARE)
ALL = Extra("odds_of_all", "the odds of exactly all, where the mean is a half", RARE)
BETWEEN = Extra("width", "the stretch of log odds between none and all", LogNormal(4, 1.5))
ENDS = {
    (False, False): (),
    (True, False): (NONE,),
    (False, True): (ALL,),
    (True, True): (NONE, BETWEEN),
}
INSIDE = 1e-15  # how near an end a drawn share may come, and still be told from it


@dataclass(frozen=True)
class BetaFamily(Family):
    """With exact ends it is the ordered beta, in which two cut points on η give their chances."""

    precision: Numbers
    low_cut: Numbers = -np.inf
    high_cut: Numbers = np.inf

    name = "beta"
    label = "Beta"
    maths = r"y \sim \text{Beta}(\mu\phi,\ (1-\mu)\phi),\quad \text{logit}\, \mu = \eta"
    link = LOGIT
    extras = (PRECISION,)
    support = Support(0, 1)

    @classmethod
    def reaching(cls, top: float, none: bool, whole: bool) -> type[Self]:
        """For shares out of `top`, such as 100, of which some may be exactly none or the whole."""
        maths = cls.maths if top == 1 else cls.maths.replace("y", f"y / {top:g}", 1)
        maths += r";\quad \text{logit}\, P(y = 0) = c_0 - \eta" * none
        maths += rf";\quad \text{{logit}}\, P(y = {top:g}) = \eta - c_1" * whole
        support = Support(0, top, atoms=(0.0,) * none + (top,) * whole)
        return cls.variant(extras=(PRECISION, *ENDS[none, whole]), support=support, maths=maths)

    @classmethod
    def at(cls, channels: Sequence[Numbers], size: Numbers = 1.0) -> Self:
        eta, log_precision, *ends = channels
        if ALL in cls.extras:
            ends = [-np.inf, -ends[0]]
        elif BETWEEN in cls.extras:
            ends = [ends[0], ends[0] + np.exp(ends[1])]
        return cls(eta, np.exp(log_precision), *ends)

    @classmethod
    def rough_eta(cls, y: Array, size: Numbers) -> Array:
        share = y / cls.support.upper
        inner = share[(share > 0) & (share < 1)]
        return special.logit(np.clip(share, inner.min(initial=0.1), inner.max(initial=0.9)))

    @cached_property
    def _shapes(self) -> tuple[Array, Array]:
        a, b = (self.precision / (1 + np.exp(sign * self.eta)) for sign in (-1, 1))
        return np.maximum(a, 1e-300), np.maximum(b, 1e-300)

    @cached_property
    def _log_chances(self) -> tuple[Numbers, Numbers, Numbers]:
        """Of none, of a share in between, and of the whole."""
        if not self.support.atoms:
            return -np.inf, 0.0, -np.inf
        some, short = self.eta - self.low_cut, self.high_cut - self.eta
        between = special.log_expit(some) + special.log_expit(short)
        between = between + np.log(-np.expm1(self.low_cut - self.high_cut))
        return special.log_expit(-some), between, special.log_expit(-short)

    def logpdf(self, y: Numbers) -> Array:
        (a, b), (none, between, whole), top = self._shapes, self._log_chances, self.support.upper
        share = np.where((y == 0) | (y == top), 0.5, y / top)
        density = (a - 1) * np.log(share) + (b - 1) * np.log1p(-share) - self._log_beta()
        density = density + (between - math.log(top))
        return np.where(y == 0, none, np.where(y == top, whole, density))

    def _log_beta(self) -> Array:
        """Log gammas are quicker, until their difference loses its digits."""
        if np.max(self.precision) > 1e6:
            return special.betaln(*self._shapes)
        a, b = map(log_gamma, self._shapes)
        return a + b - log_gamma(self.precision)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]] | None:
        if self.support.atoms:
            return None
        (a, b), share = self._shapes, y / self.support.upper
        by_a, by_b = np.log(share) - special.digamma(a), np.log1p(-share) - special.digamma(b)
        by_precision = a * by_a + b * by_b + self.precision * special.digamma(self.precision)
        return self.logpdf(y), [a * b / self.precision * (by_a - by_b), by_precision]

    def cdf(self, y: Numbers) -> Array:
        none, between, _ = map(np.exp, self._log_chances)
        share = np.clip(y / self.support.upper, 0, 1)
        return np.where(share == 1, 1.0, none + between * special.betainc(*self._shapes, share))

    def sf(self, y: Numbers) -> Array:
        _, between, whole = map(np.exp, self._log_chances)
        rest = 1 - np.clip(y / self.support.upper, 0, 1)
        return np.where(
            rest == 0, 0.0, whole + between * special.betainc(*self._shapes[::-1], rest)
        )

    def ppf(self, q: Numbers) -> Array:
        none, between, _ = map(np.exp, self._log_chances)
        inner = np.clip((q - none) / between, 0, 1)
        return self.support.upper * special.betaincinv(*self._shapes, inner)

    def _moment(self, inner: Numbers) -> Numbers:
        _, between, whole = map(np.exp, self._log_chances)
        return whole + between * inner

    def mean(self) -> Numbers:
        return self.support.upper * self._moment(special.expit(self.eta))

    def variance(self) -> Numbers:
        square = special.expit(self.eta) * (self._shapes[0] + 1) / (self.precision + 1)
        return self.support.upper**2 * self._moment(square) - self.mean() ** 2

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        none, _, whole = map(np.exp, self._log_chances)
        inner, uniform = rng.beta(*self._shapes, shape).clip(1e-300, 1 - INSIDE), rng.random(shape)
        return self.support.upper * np.select([uniform < none, uniform > 1 - whole], [0, 1], inner)
