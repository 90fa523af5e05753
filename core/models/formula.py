"""Formulas as values, and their parser. A formula's text is never evaluated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NoReturn

from ..errors import InputError

MOST_COEFFICIENTS = 200
MOST_CHARACTERS = 20_000
MOST_NESTING = 20
MOST_DEGREE = 10
TRANSFORMS = ("log", "sqrt")

BARE_NAME = r"[^\W\d][\w.]*"
TOKEN = re.compile(rf"`(?:[^`]|``)*`|{BARE_NAME}|[0-9]+|\S")


@dataclass(frozen=True)
class Factor:
    """A column as it enters a term: as it is, transformed, as a polynomial or as categories."""

    column: str
    transforms: tuple[str, ...] = ()  # innermost first
    degree: int = 0
    categorical: bool = False

    def wrap(self, name: str) -> str:
        for transform in self.transforms:
            name = f"{transform}({name})"
        if self.degree:
            name = f"poly({name}, {self.degree})"
        return f"C({name})" if self.categorical else name

    def __str__(self) -> str:
        return self.wrap(quote(self.column))


Interaction = tuple[Factor, ...]
INTERCEPT: Interaction = ()


@dataclass(frozen=True)
class Formula:
    outcome: str
    terms: tuple[Interaction, ...] = (INTERCEPT,)
    presence: tuple[Interaction, ...] | None = None  # the terms after the bar

    @property
    def predictors(self) -> tuple[str, ...]:
        return columns_of([*self.terms, *(self.presence or ())])

    def __str__(self) -> str:
        sides = [self.terms] if self.presence is None else [self.terms, self.presence]
        return f"{quote(self.outcome)} ~ {' | '.join(map(_side_text, sides))}"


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


def _side_text(terms: tuple[Interaction, ...]) -> str:
    written = " + ".join(":".join(map(str, term)) for term in terms if term) or "1"
    return written if INTERCEPT in terms else f"{written} - 1"


def _distinct(terms: Iterable[Interaction]) -> list[Interaction]:
    first: dict[frozenset[Factor], Interaction] = {}
    for term in terms:
        first.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    return list(first.values())


class _Parser:
    """Recursive descent: `:` binds tightest, then `*`, then `+` and `-`."""

    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(TOKEN.findall(text))]
        self.depth = 0

    def formula(self) -> Formula:
        outcome = self.name()
        self.expect("~", "'~' after the outcome, which is a bare column name")
        terms = self.side()
        presence = self.side() if self.accept("|") else None
        if self.tokens[-1]:
            self.fail("'+', ':', '*' or the end")
        formula = Formula(outcome, terms, presence)
        if outcome in formula.predictors:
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
            if constant := self.accept("0", "1"):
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

    def product(self) -> list[Interaction]:
        terms = self.interaction()
        while self.accept("*"):
            more = self.interaction()
            terms = _distinct(terms + more + self.cross(terms, more))
        return terms

    def interaction(self) -> list[Interaction]:
        terms = self.group()
        while self.accept(":"):
            terms = self.cross(terms, self.group())
        return terms

    def cross(self, left: list[Interaction], right: list[Interaction]) -> list[Interaction]:
        self.count(len(left) * len(right))
        return _distinct(a + b for b in right for a in left)

    def group(self) -> list[Interaction]:
        if not self.open():
            return [(self.factor(),)]
        terms = self.sum([])
        if self.tokens[-1] == "|":
            raise InputError("Random effects such as '(1 | group)' are not offered. Use C(group).")
        self.close()
        return terms

    def factor(self) -> Factor:
        name = self.name()
        if not self.open():
            return Factor(name)
        if name not in (*TRANSFORMS, "poly", "C"):
            raise InputError(
                f"A formula knows log(), sqrt(), poly() and C(), but not '{name}()'. "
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
