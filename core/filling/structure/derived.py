"""Columns that are worked out from others: sums and differences, or products, ratios and powers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, Generator
from ...errors import quoted
from ...models.joint.column import ImputedColumn

MOST_PARTS, SPARE_ROWS, MOST_ROWS = 30, 8, 400
CLOSE = 0.1  # rounding may leave this share of a column's standard deviation, and no more
AGREEING, ROUNDS = 0.95, 6


@dataclass(frozen=True, eq=False)
class Relation:
    """`weights` @ values is a constant, to within rounding; or the same of their logs."""

    members: Sequence[ImputedColumn]  # the derived column first
    weights: Array
    sums: Array  # what that came to in each complete row
    logged: bool
    exact: bool  # the derived column is worked out from its parts as they were recorded

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.members]

    @property
    def description(self) -> str:
        return f"'{self.names[0]}' is worked out from {quoted(self.names[1:])}"

    def _scaled(self, values: Array) -> Array:
        return np.where(values > 0, np.log(values), np.nan) if self.logged else values

    def _balanced(self, values: Array, sums: Array, freedom: Array) -> Array:
        """`values` is (members, copies, rows). Each takes up the gap by its share of `freedom`."""
        weights, scaled = self.weights[:, None, None], self._scaled(values)
        gap = (weights * scaled).sum(axis=0) - sums
        moved = scaled - gap * weights * freedom / (weights**2 * freedom).sum(axis=0)
        moved = np.exp(moved) if self.logged else moved
        return np.where(np.isfinite(moved) & (freedom > 0), moved, values)

    @cached_property
    def _rows(self) -> Array:
        return np.flatnonzero(np.any([column.unseen for column in self.members], axis=0))

    @cached_property
    def _unseen(self) -> Array:
        return np.array([column.unseen[None, self._rows] for column in self.members])

    @cached_property
    def _limits(self) -> tuple[Array, Array]:
        """Each cell's own, and the narrower ones that hold it where its row has other blanks.

        A ratio of two draws can be anything, so those keep near the values that were seen.
        """
        rows, members = self._rows, self.members
        own = np.swapaxes(
            [c.limits(c.lower[None, rows], c.upper[None, rows]) for c in members], 0, 1
        )
        own = np.where(self._unseen, own, [column.values[None, rows] for column in members])
        near = np.transpose([column.reach for column in members])[..., None, None].clip(*own)
        return own, np.where(self._unseen.sum(axis=0) > 1, near, own)

    @cached_property
    def _freedom(self) -> Array:
        variances = np.array([np.nanvar(self._scaled(column.values)) for column in self.members])
        variances[0] *= 1e9
        return self._unseen * variances[:, None, None]

    def enforce(self, values: Mapping[str, Array], rng: Generator) -> None:
        """A blank derived cell follows its parts. Where it was seen, its blank parts give way."""
        rows, unseen, (limits, near) = self._rows, self._unseen, self._limits
        now = np.array(np.broadcast_arrays(*(values[name][..., rows] for name in self.names)))
        now = self._with_zeros(now, unseen) if self.logged else now
        sums = rng.choice(self.sums, now.shape[1:])
        sums = np.where(unseen[0] & self.exact, self.sums.mean(), sums)
        freedom = self._freedom * np.ones(now.shape)
        now = now.clip(*near)
        for _ in range(ROUNDS):  # one that has reached its limit, such as a zero, stays there
            stuck = (now <= near[0]) | (now >= near[1])
            free = self._balanced(now, sums, freedom * np.where(stuck, 1e-12, 1))
            if ((now := free.clip(*near)) == free).all():
                break
        # Each is rounded in turn, the coarsest first, and those that are left make up for it.
        for j in [*np.argsort([-column.step for column in self.members[1:]]) + 1, 0]:
            now[j], freedom[j] = self.members[j].rounded(now[j]), 0
            now = self._balanced(now, sums, freedom).clip(*limits)
        for name, (own,), cells in zip(self.names, unseen, now, strict=True):
            if own.any():
                values[name][:, rows[own]] = cells[:, own]

    def _with_zeros(self, now: Array, unseen: Array) -> Array:
        """A product is zero just where one of its parts is."""
        zeroed = np.array([(column.values == 0).any() for column in self.members])[:, None, None]
        zero = np.where(unseen[0], (now[1:] == 0).any(axis=0), now[0] == 0)
        wanting = zero & ~(now[1:] == 0).any(axis=0)
        now = np.where(unseen & zeroed & wanting, 0, now)
        now[0] *= ~zero
        usual = [np.median(column.values[column.values > 0]) for column in self.members]
        return np.where(unseen & ~zero & (now <= 0), np.reshape(usual, (-1, 1, 1)), now)


def find_relations(
    columns: Mapping[str, ImputedColumn],
    suspects: Mapping[str, Sequence[str]],
) -> list[Relation]:
    """`suspects` gives each column that the others explain closely, with the likeliest parts."""
    found: list[Relation] = []
    for name, parts in reversed(list(suspects.items())):
        if any(name in relation.names for relation in found):
            continue
        derived = {relation.names[0] for relation in found}
        # A derived column would only stand in for its own parts.
        for offered in dict.fromkeys([tuple(p for p in parts if p not in derived), tuple(parts)]):
            members = [columns[n] for n in (name, *offered[:MOST_PARTS])]
            if relation := _exact(members, False) or _exact(members, True):
                found.append(relation)
                break
    return found


def _exact(members: list[ImputedColumn], logged: bool) -> Relation | None:
    """Whether the first follows from some of the rest, to within their rounding."""
    usable = np.array([c.values > 0 if logged else ~c.unseen for c in members])
    kept, rows = [0], usable[0]
    for j in range(1, len(members)):  # as many as leave enough complete rows
        signed = logged and members[j].unseen.sum() + usable[j].sum() < 0.5 * len(rows)
        if not signed and (rows & usable[j]).sum() >= 1.5 * len(kept) + SPARE_ROWS:
            kept, rows = [*kept, j], rows & usable[j]
    while len(kept) > 1:
        rows = np.flatnonzero(usable[kept].all(axis=0))[:MOST_ROWS]
        values = np.array([members[j].values[rows] for j in kept])
        x = np.log(values) if logged else values
        spreads = x.std(axis=1) + 1e-300
        z = (x - x.mean(axis=1, keepdims=True)) / spreads[:, None]
        inverse = np.linalg.inv(z[1:] @ z[1:].T + 1e-12 * len(rows) * np.eye(len(z) - 1))
        slopes = inverse @ (z[1:] @ z[0])
        noise = (z[0] - slopes @ z[1:]).std() * (len(rows) / (len(rows) - len(z))) ** 0.5
        if not noise < CLOSE or z[0].std() < 0.5:
            return None
        clear = np.abs(slopes) / np.sqrt(inverse.diagonal()) / (noise + 1e-9)
        if clear.min() > 5:
            return _within_rounding([members[j] for j in kept], values, logged)
        idle = np.flatnonzero(clear < 1) if (clear < 1).any() else [clear.argmin()]
        kept = np.delete(kept, np.array(idle[: max(len(idle) // 2, 1)]) + 1).tolist()
    return None


def _within_rounding(members: list[ImputedColumn], values: Array, logged: bool) -> Relation | None:
    if np.unique(values, axis=1).shape[1] < len(members) + SPARE_ROWS:
        return None
    steps = np.array([column.step for column in members])[:, None]
    errors = steps / 2 + 1e-6 * np.abs(values)
    x, errors = (np.log(values), errors / values) if logged else (values, errors)
    agreeing = np.ones(x.shape[1], dtype=bool)
    for _ in range(2):  # the second time without any mistyped rows
        centred = x - x[:, agreeing].mean(axis=1, keepdims=True)
        weights = np.r_[-1, np.linalg.lstsq(centred[1:, agreeing].T, centred[0, agreeing])[0]]
        agreeing = np.abs(weights @ centred) <= 1.2 * np.abs(weights) @ errors
        if agreeing.mean() < AGREEING:
            return None
    # A total is the one member whose sign differs, wherever it stands among the columns.
    marked = [(np.sign(weights) == np.sign(weight)).sum() == 1 for weight in weights]
    first = int(np.argmax([(c.values == 0).any() for c in members] if logged else marked))
    order = [first, *np.delete(np.arange(len(members)), first)]
    own = np.abs(weights @ centred) <= 1.2 * np.abs(weights[first]) * errors[first]
    sums = (weights @ x)[agreeing]
    return Relation(
        [members[j] for j in order], weights[order], sums, logged, own.mean() > AGREEING
    )
