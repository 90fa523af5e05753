"""Completed copies of a table, for analyses made elsewhere."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError, quoted
from .filling.copies import Imputed, check_count, drawn_name
from .filling.filling import Filling
from .filling.structure.skips import Skip
from .filling.usable import fillable_columns
from .models.joint.settings import Bounds, NotAtRandom, as_not_at_random
from .models.model import ImputationSettings
from .tables import Table, as_table

__all__ = ["Filling", "Imputed", "Skip", "fillable_columns", "impute", "long_form"]


def impute(
    data: Table | pd.DataFrame,
    m: int = 20,
    *,
    columns: Iterable[str] | None = None,
    fill: Iterable[str] | None = None,
    applies: Mapping[str, bool] | None = None,
    families: Mapping[str, str] | None = None,
    bounds: Mapping[Hashable, tuple[float | None, float | None]] | Iterable[Bounds] = (),
    whole: Iterable[str] | Mapping[str, bool] = (),
    not_at_random: tuple[str, float] | NotAtRandom | None = None,
    seed: int = 0,
) -> Imputed:
    """`m` completed tables. It learns from `columns`, or all that suit, and fills those in `fill`.

    `applies` says, of a column that is blank for one kind of row, whether it applies to them.
    """
    check_count(m)
    stated: dict[str, Any] = {"families": families, "bounds": bounds, "whole": whole}
    settings = ImputationSettings(**stated, not_at_random=as_not_at_random(not_at_random))
    table = as_table(data)
    filling = Filling.learn(table, columns, fill, settings, applies, seed)
    # Text that was read as numbers stays text, unless it is imputed.
    given = data if isinstance(data, pd.DataFrame) else table.frame
    tables = filling.tables(m, given.set_axis(table.frame.columns, axis=1))
    unused = [name for name in table.frame if name not in filling.plan.filled]
    left = [name for name in unused if tables[0][name].isna().any()]
    if left and columns is None and fill is None:
        warnings.warn(
            f"Blanks remain in {quoted(left)}. The result's `notes` say why.", stacklevel=2
        )
    for message in [*filling.unanswered, *tables.doubts.values()]:
        warnings.warn(message, stacklevel=2)
    tables[:] = [one.set_axis(given.columns, axis=1) for one in tables]
    return tables


def long_form(original: pd.DataFrame, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The incomplete table and then each completed one, as R's `mice::as.mids` reads them."""
    if taken := [name for name in (".imp", ".id") if name in original.columns]:
        raise InputError(f"The long form needs the name {quoted(taken)}. Rename that column.")
    parts = [original, *tables]
    for name in (name for name in original if drawn_name(original, name) in parts[-1]):
        drawn = drawn_name(original, name)
        seen = np.all([table[drawn] == original[name] for table in parts[1:]], axis=0)
        parts[0] = original.assign(**{drawn: original[name].where(seen)})[parts[-1].columns]
    stacked = pd.concat(parts, ignore_index=True)
    stacked.insert(0, ".id", np.tile(np.arange(1, len(original) + 1), len(parts)))
    stacked.insert(0, ".imp", np.repeat(np.arange(len(parts)), len(original)))
    return stacked
