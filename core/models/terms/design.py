"""The design matrix: learnt from the data once, then replayed on any rows."""

import itertools
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from ...arrays import Array, Numbers, runs
from ...errors import InputError
from ..formula import INTERCEPT, MOST_COEFFICIENTS, Factor, Interaction
from ..variables import Levels, Values, level_name, transform
from .spline import MOST_KNOTS, Spline

MOST_ENTRIES = 50_000_000


@dataclass(frozen=True)
class Coding:
    """How one factor becomes columns."""

    factor: Factor
    levels: tuple[Hashable, ...] | None = None
    first_level: int = 1  # 0 where no simpler term stands for the baseline
    recurrence: tuple[tuple[float, float], ...] = ()  # of the orthonormal polynomials
    spline: Spline | None = None  # the bends of a smooth, whose straight part is a term apart

    @property
    def names(self) -> list[str]:
        name = self.factor.wrap(self.factor.column)
        if self.levels is not None:
            return [f"{name}[{level_name(level)}]" for level in self.levels[self.first_level :]]
        count = self.spline.columns if self.spline else self.factor.degree
        return [f"{name}[{column + 1}]" for column in range(count)] or [name]

    def columns(self, values: Values) -> list[Array]:
        x = transform(self.factor, values[self.factor.column])
        if self.levels is not None:
            blank = x * 0
            return [(x == code) + blank for code in range(self.first_level, len(self.levels))]
        if self.spline:
            return list(np.moveaxis(self.spline.at(x), -1, 0))
        if not self.recurrence:
            return [x]
        (_, norm), *steps = self.recurrence
        polynomials: list[Numbers] = [0.0, 1 / norm]
        for centre, next_norm in steps:
            polynomials.append(
                ((x - centre) * polynomials[-1] - norm * polynomials[-2]) / next_norm
            )
            norm = next_norm
        return list(map(np.asarray, polynomials[2:]))


Coded = tuple[Coding, ...]  # the factors of one interaction


@dataclass(frozen=True, eq=False)
class Design:
    """Inference sees standardised columns, Z @ centring / scale, so that units never matter.

    `centring` takes from each column what the simpler terms inside it explain: the mean from a
    main effect, and the main effects too from an interaction.
    """

    codings: tuple[Coded, ...]  # one entry a term
    centring: Array
    scale: Array
    constant: Array  # the standardised coefficients that come closest to giving 1 in every row
    smooths: tuple[tuple[Interaction, slice], ...] = ()  # each smooth, and the columns of its bends

    @classmethod
    def learn(cls, terms: Sequence[Interaction], values: Values, levels: Levels, rows: int) -> Self:
        smooths, terms = [t for t in terms if any(f.smooth for f in t)], _straight(terms)
        codings = _code(terms, values, levels) + _code_bends(smooths, values, levels)
        widths = [math.prod(len(coding.names) for coding in term) for term in codings]
        _check_size([*terms, *smooths], widths, rows)
        size = sum(widths)
        bends = tuple(zip(smooths, runs(widths)[len(terms) :], strict=True))
        raw = cls(codings, np.eye(size), np.ones(size), np.zeros(size), bends)
        matrix = raw.raw_matrix(values, rows)
        # Without an intercept, a category that keeps all its levels does the same work.
        base = next((t for t in terms if len(t) < 2 and all(f.column in levels for f in t)), None)
        spans = dict(zip(terms, raw.spans, strict=False))  # the bends come ready to use
        for term in sorted(terms, key=lambda term: term != base):
            simpler = [spans[t] for t in terms if set(t) < set(term) or t == base != term]
            columns = [j for span in simpler for j in range(span.start, span.stop)]
            raw._standardise(matrix, spans[term], columns)
        if INTERCEPT in terms:
            return replace(raw, constant=np.eye(size)[raw.spans[terms.index(INTERCEPT)].start])
        matrix = matrix[np.isfinite(matrix).all(axis=1)] * ~raw.penalised
        return replace(raw, constant=np.linalg.lstsq(matrix, np.ones(len(matrix)))[0])

    def _standardise(self, matrix: Array, span: slice, simpler: list[int]) -> None:
        """Centre and scale one term's columns in place, given its standardised simpler terms."""
        columns = matrix[:, span]
        seen = np.isfinite(columns.sum(axis=1) + matrix[:, simpler].sum(axis=1))
        known = columns[seen]
        size = np.sqrt((known**2).sum(axis=0) / max(len(known), 1))
        if simpler and len(known):
            basis = matrix[:, simpler]
            if len(simpler) == 1 and (basis == 1).all():
                explained = known.mean(axis=0, keepdims=True)
            else:
                explained = np.linalg.lstsq(basis[seen], known, rcond=1e-10)[0]
            columns -= basis @ explained
            self.centring[:, span] -= self.to_user[:, simpler] @ explained
        spread = np.sqrt((columns[seen] ** 2).sum(axis=0) / max(len(known), 1))
        self.scale[span] = np.where(spread > 1e-12 * size, spread, np.where(size > 0, size, 1))
        columns /= self.scale[span]

    @cached_property
    def term_names(self) -> list[list[str]]:
        return [
            [":".join(parts) or "Intercept" for parts in _crossed([c.names for c in term])]
            for term in self.codings
        ]

    @property
    def names(self) -> list[str]:
        return [name for names in self.term_names for name in names]

    @cached_property
    def spans(self) -> list[slice]:
        """The columns of each term."""
        return runs(map(len, self.term_names))

    @cached_property
    def penalised(self) -> Array:
        """Which columns are bends."""
        mask = np.zeros(len(self.scale), dtype=bool)
        for _, span in self.smooths:
            mask[span] = True
        return mask

    @property
    def to_user(self) -> Array:
        """Turns standardised coefficients into the user's units."""
        return self.centring / self.scale

    def term_columns(self, term: int, values: Values) -> list[Array]:
        """One term's raw columns. Values may have leading axes, such as one for chains."""
        crossed = _crossed([coding.columns(values) for coding in self.codings[term]])
        return [reduce(np.multiply, parts) if parts else np.ones(1) for parts in crossed]

    def raw_matrix(self, values: Values, rows: int) -> Array:
        columns = [c for term in range(len(self.codings)) for c in self.term_columns(term, values)]
        matrix = np.empty((len(columns), *np.broadcast_shapes((rows,), *map(np.shape, columns))))
        for target, column in zip(matrix, columns, strict=True):
            target[...] = column
        return np.moveaxis(matrix, 0, -1)

    def matrix(self, values: Values, rows: int) -> Array:
        """The standardised matrix, of shape (..., rows, coefficients)."""
        return self.raw_matrix(values, rows) @ self.to_user


