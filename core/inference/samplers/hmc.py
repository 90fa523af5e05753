"""Hamiltonian Monte Carlo, with its chains side by side."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Generator
from ..target import Ellipsoid

Gradient = Callable[[Array], tuple[Array, Array]]  # the log density, and its gradient
DIVERGENT, MOST_DIVERGENT = 1000, 0.02  # an error in the energy, and the share of paths with one


@dataclass(frozen=True)
class Tuning:
    acceptance: float
    path: tuple[
        float, float
    ]  # its length. A quarter of an orbit makes a normal's draws independent
    most_steps: int
    thorough: bool  # it learns its metric from its own draws, and counts divergences


THOROUGH = Tuning(0.88, (1.2, 2.6), 40, thorough=True)
QUICK = Tuning(0.8, (1.3, 1.3), 12, thorough=False)  # given completed rows, θ is close to normal


class HMC:
    """`root` is the metric of the leading coordinates. Any others are about standard normal."""

    def __init__(self, root: Array, dimension: int, tuning: Tuning, rng: Generator) -> None:
        self.root, self.tuning, self.rng = root, tuning, rng
        self.step_size = min(0.5 if tuning.thorough else 0.8, 1.3 * dimension**-0.25)
        self.visited: list[Array] = []
        self.window, self.tuned = 25, 0
        self.transitions, self.divergences = 0, 0.0

    def transition(self, density: Gradient, start: Array, adapting: bool) -> Array:
        rng, tuning = self.rng, self.tuning
        steps = min(math.ceil(rng.uniform(*tuning.path) / self.step_size), tuning.most_steps)
        # The odd short step frees a chain from a place too narrow for the usual one.
        chance = rng.random((len(start), 1))
        sizes = self.step_size * np.minimum(
            (4 if tuning.thorough else 10) * chance, 0.85 + 0.3 * chance
        )
        end, loss = self._leapfrog(density, start, sizes, steps)
        point = np.where((rng.standard_exponential(len(start)) > loss)[:, None], end, start)
        if adapting:
            self._adapt(point, float(np.exp(-np.maximum(loss, 0)).mean()))
        else:
            self.transitions += 1
            self.divergences += np.mean(loss > DIVERGENT)
        return point

    def _leapfrog(
        self, density: Gradient, point: Array, size: Array, steps: int
    ) -> tuple[Array, Array]:
        """Where each path ends, and its loss of energy, which sets its acceptance."""
        momentum, (value, gradient) = self.rng.standard_normal(point.shape), density(point)
        before = value - 0.5 * (momentum**2).sum(axis=1)
        for turn in range(steps):
            momentum += (size if turn else size / 2) * _times(gradient, self.root)
            point = point + size * _times(momentum, self.root.T)
            value, gradient = density(point)
        momentum += size / 2 * _times(gradient, self.root)
        return point, np.nan_to_num(before - value + 0.5 * (momentum**2).sum(axis=1), nan=np.inf)

    def _adapt(self, point: Array, accepted: float) -> None:
        if self.transitions and not self.sound:
            # Smaller steps may get in where these did not.
            self.tuning = replace(self.tuning, acceptance=(1 + self.tuning.acceptance) / 2)
            self.step_size /= 2
        self.transitions, self.divergences, self.tuned = 0, 0.0, self.tuned + 1
        gain = min(3 / math.sqrt(self.tuned), 3 if self.tuning.thorough else 1)
        self.step_size *= math.exp(gain * (accepted - self.tuning.acceptance))
        self.step_size = min(self.step_size, 1 if self.tuning.thorough else 0.85)
        if not self.tuning.thorough or self.window > 50:
            return
        self.visited.append(point[:, : len(self.root)])
        if len(self.visited) == int(self.window):
            visited = np.concatenate(self.visited[len(self.visited) // 3 :])
            z = np.linalg.solve(self.root, (visited - visited.mean(axis=0)).T).T
            self.root = Ellipsoid(0 * z[0], self.root).matched(z, np.full(len(z), 1 / len(z))).root
            self.visited, self.window, self.tuned = [], self.window * 13 // 10, 0

    @property
    def sound(self) -> bool:
        """Paths that blow up mean a region that the chains cannot enter."""
        return not self.tuning.thorough or self.divergences <= MOST_DIVERGENT * self.transitions


def _times(vectors: Array, root: Array) -> Array:
    if vectors.shape[1] == len(root):
        return vectors @ root
    return np.hstack([vectors[:, : len(root)] @ root, vectors[:, len(root) :]])
