"""A mixture of multivariate t distributions, from which to propose draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from ...arrays import Array, Generator
from ..target import Ellipsoid


@dataclass(frozen=True, eq=False)
class Component:
    share: float
    df: float
    shape: Ellipsoid

    def log_density(self, z: Array) -> Array:
        """With its share, and up to a constant that all components have."""
        df, dimension = self.df, z.shape[1]
        white = (z - self.shape.centre) @ np.linalg.inv(self.shape.root).T
        constant = special.gammaln((df + dimension) / 2) - special.gammaln(df / 2)
        constant += np.log(self.share) - dimension / 2 * np.log(df)
        constant -= np.linalg.slogdet(self.shape.root)[1]
        return constant - (df + dimension) / 2 * np.log1p(np.einsum("ij,ij->i", white, white) / df)


@dataclass(frozen=True, eq=False)
class Proposal:
    components: tuple[Component, ...]

    @classmethod
    def around(cls, shapes: Sequence[Ellipsoid], shares: Array, df: float) -> Self:
        """A share is wide, so that mass which a peak hides shows up in the weights."""
        shares = (shares + 0.05) / (shares + 0.05).sum()
        main = [Component(0.92 * s, df, shape) for shape, s in zip(shapes, shares, strict=True)]
        wide = [
            Component(0.08 * share, 3, Ellipsoid(shape.centre, 1.5 * shape.root))
            for shape, share in zip(shapes, shares, strict=True)
        ]
        return cls((*main, *wide))

    def adding(self, shape: Ellipsoid, share: float = 0.15, df: float = 5) -> Self:
        kept = (replace(part, share=part.share * (1 - share)) for part in self.components)
        return type(self)((*kept, Component(share, df, shape)))

    def draw(self, count: int, rng: Generator) -> Array:
        """In random order. Each component gives just its share, so the same seed moves smoothly."""
        z = rng.standard_normal((count, len(self.components[0].shape.centre)))
        order = rng.permutation(count)
        ends = np.cumsum([part.share for part in self.components[:-1]]) * count
        for part, own in zip(self.components, np.split(z, ends.round().astype(int)), strict=True):
            own[:] = part.shape.place(
                own / np.sqrt(rng.chisquare(part.df, (len(own), 1)) / part.df)
            )
        return z[order]

    def log_density(self, z: Array) -> Array:
        each = np.array([part.log_density(z) for part in self.components])
        top = each.max(axis=0)
        return top + np.log(np.exp(each - top).sum(axis=0))
