"""Words beside a number that do not change it: a flag, or the name of a scale's point."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import quoted
from ..grid import Text, matches, parts
from ..spelling import FLAG, UNIT
from .answers import is_no_answer

MOST_CELLS = 120  # a scale has at most the points 0 to 100
_FLAGGED = rf"(?P<number>[^A-Za-z]*\d%?)(?P<flag>{FLAG})"
_WORDS = r"(?P<words>[^\W\d_]\D+?)"
_NAMED_POINTS = [
    re.compile(rf"\(?(?P<number>[-+]?\d+)(?P<mark> ?[-–—=:.)(]| |\n)\s*{_WORDS}\)?"),
    re.compile(rf"{_WORDS}\s*(?P<mark>[-–—=:(]|\s)\s*(?P<number>\d+)\)?"),
]
# With these the number is an amount or a limit, and no point of a scale.
_QUALIFIER = re.compile(
    rf"{UNIT}|(?i:(?:or|and|to|plus|times?|about|approx\w*|ca|over|under|at \w+|\w+ than)\b.*)"
)


def without_annotations(text: Text, whole: Text, forced: bool) -> tuple[Text, list[str]]:
    """The bare numbers, and a note on what went. `whole` also has the cells that are numbers."""
    if points := _named_points(whole, forced):
        places = pc.index_in(text, pa.array(list(points), text.type))
        bare = pc.coalesce(pa.array(list(points.values()), text.type).take(places), text)
        return bare, [f"{quoted(points, 3)} {'were' if len(points) > 1 else 'was'} read by number."]
    part = parts(text, _FLAGGED)
    flags = sorted({flag.strip() for flag in pc.unique(part["flag"].drop_null()).to_pylist()})
    # Among small whole numbers, 1 a and 1 b are names, as is 221b among any.
    measured = matches(whole, r".*\d[.,]\d.*|\D*\d{3,}(?: .*)?").any()
    if not flags or not measured or matches(text, r"\d+[A-Za-z]+").any():
        return text, []
    bare = pc.coalesce(part["number"].cast(text.type), text)
    return bare, [f"flags or units after numbers were dropped: {quoted(flags)}."]


def _named_points(text: Text, forced: bool) -> dict[str, str]:
    """Cells such as "1 - Poor" with their numbers, in a column of bare points such as 2 and 3."""
    cells = pc.unique(text.drop_null())
    if len(cells) > MOST_CELLS:
        return {}
    bare = {int(cell) for cell in cells.to_pylist() if re.fullmatch(r"[-+]?\d{1,9}", cell)}
    named = {}
    for cell in cells.to_pylist():
        point = next(filter(None, (form.fullmatch(cell) for form in _NAMED_POINTS)), None)
        if point and not (_QUALIFIER.fullmatch(point["words"]) or is_no_answer(point["words"])):
            named[cell] = point
    numbers = {int(point["number"]) for point in named.values()}
    if not named or not (bare or forced) or len(numbers) < len(named):
        return {}
    ends = {min(bare | numbers), max(bare | numbers)}
    marked = all(point["mark"].strip() for point in named.values())
    on_scale = min(ends) >= -10 and (max(ends) <= 10 or max(ends) == 100)
    if not (forced or (on_scale and (ends <= numbers or (marked and not numbers & bare)))):
        return {}
    return {cell: point["number"] for cell, point in named.items()}
