"""Samples drawn from a known truth, and the interval that each method makes of each sample."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ...arrays import Array, Generator
from ...errors import InputError
from ...inference.estimate import estimate
from ...inference.exact.linear import NormalLinear
from ...families.distribution import Distribution, within_support
from ...families import Exponential, Family
from ...models.joint_prior import JointPrior
from ...models.least_squares import LeastSquares, plug_in_coverage
from ...models.regression import Rows
from ...predictive import Mixture
from ...progress import step
from ..common import FEW_DRAWS, Posterior, only_rows, refit
from ..tallies import Tally

PLUG_IN, CLASSICAL, BAYESIAN = "plug-in", "corrected classical", "Bayesian"
Intervals = dict[str, Array]  # by method, each of shape (2, repeats)


def is_quick(posterior: Posterior) -> bool:
    """Whether all the repeats are one array operation."""
    return isinstance(posterior.distribution, NormalLinear) or Tally.of_prior(posterior) is not None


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
        return within_support(truth, "cdf", intervals[1]) - below

    def run(self, rng: Generator) -> Intervals:
        if isinstance(self.posterior.distribution, NormalLinear):
            return self._linear(rng)
        if tally := Tally.of_prior(self.posterior):
            return self._tallied(tally, rng)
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
        rows, repeats, sigma = len(self.sample), len(self.picks), np.exp(self.theta[-1])
        classical, df = bool(self.formula()), rows - len(root)
        if df < 1:
            raise InputError(f"This model needs samples of at least {len(root) + 1} rows.")
        projection = root @ self.theta[:-1] + sigma * rng.standard_normal((repeats, len(root)))
        left_over = sigma**2 * rng.chisquare(df, repeats)

        def solved(matrix: Array, targets: Array) -> tuple[Array, Array, Array]:
            """Each repeat's prediction, its widening for leverage, and its squared misfit."""
            q, r = np.linalg.qr(matrix)
            reach, explained = self.cases.matrices[0] @ np.linalg.inv(r), targets @ q
            widening = np.sqrt(1 + (reach**2).sum(axis=1))[self.picks]
            misfit = ((targets - explained @ q.T) ** 2).sum(axis=1)
            return (explained * reach[self.picks]).sum(axis=1), widening, misfit

        found, tails = {}, self.tails[:, None]
        if classical:
            (centre, widening, _), spread = solved(root, projection), np.sqrt(left_over / df)
            found[PLUG_IN] = centre + spread * special.ndtri(tails)
            found[CLASSICAL] = centre + spread * widening * special.stdtrit(df, tails)
        prior = JointPrior.of(regression, self.posterior.prior)
        if noise := prior.noise:
            guesses = np.tile(prior.target * noise.scale, (repeats, 1))
            centre, widening, misfit = solved(
                np.vstack([root, prior.root[:, :-1] * noise.scale]),
                np.hstack([projection, guesses]),
            )
            spread = np.sqrt((left_over + misfit + noise.df * noise.scale**2) / (rows + noise.df))
            found[BAYESIAN] = centre + spread * widening * special.stdtrit(rows + noise.df, tails)
        elif classical:
            found[BAYESIAN] = found[CLASSICAL]
        else:
            raise InputError(f"{rows:,} rows like these cannot pin the model down. Use more.")
        return {method: regression.family.link.inverse(ends) for method, ends in found.items()}

    def _tallied(self, prior: Tally, rng: Generator) -> Intervals:
        sizes = self.posterior.problem.outcome.size[self.sample]
        sums = prior.simulated(self.theta, sizes, len(self.picks), rng)
        # Counts repeat, so each different sample and case is worked out once.
        size = self.cases.size[self.picks]
        key = sums[int(prior.family is Exponential)] + 1j * size
        _, first, twin = np.unique(key, return_index=True, return_inverse=True)
        sums, size = sums[:, first], size[first]
        low = high = prior.alone(sums)
        if prior.family.support.discrete:
            # The exact interval, given the total of past and next: each end leans its own way.
            low = low.plus(np.array([0, prior.family.sized_by == "trials"]))
            high = high.plus(np.array([1, 0]))
        classical = [
            ends_of(tally.predictive(size), len(size), self.tails[[end]])
            for end, tally in enumerate([low, high])
        ]
        found = {
            PLUG_IN: ends_of(prior.alone(sums).plug_in(size), len(size), self.tails),
            CLASSICAL: np.concatenate(classical),
            BAYESIAN: ends_of(prior.plus(sums).predictive(size), len(size), self.tails),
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
            problem = replace(template, outcome=replace(template.outcome, lower=y, upper=y))
            case = self.cases.take(self.picks[[repeat]])
            with step("Fitting simulated samples", repeat / repeats), suppress(InputError):
                distribution = refit(self.posterior, problem, self.posterior.prior, FEW_DRAWS).distribution
                best = regression.given(estimate(problem)[None], case)
                found[PLUG_IN][:, [repeat]] = Mixture(best).ppf(tails)
                found[BAYESIAN][:, [repeat]] = distribution.predict(case).ppf(tails)
        return found
