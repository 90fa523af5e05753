"""Whether a prediction can be trusted. Each check returns a verdict and what to draw."""

# The manual shows these three steps of `suggest` beside the checks.
from ..choice.columns import ColumnSuggestion, suggest_columns
from ..choice.logs import suggest_logs
from ..choice.suggest import FamilySuggestion, suggest_family
from .candidate_families import as_family
from .elicit import prior_from_range
from .imputations import ImputationTest, check_imputations
from .misfit import Misfit, quick_misfit
from .prior_checks import Conflict, Sensitivity, prior_conflict, prior_sensitivity
from .residuals import (
    ResidualPattern,
    ResidualPatterns,
    group_dependence,
    residual_patterns,
    time_dependence,
)
from .simulation.coverage import (
    Coverage,
    CoverageCurve,
    coverage,
    coverage_by_size,
    true_parameters,
)
from .simulation.experiments import is_quick
from .simulation.ppc import Resemblance, resemblance
from .simulation.shape import Shape, shape_tests
from .survival import kaplan_meier
from .validation.backtesting import Backtest, backtest
from .validation.loo import HeldOut, leave_one_out
from .validation.ranking import Ranking, compare_families, compare_models, overlay
from .validation.series_backtest import SeriesBacktest, backtest_series

__all__ = [
    "Backtest",
    "ColumnSuggestion",
    "Conflict",
    "Coverage",
    "CoverageCurve",
    "FamilySuggestion",
    "HeldOut",
    "ImputationTest",
    "Misfit",
    "Ranking",
    "Resemblance",
    "ResidualPattern",
    "ResidualPatterns",
    "Sensitivity",
    "SeriesBacktest",
    "Shape",
    "as_family",
    "backtest",
    "backtest_series",
    "check_imputations",
    "compare_families",
    "compare_models",
    "coverage",
    "coverage_by_size",
    "group_dependence",
    "is_quick",
    "kaplan_meier",
    "leave_one_out",
    "overlay",
    "prior_conflict",
    "prior_from_range",
    "prior_sensitivity",
    "quick_misfit",
    "resemblance",
    "residual_patterns",
    "shape_tests",
    "suggest_columns",
    "suggest_family",
    "suggest_logs",
    "time_dependence",
    "true_parameters",
]
