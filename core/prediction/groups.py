"""What a fit says about its groups: each one's effect, and how much they differ."""

import numpy as np
import pandas as pd

from ..arrays import Array, sums_by
from ..errors import InputError, check_level, quoted
from ..models.problem import Problem
from ..models.terms.groups import GroupEffects
from ..predictive import Predictive, Sample
from ..predictive.predictive import UNORDERED
from .completion import Completion

MOST_EVALUATIONS, DRAW_LIMITS = 20_000_000, (200, 2000)
SHARE_DRAWS, SHARE_ROWS, NODES = 1000, 200, 21


def _groupings(problem: Problem) -> list[GroupEffects]:
    if not problem.groupings:
        raise InputError("This model has no groups. Add them to the formula, as in '(1 | school)'.")
    return problem.groupings


def _with_means(completion: Completion) -> Problem:
    if not getattr(completion.problem.regression.family, "ordered", True):
        raise InputError(UNORDERED.partition(" Ask")[0] + " See each group's effect on each label.")
    return completion.problem


def _described(problem: Problem, term: GroupEffects, draws: Array, level: float) -> pd.DataFrame:
    """A row for each named group, from draws of shape (draws, blocks)."""
    named = len(term.labels)
    rows = np.bincount(problem.groups[term.key][problem.outcome.informative], minlength=term.blocks)
    tails = [(1 - level) / 2, 0.5, (1 + level) / 2]
    lower, median, upper = np.quantile(draws[:, :named], tails, axis=0)
    groups = {"grouping": term.grouping.name, "group": list(map(":".join, term.labels))}
    return pd.DataFrame(groups).assign(rows=rows[:named], median=median, lower=lower, upper=upper)


def group_effects(problem: Problem, theta: Array, level: float) -> pd.DataFrame:
    check_level(level)
    parts = []
    for term in _groupings(problem):
        span = problem.regression.effect_spans[problem.regression.terms.index(term)]
        effects = term.design.centring @ term.by_block(theta[:, span])
        for column, name in enumerate(term.design.names):
            parts.append(_described(problem, term, effects[:, column], level))
            parts[-1].insert(2, "term", term.prefix + name)
    return pd.concat(parts, ignore_index=True)


def group_averages(completion: Completion, level: float) -> pd.DataFrame:
    """For one trial or unit of exposure, if there are any. Censored values leave `raw` blank."""
    check_level(level)
    problem, rng = _with_means(completion), np.random.default_rng(completion.seed)
    terms = {term.key: term for term in _groupings(problem)}
    rows = np.flatnonzero(problem.outcome.informative)
    outcome = problem.outcome.take(rows)
    draws = completion.for_rows(
        rows, int(np.clip(MOST_EVALUATIONS // len(rows), *DRAW_LIMITS)), rng
    )
    parts = []
    for key, term in terms.items():
        index = problem.groups[key][rows]
        order, totals = np.argsort(index, kind="stable"), np.zeros((len(draws.theta), term.blocks))
        for part, family in draws.given(rows[order]):
            groups, places = np.unique(index[order[part]], return_inverse=True)
            totals[:, groups] += sums_by(places, family.mean(), len(groups))
        sizes = sums_by(index, outcome.size, term.blocks)
        raw = sums_by(index, np.where(outcome.seen, outcome.lower, np.nan), term.blocks) / sizes
        parts.append(_described(problem, term, totals / sizes, level))
        parts[-1].insert(3, "raw", raw[: len(term.labels)])
    return pd.concat(parts, ignore_index=True)


def share_between(completion: Completion, grouping: str | None) -> Predictive:
    """The variance partition coefficient, on the outcome's own scale.

    It is the variance of a row's mean from group to group, against that plus the variance about
    the mean. For a normal model with one intercept a group, that is the intraclass correlation.
    """
    problem, rng = _with_means(completion), np.random.default_rng(completion.seed)
    regression, names = problem.regression, [term.grouping.name for term in _groupings(problem)]
    if grouping not in (None, *names):
        raise InputError(f"There is no grouping '{grouping}'. There are {quoted(names)}.")
    known = np.flatnonzero(problem.outcome.informative)
    positions = known if len(known) <= SHARE_ROWS else rng.choice(known, SHARE_ROWS, False)
    draws = completion.for_rows(positions, SHARE_DRAWS, rng)
    theta, rows = draws.theta.copy(), regression.rows(draws.inputs(positions))
    theta[:, regression.dimension :] = 0
    channels = regression.channels(theta, rows)
    variances, asked = np.zeros((len(channels), *channels[0].shape)), np.zeros(len(theta))
    for name, term, span, own in zip(
        names, regression.terms, regression.scale_spans, rows.terms, strict=True
    ):
        variance = ((own.matrix @ term.root(theta[:, span])) ** 2).sum(axis=-1)
        variances[term.channel] += variance
        asked += variance.mean(axis=1) * (grouping in (None, name))
    # Gauss-Hermite quadrature over the groups' effects. Those of other channels are drawn.
    nodes, weights = np.polynomial.hermite_e.hermegauss(NODES)
    moments = np.zeros((3, *channels[0].shape))
    for node, weight in zip(nodes, weights / weights.sum(), strict=True):
        moved = [channels[0] + node * np.sqrt(variances[0]), *channels[1:]]
        for j in {term.channel for term in regression.terms} - {0}:
            moved[j] = moved[j] + np.sqrt(variances[j]) * rng.standard_normal(channels[0].shape)
        family = regression.family.at(moved, np.ones(1) if problem.model.trials else rows.size)
        gap = family.mean() - regression.family.at(channels, family.size).mean()
        moments += weight * np.array(np.broadcast_arrays(gap, gap**2, family.variance()))
    between, within = (moments[1] - moments[0] ** 2).mean(axis=1), moments[2].mean(axis=1)
    share = (
        np.nan_to_num(between / (between + within), nan=1)
        * asked
        / variances.sum(axis=0).mean(axis=1)
    )
    return Predictive.of(Sample(share[:, None]))
