"""Where a table came from, so that it can be read again: by a script, or in another way."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..tables import Table, read_table, read_text


@dataclass(frozen=True)
class Origin:
    kind: str = "text"  # "example", "file", "text" or "made"
    name: str = "data"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    content: bytes | str | None = None

    @property
    def own(self) -> bool:
        return self.kind in ("file", "text")

    def read(self) -> Table:
        if isinstance(self.content, bytes):
            return read_table(io.BytesIO(self.content), **self.overrides)
        return read_text(self.content or "", **self.overrides)

    def overriding(self, changes: Mapping[str, Any]) -> Self:
        """None goes back to the guess."""
        merged = {**self.overrides, **changes}
        return replace(self, overrides={k: v for k, v in merged.items() if v not in (None, (), [])})

    def readable(self, table: Table) -> Self:
        """If the original is not at hand, the table itself as text."""
        return self if self.content is not None else self._rewritten(table, table)

    def without_other_sheets(self, table: Table) -> Self:
        """A workbook may hold more than its owner would pass on. Doubtful cells stay as typed."""
        if not table.sheets or self.content is None:
            return self
        doubtful = [name for q in table.questions if not q.about_strays for name in q.columns]
        as_typed = {"text_columns": (*self.overrides.get("text_columns", ()), *doubtful)}
        return self._rewritten(table, self.overriding(as_typed).read() if doubtful else table)

    def _rewritten(self, table: Table, cells: Table) -> Self:
        text, frame = cells.as_written().to_csv(index=False, lineterminator="\n"), table.frame
        labels = [
            name
            for name, column in frame.items()
            if not table.is_numeric(name) and column.dropna().infer_objects().dtype != bool
        ]
        options = {
            "separator": ",",
            "header_line": 1,
            "first_line": 2,
            "last_line": text.count("\n"),
            "blank_rows": True,
            "decimal": "." if cells is table else self.overrides.get("decimal"),
            "text_columns": [name for name in labels if frame[name].dtype != "category"],
            "date_columns": [name for name in frame if frame[name].dtype.kind == "M"],
            "order": [
                (name, list(map(str, frame[name].cat.categories)))
                for name in frame.select_dtypes("category")
            ],
            **{option: self.overrides.get(option) for option in ("keep", "keep_in")},
        }
        return replace(self, kind="text", overrides={}, content=text).overriding(options)
