"""Rows whose outcome is not known, or not looked at: their blanks follow the rest of the row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from ..arrays import Array, Generator
from ..errors import quoted
from ..families import Family
from ..inference.parameters import ParameterDistribution
from ..inference.unseen.random_numbers import RandomNumbers
from ..models.cases import Cases
from ..models.regression import Rows
from ..models.variables import Values, take
from ..predictive import Mixture, Predictive, Sample
from ..predictive.condensed import MOST_COMPONENTS
from ..predictive.totals import Given, row_blocks
from .averaged import Averaged
from .predictors import PredictorModels

FILLINGS = 2000  # draws of θ and of the unseen predictors, for a row that has any


@dataclass(frozen=True, eq=False)
class Prediction:
    """New rows under one distribution. It is also the θ that their Predictive shares."""

    distribution: ParameterDistribution
    cases: Cases
    predictors: PredictorModels

    def rows(self, positions: Array, filled: Values | None = None) -> Rows:
        """`filled` holds draws of their unseen predictors."""
        inputs = take(self.cases.inputs, positions) | dict(filled or {})
        return self.distribution.regression.rows(inputs)

    @property
    def _blank(self) -> Array:
        return np.flatnonzero(self.cases.accepted & self.cases.blank)

    def given(self, count: int, rng: Generator) -> Given:
        """In each draw a row keeps its blanks and its group, however often it is asked for."""
        regression, cases = self.distribution.regression, self.cases
        if not len(self._blank):
            theta, seed = self.distribution.draw(count, rng), self._seed(rng)
            return lambda at: regression.given(theta, replace(self.rows(at), seed=seed))
        theta, draws = self.distribution.draw_in_run(count, rng)
        blocks, seed = list(row_blocks(self._blank, FILLINGS)), int(rng.integers(2**62))
        starts = [block[0] for block in blocks]

        @lru_cache(maxsize=2)
        def filled(index: int) -> dict[str, Array]:
            random = RandomNumbers(np.random.default_rng([seed, index]), count)
            return dict(self.predictors.fill(cases, blocks[index], draws, random))

        def given(positions: Array) -> Family:
            values = {name: np.tile(v[positions], (count, 1)) for name, v in cases.values.items()}
            homes = np.searchsorted(starts, positions, "right") - 1
            for index in np.unique(homes[cases.blank[positions]]).tolist():
                here = cases.blank[positions] & (homes == index)
                for name, column in filled(index).items():
                    values[name][:, here] = column[..., blocks[index].searchsorted(positions[here])]
            return regression.given(theta, replace(self.rows(positions, values), seed=seed + 1))

        return given

    def _seed(self, rng: Generator) -> int | None:
        return int(rng.integers(2**62)) if self.cases.groups else None

    def exact_sum(self, added: Array, subtracted: Array) -> Mixture | None:
        if self.cases.blank.any():
            return None
        return self.distribution.exact_sum(self.rows(np.arange(len(added))), added, subtracted)

    def values(self) -> Predictive:
        """Of a new value in each row."""

        def mixed(parts: Family) -> Mixture:
            finite_mean = parts.mean_survives_mixing or len(self.distribution.theta) == 1
            rows = np.shape(parts.eta)[-1]
            return Mixture(parts, np.full(FILLINGS, 1 / FILLINGS), rows, finite_mean)

        predictive = self._predictive(self.distribution.condensed, MOST_COMPONENTS, mixed)
        return replace(self._without_false_means(predictive), shared=self)

    def typical(self) -> Predictive:
        """Of each row's mean or, for skewed times and amounts, its median."""
        build, components = self.distribution.typical, len(self.distribution.theta)
        predictive = self._predictive(build, components, lambda parts: Sample(parts.typical()))
        return self._without_false_means(predictive)

    def of(self, quantity: Callable[[Family], Array], bounded: bool = False) -> Predictive:
        """Of anything that θ fixes for a row, such as its chance of passing a threshold."""

        def sample(parts: Family) -> Sample:
            return Sample(quantity(parts))

        def build(rows: Rows) -> Sample:
            return sample(self.distribution.regression.given(self.distribution.theta, rows))

        predictive = self._predictive(build, len(self.distribution.theta), sample)
        return predictive if bounded else self._without_false_means(predictive)

    def _predictive(
        self,
        build: Callable[[Rows], Mixture | Sample | Predictive],
        components: int,
        build_filled: Callable[[Family], Mixture | Sample],
    ) -> Predictive:
        cases = self.cases
        blocks = [
            (block, partial(lambda block: build(self.rows(block)), block))
            for block in row_blocks(np.flatnonzero(cases.accepted & ~cases.blank), components)
        ] + [
            (block, partial(lambda block: build_filled(self._filled(block)), block))
            for block in row_blocks(self._blank, FILLINGS)
        ]
        notes = {
            row: f"Averaged over the unseen {quoted(cases.unseen(row))}, given the rest of the row."
            for row in self._blank.tolist()
        }
        return Predictive(len(cases.size), blocks, None, notes | cases.refused)

    def _filled(self, positions: Array) -> Family:
        rng = np.random.default_rng(0)
        theta, draws = self.distribution.draw_in_run(FILLINGS, rng)
        random = RandomNumbers(rng, FILLINGS, common=True)
        filled = self.predictors.fill(self.cases, positions, draws, random)
        return self.distribution.regression.given(theta, self.rows(positions, filled))

    def averaged(self, positions: Array, count: int, repeats: int, seed: int) -> Averaged:
        """Given each of `count` draws of θ, with the blanks integrated out by `repeats` draws."""
        regression = self.distribution.regression
        theta, draws = self.distribution.draw_in_run(count, np.random.default_rng([seed, 1]))
        random = RandomNumbers(np.random.default_rng([seed, 2, *positions[:1]]), repeats * count)
        filled = self.predictors.fill(self.cases, positions, np.tile(draws, repeats), random)
        stacked = {name: column.reshape(repeats, count, -1) for name, column in filled.items()}
        return Averaged(regression.given(theta, self.rows(positions, stacked)), repeats)

    def _without_false_means(self, predictive: Predictive) -> Predictive:
        if not len(self._blank):
            return predictive
        lacking = self.predictors.lacks_mean(self.cases) & self.cases.accepted
        none = np.inf if self.distribution.regression.family.support.positive else np.nan
        return replace(predictive, known_mean=lambda: np.where(lacking, none, predictive.mean()))
