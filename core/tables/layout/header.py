"""Where a table starts: its titles, its header and its row of units."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ..spelling import UNIT, is_value, is_word

_UNIT_CELL = re.compile(rf"[(\[].*[)\]]|(?:in )?{UNIT}|(?i:units?|count|percent|number|n)")
_RULE = re.compile(r"[-=_:+]*(?:---|===|___)[-=_:+]*")
_YEAR = re.compile(r"(?:1[6-9]|20|21)\d\d(?:[-/.]\d\d?){0,2}|\d\d?/\d\d?/\d{2,4}")


def filled(row: list[str]) -> int:
    return len(row) - row.count("")


def is_rule(row: list[str]) -> bool:
    return any(row) and all(_RULE.fullmatch(cell) for cell in row if cell)


@dataclass(frozen=True)
class Top:
    """The first rows of a grid. Methods take and give positions in `rows`."""

    rows: list[list[str]]
    widths: list[int]
    spaced: bool
    """Cut at spaces, so that a title too has many cells."""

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
        return used[len(used) // 3 or len(used) > 1 :][:60]

    @cached_property
    def width(self) -> int:
        """How many columns the data uses."""
        return sum(any(self.rows[i][j] for i in self.body) for j in range(len(self.rows[0])))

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

    def start(self) -> int:
        """The first row below the titles: the header or, if there is none, the first of data."""
        used = [i for i in range(self._below_details(), len(self.rows)) if any(self.rows[i])]
        used = [i for i in used if not is_rule(self.rows[i])] or used
        wide = [i for i in used if self._is_wide(i)] or used
        first = wide[0]
        if self.spaced:
            # Titles may have as many words as the table has columns: take the last such line.
            data = next((i for i in wide if self._is_data(i)), first)
            above = [i for i in wide if i < data and self.is_header(i)]
            above = [i for i in above if not self.values(self.rows[i])] or above[:1]
            later = [
                i for i in above[1:] if self.words(self.rows[i]) > 1 and not self._has_units(i)
            ]
            return later[-1] if later else above[0] if above else data
        below = first + 1
        if below < len(self.rows) and self._groups(first, below):
            return below
        if self.is_header(first):
            return first
        # With no header to mark the start, a row with few cells may be data, or a short header.
        for i in used:
            short_header = i + 1 == first and self.width == 2 and self.rows[i][0].count(" ") < 2
            if i == first or short_header or not is_word(next(filter(None, self.rows[i]))):
                return i
            if filled(self.rows[i]) > 1 and not self.rows[i][0].startswith("#"):
                return i
        return first

    def is_header(self, i: int) -> bool:
        row = self.rows[i]
        if self.words(row) or self._counts_columns(i):
            return True
        if self.values(row):
            return False
        recurs = [
            any(cell == below[j] for below in self.rows[i + 1 :])
            for j, cell in enumerate(row)
            if cell
        ]
        return any(map(is_word, row)) and not all(recurs)

    def is_doubtful(self, i: int) -> bool:
        """Whether a header could as well be a row of data."""
        numbered = self.values(self.rows[i]) >= max(1, self.words(self.rows[i]))
        return numbered and not self._counts_columns(i)

    def is_subheading(self, i: int) -> bool:
        """Whether a row below the header holds units or descriptions."""
        row = self.rows[i]
        if is_rule(row) and not self.values(row) and filled(row) >= self.width > 1:
            return True
        # A dash stands for "no unit". In a row of data, labels would stand beside it.
        dashes = [cell for cell in row if cell in ("-", "–")]
        if dashes and all(cell in ("", *dashes) or _UNIT_CELL.fullmatch(cell) for cell in row):
            return self.width > 1
        if any(map(is_value, row)) or not (words := self.words(row)):
            return False
        distinct = len({row[j] for j in self.numeric if is_word(row[j])})
        return self._has_units(i) or (distinct > 1 and words == len(self.numeric))

    def _has_units(self, i: int) -> bool:
        cells = [self.rows[i][j] for j in self.numeric if is_word(self.rows[i][j])]
        units = [cell for cell in cells if _UNIT_CELL.fullmatch(cell)]
        # One-letter units are as likely to be the names of columns.
        return 2 * len(units) >= len(cells) and any(len(u) > 1 or not u.isalpha() for u in units)

    def _is_wide(self, i: int) -> bool:
        row = self.rows[i]
        if self.spaced:
            return self.widths[i] - (row[0] == "#") - self.widths[self.body[0]] in (0, -1)
        if row[0].startswith("# ") and i + 1 < len(self.rows):
            below = self.rows[i + 1]  # a comment, unless it sits right on the data as its header
            if self.widths[i] != self.widths[i + 1] or self.words(below) > self.values(below):
                return False
        if self.width == 2 and filled(row) == 1:
            return bool(row[1]) and bool(self.rows[self.body[0]][0])
        if filled(row) == 2 and self.width == 3 and self._fuller_header_below(i):
            return False
        if 2 * filled(row) > self.width:
            return True
        return filled(row) > 1 and self.words(row) > 0 and not self._fuller_header_below(i)

    def _fuller_header_below(self, i: int) -> bool:
        """Whether a fuller row of names follows before any full row of data."""
        for k in range(i + 1, len(self.rows)):
            if filled(self.rows[k]) > max(filled(self.rows[i]), self.width / 2):
                named = self.words(self.rows[k]) > self.values(self.rows[k])
                return (named and not self._has_units(k)) or self._counts_columns(k)
        return False

    def _is_data(self, i: int) -> bool:
        row = self.rows[i]
        return self.values(row) > self.words(row) and not self._counts_columns(i)

    def _groups(self, i: int, below: int) -> bool:
        """Whether a row names groups of the columns that the row below names one by one."""
        upper, lower = ({cell for cell in self.rows[k] if cell} for k in (i, below))
        gaps = filled(self.rows[i]) < filled(self.rows[below]) or len(upper) < len(lower) - 1
        named = self.words(self.rows[below]) > 1 and not self.values(self.rows[below])
        return gaps and named and not self.values(self.rows[i]) and not self._has_units(below)

    def _counts_columns(self, i: int) -> bool:
        """Whether the names are years, dates or 0, 1, 2, above numbers of another kind."""
        columns = [j for j in self.numeric if is_value(self.rows[i][j])]
        names = [self.rows[i][j] for j in columns]
        others = [self.rows[k][j] for k in self.body if k > i for j in columns]
        if len(names) < 2 or len(set(names)) < len(names) or not others:
            return False
        if all(map(_YEAR.fullmatch, names)):
            return 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in others) < len(others)
        counting = all(map(str.isdecimal, names)) and names[0] in ("0", "1")
        counting = counting and all(int(b) - int(a) == 1 for a, b in pairwise(names))
        return counting and (not self.rows[i][0] or any("." in cell for cell in others))

    def _below_details(self) -> int:
        """Past a block of titles or "name, value" pairs that an empty line parts from a header."""
        start = 0
        for i, row in enumerate(self.rows[:-2]):
            if any(row) and (filled(row) > 2 or not is_word(next(filter(None, row)))):
                break
            below = self.rows[i + 1]
            headed = self.words(below) == len(self.numeric) > 0 and filled(below) >= self.width
            if not any(row) and headed and i < 30:
                start = i + 1
        return start
