"""Default priors, and how a stated prior is filled out with them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..errors import InputError, quoted
from ..families import Exponential, LogGaussian
from ..families.family import IDENTITY, LOGIT, SIGMA, Extra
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
    ScalarPrior,
)
from .first_guess import first_guess, noise
from .problem import Problem
from .terms.term import Term

WEAK_SD = 2.5
SPREAD_SDS = (3.0, 1.5)  # of the log of a spread that has terms: at the average row, and its slopes
LEVEL_SPREAD_SD = 1.0  # for a level's whole effect, or a rare one's spread could collapse
USUAL_BEND, BEND_DOUBT = 0.1, 2.0  # a share of the outcome's spread, and the sd of its log


def resolve_prior(problem: Problem, stated: Prior | str | None) -> tuple[Prior, list[str]]:
    """A prior that names every parameter, and what the user should be told about it."""
    linear = has_conjugate_prior(problem)
    if isinstance(stated, str) and stated == "reference":
        stated = Reference()
    if isinstance(stated, Reference | NormalInverseChiSquared) and not linear:
        raise InputError(
            f"{type(stated).__name__} is a prior for normal and log-normal models without groups, "
            "smooth curves or late entry, and with one spread for all the rows."
        )
    if linear and (stated is None or isinstance(stated, Reference)):
        if not (obstacle := reference_obstacle(problem)):
            return Reference(), []
        if stated is not None:
            raise InputError(
                f"The reference prior cannot be used: {obstacle}. "
                "Use a proper prior, such as the weak one that is the default here."
            )
        return weak_conjugate(problem), [f"A weak proper prior is used, because {obstacle}."]
    if isinstance(stated, NormalInverseChiSquared):
        weak = weak_coefficients(problem)
        _check_named(problem, stated.coefficients, list(weak))
        # A default keeps its worth in rows, whatever the noise is said to be.
        ratio = stated.sigma / noise(problem)
        defaults = {name: replace(part, sd=part.sd * ratio) for name, part in weak.items()}
        return replace(stated, coefficients=defaults | dict(stated.coefficients)), []
    return _filled(problem, _by_name(problem, stated)), []


def has_conjugate_prior(problem: Problem) -> bool:
    return problem.plainly_normal and not problem.regression.multilevel


def reference_obstacle(problem: Problem) -> str:
    """Why the reference prior could leave the posterior improper, or nothing."""
    fitted, names = problem.least_squares, problem.regression.designs[0].names
    rows = "rows" if fitted.rows == len(problem.table) else "complete, uncensored rows"
    if fitted.rows <= len(names):
        return (
            f"{quoted(names)} need{'s' * (len(names) == 1)} at least {len(names) + 1} {rows}, and "
            f"there {'is' if fitted.rows == 1 else 'are'} {fitted.rows}"
        )
    if fitted.tied.any():
        return f"the {rows} cannot pin down {quoted(np.array(names)[fitted.tied])} separately"
    if not fitted.has_scatter:
        outcome = problem.model.formula.outcome
        return f"the model fits '{outcome}' exactly, so the {rows} say nothing about its spread"
    return ""


def weak_conjugate(problem: Problem) -> NormalInverseChiSquared:
    return NormalInverseChiSquared(noise(problem), 2, weak_coefficients(problem))


def weak_coefficients(problem: Problem) -> dict[str, Normal]:
    """Normal(0, 2.5²) for one standard deviation of each predictor, about the outcome's centre."""
    regression = problem.regression
    family, (centre, spread) = regression.family, problem.centre_and_spread
    sd = WEAK_SD * (spread if family.link is IDENTITY or issubclass(family, LogGaussian) else 1)
    known = problem.outcome.take(problem.outcome.informative)
    centre_sd = sd
    if family.support.discrete:
        centre = float(family.rough_eta(known.lower.sum(), known.size.sum()))
    if family.link is LOGIT:
        centre, centre_sd = 0.0, max(sd, abs(centre))  # wide enough for a very rare event
    means, sds = [], []
    for design, predictor in zip(regression.designs, family.predictors, strict=True):
        middle, middle_sd, slope_sd = centre, centre_sd, sd
        if predictor.extra:
            middle, middle_sd, slope_sd = _usual_log(problem, predictor.extra), *SPREAD_SDS
        elif predictor.side == "presence":
            middle, middle_sd, slope_sd = 0.0, WEAK_SD, WEAK_SD
        widths = np.where(np.abs(design.constant) > 1e-9, middle_sd, slope_sd)
        for term, span in zip(design.codings, design.spans, strict=True):
            if predictor.extra and term and all(coding.levels for coding in term):
                widths[span] = np.minimum(widths[span], LEVEL_SPREAD_SD * design.scale[span])
        means += list((middle * design.constant / design.scale)[~design.penalised])
        sds += list((widths / design.scale)[~design.penalised])
    return {
        name: Normal(float(mean), float(width), centred=True)
        for name, mean, width in zip(regression.slope_names, means, sds, strict=True)
    }


