"""Leave-out scores with a group's own effect integrated out (Li, Qiu, Zhang and Feng, 2016).

What a row or a group sways most is that effect. Without it the importance weights are even.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import CACHE_SIZED, Array, slices, sums_by
from ...families import Family
from ...models.problem import Problem
from ...models.regression import Rows
from ...models.terms.groups import GroupEffects
from ...prediction.completion import CompletedDraws
from ...progress import report
from ..scores import Scores, chance_below, log_likelihood
from .psis import CAUTIOUS_K, WORST_K, Weigh, smoothed

NODES, REACH = 33, 6  # along one effect, out to so many of its prior's standard deviations
WIDER = 1.8
MOST_ROWS_IN_A_GROUP = 100  # in a larger one, no row sways the effect much more than the rest of θ


@dataclass(frozen=True, eq=False)
class GroupRows:
    """Some rows under each draw, ready to be tried with other values of one term's effects."""

    draws: CompletedDraws
    term: GroupEffects
    positions: Array
    rows: Rows
    channels: list[Array]

    @classmethod
    def of(cls, draws: CompletedDraws, term: GroupEffects, positions: Array) -> "GroupRows":
        regression = draws.problem.regression
        rows = regression.rows(draws.inputs(positions))
        return cls(draws, term, positions, rows, regression.channels(draws.theta, rows))

    def take(self, rows: Array) -> "GroupRows":
        channels = [c if c.shape[-1] == 1 else c[:, rows] for c in self.channels]
        return GroupRows(
            self.draws, self.term, self.positions[rows], self.rows.take(rows), channels
        )

    @property
    def _place(self) -> int:
        return self.draws.problem.regression.terms.index(self.term)

    @property
    def matrix(self) -> Array:
        """What multiplies the effects: (draws, rows, columns)."""
        matrix = self.rows.terms[self._place].matrix
        return np.broadcast_to(matrix, (len(self.draws.theta), *matrix.shape[-2:]))

    @property
    def root(self) -> Array:
        span = self.draws.problem.regression.scale_spans[self._place]
        return self.term.root(self.draws.theta[:, span])

    def effects(self, groups: Array) -> Array:
        """Of shape (draws, columns, groups)."""
        span = self.draws.problem.regression.effect_spans[self._place]
        return self.term.by_block(self.draws.theta[:, span])[..., groups]

    @property
    def eta(self) -> Array:
        return self.channels[self.term.channel]

    def at(self, eta: Array, channels: list[Array] | None = None) -> Family:
        """With other values in the linear predictor that the term adds to."""
        moved = list(channels or self.channels)
        moved[self.term.channel] = eta
        return self.draws.problem.regression.family.at(moved, self.rows.size)

    def log_likelihood(self, eta: Array) -> Array:
        return log_likelihood(self.at(eta), self.draws.problem.outcome.take(self.positions))


def row_without_its_effect(draws: CompletedDraws, position: int, weigh: Weigh) -> Scores | None:
    """By quadrature along the one direction of its group's effects that the row pulls them in."""
    problem = draws.problem
    term, members = _smallest_group(problem, position)
    if len(members) > MOST_ROWS_IN_A_GROUP:
        return None
    group = GroupRows.of(draws, term, members)
    own = group.take(members == position)
    effects = own.effects(problem.groups[term.key][own.positions])[..., 0]
    loads = own.matrix[:, 0].mean(axis=0)
    pulled = np.atleast_2d(np.cov(effects.T)) @ loads
    if not (variance := pulled @ loads) > 0:
        return None
    # In units of the prior, along the line `effects + t × direction`.
    direction, inverse = pulled / variance, np.linalg.inv(own.root)
    start, stride = (inverse @ effects[..., None])[..., 0], inverse @ direction
    widest = 1 / np.linalg.norm(stride, axis=1)
    # The nodes lie close where the row holds the effect, and ever wider out to the prior's tails.
    narrowest = np.minimum(own.eta.std(), widest)
    u = np.linspace(-1, 1, NODES)[:, None] * np.arcsinh(REACH * widest / narrowest)
    t = narrowest * np.sinh(u)
    logs = np.log(np.cosh(u)) - 0.5 * ((start + t[..., None] * stride) ** 2).sum(axis=-1)
    others = group.log_likelihood(group.eta + t[..., None] * (group.matrix @ direction))
    logs += others[..., members != position].sum(axis=-1)
    chances = special.softmax(np.fmax(logs, -1e300), axis=0)[..., None]
    eta = own.eta + t[..., None] * (own.matrix @ direction)
    outcome = problem.outcome.take(own.positions)
    each = special.logsumexp(own.log_likelihood(eta) + np.log(chances), axis=0)
    log_weights, trusted = weigh(-each)
    if not trusted[0] or np.median(chances.max(axis=0)) > 0.45:  # the nodes are too far apart
        return None
    few = len(each) // 4
    parts = own.at(eta[:, :few], [channel[:few] for channel in own.channels])
    below = (chances[:, :few] * np.nan_to_num(chance_below(parts, outcome))).sum(axis=0)
    return Scores.weighing(each, below, parts.support, outcome, log_weights)


