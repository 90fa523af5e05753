"""Quick least-squares fits of a column on those before it, by which its model is chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ...arrays import Array
from ..terms.design import Coding
from ..terms.spline import Spline
from .column import ImputedColumn, centre_and_spread

KNOTS, MOST_CURVES, MOST_ROWS = 5, 2, 5000
MARGIN = 0.1  # in standard deviations
BY_CHANCE, LEAST_SHARE = 1e-3, 0.03  # of what a straight line leaves, that a curve must explain


@dataclass(frozen=True)
class Pilot:
    score: float  # the log likelihood for one row
    noise: float | None  # the share of its spread that is left
    bends: tuple[Coding, ...] = ()
    overshoots: float = 0.0  # how many of its rows it expects beyond the largest that was seen
    as_gamma: float = 0.0  # of a log: what `score` gains if the errors are the logs of gamma values


def pilots(x: Array, earlier: Sequence[ImputedColumn], curving: bool) -> dict[str, Pilot]:
    """Of the column as it is, on its parents' own scales or "raw"; and of its log and its root."""
    plain = _Parents.of(x, earlier, raw=False, curving=curving)
    if len(y := x[plain.rows]) < 2:
        return {}
    found = {"plain": plain.fit(y)}
    if plain.codings and any(column.coding() != column.coding(raw=True) for column in earlier):
        raw = _Parents.of(x, earlier, raw=True, curving=curving).fit(y)
        found |= {"raw": raw} if raw.score > found["plain"].score + 3 / len(y) else {}
    if np.nanmin(x) > 0:
        logs = float(np.log(y).mean())
        found["log"] = plain.fit(np.log(y), -logs)
        found["root"] = plain.fit(np.cbrt(y), -math.log(3) - 2 * logs / 3)
        score, overshoots = found["log"].score + found["log"].as_gamma, found["root"].overshoots
        found["gamma"] = replace(found["log"], score=score, overshoots=overshoots)
    elif np.nanmin(x) == 0 and y.any():  # only its curves are of use
        found["zeros"] = plain.fit(np.log(y + y.mean() / 10))
    return found


@dataclass(frozen=True, eq=False)
class _Parents:
    rows: Array
    codings: list[Coding]
    basis: Array  # orthonormal, (features, rows)
    curves: dict[Coding, tuple[Array, Array]]  # a parent's values, and what bending it would add

    @classmethod
    def of(cls, x: Array, earlier: Sequence[ImputedColumn], raw: bool, curving: bool) -> "_Parents":
        """None of them, where too few rows are complete."""
        parts = {c.coding(raw): c.coding(raw).columns({c.name: c.values}) for c in earlier}
        matrix = np.array([x, *(part for own in parts.values() for part in own)])
        rows = np.flatnonzero(np.isfinite(matrix).all(axis=0))
        if len(rows) < 1.5 * len(matrix):
            parts, matrix, rows = {}, x[None], np.flatnonzero(np.isfinite(x))
        rows = rows[:: 1 + len(rows) // MOST_ROWS]
        basis, curves = _orthonormal(matrix[1:, rows]), {}
        for coding, own in parts.items() if curving and len(rows) > 30 + 2 * len(matrix) else ():
            if coding.levels is None and len(np.unique(values := own[0][rows])) > KNOTS:
                z = (values - values.mean()) / values.std()
                held = z.clip(*np.quantile(z, [0.02, 0.98]))  # a few far rows make no curve
                added = np.array([held * z, held * held * z])
                curves[coding] = values, _orthonormal(added - added @ basis.T @ basis)
        return cls(rows, list(parts), basis, curves)

    def fit(self, y: Array, jacobian: float = 0.0) -> Pilot:
        left, bends = y - y.mean(), list[Coding]()
        left -= self.basis @ left @ self.basis
        spare = len(y) - len(self.basis) - 1
        for _ in range(MOST_CURVES * bool(self.curves)):
            shares = {
                c: ((added @ left) ** 2).sum() / (left @ left)
                for c, (_, added) in self.curves.items()
            }
            coding = max(shares, key=shares.__getitem__)
            chance = special.betainc(spare / 2 - 1, 1, 1 - shares[coding]) * len(shares)
            if not (chance < BY_CHANCE and shares[coding] > LEAST_SHARE):
                break
            values, added = self.curves[coding]
            left = left - added @ left @ added
            bends.append(replace(coding, spline=Spline.learn(values, KNOTS)))
        spread = centre_and_spread(y)[1]
        share = max(float(left.std()) / spread, 1e-5)
        noise = (
            share * math.sqrt(len(y) / spare) if len(y) > 2 and spare > 0 and np.ptp(y) else None
        )
        score = jacobian - math.log(share * spread * math.sqrt(2 * math.pi * math.e))
        beyond = special.ndtr((y - left - y.max() - MARGIN * spread) / (share * spread)).sum()
        return Pilot(
            score - 2 * len(bends) / len(y),
            noise,
            tuple(bends),
            float(beyond),
            _gain_as_gamma(left),
        )


def _gain_as_gamma(errors: Array) -> float:
    """The shape is by Minka's approximation to its maximum likelihood."""
    gap = max(errors.max() + math.log(np.exp(errors - errors.max()).mean()), 1e-10)
    shape = (3 - gap + math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    score = shape * (math.log(shape) - 1 - gap) - math.lgamma(shape)
    return score + 0.5 * math.log(2 * math.pi * math.e * max(float(errors.var()), 2e-10))


def _orthonormal(features: Array) -> Array:
    """Centred, and without the directions that are only rounding error."""
    centred = features - features.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300
    sizes, directions = np.linalg.eigh(centred @ centred.T)
    return (directions[:, sizes > 1e-12] / np.sqrt(sizes[sizes > 1e-12])).T @ centred
