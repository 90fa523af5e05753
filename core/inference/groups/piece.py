"""Scores some rows of a few groups, at every node of a quadrature rule."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ...arrays import Array, is_single
from ...models.likelihood import Batch
from .scales import Scales


class GroupSums:
    """Weighted sums by group, of arrays of shape (..., rows, draws) whose rows are in order."""

    def __init__(self, groups: Array, weights: Array) -> None:
        self.counts, self.weights = np.bincount(groups), weights
        self.matrices: dict[tuple[int, np.dtype], sparse.csr_array] = {}

    def __call__(self, values: Array) -> Array:
        lines = values.reshape(-1, values.shape[-1])
        if (key := (len(lines) // len(self.weights), values.dtype)) not in self.matrices:
            weights, counts = np.tile(self.weights, key[0]), np.tile(self.counts, key[0])
            parts = weights.astype(key[1]), np.arange(len(lines)), np.append(0, counts.cumsum())
            self.matrices[key] = sparse.csr_array(parts, (len(counts), len(lines)))
        return (self.matrices[key] @ lines).reshape(*values.shape[:-2], -1, values.shape[-1])


class Piece:
    def __init__(self, batch: Batch, rows: Array, scales: Scales, origin: int) -> None:
        """`rows` are in the order of their groups, which are counted from `origin`."""
        self.rows, self.response = batch.rows.take(rows), batch.response.take(rows)
        self.regression, self.which = scales.regression, scales.which
        term, family = self.rows.terms[self.which[0]], self.regression.family
        self.groups = slice(term.index[0] - origin, term.index[-1] - origin + 1)
        self.own, repeats = term.index - term.index[0], batch.repeats[rows]
        self.adding = GroupSums(self.own, repeats)
        self.cumulant = family.cumulant if self.response.method == "logpdf" else None
        self.columns = [  # for each of a group's effects: its channel, and what multiplies it
            (own.channel, _unless_ones(column))
            for which, own in zip(self.which, scales.terms, strict=True)
            for column in self.rows.terms[which].matrix.T
        ]
        if self.cumulant:
            counts = repeats * self.response.limits[0]
            self.sized = GroupSums(self.own, repeats * self.response.size)
            self.counted = GroupSums(self.own, counts)
            self.totals = np.array([np.bincount(self.own, counts * x) for x in term.matrix.T])

    def scores(self, across: Array, effects: Sequence[Array]) -> Array:
        """`across` is θ with its draws last. Effects and scores are (nodes, groups, draws)."""
        scores = self._scores(self._channels(across, effects[0].dtype), effects)
        if is_single(effects[0]) and not np.isfinite(scores.min()):  # it ends at e⁸⁸
            return self.scores(across, [u.astype(float) for u in effects])
        return scores

    def _scores(self, channels: list[Array], effects: Sequence[Array]) -> Array:
        base = channels[0]
        if not self.cumulant:
            channels = self._with_effects(channels, effects)
            response = self.response.in_single() if is_single(base) else self.response
            scores = response.score([channel.swapaxes(-1, -2) for channel in channels])
            return self.adding(scores.swapaxes(-1, -2))
        scores = self.counted(base) - self._cumulants(self.cumulant, base, effects)
        for total, u in zip(self.totals.astype(base.dtype), effects, strict=True):
            scores += np.repeat(total[:, None], u.shape[-1], axis=1) * u
        return scores

    def _channels(self, across: Array, precision: np.dtype) -> list[Array]:
        """As `Regression.channels`, without the term that is integrated out."""
        regression = self.regression
        channels = [across[span].astype(precision, order="C") for span in regression.spans]
        for j, matrix in enumerate(self.rows.matrices):
            channels[j] = np.dot(matrix.astype(precision), channels[j])
        for j, (term, rows) in enumerate(zip(regression.terms, self.rows.terms, strict=True)):
            if j not in self.which:
                effects = across[regression.effect_spans[j]].reshape(term.columns, term.blocks, -1)
                for u, x in zip(effects, rows.matrix.T, strict=True):
                    met = slice(rows.index.min(), rows.index.max() + 1)
                    channels[term.channel] += _by_row(
                        u[met], rows.index - met.start, _unless_ones(x), precision
                    )
        return channels

    def _cumulants(self, cumulant: np.ufunc, base: Array, effects: Sequence[Array]) -> Array:
        """With no slopes by group the exponential factors, and a Poisson's whole sum does."""
        if len(effects) > 1 or self.columns[0][1] is not None:
            odds = np.exp(eta := self._with_effects([base], effects)[0], out=eta)
        elif cumulant is np.positive:
            return self.sized(np.exp(base)) * np.exp(effects[0])
        else:
            odds = np.exp(effects[0]).take(self.own, axis=1)
            odds *= np.exp(base)
        return self.sized(odds if cumulant is np.positive else cumulant(odds, out=odds))

    def _with_effects(self, channels: list[Array], effects: Sequence[Array]) -> list[Array]:
        for (channel, slope), u in zip(self.columns, effects, strict=True):
            part = _by_row(u, self.own, slope, u.dtype)
            channels[channel] = np.add(part, channels[channel], out=part)
        return channels


def _unless_ones(column: Array) -> Array | None:
    return None if (column == 1).all() else column[:, None]


def _by_row(effects: Array, groups: Array, slope: Array | None, precision: np.dtype) -> Array:
    part = effects.astype(precision, order="C", copy=False).take(groups, axis=-2)
    if slope is not None:
        part *= np.repeat(slope.astype(precision), part.shape[-1], axis=1)
    return part
