"""Rubin's rules: one answer from the same analysis of several completed tables."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy import special

from .arrays import Numbers
from .errors import InputError, check_level


@dataclass(frozen=True)
class Pooled:
    """Each field is a number or, where several quantities were pooled, an array."""

    estimate: Numbers
    variance: Numbers  # in all
    within: Numbers  # the average variance in a completed table
    between: Numbers  # the variance of the estimates
    df: Numbers
    missing_information: Numbers  # as a fraction
    lower: Numbers
    upper: Numbers

    @property
    def se(self) -> Numbers:
        return np.sqrt(self.variance)


def pool(
    estimates: Numbers, variances: Numbers, df: float | None = None, level: float = 0.95
) -> Pooled:
    """The first axis runs over the tables. `df` is what the analysis has with no cell missing.

    The degrees of freedom are Barnard and Rubin's (1999), and Rubin's own if `df` is left out.
    """
    estimates, variances = _checked(estimates, variances)
    if df is not None and not (isinstance(df, Real) and float(df) > 0):
        raise InputError(f"df must be a number above zero, not {df!r}.")
    check_level(level)
    count, estimate = len(estimates), estimates.mean(axis=0)
    within, between = variances.mean(axis=0), estimates.var(axis=0, ddof=1)
    variance = within + (1 + 1 / count) * between
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(variance > 0, 1 - within / variance, 0)
        scarcity = share**2 / (count - 1)
        if df is not None and np.isfinite(df):
            scarcity = scarcity + (df + 3) / ((df + 1) * df * (1 - share))
        freedom = 1 / scarcity
        reach = np.where(freedom > 0, special.stdtrit(freedom, (1 + level) / 2), np.inf)
    reach, missing = reach * np.sqrt(variance), share + (1 - share) * 2 / (freedom + 3)
    parts = (
        estimate,
        variance,
        within,
        between,
        freedom,
        missing,
        estimate - reach,
        estimate + reach,
    )
    return Pooled(*(part if np.ndim(part) else float(part) for part in parts))


def _checked(estimates: Numbers, variances: Numbers) -> tuple[Numbers, Numbers]:
    try:
        estimates, variances = np.asarray(estimates, float), np.asarray(variances, float)
    except (TypeError, ValueError):
        raise InputError("Give estimates and variances as numbers, one for each table.") from None
    if estimates.shape != variances.shape:
        raise InputError(
            f"The estimates have the shape {estimates.shape} and the variances "
            f"{variances.shape}. Give one variance for each estimate."
        )
    if not estimates.ndim or len(estimates) < 2:
        raise InputError("Pooling needs the results of at least two completed tables.")
    if (wrong := ~(np.isfinite(estimates + variances) & (variances >= 0))).any():
        raise InputError(
            f"The result of table {np.argwhere(wrong)[0, 0] + 1} is blank or infinite, or its "
            "variance is below zero. Give the squares of the standard errors."
        )
    return estimates, variances
