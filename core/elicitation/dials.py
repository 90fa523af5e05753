"""Each parameter's dials, and the prior that they make together."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..checks.elicit import prior_from_range
from ..errors import InputError
from ..families.family import IDENTITY, LOGIT
from ..models.defaults import has_conjugate_prior, resolve_prior, weak_coefficients
from ..models.problem import Problem
from ..models.variables import level_name
from ..priors import (
    Beta,
    Gamma,
    InverseChiSquared,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    ParameterPrior,
    Prior,
)
from .curves import bend_elicitation
from .elicitation import ANY, Dial, Elicitation, Pair, literal
from .groups import spread_elicitation
from .series import series_elicitations
from .slopes import slope_elicitation


def is_linear(problem: Problem) -> bool:
    return has_conjugate_prior(problem) and not problem.series


def elicitations(problem: Problem) -> list[Elicitation]:
    """One for each parameter, starting from a weak prior."""
    if problem.series:
        return series_elicitations(problem)
    regression, found = problem.regression, []
    weak = weak_coefficients(problem) if is_linear(problem) else resolve_prior(problem, {})[0]
    assert isinstance(weak, Mapping)
    curves = {regression.names[curve.scale]: curve for curve in regression.curves}
    for name, prior in weak.items():
        if name in curves:
            assert isinstance(prior, LogNormal)
            found.append(bend_elicitation(problem, curves[name], prior))
        elif regression.bounded.get(name, (None,))[0] in regression.group_sds:
            assert isinstance(prior, Gamma)
            found.append(spread_elicitation(problem, name, prior))
        elif isinstance(prior, Beta):
            found.append(_chance(problem, name, prior))
        elif isinstance(prior, Gamma) and name in regression.naturals:
            found.append(_rate(problem, name, prior))
        elif isinstance(prior, Normal):
            found.append(
                (_baseline if name == "Intercept" else slope_elicitation)(problem, name, prior)
            )
        elif isinstance(prior, InverseChiSquared):
            found.append(_noise(problem, name, prior))
        else:
            assert isinstance(prior, Gamma | LogNormal)
            found.append(_extra(problem, name, prior))
    if is_linear(problem):
        found.append(_noise(problem, regression.names[-1], InverseChiSquared(_row_sd(problem), 1)))
    return found


def assemble(problem: Problem, parts: Mapping[str, ParameterPrior]) -> Prior:
    """The prior that `fit` takes, from what each elicitation built."""
    if not is_linear(problem):
        return dict(parts)
    noise = parts[problem.regression.names[-1]]
    assert isinstance(noise, InverseChiSquared)
    normal = {
        name: replace(part, sd=part.sd * _conjugate_scale(problem, name, noise))
        for name, part in parts.items()
        if isinstance(part, Normal)
    }
    return NormalInverseChiSquared(noise.scale, noise.df, normal)


def take_apart(problem: Problem, prior: Prior) -> dict[str, ParameterPrior]:
    """The inverse of `assemble`. The reference prior has no parts."""
    if not isinstance(prior, NormalInverseChiSquared):
        return dict(prior) if isinstance(prior, Mapping) else {}
    noise = InverseChiSquared(prior.sigma, prior.df)
    parts: dict[str, ParameterPrior] = {
        name: replace(part, sd=part.sd / _conjugate_scale(problem, name, noise))
        for name, part in prior.coefficients.items()
    }
    return parts | {problem.regression.names[-1]: noise}


def at_fitted_noise(problem: Problem, prior: NormalInverseChiSquared) -> NormalInverseChiSquared:
    """The coefficients' prior as it acts: with the noise held at what the fit finds."""
    sigma = _fitted_noise(problem, InverseChiSquared(prior.sigma, prior.df))
    acting = {n: replace(c, sd=c.sd * sigma / prior.sigma) for n, c in prior.coefficients.items()}
    return NormalInverseChiSquared(sigma, 1e9, acting)


