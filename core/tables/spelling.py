"""How people write numbers, dates, units and missing values.

The patterns keep to what both Python's `re` and Arrow's RE2 understand.
"""

import re

from .values.days import read_day

MISSING = frozenset(
    {"NA", "N/A", "n/a", "N/a", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N", ".", "?"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"}
)
# Among labels these may be values: "None" is a level of pain, and "-" a test result.
MISSING_NUMBER = (
    r"(?i:[-–—−_*.?:/…]+|\.[a-z]|n\.? ?[/.]?a\.?|-?nan|null|none|missing|#.+[!?])"
    r"|: ?[a-z]{1,3}|\[[cuxz]\]|\((?:NA|[DSX])\)"  # as statistical offices withhold a value
)

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|kr\.?|zł)"
_MEASURE = (
    r"(?:[kcmnµμu]?(?:m|g|s|mol)[23²³]?|[mdµμu]?[lL]|(?:°|deg) ?[CF]?|[kM]?(?:Wh?|Hz|Pa|J)|hPa|"
    r"ppm|ppb|mmHg|mph|bpm|kcal|lbs?|oz|ft|ha|h|hrs?|min|sec|yrs?|"
    r"(?:year|month|week|day|hour|minute|second|mile)s?)"
)
UNIT = rf"(?:[%‰]|{CURRENCY}|{_MEASURE}(?:/{_MEASURE})*)"

_OR_WORD = "| [A-Za-zÀ-žА-я][A-Za-zÀ-žА-я/²³]*"
_GAP = "[ '’\u00a0\u202f\u2009]"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
DIGITS = {
    mark: (
        rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:{group}|{_GAP})\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"
    )
    for mark, group in ((".", ","), (",", r"\."))
}
NUMBER = (
    r"(?P<limit>(?:(?i:n\.?d\.?|bdl|lod|loq) ?)?(?:[<>]=?|[≤≥]))? *"
    rf"(?P<before>[-−–+(]?) ?(?P<currency>{CURRENCY})? *(?P<between>[-−–(]?)"
    rf"(?P<digits>{DIGITS['.']}|{DIGITS[',']}|(?i:inf|infinity))"
    rf"(?P<after>[-)]?) *(?P<unit>{UNIT}{_OR_WORD})?(?P<last>\)?)(?P<flag> ?[*#†‡]+)?"
)

# Provisional, estimated, a break in the series and so on. No letter here is a likely unit.
FLAG = r" [bcdefnprsuz]{1,3}| ?[AEFPRepr]| ?\([A-Za-z]{1,2}\)| ?\[\w{1,4}\]"

ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2}
ZONES |= {"MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12}
ZONES |= {"NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7}
ZONES |= {"PST": -8}
_HALF = r"(?:[ \xa0 ]?(?P<half>[AaPp]\.? ?[Mm]\.?))?"
MOMENT = (
    r"(?P<date>.+?)(?:(?:T|:|,? +| at | um | - )(?P<hour>\d\d?):(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d(?:\.\d+)?))?{_HALF}"
    rf" ?(?P<zone>(?:UTC|GMT)? ?[-+]\d\d?(?::?\d\d)?|{'|'.join(ZONES)})?)?"
)
CLOCK = (
    r"(?P<sign>-?)(?:(?P<days>\d+) ?d(?:ays?)?[.,]? )?(?P<first>\d+):"
    rf"(?P<second>[0-5]\d(?:[.,]\d+)?)(?::(?P<third>[0-5]\d(?:[.,]\d+)?))?{_HALF}"
)
SPAN = "(?i:P?{}T?{}{}{})".format(
    *(
        rf"(?:(?P<{unit}>\d+(?:[.,]\d+)?) ?(?:{words})[.,]? ?)?"
        for unit, words in {
            "days": "d|days?",
            "hours": "h|hrs?|hours?|std",
            "minutes": "m|mins?|minutes?",
            "seconds": "s|secs?|seconds?",
        }.items()
    )
)

# Any word after a number may be a unit, but only a known one marks a cell as data on its own.
_NUMBER = re.compile(NUMBER.replace(_OR_WORD, "") + f"(?:{FLAG})?")
_MOMENT, _CLOCK, _SPAN, _NO_VALUE = map(re.compile, (MOMENT, CLOCK, SPAN, MISSING_NUMBER))
_DIGIT = re.compile(r"\d")


def is_date(cell: str) -> bool:
    moment = len(cell) < 60 and _DIGIT.search(cell) and _MOMENT.fullmatch(cell)
    return bool(moment and read_day(moment["date"]))


def is_duration(cell: str) -> bool:
    return bool(_DIGIT.search(cell) and (_CLOCK.fullmatch(cell) or _SPAN.fullmatch(cell)))


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a date or a duration."""
    if cell.replace(".", "", 1).isdigit() and cell.isascii():  # by far the commonest
        return len(cell) < 60
    return len(cell) < 60 and bool(_NUMBER.fullmatch(cell) or is_date(cell) or is_duration(cell))


def is_word(cell: str) -> bool:
    """Whether the cell is neither a value, nor blank, nor a mark for a missing one."""
    return bool(cell) and not (cell in MISSING or is_value(cell) or _NO_VALUE.fullmatch(cell))
