"""Small whole numbers that stand for categories, such as four diets coded 1 to 4."""

from collections.abc import Collection
from dataclasses import replace

from ..models import names
from ..models.formula import Factor
from ..models.model import Model
from ..tables import Table
from .groups import MOST_CATEGORIES, constant_within
from .logs import with_factors
from .screening import indicators
from .shape import FEWEST_VALUES_FOR_A_CURVE, Shape

FEWEST_ROWS_A_CODE, BY_CHANCE, WORTH = 3, 0.01, 0.004


def _codes(table: Table, name: str) -> list[float]:
    column = table.frame[name].dropna()
    if column.dtype.kind not in "iuf" or name in table.bounds or (column % 1 != 0).any():
        return []
    codes = sorted(column.unique().tolist())
    few = 2 < len(codes) <= min(MOST_CATEGORIES, len(column) / FEWEST_ROWS_A_CODE)
    return codes if few else []


def named_as_codes(table: Table, name: str) -> bool:
    """Such as "diet" and "region_code", but not "diet_weeks" or "years_in_region"."""
    words = names.words(name)
    measures = names.hints(name, names.COUNT) or names.names_a_time(name)
    return bool(words and words[-1] in names.CATEGORY and not measures and _codes(table, name))


def acts_as_codes(shape: Shape, name: str) -> bool:
    """It runs 1, 2, 3 with too few values for a curve, and its effects lie on no line."""
    codes = _codes(shape.table, name)
    if not 0 < len(codes) < FEWEST_VALUES_FOR_A_CURVE or codes != [*range(1, len(codes) + 1)]:
        return False
    if names.hints(name, names.COUNT) or names.names_a_time(name):
        return False
    values, residuals = shape.table.numbers(name), shape.residuals
    if shape.groups is not None and constant_within(values, shape.groups):
        residuals = replace(residuals, groups=None)  # or the groups would take all that it does
    return residuals.along(indicators(values)).holds(BY_CHANCE, WORTH)


def as_categories(model: Model, coded: Collection[str]) -> Model:
    swaps = {Factor(name): Factor(name, categorical=True) for name in coded}
    return with_factors(model, swaps)
