"""What the columns are called."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from ...errors import quoted
from ..reading import Log
from .header import FILLER
from .top import UNIT_CELL


def combined(rows: list[list[str]], merged: bool) -> list[str]:
    """One name a column from several header rows, such as "Rate the service" above "Speed".

    A heading spans the blanks to its right, unless the file says how far it goes (`merged`).
    Once each column has a name of its own, lower rows only describe them.
    """
    names = [""] * len(rows[0])
    for level, row in enumerate(rows):
        lower = [any(below[j] for below in rows[level + 1 :]) for j in range(len(row))]
        used = [n for n, cell, more in zip(names, row, lower, strict=True) if n or cell or more]
        if all(used) and len(set(used)) == len(used):
            break
        row = list(row)
        for left, j in pairwise(range(len(row))):
            if not (merged or row[j]) and lower[left] and lower[j] and names[left] == names[j]:
                row[j] = row[left]
        counts = Counter(names)
        names = [
            name if _adds_nothing(cell, name, counts[name]) else f"{name} {cell}".strip()
            for name, cell in zip(names, row, strict=True)
        ]
    return names


def _adds_nothing(cell: str, name: str, namesakes: int) -> bool:
    described = FILLER.fullmatch(cell) or UNIT_CELL.fullmatch(cell)
    return cell == name or bool(name and namesakes == 1 and described)


def unique_names(given: list[str], log: Log) -> list[str]:
    given = [unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*", " ", n.strip())) for n in given]
    names: dict[str, str] = {}
    for place, original in enumerate(given, 1):
        name = stem = original or f"column_{place}"
        copy = 1
        while name in names or (name != original and name in given):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = original
    if new := [name for name, original in names.items() if name != original]:
        log.note(f"Columns with no name, or a repeated one, were named {quoted(new)}.")
    return list(names)
