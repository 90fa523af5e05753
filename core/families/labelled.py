"""What the families of labels share. Each value is a label's position."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..arrays import Array, Generator, Numbers
from .family import LOGIT, Family
from .support import LABELS, positions

MOST_LABELS = 30


@dataclass(frozen=True)
class Labelled(Family):
    link = LOGIT
    support = LABELS
    ordered: ClassVar[bool] = True  # whether positions can be compared and added up

    @classmethod
    def having(cls, labels: Sequence[str]) -> type[Self]:
        """The family for an outcome with these labels."""
        raise NotImplementedError

    @classmethod
    def yes_or_no(cls, position: int) -> type[Self]:
        """With the same parameters, the family of whether a value is one particular label."""

        def at(channels: Sequence[Numbers], size: Numbers = 1.0) -> Listed:
            chance = cls.at(channels).chances[position]
            return Listed(np.array([1 - chance, chance]))

        return cls.variant(at=staticmethod(at), support=positions(2), ordered=True)

    @cached_property
    def chances(self) -> Array:
        """With a leading axis of labels."""
        raise NotImplementedError

    @cached_property
    def _at_most(self) -> Array:
        return np.cumsum(self.chances, axis=0)

    def logpdf(self, y: Numbers) -> Array:
        return np.log(picked(self.chances, y))

    def cdf(self, y: Numbers) -> Array:
        return np.where(y >= len(self.chances) - 1, 1.0, picked(self._at_most, y))

    def sf(self, y: Numbers) -> Array:
        at_least = np.cumsum(self.chances[::-1], axis=0)[::-1]
        return np.where(y >= len(self.chances) - 1, 0.0, picked(at_least, y + 1))

    def mean(self) -> Numbers:
        return np.tensordot(np.arange(len(self.chances)), self.chances, 1)

    def variance(self) -> Numbers:
        return np.tensordot(np.arange(len(self.chances)) ** 2, self.chances, 1) - self.mean() ** 2

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        uniform = rng.random(shape)
        return sum((uniform > limit for limit in self._at_most[:-1]), np.zeros(shape))


@dataclass(frozen=True)
class Listed(Labelled):
    """Set by its chances themselves, which `eta` holds."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "support", positions(len(self.eta)))

    @cached_property
    def chances(self) -> Array:
        return self.eta


def picked(table: Array, y: Numbers) -> Array:
    """`table[y]`, where y broadcasts against the table's other axes."""
    y = np.asarray(y)
    extra = y.ndim - table.ndim + 1
    places = np.fmin(np.fmax(y, 0), len(table) - 1).astype(np.intp)
    if y.ndim == 1 and table.ndim > 1 and table.shape[-1] == 1:  # the rows share their table
        found = np.moveaxis(table[..., 0], 0, -1).take(places, axis=-1)
    else:
        table = table.reshape(len(table), *[1] * extra, *table.shape[1:])
        found = np.take_along_axis(table, places.reshape(1, *[1] * -extra, *y.shape), axis=0)[0]
    return found + 0 * y if np.isnan(y).any() else found
