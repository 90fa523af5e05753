"""The first rows of a grid, and how far each looks like the data further down."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ..spelling import UNIT, is_date, is_value, is_word

UNIT_CELL = re.compile(
    r"(?!(?:year|month|week|day|hour|minute)$)"  # these are more often names
    rf"(?:[(\[].*[)\]]|(?:in )?{UNIT}|(?i:units?|count|percent|number|n))"
)
YEAR = re.compile(r"(?:1[6-9]|20|21)\d\d")
_NAMED_POINT = re.compile(r"\d\d?(?: ?[-–=(] ?| )[^\W\d][^\d?]+")  # such as 1 - Poor
_RULE = re.compile(r"[-=_:+]*(?:---|===|___)[-=_:+]*")


def filled(row: list[str]) -> int:
    return len(row) - row.count("")


def is_rule(row: list[str]) -> bool:
    return any(row) and all(_RULE.fullmatch(cell) for cell in row if cell)


def is_period(cell: str) -> bool:
    return bool(YEAR.fullmatch(cell)) or is_date(cell)


@dataclass(frozen=True)
class Top:
    """Methods take and give positions in `rows`."""

    rows: list[list[str]]
    widths: list[int]
    spaced: bool
    """Cut at spaces, so that a title too has many cells."""
    offset: int
    """The position in the grid of the first of these rows."""

    @cached_property
    def body(self) -> list[int]:
        """Rows far enough down to be data."""
        used = [i for i, row in enumerate(self.rows) if any(row)]
        usual = Counter(self.widths[i] for i in reversed(used) if filled(self.rows[i]) > 1)
        if usual and self.spaced:
            used = [i for i in used if self.widths[i] == usual.most_common(1)[0][0]]
        elif usual:
            wide = [i for i in used if filled(self.rows[i]) > 1]
            used = wide if len(wide) > 2 else used
        return self._below_words(used[len(used) // 3 or len(used) > 1 :])[:60]

    def _below_words(self, rows: list[int]) -> list[int]:
        """In a short table, even the last two thirds may begin with headings."""
        last = max(reversed(rows[-5:]), key=lambda i: sum(map(is_value, self.rows[i])))
        columns = [j for j, cell in enumerate(self.rows[last]) if is_value(cell)]
        worded = [
            i
            for i in rows[:100]
            if i < last and 2 * sum(is_word(self.rows[i][j]) for j in columns) >= len(columns) > 0
        ]
        below = [i for i in rows if i > max(worded, default=-1)]
        enough = len(columns) > 1 or len(rows) < 4 or len(below) > 2
        return below if enough and 2 * len(worded) > len(rows) - len(below) else rows

    @cached_property
    def columns(self) -> list[int]:
        """Those that the data use."""
        return [j for j in range(len(self.rows[0])) if any(self.rows[i][j] for i in self.body)]

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that hold numbers or dates."""
        columns = zip(*(self.rows[i] for i in self.body), strict=True)
        return [
            j
            for j, cells in enumerate(columns)
            if sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells)))
        ]

    def values(self, row: list[str]) -> int:
        return sum(is_value(row[j]) for j in self.numeric)

    def words(self, row: list[str]) -> int:
        return sum(is_word(row[j]) for j in self.numeric)

    def odd_values(self, i: int) -> list[str]:
        """The cells that are of another kind than their column, such as a date among numbers."""
        row = self.rows[i]
        return [row[j] for j in self.numeric if _kind(row[j]) and not self._is_usual(i, j)]

    def odd_labels(self, i: int) -> list[str]:
        """The cells that never recur, in the columns whose labels do."""
        row = self.rows[i]
        return [row[j] for j in self._novelty if row[j] and not self.recurs(i, j)]

    def fits(self, i: int) -> bool:
        """Whether any cell speaks for a row of data."""
        return any(self._is_usual(i, j) for j in (*self.numeric, *self._novelty))

    def _is_usual(self, i: int, j: int) -> bool:
        cell = self.rows[i][j]
        if j in self._novelty:
            return bool(cell) and self.recurs(i, j)
        if (kind := _kind(cell)) and kind != "word":
            return any(_kind(self.rows[k][j]) == kind for k in self.body)
        again = any(self.rows[k][j] == cell for k in self.body if k > i)
        return bool(kind and (again or _NAMED_POINT.fullmatch(cell)))

    def recurs(self, i: int, j: int) -> bool:
        return any(self.rows[i][j] == row[j] for row in self.rows[i + 1 :])

    def is_novel(self, i: int) -> bool:
        """Whether the row has more labels that never recur than chance explains."""
        chances = [p for j, p in self._novelty.items() if self.rows[i][j] and not self.recurs(i, j)]
        return len(chances) > 1 and math.prod(chances) < 0.01

    def has_gaps(self, i: int) -> bool:
        """Whether a header leaves some column but the first without a name of its own."""
        names = [self.rows[i][j] for j in self.columns]
        return "" in names[1:] or len(set(names)) < len(names)

    def has_units(self, i: int) -> bool:
        cells = [self.rows[i][j] for j in self.numeric if is_word(self.rows[i][j])]
        units = [cell for cell in cells if UNIT_CELL.fullmatch(cell)]
        # One-letter units are as likely to be the names of columns.
        return 2 * len(units) >= len(cells) and any(len(u) > 1 or not u.isalpha() for u in units)

    def counts_columns(self, i: int, repeats: bool = False) -> bool:
        """Whether the names are years, dates or 0, 1, 2, above numbers of another kind."""
        columns = [j for j in self.numeric if is_value(self.rows[i][j])]
        names = [self.rows[i][j] for j in columns]
        others = [self.rows[k][j] for k in self.body if k > i for j in columns]
        if len(set(names)) < (2 if repeats else max(2, len(names))) or not others:
            return False
        if all(map(is_period, names)):
            return 2 * sum(map(is_period, others)) < len(others)
        counting = all(map(str.isdecimal, names)) and names[0] in ("0", "1")
        counting = counting and all(int(b) - int(a) == 1 for a, b in pairwise(names))
        return counting and (not self.rows[i][0] or any("." in cell for cell in others))

    @cached_property
    def _novelty(self) -> dict[int, float]:
        """For each column of recurring labels, the chance of a new one (Good and Turing)."""
        chances = {}
        for j in sorted(set(self.columns) - set(self.numeric)):
            counts = Counter(filter(None, (self.rows[i][j] for i in self.body)))
            chances[j] = (list(counts.values()).count(1) + 1) / (counts.total() + 1)
        return {j: chance for j, chance in chances.items() if chance <= 0.4}


def _kind(cell: str) -> str:
    if not is_value(cell):
        return "word" if is_word(cell) else ""
    return "date" if is_date(cell) else "amount" if cell[-1].isalpha() else "number"
