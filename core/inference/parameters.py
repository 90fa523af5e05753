"""A distribution over θ, prior or posterior, and what follows from it."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import Array, Generator, Numbers
from ..families.distribution import Truncated
from ..models.formula import MOST_COEFFICIENTS
from ..models.regression import Regression, Rows
from ..predictive import Mixture, Predictive, Sample
from ..predictive.condensed import Condense, Condenser
from ..predictive.totals import row_blocks
from ..predictive.predictive import Block


@dataclass(frozen=True, eq=False)
class ParameterDistribution:
    """Answers come from draws of θ here. Exact distributions replace them with closed forms."""

    regression: Regression

    @property
    def method(self) -> str:
        raise NotImplementedError

    @property
    def chains(self) -> Array | None:
        """The Markov chains, of shape (chains, draws, dimension), or None if exact."""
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
                blocks += [(left[served], partial(lambda built: built, quick))][: quick.rows]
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
        parts = self.regression.given(self.theta, rows)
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

    draws: Array  # (chains, draws, dimension)
    sampler: str

    @property
    def method(self) -> str:
        return self.sampler

    @property
    def chains(self) -> Array:
        return self.draws

    @cached_property
    def theta(self) -> Array:
        return self.draws.reshape(-1, self.draws.shape[-1])

    @cached_property
    def condensers(self) -> list[Condense]:
        condenser = Condenser(self.regression, self.theta)
        return [condenser.coarse, condenser.fine] if len(self.theta) > 2 * MOST_COEFFICIENTS else []

    def draw(self, count: int, rng: Generator) -> Array:
        return self.theta[np.resize(rng.permutation(len(self.theta)), count)]
