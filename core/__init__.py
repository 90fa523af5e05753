"""Bayesian prediction and missing data. Start with `read_table` and `fit`."""

from . import checks
from .analysis import Analysis, Subset, Window
from .choice.suggest import suggest
from .errors import InputError, SamplingError
from .examples import example
from .exports.forecasts import forecast_each
from .exports.saved import Saved, open_analysis
from .fitting import fit
from .imputation import impute
from .models.joint.settings import Bounds, NotAtRandom
from .models.model import Candidates
from .models.where import Where
from .pooling import pool
from .posterior import Posterior
from .predictive import Predictive
from .priors import (
    Beta,
    Gamma,
    InverseChiSquared,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    Reference,
)
from .tables import Table, as_table, read_table

__all__ = [
    "Analysis",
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
    "Saved",
    "Subset",
    "Table",
    "Where",
    "Window",
    "as_table",
    "checks",
    "example",
    "fit",
    "forecast_each",
    "impute",
    "open_analysis",
    "pool",
    "read_table",
    "suggest",
]