def _crossed(groups: list[list]) -> list[tuple]:
    """Every choice of one from each group, the first group changing fastest, as in R."""
    return [parts[::-1] for parts in itertools.product(*groups[::-1])]


def _code(terms: Sequence[Interaction], values: Values, levels: Levels) -> tuple[Coded, ...]:
    """R's rule: a category drops its baseline if an earlier term holds the rest of this one."""
    codings = []
    has_constant = INTERCEPT in terms
    for position, term in enumerate(terms):
        coded = []
        for factor in term:
            if factor.column not in levels:
                coded.append(Coding(factor, recurrence=_recurrence(factor, values[factor.column])))
                continue
            if rest := set(term) - {factor}:
                covered = any(rest <= set(earlier) for earlier in terms[:position])
            else:
                covered, has_constant = has_constant, True
            coded.append(Coding(factor, levels[factor.column], first_level=int(covered)))
        codings.append(tuple(coded))
    return tuple(codings)


def _straight(terms: Sequence[Interaction]) -> Sequence[Interaction]:
    """With a line in place of each smooth: one for each level, if it has a category."""
    if not any(factor.smooth for term in terms for factor in term):
        return terms
    straight: dict[frozenset[Factor], Interaction] = {}
    for term in terms:
        line = tuple(dict.fromkeys(replace(factor, smooth=False) for factor in term))
        for part in [*((factor,) for factor in line if line != term), line]:
            straight.setdefault(frozenset(part), part)
    return sorted(straight.values(), key=len)


def _code_bends(terms: Sequence[Interaction], values: Values, levels: Levels) -> tuple[Coded, ...]:
    """Many curves get fewer knots each, so that they take at most half of the limit."""
    curves = sum(math.prod(len(levels.get(f.column, "1")) for f in term) for term in terms)
    knots = int(np.clip(2 + MOST_COEFFICIENTS // 2 // max(curves, 1), 6, MOST_KNOTS))
    codings = []
    for term in terms:
        numbers = [factor for factor in term if factor.column not in levels]
        if len(numbers) > 1 or len(term) > 2:
            raise InputError(
                f"{':'.join(map(str, term))} cannot be fitted: a smooth can be crossed only with "
                "one category, as in s(age):sex. For codes, write C() around the category."
            )
        x = transform(numbers[0], values[numbers[0].column])
        if len(np.unique(x := x[~np.isnan(x)])) < 3:
            raise InputError(
                f"{numbers[0]} needs at least 3 different values of '{numbers[0].column}'. "
                "Use it without the curve."
            )
        others = (Coding(f, levels[f.column], first_level=0) for f in term if f not in numbers)
        codings.append((Coding(numbers[0], spline=Spline.learn(x, knots)), *others))
    return tuple(codings)


def _recurrence(factor: Factor, values: Array) -> tuple[tuple[float, float], ...]:
    if not factor.degree:
        return ()
    x = transform(factor, values[~np.isnan(values)])
    if len(np.unique(x)) <= factor.degree:
        raise InputError(
            f"{factor} needs more than {factor.degree} different values of '{factor.column}'. "
            "Lower the degree."
        )
    steps = [(0.0, math.sqrt(len(x)))]
    before, last = np.zeros_like(x), np.full_like(x, 1 / steps[0][1])
    for _ in range(factor.degree):
        centre = float(x @ last**2)
        following = (x - centre) * last - steps[-1][1] * before
        steps.append((centre, float(np.linalg.norm(following))))
        before, last = last, following / steps[-1][1]
    return tuple(steps)


def _check_size(terms: Sequence[Interaction], widths: list[int], rows: int) -> None:
    if (size := sum(widths)) > MOST_COEFFICIENTS:
        widest = ":".join(map(str, terms[widths.index(max(widths))]))
        most = f", {max(widths):,} of them for '{widest}'" * (max(widths) > 1)
        raise InputError(
            f"The model would have {size:,} coefficients{most}, and the limit is "
            f"{MOST_COEFFICIENTS}. Leave out some columns, such as IDs, or merge rare categories."
        )
    if size * rows > MOST_ENTRIES:
        raise InputError(
            f"{rows:,} rows times {size} coefficients is past the limit of {MOST_ENTRIES:,}. "
            "Use fewer predictors or fewer rows."
        )
