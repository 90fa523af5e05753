"""Redraws one column's unseen cells, given θ and the rest of their rows."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from ..models.basis import Basis, Features
from ..models.column import Column
from ..models.node import Node, Weights
from ..models.variables import Values
from .noise import Noise

State = Mapping[str, Weights]  # by node
WIDER = 1.5  # than the column, for proposals that know nothing of the row


@dataclass(eq=False)
class Surroundings:
    """Some rows with the features that hold certain columns taken out, to try values in them."""

    changing: Features
    rest: Array  # (lanes, features, rows)
    values: dict[str, Array]
    state: State
    fixed: dict[str, Array] = field(default_factory=dict)

    @property
    def held(self) -> list[int]:
        return self.changing.positions

    def features(self, trial: Values) -> Array:
        lead = max(values.shape[:-2] for values in trial.values())
        shape = (*lead, len(self.rest), self.rest.shape[-1])
        return self.changing.at(ChainMap(dict(trial), self.values), shape)

    def linear(self, node: Node, features: Array) -> Array:
        weights = self.state[node.name].linear
        if node.name not in self.fixed:
            self.fixed[node.name] = weights @ self.rest
        if len(self.held) == 1:
            return self.fixed[node.name] + weights[..., self.held] * features
        return self.fixed[node.name] + weights[..., self.held] @ features

    def score(self, nodes: Sequence[Node], trial: Values) -> Array:
        """The log likelihood of these nodes. Trial values may have a leading axis."""
        features, values = self.features(trial), ChainMap(dict(trial), self.values)
        total = np.zeros((*features.shape[:-2], features.shape[-1]))
        for node in nodes:
            channels = self.state[node.name].channels(self.linear(node, features))
            total += node.score(channels, values)
        return total

    def whitened(self, nodes: Sequence[Node]) -> Array:
        """Normal nodes' weights for their residuals over σ: (lanes, nodes, features)."""
        parts = [self.state[node.name] for node in nodes]
        return np.concatenate([w.linear * np.exp(-w.extras[0])[..., None] for w in parts], axis=1)


class Cells:
    """The unseen cells of one column in one sheet."""

    def __init__(
        self, basis: Basis, column: Column, nodes: Sequence[Node], rows: Array, limits: Array
    ) -> None:
        self.column, self.rows, self.limits = column, rows, limits
        self.changing = basis.holding(column.name)
        self.held = self.changing.positions
        self.nodes = [n for n in nodes if n.name == column.name or n.used[self.held].any()]

    def start(self, noise: Noise) -> Array:
        """Values that know only the column."""
        raise NotImplementedError

    def draw(self, around: Surroundings, now: Array, noise: Noise, tuning: float) -> Array:
        raise NotImplementedError


class Options(Cells):
    """Few values are possible, so each is weighed."""

    options: Array
    log_prior: Array  # (options, 1, rows)

    def among(self, options: Array, log_prior: Array) -> "Options":
        column, (lower, upper) = self.column, self.limits
        self.options, grid = options, options[:, None, None]
        self.log_prior = np.where((lower <= grid) & (grid <= upper), log_prior, -np.inf)
        if column.normal and column.on_log and any(n.name == column.name for n in self.nodes):
            self.log_prior = self.log_prior - np.log(grid)
        return self

    def start(self, noise: Noise) -> Array:
        shares = np.log(self.column.counts(self.options) + 0.01)[:, None, None]
        return self.options[noise.choice(shares + self.log_prior + np.zeros((noise.lanes, 1)))]

    def draw(self, around: Surroundings, now: Array, noise: Noise, tuning: float) -> Array:
        # So many options at a time that the features of all of them stay small.
        batches = 1 + len(self.options) * len(self.held) * now.size // 2**20
        scores = [
            around.score(self.nodes, {self.column.name: options[:, None, None]})
            for options in np.array_split(self.options, min(batches, len(self.options)))
        ]
        return self.options[noise.choice(np.concatenate(scores) + self.log_prior)]


