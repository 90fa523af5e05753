"""How two described cases differ."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..predictive import Predictive, Sample
from .new_rows import Prediction


@dataclass(frozen=True)
class Comparison:
    """The first case against the second."""

    difference: Predictive  # of two new values, one of each case
    typical_difference: Predictive  # of their means or, for skewed times and amounts, medians
    typical_ratio: Predictive

    @property
    def chance_larger(self) -> float:
        """That a new value of the first case exceeds one of the second."""
        return float(self.difference.sf(0)[0])

    @property
    def chance_typically_larger(self) -> float:
        return float(self.typical_difference.sf(0)[0])


def compare(prediction: Prediction) -> Comparison:
    if (rows := len(prediction.cases.size)) != 2:
        raise InputError(f"A comparison takes two rows, one for each case, not {rows}.")
    difference = prediction.values().difference()
    with np.errstate(all="ignore"):
        given = prediction.given(len(prediction.distribution.theta), np.random.default_rng(0))
        first, second = np.hsplit(given(np.arange(2)).typical(), 2)
        gap, ratio = Sample(first - second), Sample(first / second)
    gaps, ratios = Predictive.of(gap), Predictive.of(ratio)
    if prediction.predictors.lacks_mean(prediction.cases).any():
        gaps, ratios = (replace(p, known_mean=lambda: np.full(1, np.nan)) for p in (gaps, ratios))
    return Comparison(difference, gaps, ratios)
