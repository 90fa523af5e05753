"""A family joined to its designs, and the vector θ of all their parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Generator, Numbers, runs, single
from ..families import Family
from ..families.family import LOG, SIGMA, Natural
from .formula import Interaction
from .terms.design import Design
from .terms.term import Term, TermRows
from .variables import SIZE, Values

MOST_KEPT_EFFECTS, FEWEST_DRAWS = 10_000_000, 1000


@dataclass(frozen=True, eq=False)
class Rows:
    """What a regression needs to know about some rows, apart from their outcomes."""

    matrices: tuple[Array, ...]  # one a design, each of shape (..., rows, coefficients)
    size: Array
    terms: tuple[TermRows, ...] = ()
    offset: Array | None = None  # added to the first linear predictor
    seed: int | None = None  # for the effects of new groups, where rows are wanted together

    def __len__(self) -> int:
        return self.matrices[0].shape[-2]

    def take(self, rows: Array | slice) -> "Rows":
        return Rows(
            tuple(matrix[..., rows, :] for matrix in self.matrices),
            self.size[..., rows],
            tuple(term.take(rows) for term in self.terms),
            None if self.offset is None else self.offset[..., rows],
            self.seed,
        )

    def in_single(self) -> "Rows":
        terms = tuple(TermRows(single(term.matrix), term.index) for term in self.terms)
        offset = None if self.offset is None else single(self.offset)
        return Rows(tuple(map(single, self.matrices)), single(self.size), terms, offset, self.seed)

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        """End to end, and averaged over the chains where each has its own completion."""

        def stacked(matrices: Iterable[Array]) -> Array:
            return np.concatenate([m.mean(axis=0) if m.ndim > 2 else m for m in matrices])

        terms = (
            TermRows(stacked(t.matrix for t in own), stacked(t.index for t in own))
            for own in zip(*(part.terms for part in parts), strict=True)
        )
        matrices = map(stacked, zip(*(part.matrices for part in parts), strict=True))
        return cls(tuple(matrices), stacked(part.size for part in parts), tuple(terms))


@dataclass(frozen=True, eq=False)
class Curve:
    """A smooth term's bends: some of a design's coefficients, normal with an unknown scale."""

    term: Interaction
    channel: int
    span: slice  # of the bends in θ
    scale: int  # the place in θ of the log of their standard deviation


@dataclass(frozen=True, eq=False)
class Regression:
    """Each of the family's linear predictors is its design's slopes, plus any terms.

    θ holds each design's standardised coefficients, the log of each extra parameter, and the
    scales of each curve and each term. Those are its `dimension`, and have names. The terms'
    effects come after them.
    """

    family: type[Family]
    designs: tuple[Design, ...]
    terms: tuple[Term, ...] = ()

    @cached_property
    def spans(self) -> list[slice]:
        """The part of θ behind each of the family's channels."""
        return runs([len(d.scale) for d in self.designs] + [1] * len(self.family.extras))

    @cached_property
    def curves(self) -> list[Curve]:
        curves: list[Curve] = []
        for channel, (design, span) in enumerate(zip(self.designs, self.spans, strict=False)):
            for term, own in design.smooths:
                bends = slice(span.start + own.start, span.start + own.stop)
                curves.append(Curve(term, channel, bends, self.spans[-1].stop + len(curves)))
        return curves

    @cached_property
    def penalised(self) -> Array:
        """Which entries of θ, before the effects, are a curve's bends."""
        others = np.zeros(self.dimension - self.coefficients, dtype=bool)
        return np.concatenate([*(design.penalised for design in self.designs), others])

    @property
    def multilevel(self) -> bool:
        """Whether some coefficients have a prior whose scale is learnt from the data."""
        return bool(self.terms or self.curves)

    @cached_property
    def scale_spans(self) -> list[slice]:
        start = self.spans[-1].stop + len(self.curves)
        return runs([len(term.names) for term in self.terms], start)

    @cached_property
    def effect_spans(self) -> list[slice]:
        return runs([term.columns * term.blocks for term in self.terms], self.dimension)

    @property
    def dimension(self) -> int:
        return self.spans[-1].stop + len(self.curves) + sum(len(term.names) for term in self.terms)

    @property
    def width(self) -> int:
        return self.effect_spans[-1].stop if self.terms else self.dimension

    def affordable(self, draws: int) -> int:
        """How many of these draws of every effect fit in memory."""
        return (
            min(draws, max(MOST_KEPT_EFFECTS // self.width, FEWEST_DRAWS)) if self.terms else draws
        )

    @property
    def coefficients(self) -> int:
        return self.spans[len(self.designs) - 1].stop

    @property
    def sigma(self) -> int:
        """The place of log σ in θ, in a family that has one."""
        return self.coefficients + self.family.extras.index(SIGMA)

    @cached_property
    def names(self) -> list[str]:
        """One for each entry of θ before the effects."""
        names: list[str] = []
        for predictor, design in zip(self.family.predictors, self.designs, strict=True):
            for name in design.names:
                names.append(_unused(predictor.prefix + name, names))
        names += [_unused(extra.name, names) for extra in self.family.extras]
        for curve in self.curves:
            written = ":".join(factor.wrap(factor.column) for factor in curve.term)
            names.append(
                _unused(f"{self.family.predictors[curve.channel].prefix}sd({written})", names)
            )
        return names + [_unused(name, names) for term in self.terms for name in term.names]

    @cached_property
    def slope_names(self) -> list[str]:
        """Of the coefficients that have a prior of their own: all but the bends."""
        return [self.names[j] for j in range(self.coefficients) if not self.penalised[j]]

    @cached_property
    def derived_names(self) -> list[str]:
        return [_unused(name, self.names) for name in self.family.derived_names]

    @cached_property
    def reported_names(self) -> list[str]:
        rest = self.names[self.coefficients :]
        return [*self.slope_names, *rest, *self.naturals, *self.derived_names]

    @cached_property
    def naturals(self) -> dict[str, tuple[int, Natural]]:
        """Where a design is only an intercept, its textbook form and its place in θ."""
        offered = (self.family.natural, *(other.natural for other in self.family.predictors[1:]))
        return {
            _unused(natural.name, self.names): (span.start, natural)
            for natural, design, span in zip(offered, self.designs, self.spans, strict=False)
            if natural and design.codings == ((),) and not self.terms
        }

    @cached_property
    def bounded(self) -> dict[str, tuple[int, Natural]]:
        """Every parameter that is positive or a probability."""
        extras = enumerate(self.family.extras, self.coefficients)
        scales = [*(curve.scale for curve in self.curves), *self.group_sds]
        links = {j: extra.link for j, extra in extras} | dict.fromkeys(scales, LOG)
        named = {self.names[j]: (j, Natural(self.names[j], link)) for j, link in links.items()}
        return named | self.naturals

    @cached_property
    def group_sds(self) -> dict[int, tuple[Term, int]]:
        """By place in θ: the term and the column that each standard deviation is for."""
        return {
            span.start + column: (term, column)
            for term, span in zip(self.terms, self.scale_spans, strict=True)
            for column in range(term.columns)
        }

    def rows(self, inputs: Values) -> Rows:
        size = inputs[SIZE]
        matrices = tuple(design.matrix(inputs, size.shape[-1]) for design in self.designs)
        return Rows(matrices, size, tuple(term.rows(inputs) for term in self.terms))

    def channels(self, theta: Array, rows: Rows, without: int | None = None) -> list[Numbers]:
        """For θ of shape (draws, dimension), arrays that broadcast to (draws, rows).

        The effects of the term at `without` are left out.
        """
        channels = [theta[:, span] for span in self.spans]
        for j, matrix in enumerate(rows.matrices):
            if matrix.ndim == 2:
                channels[j] = channels[j] @ matrix.T
            else:
                channels[j] = (matrix @ channels[j][..., None])[..., 0]
        if rows.offset is not None:
            channels[0] = channels[0] + rows.offset
        return self.plus_terms(channels, theta, rows.terms, rows.seed, without)

    def plus_terms(
        self,
        channels: list[Numbers],
        theta: Array,
        rows: Sequence[TermRows],
        seed: int | None = None,
        without: int | None = None,
    ) -> list[Numbers]:
        for which, (term, own) in enumerate(zip(self.terms, rows, strict=True)):
            if which != without:
                added = self.contribution(which, theta, own, seed)
                channels[term.channel] = channels[term.channel] + added
        return channels

    def contribution(
        self, which: int, theta: Array, rows: TermRows, seed: int | None = None
    ) -> Array:
        scales, effects = theta[:, self.scale_spans[which]], theta[:, self.effect_spans[which]]
        return self.terms[which].apply(scales, effects, rows, seed)

    def inverse_root(self, theta: Array, which: int) -> Array:
        """What turns one block of a term's effects into standard normal values."""
        root = self.terms[which].root(theta[:, self.scale_spans[which]])
        return 1 / root if root.shape[1] == 1 else np.linalg.inv(root)

    def effects_constant(self, theta: Array, which: int) -> Array:
        """The part of their log prior that only the scales set."""
        root = self.terms[which].root(theta[:, self.scale_spans[which]])
        return -self.terms[which].blocks * np.log(np.diagonal(root, 0, 1, 2)).sum(axis=1)

    def white_effects(self, theta: Array, which: int) -> Array:
        """Standard normal under their prior, and of shape (draws, columns, blocks)."""
        effects = self.terms[which].by_block(theta[:, self.effect_spans[which]])
        return self.inverse_root(theta, which) @ effects

    def effects_prior(self, theta: Array, which: int) -> Array:
        squares = (self.white_effects(theta, which) ** 2).sum(axis=(1, 2))
        return self.effects_constant(theta, which) - squares / 2

    def column_prior(self, theta: Array, which: int, column: int) -> tuple[Array, Array, Array]:
        """One column of a term's effects, as a view of θ; its prior's precision; and its pull."""
        term, inverse = self.terms[which], self.inverse_root(theta, which)
        precision = (inverse.swapaxes(1, 2) @ inverse)[:, [column]]
        effects = term.by_block(theta[:, self.effect_spans[which]])
        return effects[:, column], precision[..., column], -(precision @ effects)[:, 0]

    def with_effects(self, theta: Array, rng: Generator) -> Array:
        """With effects drawn from their prior, given these scales."""
        pairs = zip(self.terms, self.scale_spans, strict=True)
        return np.hstack(
            [theta[:, : self.dimension], *(t.draw(theta[:, s], rng) for t, s in pairs)]
        )

    def add_gradient(self, gradient: Array, slopes: list[Array], rows: Rows) -> None:
        """From each row's slope in each channel: the chain rule through `channels`."""
        for j, (span, slope) in enumerate(zip(self.spans, slopes, strict=True)):
            if j >= len(rows.matrices):
                gradient[:, span.start] += slope.sum(axis=-1)
            elif rows.matrices[j].ndim == 2:
                gradient[:, span] += slope @ rows.matrices[j]
            else:
                gradient[:, span] += (slope[:, None] @ rows.matrices[j])[:, 0]
        for term, span, own in zip(self.terms, self.effect_spans, rows.terms, strict=True):
            gradient[:, span] += term.gradient(slopes[term.channel], own)

    def given(self, theta: Array, rows: Rows) -> Family:
        return self.family.at(self.channels(theta, rows), rows.size)

    def report(self, theta: Array) -> dict[str, Array]:
        """Each parameter by name, in the user's units."""
        parts = [d.to_user @ theta[:, s].T for d, s in zip(self.designs, self.spans, strict=False)]
        report = dict(zip(self.names, np.concatenate(parts), strict=False))
        for name, (position, natural) in self.bounded.items():
            report[name] = natural.link.inverse(natural.sign * theta[:, position])
        for term, span in zip(self.terms, self.scale_spans, strict=True):
            report.update(zip(self.names[span], term.report(theta[:, span]), strict=True))
        report.update(zip(self.derived_names, self.family.derived(report), strict=True))
        return {name: report[name] for name in self.reported_names}


def _unused(name: str, taken: list[str]) -> str:
    """A column may be called `sigma` or `shape` too."""
    return _unused(name + "_", taken) if name in taken else name
