"""Single cells that the user has typed afresh."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from .grid import Cells, joined
from .reading import Log


def corrected(
    raw: Mapping[str, Cells | pd.Series], lines: Array, log: Log
) -> dict[str, Cells | pd.Series]:
    changes: dict[str, dict[int, str]] = {}
    for line, name, text in log.asked.corrections:
        if len(rows := np.flatnonzero(lines == line)):
            changes.setdefault(name, {})[int(rows[0])] = text
            log.note(f"line {line} was corrected to {repr(text) if text else 'a blank'}.", name)
        else:
            log.note(f"the correction of line {line} was not used: it is no row of data.", name)
    return {**raw, **{name: _with_texts(raw[name], texts) for name, texts in changes.items()}}


def _with_texts(column: Cells | pd.Series, texts: Mapping[int, str]) -> Cells | pd.Series:
    rows = list(texts)
    if isinstance(column, pd.Series) and isinstance(column.dtype, pd.CategoricalDtype):
        known = {str(label): label for label in column.cat.categories}
        new = dict.fromkeys(text for text in texts.values() if text and text not in known)
        column = column.cat.add_categories(list(new))
        column.iloc[rows] = [known.get(text, text or None) for text in texts.values()]
        return column
    cells = column if isinstance(column, Cells) else Cells.of(column)
    places = np.arange(len(cells.text))
    places[rows] = len(places) + np.arange(len(rows))
    text = pa.concat_arrays([joined(cells.text), pa.array(list(texts.values()))]).take(places)
    if cells.numbers is None:
        return Cells(text)
    return Cells(text, np.where(places < len(places), cells.numbers, np.nan), cells.fractions)
