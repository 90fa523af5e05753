"""Leave-out scores with a group's own effect integrated out (Li, Qiu, Zhang and Feng, 2016).

What a row or a group sways most is that effect. Without it the importance weights are even.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Array
from ...families import Family
from ...models.problem import Problem
from ...models.regression import Rows
from ...models.terms.groups import GroupEffects
from ...prediction.completion import CompletedDraws
from ..scores import Scores, chance_below, log_likelihood
from .psis import Weigh

NODES, REACH = 33, 6  # along one effect, out to so many of its prior's standard deviations
MOST_ROWS_IN_A_GROUP = 100  # in a larger one, no row sways the effect much more than the rest of θ


@dataclass(frozen=True, eq=False)
class GroupRows:
    """Some rows under each draw, ready to be tried with other values of their groups' effects."""

    draws: CompletedDraws
    positions: Array
    rows: Rows
    channels: list[Array]

    @classmethod
    def of(cls, draws: CompletedDraws, positions: Array) -> "GroupRows":
        regression = draws.problem.regression
        rows = regression.rows(draws.inputs(positions))
        return cls(draws, positions, rows, regression.channels(draws.theta, rows))

    def take(self, rows: Array) -> "GroupRows":
        channels = [c if c.shape[-1] == 1 else c[:, rows] for c in self.channels]
        return GroupRows(self.draws, self.positions[rows], self.rows.take(rows), channels)

    def _place(self, term: GroupEffects) -> int:
        return self.draws.problem.regression.terms.index(term)

    def groups(self, term: GroupEffects) -> Array:
        return self.rows.terms[self._place(term)].index

    def matrix(self, term: GroupEffects) -> Array:
        """What multiplies the effects: (draws, rows, columns)."""
        matrix = self.rows.terms[self._place(term)].matrix
        return np.broadcast_to(matrix, (len(self.draws.theta), *matrix.shape[-2:]))

    def root(self, term: GroupEffects) -> Array:
        span = self.draws.problem.regression.scale_spans[self._place(term)]
        return term.root(self.draws.theta[:, span])

    def loads(self, term: GroupEffects) -> Array:
        """What multiplies standard normal effects: (columns, draws, rows)."""
        return np.einsum("nra,nai->inr", self.matrix(term), self.root(term), order="C")

    def effects(self, term: GroupEffects) -> Array:
        """Of shape (draws, columns, rows)."""
        span = self.draws.problem.regression.effect_spans[self._place(term)]
        return term.by_block(self.draws.theta[:, span])[..., self.groups(term)]

    def white_effects(self, term: GroupEffects) -> Array:
        """Standard normal under their prior."""
        regression = self.draws.problem.regression
        return regression.inverse_root(self.draws.theta, self._place(term)) @ self.effects(term)

    def contribution(self, term: GroupEffects) -> Array:
        place, regression = self._place(term), self.draws.problem.regression
        return regression.contribution(place, self.draws.theta, self.rows.terms[place])

    def moved(self, term: GroupEffects, by: Array) -> list[Array]:
        """The channels, with more added to the one that the term adds to."""
        return [c + by if j == term.channel else c for j, c in enumerate(self.channels)]

    def at(self, channels: list[Array]) -> Family:
        return self.draws.problem.regression.family.at(channels, self.rows.size)

    def log_likelihood(self, channels: list[Array]) -> Array:
        return log_likelihood(self.at(channels), self.draws.problem.outcome.take(self.positions))


def row_without_its_effect(draws: CompletedDraws, position: int, weigh: Weigh) -> Scores | None:
    """By quadrature along the one direction of its group's effects that the row pulls them in."""
    problem = draws.problem
    term, members = _smallest_group(problem, position)
    if len(members) > MOST_ROWS_IN_A_GROUP:
        return None
    group = GroupRows.of(draws, members)
    own = group.take(members == position)
    effects = own.effects(term)[..., 0]
    loads = own.matrix(term)[:, 0].mean(axis=0)
    pulled = np.atleast_2d(np.cov(effects.T)) @ loads
    if not (variance := pulled @ loads) > 0:
        return None
    # In units of the prior, along the line `effects + t × direction`.
    direction, regression = pulled / variance, problem.regression
    inverse = regression.inverse_root(draws.theta, regression.terms.index(term))
    start, stride = (inverse @ effects[..., None])[..., 0], inverse @ direction
    widest = 1 / np.linalg.norm(stride, axis=1)
    # The nodes lie close where the row holds the effect, and ever wider out to the prior's tails.
    narrowest = np.minimum(own.channels[term.channel].std(), widest)
    u = np.linspace(-1, 1, NODES)[:, None] * np.arcsinh(REACH * widest / narrowest)
    t = narrowest * np.sinh(u)
    logs = np.log(np.cosh(u)) - t * np.vecdot(start, stride) - (t / widest) ** 2 / 2
    scores = group.log_likelihood(
        group.moved(term, t[..., None] * (group.matrix(term) @ direction))
    )
    logs += scores[..., members != position].sum(axis=-1)
    chances = special.softmax(np.fmax(logs, -1e300), axis=0)[..., None]
    top = np.fmax(scores[..., members == position].max(axis=0), -1e300)
    each = top + np.log((chances * np.exp(scores[..., members == position] - top)).sum(axis=0))
    log_weights, trusted = weigh(-each)
    if not trusted[0] or np.median(chances.max(axis=0)) > 0.45:  # the nodes are too far apart
        return None
    # The chance of a lower value is dear, so each draw has it at one node, evenly picked.
    levels = (np.arange(len(each)) * (5**0.5 - 1) / 2 + 0.5) % 1
    picks = (chances[:-1, :, 0].cumsum(axis=0) < levels).sum(axis=0)
    shifts = t[picks, np.arange(len(each)), None] * (own.matrix(term) @ direction)
    parts, outcome = own.at(own.moved(term, shifts)), problem.outcome.take(own.positions)
    below = np.nan_to_num(chance_below(parts, outcome))
    return Scores.weighing(each, below, parts.support, outcome, log_weights)


def _smallest_group(problem: Problem, position: int) -> tuple[GroupEffects, Array]:
    """Of those that the row is in: its term, and its rows that have an outcome."""

    def members(term: GroupEffects) -> Array:
        groups = problem.groups[term.key]
        return np.flatnonzero((groups == groups[position]) & problem.outcome.informative)

    return min(((term, members(term)) for term in problem.groupings), key=lambda pair: len(pair[1]))