def _conjugate_scale(problem: Problem, name: str, noise: InverseChiSquared) -> float:
    """A conjugate prior's sd holds at the guessed noise, and shrinks if the real noise is less.

    This keeps the intercept worth the stated rows, and a slope's sd as stated, all the same.
    """
    holds_at = _row_sd(problem) if name == "Intercept" else _fitted_noise(problem, noise)
    return noise.scale / holds_at


def _fitted_noise(problem: Problem, noise: InverseChiSquared) -> float:
    fitted = problem.least_squares
    if not fitted.identified:
        return noise.scale
    return math.sqrt((noise.df * noise.scale**2 + fitted.residual**2) / (noise.df + fitted.rows))


def from_range(elicitation: Elicitation, ends: Pair, probability: float) -> Pair:
    """Where the dials stand for a range of the first one's guess."""
    like, limits = elicitation.build(*elicitation.start), elicitation.dials[0].limits
    if not limits[0] <= ends[0] < ends[1] <= limits[1]:
        raise InputError("The range must run upwards, within what the value can be. Change an end.")
    parts = [elicitation.build(end, elicitation.start[1]) for end in ends]
    if isinstance(like, Normal):
        lower, upper = (part.mean for part in parts if isinstance(part, Normal))
        return elicitation.read(prior_from_range(Normal, lower, upper, probability))
    if isinstance(like, InverseChiSquared):
        precision = prior_from_range(Gamma, ends[1] ** -2, ends[0] ** -2, probability)
        return math.sqrt(precision.rate / precision.shape), 2 * precision.shape
    if isinstance(like, Beta):
        return elicitation.read(prior_from_range(Beta, ends[0] / 100, ends[1] / 100, probability))
    if isinstance(like, Gamma):
        lower, upper = sorted(part.shape / part.rate for part in parts if isinstance(part, Gamma))
        return elicitation.read(prior_from_range(Gamma, lower, upper, probability))
    return elicitation.read(prior_from_range(LogNormal, *ends, probability))


def _worth(problem: Problem, label: str = "Worth this many {rows} of data") -> Dial:
    return Dial(label, 0.01, max(100, 10 * problem.outcome.informative.sum()), log=True)


def _rate(problem: Problem, name: str, weak: Gamma) -> Elicitation:
    if not problem.regression.family.support.discrete:
        time = weak.rate / weak.shape
        dials = Dial("Average you expect", 0, 4 * time), _worth(problem, "Worth this many events")
        start = (time, weak.shape)
        return Elicitation(
            name,
            name,
            dials,
            start,
            lambda time, events: Gamma(events, events * time),
            lambda gamma: (gamma.rate / gamma.shape, gamma.shape),
        )
    known = problem.outcome.take(problem.usable)
    per_row, mean = float(known.size.mean()), weak.shape / weak.rate
    where = " where present" * (problem.regression.family.support.zero_atom)
    per = "in one {row}" if problem.model.size is None else "for one unit of exposure"
    return Elicitation(
        name,
        name if problem.model.size is None else f"{name} per {problem.model.size}",
        (Dial(f"Average you expect {per}{where}", 0, 3 * mean), _worth(problem)),
        (mean, weak.rate / per_row),
        lambda mean, worth: Gamma(mean * worth * per_row, worth * per_row),
        lambda gamma: (gamma.shape / gamma.rate, gamma.rate / per_row),
    )


def _chance(problem: Problem, name: str, weak: Beta) -> Elicitation:
    def read(beta: Beta) -> Pair:
        return 100 * beta.a / (beta.a + beta.b), beta.a + beta.b

    presence = name.startswith("presence")
    label = "Share of {rows} you expect {present} (%)" if presence else "Share you expect (%)"
    if problem.regression.family.support.atoms:
        label = "Share of {rows} you expect above zero (%)"
    trials = len(problem.table) if presence else problem.outcome.size[problem.usable].sum()
    worth = replace(_worth(problem), low=0.1, high=max(100, 10 * trials))
    if problem.model.trials is not None:
        worth = replace(worth, label="Worth this many {trials}")
    return Elicitation(
        name,
        name,
        (Dial(label, 0, 100, limits=(1e-9, 100 - 1e-9)), worth),
        read(weak),
        lambda share, worth: Beta(share / 100 * worth, (1 - share / 100) * worth),
        read,
    )


