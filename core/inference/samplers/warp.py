"""Bends a proposal along one parameter, so that a normal takes the shape of its posterior.

The log of a scale that may be zero has a long shelf on one side, which no ellipsoid covers.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array
from ..target import Density, Ellipsoid

NARROW = 0.12  # a log that is known this well is close to normal
PROBES = np.sinh(np.linspace(-3.9, 3.9, 27))  # in standard deviations from the peak
FINE, SCORES = np.sinh(np.linspace(-3.9, 3.9, 235)), np.linspace(-4, 4, 41)
MOST_BEND = 0.14  # short of 1/6, where the map would stop rising
FOLLOWED = 1.5  # how far the other parameters go along with it, on the second of two paths


@dataclass(frozen=True, eq=False)
class Warp:
    """A rising map, straight between its knots and beyond them."""

    place: int
    knots: Array  # evenly spaced
    values: Array

    @classmethod
    def all_of(cls, density: Density, peak: Ellipsoid) -> list[Self]:
        """From the density's height along each skewed parameter."""
        sds = np.linalg.norm(peak.root, axis=1)
        places = [place for place in density.skewed if sds[place] > NARROW]
        if not places:
            return []
        followed = np.array([PROBES, PROBES.clip(-FOLLOWED, FOLLOWED)])[..., None]
        paths = np.array([followed * (peak.root @ peak.root[j] / sds[j]) for j in places])
        for path, place in zip(paths, places, strict=True):
            path[..., place] = PROBES * sds[place]
        heights = density.value(peak.centre + paths.reshape(-1, len(sds)))
        heights = heights.reshape(len(places), 2, -1).max(axis=1)
        return [
            cls(j, peak.centre[j] + sds[j] * SCORES, peak.centre[j] + sds[j] * _quantiles(own))
            for j, own in zip(places, heights, strict=True)
            if np.isfinite(own.max())
        ]

    def apply(self, points: Array) -> Array:
        """In place. Returns the log of its slope."""
        spacing = self.knots[1] - self.knots[0]
        along, rises = (points[:, self.place] - self.knots[0]) / spacing, np.diff(self.values)
        piece = along.clip(0, len(rises) - 1).astype(np.intp)
        points[:, self.place] = self.values[piece] + (along - piece) * rises[piece]
        return np.log(rises / spacing)[piece]


@dataclass(frozen=True, eq=False)
class Skew:
    """Near the peak it takes each standard score z to z + a z², as Cornish and Fisher do.

    A level with few events has a skewed effect. That matters little for one, but it adds up.
    """

    bends: Array

    @classmethod
    def of(cls, density: Density, peak: Ellipsoid, warped: list[int]) -> Self:
        axes = 2 * np.eye(len(peak.centre))
        up, down = np.split(density.value(peak.place(np.vstack([axes, -axes]))), 2)
        bends = np.nan_to_num((up - down) / 16).clip(-MOST_BEND, MOST_BEND)
        bends[warped] = 0
        return cls(bends)

    def apply(self, z: Array) -> tuple[Array, Array]:
        """The new scores, and the log of the map's determinant. Far out, it is straight again."""
        reach = np.sqrt(9 + z * z)
        slopes = 1 + 6 * self.bends * z / reach
        return z + 6 * self.bends * (reach - 3), np.log(slopes) @ np.ones(len(self.bends))


def _quantiles(heights: Array) -> Array:
    """At the normal SCORES, of the density that has these log heights at the PROBES."""
    density = np.exp(np.interp(FINE, PROBES, np.maximum(heights - heights.max(), -40)))
    below = np.append(0, np.cumsum((density[1:] + density[:-1]) * np.diff(FINE)))
    return np.interp(special.ndtr(SCORES), below / below[-1], FINE)