class Continuous(Cells):
    """The normal nodes that are straight in the latent value give a normal proposal.

    With no other nodes that is exact. Otherwise Metropolis's rule corrects it, and a random walk
    serves the cells that the other nodes hold far more tightly. A square gives a cell two
    peaks, and a reflection goes from one to the other.
    """

    def __init__(
        self, basis: Basis, column: Column, nodes: Sequence[Node], rows: Array, limits: Array
    ) -> None:
        super().__init__(basis, column, nodes, rows, limits)
        own = column.coding()
        bent = [
            term
            for term in self.changing.terms
            if [coding for coding in term if coding.factor.column == column.name] != [own]
        ]
        crossed = [term for term in self.changing.terms if term != (own,)]
        self.own = basis.positions([(own,)])
        modelled = any(node.normal and node.name == column.name for node in nodes)
        straight = [
            node
            for node in self.nodes
            if modelled and node.normal and not node.used[basis.positions(bent)].any()
        ]
        self.plain = [n for n in straight if not n.used[basis.positions(crossed)].any()]
        self.crossed = [node for node in straight if node not in self.plain]
        self.others = [node for node in self.nodes if node not in straight]
        lower, upper = limits + column.whole * np.array([[-0.5], [0.5]])
        if not column.family.discrete:
            lower = np.maximum(lower, column.domain)
        self.lower, self.upper = column.latent(lower), column.latent(upper)
        self.stride, self.walks = np.ones(len(rows)), 1
        curved = [
            t for t in bent if any(c.factor.degree > 1 for c in t if c.factor.column == column.name)
        ]
        curved += [
            term for term in bent if len({coding.factor.column for coding in term}) < len(term)
        ]
        self.curved = [node for node in self.others if node.used[basis.positions(curved)].any()]

    def start(self, noise: Noise) -> Array:
        return self._value(noise.between(np.zeros(1), np.ones(1), self.lower, self.upper))

    def _value(self, u: Array) -> Array:
        x = self.column.from_latent(u)
        return np.round(x) + 0.0 if self.column.family.discrete else x

    def _proposal(self, around: Surroundings) -> tuple[Array, Array]:
        if not self.plain:
            return np.zeros(1), np.full(1, WIDER)
        weights = around.whitened(self.plain)
        pull = weights[..., self.own].swapaxes(1, 2) @ weights
        precision, shift = pull[:, 0, self.own], -(pull @ around.rest)[:, 0]
        for node in self.crossed:
            ends = self.column.from_latent(np.arange(2.0))[:, None, None]
            residuals = around.linear(node, around.features({self.column.name: ends}))[..., 0, :]
            at_zero, at_one = residuals * np.exp(-around.state[node.name].extras[0])
            precision = precision + (at_one - at_zero) ** 2
            shift = shift - at_zero * (at_one - at_zero)
        return shift / precision, precision**-0.5

    def _excess(self, around: Surroundings, u: Array) -> Array:
        """The log of the conditional density over the proposal's."""
        column = self.column
        score = around.score(self.others, {column.name: self._value(u)})
        if self.plain:
            return score
        stretch = column.centre_and_spread[1] * u if column.family.positive else 0
        return score + stretch + 0.5 * (u / WIDER) ** 2

    def draw(self, around: Surroundings, now: Array, noise: Noise, tuning: float) -> Array:
        (mean, sd), count = self._proposal(around), len(self.rows)
        if not self.others:
            return self._value(noise.between(mean, sd, self.lower, self.upper))
        if self.column.family.discrete:
            now = now + noise.uniform(count) - 0.5
        u, trial = self.column.latent(now), noise.between(mean, sd, self.lower, self.upper)
        excess, tried = np.fmax(self._excess(around, np.array([u, trial])), -1e300)
        jumped = noise.accepts(tried - excess)
        u, excess = np.where(jumped, trial, u), np.where(jumped, tried, excess)

        def move(trial: Array) -> Array:
            """To a point from which the way back is just as likely."""
            nonlocal u, excess
            inside = (self.lower < trial) & (trial < self.upper)
            tried = self._excess(around, trial := np.where(inside, trial, u))
            gain = tried - excess + (u - trial) * (u + trial - 2 * mean) * (0.5 / sd**2)
            moved = inside & noise.accepts(gain)
            u, excess = np.where(moved, trial, u), np.where(moved, tried, excess)
            return moved

        for node in self.curved:
            move(2 * self._vertex(around, node) - u)
        for _ in range(self.walks):
            chance = noise.uniform(1)
            stride = np.where(chance < 0.15, 3, self.stride * (0.2 + 2.5 * chance))
            walked = move(u + sd * stride * noise.normal(count)).mean(axis=0)
            self.stride = np.minimum(self.stride * np.exp(3 * tuning * (walked - 0.4)), 2)
        if tuning and not noise.common:
            shares = jumped.mean(axis=0)
            self.walks = 0 if shares.min() > 0.4 else int(np.clip(0.5 / shares.mean(), 1, 4))
        return self._value(u)

    def _vertex(self, around: Surroundings, node: Node) -> Array:
        """Of the parabola through a node's linear predictor at three latent values."""
        points = self.column.from_latent(np.array([-0.5, 0, 0.5]))[:, None, None]
        features = around.features({self.column.name: points})
        below, middle, above = around.linear(node, features)[..., 0, :]
        return (below - above) / (4 * (below + above - 2 * middle))
