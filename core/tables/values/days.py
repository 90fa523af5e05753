"""One day, week, month, quarter or half-year, as people and offices write it."""

import datetime
import re
import unicodedata
from typing import NamedTuple

# A line a month: English, German, French, Spanish, Italian, Portuguese, Dutch, the Scandinavian
# languages, Polish, Czech, Russian and Greek. Any first three letters or more stand for a name.
_MONTH_NAMES = """\
january januar jänner janvier enero gennaio janeiro januari styczeń stycznia leden ledna \
январь января ιανουάριος ιανουαρίου
february februar février febrero febbraio fevereiro februari luty lutego únor února \
февраль февраля φεβρουάριος φεβρουαρίου
march märz maerz mrz mars marzo março maart mrt marts marzec marca březen března \
марта μάρτιος μαρτίου
april avril abril aprile kwiecień kwietnia duben dubna апрель апреля απρίλιος απριλίου
may mai mayo maggio maio mei maja květen května май мая μάιος μαΐου
june juni juin junio giugno junho czerwiec czerwca červen června июнь июня ιούνιος ιουνίου
july juli juillet julio luglio julho lipiec lipca červenec července июль июля ιούλιος ιουλίου
august août agosto augustus augusti sierpień sierpnia srpen srpna августа αύγουστος αυγούστου
september septembre septiembre setiembre settembre setembro wrzesień września září \
сентябрь сентября σεπτέμβριος σεπτεμβρίου
october oktober octobre octubre ottobre outubro października říjen října \
октябрь октября οκτώβριος οκτωβρίου
november novembre noviembre novembro listopada listopadu ноябрь ноября νοέμβριος νοεμβρίου
december dezember décembre diciembre dicembre dezembro desember grudzień grudnia prosinec prosince \
декабрь декабря δεκέμβριος δεκεμβρίου"""
_PERIOD_WORDS = {
    "week": "w wk week kw cw woche semaine semana settimana uge uke vecka",
    "month": "m mm",
    "quarter": "q qtr quarter quartal kwartaal kvartal k kv kwartal t trim trimestre кв квартал",
    "half-year": "h half hj halbjahr s semestre",
}
_PERIODS = {word: period for period, words in _PERIOD_WORDS.items() for word in words.split()}
_MONTHS_IN = {"month": 1, "quarter": 3, "half-year": 6}

_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_ANY_YEAR = r"'?(?P<year>\d{4}|\d\d)"
_WORD = r"[^\W\d_]"
_NAME = rf"(?P<name>{_WORD}{{3,}})"
_TH = r"(?:st|nd|rd|th|er|e|o)?"
_DAY = rf"(?P<day>\d\d?){_TH}"
_GAP = r"(?:\.? del? |[-/., ]{0,3})"
_UNIT, _NUMBER = rf"(?P<unit>{_WORD}+)", r"(?P<number>\d\d?)"
_WEEKDAY = re.compile(rf"{_WORD}[^\d ,.]+[.,]{{0,2}} ")
_FORMS = [
    re.compile(form + r"(?: ?[rг]\.?)?")  # Polish and Russian add the word for "year"
    for form in (
        r"(?P<year>\d{4})(?:[-/年]|\. ?)(?P<month>\d\d?)(?:[-/月]|\. ?)(?P<day>\d\d?)[.日]?",
        r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4}|\d\d)",
        r"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}(?: of |{_GAP}){_NAME}{_GAP}{_ANY_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[-/, ]+{_ANY_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
        rf"{_NAME}{_GAP}{_ANY_YEAR}",
        rf"{_YEAR}[-/](?P<month>\d\d)",
        rf"{_YEAR}年(?P<month>\d\d?)月",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        rf"(?P<month>\d\d)\.{_YEAR}",
        rf"{_YEAR}[-/:_ ]{{0,3}}{_UNIT}{_GAP}{_NUMBER}(?:-(?P<weekday>[1-7]))?",
        rf"{_YEAR}[-/ ]{_NUMBER}{_TH}{_GAP}{_UNIT}\.?",
        rf"{_UNIT}{_GAP}{_NUMBER}[-/,._ ]{{1,3}}{_YEAR}",
        rf"{_NUMBER}{_TH}{_GAP}{_UNIT}{_GAP}{_YEAR}",
        r"(?P<unit>q)(?P<number>\d)[-/ ']'?(?P<year>\d\d)",
        r"(?P<number>\d)(?P<unit>q)[- ']?(?P<year>\d\d)",
    )
]


class Day(NamedTuple):
    """As written: the year may have two digits, and the day and the month may be swapped."""

    year: int
    number: int
    """Of the period within its year or, for a day, of the month."""
    day: int = 1
    period: str = "day"
    swappable: bool = False

    def start(self, year: int, day_first: bool = True) -> datetime.date | None:
        """The period's first day, or None if there is no such day. Weeks are ISO weeks."""
        try:
            if self.period == "week":
                return datetime.date.fromisocalendar(year, self.number, self.day)
            if self.swappable and not day_first:
                return datetime.date(year, self.day, self.number)
            month = (self.number - 1) * _MONTHS_IN.get(self.period, 1) + 1
            return datetime.date(year, month, self.day)
        except ValueError:
            return None


def unaccented(text: str) -> str:
    text = text.lower().replace("’", "'")
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


_MONTHS = {
    name[:letters]: number
    for number, names in reversed(list(enumerate(unaccented(_MONTH_NAMES).splitlines(), 1)))
    for name in names.split()
    for letters in range(3, len(name) + 1)
}


def read_day(text: str) -> Day | None:
    text = unaccented(text)
    if day := _read(text):
        return day
    weekday = _WEEKDAY.match(text)
    day = _read(text[weekday.end() :]) if weekday and _is_weekday(weekday[0]) else None
    return day if day and day.period == "day" else None


def _is_weekday(word: str) -> bool:
    """Any word before a comma may be one. Without the comma, "before 3 May 2020" is no date."""
    return "," in word or bool(
        re.match("mon|tue|wed|thu|fri|sat|sun|sam|lun|mar|mer|jeu|ven|dim", word)
    )


def _read(text: str) -> Day | None:
    for form in _FORMS:
        if not (found := form.fullmatch(text)):
            continue
        part = found.groupdict()
        year = int(part["year"])
        if "first" in part:
            return Day(year, int(part["second"]), int(part["first"]), swappable=True)
        if period := _PERIODS.get(part.get("unit", "")):
            return Day(year, int(part["number"]), int(part.get("weekday") or 1), period)
        if month := int(part.get("month") or _MONTHS.get(part.get("name", ""), 0)):
            day = part.get("day")
            return Day(year, month, int(day)) if day else Day(year, month, period="month")
    return None
