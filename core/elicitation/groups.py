"""The prior on the spread between groups, in the outcome's units."""

import math
from collections.abc import Callable

from scipy import special

from ..families.family import IDENTITY, LOGIT
from ..models.problem import Problem
from ..models.terms.groups import GroupEffects
from ..priors import Gamma
from .elicitation import Dial, Elicitation, Pair, literal

Convert = Callable[[float], float]


def spread_elicitation(problem: Problem, name: str, weak: Gamma) -> Elicitation:
    """A gamma, by its mean and by how many groups it is worth. Half a group is the exponential."""
    term, column = problem.regression.group_sds[problem.regression.bounded[name][0]]
    assert isinstance(term, GroupEffects)
    slope = None if term.design.names[column] == "Intercept" else term.design.names[column]
    units, shown, taken, top = _units(problem, term, slope is not None)
    what = f"the slope of '{slope}'" if slope else "the average"
    what += f" of {term.prefix[:-1]!r}" * bool(term.prefix)
    label = f"Spread of {what} from one '{term.grouping.name}' to another, {units}"

    def build(spread: float, worth: float) -> Gamma:
        return Gamma(2 * worth, 2 * worth / taken(spread))

    def read(prior: Gamma) -> Pair:
        return shown(prior.shape / prior.rate), prior.shape / 2

    mean = weak.shape / weak.rate
    dials = (
        Dial(
            literal(label),
            shown(mean / 300),
            shown(3 * mean),
            True,
            (1e-30, top),
        ),
        Dial("Worth this many groups", 0.5, max(100, 10 * term.blocks), True, (0.05, 1e9)),
    )
    key = f"{problem.model.family}.{name}"
    return Elicitation(
        name, key, dials, read(weak), build, read, leading=slope is None and not term.channel
    )


def _units(
    problem: Problem, term: GroupEffects, slope: bool
) -> tuple[str, Convert, Convert, float]:
    """Their name, the way from a standard deviation to them and back, and their upper limit.

    Under a link, it is how far a group one standard deviation up lies above the middle one.
    """
    link, outcome = problem.regression.family.link, problem.model.formula.outcome
    if problem.regression.family.predictors[term.channel].side == "spread":
        return "on the log scale", float, float, 1e30
    if link is IDENTITY:
        return f"in '{outcome}'", float, float, 1e30
    if slope or term.channel:
        return (
            ("in log odds" if link is LOGIT or term.channel else "on the log scale"),
            float,
            float,
            1e30,
        )
    if link is LOGIT:
        return (
            "in percentage points about 50%",
            lambda sd: 100 * float(special.expit(sd)) - 50,
            lambda points: float(special.logit(0.5 + points / 100)),
            50 - 1e-9,
        )
    typical = math.exp(problem.centre_and_spread[0])
    per = "" if problem.model.size is None else f" per '{problem.model.size}'"
    return (
        f"in '{outcome}'{per} above a typical {typical:.3g}",
        lambda sd: typical * math.expm1(min(sd, 60)),
        lambda gap: math.log1p(gap / typical),
        1e30,
    )
