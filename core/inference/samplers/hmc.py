"""Hamiltonian Monte Carlo, with its chains side by side."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Generator

Gradient = Callable[[Array], tuple[Array, Array]]  # the log density, and its gradient
DIVERGENT, MOST_DIVERGENT = 1000, 0.02  # an error in the energy, and the share of paths with one
QUARTER = math.pi / 2  # of an orbit, which makes a normal's draws independent
WINDOWS = (8, 12, 20)  # the transitions from which each metric in turn is learnt
LONGEST = 3  # times the usual path, for a parameter that is wider than its curvature says


@dataclass(frozen=True)
class Tuning:
    acceptance: float
    path: tuple[float, float]  # the range of its length, in quarters of an orbit
    most_steps: int
    thorough: bool  # it learns its metric from its own draws, and counts divergences


THOROUGH = Tuning(0.85, (0.75, 1.3), 40, thorough=True)
# Given completed rows θ is close to normal, and overshooting makes up for the cells' lag behind it.
QUICK = Tuning(0.85, (1.25, 1.25), 12, thorough=False)


class HMC:
    """`root` is the metric of the leading coordinates. Any others are about standard normal."""

    def __init__(self, root: Array, dimension: int, tuning: Tuning, rng: Generator) -> None:
        self.root, self.tuning, self.rng = root, tuning, rng
        self.step_size = min(0.5 if tuning.thorough else 1.0, 1.8 * dimension**-0.25)
        self.visited: list[Array] = []
        self.windows, self.tuned, self.reach = list(WINDOWS), 0, 1.0
        self.transitions, self.divergences = 0, 0.0
        self.last: tuple[Array, Array] | None = None  # the density and its gradient where it ended

    def transition(
        self, density: Gradient, start: Array, adapting: bool, resumed: bool = False
    ) -> Array:
        """`resumed` says that the density and the start are as the last transition left them."""
        rng, tuning = self.rng, self.tuning
        path = QUARTER * self.reach * rng.uniform(*tuning.path)
        steps = min(math.ceil(path / self.step_size), tuning.most_steps)
        size = min(self.step_size, path / steps)
        # The odd short step frees a chain from a place too narrow for the usual one.
        chance = rng.random((len(start), 1))
        sizes = size * np.minimum((6 if tuning.thorough else 20) * chance, 0.85 + 0.3 * chance)
        value, gradient = self.last if resumed and self.last else density(start)
        end, reached, slope, loss = self._leapfrog(density, start, value, gradient, sizes, steps)
        taken = (rng.standard_exponential(len(start)) > loss)[:, None]
        point, gradient = np.where(taken, end, start), np.where(taken, slope, gradient)
        self.last = np.where(taken[:, 0], reached, value), gradient
        if adapting:
            self._adapt(point, gradient, float(np.exp(-np.maximum(loss, 0)).mean()))
        else:
            self.transitions += 1
            self.divergences += np.mean(loss > DIVERGENT)
        return point

    def _leapfrog(
        self,
        density: Gradient,
        point: Array,
        value: Array,
        gradient: Array,
        size: Array,
        steps: int,
    ) -> tuple[Array, Array, Array, Array]:
        """Where each path ends, the density and the gradient there, and its loss of energy.

        With a sine for the drift and a tangent for the kick, a step of any size is exact for a
        normal that the metric fits. So only the departure from it limits the step.
        """
        momentum, drift, kick = (
            self.rng.standard_normal(point.shape),
            np.sin(size),
            np.tan(size / 2),
        )
        before = value - 0.5 * (momentum**2).sum(axis=1)
        for turn in range(steps):
            momentum += (2 * kick if turn else kick) * _times(gradient, self.root)
            point = point + drift * _times(momentum, self.root.T)
            value, gradient = density(point)
        momentum += kick * _times(gradient, self.root)
        loss = before - value + 0.5 * (momentum**2).sum(axis=1)
        return point, value, gradient, np.where(np.isnan(loss), np.inf, loss)

    def _adapt(self, point: Array, gradient: Array, accepted: float) -> None:
        if self.transitions and not self.sound:
            # Smaller steps may get in where these did not.
            self.tuning = replace(self.tuning, acceptance=(1 + self.tuning.acceptance) / 2)
            self.step_size /= 2
        self.transitions, self.divergences, self.tuned = 0, 0.0, self.tuned + 1
        gain = min(3 / math.sqrt(self.tuned), 2 if self.tuning.thorough else 1)
        self.step_size *= math.exp(gain * (accepted - self.tuning.acceptance))
        self.step_size = min(self.step_size, QUARTER)
        if not (self.tuning.thorough and self.windows):
            return
        self.visited.append(np.array([point, gradient])[..., : len(self.root)])
        if len(self.visited) == self.windows[0]:
            self._learn_metric(*np.concatenate(self.visited[len(self.visited) // 4 :], axis=1))
            self.visited, self.windows, self.tuned = [], self.windows[1:], 0

    def _learn_metric(self, points: Array, gradients: Array) -> None:
        """The geometric mean of the draws' covariance and the inverse of their gradients'.

        Their sampling errors cancel, so it takes few draws however many parameters there are.
        """
        z = np.linalg.solve(self.root, (points - points.mean(axis=0)).T).T
        pulls = (gradients - gradients.mean(axis=0)) @ self.root
        if not np.isfinite(pulls).all():
            return
        spread, bend = (x.T @ x + (5 + len(x.T)) * np.eye(len(x.T)) for x in (z, pulls))
        half = np.linalg.cholesky(spread)
        sizes, directions = np.linalg.eigh(half.T @ bend @ half)
        self.root = self.root @ half @ (directions * np.maximum(sizes, 1e-12) ** -0.25)
        widths = points.std(axis=0) / np.linalg.norm(self.root, axis=1)
        self.reach = float(np.clip(widths.max() * (1 - 2 / math.sqrt(len(z))), 1, LONGEST))

    @property
    def sound(self) -> bool:
        """Paths that blow up mean a region that the chains cannot enter."""
        return not self.tuning.thorough or self.divergences <= MOST_DIVERGENT * self.transitions


def _times(vectors: Array, root: Array) -> Array:
    if vectors.shape[1] == len(root):
        return vectors @ root
    return np.hstack([vectors[:, : len(root)] @ root, vectors[:, len(root) :]])
