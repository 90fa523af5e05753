"""Scores whole groups as new ones, with their effects and those nested in them integrated out."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from ...arrays import CACHE_SIZED, Array, differences, slices
from ...models.problem import Problem
from ...models.terms.groups import GroupEffects
from ...prediction.completion import CompletedDraws
from ...progress import report
from ..scores import Scores
from .group_effects import GroupRows
from .psis import CAUTIOUS_K, WORST_K, smoothed

WIDER, TRIMMED = 1.8, 0.03


def own_terms(problem: Problem, groups: Array, positions: Array) -> list[GroupEffects]:
    """Those whose effects belong to one of these groups alone, innermost first.

    None, unless each lies within the next and the last has just these groups.
    """

    def within(inner: Array, outer: Array) -> bool:
        return len(np.unique(inner * (outer.max() + 1) + outer)) == len(np.unique(inner))

    blocks = {term: problem.groups[term.key][positions] for term in problem.groupings}
    inside = [term for term in blocks if within(blocks[term], groups)]
    inside.sort(key=lambda term: -len(np.unique(blocks[term])))
    chain = [groups, *(blocks[term] for term in reversed(inside))]
    nested = all(within(inner, outer) for outer, inner in itertools.pairwise(chain))
    return inside if inside and nested and within(groups, chain[1]) else []


def groups_as_new(
    draws: CompletedDraws, terms: Sequence[GroupEffects], positions: Array
) -> Iterator[tuple[Array, Scores]]:
    """Rows of whole groups, and their scores. Groups that sway the fit too much are left out."""
    problem, count = draws.problem, len(draws.theta)
    blocks, moved = problem.groups[terms[-1].key][positions], sorted({t.channel for t in terms})
    order = np.lexsort([problem.groups[term.key][positions] for term in terms])
    firsts = np.searchsorted(blocks[order], blocks[order])
    columns = sum(term.columns for term in terms)
    width = count * (columns**2 + problem.regression.coefficients // 8 * bool(draws.run))
    cuts = [firsts[part.start] for part in slices(len(order), 2 * CACHE_SIZED // width)]
    # The new effects are spread too widely and weighed back, so that some reach a far-out group.
    shocks = special.ndtri(_evenly_shuffled(count, len(moved)))[..., None]
    shocks[0] *= WIDER
    log_shares = special.log_softmax((WIDER**-2 - 1) * shocks[0] ** 2 / 2, axis=0)
    for rows in np.split(order, np.unique(cuts)[1:]):
        report("Checking the groups", blocks[rows[0]] / terms[-1].blocks)
        held = GroupRows.of(draws, positions[rows])
        places, rest = np.unique(blocks[rows], return_inverse=True)[1], list(held.channels)
        loads = {term: held.loads(term) for term in terms}
        for term in terms:
            rest[term.channel] = rest[term.channel] - held.contribution(term)
        worst_k = WORST_K if problem.complete[held.positions].all() else CAUTIOUS_K
        log_weights, trusted = smoothed(-_log_evidence(held, rest, loads), worst_k)
        # Drawn in proportion to their weights, so that the new effects can be evenly spread.
        totals, even = np.exp(log_weights).cumsum(axis=0), (np.arange(count) + 0.5) / count
        picks = np.transpose([np.searchsorted(total[:-1], even) for total in totals.T])[:, places]
        flat = picks * len(rows) + np.arange(len(rows))
        channels = [channel.take(flat if channel.shape[1] > 1 else picks) for channel in rest]
        for j, shock in zip(moved, shocks, strict=True):
            variance = sum(x**2 for term in terms if term.channel == j for x in loads[term])
            channels[j] += shock * np.sqrt(variance).take(flat)
        scores = Scores.of(held.at(channels), problem.outcome.take(held.positions), log_shares)
        yield rows[trusted[places]], scores.take(trusted[places])


def _evenly_shuffled(count: int, lines: int) -> Array:
    """Lines with one number in each of `count` strata, and neighbours far apart.

    They follow the powers of the golden ratio's counterpart for so many lines.
    """
    ratio = np.roots([1, *[0] * (lines - 1), -1, -1]).real.max()
    lattice = np.outer(ratio ** -np.arange(1.0, lines + 1), np.arange(count)) % 1
    return (lattice.argsort().argsort() + 0.5) / count


def _log_evidence(held: GroupRows, rest: list[Array], loads: dict[GroupEffects, Array]) -> Array:
    """Of each group's outcomes, given the rest of θ, up to a constant: (draws, groups).

    The rows are in the order of their groups. Each one's log likelihood is taken as a quadratic in
    its linear predictors, whose integral is known. What that leaves out is added at the draw's own
    effects (Gelfand and Dey, 1994). Far out that can be huge, so there a draw gets no weight,
    which takes the same share from every θ (Geweke, 1999).
    """
    moved = sorted({term.channel for term in loads})
    pulls, weights = _quadratic(held, rest, moved)
    own = {j: held.channels[j] - rest[j] for j in moved}
    fitted = np.zeros(own[moved[0]].shape)
    for a in moved:
        fitted += own[a] * (pulls[a] - sum(weights[a, b] * own[b] for b in moved) / 2)
    # Effects are eliminated one at a time, and what is left is summed over the next term's groups.
    columns = [(term.channel, load) for term in loads for load in loads[term]]
    pull = np.array([load * pulls[a] for a, load in columns])
    precision = np.array([[x * weights[a, b] * y for b, y in columns] for a, x in columns])
    total, distance = held.log_likelihood(held.channels) - fitted, -2 * fitted
    members, count = np.arange(len(held.positions)), np.zeros(len(held.positions))
    for term in loads:
        first = np.flatnonzero(np.diff(held.groups(term)[members], prepend=-1))
        parts = total, distance, count, pull, precision
        total, distance, count, pull, precision = (np.add.reduceat(x, first, -1) for x in parts)
        members, count = members[first], count + term.columns
        distance += (held.take(members).white_effects(term) ** 2).sum(axis=1)
        for _ in range(term.columns):
            pivot, edges = 1 + precision[0, 0], precision[1:, 0]
            distance += pull[0] ** 2 / pivot
            total += (pull[0] ** 2 / pivot - np.log(pivot)) / 2
            pull = pull[1:] - edges * pull[0] / pivot
            precision = precision[1:, 1:] - edges * edges[:, None] / pivot
    return np.where(distance > special.chdtri(count, TRIMMED), np.inf, total)


def _quadratic(
    held: GroupRows, rest: list[Array], moved: list[int]
) -> tuple[dict[int, Array], dict[tuple[int, int], Array]]:
    """Each row's slopes at `rest`, and its weights, in the channels that the effects move."""
    centres = {j: held.channels[j].mean(axis=0, keepdims=True) for j in moved}
    steps = {j: np.maximum(2 * held.channels[j].std(axis=0), 1e-9) for j in moved}

    def shifted(by: Array) -> Array:
        own = {j: centres[j] + by[:, k, None, None] * steps[j] for k, j in enumerate(moved)}
        return held.log_likelihood([own.get(j, channel) for j, channel in enumerate(rest)])

    first, second = differences(shifted, np.ones(len(moved)))
    weights = {}
    for pair, bend in second.items():
        a, b = (moved[k] for k in pair)
        weight = np.nan_to_num(-bend / (steps[a] * steps[b]))
        weights[a, b] = weights[b, a] = np.maximum(weight, 0) if a == b else weight
    pulls = {
        a: slope / steps[a] + sum(weights[a, b] * (centres[b] - rest[b]) for b in moved)
        for a, slope in zip(moved, first, strict=True)
    }
    return pulls, weights
