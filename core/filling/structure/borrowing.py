"""What the rest of a row's group, and its neighbours in time, say about one of its cells.

Each row's own value is left out, so a seen row is described just as a blank one is.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Generator
from ...models.joint.group_columns import GroupMeans

MOST_GROUPINGS = 2  # for one column
LEAST_MEMORY = 0.15  # the correlation between neighbours that is worth a look


@dataclass(frozen=True, eq=False)
class Loan:
    """Terms on offer from one source, and how they leave each row's doubt."""

    source: str
    terms: Array  # (terms, rows)
    variance: Array  # that is left in each row, in any unit
    groups: Array | None = None
    shared: Array | None = None  # the part of that variance which a group's blanks have in common

    @property
    def description(self) -> str:
        if self.groups is None:
            return f"its neighbours in '{self.source}'"
        return f"the rows with the same '{self.source}'"

    def correlated(self, shocks: Array, rows: Array, rng: Generator) -> Array:
        if self.groups is None or self.shared is None:
            return shocks
        groups, shared = np.unique(self.groups[rows], return_inverse=True)[1], self.shared[rows]
        common = rng.standard_normal((len(shocks), groups.max() + 1))[:, groups]
        return np.sqrt(1 - shared) * shocks + np.sqrt(shared) * common


def from_groups(groupings: dict[str, Array], responses: Array, residuals: Array) -> list[Loan]:
    """From the groupings that explain most. Both arrays are (responses, rows), NaN where unseen."""
    means = {name: GroupMeans.of(residuals[0], index) for name, index in groupings.items()}
    found = {name: one for name, one in means.items() if one is not None}
    loans = []
    for name in sorted(found, key=lambda name: -found[name].gain)[:MOST_GROUPINGS]:
        index, doubt = groupings[name], found[name].doubt
        others = (GroupMeans.of(x, index) for x in (*residuals[1:], *responses))
        terms = np.nan_to_num([one.others for one in (found[name], *others) if one is not None])
        loans.append(Loan(name, terms, 1 + doubt, index, doubt / (1 + doubt)))
    return loans


def from_neighbours(
    clock: str, times: Array, groups: Array, responses: Array, residuals: Array
) -> list[Loan]:
    """From the nearest seen row on each side, as in an autoregression with uneven steps."""
    order = np.lexsort((times, groups))
    times, groups, places = times[order], groups[order], np.arange(len(order))
    seen = np.flatnonzero(~np.isnan(residuals[0, order]))
    sides = np.array([seen.searchsorted(places) - 1, seen.searchsorted(places, "right")])
    beside = seen[sides.clip(0, len(seen) - 1)]
    found = (sides >= 0) & (sides < len(seen)) & (groups[beside] == groups)
    gaps = np.where(found, np.abs(times[beside] - times), np.inf)
    followers = seen[found[0, seen] & (gaps[0, seen] > 0)]
    if len(followers) < max(10, len(seen) / 4):
        return []
    steps = np.maximum(gaps / np.median(gaps[0, followers]), 0.2)
    terms, variances = [], []
    for x in (residuals[0, order], responses[0, order]):
        x = x - x[seen].mean()
        memory = 1 - np.mean((x[followers] - x[beside[0, followers]]) ** 2) / (2 * x[seen].var())
        if memory > LEAST_MEMORY:
            kept = min(memory, 1 - 1e-9) ** steps
            lost, both = 1 - kept**2, 1 - kept.prod(axis=0) ** 2
            terms.append((kept * lost[::-1] * x[beside]).sum(axis=0) / both)
            variances.append(lost.prod(axis=0) / both + 1e-3)
    back = np.argsort(order)
    return [Loan(clock, np.array(terms)[:, back], variances[0][back])] if terms else []
