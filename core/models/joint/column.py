"""A column of the joint model: its cells, its family, and the values that it can take."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Numbers
from ...errors import quoted
from ...families import Family, Gaussian, LogGaussian
from ...families.categorical import Categorical
from ...families.cube_root import CubeRootGaussian
from ..formula import Factor
from ..terms.design import Coding

NORMAL = (Gaussian, LogGaussian, CubeRootGaussian)  # on some scale


@dataclass(frozen=True, eq=False)
class ImputedColumn:
    name: str
    family: type[Family]
    values: Array  # NaN where unseen; a category is its level's index
    lower: Array  # each cell's own limits
    upper: Array
    labels: tuple[Hashable, ...] | None = None  # of a column of categories
    options: Array | None = None  # every value that it can take, where they are few
    bounds: tuple[float, float] = (-np.inf, np.inf)  # stated, or evident from the data
    domain: float = -np.inf  # no value may reach this, as under log()
    whole: bool = False
    digits: int | None = None  # the decimals that its values were recorded to, where that is wanted
    reason: str = ""  # for the family and the bounds, in plain words
    noise: float | None = None  # the share of its spread that earlier columns leave, if known
    raw_parents: bool = False  # it follows earlier columns themselves, not their logs
    bends: tuple[Coding, ...] = ()  # the curves along which it follows earlier columns

    @cached_property
    def unseen(self) -> Array:
        return np.isnan(self.values)

    @cached_property
    def positions(self) -> Array:
        """Of the unseen cells."""
        return np.flatnonzero(self.unseen)

    @property
    def description(self) -> str:
        low, high = self.bounds if self.family is not Categorical else (-np.inf, np.inf)
        parts = [f"{self.family.label.lower()} ({self.reason})"]
        parts += ["in whole numbers"] * (self.whole and not self.family.support.discrete)
        parts += [f"at least {low:g}"] * (low > max(self.domain, -np.inf) + 1e-299)
        parts += [f"at most {high:g}"] * (high < self.family.support.upper)
        curved = quoted(bend.factor.column for bend in self.bends)
        return ", ".join(parts + [f"along a curve in {curved}"] * bool(curved))

    @cached_property
    def blank(self) -> Array:
        """Which cells are not even known to lie within limits."""
        return np.isinf(self.lower) & np.isinf(self.upper) & self.unseen

    @property
    def normal(self) -> bool:
        """Its latent value is normal, given the columns before it."""
        return self.family in NORMAL

    @property
    def cube_root(self) -> bool:
        return self.family is CubeRootGaussian

    @property
    def on_log(self) -> bool:
        return self.family.support.positive and self.family.support.open and not self.cube_root

    @property
    def unrounded(self) -> "ImputedColumn":
        return (
            replace(self, whole=False)
            if self.options is None and not self.family.support.discrete
            else self
        )

    def coding(self, raw: bool = False) -> Coding:
        """How it enters the regressions of later columns."""
        transforms = ("log",) * self.on_log + ("cbrt",) * self.cube_root
        return Coding(Factor(self.name, () if raw else transforms), self.labels)

    @cached_property
    def rough(self) -> Array:
        """The values, with a stand-in for each cell that has a limit."""
        return rough_values(self.values, self.lower, self.upper, self.family.support.positive)

    @cached_property
    def reach(self) -> tuple[float, float]:
        """A little beyond the known values, and further if they are few."""
        known = self.rough[~np.isnan(self.rough)]
        margin = centre_and_spread(known)[1] / 2 + 3 * np.ptp(known) / len(known)
        return tuple(self.rounded(np.array([known.min() - margin, known.max() + margin])))

    @cached_property
    def _offset(self) -> float:
        """Added before a log, in a family that allows zero."""
        return (
            0.0
            if self.on_log
            else 1.0
            if self.family.support.discrete
            else np.nanmean(self.rough) / 10
        )

    @property
    def zero_room(self) -> float:
        """A sampler takes any value this far below zero for a hurdle's zero."""
        return 0.6 * self._offset if self.family.support.atoms else 0.0

    def _straighten(self, x: Array) -> Array:
        if self.cube_root:
            return np.cbrt(x)
        return np.log(x + self._offset) if self.family.support.positive else x

    @cached_property
    def centre_and_spread(self) -> tuple[float, float]:
        straight = self._straighten(self.rough[~np.isnan(self.rough)])
        return centre_and_spread(straight, self.family.support.positive)

    def latent(self, x: Array) -> Array:
        """Standardised, after a log or a root if it is positive. Samplers move on this scale."""
        centre, spread = self.centre_and_spread
        return (self._straighten(x) - centre) / spread

    def from_latent(self, u: Array) -> Array:
        centre, spread = self.centre_and_spread
        x = centre + spread * u
        if self.cube_root:
            return x * x * x
        return np.exp(x) - self._offset if self.family.support.positive else x

    def counts(self, options: Array) -> Array:
        """How often each of these values is seen."""
        left, right = (np.searchsorted(self._sorted, options, side) for side in ("left", "right"))
        return right - left

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.values)

    def limits(self, lower: Numbers, upper: Numbers) -> tuple[Array, Array]:
        """Some cells' own limits, narrowed to what the column can hold."""
        lower = np.maximum(lower, max(self.bounds[0], self.domain))
        upper = np.minimum(upper, self.bounds[1])
        if self.whole:
            return np.maximum(np.ceil(lower), np.floor(self.domain) + 1), np.floor(upper)
        return lower, upper

    def drawn_between(self, lower: Array, upper: Array) -> tuple[Array, Array]:
        """The same limits on a value before it is rounded."""
        lower, upper = self.limits(lower, upper)
        return lower - self.whole / 2, upper + self.whole / 2

    def possible(self, lower: Array, upper: Array) -> Array:
        """Which cells with these limits of their own can hold any value at all."""
        lower, upper = self.limits(lower, upper)
        if self.options is None:
            return lower <= upper if self.whole else lower < upper
        return np.searchsorted(self.options, lower) < np.searchsorted(self.options, upper, "right")

    def nearest(self, x: Array) -> Array:
        """For new rows: the closest values to which the family gives any chance."""
        if self.options is not None and self.family is Categorical:
            closest = np.abs(x[:, None] - self.options).argmin(axis=1)
            return np.where(np.isnan(x), x, self.options[closest])
        if self.on_log:
            return np.where(x <= 0, np.nanmin(self.rough) / 2, x)
        if (top := self.family.support.upper) < np.inf:
            return x.clip(1e-6, top - 1e-6)
        x = np.round(x) if self.family.support.discrete else x
        return np.maximum(x, 0) if self.family.support.positive else x

    @property
    def step(self) -> float:
        return 1.0 if self.whole else 0.0 if self.digits is None else 10.0**-self.digits

    def rounded(self, x: Array) -> Array:
        return x.round(self.digits or 0) + 0.0 if self.step else x

    def tidy(self, x: Array, lower: Array, upper: Array) -> Array:
        """Sampled values as they are shown: rounded as the column is."""
        return np.clip(self.rounded(x), *self.limits(lower, upper)) + 0.0


def rough_values(values: Array, lower: Array, upper: Array, positive: bool) -> Array:
    if not (limited := np.isnan(values) & (np.isfinite(lower) | np.isfinite(upper))).any():
        return values
    low, high, rough = lower[limited], upper[limited], values.copy()
    low = np.maximum(low, 0) if positive else np.where(np.isinf(low), high, low)
    middle = np.where(np.isinf(high), low, low / 2 + high / 2)
    if len(seen := values[~np.isnan(values)]):  # wide limits say little about the value
        middle = np.clip(np.clip(middle, seen.min(), seen.max()), lower[limited], upper[limited])
        middle = np.where(positive & (middle == high), low / 2 + high / 2, middle)
    rough[limited] = np.where(positive & (middle <= 0), np.nan, middle)
    return rough


def centre_and_spread(seen: Array, logged: bool = False) -> tuple[float, float]:
    centre, spread = (float(seen.mean()), float(seen.std())) if len(seen) else (0.0, 0.0)
    return centre, spread if spread > 1e-13 * abs(centre) else 1.0 if logged else abs(centre) or 1.0
