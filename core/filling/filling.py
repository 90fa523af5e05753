"""What a table's own columns say about its blanks, with no outcome in view."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import check_seed
from ..models.joint.joint_model import check_mentioned, never_together
from ..models.joint.settings import as_names
from ..models.model import ImputationSettings
from ..prediction.cells import from_draws, summarise
from ..predictive import Predictive
from ..tables import Table
from .chained import ChainedEquations
from .copies import Imputed, check_count, completed
from .doubts import doubts
from .plan import Plan
from .scores import heaps_of
from .structure.skips import Applies, Skips
from .usable import fillable_columns, usable_columns

DRAWS, MOST_DRAWN = 400, 600_000  # of each cell, to summarise it; and of all of them together


@dataclass(frozen=True, eq=False)
class Filling:
    table: Table
    plan: Plan
    equations: ChainedEquations
    fill: tuple[str, ...]
    applies: Mapping[str, bool]
    left_out: tuple[str, ...]  # a note on each column that is of no use
    seed: int

    @classmethod
    def learn(
        cls,
        table: Table,
        columns: Iterable[str] | None = None,
        fill: Iterable[str] | None = None,
        settings: ImputationSettings | None = None,
        applies: Applies = None,
        seed: int = 0,
    ) -> Self:
        check_seed(seed)
        settings = settings or ImputationSettings()
        fill = None if fill is None else as_names(fill)
        if fill:
            columns = [*(fillable_columns(table) if columns is None else as_names(columns)), *fill]
        names, left_out = usable_columns(table, columns)
        check_mentioned(settings, names)
        rng = np.random.default_rng(seed)
        with np.errstate(all="ignore"):
            plan = Plan.of(table, names, settings, rng)
            equations = ChainedEquations.learn(plan, rng)
        wanted = tuple(name for name in plan.filled if fill is None or name in fill)
        return cls(table, plan, equations, wanted, applies or {}, tuple(left_out), seed)

    @property
    def skips(self) -> Skips:
        found = (skip for skip in self.plan.structure.skips.found if skip.column in self.fill)
        return Skips(self.plan.given, list(found))

    @property
    def unanswered(self) -> list[str]:
        open_ones = self.skips.withheld(self.applies)
        return [skip.note(self.applies) for skip in open_ones if skip.column not in self.applies]

    def draws(self, count: int) -> dict[str, Array]:
        """By column, values of shape (count, unseen cells). NaN stays blank."""
        with np.errstate(all="ignore"):
            cells = self.equations.draw(count, np.random.default_rng([self.seed, 1]))
        cells = self.skips.blanked(cells, self.applies)
        return {name: cells[name] for name in self.fill}

    @cached_property
    def sample(self) -> dict[str, Array]:
        """As many draws as a summary of each cell needs, or as a large table has room for."""
        cells = sum(len(self.plan.given[name].positions) for name in self.plan.filled)
        return self.draws(int(np.clip(MOST_DRAWN // max(cells, 1), 20, DRAWS)))

    def tables(self, m: int = 20, frame: pd.DataFrame | None = None) -> Imputed:
        """`frame` is the table as its owner has it, for the columns that are not filled."""
        check_count(m)
        cells, own = self.draws(m), self.table.frame
        frame = (own if frame is None else frame).copy(deep=False)
        for name in cells:
            frame[name] = own[name]
        found = doubts(self.plan.given, cells)
        notes = [*self.table.notes, *self.notes, *found.values()]
        return Imputed(completed(frame, self.plan.given, cells, m), notes, found, self.skips.found)

    def cells(self, level: float = 0.95) -> pd.DataFrame:
        """Every filled cell: its median and interval, or its likeliest label and probability."""
        return summarise(self.table, self.plan.given, self.sample, level)

    def cell(self, row: Hashable, name: str) -> Predictive:
        column = self.plan.given[name]
        values = self.sample[name][:, column.positions.searchsorted(self.table.position(row))]
        values = values[~np.isnan(values), None]
        if column.labels is not None:
            return from_draws(column, values, np.asarray(column.options))
        atoms = () if column.whole else tuple(np.intersect1d(heaps_of(column), values))
        return from_draws(column, values, None, atoms)

    @cached_property
    def notes(self) -> list[str]:
        plan, fits = self.plan, self.equations.fits[-1]
        notes = [
            *self.left_out,
            *(
                f"'{name}' names groups of rows, and which one a blank stands for is not guessed."
                for name in plan.unfilled
            ),
        ]
        for name in self.fill:
            keys = [c.key_name for c in plan.structure.constants if c.name == name]
            if keys:
                notes.append(
                    f"'{name}' is the same within each '{keys[0]}', so a blank takes its group's "
                    "value. A group that has none gets one value for all of its rows."
                )
            if name in fits and all(name != relation.names[0] for relation in plan.relations):
                other = self.equations.inversions.get(name)
                turned = f", and from how '{other}' rises and falls along it" * (other is not None)
                notes.append(f"'{name}' is imputed as {fits[name].description}{turned}.")
        notes += [
            f"{relation.description}, and the filled cells agree with that."
            for relation in plan.relations
            if set(relation.names) & set(self.fill)
        ]
        notes += self.skips.notes(self.applies) + never_together([plan.given[n] for n in self.fill])
        if stated := plan.structure.not_at_random:
            notes.append(stated.note(plan.given[stated.column].labels))
        return notes
