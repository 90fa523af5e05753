"""Which route a problem takes: a closed form wherever there is one, else a sampler."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Generator
from ..errors import InputError
from ..families import Binomial, Exponential, Poisson, ZeroInflatedPoisson
from ..models.joint_prior import JointPrior
from ..models.problem import Problem
from ..priors import Beta, Gamma, Prior
from .augmentation import joint_run, outcome_draws
from .exact.conjugate import BinomialBeta, Conjugate, ExponentialGamma, PoissonGamma
from .exact.linear import NormalLinear
from .exact.zero_inflation import ZeroInflation
from .parameters import Draws, ParameterDistribution
from .sampling import sampled


def posterior_distribution(
    problem: Problem, prior: Prior, draws: int, rng: Generator
) -> ParameterDistribution:
    joint = JointPrior.of(problem.regression, prior)
    draws = problem.regression.affordable(draws)
    exact_linear = not isinstance(prior, Mapping) and not problem.outcome.censored.any()
    if problem.needs_imputing or (problem.model.candidates and not exact_linear):
        return outcome_draws(problem, joint_run(problem, joint, draws, rng), draws)
    if exact_linear:
        return NormalLinear.after(problem, joint)
    known = problem.outcome.take(problem.usable)
    plain = known.entry is None and np.isinf(known.upper[~known.seen]).all()
    if plain and (conjugate := _conjugate(problem, prior)):
        return conjugate.after(known)
    return sampled(problem, joint, draws, rng)


def prior_distribution(
    problem: Problem, prior: Prior, draws: int, rng: Generator
) -> ParameterDistribution:
    joint = JointPrior.of(problem.regression, prior)
    if not joint.proper:
        raise InputError(
            "The reference prior is not a distribution, so it predicts nothing by itself. "
            "Choose a proper prior."
        )
    if joint.noise:
        return NormalLinear.before(problem.regression, joint)
    if conjugate := _conjugate(problem, prior):
        return conjugate
    theta = joint.draw(problem.regression.affordable(draws), rng)
    return Draws(
        problem.regression, problem.regression.with_effects(theta, rng), "draws from the prior"
    )


def _conjugate(problem: Problem, prior: Prior) -> Conjugate | ZeroInflation | None:
    regression, family = problem.regression, problem.regression.family
    named = prior if isinstance(prior, Mapping) and not problem.values else {}
    rate, chance = named.get("rate"), named.get("probability", named.get("presence_probability"))
    if family is Binomial and isinstance(chance, Beta):
        return BinomialBeta(regression, chance)
    if not isinstance(rate, Gamma):
        return None
    if family is ZeroInflatedPoisson and isinstance(chance, Beta) and problem.model.size is None:
        return ZeroInflation(regression, chance, rate)
    if family is Exponential:
        return ExponentialGamma(regression, rate)
    return PoissonGamma(regression, rate) if family is Poisson else None
