"""Maximum likelihood: the single estimate of θ that the plug-in predictive treats as the truth."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array
from ..families import Binomial, Poisson
from ..models.defaults import resolve_prior
from ..models.joint_prior import JointPrior
from ..models.problem import Problem
from .modes import find_modes
from .target import Ellipsoid, Target

# Enough of the default prior to keep an estimate finite when the data alone would not.
TRACE_OF_PRIOR = 1e-6
# It reads no stated prior, so one estimate serves every position of a slider.
_estimates = WeakKeyDictionary[Problem, Array]()


def estimate(problem: Problem) -> Array:
    """Least squares for a normal model, and maximum likelihood for the others."""
    if problem not in _estimates:
        _estimates[problem] = _best(problem)
    return _estimates[problem]


def _best(problem: Problem) -> Array:
    regression, fitted = problem.regression, problem.least_squares
    family, known = regression.family, problem.outcome.take(problem.usable)
    if problem.plainly_normal and known.seen.all() and fitted.identified:
        return np.append(fitted.coefficients, np.log(fitted.sigma))
    if regression.naturals and family in (Poisson, Binomial):
        mean = np.clip(known.lower.sum() / known.size.sum(), 1e-300, None)
        return np.clip(family.link.forward([mean]), -700, 700)
    return best_peak(problem, TRACE_OF_PRIOR, tolerance=1e-9).centre


def left_to_prior(problem: Problem) -> list[str]:
    """The coefficients along which the likelihood is flat, or climbs for ever, as in separation."""
    target = _weakly_held(problem, TRACE_OF_PRIOR)
    if target.held is not None:  # bends keep their whole prior, or they could follow every row
        target.held[:, : len(problem.regression.curves)] += np.log(TRACE_OF_PRIOR) / 2
    root = target.prior.root[:, : len(target.start)]
    # How many times as wide as the default prior the likelihood alone leaves each coefficient.
    widths = np.linalg.norm(root @ target.peak(tolerance=1e-7).root, axis=1)
    return [problem.regression.names[j] for j in np.abs(root).argmax(axis=1)[widths > 5]]


def best_peak(problem: Problem, prior_weight: float, tolerance: float = 1e-3) -> Ellipsoid:
    return find_modes(problem, _weakly_held(problem, prior_weight), tolerance).peaks[0]


def _weakly_held(problem: Problem, prior_weight: float) -> Target:
    """The likelihood, with just a share of the default prior."""
    prior = JointPrior.of(problem.regression, resolve_prior(problem, {})[0])
    return replace(Target.of(problem, prior), prior_weight=prior_weight)
