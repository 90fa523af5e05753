"""What divides a line of text into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..reading import Log
from ..spelling import is_value, is_word

SEPARATORS = "\t;|, "  # in a tie the first wins, since commas and spaces also occur inside cells


class Split(NamedTuple):
    """How well one separator fits. Splits compare by their first two fields."""

    regular: bool
    score: float
    separator: str
    width: int
    value_share: float


def records(lines: Iterable[str], separator: str) -> Any:
    """A csv.reader, for which a space stands for any run of white space."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def guess_separator(lines: list[str], log: Log) -> str:
    """The one that cuts most lines into equally many cells, and most cells into values."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    splits = [split for separator in SEPARATORS if (split := _split(lines, separator))]
    if len(splits) > 1 and splits[-1].separator == " ":
        *others, spaces = splits
        if spaces.value_share <= max(split.value_share for split in others):
            splits = others
    if not splits:
        return ""
    best = max(splits, key=lambda split: split[:2])
    return "" if _cuts_values(lines, best, log) else best.separator


def _split(lines: list[str], separator: str) -> Split | None:
    if not any(separator in line for line in lines):
        return None
    rows = list(records((line + "\n" for line in lines), separator))
    widths = [len(row) for row in rows]
    wide = Counter(width for width in reversed(widths) if width > 1)
    if not wide:
        return None
    width, count = wide.most_common(1)[0]
    under_titles = len(rows) > 2 and widths[-3:] == [width] * 3
    if 2 * wide.total() < len(rows) and not under_titles:
        return None
    cells = [cell.strip() for row in rows[-30:] for cell in row[:30] if cell.strip()]
    value_share = sum(map(is_value, cells)) / max(len(cells), 1)
    if separator == " " and not any('"' in line or "  " in line.strip() for line in lines):
        heads_one_column = widths[0] == 1 and not any(
            len(row) == width and all(map(is_word, row)) for row in rows[:10]
        )
        if not value_share or (heads_one_column and value_share < 0.6):
            return None
    return Split(count == len(rows), count / len(rows) + value_share, separator, width, value_share)


def _cuts_values(lines: list[str], split: Split, log: Log) -> bool:
    """Whether this is one column of values such as 1,5 or 3 May 2020."""
    whole = [line.strip() for line in lines if is_value(line.strip())]
    if split.separator not in ", " or 2 * len(whole) < len(lines):
        return False
    rows = list(records(whole, split.separator))
    if any(len(row) != split.width for row in rows) and not split.regular:
        cut = True
    elif split.separator == " " and not all(is_value(cell) for row in rows for cell in row):
        return True
    elif is_word(lines[0].strip()):
        heads = [line for line in lines[:10] if is_word(line.strip())]
        return not any(len(row) == split.width for row in records(heads, split.separator))
    else:
        cut = False
    if split.separator in lines[0]:
        choices = {"Separate columns": {"separator": split.separator}}
        choices["One column"] = {"separator": ""}
        example = next((line for line in whole if split.separator in line), whole[0])
        log.ask(
            f"'{example}' was read as {'one value' if cut else 'separate values'}. "
            "Is that right? If not, choose the separator.",
            dict(reversed(choices.items())) if cut else choices,
        )
    return cut


def aligned(lines: list[str]) -> Iterator[list[str]] | None:
    """Cells by their place in the line, for aligned text with blanks or spaces in its cells."""
    lines = [line.rstrip().expandtabs() for line in lines]
    if len(lines) * max(map(len, lines)) > 2e7:
        return None
    data = [line for line in lines if "  " in line and any(map(is_value, line.split()[-2:]))]
    counts = {len(line.split()) for line in data}
    if len(counts) < 2 or any('"' in line for line in data):
        return None
    ink = (np.array(data).view(np.uint32).reshape(len(data), -1) > ord(" ")).any(axis=0)
    spans = np.flatnonzero(np.diff(np.r_[False, ink, False])).reshape(-1, 2).tolist()
    if len(spans) < max(2, min(counts)):
        return None

    def cut(line: str) -> list[str]:
        cells = [line[start:stop].strip() for start, stop in spans]
        if " ".join(cells).split() == line.split():
            return cells
        phrases = re.split(r"\s{2,}", line.strip())
        return phrases if len(phrases) == len(spans) else line.split()

    return map(cut, lines)
