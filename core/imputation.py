"""Completed copies of a table, for analyses made elsewhere."""

import re
import warnings
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Array
from .errors import InputError, check_seed, quoted
from .inference.augmentation import columns_alone
from .inference.samplers.gibbs import sample_tables
from .models.formula import Factor
from .models.joint.column import ImputedColumn
from .models.joint.column_choice import MOST_LEVELS
from .models.joint.joint_model import JointModel, check_mentioned, choose_columns, in_force
from .models.joint.settings import Bounds, NotAtRandom, as_names, as_not_at_random, within_bounds
from .models.model import ImputationSettings
from .models.outcome import event_codes
from .models.problem import Problem
from .models.variables import as_dates, find_levels
from .tables import Table, as_table

MOST_TABLES = 1000
IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|key|no|nr)($|[\W_]))|[a-z]I[Dd]$|^Unnamed: ")


class Imputed(list[pd.DataFrame]):
    """Completed tables. `notes` says how each column was treated."""

    def __init__(self, tables: Iterable[pd.DataFrame], notes: Iterable[str] = ()) -> None:
        super().__init__(tables)
        self.notes = tuple(notes)


def impute(
    data: Table | pd.DataFrame,
    m: int = 20,
    *,
    columns: Iterable[str] | None = None,
    families: Mapping[str, str] | None = None,
    bounds: Mapping[Hashable, tuple[float | None, float | None]] | Iterable[Bounds] = (),
    whole: Iterable[str] | Mapping[str, bool] = (),
    not_at_random: tuple[str, float] | NotAtRandom | None = None,
    seed: int = 0,
) -> Imputed:
    """`m` completed tables, from a joint model of `columns`, or of all that suit one."""
    check_count(m)
    stated: dict[str, Any] = {"families": families, "bounds": bounds, "whole": whole}
    settings = ImputationSettings(**stated, not_at_random=as_not_at_random(not_at_random))
    table = as_table(data)
    model, cells, notes = draw_cells(table, settings, columns, m, seed)
    # Text that was read as numbers stays text, unless it is imputed.
    given = data if isinstance(data, pd.DataFrame) else table.frame
    frame = given.set_axis(table.frame.columns, axis=1)
    for name in cells:
        frame[name] = table.frame[name]
    left = [name for name in frame if name not in cells and frame[name].isna().any()]
    if left and columns is None:
        message = f"Blanks remain in {quoted(left)}. The result's `notes` say why."
        warnings.warn(message, stacklevel=2)
    tables = completed(frame, model.columns, cells, m)
    return Imputed((t.set_axis(given.columns, axis=1) for t in tables), [*table.notes, *notes])


def draw_cells(
    table: Table, settings: ImputationSettings, columns: Iterable[str] | None, count: int, seed: int
) -> tuple[JointModel, dict[str, Array], list[str]]:
    """The joint model, `count` draws of each unseen cell by column, and what was left out."""
    check_seed(seed)
    if not len(table):
        raise InputError("The table has no rows. Add at least one.")
    offered = table.frame.columns if columns is None else as_names(columns)
    table.require_settled(() if columns is None else offered)
    reasons = {name: _unsuitable(table, name, columns is None) for name in offered}
    notes = [f"'{name}' is left as it is, since {why}." for name, why in reasons.items() if why]
    if notes and columns is not None:
        name = next(filter(reasons.get, reasons))
        raise InputError(f"'{name}' cannot be used, since {reasons[name]}. Leave it out.")
    if not (names := [name for name, why in reasons.items() if not why]):
        raise InputError(" ".join(["No column can be imputed, or inform an imputation.", *notes]))
    table.require_settled(names)
    check_mentioned(settings, names)
    table = within_bounds(table, (stated for stated in settings.bounds if stated.row is not None))
    rng, levels = np.random.default_rng(seed), find_levels(table, map(Factor, names))
    with np.errstate(all="ignore"):
        named = {column.name: column for column in choose_columns(table, names, levels, settings)}
        model = JointModel(named, not_at_random=in_force(settings.not_at_random, named))
        if not (filled := [name for name, column in named.items() if column.unseen.any()]):
            return model, {}, notes
        run = sample_tables(columns_alone(model, filled, filled, missingness=True), count, rng)
    chosen = run.spaced(count, rng)
    cells = {
        name: c.tidy(run.cells[name][chosen], c.lower[c.unseen], c.upper[c.unseen])
        for name, c in named.items()
        if name in filled
    }
    return model, cells, notes + run.notes


