"""The family that suits an incomplete column, where none is stated."""

import math
from collections.abc import Mapping

import numpy as np

from ...arrays import Array
from ...families import Exponential, Family, Gaussian, LogGaussian
from ...families.beta import BetaFamily
from ...families.categorical import Categorical
from ...families.cube_root import CubeRootGaussian
from ...families.gamma import GammaFamily
from ...families.hurdle import HurdleGamma
from ...families.negative_binomial import NegativeBinomial
from ...families.poisson import Poisson
from .pilots import Pilot, pilots

NARROW = 2.0  # whole numbers with a smaller spread are weighed one by one, not rounded
STEADY = 0.98  # the share of its spread that earlier columns leave
LEAST_ZEROS, LARGE = 0.05, 20  # whole amounts as large as this are no counts
PILOT_OF: dict[type[Family], str] = {
    LogGaussian: "log",
    CubeRootGaussian: "root",
    GammaFamily: "gamma",
    HurdleGamma: "zeros",
}
Choice = tuple[type[Family], str]


def best_family(
    seen: Array,
    found: Mapping[str, Pilot],
    whole: bool,
    logged: bool,
    limited: bool,
    unsigned: bool,
) -> Choice:
    """The normal, unless another family clearly fits the seen values better."""
    distinct, counts = np.unique(seen, return_counts=True)
    if not limited and len(distinct) == 1 and len(seen) > 2:
        return Categorical, "it holds one value only"
    stepwise = whole and len(distinct) > 2 and np.ptp(distinct) == len(distinct) - 1
    few = len(distinct) <= 7 and counts.min() >= 3 and not stepwise
    if not limited and len(distinct) > 1 and (few or set(distinct.tolist()) == {0, 1}):
        return Categorical, f"it takes only {len(distinct)} values"
    clearly = 0.02 + 3 / len(seen)  # in log likelihood, for one row
    best: Choice = Gaussian, "no other family clearly fits its values better"
    if "log" in found and unsigned:
        plain = found.get("raw", found["plain"]).score
        gain, milder = found["log"].score - plain, found["root"].score - plain
        if logged and gain > -clearly:
            return LogGaussian, "the formula takes its log"
        if gain > (-clearly if limited else clearly):
            best = LogGaussian, "it is positive and skewed"
        # Even a mild skew, taken for none or for a log-normal's, bends the column's slope.
        if (
            not limited
            and milder > max(gain, 3 / len(seen))
            and (not whole or seen.std() >= NARROW)
        ):
            best = CubeRootGaussian, "it is positive and skewed, much as a gamma is"
            # A gamma's spread grows with its mean. That matters only if the mean moves.
            moves = (found["root"].noise or 1) < STEADY
            if moves and found["gamma"].score > found["root"].score - 1 / len(seen):
                best = GammaFamily, "it is positive and skewed, and spreads more where it is larger"
    if limited or len(distinct) < 2:
        return best
    heaped = unsigned and distinct[0] == 0 and counts[0] >= max(4, LEAST_ZEROS * len(seen))
    if heaped and len(distinct) > 4 and (not whole or np.median(seen[seen > 0]) >= LARGE):
        return HurdleGamma, "it is zero in many rows, and an amount in the rest"
    return _best_rival(best, seen, found, whole, unsigned, clearly)


def _best_rival(
    best: Choice,
    seen: Array,
    found: Mapping[str, Pilot],
    whole: bool,
    unsigned: bool,
    clearly: float,
) -> Choice:
    """Counts, shares and a few whole numbers, judged on the column's own values."""
    (distinct, counts), mean, variance = (
        np.unique(seen, return_counts=True),
        seen.mean(),
        seen.var(),
    )
    to_beat: float = -0.5 * np.log(2 * np.pi * np.e * (variance + whole / 12))
    if best[0] is not Gaussian:
        to_beat = max(to_beat, pilots(seen, (), False)[PILOT_OF[best[0]]].score)
    rivals: list[tuple[Family, int, str]] = []
    if unsigned and whole:
        rivals.append((Poisson(np.log(mean)), 0, "its values look like counts"))
        if variance > mean:
            spread = NegativeBinomial(np.log(mean), (variance - mean) / mean**2)
            rivals.append((spread, 1, "its values look like widely spread counts"))
    elif unsigned and distinct[0] == 0:
        rivals.append((Exponential(np.log(mean)), 0, "it is skewed, and reaches zero"))
    elif unsigned and distinct[-1] < 1:
        precision = mean * (1 - mean) / variance - 1
        rivals.append((BetaFamily(np.log(mean / (1 - mean)), precision), 0, "it is a share"))
    # A log link runs wild on a column that follows others in a straight line.
    straightness = -math.log(min(found.get("raw", found["plain"]).noise or 1, 1)) * len(seen) / 2
    scores = [
        (float(counts @ f.logpdf(distinct)) - straightness * (f.name != "beta"), type(f), k, why)
        for f, k, why in rivals
    ]
    if whole and len(distinct) <= 12 and counts.min() >= 2:
        listed = float(counts @ np.log(counts / len(seen)))
        scores.append((listed, Categorical, len(distinct), f"it takes only {len(distinct)} values"))
    to_beat = (to_beat + clearly) * len(seen)
    for score, family, extras, why in scores:
        if (penalised := score - extras * math.log(len(seen)) / 2) > to_beat:
            to_beat, best = penalised, (family, why)
    return best
