"""One column, once it is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from ...arrays import Array


@dataclass(frozen=True)
class Column:
    values: pd.Series
    bounds: Array | None = None
    strays: Array | None = None
    spelling: tuple[str, str] | None = None
    """How False and True were written."""
    labels: Sequence[str] = ()
    """Each label once, unless there are too many for categories."""

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        """From a column that came with its type."""
        if not isinstance(values.dtype, pd.CategoricalDtype):
            return cls(values)
        return cls(
            values, labels=[label for label in values.cat.categories if isinstance(label, str)]
        )
