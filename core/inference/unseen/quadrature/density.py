"""The posterior of every equation's θ at once, with the unseen cells integrated out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ....arrays import Array, Generator, runs, single
from ...curves import Bends, positive_definite
from ...target import Density, Ellipsoid, Target, by_differences, possible
from .completions import Completions, Theta


@dataclass(frozen=True, eq=False)
class IntegratedCells(Density):
    """θ is each equation's, with the outcome's first. A climb holds the scales still."""

    complete: dict[str, Target]  # by equation, with its prior
    incomplete: Sequence[Completions]

    @cached_property
    def spans(self) -> dict[str, slice]:
        sizes = (len(target.start) for target in self.complete.values())
        return dict(zip(self.complete, runs(sizes), strict=True))

    @property
    def outcome(self) -> Target:
        return next(iter(self.complete.values()))

    def with_outcome(self, outcome: Target) -> Self:
        return replace(self, complete={**self.complete, next(iter(self.complete)): outcome})

    @property
    def scales(self) -> list[int]:
        return [curve.scale for curve in self.outcome.prior.curves]

    @property
    def judged(self) -> int:  # type: ignore[override]
        return self.outcome.likelihood.regression.dimension

    @property
    def cost(self) -> int:  # type: ignore[override]
        return sum(len(part.row) for part in self.incomplete)

    @property
    def skewed(self) -> Sequence[int]:  # type: ignore[override]
        return [span.start + j for n, span in self.spans.items() for j in self.complete[n].skewed]

    def split(self, theta: Array) -> Theta:
        return {name: theta[:, span] for name, span in self.spans.items()}

    def placed(self, points: Array) -> tuple[Array, Array]:
        """Each point's θ, and the log of the map's determinant."""
        return points, np.zeros(len(points))

    def _of_incomplete(self, theta: Array) -> Array:
        parts = (part.row_scores(self.split(theta)) for part in self.incomplete)
        return sum((scores.sum(axis=0) for scores in parts), np.zeros(len(theta)))

    def value(self, theta: Array) -> Array:
        theta, total = self.placed(theta)
        total += sum(self.complete[name].value(own) for name, own in self.split(theta).items())
        return possible(total + self._of_incomplete(theta))

    def weighed(self, points: Array, rng: Generator) -> tuple[Array, Array]:
        theta, total = self.placed(points)
        total += sum(self.complete[n].weighed(own, rng)[0] for n, own in self.split(theta).items())
        return possible(total + self._of_incomplete(single(theta))), theta

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """By Louis: the completions' average curvature, plus the variance of their slopes."""
        spans, own = self.spans, self.split(theta[None])
        gradient, hessian = np.zeros(len(theta)), np.zeros((len(theta),) * 2)
        batches = {name: [*target.likelihood.batches] for name, target in self.complete.items()}
        for part in self.incomplete:
            shares, slopes = part.shares(own), np.zeros((len(part.row), len(theta)))
            for name, batch in part.batches.items():
                batches[name].append(replace(batch, repeats=shares))
                target = self.complete[name]
                slopes[:, spans[name]] = target.likelihood.row_slopes(own[name], batch, target.unit)
            means = part.by_row @ (weighted := slopes * shares[:, None])
            hessian += weighted.T @ slopes - means.T @ means
        for name, target in self.complete.items():
            whole = replace(target, likelihood=replace(target.likelihood, batches=batches[name]))
            gradient[spans[name]], bend = whole.derivatives(own[name][0])
            hessian[spans[name], spans[name]] += bend
        gradient[self.scales] = 0
        return gradient, -_apart(-hessian, self.scales)


@dataclass(frozen=True, eq=False)
class NonCentred(IntegratedCells):
    """A point has the scales first, and σ. Its bends and effects are standardised given them."""

    start: Array
    order: Array  # each entry's place in θ
    leading: int
    bends: Sequence[tuple[Bends, Array]]  # each with its pull
    power: float  # of σ, or of what takes its place; 0 if there is none
    curvature: Array  # among the other entries, which the leading ones hardly change

    @classmethod
    def of(cls, centred: IntegratedCells, peak: Ellipsoid) -> Self:
        outcome, theta = centred.outcome, peak.centre
        regression, family = outcome.likelihood.regression, outcome.likelihood.regression.family
        plain = len(family.extras) == 1 and not family.support.discrete
        power = family.extras[0].power if plain else 0
        leading = centred.scales + [regression.coefficients] * bool(power)
        penalties = outcome.prior.penalties(theta[None])[0]
        penalties = np.pad(penalties, (0, len(theta) - len(penalties)))
        precision = _apart(np.linalg.inv(peak.root @ peak.root.T), leading)
        each = Bends.all_of(outcome, positive_definite(precision - np.diag(penalties)))
        bends = [(own, own.pull(theta[None], penalties * theta)) for own in each]
        centre, slopes = theta.copy(), np.eye(len(theta))
        for own in each:
            centre -= own.moves @ (theta[own.curve.span] @ own.turn)
            slopes[:, own.curve.span] = own.moves * own.precision(theta[[own.curve.scale]]) ** -0.5
        order = np.append(leading, np.delete(np.arange(len(theta)), leading))
        curvature = -slopes[:, order].T @ precision @ slopes[:, order]
        given = centred.complete, centred.incomplete, centre[order], order, len(leading)
        return cls(*given, bends, power, curvature)

    @property
    def skewed(self) -> Sequence[int]:  # type: ignore[override]
        return np.flatnonzero(np.isin(self.order, super().skewed)).tolist()

    def placed(self, points: Array) -> tuple[Array, Array]:
        z, log_jacobian = points[:, np.argsort(self.order)], np.zeros(len(points))
        theta, wider = z.copy(), self.power * (points - self.start)[:, self.leading - 1]
        for own, pull in self.bends:
            by = wider * (own.curve.channel == 0)
            variances, theta[:, own.curve.span] = 1 / own.precision(z[:, own.curve.scale] - by), 0
            widths = np.sqrt(variances) * np.exp(by)[:, None]
            theta += (widths * z[:, own.curve.span] + variances * pull) @ own.moves.T
            log_jacobian += np.log(widths).sum(axis=1)
        return theta, log_jacobian

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """Only the leading entries climb, since the others follow them."""
        lead, gradient, hessian = slice(self.leading), np.zeros(len(theta)), self.curvature.copy()

        def value(leading: Array) -> Array:
            points = np.tile(theta, (len(leading), 1))
            points[:, lead] = leading
            return self.value(points)

        gradient[lead], hessian[lead, lead] = by_differences(value, theta[lead], self.leading)
        return gradient, hessian


def _apart(precision: Array, places: list[int]) -> Array:
    """With these entries standard normal, and unrelated to the rest."""
    precision[places], precision[:, places] = 0, 0
    precision[places, places] = 1
    return precision
