"""Hamiltonian Monte Carlo, with its chains side by side, for posteriors far from normal."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array, Generator
from ...progress import report
from ..target import Ellipsoid, Target

Gradient = Callable[[Array], tuple[Array, Array]]
Point = tuple[Array, Array, Array]  # θ, with the log density and its gradient there
ACCEPTANCE = 0.88
MOST_STEPS = 40


def leap(
    density: Gradient, point: Point, root: Array, step: Array, steps: int, rng: Generator
) -> tuple[Point, Array]:
    """One transition of every chain, and each one's loss of energy, which sets its acceptance."""
    theta, value, gradient = point
    momentum = rng.standard_normal(theta.shape)
    before = value - 0.5 * (momentum**2).sum(axis=1)
    for _ in range(steps):
        momentum = momentum + step / 2 * (gradient @ root)
        theta = theta + step * (momentum @ root.T)
        value, gradient = density(theta)
        momentum = momentum + step / 2 * (gradient @ root)
    loss = np.nan_to_num(before - value + 0.5 * (momentum**2).sum(axis=1), nan=np.inf)
    moved = rng.standard_exponential(len(theta)) > loss
    theta, gradient = (
        np.where(moved[:, None], *pair) for pair in [(theta, point[0]), (gradient, point[2])]
    )
    return (theta, np.where(moved, value, point[1]), gradient), loss


class Hamiltonian:
    name = "Hamiltonian Monte Carlo"
    chains = 20

    def __init__(self, target: Target, shape: Ellipsoid, rng: Generator) -> None:
        self.target, self.shape, self.rng = target, shape, rng
        self.step, self.transitions, self.divergences = 0.5, 0, 0.0
        theta = shape.place(0.5 * rng.standard_normal((self.chains, len(shape.centre))))
        theta[np.isinf(target.value(theta))] = shape.centre
        self.point = (theta, *target.value_and_gradient(theta))
        for length in (25, 25, 50):
            visited = self._run(length, tuning=True)[:, length // 3 :].reshape(-1, theta.shape[1])
            z = np.linalg.solve(self.shape.root, (visited - self.shape.centre).T).T
            self.shape = self.shape.matched(z, np.full(len(z), 1 / len(z)))
        self._run(25, tuning=True)

    def _run(self, length: int, tuning: bool) -> Array:
        draws = np.empty((self.chains, length, len(self.shape.centre)))
        for turn in range(length):
            report("Tuning the sampler" if tuning else "Sampling", turn / length)
            # A quarter of an orbit makes a normal's draws independent. The odd short step
            # frees a chain from a place too narrow for the usual one.
            steps = min(int(np.ceil(self.rng.uniform(1.2, 2.6) / self.step)), MOST_STEPS)
            shortened = np.minimum(1, 4 * self.rng.random((self.chains, 1)))
            step = self.step * shortened * self.rng.uniform(0.85, 1.15, (self.chains, 1))
            density = self.target.value_and_gradient
            self.point, loss = leap(density, self.point, self.shape.root, step, steps, self.rng)
            draws[:, turn] = self.point[0]
            if tuning:
                accepted = np.exp(-np.maximum(loss, 0)).mean()
                self.step = min(
                    self.step * np.exp(3 * (accepted - ACCEPTANCE) / (1 + turn) ** 0.5), 1
                )
            else:
                self.transitions += 1
                self.divergences += np.mean(loss > 1000)
        return draws

    def advance(self, length: int) -> Array:
        if not self.sound:
            self.step /= 2
        self.transitions, self.divergences = 0, 0.0
        return self._run(length, tuning=False)

    @property
    def sound(self) -> bool:
        """Paths that blow up mean a region that the chains cannot enter."""
        return self.divergences <= 0.02 * self.transitions
