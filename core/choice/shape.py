"""How the predictors act: through logs, along curves, in pairs, and on the spread."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..checks.misfit import best_fits, judged_rows
from ..families import FAMILIES
from ..models.formula import INTERCEPT, MOST_COEFFICIENTS, Factor, Formula
from ..models.model import Model
from ..models.problem import Problem, prepare
from ..models.terms.spline import MOST_KNOTS as CURVE_WIDTH
from ..tables import Table
from .logs import ranges_in_ratio, suggest_logs
from .screening import MOST_KNOTS, Finding, Residuals, bends, curving, indicators

FEWEST_VALUES_FOR_A_CURVE, MOST_CURVES, MOST_PAIRED, MOST_PAIRS, MOST_FOR_SPREAD = 5, 6, 6, 2, 2
# How often straight, even, independent data should gain a term of each kind. Curves and a changing
# spread shrink away where they are not needed, so the bar for them is low.
CURVE_BY_CHANCE, SPREAD_BY_CHANCE, PAIR_BY_CHANCE = 0.03, 0.015, 0.002
# The share of the unexplained variance that a term must take away to be worth its time.
WORTH_A_CURVE, WORTH_A_SPREAD, WORTH_A_PAIR = 0.004, 0.02, 0.02


@dataclass(frozen=True, eq=False)
class Shape:
    """A model being tried on complete rows. A fixed spline stands in for each curve."""

    table: Table
    start: Model  # with every predictor as it is
    groups: Array | None = None
    logged: tuple[str, ...] = ()
    curved: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()
    fixed: frozenset[str] = field(default_factory=frozenset)  # whose form the user has chosen

    @cached_property
    def factors(self) -> dict[str, Factor]:
        stated = {term[0].column: term[0] for term in self.start.formula.terms if len(term) == 1}
        return stated | {name: Factor(name, ("log",)) for name in self.logged}

    @cached_property
    def problem(self) -> Problem:
        splines = {
            f"\0{name} {place}": column
            for name in self.curved
            for place, column in enumerate(self.spline(name).T[1:])
        }
        terms = [
            INTERCEPT,
            *((factor,) for factor in [*self.factors.values(), *map(Factor, splines)]),
            *((self.factors[a], self.factors[b]) for a, b in self.pairs),
        ]
        straight = self.start.formula.presence and tuple(terms[: len(self.factors) + 1])
        formula = Formula(self.start.formula.outcome, tuple(terms), straight)
        table = replace(self.table, frame=self.table.frame.assign(**splines))
        return prepare(table, replace(self.start, formula=formula))

    @cached_property
    def residuals(self) -> Residuals:
        return replace(Residuals.of(self.problem), groups=self.groups)

    @property
    def _room(self) -> int:
        """How many more coefficients the limit allows, once each curve has all its knots."""
        taken = len(self.problem.regression.designs[0].names) + CURVE_WIDTH * len(self.curved)
        return MOST_COEFFICIENTS - taken

    def is_number(self, name: str) -> bool:
        return self.table.is_numeric(name) and not self.factors[name].categorical

    def x(self, name: str) -> Array:
        values = self.table.numbers(name)
        return np.log(values) if "log" in self.factors[name].transforms else values

    def spline(self, name: str) -> Array:
        return bends(self.x(name), int(np.clip(len(self.table) // 12, 3, MOST_KNOTS + 3)))

    def columns(self, name: str) -> Array:
        if self.is_number(name):
            return bends(self.x(name), 2)
        return indicators(self.problem.values[name])

    def in_family(self, model: Model) -> Self:
        """Logs and curves are sought afresh, since they depend on the link."""
        presence = model.formula.presence and self.start.formula.terms
        formula = replace(self.start.formula, presence=presence)
        start = replace(self.start, family=model.family, formula=formula)
        return replace(self, start=start, logged=(), curved=(), pairs=())

    def with_logs(self) -> Self:
        found = [name for name in suggest_logs(self.problem) if name not in self.fixed]
        return replace(self, logged=tuple(found)) if found else self

    def or_power_law(self) -> Self:
        """Sizes multiply. That takes the log of both sides at once, and neither helps alone."""
        outcome = self.problem.outcome
        plain = self.start.family == "normal" and not (self.logged or self.curved)
        if plain or not outcome.seen.all() or outcome.lower.min() <= 0:
            return self
        law = self.in_family(replace(self.start, family="lognormal"))
        # Years span too little for a log to matter, and a small count may yet be zero.
        sizes = [
            name
            for name, ratio in ranges_in_ratio(law.problem).items()
            if name not in self.fixed and ratio > 1.2 and self.table.frame[name].nunique() > 10
        ]
        law = replace(law, logged=tuple(sizes))
        return law.with_curves() if sizes and law._merit() > self._merit() else self

    def _merit(self) -> float:
        """The log likelihood, less one for each parameter."""
        rows, model = judged_rows(self.problem)[0], self.problem.model
        fits = best_fits(rows, model, [FAMILIES[model.family]])
        return fits[0].log_likelihood(rounded=False) - len(fits[0].theta) if fits else np.nan

    def with_curves(self) -> Self:
        """The clearest first, as one curve can pass for another."""
        bendable = [
            name
            for name in sorted(self.factors.keys() - self.fixed)
            if self.is_number(name) and len(np.unique(self.x(name))) >= FEWEST_VALUES_FOR_A_CURVE
        ]
        residuals, curved = self.residuals, list[str]()
        while len(curved) < min(MOST_CURVES, self._room // CURVE_WIDTH):
            found = {n: curving(residuals, self.x(n)) for n in bendable if n not in curved}
            if not (name := _clearest(found, CURVE_BY_CHANCE, WORTH_A_CURVE)):
                break
            curved.append(name)
            residuals = replace(residuals, design=np.hstack([residuals.design, self.spline(name)]))
        return replace(self, curved=tuple(curved)) if curved else self

    def with_pairs(self) -> Self:
        residuals, pairs = self.residuals, dict[str, tuple[str, str]]()
        columns = {name: self.columns(name) for name in self._strongest(MOST_PAIRED)}
        products = {
            repr(pair): (pair, (a[:, :, None] * b[:, None, :]).reshape(len(a), -1))
            for pair in itertools.combinations(sorted(columns), 2)
            for a, b in [map(columns.__getitem__, pair)]
            if a.shape[1] * b.shape[1] <= min(12, len(a) / 10, self._room_for(pair))
        }
        while len(pairs) < MOST_PAIRS:
            found = {key: residuals.along(product) for key, (_, product) in products.items()}
            if not (key := _clearest(found, PAIR_BY_CHANCE, WORTH_A_PAIR)):
                break
            pairs[key], product = products.pop(key)
            residuals = replace(residuals, design=np.hstack([residuals.design, product]))
        if not pairs:
            return self
        # A missing pair can pass for a curve.
        return replace(self, pairs=tuple(pairs.values()), curved=()).with_curves()

    def _room_for(self, pair: tuple[str, str]) -> float:
        """A curve crossed with a category is a whole curve for each of its levels."""
        curves = set(pair) & set(self.curved) and not all(map(self.is_number, pair))
        return self._room / MOST_PAIRS / (CURVE_WIDTH if curves else 1)

    def _strongest(self, count: int) -> list[str]:
        """By how much of the outcome each explains alone."""
        rough = self.problem.rough_eta[:, None]
        alone = Residuals(_ranks(rough), np.ones_like(rough))
        return sorted(self.factors, key=lambda n: (alone.along(self.columns(n)).chance, n))[:count]

    def spread(self) -> dict[str, bool]:
        """The predictors along which the errors' size changes, and whether along a curve."""
        seen = self.problem.outcome.seen & (self.problem.outcome.lower != 0)
        if seen.sum() < 15:
            return {}
        ranks = _ranks(np.abs(self.residuals.left[seen]).round(9))
        sizes = Residuals(special.ndtri(0.5 + ranks / (len(ranks) + 1) / 2), np.ones_like(ranks))
        chosen: dict[str, bool] = {}
        while len(chosen) < MOST_FOR_SPREAD:
            found = {
                n: self._on_spread(sizes, n, seen) for n in sorted(self.factors.keys() - chosen)
            }
            findings = {name: finding for name, (finding, _) in found.items()}
            if not (name := _clearest(findings, SPREAD_BY_CHANCE, WORTH_A_SPREAD)):
                break
            chosen[name] = found[name][1]
            added = self.spline(name) if chosen[name] else self.columns(name)
            sizes = replace(sizes, design=np.hstack([sizes.design, added[seen]]))
        return chosen

    def log_gain(self) -> float:
        """How much likelier the outcome is as log-normal than as normal, within its groups."""
        y = self.problem.outcome.lower[:, None]
        if y.min() <= 0:
            return -np.inf
        plain, logged = (replace(self.residuals, values=v).left for v in (y, np.log(y)))
        ratio = (plain**2).sum() / (logged**2).sum()
        return float(len(y) * np.log(ratio) / 2 - np.log(y).sum())

    def spread_explains_tails(self) -> bool:
        """Whether the far-out values are only those where everything spreads widely."""
        if not (along := self.spread()):
            return False
        errors = self.residuals.left[:, 0]
        basis = [self.spline(n) if bent else self.columns(n) for n, bent in along.items()]
        design = np.column_stack([np.ones(len(errors)), *basis])
        sizes = np.log(np.abs(errors) + 0.1 * np.median(np.abs(errors)))
        evened = errors / np.exp(design @ np.linalg.lstsq(design, sizes)[0])
        return bool((evened**4).mean() < 5 * (evened**2).mean() ** 2)  # a normal's ratio is 3

    def _on_spread(self, sizes: Residuals, name: str, rows: Array) -> tuple[Finding, bool]:
        straight = self.columns(name)[rows]
        line = sizes.along(straight)
        if not self.is_number(name) or len(np.unique(straight)) < FEWEST_VALUES_FOR_A_CURVE:
            return line, False
        curve = sizes.along(bends(straight[:, 0], 5))
        beyond = curving(replace(sizes, design=np.hstack([sizes.design, straight])), straight[:, 0])
        both = Finding(1.5 * min(line.chance, 2 * curve.chance), max(line.share, curve.share))
        return both, beyond.holds(0.05, WORTH_A_CURVE)


def _clearest(found: Mapping[str, Finding], by_chance: float, worth: float) -> str | None:
    clear = [
        name for name, finding in found.items() if finding.holds(by_chance / len(found), worth)
    ]
    return max(clear, key=lambda name: round(found[name].share, 9), default=None)


def _ranks(columns: Array) -> Array:
    return pd.DataFrame(columns).rank().to_numpy()
