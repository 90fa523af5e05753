"""Where outcomes fall in their predictions, and whether that looks like chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Generator, Numbers
from ..families.distribution import Distribution, mass_at, within_support
from ..families.support import Support
from ..models.outcome import Outcome
from ..prediction.completion import CompletedDraws

ALARM = 0.01  # a result this unlikely under the model counts against it


def log_likelihood(parts: Distribution, outcome: Outcome) -> Array:
    """Of each row: the log density, the log mass or, if censored, the log chance of its range."""
    seen = outcome.seen
    at_value = parts.logpdf(outcome.rough)
    if not seen.all():
        at_value = np.where(seen, at_value, parts.log_between(outcome.lower, outcome.upper))
    return at_value if outcome.entry is None else at_value - parts.logsf(outcome.entry)


def chance_below(parts: Distribution, outcome: Outcome) -> Array:
    if outcome.entry is not None:
        return -np.expm1(parts.logsf(outcome.lower) - parts.logsf(outcome.entry))
    below = within_support(parts, "cdf", outcome.lower - parts.support.discrete)
    return below - mass_at(parts, outcome.lower) if parts.support.atoms else below


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry a row. A count or a censored value takes up a stretch of its prediction."""

    log: Array  # NaN where the row cannot be scored
    below: Array
    stretch: Array

    @classmethod
    def blank(cls, rows: int) -> Self:
        return cls(*np.full((3, rows), np.nan))

    @classmethod
    def of(cls, parts: Distribution, outcome: Outcome, log_weights: Numbers = None) -> Self:
        """Under a mixture of `parts` along their first axis, with equal weights by default."""
        each = np.atleast_2d(log_likelihood(parts, outcome))
        return cls.weighing(each, chance_below(parts, outcome), parts.support, outcome, log_weights)

    @classmethod
    def weighing(
        cls, each: Array, below: Array, support: Support, outcome: Outcome, log_weights: Numbers
    ) -> Self:
        """From each part's log likelihood, and its chance of a lower value.

        That chance is dear and need not be precise, so it may be given for the first parts only.
        """
        if log_weights is None:
            log_weights = -np.log(len(each))
        terms = each + log_weights
        peak = np.nan_to_num(terms.max(axis=0), neginf=0)
        log = peak + np.log(np.exp(terms - peak).sum(axis=0))
        below, weights = np.atleast_2d(below), np.exp(log_weights)
        if 1 < len(below) < len(each):
            weights = weights[: len(below)] / weights[: len(below)].sum(axis=0)
        below = (weights * below).sum(axis=0)
        massed = support.discrete | ~outcome.seen | np.isin(outcome.lower, support.atoms)
        return cls(log, below, np.where(massed, np.exp(log), 0))

    @classmethod
    def of_completed(cls, draws: CompletedDraws, positions: Array) -> Self:
        scores = cls.blank(len(positions))
        for part, parts in draws.given(positions):
            scores.put(part, cls.of(parts, draws.problem.outcome.take(positions[part])))
        return scores

    def take(self, rows: Array) -> Self:
        return type(self)(self.log[rows], self.below[rows], self.stretch[rows])

    def put(self, rows: Array | slice, found: "Scores") -> None:
        self.log[rows], self.below[rows] = found.log, found.below
        self.stretch[rows] = found.stretch

    def pit(self, rng: Generator) -> Array:
        """A random point of each stretch, which is uniform on (0, 1) under a right model."""
        return np.clip(self.below + rng.random(len(self.below)) * self.stretch, 0, 1)

    def under(self, cut: float) -> Array:
        """How much of each row's stretch lies under a quantile of its prediction."""
        return np.clip((cut - self.below) / np.maximum(self.stretch, 1e-300), 0, 1)

    def inside(self, level: float) -> Array:
        """A stretch across an end counts in part, so the share to expect is the level itself."""
        return self.under((1 + level) / 2) - self.under((1 - level) / 2)

    def share_inside(self, level: float) -> float:
        return float(self.inside(level).mean())

    def breaks_promise(self, level: float, units: Array | None = None) -> bool:
        return _is_off(self.inside(level), level, units)

    def breaks_balance(self, units: Array | None = None) -> bool:
        """Half of the values should lie under their medians."""
        return _is_off(self.under(0.5), 0.5, units)


def _is_off(hits: Array, promised: float, units: Array | None) -> bool:
    """Further from the promise than chance explains, and by enough to matter.

    Rows that were held out together hit or miss together, so then the `units` are what counts.
    """
    share, count = float(hits.mean()), float(len(hits))
    if units is not None:
        count = count**2 / (np.bincount(units) ** 2).sum()
    as_few = special.betainc(max(count - share * count, 1e-9), share * count + 1, 1 - promised)
    as_many = special.betainc(max(share * count, 1e-9), count - share * count + 1, promised)
    return bool(2 * min(as_few, as_many) < ALARM and matters(share, promised))


def matters(share: Numbers, promised: Numbers) -> Array:
    """2 points at 95%, and 5 at 50%. With many rows, far smaller gaps are beyond chance."""
    return np.abs(share - promised) > 0.1 * np.sqrt(promised * (1 - promised))


def normal_scores(chances: Array) -> Array:
    return special.ndtri(np.clip(chances, 1e-9, 1 - 1e-9))


def bands(values: Array, count: int) -> Array:
    """Numbers the rows by size in `count` bands, about equally full. Ties stay together."""
    ordered = np.sort(values)
    middle = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return middle * count // (2 * len(values))
