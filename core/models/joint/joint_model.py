"""The joint model of a table's columns, as a sequence of regressions.

Each predictor is regressed on those before it, complete ones first. Then come the outcome, the
auxiliary columns and, for data that are not missing at random, whether a cell is blank.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...errors import InputError, quoted
from ...families import Family, Gaussian
from ...families.categorical import Categorical
from ...priors import InverseChiSquared
from ...tables import Table
from ..formula import Factor
from ..model import ImputationSettings
from ..regression import Regression
from ..terms.design import Coded, Coding
from ..variables import Levels, Values
from .basis import Basis
from .column import ImputedColumn, centre_and_spread
from .column_choice import choose_column
from .equation import IS_BLANK, Equation
from .settings import NotAtRandom
from .weak_prior import WEAK_SD, Start, about, slope_sd, weak_prior

MOST_PARAMETERS = 300  # in the regression of a column of categories
MOST_FEATURES = 400


@dataclass(frozen=True, eq=False)
class JointModel:
    columns: Mapping[str, ImputedColumn]  # in the order of the equations
    extra_terms: tuple[Coded, ...] = ()  # the outcome's own
    outcome: str | None = None
    not_at_random: NotAtRandom | None = None

    @cached_property
    def basis(self) -> Basis:
        columns = self.columns.values()
        raw = any(column.raw_parents for column in columns)
        terms = [(column.coding(plain),) for column in columns for plain in (False, raw)]
        terms += [(bend,) for column in columns for bend in column.bends]
        if self.not_at_random:
            terms.append((self.columns[self.not_at_random.column].coding(raw=True),))
        terms += [(coding,) for coding in self._as_seen]
        basis = Basis.learn([*terms, *self.extra_terms], self.columns, self.values)
        if len(basis) > MOST_FEATURES:
            raise InputError(
                f"Imputing from these columns takes {len(basis):,} terms, and the limit is "
                f"{MOST_FEATURES}. Use fewer columns, or merge rare categories."
            )
        return basis

    @cached_property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())).values)

    @cached_property
    def values(self) -> Values:
        values = {name: column.values for name, column in self.columns.items()}
        if self.not_at_random:
            values[IS_BLANK] = self.columns[self.not_at_random.column].blank.astype(float)
        return values | {coding.factor.column: seen for coding, seen in self._as_seen.items()}

    @cached_property
    def _as_seen(self) -> dict[Coding, Array]:
        """What else may explain a blank: the other columns, as far as they were seen.

        Were their imputations used, an odds ratio of 1 would not mean missing at random.
        """
        explaining: dict[Coding, Array] = {}
        for name, column in self.columns.items():
            if self.not_at_random is None or name == self.not_at_random.column:
                continue
            coding, known = column.coding(), ~np.isnan(column.rough)
            if column.options is None:
                usual = np.median(column.rough[known])
            else:
                usual = column.options[column.counts(column.options).argmax()]
            factor = replace(coding.factor, column=f"\0seen {name}")
            explaining[replace(coding, factor=factor)] = np.where(known, column.rough, usual)
            if (limited := column.unseen & ~column.blank).any():
                explaining[Coding(Factor(f"\0limited {name}"))] = limited.astype(float)
        return explaining

    def describe(self, imputed: Sequence[str]) -> list[str]:
        """How these columns are imputed, and what the user should know of it."""
        columns = [self.columns[name] for name in imputed]
        notes = [f"'{column.name}' is imputed as {column.description}." for column in columns]
        notes += never_together(columns)
        if stated := self.not_at_random:
            notes.append(stated.note(self.columns[stated.column].labels))
        return notes

    def equations(self, names: Iterable[str]) -> list[Equation]:
        """Of these columns. One with a single possible value needs none."""
        return [self._equation(name) for name in names if not self.constant(name)]

    def constant(self, name: str) -> bool:
        column = self.columns[name]
        return column.family is Categorical and np.asarray(column.options).size == 1

    def _equation(self, name: str) -> Equation:
        column, order = self.columns[name], list(self.columns)
        earlier = [self.columns[other] for other in order[: order.index(name)]]
        parents = [j for parent in earlier for j in self._told_by(column, parent)]
        parents += self.basis.positions((bend,) for bend in column.bends)
        seen = int((~column.unseen).sum())
        if column.family is Categorical:
            assert column.options is not None
            counts = column.counts(column.options) + 0.5
            parents = self._most_telling(column, parents)
            start = about(np.log(counts[1:] / counts[0]), self._slope_sds(parents, seen))
            codes = None if column.labels else column.options
            return replace(self._on(name, Categorical, parents, start), codes=codes)
        slopes = self._slope_sds(parents, seen)
        if not column.normal:
            return self._on(name, column.family, parents, weak_prior(column, slopes))
        noise = InverseChiSquared(column.noise, 1) if column.noise else InverseChiSquared(0.7, 3)
        equation = self._on(name, Gaussian, parents, about(np.zeros(1), slopes, [noise]))
        (own,) = self.basis.positions([(column.coding(),)])
        return replace(equation, latent=np.eye(len(self.basis))[own])

    def _told_by(self, column: ImputedColumn, parent: ImputedColumn) -> list[int]:
        """A parent's features, less those whose effect only the prior could supply."""
        features = self.basis.positions([(parent.coding(column.raw_parents),)])
        beside = parent.rough[~column.blank]
        met = np.unique(beside[~np.isnan(beside)])
        if parent.labels is None:
            return features * (len(met) > 1)
        return [features[int(code) - 1] for code in met[1:]]

    def _most_telling(self, column: ImputedColumn, parents: list[int]) -> list[int]:
        """Many categories leave room for only the features whose means differ most among them."""
        options = np.asarray(column.options)
        if len(parents) <= (room := max(MOST_PARAMETERS // (len(options) - 1) - 1, 0)):
            return parents
        features = self.basis.features(self.values, (self.rows,))[parents][:, ~column.unseen]
        codes = np.searchsorted(options, column.values[~column.unseen])
        sums = np.array([np.bincount(codes, feature, len(options)) for feature in features])
        telling = (sums**2 / np.maximum(column.counts(options), 1)).sum(axis=1)
        return sorted(np.array(parents)[np.argsort(-telling)[:room]].tolist())

    def missingness(self) -> list[Equation]:
        """logit P(blank) = α + γ · the other columns + δ · the value, with δ as stated."""
        if self.not_at_random is None:
            return []
        column = self.columns[self.not_at_random.column]
        others = [(coding,) for coding in self._as_seen]
        rarer = min(column.blank.sum(), (~column.blank).sum())
        parents = self.basis.positions(others)
        start = about(np.zeros(1), self._slope_sds(parents, 4 * rarer))
        equation = self._on(IS_BLANK, Categorical, parents, start)
        centre, spread = centre_and_spread(column.values[~column.unseen])
        value = self.basis.raw([(column.coding(raw=True),)])[0]
        value[0] -= centre
        return [replace(equation, offset=math.log(self.not_at_random.odds_ratio) * value / spread)]

    def _slope_sds(self, parents: list[int], seen: int) -> Array:
        slope = slope_sd(len(parents), seen)
        # A category's whole effect is limited too, or a rare one could be vast.
        flags = self.basis.positions(t for t in self.basis.design.codings if t and t[0].levels)
        most = np.where(np.isin(parents, flags), WEAK_SD * self.basis.scale[parents], slope)
        return np.minimum(slope, most)

    def _on(self, name: str, family: type[Family], parents: list[int], start: Start) -> Equation:
        """A regression on these features, in each of the family's linear predictors."""
        prior = start[0]
        count = len(prior.target) // (len(parents) + 1)
        regression = Regression(family, (self.basis.design_of([0, *parents]),) * count)
        return Equation(name, regression, self.basis, *start)


def never_together(columns: Sequence[ImputedColumn]) -> list[str]:
    """A note on each of the first few such pairs."""
    known = np.array([~column.blank for column in columns], dtype=np.float32)
    apart = np.argwhere(np.triu(np.atleast_2d(known @ known.T) == 0, 1))
    return [
        f"{quoted(columns[j].name for j in pair)} are never seen in the same row, so they are "
        "taken to be related only through the other columns."
        for pair in apart.tolist()[:3]
    ]


def choose_columns(
    table: Table,
    names: Iterable[str],
    levels: Levels,
    settings: ImputationSettings,
    earlier: Sequence[ImputedColumn] = (),
    factors: Sequence[Factor] = (),
) -> list[ImputedColumn]:
    """Those with many categories go early, where their regressions are small."""

    def rank(name: str) -> tuple[bool, int, int]:
        blanks = int(table.column(name).isna().sum())
        return blanks > 0, -len(levels.get(name, ())), blanks

    columns = list(earlier)
    for name in sorted(names, key=rank):
        columns.append(choose_column(table, name, levels.get(name), settings, columns, factors))
    return columns


def check_mentioned(settings: ImputationSettings, names: Sequence[str]) -> None:
    for name in settings.mentioned:
        if name not in names:
            raise InputError(
                f"'{name}' is given a family, bounds or another setting for its blanks, but it is "
                f"not among the columns in use: {quoted(names, 20)}. Correct the name."
            )


def in_force(
    stated: NotAtRandom | None, columns: Mapping[str, ImputedColumn]
) -> NotAtRandom | None:
    """None where it would change nothing."""
    if stated is None:
        return None
    column = columns[stated.column]
    if column.labels is not None and len(column.labels) != 2:
        raise InputError(
            f"'{column.name}' holds categories, so none of its values is larger than another. "
            "Choose a numeric or yes/no column as the one that is not missing at random."
        )
    return stated if stated.odds_ratio != 1 and column.blank.any() else None
