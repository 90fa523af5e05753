"""Reads a formula's text, which is never evaluated."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

from ..errors import InputError
from .formula import (
    BARE_NAME,
    INTERCEPT,
    MOST_COEFFICIENTS,
    MOST_GROUPINGS,
    Factor,
    Formula,
    Grouping,
    Interaction,
    Series,
)

MOST_CHARACTERS = 20_000
MOST_NESTING = 20
MOST_DEGREE = 10
TRANSFORMS = ("log", "sqrt")
SERIES = ("series", "walk")
TOKEN = re.compile(rf"`(?:[^`]|``)*`|{BARE_NAME}|[0-9]+|\S")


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


class Parser:
    """Recursive descent: `:` binds tightest, then `*`, then `+` and `-`."""

    def __init__(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"A formula may have at most {MOST_CHARACTERS:,} characters.")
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