def _unsuitable(table: Table, name: str, guessing: bool) -> str:
    if guessing and name in table.strays and pd.notna(table.strays[name]).any():
        return "it holds words among its numbers"
    column = table.column(name).dropna()
    if not len(column):
        return "it has no values to learn from"
    if column.dtype.kind == "c" or isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
        return "it holds neither plain numbers nor categories"
    if table.is_numeric(name):
        named = guessing and IDENTIFIER.search(name) and column.dtype.kind not in "mM"
        numbered = named and column.is_unique and (column % 1 == 0).all()
        return "it looks like an identifier" if numbered else ""
    if column.dtype == object and not all(isinstance(cell, Hashable) for cell in column):
        return "it holds neither plain numbers nor categories"
    distinct = column.nunique()
    if guessing and (distinct > 2 * MOST_LEVELS or distinct > max(0.6 * len(column), 4)):
        return f"its {distinct:,} different values look like names or free text, not categories"
    return ""


def check_count(m: int) -> None:
    if not isinstance(m, Integral) or not 1 <= m <= MOST_TABLES:
        raise InputError(f"m must be a whole number from 1 to {MOST_TABLES:,}, not {m!r}.")


def completed(
    frame: pd.DataFrame,
    columns: Mapping[str, ImputedColumn],
    cells: Mapping[str, Array],
    count: int,
) -> list[pd.DataFrame]:
    """Only the columns with unseen cells are copied."""
    tables = [frame.copy(deep=False) for _ in range(count)]
    for name, draws in cells.items():
        column = columns[name]
        original = frame[name] if name in frame else pd.Series(column.values, frame.index)
        original, draws = _in_common(original, column, draws)
        for table, values in zip(tables, draws, strict=True):
            filled = original.array.copy()
            filled[column.positions] = values
            table[name] = pd.Series(filled, frame.index, original.dtype, copy=False)
    return tables


def _in_common(original: pd.Series, column: ImputedColumn, draws: Array) -> tuple[pd.Series, Any]:
    """The draws in the column's own type, which widens only if it cannot hold them."""
    dtype = original.dtype
    if column.labels is not None:
        labels = np.array(column.labels, dtype=object)
        if isinstance(dtype, pd.CategoricalDtype):
            original = original.cat.add_categories([v for v in labels if v not in dtype.categories])
        elif dtype.kind in "iuf":
            labels = labels.astype(float)
        elif dtype.kind == "b" and not all(isinstance(label, bool) for label in labels):
            labels = np.array([False, True], dtype=object)
        return original, labels[draws.astype(int)]
    if dtype.kind == "M":
        return original, [as_dates(row, original) for row in draws]
    if dtype.kind == "m":
        return original, [pd.to_timedelta(row, unit="D").round("s") for row in draws]
    if dtype.kind in "iu":
        room = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
        if ((draws % 1 == 0) & (room.min <= draws) & (draws <= room.max)).all():
            return original, draws.astype(room.dtype)
    if dtype.kind != "f":
        return pd.Series(column.values, original.index), draws
    return original, draws.astype(getattr(dtype, "numpy_dtype", dtype))


def cut_short(problem: Problem) -> Array:
    """The rows whose recorded outcome is only a limit, or is blank beside a status of "not yet"."""
    table, model = problem.table, problem.model
    if model.formula.outcome not in table.frame:
        return np.zeros(len(table), dtype=bool)
    recorded = table.frame[model.formula.outcome].notna().to_numpy()
    if model.event is not None:
        recorded = recorded | (event_codes(table, model) < 0)
    return recorded & ~problem.outcome.seen


def keeping_records(filled: pd.DataFrame, given: pd.DataFrame, name: str, cut: Array) -> None:
    """A time that was cut short stays beside its status, and the drawn one gets its own column."""
    place = filled.columns.get_loc(name) + 1
    filled.insert(place, drawn_name(given, name), filled[name])
    filled[name] = filled[name].mask(cut, given[name])
    if not filled[name].isna().any():
        filled[name] = filled[name].astype(given[name].dtype)


def drawn_name(given: pd.DataFrame, name: str) -> str:
    name += "_drawn"
    return drawn_name(given, name) if name in given else name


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
