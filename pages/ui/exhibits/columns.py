"""Each column in a line."""

from collections.abc import Iterable
from datetime import datetime

import pandas as pd

from core import Table
from core.exports import spelled
from core.tables import ColumnOverview, overview

from ..text import counted, date, short

MOST_LABELS_NAMED, LONGEST = 3, 32


def described(table: Table, names: Iterable[str]) -> pd.DataFrame:
    rows = [
        (one.name, one.blank, _values(table, one), list(one.counts))
        for one in (overview(table, name) for name in names)
    ]
    return pd.DataFrame(rows, columns=["Column", "Blanks", "Values", "Shape"])


def _values(table: Table, one: ColumnOverview) -> str:
    censored = f", and {counted(one.censored, 'limit', 'limits')}" * bool(one.censored)
    if not one.distinct:
        return f"None{censored}"
    if table.is_numeric(one.name):
        return " to ".join(dict.fromkeys(map(_end, one.ends))) + censored
    named = ", ".join(spelled(table, one.name, label) for label in one.ends[:MOST_LABELS_NAMED])
    named = named if one.distinct <= MOST_LABELS_NAMED else f"{one.distinct:,} labels: {named}, …"
    return named if len(named) <= LONGEST else f"{named[: LONGEST - 1]}…"


def _end(value: object) -> str:
    if isinstance(value, datetime):
        return date(value)
    return str(value) if isinstance(value, pd.Timedelta) else short(float(value))  # type: ignore[arg-type]
