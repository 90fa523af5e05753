"""Formulas as values, and their parser. A formula's text is never evaluated."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NoReturn

from ..errors import InputError

MOST_COEFFICIENTS = 200
MOST_CHARACTERS = 20_000
MOST_NESTING = 20
MOST_DEGREE = 10
MOST_GROUPINGS = 6
TRANSFORMS = ("log", "sqrt")
SERIES = ("series", "walk")

BARE_NAME = r"[^\W\d][\w.]*"
TOKEN = re.compile(rf"`(?:[^`]|``)*`|{BARE_NAME}|[0-9]+|\S")


@dataclass(frozen=True)
class Factor:
    """A column as it enters a term: as it is, transformed, as a curve or as categories."""

    column: str
    transforms: tuple[str, ...] = ()  # innermost first
    degree: int = 0
    categorical: bool = False
    smooth: bool = False

    def wrap(self, name: str) -> str:
        for transform in self.transforms:
            name = f"{transform}({name})"
        if self.degree:
            name = f"poly({name}, {self.degree})"
        return f"C({name})" if self.categorical else f"s({name})" if self.smooth else name

    def __str__(self) -> str:
        return self.wrap(quote(self.column))


Interaction = tuple[Factor, ...]
INTERCEPT: Interaction = ()


@dataclass(frozen=True)
class Grouping:
    """`(terms | columns)`: each combination of the columns' values has these terms of its own."""

    columns: tuple[str, ...]
    terms: tuple[Interaction, ...] = (INTERCEPT,)
    presence: bool = False  # whether it stands after the formula's own bar
    spread: bool = False  # whether it is among the terms of the spread

    @property
    def side(self) -> str:
        return "spread" if self.spread else "presence" if self.presence else "terms"

    @property
    def name(self) -> str:
        return ":".join(self.columns)

    def __str__(self) -> str:
        parts = ["1" if INTERCEPT in self.terms else "0", *map(_text, filter(None, self.terms))]
        return f"({' + '.join(parts)} | {':'.join(map(quote, self.columns))})"


@dataclass(frozen=True)
class Series:
    """`series(time)`, `series(time, 12)` with a season's length, or the textbook `walk(time)`."""

    column: str
    season: float | None = None
    walk: bool = False

    def __str__(self) -> str:
        season = "" if self.season is None else f", {self.season:.10g}"
        return f"{'walk' if self.walk else 'series'}({quote(self.column)}{season})"


@dataclass(frozen=True)
class Formula:
    outcome: str
    terms: tuple[Interaction, ...] = (INTERCEPT,)
    presence: tuple[Interaction, ...] | None = None  # the terms after the bar
    groups: tuple[Grouping, ...] = ()
    series: Series | None = None
    spread: tuple[Interaction, ...] | None = None  # written apart, so its text is `spread_text`

    @property
    def predictors(self) -> tuple[str, ...]:
        return columns_of(self.all_terms)

    @property
    def all_terms(self) -> list[Interaction]:
        varying = (term for grouping in self.groups for term in grouping.terms)
        return [*self.terms, *(self.presence or ()), *(self.spread or ()), *varying]

    @property
    def group_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for grouping in self.groups for name in grouping.columns))

    @property
    def time_columns(self) -> tuple[str, ...]:
        return (self.series.column,) if self.series else ()

    def without_presence(self) -> "Formula":
        return replace(self, presence=None, groups=tuple(g for g in self.groups if not g.presence))

    def without_spread(self) -> "Formula":
        return replace(self, spread=None, groups=tuple(g for g in self.groups if not g.spread))

    def with_spread(self, text: str) -> "Formula":
        if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
            raise InputError("Give the spread's terms as a line of text, such as 's(age) + sex'.")
        return _Parser(text).spread(self.without_spread())

    def side(self, name: str) -> tuple[tuple[Interaction, ...], list[Grouping]]:
        """The terms and the groupings of "terms", "presence" or "spread"."""
        terms = {"terms": self.terms, "presence": self.presence, "spread": self.spread}[name]
        return terms or (INTERCEPT,), [group for group in self.groups if group.side == name]

    def _written(self, side: str) -> str:
        terms, groups = self.side(side)
        return " + ".join([_side_text(terms), *map(str, groups)])

    @property
    def spread_text(self) -> str | None:
        return None if self.spread is None else self._written("spread")

    @property
    def described(self) -> str:
        return str(self) + f", with spread ~ {self.spread_text}" * (self.spread is not None)

    def __str__(self) -> str:
        texts = [self._written(side) for side in ["terms", *["presence"] * bool(self.presence)]]
        if self.series:
            texts[0] = f"{texts[0]} + {self.series}".removeprefix("1 + ")
        return f"{quote(self.outcome)} ~ {' | '.join(texts)}"


def main_effects(columns: Iterable[str]) -> tuple[Interaction, ...]:
    return (INTERCEPT, *((Factor(column),) for column in columns))


