"""A slope's prior in units that a user knows: a change, a multiplier or an odds ratio."""

import math

import numpy as np

from ..families.family import IDENTITY, LOGIT
from ..families.zero_inflated import PRESENCE
from ..models.problem import Problem
from ..models.variables import level_name
from ..priors import Normal
from .opinion import ANY, Dial, Opinion, Pair

LARGEST_LOG = 690  # of a number that floating point holds


def slope_opinion(problem: Problem, name: str, weak: Normal) -> Opinion:
    link, outcome = problem.regression.family.link, f"'{problem.model.formula.outcome}'"
    presence = name.startswith(PRESENCE.prefix) and problem.regression.family.support.zero_atom
    ratio = presence or link is not IDENTITY
    step, change = _step(problem, name.removeprefix(PRESENCE.prefix * presence), ratio)
    if presence:
        label = f"Odds ratio of being present, for {change}"
        if name == f"{PRESENCE.prefix}Intercept":
            step, label = 1, "Odds of being present, for an average row"
    elif link is LOGIT:
        labels = problem.outcome.labels
        label = f"Odds ratio of {repr(level_name(labels[1])) if labels else outcome}, for {change}"
    else:
        label = f"{'Multiplier of' if ratio else 'Change in'} {outcome}, for {change}"
    label = label.replace("{", "{{").replace("}", "}}")
    key = f"{problem.model.family}.{name}" + f" per {step:.3g}" * (step != 1)
    if ratio:
        return _as_ratio(name, f"ratio.{key}", label, step, min(weak.sd * step, LARGEST_LOG))
    mean, sd = weak.mean * step, weak.sd * step
    dials = (
        Dial(label, mean - sd, mean + sd, limits=ANY),
        Dial("Give or take (standard deviation)", sd / 1000, sd * 10, log=True),
    )
    return Opinion(
        name,
        key,
        dials,
        (mean, sd),
        lambda mean, sd: Normal(mean / step, sd / step, centred=True),
        lambda normal: (normal.mean * step, normal.sd * step),
        leading=False,
    )


def _as_ratio(name: str, key: str, label: str, step: float, log_sd: float) -> Opinion:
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
    return Opinion(name, key, dials, (1, math.exp(log_sd)), build, read, leading=False)


def _step(problem: Problem, name: str, ratio: bool) -> tuple[float, str]:
    """How much of a coefficient's column one dial is about, and that in words."""
    for factor in problem.factors:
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
