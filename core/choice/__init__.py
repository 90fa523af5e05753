"""What `suggest` does: which family, columns, groups and terms suit a table."""

from ..models.names import names_a_time
from .choose import Stated, choose, crossed
from .columns import objections, predictors_for
from .family import suitable
from .kinds import find_trials
from .time import is_calendar, is_clock

__all__ = [
    "Stated",
    "choose",
    "crossed",
    "find_trials",
    "is_calendar",
    "is_clock",
    "names_a_time",
    "objections",
    "predictors_for",
    "suitable",
]
