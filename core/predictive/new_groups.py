"""A new group's effect, integrated out where that has a closed form."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..families import Family, Gaussian, LogGaussian
from ..models.regression import Regression, Rows


def one_row_at_a_time(regression: Regression, theta: Array, rows: Rows) -> Family:
    """As `Regression.given`. A normal effect on a normal outcome only widens it.

    Drawn instead, effects that are much larger than σ would leave the density in lumps.
    """
    parts = regression.given(theta, rows)
    if not isinstance(parts, Gaussian | LogGaussian):
        return parts
    for which, (term, own) in enumerate(zip(regression.terms, rows.terms, strict=True)):
        if term.channel == 0 and (new := own.index >= term.blocks).any():
            drawn = regression.contribution(which, theta, own, rows.seed)
            loads = own.matrix @ term.root(theta[:, regression.scale_spans[which]])
            sigma = np.sqrt(parts.sigma**2 + new * (loads**2).sum(axis=-1))
            parts = replace(parts, eta=parts.eta - new * drawn, sigma=sigma)
    return parts
