"""Redraws a column whose unseen cells have one value in each group, by a Metropolis step a group.

The group's intercept takes up the change in its rows' mean prediction. Otherwise the two would hold
each other in place, the more tightly the larger the group.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Generator, sums_by
from ...models.joint.equation import Equation
from ...models.joint.group_columns import GroupColumn
from ...models.joint.joint_model import JointModel
from .cell_update import Conditional, State
from .completed_rows import CompletedRows


@dataclass(frozen=True, eq=False)
class Piece:
    """The cells that lie in one batch."""

    batch: CompletedRows
    rows: Array
    groups: Array


class GroupUpdate:
    """An equation among `by_group` explains a column like this one, so counts once a group."""

    def __init__(
        self,
        tied: GroupColumn,
        model: JointModel,
        outcome: Equation,
        batches: Sequence[tuple[CompletedRows, Array]],
        by_group: Collection[str],
        rng: Generator,
    ) -> None:
        self.tied, self.model, self.outcome, self.by_group = tied, model, outcome, by_group
        self.column, self.rng, self.groups = model.columns[tied.name], rng, len(tied.known)
        self.changing = model.basis.holding(*filter(None, [tied.name, tied.follower]))
        self.pieces = [
            Piece(batch, cells.rows, tied.index[place[cells.rows]])
            for batch, place in batches
            for cells in batch.cells
            if cells.column.name == tied.name
        ]
        self.sizes = np.bincount(tied.index[self.column.unseen], minlength=self.groups)
        seen = self.column.values[~self.column.unseen]
        start = rng.choice(seen, (self.pieces[0].batch.random.chains, self.groups))
        self.value = np.where(np.isnan(tied.known), start, tied.known)
        for piece in self.pieces:
            given = piece.batch.conditional(piece.rows, self.changing, {})
            piece.batch.put(piece.rows, given, {tied.name: self.value[:, piece.groups]})

    def _proposal(self) -> tuple[Array, Array]:
        """A value for each chain and group, and the log of its Hastings ratio."""
        column, shape, rng = self.column, self.value.shape, self.rng
        if column.options is not None:
            trial = rng.choice(column.options, shape)
            # A log-normal equation scores the log, of which a larger whole number spans less.
            return trial, np.log(
                self.value / trial
            ) if column.normal and column.on_log else 0 * trial
        discrete = column.family.support.discrete
        step = rng.choice([0.3, 1.2], shape) * rng.standard_normal(shape)
        latent = column.latent(self.value + discrete * rng.uniform(-0.5, 0.5, shape))
        trial = column.from_latent(latent + step)
        stretched = column.family.support.positive and not column.normal
        gain = column.centre_and_spread[1] * step * stretched
        trial = np.round(trial) if discrete else trial
        return trial, np.where(self._allowed(column.name, trial), gain, -np.inf)

    def _allowed(self, name: str, values: Array) -> Array:
        column = self.model.columns[name]
        lower, upper = column.limits(-np.inf, np.inf)
        return (
            (values >= lower - column.whole / 2)
            & (values <= upper + column.whole / 2)
            & (values > column.domain)
        )

    def _trial(self, piece: Piece, given: Conditional, trial: Array) -> dict[str, Array]:
        tied = self.tied
        values = {tied.name: trial[:, piece.groups]}
        if tied.follower and tied.follows is not None and given.values[tied.follower].ndim > 1:
            column, now = self.model.columns[tied.follower], given.values[tied.follower]
            moved = column.from_latent(column.latent(now) + (trial - self.value)[:, piece.groups])
            values[tied.follower] = np.where(tied.follows[piece.groups], moved, now)
        return values

    def _scores(self, piece: Piece, given: Conditional, values: dict[str, Array]) -> Array:
        equations = piece.batch.equations.values()
        once = given.score([e for e in equations if e.name in self.by_group], values)
        each = given.score([e for e in equations if e.name not in self.by_group], values)
        return sums_by(piece.groups, each + once / self.sizes[piece.groups], self.groups)

    def step(self, state: State) -> Array:
        """Returns the outcome's θ, with the intercepts that have moved."""
        tied, name, free = self.tied, self.outcome.name, np.isnan(self.tied.known)
        trial, gain = self._proposal()
        trial = np.where(free & np.isfinite(gain), trial, self.value)
        drop, rows, moves = np.zeros(trial.shape), np.zeros(self.groups), []
        for piece in self.pieces:
            given = piece.batch.conditional(piece.rows, self.changing, state)
            new = self._trial(piece, given, trial)
            old = {key: given.values[key] for key in new}
            moves.append((piece, given, old, new))
            if name in piece.batch.equations:
                before, after = (given.linear(self.outcome, given.features(v)) for v in (old, new))
                drop += sums_by(piece.groups, (after - before)[:, 0], self.groups)
                rows += np.bincount(piece.groups, minlength=self.groups)
            if tied.follower in new:
                refused = ~self._allowed(tied.follower, new[tied.follower]) & (
                    new[tied.follower] != old[tied.follower]
                )
                gain = np.where(sums_by(piece.groups, refused, self.groups) > 0, -np.inf, gain)
        theta, drop = state[name].theta, np.nan_to_num(drop / np.maximum(rows, 1))
        shifted, by_prior = self._lowered(theta, drop)
        after_state = {**state, name: replace(state[name], theta=shifted)}
        for piece, given, old, new in moves:
            gain += self._scores(piece, replace(given, state=after_state), new)
            gain -= self._scores(piece, given, old)
        accepted = gain + by_prior > -self.rng.standard_exponential(gain.shape)
        self.value = np.where(accepted, trial, self.value)
        for piece, given, old, new in moves:
            kept = {key: np.where(accepted[:, piece.groups], new[key], old[key]) for key in new}
            piece.batch.put(piece.rows, given, kept)
        return self._lowered(theta, drop * accepted)[0]

    def _lowered(self, theta: Array, drop: Array) -> tuple[Array, Array]:
        """θ with each group's intercept lower by so much, and the change in its log prior."""
        regression, which = self.outcome.regression, self.tied.term
        term, theta = regression.terms[which], theta.copy()
        if term.channel or term.design.codings[0] != ():
            return theta, np.zeros(drop.shape)
        intercepts, precision, pull = regression.column_prior(theta, which, 0)
        intercepts -= drop
        return theta, -drop * pull - precision * drop**2 / 2
