"""Samples drawn from a known truth, and the interval that each method makes of each sample."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ...arrays import Array, Generator, distinct_rows
from ...errors import InputError
from ...families import Family
from ...families.distribution import Distribution, mass_at, within_support
from ...inference.exact.conjugate import Conjugate
from ...inference.exact.linear import NormalLinear
from ...models.joint_prior import JointPrior
from ...models.least_squares import LeastSquares, plug_in_coverage
from ...models.regression import Rows
from ...posterior import Posterior
from ...predictive import Mixture
from ...priors import Prior, Reference
from ...progress import step
from ..common import ROUGH_DRAWS, few_draws, only_rows, refit

PLUG_IN, CLASSICAL, BAYESIAN = "plug-in", "corrected classical", "Bayesian"
Intervals = dict[str, Array]  # by method, each of shape (2, repeats)


def is_quick(posterior: Posterior) -> bool:
    """Whether all the repeats are one array operation."""
    return isinstance(posterior.distribution, NormalLinear | Conjugate)


def ends_of(parts: Distribution, rows: int, tails: Array) -> Array:
    return Mixture(parts, rows=rows).ppf(np.repeat(tails[:, None], rows, axis=1))


@dataclass(frozen=True, eq=False)
class Experiment:
    posterior: Posterior  # lends its model, its prior and its rows' predictors
    theta: Array  # the truth
    sample: Array  # the positions of the rows in each sample
    cases: Rows  # the different rows that a next value may come from
    picks: Array  # one of the cases for each repeat
    level: float

    @property
    def tails(self) -> Array:
        return np.array([1 - self.level, 1 + self.level]) / 2

    @property
    def truth(self) -> Family:
        """Of each repeat's next value."""
        channels = self.posterior.problem.regression.channels(self.theta[None], self.cases)
        each = [np.broadcast_to(c, (1, len(self.cases)))[0, self.picks] for c in channels]
        return self.posterior.problem.regression.family.at(each, self.cases.size[self.picks])

    def chance_inside(self, intervals: Array) -> Array:
        truth = self.truth
        below = within_support(truth, "cdf", intervals[0] - truth.support.discrete)
        below = below - mass_at(truth, intervals[0]) if truth.support.atoms else below
        return within_support(truth, "cdf", intervals[1]) - below

    def run(self, rng: Generator) -> Intervals:
        match self.posterior.distribution:
            case NormalLinear():
                return self._linear(rng)
            case Conjugate() as conjugate:
                return self._conjugate(conjugate, rng)
        return self._one_by_one(rng)

    def _design(self) -> LeastSquares:
        positions, repeats = np.unique(self.sample, return_counts=True)
        matrix = self.posterior.problem.rows.matrices[0][positions]
        return LeastSquares.of(matrix * np.sqrt(repeats)[:, None], np.zeros(1))

    def formula(self) -> dict[str, float]:
        """The true coverage of the normal linear model's classical intervals, if it has them."""
        if not isinstance(self.posterior.distribution, NormalLinear):
            return {}
        design = self._design()
        df = len(self.sample) - len(design.root)
        if df < 1 or design.tied.any():
            return {}
        inside = plug_in_coverage(design.leverage(self.cases.matrices[0]), df, self.level)
        proper = JointPrior.of(self.posterior.problem.regression, self.posterior.prior).proper
        exact = [CLASSICAL] if proper else [CLASSICAL, BAYESIAN]
        return {PLUG_IN: float(inside.mean()), **dict.fromkeys(exact, self.level)}

    def _linear(self, rng: Generator) -> Intervals:
        """A sample matters only through its projection on the design and what is left over."""
        regression, root = self.posterior.problem.regression, self._design().root
        rows, repeats, sigma = (
            len(self.sample),
            len(self.picks),
            np.exp(self.theta[regression.sigma]),
        )
        classical, df = bool(self.formula()), rows - len(root)
        if df < 1:
            raise InputError(f"This model needs samples of at least {len(root) + 1} rows.")
        projection = root @ self.theta[regression.spans[0]] + sigma * rng.standard_normal(
            (repeats, len(root))
        )
        left_over = sigma**2 * rng.chisquare(df, repeats)
        matrix, tails = self.cases.matrices[0][self.picks, None], self.tails[:, None]

        def after(prior: Prior) -> NormalLinear:
            joint = JointPrior.of(regression, prior)
            return NormalLinear.updated(regression, joint, root[None], projection, left_over, rows)

        found = {}
        if classical:
            fitted = after(Reference())
            new_value = fitted.combination(matrix, 1)
            found[PLUG_IN] = new_value.eta[:, 0] + fitted.scale * special.ndtri(tails)
            found[CLASSICAL] = new_value.ppf(tails[..., None])[..., 0]
        elif isinstance(self.posterior.prior, Reference):
            raise InputError(f"{rows:,} rows like these cannot pin the model down. Use more.")
        new_value = after(self.posterior.prior).combination(matrix, 1)
        found[BAYESIAN] = new_value.ppf(tails[..., None])[..., 0]
        return {method: regression.family.link.inverse(ends) for method, ends in found.items()}

    def _conjugate(self, conjugate: Conjugate, rng: Generator) -> Intervals:
        family, sizes = self.posterior.family, self.posterior.problem.outcome.size[self.sample]
        sums = conjugate.simulated(self.theta, sizes, len(self.picks), rng)
        # Counts repeat, so each different sample and case is worked out once.
        first, twin = distinct_rows([*sums, self.cases.size[self.picks]])
        fitted, size = conjugate.given(sums[:, first]), self.cases.size[self.picks][first]
        low = high = fitted.without_prior()
        if family.support.discrete:
            # The exact interval, given the total of past and next: each end leans its own way.
            low = fitted.without_prior(against=family.sized_by == "trials")
            high = fitted.without_prior(events=1)
        classical = [
            ends_of(side.new_value(size), len(size), self.tails[[end]])
            for end, side in enumerate([low, high])
        ]
        found = {
            PLUG_IN: ends_of(fitted.plug_in(size), len(size), self.tails),
            CLASSICAL: np.concatenate(classical),
            BAYESIAN: ends_of(fitted.new_value(size), len(size), self.tails),
        }
        return {method: ends[:, twin] for method, ends in found.items()}

    def _one_by_one(self, rng: Generator) -> Intervals:
        """A sample that cannot be fitted leaves NaN."""
        template, repeats = only_rows(self.posterior.problem, self.sample), len(self.picks)
        regression, tails = template.regression, self.tails[:, None]
        truth = regression.given(self.theta[None], template.rows)
        found = {method: np.full((2, repeats), np.nan) for method in (PLUG_IN, BAYESIAN)}
        for repeat in range(repeats):
            y = truth.sample(rng, (1, len(self.sample)))[0]
            problem = replace(
                template, outcome=replace(template.outcome, lower=y, upper=y, entry=None)
            )
            case = self.cases.take(self.picks[[repeat]])
            with step("Fitting simulated samples", repeat / repeats), suppress(InputError):
                fitted = refit(self.posterior, problem, self.posterior.prior, 2 * ROUGH_DRAWS)
                found[PLUG_IN][:, [repeat]] = few_draws(fitted.best_fit, 1).predict(case).ppf(tails)
                found[BAYESIAN][:, [repeat]] = (
                    few_draws(fitted.distribution).predict(case).ppf(tails)
                )
        return found
