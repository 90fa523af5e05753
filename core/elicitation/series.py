"""How fast a series may change, in the user's words."""

import math

from ..families import LogGaussian
from ..inference.series.priors import weak_walk
from ..inference.series.scales import LEVEL_SHARE, TREND_CHANGE, default_priors
from ..inference.series.state_space import StateSpace
from ..models.problem import Problem
from ..priors import Beta, InverseChiSquared, LogNormal, Normal
from .elicitation import ANY, Dial, Elicitation, Pair


def series_elicitations(problem: Problem) -> list[Elicitation]:
    assert problem.series
    if problem.series.walk:
        return _of_walk(problem)
    weak = default_priors(problem.series.clock)

    def share(beta: Beta) -> Pair:
        return 100 * beta.a / (beta.a + beta.b), beta.a + beta.b

    def change(prior: LogNormal) -> Pair:
        return 100 * prior.median, math.exp(prior.log_sd)

    lasting, wandering = weak[LEVEL_SHARE], weak[TREND_CHANGE]
    assert isinstance(lasting, Beta) and isinstance(wandering, LogNormal)
    return [
        Elicitation(
            LEVEL_SHARE,
            LEVEL_SHARE,
            (
                Dial("Level: share of a surprise that lasts (%)", 1, 99, limits=(0.01, 99.99)),
                Dial("Worth this many surprises", 0.5, 1000, log=True, limits=(0.1, 1e6)),
            ),
            share(lasting),
            lambda percent, worth: Beta(worth * percent / 100, worth * (1 - percent / 100)),
            share,
        ),
        Elicitation(
            TREND_CHANGE,
            TREND_CHANGE,
            (
                Dial("Trend: how far it strays (% of a surprise)", 0.1, 300, True, (1e-4, 1e4)),
                Dial("Give or take a factor of", 1.1, 10, log=True, limits=(1.001, 100)),
            ),
            change(wandering),
            lambda percent, factor: LogNormal(percent / 100, math.log(factor)),
            change,
        ),
    ]


def _of_walk(problem: Problem) -> list[Elicitation]:
    """On the log scale, a hundredth is called one per cent."""
    logged, weak = problem.regression.family is LogGaussian, weak_walk(StateSpace(problem, {}))
    noise = weak["sigma"]
    assert isinstance(noise, InverseChiSquared)
    per, unit = (100, " (%)") if logged else (1, "")
    step = per * noise.scale
    return [
        Elicitation(
            "drift",
            f"drift.{problem.model.family}",
            (
                Dial(f"Growth you expect in a {{row}}{unit}", -step, step, limits=ANY),
                Dial(f"Give or take{unit}", step / 100, 10 * step, log=True),
            ),
            (0, step),
            lambda mean, sd: Normal(mean / per, sd / per),
            lambda normal: (per * normal.mean, per * normal.sd),
        ),
        Elicitation(
            "sigma",
            f"swing.{problem.model.family}",
            (
                Dial(f"Swing from {{row}} to {{row}}{unit}", step / 10, 10 * step, log=True),
                Dial("Worth this many {rows} of data", 0.1, 1000, log=True),
            ),
            (step, 1),
            lambda swing, worth: InverseChiSquared(swing / per, worth),
            lambda prior: (per * prior.scale, prior.df),
        ),
    ]
