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

    def standard_residual(self, node: Node, features: Array) -> Array:
        return self.linear(node, features)[..., 0, :] * np.exp(-self.state[node.name].extras[0])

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

    def __init__(self, basis: Basis, column: Column, nodes: Sequence[Node], rows: Array) -> None:
        self.column, self.rows = column, rows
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

    def __init__(
        self,
        basis: Basis,
        column: Column,
        nodes: Sequence[Node],
        rows: Array,
        options: Array,
        chances: Array,  # (options, rows), beside what the nodes say
    ) -> None:
        super().__init__(basis, column, nodes, rows)
        self.options, self.log_prior = options, np.log(chances.astype(float))[:, None]
        # A log-normal node scores the log, and a whole number spans less of it the larger it is.
        if column.normal and column.on_log and any(n.name == column.name for n in self.nodes):
            self.log_prior -= np.log(options)[:, None, None]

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
