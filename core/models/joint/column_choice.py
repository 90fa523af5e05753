"""Chooses a family and bounds for each column that may have to be imputed."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...errors import InputError, quoted
from ...families import FAMILIES, Family, Gaussian
from ...families.categorical import Categorical
from ...families.cube_root import CubeRootGaussian
from ...families.gamma import GammaFamily
from ...tables import Table
from ..formula import Factor
from ..model import ImputationSettings
from ..variables import encode
from .bounds import domain, evident_bounds, known_values, overruled
from .column import NORMAL, ImputedColumn, rough_values
from .family_choice import NARROW, PILOT_OF, best_family
from .pilots import Pilot, pilots

COLUMN_FAMILIES: dict[str, type[Family]] = {
    name: family
    for name, family in FAMILIES.items()
    if family.sized_by != "trials" and name != "ordinal"
} | {CubeRootGaussian.name: CubeRootGaussian}
MOST_LEVELS = 30
CLEARLY_NONE = 7  # so many values expected past the largest, and none seen, show a ceiling


def choose_column(
    table: Table,
    name: str,
    labels: tuple[Hashable, ...] | None,
    settings: ImputationSettings,
    earlier: Sequence[ImputedColumn] | None,
    factors: Iterable[Factor] = (),
) -> ImputedColumn:
    """`earlier` are the columns that it is regressed on; `factors`, its uses in the formula.

    Without `earlier` no family is looked for, and the column is normal unless one is stated.
    """
    stated = _stated_family(name, settings)
    mine = [bounds for bounds in settings.bounds if bounds.column == name]
    if table.column(name).isna().all():
        raise InputError(f"Column '{name}' has no values. Leave it out of the model.")
    if labels is not None:
        if stated not in (None, Categorical) or mine:
            raise InputError(f"'{name}' holds categories, so it takes no other family or bounds.")
        endless, codes = np.full(len(table), np.inf), np.arange(len(labels), dtype=float)
        values, reason = encode(table, name, {name: labels}), "its values are labels"
        return ImputedColumn(
            name, Categorical, values, -endless, endless, labels, codes, reason=reason
        )
    values, (lower, upper) = table.numbers(name), table.limits(name)
    seen = values[~np.isnan(values)]
    known, one_sided = known_values(lower, upper), np.isinf(lower) != np.isinf(upper)
    # Detection limits, as against the user's bounds, mark a measurement and exclude the limit.
    detected = one_sided.sum() > sum(bounds.row is not None for bounds in mine)
    whole = dict(settings.whole).get(name, bool((known % 1 == 0).all() and not detected))
    if whole and detected:
        lower, upper = lower + 1e-6 * one_sided, upper - 1e-6 * one_sided
    factors = [factor for factor in factors if factor.column == name]
    unsigned = bool(known.min() >= 0)
    rough, holed = rough_values(values, lower, upper, unsigned), len(seen) < len(values)
    found = {} if earlier is None else pilots(rough, earlier, curving=holed and not stated)
    if stated:
        _check_stated(table, name, stated, values, upper)
        family, reason = stated, "as stated"
    elif earlier is None:
        family, reason = Gaussian, ""
    else:
        logged = any(factor.transforms[:1] == ("log",) for factor in factors)
        family, reason = best_family(seen, found, whole, logged, len(known) > len(seen), unsigned)
    free = stated or table.frame[name].dtype.kind == "M"
    bounds = (-np.inf, np.inf) if free else evident_bounds(name, lower, upper, family)
    kind = PILOT_OF.get(family, "raw" if "raw" in found and family is Gaussian else "plain")
    pilot, top = found.get(kind, Pilot(0, None)), family.support.upper
    if (
        not free
        and len(known) == len(seen)
        and family in (*NORMAL, GammaFamily)
        and pilot.overshoots > CLEARLY_NONE
    ):
        top = float(seen.max() + (seen.max() - np.quantile(seen, 0.98)))
    bounds = bounds[0], min(bounds[1], top)
    for given in mine:
        bounds = overruled(bounds, given.limits) if given.row is None else bounds
    column = ImputedColumn(
        name,
        family,
        values,
        lower,
        upper,
        bounds=bounds,
        domain=domain(family, factors),
        whole=whole or (family.support.discrete and family is not Categorical),
        reason=reason,
        noise=pilot.noise,
        raw_parents=kind == "raw",
        bends=pilot.bends,
    )
    column = replace(column, options=_options(column, seen))
    if (empty := column.unseen & ~column.possible(lower, upper)).any():
        table.refuse(name, empty, "no value that the column can take fits the limits. Widen them")
    return column


def _options(column: ImputedColumn, seen: Array) -> Array | None:
    if column.family is Categorical:
        return np.unique(seen)
    if not column.whole or not 0 < seen.std() < NARROW:
        return None
    known, margin = known_values(column.lower, column.upper), 2 + 4 * seen.std()
    low, high = column.limits(known.min() - margin, known.max() + margin)
    return np.arange(float(low), float(high) + 1) if 0 <= high - low < 2 * MOST_LEVELS else None


def _stated_family(name: str, settings: ImputationSettings) -> type[Family] | None:
    stated = dict(settings.families).get(name)
    if stated is not None and stated not in list(COLUMN_FAMILIES):
        raise InputError(
            f"Column '{name}' cannot have the family '{stated}'. Choose from "
            f"{quoted(COLUMN_FAMILIES, 20)}; 'categorical' serves yes/no columns too."
        )
    return None if stated is None else COLUMN_FAMILIES[stated]


def _check_stated(
    table: Table, name: str, family: type[Family], values: Array, upper: Array
) -> None:
    if family is Categorical:
        if (count := len(np.unique(values[~np.isnan(values)]))) > MOST_LEVELS:
            raise InputError(
                f"'{name}' has {count:,} different values, too many for categories. "
                "Choose another family."
            )
        return
    wrong = family.support.discrete & (values % 1 > 0)
    if family.support.positive:
        wrong |= upper <= 0 if family.support.open else upper < 0
    if family.support.upper < np.inf:
        wrong |= (values == 0) | (values >= family.support.upper)
    if wrong.any():
        reason = f"the {family.name} family cannot give {upper[wrong][0]:g}"
        table.refuse(name, wrong, f"{reason}. Correct it, or choose another family")
