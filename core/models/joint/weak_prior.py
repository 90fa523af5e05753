"""The weak, proper prior of an incomplete column's regression, and where its sampler starts."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array
from ...families.family import SIGMA
from ...priors import LogNormal, ScalarPrior
from ..joint_prior import JointPrior
from .column import ImputedColumn, centre_and_spread

WEAK_SD = 2.5
Start = tuple[JointPrior, Array, float]  # and θ, and a change in the linear predictor that matters


def slope_sd(slopes: int, rows: int) -> float:
    """Where rows are scarce, the slopes together may explain only about the whole spread."""
    return WEAK_SD if rows >= 10 * (slopes + 1) else 1.5 / max(slopes, 1) ** 0.5


def about(
    middles: Array, slopes: Array, extras: Sequence[ScalarPrior] = (), unit: float = 1.0
) -> Start:
    """`middles` has an intercept for each linear predictor, and `slopes` an sd for each slope."""
    sds = unit * np.tile([2 * WEAK_SD, *slopes], len(middles))
    means = np.outer(middles, np.eye(len(slopes) + 1)[0]).ravel()
    root = np.eye(len(sds), len(sds) + len(extras)) / sds[:, None]
    scalars = tuple((j, 1, prior) for j, prior in enumerate(extras, len(sds)))
    start = np.concatenate([means, *(prior.quantile(np.array([0.5])) for prior in extras)])
    return JointPrior(root, means / sds, scalars), start, unit


def weak_prior(column: ImputedColumn, slopes: Array) -> Start:
    """Centred on the column's own values."""
    family, known = column.family, column.rough[~np.isnan(column.rough)]
    middles = np.zeros(len(family.predictors))
    middles[0] = family.rough_eta(known.mean(keepdims=True), 1)[0]
    noise = centre_and_spread(family.rough_eta(known, 1))[1] if SIGMA in family.extras else 1.0
    extras = [extra.prior or LogNormal(noise, 2) for extra in family.extras]
    return about(middles, slopes, extras, noise)
