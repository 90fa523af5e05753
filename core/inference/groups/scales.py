"""Which parts of θ one normal approximation covers, and the few scales that it depends on."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, runs
from ...models.regression import Regression, Rows
from ...models.terms.term import Term, TermRows
from .layout import MOST_PAIRED, Layout, SparseLayout

LOGIT_TO_PROBIT = 16 * 3**0.5 / (15 * np.pi)
MOSTLY_ALONE = 0.7  # groups for each row
SPARSE = 0.08  # the share of a dense layout's products under which a sparse one is quicker


@dataclass(frozen=True, eq=False)
class Scales:
    """It covers one linear predictor, or several with the same groupings.

    One grouping keeps its blocks apart. The effects of any `beside` it count among the slopes.
    Where most groups are single rows, the data fix only σ² + sd². That ridge is straight in the
    log of the sum and the log of the ratio, a change of coordinates whose Jacobian is constant.
    The sds of two nested terms lie on such a ridge too.
    """

    regression: Regression
    channels: range
    which: tuple[int, ...]  # that grouping's term in each channel; none where there are curves only
    rows: int
    beside: tuple[int, ...] = ()
    with_noise: bool = True
    with_curves: bool = True
    yes_no: bool = False
    crossed: bool = False  # by one large term, so that an exact factor for each draw is too slow
    outer: int | None = None  # the place in θ of the sd of a term that this one lies within

    @cached_property
    def span(self) -> slice:
        """Of the coefficients in θ."""
        spans = self.regression.spans
        return slice(spans[self.channels[0]].start, spans[self.channels[-1]].stop)

    @cached_property
    def slopes(self) -> Array:
        """Their places in θ."""
        spans = [self.span, *(self.regression.effect_spans[j] for j in self.beside)]
        return np.concatenate([np.arange(span.start, span.stop) for span in spans])

    @cached_property
    def terms(self) -> list[Term]:
        return [self.regression.terms[j] for j in self.which]

    @cached_property
    def columns(self) -> int:
        """How many effects a group has."""
        return sum(term.columns for term in self.terms)

    @cached_property
    def parts(self) -> list[tuple[int, Term, slice]]:
        """Each term's place, the term, and its share of a group's effects."""
        own = runs(term.columns for term in self.terms)
        return list(zip(self.which, self.terms, own, strict=True))

    def root(self, theta: Array) -> Array:
        root = np.zeros((len(theta), *[max(self.columns, 1)] * 2))
        for which, term, own in self.parts:
            root[:, own, own] = term.root(theta[:, self.regression.scale_spans[which]])
        return root

    def effects(self, theta: Array) -> list[Array]:
        """Views of θ, one for each of a group's effects: (draws, groups)."""
        spans = self.regression.effect_spans
        blocks = (term.by_block(theta[:, spans[which]]) for which, term, _ in self.parts)
        return [column for own in blocks for column in own.swapaxes(0, 1)]

    def white_effects(self, theta: Array) -> Array:
        """Standard normal under their prior: (columns, draws, groups)."""
        white = [self.regression.white_effects(theta, which) for which in self.which]
        return np.concatenate(white or [np.zeros((len(theta), 1, 1))], axis=1).swapaxes(0, 1)

    @cached_property
    def contrasts(self) -> Array:
        """Each channel, and each difference of two. A row's curvature is a sum of their squares."""
        units = np.eye(len(self.channels))
        return np.array([*units, *(a - b for a, b in itertools.combinations(units, 2))])

    def stacked(self, channel: int, by_row: Array) -> Array:
        """What adds to one channel, as it adds to each contrast. Rows are the first axis."""
        signs = self.contrasts[:, self.channels.index(channel)]
        return by_row if len(signs) == 1 else np.concatenate([sign * by_row for sign in signs])

    def _stacked_terms(self, rows: Rows, which: tuple[int, ...]) -> tuple[TermRows, int]:
        terms, index = self.regression.terms, rows.terms[which[0]].index
        matrix = np.hstack([self.stacked(terms[j].channel, rows.terms[j].matrix) for j in which])
        return TermRows(matrix, np.tile(index, len(self.contrasts))), terms[which[0]].blocks

    def _fixed(self, rows: Rows) -> Array:
        return np.hstack([self.stacked(j, rows.matrices[j]) for j in self.channels])

    def layout(self, rows: Rows, by_draw: bool = False) -> Layout:
        """`by_draw`, if each draw will weigh the rows in its own way."""
        if not by_draw and (sparse := self.sparse_layout(rows)):
            return sparse
        beside = (self._stacked_terms(rows, (j,)) for j in self.beside)
        matrix = np.hstack([self._fixed(rows), *(own.dense(blocks) for own, blocks in beside)])
        if self.which:
            return Layout(matrix, *self._stacked_terms(rows, self.which))
        smooths = () if by_draw else self.regression.designs[self.channels[0]].smooths
        nothing = TermRows(np.zeros((len(matrix), 1)), np.zeros(len(matrix), dtype=np.intp))
        return Layout(matrix, nothing, 1, smooths[0][1] if smooths else None)

    def sparse_layout(self, rows: Rows) -> SparseLayout | None:
        """Where it is the quicker, and fits in memory."""
        if not (self.which and self.beside):
            return None
        beside = [self._stacked_terms(rows, (j,)) for j in self.beside]
        layout = SparseLayout(self._fixed(rows), beside, *self._stacked_terms(rows, self.which))
        dense = layout.blocks * len(self.slopes) ** 2 / 2
        return layout if layout.pairs < min(SPARSE * dense, MOST_PAIRED / self.columns**2) else None

    @cached_property
    def noise(self) -> tuple[int, float] | None:
        """The place and the power of the extra that sets the spread within groups, such as σ."""
        regression = self.regression
        if self.with_noise and 0 in self.channels:
            for place, extra in enumerate(regression.family.extras, regression.coefficients):
                if extra.power:
                    return place, extra.power
        return None

    @cached_property
    def positions(self) -> list[int]:
        spans = (self.regression.scale_spans[j] for j in (*self.which, *self.beside))
        own = [place for span in spans for place in range(span.start, span.stop)]
        curves = self.regression.curves if self.with_curves else []
        own += [curve.scale for curve in curves if curve.channel in self.channels]
        return [self.noise[0], *own] if self.noise else own

    def log_noise(self, theta: Array) -> Array:
        return self.noise[1] * theta[:, self.noise[0]] if self.noise else np.zeros(len(theta))

    @property
    def first_sd(self) -> int:
        return self.regression.scale_spans[self.which[0]].start

    @cached_property
    def ridge(self) -> bool:
        alone = (term.blocks > MOSTLY_ALONE * self.rows for term in self.terms)
        return any(alone) and self.terms[0].design.codings[0] == ()

    @property
    def attenuated(self) -> bool:
        return self.yes_no and self.ridge

    def attenuation(self, theta: Array) -> Array:
        """With one yes or no a group, the data fix only the slopes over this factor."""
        return np.sqrt(1 + LOGIT_TO_PROBIT**2 * np.exp(2 * theta[:, self.first_sd]))

    @cached_property
    def _rival(self) -> tuple[int, float] | None:
        """The place and the power of what shares a ridge with the first sd."""
        if self.noise and self.ridge:
            return self.noise
        return None if self.outer is None or self.ridge else (self.outer, 1)

    def read(self, theta: Array) -> Array:
        named = theta[:, : self.regression.dimension].copy()
        if self._rival:
            (place, power), own = self._rival, self.first_sd
            rival, sd = power * theta[:, place], theta[:, own]
            named[:, place], named[:, own] = np.logaddexp(2 * rival, 2 * sd) / 2, sd - rival
        return named[:, self.positions]

    def written(self, point: Array, theta: Array) -> Array:
        """A copy of θ without its effects, with these scales in it."""
        named = np.empty((len(point), self.regression.dimension))
        named[:] = theta[:, : self.regression.dimension]
        named[:, self.positions] = point
        if self._rival:
            (place, power), own = self._rival, self.first_sd
            rival = named[:, place] - np.logaddexp(0, 2 * named[:, own]) / 2
            named[:, place], named[:, own] = rival / power, rival + named[:, own]
        return named
