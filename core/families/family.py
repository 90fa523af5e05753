"""What a family declares. Fitting, censoring, prediction and the pages all read it from here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, cast

import numpy as np
from scipy import special

from ..arrays import Array, Numbers
from ..priors import ScalarPrior
from .distribution import Distribution


@dataclass(frozen=True)
class Link:
    scale: str  # what the slopes act on, in words
    forward: Callable[[Numbers], Array]
    inverse: Callable[[Numbers], Array]


IDENTITY = Link("the mean", np.positive, np.positive)
LOG = Link("the log of the mean", np.log, np.exp)
LOG_TIME = Link("the log of the outcome", np.log, np.exp)
LOGIT = Link("the log odds", special.logit, special.expit)


@dataclass(frozen=True)
class Extra:
    """A positive parameter beside the coefficients."""

    name: str
    meaning: str
    prior: ScalarPrior | None  # None for a spread, whose default follows the data's scale
    link: Link = LOG
    without_scatter: ScalarPrior | None = None  # holds it down where the model fits exactly
    power: float = 0  # the noise that it adds is worth an sd of about itself to this power, in η


@dataclass(frozen=True)
class Natural:
    """The intercept of a model without predictors, as textbooks give it."""

    name: str
    link: Link
    sign: int = 1


@dataclass(frozen=True)
class Predictor:
    """A parameter that is a sum of terms: a linear predictor."""

    prefix: str  # of its coefficients' names
    natural: Natural | None = None
    side: str = "terms"  # which of a formula's parts gives its terms: or "presence", or "spread"
    extra: Extra | None = None  # the parameter whose log it is, if that was given terms


LOCATION = Predictor("")  # `eta`, whose link and natural form are the family's own
PRESENCE = Predictor("presence:", Natural("presence_probability", LOGIT), "presence")
SIGMA = Extra("sigma", "the spread of single values about their prediction", None, power=1)
RATE = Natural("rate", LOG)
PROBABILITY = Natural("probability", LOGIT)


@dataclass(frozen=True)
class Family(Distribution):
    """A distribution set by a linear predictor `eta`. Subclasses add their `extras` as fields."""

    eta: Numbers
    size: Numbers = field(default=1.0, kw_only=True)  # the exposure, or the number of trials

    name: ClassVar[str]
    label: ClassVar[str]
    maths: ClassVar[str]  # LaTeX, in terms of η
    link: ClassVar[Link]
    predictors: ClassVar[tuple[Predictor, ...]] = (LOCATION,)
    extras: ClassVar[tuple[Extra, ...]] = ()
    natural: ClassVar[Natural | None] = None
    sized_by: ClassVar[str | None] = None  # "exposure" or "trials"
    heavy_tailed: ClassVar[bool] = False  # if so, its likelihood can have several peaks
    mean_survives_mixing: ClassVar[bool] = True  # False if uncertainty makes the mean infinite
    presence_follows_terms: ClassVar[bool] = False  # where a formula gives presence none of its own
    derived_names: ClassVar[tuple[str, ...]] = ()
    # Where the log density is y η − size × this function of exp(η), up to a constant.
    cumulant: ClassVar[np.ufunc | None] = None

    @classmethod
    def variant(cls, **changed: Any) -> type[Self]:
        """The family as one outcome or one formula needs it, such as with five labels."""
        return cast(type[Self], type(cls.__name__, (cls,), changed))

    @classmethod
    def spread(cls) -> Extra | None:
        """The extra that sets how far values scatter, if it is one number for all the rows."""
        return next((extra for extra in cls.extras[:1] if extra.power), None)

    @classmethod
    def with_varying_spread(cls) -> type[Self]:
        """The spread's channel follows the linear predictors, so it can become the last of them."""
        extra, *others = cls.extras
        predictor = Predictor(f"{extra.name}:", side="spread", extra=extra)
        return cls.variant(
            predictors=(*cls.predictors, predictor), extras=tuple(others), at=staticmethod(cls.at)
        )

    @classmethod
    def derived(cls, report: Mapping[str, Array]) -> Sequence[Array]:
        """What other software reports, from the parameters by name: one for each derived name."""
        return ()

    @classmethod
    def at(cls, channels: Sequence[Numbers], size: Numbers = 1.0) -> Self:
        """From its channels: the linear predictors, then the log of each extra."""
        split = len(cls.predictors)
        extras = (e.link.inverse(c) for e, c in zip(cls.extras, channels[split:], strict=True))
        return cls(*channels[:split], *extras, size=size)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]] | None:
        """`logpdf` up to a constant, and its slope in each channel, if a closed form is quicker."""
        return None

    @classmethod
    def leads_with_median(cls) -> bool:
        return cls.link is LOG_TIME

    def typical(self) -> Numbers:
        """The mean or, for skewed times and amounts, the median."""
        return self.ppf(0.5) if self.leads_with_median() else self.mean()

    @classmethod
    def rough_eta(cls, y: Array, size: Numbers) -> Array:
        """Each value on the scale of `eta`, kept finite. It sets starts and default priors."""
        if cls.link is LOGIT:
            return special.logit((y + 0.5) / (size + 1))
        if cls.support.discrete:
            return np.log((y + 0.5) / size)
        if cls.support.positive:
            y = np.maximum(y, y[y > 0].min() if (y > 0).any() else 1.0)
        return cls.link.forward(y)