def _smallest_group(problem: Problem, position: int) -> tuple[GroupEffects, Array]:
    """Of those that the row is in: its term, and its rows that have an outcome."""

    def members(term: GroupEffects) -> Array:
        groups = problem.groups[term.key]
        return np.flatnonzero((groups == groups[position]) & problem.outcome.informative)

    return min(((term, members(term)) for term in problem.groupings), key=lambda pair: len(pair[1]))


def own_term(problem: Problem, groups: Array, positions: Array) -> GroupEffects | None:
    """The term with these groups, unless another term's effects are theirs alone too."""
    inside = []
    for term in problem.groupings:
        blocks = problem.groups[term.key][positions]
        pairs = len(np.unique(blocks * (groups.max() + 1) + groups))
        if pairs == len(np.unique(blocks)):
            inside.append((term, pairs))
    return inside[0][0] if [pairs for _, pairs in inside] == [len(np.unique(groups))] else None


def groups_as_new(
    draws: CompletedDraws, term: GroupEffects, positions: Array
) -> Iterator[tuple[Array, Scores]]:
    """Rows of whole groups, and their scores. Groups that sway the fit too much are left out."""
    problem, count = draws.problem, len(draws.theta)
    blocks = problem.groups[term.key][positions]
    order = np.argsort(blocks, kind="stable")
    firsts = np.searchsorted(blocks[order], blocks[order])
    width = count * (term.columns**2 + problem.regression.coefficients // 8 * bool(draws.run))
    cuts = [firsts[part.start] for part in slices(len(order), 2 * CACHE_SIZED // width)]
    # The new effects are spread too widely and weighed back, so that some reach a far-out group.
    shocks = WIDER * special.ndtri(_evenly_shuffled(count))[:, None]
    log_shares = special.log_softmax((WIDER**-2 - 1) * shocks**2 / 2, axis=0)
    for rows in np.split(order, np.unique(cuts)[1:]):
        report("Checking the groups", blocks[rows[0]] / term.blocks)
        held = GroupRows.of(draws, term, positions[rows])
        groups, places = np.unique(blocks[rows], return_inverse=True)
        own = (held.matrix * held.effects(groups)[..., places].swapaxes(1, 2)).sum(axis=-1)
        worst_k = WORST_K if problem.complete[held.positions].all() else CAUTIOUS_K
        log_weights, trusted = smoothed(-_log_evidence(held, held.eta - own, own, places), worst_k)
        # Drawn in proportion to their weights, so that the new effects can be evenly spread.
        totals, even = np.exp(log_weights).cumsum(axis=0), (np.arange(count) + 0.5) / count
        picks = np.transpose([np.searchsorted(total[:-1], even) for total in totals.T])[:, places]
        rest, spread, *channels = (
            np.take_along_axis(values, picks, axis=0)
            for values in (held.eta - own, _norm(held.matrix @ held.root), *held.channels)
        )
        parts = held.at(rest + spread * shocks, channels)
        scores = Scores.of(parts, problem.outcome.take(held.positions), log_shares)
        yield rows[trusted[places]], scores.take(trusted[places])


def _norm(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def _evenly_shuffled(count: int) -> Array:
    """One number in each of `count` strata, with neighbours far apart: a golden-ratio lattice."""
    return (np.argsort(np.argsort(np.arange(count) * (5**0.5 - 1) / 2 % 1)) + 0.5) / count


def _log_evidence(held: GroupRows, rest: Array, own: Array, places: Array) -> Array:
    """Of each group's outcomes, given the rest of θ, up to a constant: (draws, groups).

    Each row's log likelihood is taken as a quadratic in its linear predictor, whose integral is
    known. What that leaves out is added at the draw's own effects (Gelfand and Dey, 1994).
    """
    centre, step = held.eta.mean(axis=0) + 0 * rest, np.maximum(2 * held.eta.std(axis=0), 1e-9)
    down, middle, up = held.log_likelihood(centre + np.array([-1, 0, 1])[:, None, None] * step)
    weight = np.maximum(2 * middle - up - down, 0) / step**2
    pull = (up - down) / (2 * step) + weight * (centre - rest)
    loads, groups = np.moveaxis(held.matrix @ held.root, -1, 0), places.max() + 1
    pulls = np.moveaxis(sums_by(places, loads * pull, groups), 0, -1)[..., None]
    precision = np.moveaxis(
        sums_by(places, loads[:, None] * (loads * weight), groups), (0, 1), (2, 3)
    )
    precision = np.nan_to_num(precision) + np.eye(len(loads))
    integral = (pulls * np.linalg.solve(precision, pulls)).sum(axis=(2, 3))
    integral -= np.linalg.slogdet(precision)[1]
    beyond = held.log_likelihood(held.eta) - own * (pull - weight * own / 2)
    return integral / 2 + sums_by(places, beyond, groups)
