"""What `suggest` does: which family, columns, groups and terms suit a table."""

from .choose import Stated, choose, crossed
from .columns import predictors_for
from .family import suitable
from .kinds import find_trials

__all__ = ["Stated", "choose", "crossed", "find_trials", "predictors_for", "suitable"]
