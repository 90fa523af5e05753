"""The priors on how much a curve bends, and on a spread that has terms of its own."""

import math

from ..families.family import IDENTITY, LOGIT
from ..models.problem import Problem
from ..models.regression import Curve
from ..priors import LogNormal, Normal
from .elicitation import Dial, Elicitation, Pair, literal

DOUBT = Dial("Give or take, on the log scale", 0.01, 3, log=True, limits=(1e-6, 5))


def bend_elicitation(problem: Problem, curve: Curve, weak: LogNormal) -> Elicitation:
    regression = problem.regression
    family, name = regression.family, regression.names[curve.scale]
    predictor, column = (
        family.predictors[curve.channel],
        next(f for f in curve.term if f.smooth).column,
    )
    if predictor.side == "presence" or (predictor.side == "terms" and family.link is LOGIT):
        units = "in log odds"
    elif predictor.side == "terms" and family.link is IDENTITY:
        units = f"in '{problem.model.formula.outcome}'"
    else:
        units = "on the log scale"
    whose = f" of {predictor.prefix[:-1]!r}" * bool(predictor.prefix)
    which = "each level's curve" if len(curve.term) > 1 else "the curve"
    label = literal(f"How far {which}{whose} along '{column}' bends from a line, {units}")
    return Elicitation(
        name,
        f"{family.name}.{name}",
        (Dial(label, weak.median / 1000, weak.median * 300, log=True), DOUBT),
        (weak.median, weak.log_sd),
        LogNormal,
        lambda prior: (prior.median, prior.log_sd),
        leading=curve == regression.curves[0],
    )


def usual_spread_elicitation(problem: Problem, name: str, weak: Normal) -> Elicitation:
    def read(normal: Normal) -> Pair:
        return math.exp(normal.mean), normal.sd

    guess = read(weak)[0]
    label = f"Your guess at the {name.partition(':')[0]}, for an average {{row}}"
    return Elicitation(
        name,
        f"{problem.model.family}.{name}",
        (Dial(label, guess / 1000, guess * 100, log=True), DOUBT),
        read(weak),
        lambda guess, doubt: Normal(math.log(guess), doubt, centred=True),
        read,
        leading=False,
    )
