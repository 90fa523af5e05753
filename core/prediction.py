"""Turns a belief about θ and some new rows into a Predictive."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .arrays import Array, Generator
from .inference.belief import Belief
from .models.cases import Cases
from .models.families import Family
from .models.regression import Rows
from .predictive import Mixture, Predictive, Sample
from .predictive.groups import Given, row_blocks


@dataclass(frozen=True, eq=False)
class Forecast:
    """New rows under one belief. It is also the θ that their Predictive shares."""

    belief: Belief
    cases: Cases

    def rows(self, positions: Array) -> Rows:
        values = {name: column[positions] for name, column in self.cases.values.items()}
        return self.belief.regression.rows(values, self.cases.size[positions])

    def given(self, count: int, rng: Generator) -> Given:
        theta = self.belief.draw(count, rng)
        return lambda positions: self.belief.regression.given(theta, self.rows(positions))

    def exact_sum(self, added: Array, subtracted: Array) -> Mixture | None:
        return self.belief.exact_sum(self.rows(np.arange(len(added))), added, subtracted)

    def values(self) -> Predictive:
        """Of a new value in each row."""
        return self._predictive(self.belief.predict, self.belief.components, shared=True)

    def typical(self) -> Predictive:
        """Of each row's mean or, for skewed times and amounts, its median."""
        return self._predictive(self.belief.typical, len(self.belief.theta))

    def of(self, quantity: Callable[[Family], Array]) -> Predictive:
        """Of anything that θ fixes for a row, such as its chance of passing a threshold."""

        def build(rows: Rows) -> Sample:
            return Sample(quantity(self.belief.regression.given(self.belief.theta, rows)))

        return self._predictive(build, len(self.belief.theta))

    def _predictive(
        self, build: Callable[[Rows], Mixture | Sample], components: int, shared: bool = False
    ) -> Predictive:
        cases = self.cases
        blank = np.flatnonzero(cases.blank).tolist()
        notes = dict.fromkeys(blank, "A predictor is blank. Fill it in.") | cases.refused
        blocks = [
            (block, partial(lambda block: build(self.rows(block)), block))
            for block in row_blocks(np.flatnonzero(cases.accepted & ~cases.blank), components)
        ]
        return Predictive(len(cases.size), blocks, self if shared else None, notes)
