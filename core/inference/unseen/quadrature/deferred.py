"""Draws the cells that a fit integrated out when they are wanted, each given its θ."""

import math
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property

import numpy as np

from ....arrays import CACHE_SIZED, Array, Generator, single, slices
from ....models.joint.column import ImputedColumn
from ...samplers.gibbs import KeptCells
from .completions import Theta, some
from .rows import RowQuadrature

SHARING = 8  # the most draws that pick from one shift of the lattices
FEWEST_SHIFTS = 100


class DeferredCells(KeptCells):
    """With each rule come the nodes for each of its rows, and their positions in the table."""

    def __init__(
        self,
        columns: Sequence[ImputedColumn],
        rules: Sequence[tuple[RowQuadrature, Array, Array]],
        theta: Theta,
        rng: Generator,
    ) -> None:
        self.columns, self.rules, self.rng = columns, rules, rng
        self.theta = {name: single(own) for name, own in theta.items()}
        self.count = len(next(iter(theta.values())))

    @cached_property
    def every(self) -> Mapping[str, Array]:  # type: ignore[override]
        return self._drawn(self.theta, self.count)

    def of(self, draws: Array) -> Mapping[str, Array]:
        if len(draws) > self.count / 3:
            return super().of(draws)
        return self._drawn(some(self.theta, draws), len(draws))

    @np.errstate(all="ignore")
    def _drawn(self, theta: Theta, count: int) -> Mapping[str, Array]:
        cells = {column.name: np.empty((count, len(column.positions))) for column in self.columns}
        rng, shifts = deepcopy(self.rng), min(max(math.ceil(count / SHARING), FEWEST_SHIFTS), count)
        for rule, nodes, positions in self.rules:
            for block in slices(shifts, 2 * CACHE_SIZED // rule.counts(nodes).sum()):
                completions = rule.completions(nodes, rng, block.stop - block.start)
                # Each line has a draw for each shift. The last line may repeat the very last draw.
                lines = np.arange(0, count, shifts)[:, None] + np.arange(block.start, block.stop)
                lines = np.minimum(lines, count - 1)
                chosen = np.array([completions.drawn(some(theta, line), rng) for line in lines])
                for column in self.columns:
                    if (unseen := column.unseen[positions]).any():
                        where = column.positions.searchsorted(positions[unseen])
                        values = np.atleast_2d(completions.values[column.name])[None]
                        picked = np.take_along_axis(values, chosen[..., unseen], axis=2)
                        cells[column.name][lines[..., None], where] = picked
        return cells
