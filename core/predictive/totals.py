"""Sums and maxima of future values. The values share θ, so they are not independent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..arrays import CACHE_SIZED, Array, Generator, Numbers, slices
from ..families import Family
from ..families.distribution import Distribution, Shifted, within_support
from ..progress import report
from .mixture import Mixture, Sample

DRAWS = 4000
Given = Callable[[Array], Family]  # from row positions, with a component for each θ


class Shared(Protocol):
    """The parameters that the rows of one Predictive have in common."""

    def given(self, count: int, rng: Generator) -> Given:
        """Draw `count` values of θ, given which the rows are independent."""

    def exact_sum(self, added: Array, subtracted: Array) -> Mixture | None:
        """Of so many values of each row, less so many others, if it has a closed form."""


def row_blocks(positions: Array, components: int) -> Iterator[Array]:
    for block in slices(len(positions), 8 * CACHE_SIZED // max(components, 1)):
        yield positions[block]


def sum_of(shared: Shared, added: Array, subtracted: Array) -> Mixture | Sample:
    """One value keeps its distribution and the rest are drawn, which leaves the result smooth."""
    if exact := shared.exact_sum(added, subtracted):
        return exact
    rng = np.random.default_rng(0)
    given = shared.given(DRAWS, rng)
    # One value's atom, shifted by each draw of the rest, would leave thousands of them.
    atoms = given(np.array([0])).support.atoms
    repeats = max(1, 16 // int((added + subtracted).sum())) if atoms else 1
    first, rest = (np.arange(len(added)) == 0) & (not atoms), np.zeros((repeats, DRAWS))
    for sign, copies in ((1, added - first), (-1, subtracted)):
        for block in row_blocks(np.flatnonzero(copies), DRAWS):
            report("Adding up the rows", block[0] / len(added))
            parts = given(block)
            for copy in range(copies[block].max()):
                values = parts.sample(rng, (repeats, DRAWS, len(block)))
                rest += sign * values[..., copies[block] > copy].sum(axis=-1)
    if atoms:
        wholes = np.arange(-subtracted.sum(), added.sum() + 1)
        ends = np.intersect1d(np.outer(atoms, wholes), rest)
        return Sample(rest.reshape(-1, 1), atoms=tuple((ends + 0.0).tolist()))
    return Mixture(Shifted(given(np.array([0])), rest.T), np.full(DRAWS, 1 / DRAWS))


def maximum_of(shared: Shared, rows: int, copies: int) -> Mixture:
    given = shared.given(DRAWS, np.random.default_rng(0))
    return Mixture(Largest(given, rows, copies), np.full(DRAWS, 1 / DRAWS))


@dataclass(frozen=True)
class Largest(Distribution):
    """Given θ, the largest value lies under y only if every value does."""

    given: Given
    rows: int
    copies: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "support", self.given(np.array([0])).support)

    def _each(self, method: str, y: Numbers) -> Iterator[Array]:
        for block in row_blocks(np.arange(self.rows), DRAWS):
            yield within_support(self.given(block), method, y)

    def logcdf(self, y: Numbers) -> Array:
        logs = (np.log1p(-above).sum(axis=-1, keepdims=True) for above in self._each("sf", y))
        return self.copies * sum(logs, np.zeros(1))

    def cdf(self, y: Numbers) -> Array:
        return np.exp(self.logcdf(y))

    def sf(self, y: Numbers) -> Array:
        return -np.expm1(self.logcdf(y))

    def logpdf(self, y: Numbers) -> Array:
        if self.support.discrete:
            return np.log(np.maximum(self.cdf(y) - self.cdf(y - 1), 0))
        pairs = zip(self._each("logpdf", y), self._each("cdf", y), strict=True)
        hazard = sum((np.exp(f) / np.maximum(F, 1e-300)).sum(-1, keepdims=True) for f, F in pairs)
        density = self.logcdf(y) + np.log(self.copies * hazard)
        if not (on_atom := np.isin(y, self.support.atoms)).any():
            return density
        return np.where(on_atom, np.log(self.cdf(y) - self.cdf(np.nextafter(y, -np.inf))), density)

    def sample(self, rng: Generator, shape: tuple[int, ...]) -> Array:
        largest = np.full(shape, -np.inf)
        for block in row_blocks(np.arange(self.rows), DRAWS):
            parts = self.given(block)
            for _ in range(self.copies):
                values = parts.sample(rng, (*shape[:-1], len(block)))
                largest = np.maximum(largest, values.max(axis=-1, keepdims=True))
        return largest

    @cached_property
    def _draws(self) -> Array:
        repeats = max(1, 64 // (self.rows * self.copies))
        return self.sample(np.random.default_rng(0), (repeats, DRAWS, 1))

    def mean(self) -> Numbers:
        return self._draws.mean(axis=0)

    def variance(self) -> Numbers:
        return self._draws.var(axis=0)
