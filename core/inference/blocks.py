"""Redraws all the unseen cells of a row at once, for columns so tied that none can move alone."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..models.basis import Basis
from ..models.variables import Values
from .cells import Cells, Continuous, Options, State, Surroundings
from .noise import Noise

MOST_PATTERNS = 64
TIGHT = 2.0  # a weight on a standardised feature, over σ or on the scale of log odds


def find_blocks(basis: Basis, cells: Sequence[Cells], count: int) -> list["Block"]:
    """One for each of the commonest patterns of two or more unseen cells."""
    normal = [c for c in cells if isinstance(c, Continuous) and c.plain]
    names = {c.column.name for c in normal}
    usable = [
        *(c for c in cells if isinstance(c, Options)),
        *(c for c in normal if all(n in c.plain for n in c.nodes if n.name in names)),
    ]
    if len(usable) < 2:
        return []
    unseen = np.zeros((count, len(usable)), dtype=bool)
    for place, part in enumerate(usable):
        unseen[part.rows, place] = True
    rows = np.flatnonzero(unseen.sum(axis=1) > 1)
    patterns, which, counts = np.unique(unseen[rows], False, True, True, axis=0)
    return [
        Block(basis, [usable[j] for j in np.flatnonzero(patterns[k])], rows[which.ravel() == k])
        for k in np.argsort(-counts, kind="stable")[:MOST_PATTERNS]
    ]


def tied(cells: Sequence[Cells], state: State) -> list[Cells]:
    """Those that some regression leans on heavily."""

    def leaning(part: Cells) -> float:
        sizes = [0.0]
        for node in part.nodes:
            weights = state[node.name]
            size = np.abs(weights.linear.mean(axis=0))
            size *= np.exp(-weights.extras[0].mean()) if node.normal else 1.5 / node.unit
            own = node.name == part.column.name and not node.normal
            sizes.append((size[:, 1:] if own else size[:, part.held]).max(initial=0))
        return max(sizes)

    return [part for part in cells if leaning(part) > TIGHT]


class Block:
    """Proposes other categories at random, then the normal cells given those."""

    def __init__(self, basis: Basis, cells: Sequence[Cells], rows: Array) -> None:
        self.rows = rows
        self.changing = basis.holding(*(part.column.name for part in cells))
        self.held = self.changing.positions
        self.nodes = list(dict.fromkeys(node for part in cells for node in part.nodes))
        self.places = {part.column.name: np.searchsorted(part.rows, rows) for part in cells}
        self.listed = [part for part in cells if isinstance(part, Options)]
        self.normal = [part for part in cells if isinstance(part, Continuous)]
        self.own = [position for part in self.normal for position in part.own]
        self.plain = [
            node
            for node in self.nodes
            if node.normal and all(node in p.plain or node not in p.nodes for p in self.normal)
        ]

    def _log_density(self, around: Surroundings, trial: Values) -> Array:
        total = around.score(self.nodes, trial)
        for part in self.listed:
            name = part.column.name
            log_prior = np.broadcast_to(part.log_prior[:, 0], (len(part.options), len(part.rows)))
            order = np.argsort(part.options)
            chosen = order[np.searchsorted(part.options[order], trial[name])]
            total += log_prior[chosen, self.places[name]]
        return total

    def draw(self, around: Surroundings, noise: Noise) -> Values:
        count = len(self.rows)
        now = {name: around.values[name] for name in self.places}
        trial, gain = dict(now), np.zeros((noise.lanes, count))
        for part in self.listed:
            other = part.options[(noise.uniform(count) * len(part.options)).astype(int)]
            name = part.column.name
            trial[name] = np.where(noise.uniform(count) < 0.7, other, now[name])
        if self.normal:
            weights = around.whitened(self.plain)
            slopes = weights[..., self.own]
            root = np.linalg.cholesky(slopes.swapaxes(1, 2) @ slopes)
            inverse = np.linalg.inv(root)
            pull = inverse @ slopes.swapaxes(1, 2) @ weights
            rest, origin = pull @ around.rest, {}
            for part in self.normal:
                origin[part.column.name] = part.column.from_latent(np.zeros(1))
            # Under the proposal, `pull @ features` is a standard normal z.
            z_now = rest + pull[..., self.held] @ around.features(now)
            z = np.stack([noise.normal(count) for _ in self.normal], axis=1)
            at_origin = rest + pull[..., self.held] @ around.features(trial | origin)
            latent = inverse.swapaxes(1, 2) @ (z - at_origin)
            gain += 0.5 * ((z**2).sum(axis=1) - (z_now**2).sum(axis=1))
            for part, u in zip(self.normal, latent.swapaxes(0, 1), strict=True):
                place = self.places[part.column.name]
                gain[(u <= part.lower[place]) | (u >= part.upper[place])] = -np.inf
                trial[part.column.name] = part.column.from_latent(u)
        moved = noise.accepts(
            gain + self._log_density(around, trial) - self._log_density(around, now)
        )
        return {name: np.where(moved, trial[name], now[name]) for name in now}
