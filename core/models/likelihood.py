"""The log likelihood of many θ at once, with its gradient and curvature."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import (
    CACHE_SIZED,
    Array,
    Numbers,
    differences,
    distinct_rows,
    is_single,
    runs,
    single,
    slices,
)
from ..families import Family
from ..families.support import Support
from .outcome import Outcome
from .regression import Regression, Rows
from .variables import LOWER, UPPER

Curvature = dict[tuple[int, int], Array]  # by pair of channels, the first no later than the second
PROBES, ROUNDING = 12, 0.01  # draws that single precision is tried on; its most error in their logs


def censoring_kinds(outcome: Outcome, support: Support) -> list[tuple[Array, str, tuple[str, ...]]]:
    """Rows known in the same way, the method of Distribution that scores them, and its limits."""
    right = outcome.censored & np.isinf(outcome.upper)
    left = outcome.censored & ~right & (outcome.lower <= support.lower)
    return [
        (outcome.informative & outcome.seen, "logpdf", (LOWER,)),
        (right, "logsf", (LOWER,)),
        (left, "logcdf", (UPPER,)),
        (outcome.censored & ~right & ~left, "log_between", (LOWER, UPPER)),
    ]


@dataclass(frozen=True, eq=False)
class Response:
    """What was seen of some rows, and how a family scores it.

    Derivatives are differences in a row's few channels, so a family needs no calculus.
    """

    family: type[Family]
    method: str  # of Distribution
    limits: tuple[Array, ...]
    size: Numbers
    entry: Array | None = None  # the scores are given a value beyond this

    def score(self, channels: Sequence[Numbers]) -> Array:
        given = self.family.at(channels, self.size)
        score = getattr(given, self.method)(*self.limits)
        return score if self.entry is None else score - given.logsf(self.entry)

    def total(self, channels: Sequence[Numbers], repeats: Array) -> Array:
        """The sum of the rows' scores. In single precision it is only up to a constant."""
        cumulant, eta, y = self.family.cumulant, channels[0], self.limits[0]
        # The two sums nearly cancel, which leaves too few digits if the counts are large.
        if cumulant and self._plain and is_single(eta) and y.ndim == 1 and y @ repeats < 1e4:
            return eta @ (y * repeats) - cumulant(np.exp(eta)) @ (self.size * repeats)
        return self.score(channels) @ repeats

    @property
    def _plain(self) -> bool:
        return self.method == "logpdf" and self.entry is None

    def in_single(self) -> "Response":
        entry = None if self.entry is None else single(self.entry)
        limits = tuple(map(single, self.limits))
        return Response(self.family, self.method, limits, single(self.size), entry)

    def take(self, rows: Array) -> "Response":
        limits, entry = tuple(limit[rows] for limit in self.limits), self.entry
        entry = None if entry is None else entry[rows]
        return Response(self.family, self.method, limits, self.size[rows], entry)

    def _closed_form(self, channels: Sequence[Numbers]) -> tuple[Array, list[Array]] | None:
        if not self._plain:
            return None
        return self.family.at(channels, self.size).score_and_slopes(*self.limits)

    def slopes(self, channels: Sequence[Numbers], steps: Array) -> tuple[Array, list[Array]]:
        """The score, and its slope in each channel."""
        if closed := self._closed_form(channels):
            return closed
        base = self.score(channels)
        return base, [
            (self.score(_moved(channels, j, step)) - base) / step for j, step in enumerate(steps)
        ]

    def curvature(self, channels: Sequence[Numbers], steps: Array) -> tuple[list[Array], Curvature]:
        """The first and second derivatives, in as many leading channels as there are steps."""
        count = len(steps)

        def shifted(by: Array) -> list[Numbers]:
            return [*map(np.add, channels, by.T[..., None, None]), *channels[count:]]

        nudges = np.eye(count + 1, count, -1) * steps / 1000
        if not (closed := self._plain and self._closed_form(shifted(nudges))):
            return differences(lambda by: self.score(shifted(by)), steps)
        slopes, pairs = closed[1], itertools.combinations_with_replacement(range(count), 2)
        second = {(a, b): (slopes[b][a + 1] - slopes[b][0]) / nudges[a + 1, a] for a, b in pairs}
        return [slope[0] for slope in slopes], second


