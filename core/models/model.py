"""What the user says about the data, apart from the prior."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..priors import Prior
from .formula import Formula
from .joint.settings import (
    Bounds,
    NotAtRandom,
    as_bounds,
    as_families,
    as_names,
    as_not_at_random,
    as_whole,
)
from .where import Where, as_filters


@dataclass(frozen=True)
class Candidates:
    """The few values that one predictor cell may have, and how likely each is beforehand."""

    row: Hashable
    column: str
    values: tuple[Hashable, ...]
    probabilities: tuple[float, ...] | None = None  # equal if left out

    def __post_init__(self) -> None:
        given = np.ones(len(self.values)) if self.probabilities is None else self.probabilities
        weights = np.asarray(given, dtype=float)
        if len(weights) != len(self.values) or weights.min(initial=0) < 0 or not weights.sum() > 0:
            raise InputError(
                f"Column '{self.column}', row {self.row}: give each candidate value one "
                "probability, none negative and not all zero."
            )
        object.__setattr__(self, "values", tuple(self.values))
        object.__setattr__(self, "probabilities", tuple((weights / weights.sum()).tolist()))

    @classmethod
    def rounded(cls, row: Hashable, column: str, lower: float, upper: float) -> "Candidates":
        """Equally likely anywhere between two limits, then rounded to a whole number."""
        lower, upper = sorted((lower, upper))
        if upper - lower > 1000:
            raise InputError(f"Column '{column}': {lower:g} to {upper:g} has too many values.")
        values = np.arange(round(lower), round(upper) + 1)
        widths = np.minimum(values + 0.5, upper) - np.maximum(values - 0.5, lower)
        return cls(row, column, tuple(values.tolist()), tuple(widths) if upper > lower else None)


@dataclass(frozen=True, kw_only=True)
class ImputationSettings:
    """What is said about incomplete columns. Whatever is left out is chosen from the data.

    A column whose family is stated gets no bounds but the stated ones and the family's own.
    """

    families: tuple[tuple[str, str], ...] = ()  # column, family
    bounds: tuple[Bounds, ...] = ()
    whole: tuple[tuple[str, bool], ...] = ()
    not_at_random: NotAtRandom | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "families", as_families(self.families or ()))
        object.__setattr__(self, "bounds", as_bounds(self.bounds or ()))
        object.__setattr__(self, "whole", as_whole(self.whole or ()))
        object.__setattr__(self, "not_at_random", as_not_at_random(self.not_at_random))

    @property
    def mentioned(self) -> list[str]:
        names = [*dict(self.families), *dict(self.whole), *(b.column for b in self.bounds)]
        return names + ([self.not_at_random.column] if self.not_at_random else [])


@dataclass(frozen=True)
class Model(ImputationSettings):
    formula: Formula
    family: str = "normal"
    exposure: str | None = None
    trials: str | None = None
    success: Hashable | None = None  # the label that a yes/no outcome counts
    event: str | None = None
    event_value: Hashable | None = None  # the value of `event` that means "seen", or several
    lower: str | None = None  # columns with the limits of each unseen outcome
    upper: str | None = None
    candidates: tuple[Candidates, ...] = ()
    auxiliary: tuple[str, ...] = ()  # columns that inform the imputations and nothing else
    weights: str | None = None  # the column that counts identical rows
    entry: str | None = None  # the time from which each row was watched
    where: tuple[Where, ...] = ()  # only the rows that pass these are used

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "auxiliary", as_names(self.auxiliary or ()))
        object.__setattr__(self, "where", as_filters(self.where or ()))

    @property
    def size(self) -> str | None:
        return self.trials if self.exposure is None else self.exposure

    @property
    def limit_columns(self) -> tuple[str, ...]:
        """Those that say where an outcome was cut short, or from when it could be seen."""
        roles = (self.event, self.lower, self.upper, self.entry)
        return tuple(name for name in roles if name is not None)

    @property
    def asked_of_new_rows(self) -> tuple[str, ...]:
        named = [*self.formula.time_columns, *self.formula.predictors]
        return tuple(dict.fromkeys([*named, *filter(None, [self.size])]))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the model reads."""
        roles = (self.formula.outcome, self.size, *self.limit_columns, self.weights)
        named = [*(name for name in roles if name is not None), *self.formula.predictors]
        named += self.formula.time_columns
        return tuple(dict.fromkeys([*named, *self.formula.group_columns, *self.auxiliary]))


@dataclass(frozen=True)
class Suggestion:
    """A model that was chosen from the data, and why."""

    model: Model
    choices: Mapping[str, str]  # the reason for each, by its topic, such as "groups"
    prior: Prior | None = None  # the default, unless there is a reason for another

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(self.choices.values())

    @property
    def formula(self) -> str:
        return str(self.model.formula)

    @property
    def family(self) -> str:
        return self.model.family

    @property
    def spread(self) -> str | None:
        return self.model.formula.spread_text

    def under(self, stated: Model, prior: Any) -> tuple[Model, Any]:
        """What a call states, and the suggestion wherever it states nothing."""
        unsaid = {k: v for k, v in vars(self.model).items() if getattr(stated, k) in (None, ())}
        ours = (
            prior is None and stated.family == self.family and stated.formula == self.model.formula
        )
        return replace(stated, **unsaid), self.prior if ours else prior
