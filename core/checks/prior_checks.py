"""Whether the prior is at odds with the data, and how much a prediction leans on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, SamplingError, check_level
from ..models.defaults import resolve_prior
from ..models.joint_prior import JointPrior
from ..models.variables import level_name
from ..posterior import Posterior
from ..predictive import Predictive
from ..priors import (
    Beta,
    Gamma,
    InverseChiSquared,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    ParameterPrior,
    Prior,
    Reference,
)
from ..progress import step
from .common import one_case, quietly, refit
from .scores import ALARM
from .wording import level_text, number

WEIGHTS = (1 / 16, 1 / 4, 1.0, 4.0, 16.0)
JUDGED_WEIGHT, STEADY = 4, 0.1  # an end may move by this share of the interval's width


@dataclass(frozen=True, eq=False)
class Conflict:
    verdict: str
    passed: bool
    # parameter; prior, prior_lower, prior_upper; data, data_lower, data_upper; chance, conflict
    parameters: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Sensitivity:
    verdict: str
    passed: bool
    predictions: pd.DataFrame  # weight, median, lower, upper
    of_chance: bool  # for a yes/no outcome they are of the chance of a yes
    notes: tuple[str, ...]


def _stated_prior(posterior: Posterior) -> Prior:
    if isinstance(posterior.prior, Reference):
        raise InputError("The reference prior takes no side, so there is nothing in it to check.")
    return posterior.prior


@quietly
def prior_conflict(posterior: Posterior) -> Conflict:
    """Sets each parameter's prior against what the data say under the default, weak one."""
    problem, prior = posterior.problem, _stated_prior(posterior)
    alone = refit(posterior, problem, None)
    before, data, after = (
        _stated_parameters(posterior, distribution.theta)
        for distribution in (
            posterior.prior_distribution,
            alone.distribution,
            posterior.distribution,
        )
    )
    defaults, rows = _by_name(posterior, resolve_prior(problem, {})[0]), []
    chosen = [
        name for name, part in _by_name(posterior, prior).items() if part != defaults.get(name)
    ]
    for name in before:
        below = np.searchsorted(np.sort(before[name]), data[name]).mean() / len(before[name])
        chance = 2 * min(below, 1 - below)
        ours, theirs = (np.quantile(x[name], [0.5, 0.025, 0.975]) for x in (before, data))
        # A very vague prior makes any data unlikely, yet leaves the answer to them.
        pulls = abs(np.median(after[name]) - theirs[0]) > (theirs[2] - theirs[1]) / 16
        conflict = chance < ALARM / len(before) and (pulls or chance < 1e-4) and name in chosen
        rows.append((name, *ours, *theirs, chance, conflict))
    sides = [f"{side}{end}" for side in ("prior", "data") for end in ("", "_lower", "_upper")]
    table = pd.DataFrame(rows, columns=["parameter", *sides, "chance", "conflict"])
    if table["conflict"].any() and _explains_the_data(posterior, alone):
        table["conflict"] = False
    if not table["conflict"].any():
        return Conflict("The data are in keeping with the prior.", True, table)
    worst = table[table["conflict"]].sort_values("chance", kind="stable").iloc[0]
    verdict = (
        f"The prior conflicts with the data: it puts '{worst['parameter']}' between "
        f"{number(worst['prior_lower'])} and {number(worst['prior_upper'])}, and the data alone "
        f"put it between {number(worst['data_lower'])} and {number(worst['data_upper'])}."
    )
    return Conflict(verdict, False, table)


def _by_name(posterior: Posterior, prior: Prior) -> Mapping[str, ParameterPrior]:
    if isinstance(prior, NormalInverseChiSquared):
        noise = InverseChiSquared(prior.sigma, prior.df)
        regression = posterior.problem.regression
        return {**prior.coefficients, regression.names[regression.sigma]: noise}
    assert isinstance(prior, Mapping)
    return prior


def _stated_parameters(posterior: Posterior, theta: Array) -> dict[str, Array]:
    """Draws of each thing that has a prior, which for a centred one is not the coefficient."""
    regression, prior = posterior.problem.regression, _by_name(posterior, posterior.prior)
    reported = regression.report(theta)
    return {
        name: theta[:, : regression.dimension]
        @ JointPrior.of(regression, {name: part}).root[0]
        * part.sd
        if isinstance(part, Normal)
        else reported[name]
        for name, part in prior.items()
    }


