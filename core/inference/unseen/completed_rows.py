"""Rows that the same regressions apply to, with their unseen cells filled in each chain."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import numpy as np

from ...arrays import Array
from ...models.joint.basis import Features
from ...models.joint.equation import Equation
from ...models.joint.joint_model import JointModel
from ...models.variables import SIZE, Values
from .cell_update import CellUpdate, Conditional, DiscreteUpdate, State
from .continuous import ContinuousUpdate
from .random_numbers import RandomNumbers
from .row_update import RowUpdate, find_blocks, tied


class CompletedRows:
    """A chain is a Markov chain, or just one draw of θ. Rows without unseen cells need no chains.

    `limits` names the columns to fill in, with each row's own lower and upper limit. A cell among
    `candidates` has those values and probabilities, in place of its column's regression. The
    `trailing` equations explain nothing that was seen: their cells are drawn, but inform nothing.
    """

    def __init__(
        self,
        model: JointModel,
        equations: Sequence[Equation],
        values: Values,
        limits: Mapping[str, tuple[Array, Array]],
        random: RandomNumbers,
        candidates: Mapping[str, tuple[Array, Array]] | None = None,
        trailing: Sequence[Equation] = (),
    ) -> None:
        self.basis, self.random, self.values = model.basis, random, dict(values)
        self.equations = {equation.name: equation for equation in equations}
        self.count = len(next(iter(values.values())))
        self.cells: list[CellUpdate] = []
        self.blocks: list[RowUpdate] = []
        self.by_group: Collection[str] = ()  # the columns that something else redraws
        for name, column in model.columns.items():
            if name not in limits or not len(rows := np.flatnonzero(np.isnan(values[name]))):
                continue
            lower, upper = own = np.array([limit[rows] for limit in limits[name]])
            if column.family.sized_by == "trials":
                upper = np.minimum(upper, values[SIZE][rows])
            informing = [equation for equation in trailing if equation.name == name] or equations
            place = (self.basis, column, informing, rows)
            if candidates and name in candidates:
                cells: CellUpdate = DiscreteUpdate(
                    *place, candidates[name][0], candidates[name][1][:, None]
                )
            elif column.options is not None:
                (lower, upper), grid = column.limits(lower, upper), column.options[:, None]
                cells = DiscreteUpdate(*place, column.options, (lower <= grid) & (grid <= upper))
            else:
                ends = column.drawn_between(lower, upper)
                cells = ContinuousUpdate(*place, ends, limited=bool(np.isfinite(own).any()))
            self.cells.append(cells)
            self.values[name] = np.tile(values[name], (random.chains, 1))
            self.values[name][:, rows] = cells.start(random)
        shape = (self.random.chains, self.count) if self.cells else (self.count,)
        self.features = self.basis.features(self.values, shape)
        self._gram: Array | None = None

    @property
    def _own(self) -> list[CellUpdate]:
        return [cells for cells in self.cells if cells.column.name not in self.by_group]

    @property
    def gram(self) -> Array:
        if self._gram is None:
            self._gram = self.features @ self.features.swapaxes(-1, -2)
        return self._gram

    def conditional(self, rows: Array, changing: Features, state: State) -> Conditional:
        rest = self.features.take(rows, axis=-1)
        rest[:, changing.positions] = 0
        return Conditional(changing, rest, _Taken(self.values, rows), state)

    def put(self, rows: Array, given: Conditional, drawn: Values) -> None:
        features = given.features(drawn)
        for place, position in enumerate(given.held):
            self.features[:, position, rows] = features[:, place]
        for name, values in drawn.items():
            self.values[name][:, rows] = values
        self._gram = None

    def join_tied_cells(self, state: State) -> None:
        informative = [c for c in self._own if all(n.name in self.equations for n in c.equations)]
        self.blocks = find_blocks(self.basis, tied(informative, state), self.count)

    def relax(self, state: State) -> None:
        """With θ held, sweep until the cells have forgotten how they began."""
        self.blocks = find_blocks(self.basis, self.cells, self.count)
        continuous = [cells for cells in self.cells if isinstance(cells, ContinuousUpdate)]
        for cells in continuous:
            if any(equation.normal for equation in cells.others):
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
            given = self.conditional(block.rows, block.changing, state)
            self.put(block.rows, given, block.draw(given, self.random))
        for cells in self._own:
            self._redraw(cells, partial(cells.draw, tuning=tuning), state)

    def _redraw(
        self,
        cells: CellUpdate,
        draw: Callable[[Conditional, Array, RandomNumbers], Array],
        state: State,
    ) -> None:
        name, given = cells.column.name, self.conditional(cells.rows, cells.changing, state)
        self.put(cells.rows, given, {name: draw(given, given.values[name], self.random)})

    def of_chain(self, chain: int | None) -> tuple[Array, Values]:
        """The features and the values of one chain or, for None, of them all."""
        if chain is None or not self.cells:
            return self.features, self.values
        return self.features[chain], {
            n: v[chain] if v.ndim > 1 else v for n, v in self.values.items()
        }


class _Taken(dict[str, Array]):
    """Some rows of each column, copied only when asked for."""

    def __init__(self, values: Values, rows: Array) -> None:
        self.whole, self.rows = values, rows

    def __missing__(self, name: str) -> Array:
        self[name] = self.whole[name].take(self.rows, axis=-1)
        return self[name]
