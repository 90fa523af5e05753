"""Rows that the same regressions apply to, with their unseen cells filled in each lane."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from ..arrays import Array
from ..models.basis import Features
from ..models.chain import Chain
from ..models.node import SIZE, Node
from ..models.variables import Values
from .blocks import Block, find_blocks, tied
from .cells import Cells, Options, State, Surroundings
from .continuous import Continuous
from .noise import Noise


class Sheet:
    """A lane is one Markov chain, or one draw of θ. Rows without unseen cells need no lanes.

    `limits` names the columns to fill in, with each row's own lower and upper limit. A cell among
    `candidates` has those values and probabilities, in place of its column's regression. The
    `trailing` nodes explain nothing that was seen: their cells are drawn, but inform nothing.
    """

    def __init__(
        self,
        chain: Chain,
        nodes: Sequence[Node],
        values: Values,
        limits: Mapping[str, tuple[Array, Array]],
        noise: Noise,
        candidates: Mapping[str, tuple[Array, Array]] | None = None,
        trailing: Sequence[Node] = (),
    ) -> None:
        self.basis, self.noise, self.values = chain.basis, noise, dict(values)
        self.nodes = {node.name: node for node in nodes}
        self.count = len(next(iter(values.values())))
        self.cells: list[Cells] = []
        self.blocks: list[Block] = []
        for name, column in chain.columns.items():
            if name not in limits or not len(rows := np.flatnonzero(np.isnan(values[name]))):
                continue
            own = [limit[rows] for limit in limits[name]]
            ends = np.array(column.limits(*own))
            if column.family.sized_by == "trials":
                ends[1] = np.minimum(ends[1], values[SIZE][rows])
            informing = [node for node in trailing if node.name == name] or nodes
            place = (self.basis, column, informing, rows)
            if candidates and name in candidates:
                cells: Cells = Options(*place, candidates[name][0], candidates[name][1][:, None])
            elif column.options is not None:
                grid = column.options[:, None]
                cells = Options(*place, column.options, (ends[0] <= grid) & (grid <= ends[1]))
            else:
                cells = Continuous(*place, ends, limited=bool(np.isfinite(np.array(own)).any()))
            self.cells.append(cells)
            self.values[name] = np.tile(values[name], (noise.lanes, 1))
            self.values[name][:, rows] = cells.start(noise)
        # The features of a column that is neither seen nor filled in are read by no node.
        shape = (self.noise.lanes, self.count) if self.cells else (self.count,)
        self.features = self.basis.of(self.basis.design.codings).at(self.values, shape)
        self.features[~np.isfinite(self.features)] = 0
        self._gram: Array | None = None

    @property
    def gram(self) -> Array:
        if self._gram is None:
            self._gram = self.features @ self.features.swapaxes(-1, -2)
        return self._gram

    def around(self, rows: Array, changing: Features, state: State) -> Surroundings:
        rest = self.features.take(rows, axis=-1)
        rest[:, changing.positions] = 0
        return Surroundings(changing, rest, _Taken(self.values, rows), state)

    def put(self, rows: Array, around: Surroundings, drawn: Values) -> None:
        features = around.features(drawn)
        for place, position in enumerate(around.held):
            self.features[:, position, rows] = features[:, place]
        for name, values in drawn.items():
            self.values[name][:, rows] = values
        self._gram = None

    def join_tied_cells(self, state: State) -> None:
        informative = [c for c in self.cells if all(n.name in self.nodes for n in c.nodes)]
        self.blocks = find_blocks(self.basis, tied(informative, state), self.count)

    def relax(self, state: State) -> None:
        """With θ held, sweep until the cells have forgotten how they began."""
        self.blocks = find_blocks(self.basis, self.cells, self.count)
        continuous = [cells for cells in self.cells if isinstance(cells, Continuous)]
        for cells in continuous:
            if any(node.normal for node in cells.others):
                self._redraw(cells, cells.approach, state)
        if any(cells.others for cells in continuous):
            sweeps = 24
        elif len(self.cells) == 1:
            sweeps = 1
        else:
            nearly_exact = continuous == self.cells and not any(c.limited for c in continuous)
            sweeps = 3 if nearly_exact else 16
        for turn in range(sweeps):
            self.sweep(state, tuning=turn < sweeps // 2)

    def sweep(self, state: State, tuning: float = 0) -> None:
        for block in self.blocks:
            around = self.around(block.rows, block.changing, state)
            self.put(block.rows, around, block.draw(around, self.noise))
        for cells in self.cells:
            self._redraw(cells, partial(cells.draw, tuning=tuning), state)

    def _redraw(
        self, cells: Cells, draw: Callable[[Surroundings, Array, Noise], Array], state: State
    ) -> None:
        name, around = cells.column.name, self.around(cells.rows, cells.changing, state)
        self.put(cells.rows, around, {name: draw(around, around.values[name], self.noise)})

    def lane(self, index: int) -> tuple[Array, Values]:
        """The features and the values of one lane."""
        values = {name: v[index] if v.ndim > 1 else v for name, v in self.values.items()}
        return self.features[index] if self.cells else self.features, values


class _Taken(dict[str, Array]):
    """Some rows of each column, copied only when asked for."""

    def __init__(self, values: Values, rows: Array) -> None:
        self.whole, self.rows = values, rows

    def __missing__(self, name: str) -> Array:
        self[name] = self.whole[name].take(self.rows, axis=-1)
        return self[name]
