"""Bayesian prediction and missing data. Start with `read_table` and `fit`."""

from . import checks
from .analysis import Analysis, Subset, Window
from .arrays import Array
from .choice.suggest import suggest
from .errors import InputError, SamplingError, listed, quoted
from .examples import CREDITS, example
from .exports.forecasts import forecast_each
from .exports.saved import Saved, open_analysis
from .fitting import fit, solve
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
    ParameterPrior,
    Prior,
    Reference,
)
from .reweighting import Reweighting
from .series import SeriesPosterior
from .tables import Table, as_table, read_table

__all__ = [
    "CREDITS",
    "Analysis",
    "Array",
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
    "ParameterPrior",
    "Posterior",
    "Predictive",
    "Prior",
    "Reference",
    "Reweighting",
    "SamplingError",
    "Saved",
    "SeriesPosterior",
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
    "listed",
    "open_analysis",
    "pool",
    "quoted",
    "read_table",
    "solve",
    "suggest",
]
