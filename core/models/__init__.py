"""Formulas, design matrices, families and priors: what a model is, before it is fitted."""

from .censoring import Status, is_duration, read_status, status_columns
from .defaults import reference_obstacle, resolve_prior
from .formula import (
    INTERCEPT,
    MOST_GROUPINGS,
    Factor,
    Formula,
    Grouping,
    Interaction,
    Series,
    columns_of,
    main_effects,
)
from .joint.column_choice import COLUMN_FAMILIES
from .model import Model, Suggestion
from .problem import Problem, prepare
from .terms.series import SERIES_FAMILIES
from .variables import as_dates, level_name, levels_of
from .where import filtered

__all__ = [
    "COLUMN_FAMILIES",
    "INTERCEPT",
    "MOST_GROUPINGS",
    "SERIES_FAMILIES",
    "Factor",
    "Formula",
    "Grouping",
    "Interaction",
    "Model",
    "Problem",
    "Series",
    "Status",
    "Suggestion",
    "as_dates",
    "columns_of",
    "filtered",
    "is_duration",
    "level_name",
    "levels_of",
    "main_effects",
    "prepare",
    "read_status",
    "reference_obstacle",
    "resolve_prior",
    "status_columns",
]
