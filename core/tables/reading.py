"""How a file is read: the choices that a user can make, and the questions that offer them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from ..errors import InputError, quoted

COLUMN_KINDS = ("text_columns", "label_columns", "number_columns", "date_columns")


@dataclass(frozen=True)
class Reading:
    """None means "guess". Lines count from 1, as an editor or a spreadsheet shows them."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    """One character. A space stands for any run of spaces, and "" for a single column."""
    decimal: str | None = None
    """The decimal mark, "." or ",", of each column that does not prove its own."""
    header_line: int | None = None
    """The line with the column names, or 0 if there is none."""
    first_line: int | None = None
    last_line: int | None = None
    day_first: bool | None = None
    """Whether 03/04/2020 is in April, in each column that does not prove its own order."""
    year_first: bool | None = None
    """Whether 21-03-25 is in 2021."""
    missing: tuple[str, ...] = ()
    """More codes for a missing value, in every column."""
    missing_in: tuple[tuple[str, str], ...] = ()
    """Pairs of a column and a code that means missing in that column only."""
    keep: tuple[str, ...] = ()
    """Values that only look like codes for missing, such as NA for Namibia."""
    keep_in: tuple[tuple[str, str], ...] = ()
    """The same, as pairs of a column and a value."""
    text_columns: tuple[str, ...] = ()
    """Kept exactly as written."""
    label_columns: tuple[str, ...] = ()
    """Read as labels, so that spellings such as Yes and yes become one."""
    number_columns: tuple[str, ...] = ()
    date_columns: tuple[str, ...] = ()
    order: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Pairs of a column and all its labels, from low to high."""
    last_year: tuple[tuple[str, int], ...] = ()
    """Pairs of a column and the latest year that two digits may mean in it."""
    blank_rows: bool = False
    """Whether an empty line among the rows is a row."""
    corrections: tuple[tuple[int, str, str], ...] = ()
    """Triples of a line, a column and the text to read in place of that cell's."""

    def __post_init__(self) -> None:
        # JSON turns tuples into lists, and people write missing=-999.
        for name in ("missing", "keep", *COLUMN_KINDS):
            object.__setattr__(self, name, _words(name, getattr(self, name)))
        for name in ("missing_in", "keep_in"):
            pairs = _pairs(name, getattr(self, name), "a code")
            codes = ((column, code) for column, given in pairs for code in _words(name, given))
            object.__setattr__(self, name, tuple(dict.fromkeys(codes)))
        order = {
            column: _words("order", given)
            for column, given in _pairs("order", self.order, "its labels")
        }
        object.__setattr__(self, "order", tuple(order.items()))
        years = dict(_pairs("last_year", self.last_year, "a year"))
        for year in years.values():
            _expect(isinstance(year, int) and 200 < year < 9000, "last_year", year, "a year")
        object.__setattr__(self, "last_year", tuple(years.items()))
        object.__setattr__(self, "corrections", _corrections(self.corrections))
        _expect(isinstance(self.blank_rows, bool), "blank_rows", self.blank_rows, "a bool")
        for name, least in (("header_line", 0), ("first_line", 1), ("last_line", 1)):
            if (line := getattr(self, name)) is not None:
                whole = isinstance(line, Integral) and not isinstance(line, bool)
                _expect(whole and line >= least, name, line, f"a whole number from {least} up")
                object.__setattr__(self, name, int(line))
        _expect(isinstance(self.sheet, str | None), "sheet", self.sheet, "the name of a sheet")
        _expect(isinstance(self.encoding, str | None), "encoding", self.encoding, "a name")
        for name in ("day_first", "year_first"):
            _expect(isinstance(flag := getattr(self, name), bool | None), name, flag, "a bool")
        _expect(self.decimal in (None, ".", ","), "decimal", self.decimal, "'.' or ','")
        if (separator := self.separator) is not None:
            usable = isinstance(separator, str) and len(separator) < 2
            usable = usable and separator not in ('"', "\n", "\r", "\0")
            _expect(usable, "separator", separator, "one character, or '' for a single column")

    @classmethod
    def of(cls, overrides: Mapping[str, Any]) -> Self:
        known = [option.name for option in fields(cls)]
        if unknown := [name for name in overrides if name not in known]:
            raise InputError(f"There is no option {quoted(unknown)}. Use {quoted(known, 20)}.")
        return cls(**overrides)

    def kind_of(self, column: str) -> str | None:
        """What the column is said to hold: "text", "label", "number" or "date"."""
        said = (option for option in COLUMN_KINDS if column in getattr(self, option))
        ordered = "label" if column in dict(self.order) else None
        return next((option.removesuffix("_columns") for option in said), ordered)

    @property
    def columns(self) -> list[str]:
        """Those that any option names."""
        names = [name for option in COLUMN_KINDS for name in getattr(self, option)]
        names += [
            name for name, _ in (*self.missing_in, *self.keep_in, *self.order, *self.last_year)
        ]
        return list(dict.fromkeys(names + [name for _, name, _ in self.corrections]))


@dataclass(frozen=True)
class Choice:
    label: str
    overrides: Mapping[str, Any]
    """To be laid over the overrides in use. A tuple here includes the entries already there."""


@dataclass(frozen=True)
class Question:
    """A doubt that could change a number. The likeliest choice comes first; each settles it."""

    text: str
    choices: tuple[Choice, ...]
    columns: tuple[str, ...] = ()
    """Those whose values it could change."""
    about_strays: bool = False
    """Whether it concerns only the rows that hold a stray word."""


