"""Formulas as values, and as text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..errors import InputError

MOST_COEFFICIENTS = 200
MOST_GROUPINGS = 6
BARE_NAME = r"[^\W\d][\w.]*"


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
        from .parser import Parser  # which is built on this class

        if not isinstance(text, str):
            raise InputError("Give the spread's terms as a line of text, such as 's(age) + sex'.")
        return Parser(text).spread(self.without_spread())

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
    from .parser import Parser  # which is built on this module

    if not isinstance(text, str):
        raise InputError("The formula must be text, such as 'y ~ x + log(z)'.")
    return Parser(text).formula()


def _text(term: Interaction) -> str:
    return ":".join(map(str, term))


def _side_text(terms: tuple[Interaction, ...]) -> str:
    written = " + ".join(map(_text, filter(None, terms))) or "1"
    return written if INTERCEPT in terms else f"{written} - 1"
