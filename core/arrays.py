"""Array types and block sizes shared by all of the core."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Any  # a number or an array; the two broadcast together
Generator = np.random.Generator

CACHE_SIZED = 2**15  # elements in a temporary that stays in the processor's cache

# Once it has freed a block this large, glibc reuses smaller ones. Until then it asks the kernel
# for fresh pages for each temporary, which takes several times as long as the arithmetic.
np.empty(2**21)


def single(array: Numbers) -> Array:
    """With seven digits, on which arithmetic is twice as fast."""
    return np.asarray(array, dtype=np.float32)


def is_single(array: Numbers) -> bool:
    return getattr(array, "dtype", None) == np.float32


def slices(total: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def draw_blocks(draws: int, cost: int, most: int | None = None) -> Iterator[slice]:
    """For work of `cost` numbers a draw.

    A block fits in the cache or, short of that, shares each call among as many as memory allows.
    """
    cached = min(8 * CACHE_SIZED // cost, most or draws)
    return slices(draws, max(cached, min(48, 2**23 // cost)))


def runs(sizes: Iterable[int], start: int = 0) -> list[slice]:
    """Slices of these sizes, end to end."""
    ends = itertools.accumulate(sizes, initial=start)
    return list(itertools.starmap(slice, itertools.pairwise(ends)))


def stratified(rng: Generator, count: int, columns: int) -> Array:
    """Uniform numbers with one in each of `count` equal strata a column: a Latin hypercube."""
    strata = rng.permuted(np.tile(np.arange(count), (columns, 1)), axis=1).T
    return (strata + rng.uniform(1e-9, 1 - 1e-9, strata.shape)) / count


def distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """One position for each distinct row, and each row's place among those."""
    rows = np.ascontiguousarray(np.column_stack(columns))
    whole = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1])))[:, 0]
    _, first, twin = np.unique(whole, return_index=True, return_inverse=True)
    return first, twin


def sums_by(index: Array, values: Array, groups: int) -> Array:
    """The sum in each group, along the last axis."""
    lines = values.reshape(-1, values.shape[-1])
    places = index + groups * np.arange(len(lines))[:, None]
    sums = np.bincount(places.ravel(), lines.ravel(), groups * len(lines))
    return sums.reshape(*values.shape[:-1], groups)


def grams(matrix: Array, weights: Array) -> Array:
    """XᵀWX for each line of `weights`. For many, one large product beats one for each."""
    size = matrix.shape[1]
    if weights.ndim == 1 or len(weights) < size:
        return (matrix.T * weights[..., None, :]) @ matrix
    first, second = np.triu_indices(size)
    upper, whole = np.zeros((len(weights), len(first))), np.empty((len(weights), size, size))
    for rows in slices(len(matrix), max(2 * CACHE_SIZED // max(len(first), 1), 64)):
        columns = np.ascontiguousarray(matrix[rows].T)
        upper += weights[:, rows] @ (columns[first] * columns[second]).T
    whole[:, first, second] = whole[:, second, first] = upper
    return whole


def differences(
    function: Callable[[Array], Array], steps: Array, coupled: int | None = None
) -> tuple[list[Array], dict[tuple[int, int], Array]]:
    """Central first and second derivatives, from one call of `function` on all the shifts.

    Mixed ones are taken only for pairs with one of the first `coupled` entries.
    """
    count, (pairs, shifts) = len(steps), _shifts(len(steps), coupled)
    values = function(shifts * steps)
    up, down = (values[1:] - values[0]).reshape(2, -1, *values.shape[1:])
    bend, steps = up + down, steps.reshape(-1, *[1] * (values.ndim - 1))
    own, (a, b) = bend[:count], np.reshape(pairs, (-1, 2)).astype(np.intp).T
    mixed = (bend[count:] - own[a] - own[b]) / (2 * steps[a] * steps[b])
    second = {(j, j): part for j, part in enumerate(own / steps**2)}
    return list((up - down)[:count] / (2 * steps)), second | dict(zip(pairs, mixed, strict=True))


@lru_cache(maxsize=32)
def _shifts(count: int, coupled: int | None) -> tuple[list[tuple[int, int]], Array]:
    """None, one along each axis, one along each of these pairs, and the opposites of those."""
    pairs = [(a, b) for a in range(count)[:coupled] for b in range(a + 1, count)]
    axes = np.eye(count)
    ups = np.array([*axes, *(axes[a] + axes[b] for a, b in pairs)])
    return pairs, np.concatenate([0 * ups[:1], ups, -ups])
