"""A slope's prior in units that a user knows: a change, a multiplier or an odds ratio."""

import math
from dataclasses import replace

import numpy as np

from ..families.family import IDENTITY, LOGIT, Predictor
from ..models.problem import Problem
from ..models.variables import level_name
from ..priors import Normal
from .curves import usual_spread_elicitation
from .elicitation import ANY, Dial, Elicitation, Pair, literal

LARGEST_LOG = 690  # of a number that floating point holds


def slope_elicitation(problem: Problem, name: str, weak: Normal) -> Elicitation:
    regression, outcome = problem.regression, f"'{problem.model.formula.outcome}'"
    family, position = regression.family, regression.names.index(name)
    predictor = next(
        p for p, s in zip(family.predictors, regression.spans, strict=False) if position < s.stop
    )
    own, ratio = (
        name.removeprefix(predictor.prefix),
        bool(predictor.prefix) or family.link is not IDENTITY,
    )
    if predictor.side == "spread" and own == "Intercept":
        return usual_spread_elicitation(problem, name, weak)
    step, change = _step(problem, own, ratio)
    if predictor.side == "spread":
        label = f"Multiplier of the {predictor.prefix[:-1]}, for {change}"
    elif predictor.side == "presence" or family.link is LOGIT:
        label = f"Odds ratio of {_event(problem, predictor)}, for {change}"
        if own == "Intercept":
            label = f"Odds of {_event(problem, predictor)}, for an average row"
    else:
        label = f"{'Multiplier of' if ratio else 'Change in'} {outcome}, for {change}"
    label = literal(label)
    key = f"{problem.model.family}.{name}" + f" per {step:.3g}" * (step != 1)
    if ratio:
        found = _as_ratio(name, f"ratio.{key}", label, step, min(weak.sd * step, LARGEST_LOG))
        return replace(found, leading=own == "Intercept" and not position)
    mean, sd = weak.mean * step, weak.sd * step
    dials = (
        Dial(label, mean - sd, mean + sd, limits=ANY),
        Dial("Give or take (standard deviation)", sd / 1000, sd * 10, log=True),
    )
    return Elicitation(
        name,
        key,
        dials,
        (mean, sd),
        lambda mean, sd: Normal(mean / step, sd / step, centred=True),
        lambda normal: (normal.mean * step, normal.sd * step),
        leading=False,
    )


def _event(problem: Problem, predictor: Predictor) -> str:
    """What a linear predictor is the log odds of."""
    labels, outcome = problem.outcome.labels, f"'{problem.model.formula.outcome}'"
    if predictor.side == "presence":
        return "being above zero" if problem.regression.family.support.atoms else "being present"
    if not labels:
        return outcome
    if predictor.prefix:
        return f"{predictor.prefix[:-1]!r} against {level_name(labels[0])!r}"
    return repr(level_name(labels[1])) if len(labels) == 2 else f"a higher {outcome}"


def _as_ratio(name: str, key: str, label: str, step: float, log_sd: float) -> Elicitation:
    def build(ratio: float, factor: float) -> Normal:
        return Normal(math.log(ratio) / step, math.log(factor) / step, centred=True)

    def read(normal: Normal) -> Pair:
        ratio, factor = np.exp(np.minimum(step * np.array([normal.mean, normal.sd]), LARGEST_LOG))
        return float(ratio), float(factor)

    reach = min(log_sd, 3)
    ratios = tuple(float(f"{r:.3g}") for r in np.exp(np.linspace(-reach, reach, 61)))
    factors = tuple(1 + float(f"{f:.1g}") for f in np.expm1(np.geomspace(reach / 100, reach, 30)))
    doubt = "Give or take a factor of (one standard deviation)"
    dials = (
        Dial(label, ratios[0], ratios[-1], True, steps=ratios),
        Dial(doubt, factors[0], factors[-1], True, (1 + 1e-9, 1e300), factors),
    )
    return Elicitation(name, key, dials, (1, math.exp(log_sd)), build, read, leading=False)


def _step(problem: Problem, name: str, ratio: bool) -> tuple[float, str]:
    """How much of a coefficient's column one dial is about, and that in words."""
    for factor in problem.factors:
        factor = replace(factor, smooth=False)
        column, written = factor.column, factor.wrap(factor.column)
        if column in problem.levels:
            first, *others = map(level_name, problem.levels[column])
            for level in (level for level in others if name == f"{written}[{level}]"):
                return 1, f"'{column}' being '{level}' and not '{first}'"
        elif name == written and factor.transforms == ("log",):
            return math.log(2), f"a doubling of '{column}'"
        elif name == column:
            # A ratio for one unit is no use if the column runs over thousands, or thousandths.
            sd = float(np.nanstd(problem.values[column])) or 1
            step = 10.0 ** math.floor(math.log10(sd)) if ratio and not 0.3 <= sd < 20 else 1
            if problem.table.frame[column].dtype.kind == "M":
                return step, f"'{column}' {step:,g} day{'s' * (step != 1)} later"
            return step, f"{step:,.12g} more '{column}'"
    return 1, f"one unit of '{name}'"