def _explains_the_data(posterior: Posterior, alone: Posterior) -> bool:
    """Data that say little, such as no event in ten tries, leave the default prior speaking."""
    likelihood = posterior.problem.likelihood
    ours, theirs = (
        np.nan_to_num(
            likelihood.value(distribution.draw(200, np.random.default_rng(0))), nan=-np.inf
        )
        for distribution in (posterior.prior_distribution, alone.distribution)
    )
    return bool(likelihood.rows and np.mean(ours > np.median(theirs)) > 0.05)


def weighted(prior: Any, weight: float) -> Any:
    """About the same guess, worth `weight` times as much data."""
    match prior:
        case Normal():
            return replace(prior, sd=prior.sd / weight**0.5)
        case LogNormal():
            return replace(prior, log_sd=prior.log_sd / weight**0.5)
        case Gamma():
            return Gamma(prior.shape * weight, prior.rate * weight)
        case Beta():
            return Beta(prior.a * weight, prior.b * weight)
        case InverseChiSquared():
            return replace(prior, df=prior.df * weight)
        case NormalInverseChiSquared():
            coefficients = weighted(prior.coefficients, weight)
            return replace(prior, df=prior.df * weight, coefficients=coefficients)
    return {name: weighted(part, weight) for name, part in prior.items()}


@quietly
def prior_sensitivity(
    posterior: Posterior, new_row: Any = None, level: float = 0.95
) -> Sensitivity:
    """The prediction for one case as the prior weakens and strengthens."""
    check_level(level)
    problem, prior = posterior.problem, _stated_prior(posterior)
    labels = problem.outcome.labels or ()
    if len(labels) > 2 and posterior.label is None:
        posterior = posterior.of_label(labels[one_case(posterior, new_row).chances()[0].argmax()])
    of_chance, rows, notes = problem.outcome.labels is not None, [], []
    in_steps = one_case(posterior, new_row).discrete and not of_chance
    if posterior.label is not None:
        notes.append(f"The interval is for the chance of '{level_name(labels[posterior.label])}'.")
    for done, weight in enumerate(WEIGHTS):
        try:
            with step("Varying the prior", done / len(WEIGHTS)):
                other = (
                    posterior if weight == 1 else refit(posterior, problem, weighted(prior, weight))
                )
        except SamplingError:
            notes.append(f"The model cannot be fitted with {weight:g} times the prior's weight.")
            continue
        headline: Predictive = (other.predict_typical if of_chance else other.predict)(new_row)
        rows.append((weight, *headline.ppf(np.array([[1], [1 - level], [1 + level]]) / 2)[:, 0]))
    table = pd.DataFrame(rows, columns=["weight", "median", "lower", "upper"])
    ends = table.set_index("weight").loc[1 / JUDGED_WEIGHT : JUDGED_WEIGHT, ["lower", "upper"]]
    moves = (ends - ends.loc[1]).abs().max(axis=1)
    width = ends["upper"][1] - ends["lower"][1]
    passed = bool(moves.max() <= max(STEADY * width, in_steps)) and len(ends) == 3
    return Sensitivity(_verdict(ends, moves, passed, level), passed, table, of_chance, tuple(notes))


def _verdict(ends: pd.DataFrame, moves: pd.Series, passed: bool, level: float) -> str:
    def span(weight: float) -> str:
        return " to ".join(map(number, ends.loc[weight]))

    interval = f"the {level_text(level)} interval"
    if len(ends) < 3:
        return "The prediction leans on the prior: with another weight, the model cannot be fitted."
    if passed:
        return (
            f"The prediction leans little on the prior: at {JUDGED_WEIGHT} times its weight or "
            f"1/{JUDGED_WEIGHT} of it, {interval} stays close to {span(1)}."
        )
    worst = moves.idxmax()
    change = f"{JUDGED_WEIGHT} times" if worst > 1 else f"1/{JUDGED_WEIGHT} of"
    return (
        f"The prediction leans on the prior: at {change} its weight, {interval} is {span(worst)} "
        f"instead of {span(1)}."
    )