def _usual_log(problem: Problem, extra: Extra) -> float:
    if extra is SIGMA:
        return float(np.log(noise(problem)))
    return float(_weak_extra(problem, extra).quantile(np.array([0.5]))[0])


def _weak_natural(problem: Problem, name: str) -> ScalarPrior:
    """Conjugate, so that a model without predictors has its exact answer by default."""
    family = problem.regression.family
    if problem.regression.naturals[name][1].link is LOGIT:
        return Beta(1, 1)
    known = problem.outcome.take(problem.outcome.informative)
    if family is Exponential:
        return Gamma(1, float(known.rough.mean()) or 1.0)
    if family.support.zero_atom and known.lower.any():
        known = known.take(known.lower > 0)
    return Gamma(0.5, float(0.5 * known.size.mean() / max(known.lower.mean(), 1)))


def _weak_extra(problem: Problem, extra: Extra) -> ScalarPrior:
    """Where the likelihood could climb for ever as the scatter shrinks, the prior holds it up."""
    fitted, family = problem.least_squares, problem.regression.family
    if extra.without_scatter and fitted.rows and not fitted.has_scatter:
        return extra.without_scatter
    if extra.prior:
        return extra.prior
    if not fitted.noise:
        return InverseChiSquared(noise(problem), 2)
    if family.heavy_tailed:
        return InverseChiSquared(first_guess(problem)[1], 1)
    return LogNormal(fitted.noise, 2)


def _weak_group_sd(problem: Problem, term: Term, column: int) -> Gamma:
    """Exponential, which lets it be zero. Its mean is all of the outcome's spread."""
    return Gamma(1, float(term.design.scale[column] / _reach(problem, term.channel)))


def _reach(problem: Problem, channel: int) -> float:
    """About how far one of the linear predictors may vary from row to row."""
    family, spread = problem.regression.family, problem.centre_and_spread[1]
    if family.link is LOGIT or channel:
        return 2.0
    return max(spread, 1.0) if family.support.discrete else spread


def _filled(problem: Problem, stated: Mapping[str, ParameterPrior]) -> dict[str, ParameterPrior]:
    regression = problem.regression
    _check_named(problem, stated, [*regression.slope_names, *regression.bounded])
    prior: dict[str, ParameterPrior] = dict(weak_coefficients(problem))
    for name, (position, _) in regression.naturals.items():
        intercept = regression.names[position]
        if intercept in stated and name in stated:
            raise InputError(f"'{intercept}' and '{name}' are one parameter. Give one prior.")
        if intercept not in stated:
            del prior[intercept]
            prior[name] = _weak_natural(problem, name)
    names = regression.names[regression.coefficients :]
    for name, extra in zip(names, regression.family.extras, strict=False):
        prior[name] = _weak_extra(problem, extra)
    for curve in regression.curves:
        # Much of it lies next to a straight line, and its long tail still allows many turns.
        usual = USUAL_BEND * _reach(problem, curve.channel)
        prior[regression.names[curve.scale]] = LogNormal(usual, BEND_DOUBT)
    for position, (term, column) in regression.group_sds.items():
        prior[regression.names[position]] = _weak_group_sd(problem, term, column)
    return prior | dict(stated)


def _by_name(problem: Problem, stated: object) -> Mapping[str, ParameterPrior]:
    """A bare Normal is for every coefficient; a bare Gamma or Beta, for the rate or the chance."""
    regression = problem.regression
    if stated is None or isinstance(stated, Mapping):
        return stated or {}
    if isinstance(stated, Normal):
        return dict.fromkeys(regression.slope_names, stated)
    if not isinstance(stated, ScalarPrior):
        raise InputError(
            f"{stated!r} is not a prior. Give one such as Gamma(1, 0.1), or a dict of them by "
            "parameter name."
        )
    for name, (_, natural) in regression.naturals.items():
        if (natural.link is LOGIT) == isinstance(stated, Beta):
            return {name: stated}
    raise InputError(
        f"A bare {type(stated).__name__} prior does not suit this model. Give a dict of priors "
        f"by name; the parameters are {quoted(regression.reported_names, 20)}."
    )


def _check_named(problem: Problem, stated: Mapping[str, object], names: list[str]) -> None:
    for name, part in stated.items():
        if name not in names:
            raise InputError(f"There is no parameter '{name}'. There are {quoted(names, 20)}.")
        bounded = problem.regression.bounded.get(name)
        if bounded is None:
            suits, wanted = isinstance(part, Normal), "Normal"
        elif bounded[1].link is not LOGIT:
            suits = isinstance(part, ScalarPrior) and not isinstance(part, Beta)
            wanted = "Gamma, LogNormal or InverseChiSquared"
        else:
            suits, wanted = isinstance(part, Beta), "Beta"
        if not suits:
            raise InputError(f"The prior of '{name}' must be a {wanted}, not {part!r}.")
