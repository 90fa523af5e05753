"""Rank-one lattices: a few points that fill a cube of any dimension evenly."""

from functools import cache

import numpy as np

from ....arrays import Array, Generator


def shifted_lattices(counts: Array, used: Array, rng: Generator, *sets: int) -> Array:
    """End to end, each of so many points and shifted at random: (sets, columns, points).

    `used` has a line for each lattice, which says in which columns it has to be even.
    """
    kinds, kind = np.unique(counts * (used.shape[1] + 1) + used.sum(axis=1), return_inverse=True)
    steps = np.array([_steps(*divmod(k, used.shape[1] + 1), used.shape[1]) for k in kinds.tolist()])
    steps = np.take_along_axis(steps[kind], used.cumsum(axis=1) - 1, axis=1)
    turns = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    shifts = np.repeat(rng.random((*sets, *used.T.shape)), counts, axis=-1)
    points = turns * np.repeat(steps.T, counts, axis=1) + shifts
    return points - np.floor(points)


@cache
def _steps(count: int, dimension: int, columns: int) -> Array:
    """Korobov's: the powers of the one number that spreads the points best, by the measure P₂."""
    bases = np.unique(np.linspace(1, max(count // 2, 1), 30 if dimension > 1 else 1).astype(int))
    steps = np.array([[pow(a, j, count) for j in range(columns)] for a in bases.tolist()]) / count
    x = np.arange(count)[:, None, None] * steps[:, :dimension] % 1
    return steps[(1 + 2 * np.pi**2 * (x * x - x + 1 / 6)).prod(axis=2).sum(axis=0).argmin()]
