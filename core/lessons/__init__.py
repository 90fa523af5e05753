"""What particular questions need of a posterior, beyond `predict`."""

from .cases import (
    along,
    has_plug_in,
    seen_range,
    true_coverage_of_plug_in,
    typical_value,
    unlike_the_data,
)
from .importance import importance
from .line import Line, densities_by_draw, hidden_cell, is_in_order
from .misfit import weighed_misfit
from .observed import Observed
from .pooling import Lines
from .presence import simulate_islands

__all__ = [
    "Line",
    "Lines",
    "Observed",
    "along",
    "densities_by_draw",
    "has_plug_in",
    "hidden_cell",
    "importance",
    "is_in_order",
    "seen_range",
    "simulate_islands",
    "true_coverage_of_plug_in",
    "typical_value",
    "unlike_the_data",
    "weighed_misfit",
]
