"""Where another column rises and falls along this one, Bayes's rule turns its regression round.

If y follows x², a regression of x on y has two branches, which no line or curve can follow. So x is
regressed on the other columns alone, and each value is weighed by the chance that it gives to y.
"""

from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import Array, Generator, slices
from .equation import FittedEquation
from .plan import Plan
from .regressions.amounts import TransformedFit
from .regressions.terms import Terms

CLOSE = 0.3  # the share of a column's spread that its errors have
MOST_INVERSIONS, BLOCK_SIZE = 2, 2**18
LEAST_AGAINST = 0.08  # the share of rows in which the slope must clearly go the rarer way
CLEAR, STEP, MOST_ROWS = 0.15, 0.5, 500  # a slope, in errors for one sd; and a step, in sds


def find_inversions(plan: Plan, fits: Mapping[str, FittedEquation], table: Array) -> dict[str, str]:
    """By column, the one that turns along it most plainly. No column is on both sides."""
    turns = {
        (name, other): _turning(plan, name, fitted, table)
        for other, fitted in fits.items()
        for name in _bent_by(plan, fitted)
        if _may_invert(plan, name, fits.get(name), fitted)
    }
    found: dict[str, str] = {}
    for name, other in sorted(turns, key=turns.__getitem__, reverse=True):
        if turns[name, other] > LEAST_AGAINST and not (
            {name, other} & found.keys() or name in found.values()
        ):
            found[name] = other
    return dict(list(found.items())[:MOST_INVERSIONS])


def _may_invert(plan: Plan, name: str, own: FittedEquation | None, other: FittedEquation) -> bool:
    """Not if its own regression is close already, or the closer of the two."""
    if name not in plan.drawn or name in plan.structure.named_families or not (own and own.amount):
        return False
    closer = max(_regression(other)[1].sigma, CLOSE) < _regression(own)[1].sigma
    return closer and not plan.is_derived(name, other.equation.column.name)


def _bent_by(plan: Plan, fitted: FittedEquation) -> list[str]:
    if fitted.heap or not (fitted.amount and isinstance(fitted.amount[1], TransformedFit)):
        return []
    terms, pooled = fitted.amount[0].terms, fitted.amount[0].pooled
    factors = np.concatenate([terms.singles, terms.pairs.ravel()])
    return list(dict.fromkeys(plan.scores.owners[factors["score"]])) if pooled is None else []


def _regression(fitted: FittedEquation) -> tuple[Terms, TransformedFit]:
    assert fitted.amount and isinstance(fitted.amount[1], TransformedFit)
    return fitted.amount[0].terms, fitted.amount[1]


def _turning(plan: Plan, name: str, fitted: FittedEquation, table: Array) -> float:
    column, (terms, fit) = plan.columns[name], _regression(fitted)
    rows = np.flatnonzero(~column.unseen)
    rows = rows[:: 1 + len(rows) // MOST_ROWS]
    moved = np.tile(table[:, rows], (2, 1, 1))
    step = STEP * column.values[rows].std() * np.array([[-1], [1]])
    moved[:, plan.scores.spans[name]] = plan.scores.columns[name].at(column.values[rows] + step)
    below, above = fit.slopes @ terms.at(moved, rows)
    slopes = (above - below) / (2 * STEP * fit.sigma)
    rarer = min((slopes > CLEAR).mean(), (slopes < -CLEAR).mean())
    return float(rarer * min(np.sqrt((slopes**2).mean()), 1))


def evidence(
    plan: Plan, name: str, other: FittedEquation, table: Array, seen: Array, rng: Generator
) -> Callable[[Array], Array]:
    """The log likelihood of the `other` column's values, `seen`, for values tried in the blanks."""
    rows, (terms, fit) = plan.columns[name].positions, _regression(other)
    scores, likelihood = table.take(rows, axis=-1), fit.likelihood(seen[..., rows], len(table), rng)

    def of_some(tried: Array) -> Array:
        each = np.tile(scores, (len(tried), 1, 1, 1))
        each[..., plan.scores.spans[name], :] = plan.scores.columns[name].at(tried)
        return likelihood(terms.at(each, rows))

    together = BLOCK_SIZE // scores.size
    return lambda tried: np.concatenate([of_some(tried[s]) for s in slices(len(tried), together)])