def probing(points: Array, logs: Sequence[int]) -> Array:
    """Digits are lost first where a parameter such as a shape is very large or very small."""
    spaced, extras = np.arange(PROBES) * len(points) // PROBES, points[:, logs]
    return points[np.concatenate([spaced, extras.argmin(axis=0), extras.argmax(axis=0)])]


def rounding_shift(exact: Array, rounded: Array) -> float | None:
    """The constant by which log densities in single precision are off, if that is all."""
    errors = rounded - exact
    shift, depth = errors[best := np.fmax(exact, -np.inf).argmax()], exact[best] - exact
    wrong = np.isfinite(errors) & (abs(errors - shift) > ROUNDING * (1 + depth / 10))
    return None if wrong.any() or not np.isfinite(shift) else shift


def _moved(channels: Sequence[Numbers], which: int, step: float) -> list[Numbers]:
    return [channel + step if j == which else channel for j, channel in enumerate(channels)]


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that one call scores."""

    rows: Rows
    response: Response
    repeats: Array
    by_chain: bool = False  # each θ has its own completion of these rows

    def in_single(self) -> "Batch":
        rows, response = self.rows.in_single(), self.response.in_single()
        return Batch(rows, response, single(self.repeats), self.by_chain)


@dataclass(frozen=True, eq=False)
class Likelihood:
    regression: Regression
    batches: Sequence[Batch]

    @classmethod
    def of(cls, regression: Regression, rows: Rows, outcome: Outcome) -> Self:
        """Of complete rows. Identical ones are scored once."""
        family, limits = regression.family, {LOWER: outcome.lower, UPPER: outcome.upper}
        groups = [part for term in rows.terms for part in (term.index, term.matrix)]
        known = [*limits.values(), *([] if outcome.entry is None else [outcome.entry])]
        first, twin = distinct_rows([*groups, *rows.matrices, rows.size, *known])
        repeats, batches = np.bincount(twin).astype(float), []
        # A family with an atom at zero is quicker on its zeros and its other values apart.
        zero = (outcome.upper[first] == 0) & (family.support.zero_atom or 0 in family.support.atoms)
        for mask, method, sides in censoring_kinds(outcome.take(first), family.support):
            for kind in map(np.flatnonzero, (mask & zero, mask & ~zero)):
                for part in slices(len(kind), CACHE_SIZED // (1 if groups else 16)):
                    at = first[kind[part]]
                    seen = tuple(limits[side][at] for side in sides)
                    entry = None if outcome.entry is None else outcome.entry[at]
                    response = Response(family, method, seen, rows.size[at], entry)
                    batches.append(Batch(rows.take(at), response, repeats[kind[part]]))
        return cls(regression, batches)

    @property
    def rows(self) -> int:
        return sum(len(batch.rows) for batch in self.batches)

    def _blocks(self, theta: Array) -> Iterator[tuple[slice, Batch, list[Numbers]]]:
        room = CACHE_SIZED * (3 if is_single(theta) else 1)
        for batch in self.batches:
            together = len(theta) if batch.by_chain else room // len(batch.rows)
            for draws in slices(len(theta), together):
                yield draws, batch, self.regression.channels(theta[draws], batch.rows)

    def value(self, theta: Array) -> Array:
        total = np.zeros(len(theta))
        for draws, batch, channels in self._blocks(theta):
            total[draws] += batch.response.total(channels, batch.repeats)
        return total

    @cached_property
    def _single(self) -> "Likelihood":
        return Likelihood(self.regression, [batch.in_single() for batch in self.batches])

    def rounded_value(self, theta: Array) -> Array:
        """`value` to within ROUNDING, by single precision wherever a trial shows that to serve."""
        if len(theta) * self.rows < 2 * CACHE_SIZED or len(theta) < 4 * PROBES:
            return self.value(theta)
        probes = probing(theta, range(self.regression.coefficients, self.regression.spans[-1].stop))
        shift = rounding_shift(self.value(probes), self._single.value(single(probes)))
        if shift is None:
            return self.value(theta)
        total = self._single.value(single(theta)) - shift
        if (overflowed := ~np.isfinite(total)).any():
            total[overflowed] = self.value(theta[overflowed])
        return total

    def value_and_gradient(self, theta: Array, unit: float) -> tuple[Array, Array]:
        """`unit` is a change in the linear predictor that matters."""
        total, gradient = np.zeros(len(theta)), np.zeros(theta.shape)
        steps = self.steps(1e-6, unit)
        for draws, batch, channels in self._blocks(theta):
            score, slopes = batch.response.slopes(channels, steps)
            total[draws] += score @ batch.repeats
            slopes = [slope * batch.repeats for slope in slopes]
            self.regression.add_gradient(gradient[draws], slopes, batch.rows)
        return total, gradient

    def derivatives(self, theta: Array, unit: float, whole: bool = False) -> tuple[Array, Array]:
        """The gradient and the Hessian at one θ: in the coefficients and the extras, or in all."""
        places, steps = self._places(whole), self.steps(1e-3, unit)
        spans = runs(map(len, places))
        gradient, hessian = np.zeros(spans[-1].stop), np.zeros((spans[-1].stop,) * 2)
        for _, batch, channels in self._blocks(theta[None]):
            slopes, second = batch.response.curvature(channels, steps)
            columns = self._columns(batch, whole)
            for span, slope, matrix in zip(spans, slopes, columns, strict=True):
                gradient[span] += (slope[0] * batch.repeats) @ matrix
            for (a, b), bend in second.items():
                hessian[spans[a], spans[b]] += columns[a].T * (bend * batch.repeats) @ columns[b]
        for earlier, later in itertools.combinations(spans, 2):
            hessian[later, earlier] = hessian[earlier, later].T
        if not (whole and self.regression.multilevel):
            return gradient, hessian
        to_theta = np.eye(len(theta))[np.concatenate(places)]
        return gradient @ to_theta, to_theta.T @ hessian @ to_theta

    def row_slopes(self, theta: Array, batch: Batch, unit: float) -> Array:
        """Each row's own gradient at one θ."""
        channels = self.regression.channels(theta, batch.rows)
        slopes = batch.response.slopes(channels, self.steps(1e-6, unit))[1]
        found = np.zeros((len(batch.rows), theta.shape[1]))
        parts = zip(self._places(True), slopes, self._columns(batch, True), strict=True)
        for places, slope, columns in parts:
            found[:, places] = slope.T * columns
        return found

    def _places(self, with_effects: bool) -> list[list[int]]:
        """The entries of θ behind each channel."""
        regression = self.regression
        places = [[*range(span.start, span.stop)] for span in regression.spans]
        for term, span in zip(regression.terms, regression.effect_spans, strict=True):
            places[term.channel] += range(span.start, span.stop) if with_effects else ()
        return places

    def _columns(self, batch: Batch, with_effects: bool) -> list[Array]:
        """What those are multiplied by."""
        constant = np.ones((len(batch.rows), 1))
        columns = [*batch.rows.matrices, *[constant] * len(self.regression.family.extras)]
        for term, own in zip(self.regression.terms, batch.rows.terms, strict=True):
            if with_effects:
                columns[term.channel] = np.hstack([columns[term.channel], own.dense(term.blocks)])
        return columns

    def steps(self, size: float, unit: float) -> Array:
        return size * np.array([unit] + [1.0] * (len(self.regression.spans) - 1))
