"""From bytes to a Table."""

import pandas as pd

from .table import Table


def as_table(data: Table | pd.DataFrame) -> Table:
    return data if isinstance(data, Table) else Table(pd.DataFrame(data))


__all__ = ["Table", "as_table"]
