"""The cells of a text file or a sheet, as text, before anything is known about them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from .limits import check_shape

Text: TypeAlias = pa.Array | pa.ChunkedArray  # of strings


@dataclass(frozen=True)
class Cells:
    """One column."""

    text: Text
    numbers: Array | None = None
    """The cells that their source already holds as numbers; NaN elsewhere."""
    fractions: bool = False
    """Whether those numbers are shown as percentages, so that the text 27% means 0.27."""

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """A column of any type, as cells to be read."""
        if isinstance(column.dtype, pd.StringDtype):
            text = pa.array(column).cast(pa.string())
            return cls(pc.utf8_trim_whitespace(text.fill_null("")))
        cells = column.astype(object).where(column.notna(), "").tolist()
        numbers = [c if isinstance(c, float | np.floating | Decimal) else None for c in cells]
        text = pa.array([str(cell).strip().encode(errors="replace") for cell in cells], pa.string())
        return cls(text, np.array(numbers, dtype=float))


class Merge(NamedTuple):
    """Cells that a sheet shows as one: the positions of the first and of the last."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Grid:
    columns: list[Text]
    """Trimmed, and padded with empty cells to one length."""
    lines: Array
    widths: Array
    """How many cells each row had before it was padded."""
    numbers: Mapping[int, Array] = field(default_factory=dict)
    fractions: Collection[int] = ()
    """The columns whose numbers are formatted as percentages."""
    merges: Sequence[Merge] = ()

    @classmethod
    def of(cls, rows: Iterable[tuple[int, list[str]]]) -> Self:
        """From pairs of a line number and its cells, a block at a time to spare memory."""
        rows, blocks, widest = iter(rows), [], 1
        lines: list[int] = []
        while block := list(islice(rows, 500)):
            lines.extend(line for line, _ in block)
            widest = max(widest, *(len(cells) for _, cells in block))
            check_shape(len(lines), widest, slack=2)
            blocks.append(pa.array([cells for _, cells in block], pa.list_(pa.string())))
        ragged = pa.chunked_array(blocks, pa.list_(pa.string())).combine_chunks()
        cells = pa.concat_arrays([pc.utf8_trim_whitespace(ragged.flatten()), pa.array([""])])
        edges = ragged.offsets.to_numpy() if lines else np.zeros(1, int)
        widths, padding = np.diff(edges), len(cells) - 1
        columns = [cells.take(np.where(widths > j, edges[:-1] + j, padding)) for j in range(widest)]
        return cls(columns, np.array(lines, dtype=int), widths)

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int) -> list[list[str]]:
        columns = [column[start:stop].to_pylist() for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]

    def filled(self, column: int) -> Array:
        return pc.binary_length(self.columns[column]).to_numpy() > 0

    def used(self) -> Array:
        """The rows that are not empty."""
        used = np.full(len(self), False)
        for column in range(len(self.columns)):
            if not used.all():
                used |= self.filled(column)
        return used

    def cells(self, column: int, rows: Array) -> Cells:
        """The column at these rising positions."""
        text, numbers = self.columns[column], self.numbers.get(column)
        unbroken = rows[-1] - rows[0] + 1 == len(rows)
        text = text[rows[0] : rows[-1] + 1] if unbroken else text.take(rows)
        return Cells(text, None if numbers is None else numbers[rows], column in self.fractions)

    def spread(self, merges: Iterable[Merge]) -> Self:
        """With the first cell of each merged range copied over the rest of it."""
        texts: dict[int, Array] = {}
        numbers = dict(self.numbers)
        for top, left, bottom, right in merges:
            if top >= len(self) or left >= len(self.columns):
                continue
            for j in range(left, min(right + 1, len(self.columns))):
                if j not in texts:
                    texts[j] = joined(self.columns[j]).to_numpy(zero_copy_only=False)
                    numbers[j] = numbers[j].copy()
                texts[j][top : bottom + 1] = texts[left][top]
                numbers[j][top : bottom + 1] = numbers[left][top]
        columns = [pa.array(texts[j]) if j in texts else c for j, c in enumerate(self.columns)]
        return replace(self, columns=columns, numbers=numbers)


def mask(flags: pa.Array) -> Array:
    return joined(flags).fill_null(False).to_numpy(zero_copy_only=False)


def joined(text: Text) -> pa.Array:
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def matches(text: Text, pattern: str) -> Array:
    return mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def among(text: Text, words: Iterable[str]) -> Array:
    return mask(pc.is_in(text, pa.array(list(words), text.type)))


def parts(text: Text, pattern: str) -> dict[str, Text]:
    """Each named group of the pattern; null in the cells that do not match it."""
    found = pc.extract_regex(joined(text), f"^(?:{pattern})$")
    return dict(zip((group.name for group in found.type), found.flatten(), strict=True))


def floats(text: Text) -> Array:
    """The cells that are bare digits, perhaps with a decimal point; NaN elsewhere."""
    digits = blanked(text, ~matches(text, r"\d+(?:\.\d+)?"))
    return joined(pc.cast(digits, pa.float64())).to_numpy(zero_copy_only=False)


def blanked(text: Text, where: Array) -> Text:
    # Not if_else: in some releases of Arrow it garbles a slice of strings.
    return text.take(pa.array(np.arange(len(text)), mask=where)) if where.any() else text
