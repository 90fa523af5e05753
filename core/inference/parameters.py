"""A distribution over θ, prior or posterior, and what follows from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from ..arrays import Array, Generator, Numbers
from ..families.distribution import Distribution, Truncated
from ..families.labelled import Labelled, Listed
from ..models.formula import MOST_COEFFICIENTS
from ..models.problem import Problem
from ..models.regression import Regression, Rows
from ..predictive import Mixture, Predictive, Sample
from ..predictive.condensed import MOST_CHANNELS, Condense, Condenser
from ..predictive.new_groups import one_row_at_a_time
from ..predictive.predictive import Block
from ..predictive.totals import row_blocks
from .samplers.gibbs import Run

# Some rows' positions, the parts of each one's mixture, and the parts' log weights.
HeldOutRows = tuple[Array, Distribution, Array]


@dataclass(frozen=True, eq=False)
class ParameterDistribution:
    """Answers come from draws of θ here. An exact distribution replaces them with closed forms."""

    regression: Regression
    run: Run | None = field(default=None, kw_only=True)  # if unseen cells were drawn along with θ
    exact: ClassVar[bool] = True

    @property
    def method(self) -> str:
        raise NotImplementedError

    def draw_in_run(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """Draws of θ, and for each the draw of the predictors' regressions that goes with it."""
        return self.draw(count, rng), rng.permutation(max(count, len(self.theta)))[:count]

    def leave_one_out(self, problem: Problem, positions: Array) -> Iterator[HeldOutRows] | None:
        """Each row's prediction from the others, if that has a closed form."""
        return None

    def draw(self, count: int, rng: Generator) -> Array:
        raise NotImplementedError

    @cached_property
    def theta(self) -> Array:
        return self.draw(4000, np.random.default_rng(0))

    @property
    def components(self) -> int:
        """How many distributions `predict` mixes."""
        return len(self.theta)

    def predict(self, rows: Rows) -> Mixture:
        return self.mixed(rows)

    def condensed(self, rows: Rows) -> Predictive:
        """As `predict`, for thousands of rows at once: each gets only the components it needs."""
        blocks: list[Block] = []
        left = np.arange(len(rows))
        for condense in self.condensers:
            if len(left):
                quick, served = condense(rows.take(left))
                if quick.rows:
                    blocks.append((left[served], partial(lambda built: built, quick)))
                left = left[~served]
        for block in row_blocks(left, self.components):
            blocks.append((block, partial(self.predict, rows.take(block))))
        return Predictive(len(rows), blocks)

    @property
    def condensers(self) -> list[Condense]:
        return []

    def mixed(self, rows: Rows) -> Mixture:
        """The family's own distribution, averaged over the draws."""
        count, family = len(self.theta), self.regression.family
        parts = one_row_at_a_time(self.regression, self.theta, rows)
        finite_mean = family.mean_survives_mixing or count == 1
        return Mixture(parts, np.full(count, 1 / count), len(rows), finite_mean)

    def typical(self, rows: Rows) -> Mixture | Sample:
        """The distribution of a row's mean or, for skewed times and amounts, its median."""
        return Sample(self.regression.given(self.theta, rows).typical())

    def censored(self, rows: Rows, lower: Numbers, upper: Numbers) -> Mixture:
        """A fitted row's own value. The draws have seen its limits, so they keep their weights."""
        whole = self.mixed(rows)
        finite_mean = whole.finite_mean or bool(np.all(np.isfinite(upper)))
        return Mixture(Truncated(whole.parts, lower, upper), whole.weights, len(rows), finite_mean)

    def parameter(self, name: str) -> Mixture | Sample:
        return Sample(self.reported[name][:, None])

    @cached_property
    def reported(self) -> dict[str, Array]:
        return self.regression.report(self.theta)

    def exact_sum(self, rows: Rows, added: Array, subtracted: Array) -> Mixture | None:
        return None


@dataclass(frozen=True, eq=False)
class Draws(ParameterDistribution):
    """Known only by its draws. A single draw makes the plug-in."""

    draws: Array  # (draws, dimension), one Markov chain after another
    sampler: str
    picked: Array | None = field(default=None, kw_only=True)  # which of the run's draws these are
    exact = False

    @property
    def method(self) -> str:
        return self.sampler

    @cached_property
    def theta(self) -> Array:
        return self.draws

    def draw_in_run(self, count: int, rng: Generator) -> tuple[Array, Array]:
        if self.picked is None:
            return super().draw_in_run(count, rng)
        chosen = np.resize(rng.permutation(len(self.theta)), count)
        return self.theta[chosen], self.picked[chosen]

    @cached_property
    def condensers(self) -> list[Condense]:
        if self.regression.family.support.labelled:
            return [self._average_chances]
        if len(self.theta) <= 2 * MOST_COEFFICIENTS or len(self.regression.spans) > MOST_CHANNELS:
            return []
        condenser = Condenser(self.regression, self.theta)
        return [condenser.coarse, condenser.fine]

    def _average_chances(self, rows: Rows) -> tuple[Mixture, Array]:
        """A mixture over a few labels is just one more list of their chances."""
        averages = []
        for block in row_blocks(np.arange(len(rows)), len(self.theta) * len(self.regression.spans)):
            parts = self.regression.given(self.theta, rows.take(block))
            assert isinstance(parts, Labelled)
            averages.append(parts.chances.mean(axis=1, keepdims=True))
        listed = Listed(np.concatenate(averages, axis=-1))
        return Mixture(listed, rows=len(rows)), np.ones(len(rows), dtype=bool)

    def draw(self, count: int, rng: Generator) -> Array:
        return self.theta[np.resize(rng.permutation(len(self.theta)), count)]
