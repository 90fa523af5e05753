"""The posterior of every equation's θ at once, with the unseen cells integrated out."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...arrays import Array, Generator, runs, single
from ..curves import Bends, positive_definite
from ..target import Density, Ellipsoid, Target, by_differences, possible
from .row_quadrature import Completions, Theta


@dataclass(frozen=True, eq=False)
class IntegratedCells(Density):
    """θ is each equation's, end to end. The outcome's comes first, with any curves' scales held."""

    complete: dict[str, Target]  # by equation, with its prior
    incomplete: Sequence[Completions]

    @property
    def spans(self) -> dict[str, slice]:
        sizes = (len(target.start) for target in self.complete.values())
        return dict(zip(self.complete, runs(sizes), strict=True))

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
        return gradient, hessian


@dataclass(frozen=True, eq=False)
class IntegratedWithCurves(IntegratedCells):
    """A point has the curves' scales first. Its bends are standardised given them."""

    start: Array
    bends: Sequence[tuple[Bends, Array]]  # each with its pull
    curvature: Array  # among all but the scales, which hardly change it

    @classmethod
    def of(cls, held: IntegratedCells, peak: Ellipsoid) -> Self:
        name, outcome = next(iter(held.complete.items()))
        assert outcome.held is not None
        (scales,), free, size = outcome.held, len(outcome.start), len(peak.centre)
        penalties = outcome.prior.penalties(outcome.whole(peak.centre[None, :free]))[0, :free]
        penalties = np.pad(penalties, (0, size - free))
        precision = np.linalg.inv(peak.root @ peak.root.T)
        each = Bends.all_of(outcome, positive_definite(precision - np.diag(penalties)))
        bends = [(b, b.pull(peak.centre[None], penalties * peak.centre)) for b in each]
        centre, slopes = peak.centre.copy(), np.eye(size)
        for (own, _), scale in zip(bends, scales[:, None], strict=True):
            centre -= own.moves @ (peak.centre[own.curve.span] @ own.turn)
            slopes[:, own.curve.span] = own.moves * own.precision(scale) ** -0.5
        whole = replace(outcome, start=outcome.whole(outcome.start[None])[0], held=None)
        complete, start = {**held.complete, name: whole}, np.append(scales, centre)
        return cls(complete, held.incomplete, start, bends, -slopes.T @ precision @ slopes)

    @property
    def skewed(self) -> Sequence[int]:  # type: ignore[override]
        count, first = len(self.bends), self.bends[0][0].curve.scale
        others = (j + count * (j < first) for j in super().skewed if not 0 <= j - first < count)
        return [*range(count), *others]

    def placed(self, points: Array) -> tuple[Array, Array]:
        scales, rest = np.hsplit(points, [len(self.bends)])
        theta, log_jacobian = rest.copy(), np.zeros(len(points))
        for (own, pull), scale in zip(self.bends, scales.T, strict=True):
            widths, theta[:, own.curve.span] = own.precision(scale) ** -0.5, 0
            theta += widths * (rest[:, own.curve.span] + widths * pull) @ own.moves.T
            log_jacobian += np.log(widths).sum(axis=1)
        first = self.bends[0][0].curve.scale
        return np.hstack([theta[:, :first], scales, theta[:, first:]]), log_jacobian

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        gradient, hessian = by_differences(self.value, theta, count := len(self.bends))
        hessian[count:, count:] = self.curvature
        return gradient, hessian

    def climb(self, theta: Array, tolerance: float) -> Iterator[Ellipsoid]:
        """With a curvature that is only near the truth, the last steps are many and tiny."""
        return itertools.islice(super().climb(theta, max(tolerance, 0.3)), 10)
