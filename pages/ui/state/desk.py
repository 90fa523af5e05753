"""One visitor's data sets on one page, each with its work, and which of them is open."""

import secrets
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from core import Table
from core.exports import Origin
from core.models import level_name

from .source import Refused, Source, read
from .work import SettingValues, Work

OWN = "own"
# How a file is read by line numbers, which no longer hold once its text is edited.
BY_LINE = dict.fromkeys(["first_line", "last_line", "corrections"])


@dataclass
class Desk:
    examples: tuple[str, ...]
    current: str
    works: dict[str, Work] = field(default_factory=dict)  # by an example's name, or OWN and more
    replaced: str | None = None  # what the open data set took the place of
    refused: Refused | None = None
    offered_rows: Source | Refused | None = None  # new rows that no model has accepted yet
    draft: str | None = None  # in the paste box, and not yet used
    lost: bool = False  # whether the link was of data that are not here
    last_good: dict[str, SettingValues] = field(default_factory=dict)  # that gave an answer

    @property
    def work(self) -> Work:
        return self.works.setdefault(self.current, Work())

    @property
    def own(self) -> list[str]:
        """The visitor's data sets, the latest last."""
        return [key for key in self.works if is_own(key)]

    def change(self, key: str, edit: Callable[[Work], Work]) -> None:
        if key in self.works:
            self.works[key] = edit(self.works[key])

    def open(self, key: str) -> None:
        if key != self.current and key in (*self.examples, *self.own):
            looking, self.current, self.replaced = self.work.settings, key, self.current
            self.works[key], self.lost = self.work.looking_like(looking), False

    def add(self, work: Work, key: str | None = None) -> None:
        """Of the visitor's earlier data sets, the one last in use is kept."""
        if key is None:
            key = f"{OWN} {secrets.token_hex(4)}"
            recent = [k for k in (self.current, self.replaced, *self.own[::-1]) if k in self.own]
            for old in set(self.own) - set(recent[:1]):
                del self.works[old]
                self.last_good.pop(old, None)
        self.replaced = None if key == self.current else self.current
        self.works[key], self.current, self.refused, self.lost = work, key, None, False

    def receive(self, origin: Origin) -> None:
        """A file, or the open one read in another way. What cannot be read replaces nothing."""
        source, before = read(origin), self.work.source
        if isinstance(source, Refused):
            self.refused = source
        elif before and _same_sheet(before, source):
            self._correct(source, _rows_by_line(before.table, source.table))
        else:
            self.add(Work(source).looking_like(self.work.settings))

    def reread(self, key: str, origin: Origin) -> None:
        """The same data set, even if `origin` is its table written out as text."""
        if key != self.current or (before := self.work.source) is None:
            return
        source = read(origin)
        if isinstance(source, Source) and before.origin.content is None:
            same = range(len(source.table)) if len(source.table) == len(before.table) else ()
            self._correct(source, dict(zip(same, same, strict=True)))
        else:
            self.receive(origin)

    def paste(self, text: str) -> None:
        """An edit of the pasted cells is no new data set, as long as most rows stay."""
        self.draft, before = text, self.work.source
        if before and isinstance(before.origin.content, str):
            origin = replace(before.origin, content=text)
            if text.count("\n") != before.origin.content.count("\n"):
                origin = origin.overriding(BY_LINE)
            edited = read(origin.overriding({"corrections": _still_apply(before.origin, text)}))
            if isinstance(edited, Source) and (rows := _rows_by_cells(before.table, edited.table)):
                self._correct(edited, rows)
                self.draft = None
                return
        self.receive(Origin("text", "Typed values", content=text))
        self.draft = text if self.refused else None

    def _correct(self, source: Source, rows: dict[int, int]) -> None:
        self.change(self.current, lambda work: work.corrected(source, rows))
        self.last_good.pop(self.current, None)
        self.refused = None

    def copy(self) -> "Desk":
        return replace(self, works=dict(self.works), last_good=dict(self.last_good))


def is_own(key: str) -> bool:
    return key.partition(" ")[0] == OWN


def _same_sheet(before: Source, after: Source) -> bool:
    sheets = {source.table.reading and source.table.reading.sheet for source in (before, after)}
    return before.origin.content is after.origin.content and len(sheets) == 1


def _still_apply(origin: Origin, text: str) -> list[tuple[int, str, str]]:
    """The corrections to those lines that an edit of the text has left alone."""
    old, new = str(origin.content).splitlines(), text.splitlines()
    return [
        correction
        for correction in origin.overrides.get("corrections", ())
        for line in [correction[0]]
        if line <= min(len(old), len(new)) and old[line - 1] == new[line - 1]
    ]


def _rows_by_line(old: Table, new: Table) -> dict[int, int]:
    assert old.lines is not None and new.lines is not None
    places = {line: row for row, line in enumerate(new.lines.tolist())}
    return {row: places[line] for row, line in enumerate(old.lines.tolist()) if line in places}


def _rows_by_cells(old: Table, new: Table) -> dict[int, int]:
    """Where each old row now stands, or nothing if this is another table."""
    if list(old.frame.columns) != list(new.frame.columns):
        return {}
    before, after = (list(t.frame.map(level_name).itertuples(index=False)) for t in (old, new))
    stayed = {row: row for row, (a, b) in enumerate(zip(before, after, strict=False)) if a == b}
    free = defaultdict(list)
    for row in reversed([row for row in range(len(after)) if row not in stayed]):
        free[after[row]].append(row)
    rows = {
        row: row if row in stayed else free[cells].pop()
        for row, cells in enumerate(before)
        if row in stayed or free[cells]
    }
    if len(before) - len(rows) > max(1, len(before) // 4) or not rows:
        return {}
    if rows == stayed and len(before) == len(after):  # the others were corrected where they stand
        return {row: row for row in range(len(before))}
    return rows