class OpenQuestion(InputError):
    """A number was asked of a column that is in doubt."""

    def __init__(self, question: Question, reader: str = "read_table") -> None:
        ways = (
            ", ".join(f"{option}={value!r}" for option, value in choice.overrides.items())
            + f' for "{choice.label}"'
            for choice in question.choices
        )
        super().__init__(f"{question.text} To settle it, give {reader} {', or '.join(ways)}.")
        self.question, self.reader = question, reader

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.reader)


class ReadingError(InputError):
    """A file could not be read. Holds the guesses made so far, for the user to correct."""

    def __init__(
        self, message: str, reading: Reading | None = None, sheets: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message)
        self.reading = reading or Reading()
        self.sheets = sheets


@dataclass
class Log:
    """What one reading has guessed and has to tell, gathered as it goes."""

    asked: Reading = field(default_factory=Reading)
    sheets: tuple[str, ...] = ()
    questions: list[Question] = field(default_factory=list)
    guesses: dict[str, Any] = field(default_factory=dict)
    proven: set[str] = field(default_factory=set)
    """The options whose guess some cell of the file proves."""
    _notes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def reading(self) -> Reading:
        return replace(self.asked, **self.guesses)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"In {quoted(columns)}, {text}" if columns else text
            for text, columns in self._notes.items()
        )

    def copy(self) -> Self:
        """For trying a reading that may come to nothing. If it does not, `adopt` the copy."""
        notes = {text: list(columns) for text, columns in self._notes.items()}
        return replace(self, questions=[*self.questions], guesses={**self.guesses}, _notes=notes)

    def adopt(self, trial: Self) -> None:
        self.questions, self.guesses, self._notes = trial.questions, trial.guesses, trial._notes

    def note(self, text: str, column: str | None = None) -> None:
        """Columns with the same note share one sentence, which starts with their names."""
        self._notes.setdefault(text, []).extend([] if column is None else [column])

    def ask(
        self,
        text: str,
        choices: Mapping[str, Mapping[str, Any]],
        *columns: str,
        about_strays: bool = False,
    ) -> None:
        """With no columns, the question bears on all of them."""
        self.note(text)
        offered = tuple(Choice(*pair) for pair in choices.items())
        self.questions.append(Question(text, offered, columns, about_strays))

    def ask_once(self, column: str, text: str, choices: Mapping[str, Mapping[str, Any]]) -> None:
        """For a choice that holds for the whole file, so that one answer settles every column."""
        (option,) = next(iter(choices.values()))
        for place, question in enumerate(self.questions):
            if option in question.choices[0].overrides:
                self.note(f"the same doubt arises, and the option {option} settles it too.", column)
                self.questions[place] = replace(question, columns=(*question.columns, column))
                return
        self.ask(f"In '{column}', {text}", choices, column)

    def codes(self, column: str) -> set[str]:
        """What the user has declared missing in this column."""
        own = (code for where, code in self.asked.missing_in if where == column)
        kept = {value for where, value in self.asked.keep_in if where == column}
        return {*(set(self.asked.missing) - kept), *own}

    def kept(self, column: str) -> set[str]:
        """What the user has declared a value in this column."""
        return {
            *self.asked.keep,
            *(value for where, value in self.asked.keep_in if where == column),
        }

    def codes_in_question(self, column: str) -> set[str]:
        """Those that some question already offers to read as missing in this column."""
        asked = (question for question in self.questions if column in question.columns)
        offers = (choice.overrides.get("missing_in", ()) for q in asked for choice in q.choices)
        return {code for pairs in offers for where, code in pairs if where == column}

    def adding(self, option: str, *entries: object) -> dict[str, Any]:
        """The override that extends one of the tuples."""
        return {option: (*getattr(self.asked, option), *entries)}


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def lines_were(first: int, last: int) -> str:
    return f"Line {first} was" if first == last else f"Lines {first} to {last} were"


def _expect(holds: bool, option: str, value: object, wanted: str) -> None:
    if not holds:
        raise InputError(f"The option {option} must be {wanted}, not {value!r}.")


def _words(option: str, given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    words = list(given) if several else [] if given is None else [given]
    _expect(all(isinstance(word, str | Real) for word in words), option, given, "a list of words")
    return tuple(dict.fromkeys(str(word).strip() for word in words))


def _corrections(given: Any) -> tuple[tuple[int, str, str], ...]:
    """The last correction of a cell is the one that counts."""
    triples = isinstance(given or [], list | tuple) and all(
        isinstance(cell, list | tuple)
        and len(cell) == 3
        and isinstance(cell[0], Integral)
        and isinstance(cell[2], str | Real | None)
        for cell in given or []
    )
    _expect(triples, "corrections", given, "triples of a line, a column and the new text")
    cells = {(int(line), str(name)): text for line, name, text in given or []}
    return tuple((*cell, "" if text is None else str(text).strip()) for cell, text in cells.items())


def _pairs(option: str, given: Any, second: str) -> list[tuple[str, Any]]:
    pairs = list(given.items()) if isinstance(given, Mapping) else given or []
    paired = isinstance(pairs, list | tuple) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    )
    _expect(paired, option, given, f"pairs of a column and {second}")
    return [(str(name), value) for name, value in pairs]
