"""Where a table starts. Leading rows that do not look like the data are titles or headings."""

import re
from itertools import pairwise

from ..spelling import is_value, is_word
from .top import UNIT_CELL, YEAR, Top, filled, is_rule

# What survey tools and loggers write below a name: "the answer", an identifier, a type or a width.
FILLER = re.compile(
    r"(?:Open-Ended )?Response|\{.*\}|\d+[dn]|(?i:int|integer|float|double|numeric|string)"
)
_KEY = re.compile(r"(?i).*:|title|source|notes?|units?|author|station|frequency|description")
_INDEX = re.compile(r"(?i)(?:\w+[ _])?(?:date|time|timestamp|year|month|period|datum|jahr|id)")
MOST_HEADINGS = 100


def first_row(top: Top) -> int:
    """The first row below the titles: the header or, if there is none, the first of data."""
    used = [i for i in range(_below_details(top), len(top.rows)) if any(top.rows[i])]
    used = [i for i in used if not is_rule(top.rows[i])] or used
    if top.spaced:
        return _first_spaced_row(top, [i for i in used if _is_wide(top, i)] or used)
    first = next((i for i in used if _is_wide(top, i)), used[0])
    header = _row_of_names(top, first)
    if header > first or is_header(top, first):
        while header and _names_groups(top, header - 1):
            header -= 1
        return header
    # With no header to mark the start, a row with few cells may be data, or a short header.
    for i in used:
        row = top.rows[i]
        short_header = i + 1 == first and top.width == 2 and row[0].count(" ") < 2
        if i == first or short_header or not is_word(next(filter(None, row))):
            return i
        if filled(row) > 1 and not row[0].startswith("#"):
            return i
    return first


def is_header(top: Top, i: int) -> bool:
    row = top.rows[i]
    if top.words(row) or top.counts_columns(i):
        return True
    if top.values(row):
        return False
    return any(map(is_word, row)) and not all(top.recurs(i, j) for j, c in enumerate(row) if c)


def is_doubtful(top: Top, header: int) -> bool:
    """Whether a header could as well be a row of data."""
    row = top.rows[header]
    numbered = top.values(row) >= max(1, top.words(row))
    return numbered and not top.counts_columns(header) and data_start(top, header) == header + 1


def data_start(top: Top, header: int) -> int:
    """Past the headings, and the keys with their values, that lie below a header."""
    start, key = header + 1, top.rows[header][0]
    signs = bool(_KEY.fullmatch(key)) + key.endswith(":")  # that this is a list of details
    for i in range(header + 1, min(len(top.rows) - 1, header + MOST_HEADINGS)):
        row = top.rows[i]
        if not any(row):
            continue
        years = i == header + 1 and top.has_gaps(header) and top.counts_columns(i, repeats=True)
        index = signs > 0 and not key and filled(row) == 1 and bool(row[0])  # as pandas names it
        if years or index or _is_heading(top, i):
            start, signs = i + 1, signs + 1
        elif _may_be_detail(top, i):
            start = i + 1 if signs > 1 else start
        else:
            break
    return start if any(map(any, top.rows[start:])) else header + 1


def may_be_data(top: Top, header: int, start: int) -> bool:
    """Whether the one row that was passed over has only a word or two against it."""
    rows = [i for i in range(header + 1, start) if any(top.rows[i])]
    if len(rows) != 1 or top.has_gaps(header) or _describes(top, rows[0]):
        return False
    odd = top.odd_values(rows[0]) + top.odd_labels(rows[0])
    phrases = sum(cell.count(" ") > 1 for cell in top.rows[rows[0]])
    return len(odd) + phrases < 3


def _is_heading(top: Top, i: int) -> bool:
    if _describes(top, i):
        return True
    if top.fits(i) or top.width < 2:
        return False
    if not (odd := top.odd_values(i)):
        return top.is_novel(i) and not top.numeric
    # The same word in each column, as in "tbc, tbc", is a row that is yet to be measured.
    several = len({*odd, *top.odd_labels(i)}) > 1
    return several or odd[0].count(" ") > 2 or bool(_INDEX.fullmatch(odd[0]))


def _describes(top: Top, i: int) -> bool:
    """Whether the row is plainly about the columns: a rule, units, types or questions."""
    row = top.rows[i]
    if is_rule(row) and not top.values(row) and filled(row) >= top.width > 1:
        return True
    # A dash stands for "no unit". In a row of data, labels would stand beside it.
    dashes = [cell for cell in row if cell in ("-", "–")]
    if dashes and all(cell in ("", *dashes) or UNIT_CELL.fullmatch(cell) for cell in row):
        return top.width > 1
    if top.values(row) >= max(1, top.words(row)):
        return False
    for j, cell in enumerate(row):
        if FILLER.fullmatch(cell) or (cell.endswith("?") and " " in cell):
            ending = cell[-1] if cell[-1] in "?}" else cell
            if not any(top.rows[k][j].endswith(ending) for k in top.body if k > i):
                return j in top.numeric or cell == "Response" or not top.fits(i)
    return not any(map(is_value, row)) and top.words(row) > 0 and top.has_units(i)