def columns_of(terms: Iterable[Interaction]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(factor.column for term in terms for factor in term))


def quote(name: str) -> str:
    return name if re.fullmatch(BARE_NAME, name) else f"`{name.replace('`', '``')}`"


def parse_formula(text: str) -> Formula:
    if not isinstance(text, str):
        raise InputError("The formula must be text, such as 'y ~ x + log(z)'.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"A formula may have at most {MOST_CHARACTERS:,} characters.")
    return _Parser(text).formula()


def _text(term: Interaction) -> str:
    return ":".join(map(str, term))


def _side_text(terms: tuple[Interaction, ...]) -> str:
    written = " + ".join(map(_text, filter(None, terms))) or "1"
    return written if INTERCEPT in terms else f"{written} - 1"


def _distinct(terms: Iterable[Interaction]) -> list[Interaction]:
    first: dict[frozenset[Factor], Interaction] = {}
    for term in terms:
        first.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    return list(first.values())


def _checked(groups: list[Grouping]) -> tuple[Grouping, ...]:
    groups = list(dict.fromkeys(groups))
    if len(groups) > MOST_GROUPINGS:
        raise InputError(f"A formula may have at most {MOST_GROUPINGS} groupings. Use fewer.")
    for a, b in itertools.combinations(groups, 2):
        alike = (set(a.columns), a.side) == (set(b.columns), b.side)
        if alike and set(a.terms) & set(b.terms):
            raise InputError(f"{a} and {b} give the groups the same effect twice. Keep one.")
    return tuple(groups)


class _Parser:
    """Recursive descent: `:` binds tightest, then `*`, then `+` and `-`."""

    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(TOKEN.findall(text))]
        self.depth = 0
        self.groups: list[Grouping] = []
        self.series: Series | None = None

    def formula(self) -> Formula:
        outcome = self.name()
        self.expect("~", "'~' after the outcome, which is a bare column name")
        terms = self.side()
        first = len(self.groups)
        presence = self.side() if self.accept("|") else None
        self.groups[first:] = [replace(group, presence=True) for group in self.groups[first:]]
        return self.finished(Formula(outcome, terms, presence, _checked(self.groups), self.series))

    def spread(self, formula: Formula) -> Formula:
        self.accept("~")
        terms = self.side()
        if self.series:
            raise InputError("A series cannot be among the terms of the spread. Use s() there.")
        groups = [*formula.groups, *(replace(group, spread=True) for group in self.groups)]
        return self.finished(replace(formula, spread=terms, groups=_checked(groups)))

    def finished(self, formula: Formula) -> Formula:
        if self.tokens[-1]:
            self.fail("'+', ':', '*' or the end")
        outcome = formula.outcome
        if outcome in (*formula.predictors, *formula.group_columns, *formula.time_columns):
            raise InputError(f"'{outcome}' is the outcome, so it cannot be a predictor too.")
        return formula

    def side(self) -> tuple[Interaction, ...]:
        terms = self.sum([INTERCEPT])
        if not terms:
            raise InputError("The formula has no terms left. Write '~ 1' for no predictors.")
        return tuple(sorted(terms, key=len))

    def sum(self, terms: list[Interaction]) -> list[Interaction]:
        sign = self.accept("+", "-") or "+"
        while sign:
            if sign == "+" and not self.depth and self.at_grouping():
                self.grouping()
                more, adding = list[Interaction](), True
            elif sign == "+" and not self.depth and self.at_series():
                self.read_series()
                more, adding = [], True
            elif constant := self.accept("0", "1"):
                more, adding = [INTERCEPT], (constant == "1") == (sign == "+")
            else:
                more, adding = self.product(), sign == "+"
            if adding:
                terms = _distinct(terms + more)
            else:
                terms = [term for term in terms if set(term) not in map(set, more)]
            self.count(len(terms))
            sign = self.accept("+", "-")
        return terms

    def at_grouping(self) -> bool:
        """Whether a bracket opens here that has a bar of its own."""
        depth = 0
        for token in reversed(self.tokens):
            depth += (token == "(") - (token == ")")
            if depth < 1 or (token == "|" and depth == 1):
                break
        return depth == 1 and token == "|"

    def grouping(self) -> None:
        """`a/b` is short for the groupings `a` and `a:b`."""
        self.open()
        terms = tuple(sorted(self.sum([INTERCEPT]), key=len))
        self.expect("|", "'|'")
        if not terms or self.accept("|"):
            raise InputError(
                "Write a grouping as (1 | g) or (1 + x | g). For a slope that is independent of "
                "the intercept, write (1 | g) + (0 + x | g)."
            )
        if any(factor.smooth for term in terms for factor in term):
            raise InputError("s() cannot stand in a grouping. For a curve a level, write s(x):g.")
        columns = [self.name()]
        while joint := self.accept(":", "/"):
            if joint == "/":
                self.groups.append(Grouping(tuple(dict.fromkeys(columns)), terms))
            columns.append(self.name())
        self.groups.append(Grouping(tuple(dict.fromkeys(columns)), terms))
        self.close()

    def at_series(self) -> bool:
        return self.tokens[-1] in SERIES and self.tokens[-2] == "("

    def read_series(self) -> None:
        if self.series:
            raise InputError("A formula may have one series. Keep one time column.")
        walk, season = self.tokens.pop() == "walk", ""
        self.open()
        column = self.name()
        if not walk and self.accept(","):
            while re.fullmatch(r"[0-9]+|\.", self.tokens[-1]):
                season += self.tokens.pop()
            if not re.fullmatch(r"0*[1-9][0-9]{0,5}(\.[0-9]+)?", season):
                raise InputError("Give the season's length in periods, as in series(month, 12).")
        self.close()
        self.series = Series(column, float(season) if season else None, walk)

    def product(self) -> list[Interaction]:
        terms = self.interaction()
        while self.accept("*"):
            more = self.interaction()
            terms = _distinct(terms + more + self.cross(terms, more))
        return terms

    def interaction(self) -> list[Interaction]:
        terms = self.bracket()
        while self.accept(":"):
            terms = self.cross(terms, self.bracket())
        return terms

    def cross(self, left: list[Interaction], right: list[Interaction]) -> list[Interaction]:
        self.count(len(left) * len(right))
        return _distinct(a + b for b in right for a in left)

    def bracket(self) -> list[Interaction]:
        if not self.open():
            return [self.factors()]
        terms = self.sum([])
        if self.tokens[-1] == "|":
            raise InputError("Add a grouping as a term by itself, as in 'y ~ x + (1 | school)'.")
        self.close()
        return terms

    def factors(self) -> Interaction:
        """One factor or, for mgcv's `s(x, by = g)`, the two of `s(x):g`."""
        if self.tokens[-2:] != ["(", "s"]:
            return (self.factor(),)
        self.name()
        self.open()
        inner, by = self.factor(), list[Factor]()
        if inner.degree or inner.categorical:
            raise InputError("poly() and C() cannot stand inside s().")
        if self.accept(","):
            for token in ("by", "="):
                self.expect(token, "')' or a category, as in s(age, by = sex)")
            by.append(self.factor())
        self.close()
        return (replace(inner, smooth=True), *by)

    def factor(self) -> Factor:
        if self.at_series():
            raise InputError("Add a series as a term by itself, as in 'y ~ x + series(month)'.")
        name = self.name()
        if not self.open():
            return Factor(name)
        if name == "s":
            raise InputError("s() cannot stand inside another function. Write s(log(x)).")
        if name not in (*TRANSFORMS, "poly", "C"):
            raise InputError(
                f"A formula knows log(), sqrt(), poly(), s() and C(), but not '{name}()'. "
                "If this is a column's name, put all of it in backticks."
            )
        inner = self.factor()
        if inner.degree or inner.categorical:
            raise InputError(f"poly() and C() cannot stand inside {name}().")
        if name == "poly":
            self.expect(",", "a comma and the degree, as in poly(x, 2)")
            degree = self.accept(*map(str, range(1, MOST_DEGREE + 1)))
            factor = replace(inner, degree=int(degree or self.fail(f"a degree to {MOST_DEGREE}")))
        elif name == "C":
            if inner.transforms:
                raise InputError("C() takes a bare column name.")
            factor = replace(inner, categorical=True)
        else:
            factor = replace(inner, transforms=(*inner.transforms, name))
        self.close()
        return factor

    def name(self) -> str:
        token = self.tokens[-1]
        if len(token) > 1 and token.startswith("`"):
            return self.tokens.pop()[1:-1].replace("``", "`")
        if not re.fullmatch(BARE_NAME, token):
            self.fail("a column's name")
        return self.tokens.pop()

    def open(self) -> bool:
        opened = bool(self.accept("("))
        self.depth += opened
        if self.depth > MOST_NESTING:
            raise InputError(f"A formula may nest at most {MOST_NESTING} brackets.")
        return opened

    def close(self) -> None:
        self.expect(")", "')'")
        self.depth -= 1

    def accept(self, *tokens: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in tokens else ""

    def expect(self, token: str, wanted: str) -> None:
        if not self.accept(token):
            self.fail(wanted)

    def count(self, terms: int) -> None:
        if terms > MOST_COEFFICIENTS:
            raise InputError(
                f"The formula has more than {MOST_COEFFICIENTS} terms. Use fewer interactions."
            )

    def fail(self, wanted: str) -> NoReturn:
        found = f"has '{self.tokens[-1]}'" if self.tokens[-1] else "ends"
        raise InputError(
            f"The formula {found} where it needs {wanted}. "
            "Put a name with spaces or signs in backticks, as in `age (years)`."
        )