def _row_sd(problem: Problem) -> float:
    """How far one row pins down the linear predictor, so that a prior can be worth some rows."""
    fitted, family = problem.least_squares, problem.regression.family
    if family.link is LOGIT and family.support.discrete:
        return 2.0
    if family.support.discrete:
        return 1 / math.sqrt(max(problem.outcome.lower[problem.usable].mean(), 0.1))
    if not fitted.identified:
        return problem.centre_and_spread[1]
    # A conjugate prior adds a degree of freedom for each coefficient. Guessing this much more
    # noise makes up for them, so that the weak prior's intervals are not too narrow.
    return fitted.sigma * (math.sqrt(len(fitted.triangle)) if is_linear(problem) else 1)


def _baseline(problem: Problem, name: str, weak: Normal) -> Elicitation:
    link, row_sd = problem.regression.family.link, _row_sd(problem)
    shown = 100.0 if link is LOGIT else 1.0
    if problem.model.exposure is not None:  # the intercept is for one unit of it
        shown = float(problem.outcome.size[problem.outcome.informative].mean())
    label = "Share you expect (%)" if link is LOGIT else "Typical value you expect"
    if (problem.values or problem.model.exposure) and link is not LOGIT:
        label = "Value you expect for an average {row}"
    family, labels = problem.regression.family, problem.outcome.labels or ()
    if len(labels) > 2:
        middle = level_name(labels[(len(labels) - 2) // 2])
        label = literal(f"Share you expect above {middle!r} (%)")
    label += ", if above zero" * (link is not LOGIT and bool(family.support.atoms))
    own_kind = family.support.atoms or family.support.upper < np.inf

    def read(normal: Normal) -> Pair:
        return shown * float(link.inverse(normal.mean)), (row_sd / normal.sd) ** 2

    centre, reach = read(weak)[0], 3 * problem.centre_and_spread[1]
    if link is IDENTITY:
        floor = 0 if np.nanmin(problem.rough_eta) >= 0 else -np.inf
        dial = Dial(label, max(centre - reach, floor), centre + reach, limits=ANY)
    else:
        top = (100 - 1e-9, 100) if link is LOGIT else (1e30, 4 * centre)
        dial = Dial(label, 0, top[1], limits=(1e-30, top[0]))
    return Elicitation(
        name,
        f"{family.name}.{name}" if own_kind else "share" if link is LOGIT else name,
        (dial, _worth(problem)),
        read(weak),
        lambda guess, worth: Normal(float(link.forward(guess / shown)), row_sd / worth**0.5, True),
        read,
    )


def _noise(problem: Problem, name: str, weak: InverseChiSquared) -> Elicitation:
    sd, logged = weak.scale, " (log scale)" * problem.regression.family.support.positive
    return Elicitation(
        name,
        f"{problem.model.family}.{name}",
        (Dial(f"Spread you expect between {{rows}}{logged}", 0, 3 * sd), _worth(problem)),
        (sd, weak.df),
        InverseChiSquared,
        lambda prior: (prior.scale, prior.df),
        leading=False,
    )


def _extra(problem: Problem, name: str, weak: Gamma | LogNormal) -> Elicitation:
    def read(prior: Gamma | LogNormal) -> Pair:
        if isinstance(prior, Gamma):
            return prior.shape / prior.rate, prior.shape**-0.5
        return prior.median, prior.log_sd

    def build(guess: float, doubt: float) -> ParameterPrior:
        if isinstance(weak, Gamma):
            return Gamma(doubt**-2, doubt**-2 / guess)
        return LogNormal(guess, doubt)

    guess = read(weak)[0]
    dials = (
        Dial(literal(f"Your guess at the {name}"), guess / 1000, guess * 100, log=True),
        Dial("Give or take, as a share of the guess", 0.01, 3, log=True, limits=(1e-6, 5)),
    )
    key = f"{problem.model.family}.{name}"
    return Elicitation(name, key, dials, read(weak), build, read, leading=False)
