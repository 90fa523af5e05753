"""All that the user has chosen, as one frozen value."""

from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .fitting import DRAWS, solve
from .models.model import Model
from .models.problem import prepare
from .posterior import Posterior
from .priors import Prior
from .tables import Table


@dataclass(frozen=True)
class Window:
    """The rows from `first` to `last`: by a column's values or, without one, counted from 1."""

    first: float
    last: float
    column: str | None = None

    def of(self, table: Table) -> Table:
        table.require_settled(filter(None, [self.column]))
        place = np.arange(len(table)) + 1 if self.column is None else table.numbers(self.column)
        if self.column is not None and (blank := np.isnan(place)).any():
            table.refuse(self.column, blank, "it is blank, so the row has no place. Fill it in")
        if not (inside := (place >= self.first) & (place <= self.last)).any():
            raise InputError(f"No row lies from {self.first:g} to {self.last:g}. Widen the window.")
        return table if inside.all() else table.take(inside)


@dataclass(frozen=True)
class Analysis:
    model: Model
    prior: Prior
    window: Window | None = None
    draws: int = DRAWS
    seed: int = 0

    def fit(self, table: Table) -> Posterior:
        rows = self.window.of(table) if self.window else table
        return solve(prepare(rows, self.model), self.prior, self.draws, self.seed)
