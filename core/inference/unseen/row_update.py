"""Redraws all the unseen cells of a row at once, for columns so tied that none can move alone."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array
from ...families import Gaussian
from ...models.joint.basis import Basis
from ...models.variables import Values
from .cell_update import CellUpdate, Conditional, DiscreteUpdate, State
from .continuous import WIDER, ContinuousUpdate
from .random_numbers import RandomNumbers

MOST_PATTERNS = 64
TIGHT = 2.0  # a weight on a standardised feature, over σ or on the scale of log odds


def find_blocks(basis: Basis, cells: Sequence[CellUpdate], count: int) -> list["RowUpdate"]:
    """One for each of the commonest patterns of two or more unseen cells."""
    if len(cells) < 2:
        return []
    unseen = np.zeros((count, len(cells)), dtype=bool)
    for place, part in enumerate(cells):
        unseen[part.rows, place] = True
    rows = np.flatnonzero(unseen.sum(axis=1) > 1)
    patterns, which, counts = np.unique(unseen[rows], False, True, True, axis=0)
    return [
        RowUpdate(
            basis,
            [cells[j] for j in np.flatnonzero(patterns[k]).tolist()],
            rows[which.ravel() == k],
        )
        for k in np.argsort(-counts, kind="stable")[:MOST_PATTERNS]
    ]


def tied(cells: Sequence[CellUpdate], state: State) -> list[CellUpdate]:
    """Those that some regression leans on heavily."""

    def leaning(part: CellUpdate) -> float:
        sizes = [0.0]
        for equation in part.equations:
            weights = state[equation.name]
            size = np.abs(weights.linear.mean(axis=0))
            size *= np.exp(-weights.extras[0].mean()) if equation.normal else 1.5 / equation.unit
            own = equation.name == part.column.name and not equation.normal
            sizes.append((size[:, 1:] if own else size[:, part.held]).max(initial=0))
        return max(sizes)

    return [part for part in cells if part.tight or leaning(part) > TIGHT]


class RowUpdate:
    """Proposes the other cells at random, then each normal cell given those proposed so far.

    The cells still to come are integrated out, so where all is linear and unbounded it is exact.
    """

    def __init__(self, basis: Basis, cells: Sequence[CellUpdate], rows: Array) -> None:
        self.rows, self.changing = rows, basis.holding(*(part.column.name for part in cells))
        self.equations = list(
            dict.fromkeys(equation for part in cells for equation in part.equations)
        )
        self.places = {part.column.name: np.searchsorted(part.rows, rows) for part in cells}
        self.listed = [part for part in cells if isinstance(part, DiscreteUpdate)]
        self.loose = [
            part for part in cells if isinstance(part, ContinuousUpdate) and not part.plain
        ]
        # A cell with limits of its own goes first, so that the others make room for it.
        normal = (part for part in cells if isinstance(part, ContinuousUpdate) and part.plain)
        self.normal = sorted(normal, key=lambda part: not part.limited)
        self.guided = any(part.tight for part in self.normal[-1:])
        self.plain = [
            equation
            for equation in self.equations
            if equation.normal
            and (
                equation.name in self.places
                or all(
                    equation in part.plain or equation not in part.equations for part in self.normal
                )
            )
        ]

    def _log_density(self, given: Conditional, trial: Values) -> Array:
        total = given.score(self.equations, trial)
        for part in self.listed:
            name = part.column.name
            log_prior = np.broadcast_to(part.log_prior[:, 0], (len(part.options), len(part.rows)))
            order = np.argsort(part.options)
            chosen = order[np.searchsorted(part.options[order], trial[name])]
            total += log_prior[chosen, self.places[name]]
        return total

    def draw(self, given: Conditional, random: RandomNumbers) -> Values:
        count = len(self.rows)
        now = {name: given.values[name] for name in self.places}
        trial = dict(now)
        for name, options in ((part.column.name, part.options) for part in self.listed):
            other = options[(random.uniform(count) * len(options)).astype(int)]
            trial[name] = np.where(random.uniform(count) < 0.7, other, now[name])
        gain = -self._log_density(given, now)
        for part in self.loose:
            name, place = part.column.name, self.places[part.column.name]
            u = random.between(np.zeros(1), np.full(1, WIDER), part.lower[place], part.upper[place])
            trial[name] = part.value(u)
            gain += part.unproposed(u) - part.unproposed(part.latent(now[name], random))
        if self.normal:
            weights = given.whitened(self.plain)
            slopes = weights[..., [part.own[0] for part in self.normal[::-1]]].swapaxes(1, 2)
            root = np.linalg.cholesky(slopes @ slopes.swapaxes(1, 2))
            # Each row of `pull` turns the features into one cell's standard score.
            pull = np.linalg.solve(root, slopes @ weights)[:, ::-1]
            sds = 1 / np.diagonal(root, 0, 1, 2)[:, ::-1]
            gain += self._in_turn(given, pull, sds, now, None)
            gain -= self._in_turn(given, pull, sds, trial, random)
        moved = random.accepts(gain + self._log_density(given, trial))
        return {name: np.where(moved, trial[name], now[name]) for name in now}

    def _in_turn(
        self,
        given: Conditional,
        pull: Array,
        sds: Array,
        values: dict[str, Array],
        random: RandomNumbers | None,
    ) -> Array:
        """The proposal's log density at `values`. Given `random`, it first draws them, in place."""
        so_far = values | {p.column.name: p.column.from_latent(np.zeros(1)) for p in self.normal}
        rest, total = pull @ given.rest, np.zeros(given.rest[:, 0].shape)
        for j, part in enumerate(self.normal):
            name, sd = part.column.name, sds[:, j, None]
            lower, upper = part.lower[self.places[name]], part.upper[self.places[name]]
            pulled = pull[:, j : j + 1, given.held] @ given.features(so_far)
            mean = -sd * (rest[:, j] + pulled[:, 0])
            if part is self.normal[-1] and self.guided:
                mean, sd = part.guided(given, so_far, mean, sd)
                total -= np.log(sd)
            if random:
                values[name] = part.column.from_latent(random.between(mean, sd, lower, upper))
            so_far[name] = values[name]
            total -= 0.5 * ((part.column.latent(values[name]) - mean) / sd) ** 2
            if np.isfinite(lower).any() or np.isfinite(upper).any():
                total -= _log_mass((lower - mean) / sd, (upper - mean) / sd)
        return total


def _log_mass(low: Array, high: Array) -> Array:
    """Of a standard normal. Most limits are too far away to matter."""
    log_mass, near = np.zeros(low.shape), (low > -6) | (high < 6)
    log_mass[near] = Gaussian(0.0, 1.0).log_between(low[near], high[near])
    return log_mass
