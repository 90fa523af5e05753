"""A family joined to its designs, and the vector θ of all their parameters."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Numbers
from ..families import Family
from ..families.family import SIGMA, Natural
from .terms.design import Design
from .variables import SIZE, Values


@dataclass(frozen=True, eq=False)
class Rows:
    """What a regression needs to know about some rows, apart from their outcomes."""

    matrices: tuple[Array, ...]  # one a design, each of shape (..., rows, coefficients)
    size: Array
    offset: Array | None = None  # added to the first linear predictor

    def __len__(self) -> int:
        return self.matrices[0].shape[-2]

    def take(self, rows: Array | slice) -> "Rows":
        offset = None if self.offset is None else self.offset[..., rows]
        return Rows(tuple(m[..., rows, :] for m in self.matrices), self.size[..., rows], offset)

    def of_chain(self, chain: int) -> "Rows":
        offset = (
            self.offset[chain] if self.offset is not None and self.offset.ndim > 1 else self.offset
        )
        return Rows(tuple(m[chain] if m.ndim > 2 else m for m in self.matrices), self.size, offset)


@dataclass(frozen=True, eq=False)
class Regression:
    """θ holds each design's standardised coefficients, then the log of each extra parameter."""

    family: type[Family]
    designs: tuple[Design, ...]

    @cached_property
    def spans(self) -> list[slice]:
        """The part of θ behind each of the family's channels."""
        sizes = [len(design.scale) for design in self.designs] + [1] * len(self.family.extras)
        return list(itertools.starmap(slice, itertools.pairwise([0, *itertools.accumulate(sizes)])))

    @property
    def dimension(self) -> int:
        return self.spans[-1].stop

    @property
    def coefficients(self) -> int:
        return self.spans[len(self.designs) - 1].stop

    @property
    def sigma(self) -> int:
        """The place of log σ in θ, in a family that has one."""
        return self.coefficients + self.family.extras.index(SIGMA)

    @cached_property
    def names(self) -> list[str]:
        """One for each entry of θ."""
        names: list[str] = []
        for predictor, design in zip(self.family.predictors, self.designs, strict=True):
            for name in design.names:
                names.append(_unused(predictor.prefix + name, names))
        return names + [_unused(extra.name, names) for extra in self.family.extras]

    @cached_property
    def naturals(self) -> dict[str, tuple[int, Natural]]:
        """Where a design is only an intercept, its textbook form and its place in θ."""
        offered = (self.family.natural, *(other.natural for other in self.family.predictors[1:]))
        return {
            _unused(natural.name, self.names): (span.start, natural)
            for natural, design, span in zip(offered, self.designs, self.spans, strict=False)
            if natural and design.codings == ((),)
        }

    @cached_property
    def bounded(self) -> dict[str, tuple[int, Natural]]:
        """Every parameter that is positive or a probability."""
        extras = enumerate(self.family.extras, self.coefficients)
        return {self.names[j]: (j, Natural(e.name, e.link)) for j, e in extras} | self.naturals

    def rows(self, inputs: Values) -> Rows:
        size = inputs[SIZE]
        return Rows(tuple(design.matrix(inputs, size.shape[-1]) for design in self.designs), size)

    def channels(self, theta: Array, rows: Rows) -> list[Numbers]:
        """For θ of shape (draws, dimension), arrays that broadcast to (draws, rows)."""
        channels = [theta[:, span] for span in self.spans]
        for j, matrix in enumerate(rows.matrices):
            if matrix.ndim == 2:
                channels[j] = channels[j] @ matrix.T
            else:
                channels[j] = (matrix @ channels[j][..., None])[..., 0]
        if rows.offset is not None:
            channels[0] = channels[0] + rows.offset
        return channels

    def add_gradient(self, gradient: Array, slopes: list[Array], rows: Rows) -> None:
        """From each row's slope in each channel: the chain rule through `channels`."""
        for j, (span, slope) in enumerate(zip(self.spans, slopes, strict=True)):
            if j >= len(rows.matrices):
                gradient[:, span.start] += slope.sum(axis=-1)
            elif rows.matrices[j].ndim == 2:
                gradient[:, span] += slope @ rows.matrices[j]
            else:
                gradient[:, span] += (slope[:, None] @ rows.matrices[j])[:, 0]

    def given(self, theta: Array, rows: Rows) -> Family:
        return self.family.at(self.channels(theta, rows), rows.size)

    def report(self, theta: Array) -> dict[str, Array]:
        """Each parameter by name, in the user's units."""
        parts = [d.to_user @ theta[:, s].T for d, s in zip(self.designs, self.spans, strict=False)]
        report = dict(zip(self.names, np.concatenate(parts), strict=False))
        for name, (position, natural) in self.bounded.items():
            report[name] = natural.link.inverse(natural.sign * theta[:, position])
        return report


def _unused(name: str, taken: list[str]) -> str:
    """A column may be called `sigma` or `shape` too."""
    return _unused(name + "_", taken) if name in taken else name
