"""Bayesian prediction and missing data. Start with `read_table` and `fit`."""

from .errors import InputError, SamplingError
from .fitting import fit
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
from .posterior import Posterior
from .predictive import Predictive
from .tables import Table, read_table

__all__ = [
    "Beta",
    "Candidates",
    "Gamma",
    "InputError",
    "InverseChiSquared",
    "LogNormal",
    "Normal",
    "NormalInverseChiSquared",
    "Posterior",
    "Predictive",
    "Reference",
    "SamplingError",
    "Table",
    "fit",
    "read_table",
]
