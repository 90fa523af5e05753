"""All that a visitor has chosen about one data set, as one value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from core import Analysis
from core.exports import Pinned

from .source import Source

SettingValues = Mapping[str, Any]
# Where the visitor is looking. These follow them from one data set to the next.
NAVIGATION = frozenset(["tab", "predict", "posterior", "missing", "check", "coverage"])
JOB = "job"  # on Your data: to see the table, to predict, or to fill the blanks
CELL_LIMIT = re.compile(r"impute\.cell\.(lower|upper)\.(\d+)\.(.*)", re.S)


@dataclass(frozen=True, eq=False)
class Work:
    """A setting with a dot in its key, such as `prior.rate`, is about one outcome."""

    source: Source | None = None  # None for an example as it is shipped
    settings: SettingValues = field(default_factory=dict)  # only what the visitor has set
    outcome: str | None = None
    shelved: Mapping[str, SettingValues] = field(default_factory=dict)  # the other outcomes'
    new_rows: Source | None = None
    typed_rows: pd.DataFrame | None = None
    pinned: tuple[Pinned, ...] = ()
    as_saved: Analysis | None = None  # made in Python, which can say more than the controls can

    def setting(self, values: SettingValues) -> Self:
        """To move a prior's slider is to leave the reference prior."""
        leaves = self.settings.get("prior.kind") == "reference" and any(map(is_dial, values))
        kind = {"prior.kind": "informative"} if leaves else {}
        return replace(self, settings={**self.settings, **kind, **values})

    def without(self, prefix: str) -> Self:
        kept = {key: v for key, v in self.settings.items() if not key.startswith(prefix)}
        return replace(self, settings=kept)

    def only(self, values: SettingValues) -> Self:
        """These settings and no others. They are about whichever outcome they choose."""
        return replace(self, settings=dict(values), outcome=None)

    def restored(self, values: SettingValues) -> Self:
        """Earlier settings, in the view that is open now."""
        return self.only(values).looking_like(self.settings)

    def looking_like(self, other: SettingValues, keys: frozenset[str] = NAVIGATION) -> Self:
        kept = {key: value for key, value in self.settings.items() if key not in keys}
        return replace(self, settings=kept | {key: other[key] for key in other if key in keys})

    def about(self, outcome: str) -> Self:
        if self.outcome in (None, outcome):
            return replace(self, outcome=outcome)
        assert self.outcome is not None
        dotted = {key: value for key, value in self.settings.items() if "." in key}
        shelved = {**self.shelved, self.outcome: dotted}
        shared = {key: value for key, value in self.settings.items() if key not in dotted}
        settings = {**shared, **shelved.pop(outcome, {})}
        return replace(self, settings=settings, outcome=outcome, shelved=shelved)

    def corrected(self, source: Source, rows: Mapping[int, int]) -> Self:
        """The same data set, read or typed anew. `rows` says where each old row now stands."""
        assert self.source is not None
        resized = len(source.table) != len(self.source.table)

        def carried(settings: SettingValues) -> SettingValues:
            kept = {}
            for key, value in settings.items():
                if cell := CELL_LIMIT.fullmatch(key):
                    if (row := rows.get(int(cell[2]))) is not None:
                        kept[cell_limit_key(cell[1], row, cell[3])] = value
                elif not (resized and key.startswith("data.")):  # a window would hide new rows
                    kept[key] = value
            return kept

        moved = resized or any(old != new for old, new in rows.items())
        return replace(
            self,
            source=source,
            settings=carried(self.settings),
            shelved={outcome: carried(settings) for outcome, settings in self.shelved.items()},
            pinned=tuple(p for p in self.pinned if not (moved and _names_rows(p.analysis))),
            as_saved=None if moved and _names_rows(self.as_saved) else self.as_saved,
        )


def is_dial(key: str) -> bool:
    return key.startswith("prior.") and key != "prior.kind"


def cell_limit_key(side: str, row: object, column: str) -> str:
    return f"impute.cell.{side}.{row}.{column}"


def _names_rows(analysis: Analysis | None) -> bool:
    if analysis is None:
        return False
    return bool(analysis.model.candidates) or any(b.row is not None for b in analysis.model.bounds)