def _may_be_detail(top: Top, i: int) -> bool:
    """Such as "Base year, 2015", which by itself could be a row with a stray word."""
    row = top.rows[i]
    keyed = is_word(row[0]) and (0 in top.numeric or row[0].endswith(":"))
    return keyed or (bool(top.odd_values(i)) and not top.fits(i))


def _row_of_names(top: Top, first: int) -> int:
    """The first row above the data, unless a later one names the columns better."""
    block = [i for i in range(first, data_start(top, first)) if any(top.rows[i])]
    details = [
        i
        for i in block
        if _KEY.fullmatch(top.rows[i][0]) or (top.values(top.rows[i]) and not _is_names(top, i))
    ]
    pairs = top.width == 2 and len(block) > 2 and not _describes(top, block[-1])
    header = first
    for above, i in pairwise(block):
        if i <= max(details, default=0) or not _is_names(top, i):
            continue
        parted = above < i - 1 or not _is_wide(top, above) or above in details
        indexed = _INDEX.fullmatch(top.rows[i][0]) and not _INDEX.search(top.rows[header][0])
        if parted or pairs or (indexed and filled(top.rows[i]) > 1) or not _is_names(top, header):
            header = i
    return header


def _is_names(top: Top, i: int) -> bool:
    worded = not top.values(top.rows[i]) or top.counts_columns(i)
    return worded and not top.has_gaps(i) and not _describes(top, i)


def _names_groups(top: Top, i: int) -> bool:
    """Whether a row names groups of the columns that the row below names one by one."""
    upper, lower = ([top.rows[k][j] for j in top.columns] for k in (i, i + 1))
    starts = [j for j, cell in enumerate(upper) if cell and (not j or cell != upper[j - 1])]
    if not starts or upper[0].startswith("#") or len(starts) == len(upper):
        return False
    if any(is_value(cell) and not YEAR.fullmatch(cell) for cell in upper):
        return False
    if top.has_gaps(i + 1) or not lower[0]:  # the names below are not enough
        return starts != [0] and (starts != [0, 1] or not lower[0])
    return len(starts) > 1 and all(b - a > 1 for a, b in pairwise([*starts, len(upper)]))


def _first_spaced_row(top: Top, wide: list[int]) -> int:
    """Titles may have as many words as the table has columns: take the last such line."""
    rows = top.rows
    numbered = (i for i in wide if top.values(rows[i]) > top.words(rows[i]))
    data = next((i for i in numbered if not top.counts_columns(i)), wide[0])
    above = [i for i in wide if i < data and is_header(top, i)]
    above = [i for i in above if not top.values(rows[i])] or above[:1]
    later = [i for i in above[1:] if top.words(rows[i]) > 1 and not top.has_units(i)]
    return later[-1] if later else above[0] if above else data


def _is_wide(top: Top, i: int) -> bool:
    row = top.rows[i]
    if top.spaced:
        return top.widths[i] - (row[0] == "#") - top.widths[top.body[0]] in (0, -1)
    if row[0].startswith("# ") and i + 1 < len(top.rows):
        below = top.rows[i + 1]  # a comment, unless it sits right on the data as its header
        if top.widths[i] != top.widths[i + 1] or top.words(below) > top.values(below):
            return False
    if top.width == 2 and filled(row) == 1:
        return bool(row[1]) and bool(top.rows[top.body[0]][0])
    if filled(row) == 2 and top.width == 3 and _fuller_header_below(top, i):
        return False
    if 2 * filled(row) > top.width:
        return True
    named = top.words(row) > 0 or not top.numeric
    return filled(row) > 1 and named and not _fuller_header_below(top, i)


def _fuller_header_below(top: Top, i: int) -> bool:
    """Whether a fuller row of names follows before any full row of data."""
    for k, row in enumerate(top.rows[i + 1 :], i + 1):
        if filled(row) > max(filled(top.rows[i]), top.width / 2):
            named = top.words(row) > top.values(row) if top.numeric else not top.fits(k)
            return (named and not _describes(top, k)) or top.counts_columns(k)
    return False


def _below_details(top: Top) -> int:
    """Past a block of details that an empty line parts from a header."""
    start, wide, keyed = 0, 0, False
    for i, row in enumerate(top.rows[:-2][:MOST_HEADINGS]):
        wide += any(row) and (filled(row) > 2 or not is_word(next(filter(None, row))))
        keyed |= bool(_KEY.fullmatch(row[0])) and (i > 0 or row[0].endswith(":"))
        if wide > 2:
            break
        below = top.rows[i + 1]
        if any(row) or filled(below) < top.width or below in top.rows[:i]:
            continue
        if top.numeric:
            headed = top.words(below) == len(top.numeric) and not top.has_units(i + 1)
            headed = headed and not top.fits(i + 1)
        else:
            headed = not top.fits(i + 1) and (keyed or top.is_novel(i + 1))
        start = i + 1 if headed else start
    return start
