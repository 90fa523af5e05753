"""Draws for a table without unseen predictors: by resampling where it can be trusted, else HMC."""

from collections.abc import Sequence
from dataclasses import replace

from ..arrays import Array, Generator
from ..models.joint_prior import JointPrior
from ..models.problem import Problem
from .curves import near_peak
from .groups.covering import all_at_once
from .groups.integrated import resampled
from .groups.marginal import Marginal
from .groups.scales import Scales
from .groups.update import MultilevelUpdate
from .modes import Modes, find_modes, marginal_modes, wigglier, with_ridge
from .parameters import Draws
from .samplers.hmc import THOROUGH
from .samplers.resampling import Resampling
from .samplers.stopping import CHAINS, MarkovChains, thinned
from .samplers.updates import HamiltonianUpdate, Update
from .spread import SpreadMarginal, only_the_spread_is_open
from .target import Density, Target

RESAMPLING, HAMILTONIAN = "importance resampling", "Hamiltonian Monte Carlo"
MOST_CHAINS = 20
USUAL, PATIENT, CHEAP = 16, 128, 2000  # the most sweeps for a draw; and a density's cost


def sampled(problem: Problem, prior: JointPrior, draws: int, rng: Generator) -> Draws:
    regression, target = problem.regression, Target.of(problem, prior)
    if not regression.multilevel:
        modes = with_ridge(target, find_modes(problem, target))
        return Draws(regression, *sample(target, modes, regression.names, draws, rng))
    if only_the_spread_is_open(problem):
        return _with_open_spread(problem, target, draws, rng)
    scales = all_at_once(target)
    exact = problem.plainly_normal and not problem.outcome.censored.any()
    if scales and exact and not scales[0].crossed:
        return _exactly_integrated(problem, target, scales[0], draws, rng)
    if regression.curves:
        target = near_peak(target)
    else:
        target = replace(target, start=find_modes(problem, target).peaks[0].centre)
    if scales and (theta := resampled(target, scales, draws, rng)) is not None:
        method = RESAMPLING + ", with the group effects integrated out" * bool(regression.terms)
        return Draws(regression, thinned(theta, draws), method)
    # More chains share each call's overhead, but each has to be warmed up.
    chains = min(CHAINS * -(-20_000 // target.cost), 3 * MOST_CHAINS)
    theta = _mixed(MultilevelUpdate(lambda _: target, chains, rng), regression.names, draws)
    return Draws(regression, thinned(theta, draws), HAMILTONIAN)


def _exactly_integrated(
    problem: Problem, target: Target, scales: Scales, draws: int, rng: Generator
) -> Draws:
    regression = problem.regression
    marginal = Marginal.of_normal(problem, target, scales)
    many = ["curves"] * bool(regression.curves) + ["group effects"] * bool(regression.terms)
    names = [regression.names[position] for position in scales.positions]
    points, method = sample(marginal, marginal_modes(marginal), names, draws, rng)
    method += f", with the {' and the '.join(many)} integrated out"
    return Draws(regression, marginal.completed(points, rng), method)


def _with_open_spread(problem: Problem, target: Target, draws: int, rng: Generator) -> Draws:
    regression, marginal = problem.regression, SpreadMarginal(problem, near_peak(target))
    peak = marginal.peak()
    modes = Modes.climbing(marginal, peak, wigglier(regression, peak))
    points, method = sample(marginal, modes, regression.names[marginal.count :], draws, rng)
    method += ", with the location integrated out"
    return Draws(regression, marginal.completed(points, rng), method)


def sample(
    density: Density, modes: Modes, names: Sequence[str], draws: int, rng: Generator
) -> tuple[Array, str]:
    """The draws, one chain after another, and the method's name."""
    theta, method = Resampling(density, modes, rng).trusted(draws), RESAMPLING
    if theta is None:
        theta, method = by_hmc(density, modes, names, draws, rng), HAMILTONIAN
    return thinned(theta, draws), method


def by_hmc(
    density: Density, modes: Modes, names: Sequence[str], draws: int, rng: Generator
) -> Array:
    update = HamiltonianUpdate(lambda _: density, modes, MOST_CHAINS, THOROUGH, rng)
    # Where a sweep costs little, a hard posterior is worth far more of them before giving up.
    return _mixed(update, names, draws, PATIENT if density.cost <= CHEAP else USUAL)


def _mixed(update: Update, names: Sequence[str], draws: int, most_thinning: int = USUAL) -> Array:
    sampler = MarkovChains({"θ": update}, len(update.theta), "θ", names)
    return sampler.until_mixed(sampler.length_for(draws), most_thinning)[0]["θ"]
