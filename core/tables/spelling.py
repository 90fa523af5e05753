"""How people write numbers, dates, units and missing values.

The patterns keep to what both Python's `re` and Arrow's RE2 understand.
"""

import re

MISSING = frozenset(
    {"NA", "N/A", "n/a", "N/a", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N", ".", "?"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"}
)
# Among labels these may be values: "None" is a level of pain, and "-" a test result.
MISSING_NUMBER = r"(?i:[-–—−_*.?:/]+|\.[a-z]|n\.? ?[/.]?a\.?|-?nan|null|none|missing|#.+[!?])"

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

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
DATE = (
    r"(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?|(?:1[89]|20)\d\d-(?:0[1-9]|1[0-2])|"
    r"\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d|"
    rf"(?:{_DAY}[- /]?{_MONTH}|{_MONTH}[- ]{_DAY}),?[- /]?\d\d(?:\d\d)?|{_MONTH}[- ]\d{{4}})"
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AaPp][Mm])? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)

# Any word after a number may be a unit, but only a known one marks a cell as data on its own.
_VALUE = re.compile(NUMBER.replace(_OR_WORD, "") + "|" + DATE)
_NO_VALUE = re.compile(MISSING_NUMBER)


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date."""
    return len(cell) < 60 and _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    """Whether the cell is neither a value, nor blank, nor a mark for a missing one."""
    return bool(cell) and not (cell in MISSING or is_value(cell) or _NO_VALUE.fullmatch(cell))
