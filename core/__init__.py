"""Bayesian prediction and missing data. Start with `read_table` and `fit`."""

from .errors import InputError, SamplingError
from .fitting import fit
from .imputation import impute
from .models.knowledge import Bounds, NotAtRandom
from .models.model import Candidates
from .models.priors import (
    Beta,
    Gamma,
    InverseChiSquared,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    Reference,
)
from .pooling import pool
from .posterior import Posterior
from .predictive import Predictive
from .tables import Table, read_table

__all__ = [
    "Beta",
    "Bounds",
    "Candidates",
    "Gamma",
    "InputError",
    "InverseChiSquared",
    "LogNormal",
    "Normal",
    "NormalInverseChiSquared",
    "NotAtRandom",
    "Posterior",
    "Predictive",
    "Reference",
    "SamplingError",
    "Table",
    "fit",
    "impute",
    "pool",
    "read_table",
]
