"""Metropolis steps of a few parameters, which leave a t distribution like their posterior as it is.

A short one is a random walk, and the longest is a fresh draw from that distribution.
"""

from collections.abc import Callable

import numpy as np

from ...arrays import Array, Generator
from ..target import Ellipsoid

DF, ACCEPTANCE, SHORTEST = 5, 0.35, 0.01
STEP = 0.02  # for the first curvature


class Leaps:
    shape: Ellipsoid
    variances: Array  # as the curvature at the start gives them

    def __init__(self, dimension: int, rng: Generator) -> None:
        self.rng, self.length, self.visited = rng, 1.0, list[Array]()
        self.count = 1 + dimension // 2

    def taken(
        self,
        density: Callable[[Array], tuple[Array, Array]],
        points: Array,
        height: Array,
        states: Array,
        adapting: bool,
    ) -> Array:
        """`density` gives the log density and the state at each point. Returns the last states."""
        if not self.visited:
            steps = STEP * np.eye(points.shape[1])
            sides = [density(points + step)[0] + density(points - step)[0] for step in steps]
            self.variances = 1 / np.fmax(np.median(2 * height - sides, axis=1) / STEP**2, 1).clip(
                max=1e12
            )
        if adapting or not self.visited:
            self._learn(points)
        rng, (chains, dimension), z = self.rng, points.shape, self.shape.locate(points)
        for _ in range(self.count):
            lengths = np.minimum(self.length * np.exp(rng.uniform(-1, 1, (chains, 1))), 1)
            squares = DF + (z**2).sum(axis=1, keepdims=True)
            widths = lengths * np.sqrt(squares / rng.chisquare(DF + dimension, (chains, 1)))
            trial = np.sqrt(1 - lengths**2) * z + widths * rng.standard_normal(z.shape)
            reached, found = density(self.shape.place(trial))
            gain = (DF + dimension) / 2 * np.log((DF + (trial**2).sum(axis=1)) / squares[:, 0])
            taken = reached - height + gain > -rng.standard_exponential(chains)
            z, states = np.where(taken[:, None], trial, z), np.where(taken[:, None], found, states)
            height = np.where(taken, reached, height)
            if adapting:
                self.length = min(self.length * np.exp(taken.mean() - ACCEPTANCE), np.e)
        return states

    @property
    def sound(self) -> bool:
        """Chains that begin together and never move would seem to agree."""
        return self.length > SHORTEST

    def _learn(self, points: Array) -> None:
        """From the later half of the points so far."""
        self.visited.append(points)
        seen = np.concatenate(self.visited[len(self.visited) // 2 :])
        centre, floor = seen.mean(axis=0), self.variances / len(self.visited)
        covariance = (seen - centre).T @ (seen - centre) / len(seen)
        covariance += np.diag(floor + np.diag(covariance) * len(centre) / len(seen))
        self.shape = Ellipsoid(centre, np.linalg.cholesky(covariance))
