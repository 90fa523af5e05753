"""Array types and block sizes shared by all of the core."""

from collections.abc import Iterator, Sequence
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


def slices(total: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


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
