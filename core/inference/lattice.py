"""Rank-one lattices: a few points that fill a cube of any dimension evenly."""

from functools import cache

import numpy as np

from ..arrays import Array, Generator


def shifted_lattices(counts: Array, used: Array, rng: Generator, *sets: int) -> Array:
    """End to end, each of so many points and shifted at random: (sets, columns, points).

    `used` has a line for each lattice, which says in which columns it has to be even.
    """
    kinds, kind = np.unique(counts * (used.shape[1] + 1) + used.sum(axis=1), return_inverse=True)
    steps = np.zeros((len(kinds), used.shape[1]))
    for line, code in zip(steps, kinds.tolist(), strict=True):
        count, dimension = divmod(code, used.shape[1] + 1)
        line[:dimension] = lattice_step(count, dimension) if dimension else 0
    steps = np.take_along_axis(steps[kind], used.cumsum(axis=1) - 1, axis=1)
    turns = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    shifts = np.repeat(rng.random((*sets, *used.T.shape)), counts, axis=-1)
    points = turns * np.repeat(steps.T, counts, axis=1) + shifts
    return points - np.floor(points)


@cache
def lattice_step(count: int, dimension: int) -> Array:
    """From each point to the next, in Korobov's lattice whose points lie farthest apart."""

    def closest(step: Array) -> int:
        points = np.outer(step, np.arange(1, count)) % count
        return int((np.minimum(points, count - points) ** 2).sum(axis=0).min(initial=count**2))

    bases = np.unique(np.linspace(1, max(count // 2, 1), 45).round().astype(int)).tolist()
    steps = (np.array([pow(a, j, count) for j in range(dimension)]) for a in bases)
    return max(steps, key=closest) / count
