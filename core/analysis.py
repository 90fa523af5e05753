"""All that the user has chosen, as one frozen value."""

from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .fitting import DRAWS, solve
from .models.model import Model
from .models.problem import prepare
from .models.where import Where, filtered
from .posterior import Posterior
from .priors import Prior
from .tables import Table


@dataclass(frozen=True)
class Window:
    """The rows from `first` to `last`: by a column's values or, without one, counted from 1."""

    first: float
    last: float
    column: str | None = None
    hidden: tuple[str, float, float] | None = None  # a column to blank, from one place to another

    def of(self, table: Table) -> Table:
        table.require_settled(filter(None, [self.column]))
        place = np.arange(len(table)) + 1 if self.column is None else table.numbers(self.column)
        if self.column is not None and (blank := np.isnan(place)).any():
            table.refuse(self.column, blank, "it is blank, so the row has no place. Fill it in")
        if not (inside := (place >= self.first) & (place <= self.last)).any():
            raise InputError(f"No row lies from {self.first:g} to {self.last:g}. Widen the window.")
        if self.hidden:
            name, first, last = self.hidden
            table = table.hide(name, np.flatnonzero((place >= first) & (place <= last)).tolist())
        return table if inside.all() else table.take(inside)


@dataclass(frozen=True)
class Subset:
    """One series of several: a `Where` that changes from one series to the next."""

    column: str
    label: str

    def of(self, table: Table) -> Table:
        return filtered(table, (Where(self.column, (self.label,)),))[0]


@dataclass(frozen=True)
class Analysis:
    model: Model
    prior: Prior
    window: Window | Subset | None = None
    draws: int = DRAWS
    seed: int = 0

    def fit(self, table: Table) -> Posterior:
        rows = self.window.of(table) if self.window else table
        return solve(prepare(rows, self.model), self.prior, self.draws, self.seed)
