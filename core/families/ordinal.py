from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from scipy import special

from ..arrays import Array, Numbers, is_single, single
from ..priors import Gamma
from .counting import softplus
from .family import Extra
from .labelled import Labelled, picked
from .support import positions

FAR = 700.0  # in log odds: the cut point below the first label, and above the last


@dataclass(frozen=True)
class Ordinal(Labelled):
    """McCullagh's proportional odds: a label is the stretch in which η plus logistic noise falls.

    The middle cut point is zero, and the widths of the inner labels set the others. So the
    intercept is the log odds of the upper labels, and the cut points cannot cross.
    """

    widths: tuple[Numbers, ...] = ()

    name = "ordinal"
    label = "Ordinal"
    maths = (
        r"\text{logit}\, P(y > k) = \eta - c_k,\quad c_1 < c_2 < \dots,\quad c_\text{middle} = 0"
    )

    @classmethod
    def having(cls, labels: Sequence[str]) -> type[Self]:
        prior = Gamma(1, (len(labels) - 1) / 16)
        meaning = "the stretch of log odds between this label's two cut points"
        return cls.variant(
            extras=tuple(Extra(f"width[{label}]", meaning, prior) for label in labels[1:-1]),
            derived_names=tuple(f"cut[{low}|{high}]" for low, high in pairwise(labels)),
            support=positions(len(labels)),
        )

    @classmethod
    def at(cls, channels: Sequence[Numbers], size: Numbers = 1.0) -> Self:
        return cls(channels[0], tuple(map(np.exp, channels[1:])))

    @classmethod
    def derived(cls, report: Mapping[str, Array]) -> Sequence[Array]:
        """The cut points as R's polr gives them, with the intercept taken into them."""
        intercept = report.get("Intercept", 0 * next(iter(report.values())))
        return [cut - intercept for cut in _cuts([report[extra.name] for extra in cls.extras])]

    @classmethod
    def rough_eta(cls, y: Array, size: Numbers) -> Array:
        return special.logit((y + 0.5) / (size * cls.support.upper + 1))

    @cached_property
    def _edges(self) -> Array:
        edges = np.array(np.broadcast_arrays(-FAR, *_cuts(self.widths), FAR))
        edges = single(edges) if is_single(self.eta) else edges
        return edges.reshape(
            len(edges), *[1] * (np.ndim(self.eta) + 1 - edges.ndim), *edges.shape[1:]
        )

    @cached_property
    def chances(self) -> Array:
        low, high = self._edges[:-1], self._edges[1:]
        return (
            special.expit(self.eta - low) * special.expit(high - self.eta) * -np.expm1(low - high)
        )

    def _parts(self, y: Numbers) -> tuple[Array, Array, Array]:
        """The log odds of at least y and of at most y, and the log of a factor for its width."""
        narrowing = np.log(-np.expm1(-np.diff(self._edges, axis=0)))
        low, high = picked(self._edges, y), picked(self._edges, y + 1)
        return self.eta - low, high - self.eta, picked(narrowing, y)

    def logpdf(self, y: Numbers) -> Array:
        at_least, at_most, narrowing = self._parts(y)
        return narrowing - softplus(-at_least) - softplus(-at_most)

    def score_and_slopes(self, y: Array) -> tuple[Array, list[Array]]:
        """Differences would cost a pass for each label."""
        at_least, at_most, narrowing = self._parts(y)
        below, above = 1 / (1 + np.exp(at_least)), 1 / (1 + np.exp(at_most))
        slopes, middle, own = [below - above], len(self.widths) // 2, np.expm1(-narrowing)
        for k, width in enumerate(self.widths, 1):
            # A width pushes the cut points on its far side away from the middle one.
            if k > middle:
                slopes.append(width * ((y > k) * -slopes[0] + (y == k) * (above + own)))
            else:
                slopes.append(width * ((y < k) * slopes[0] + (y == k) * (below + own)))
        return narrowing - softplus(-at_least) - softplus(-at_most), slopes

    def cdf(self, y: Numbers) -> Array:
        return special.expit(picked(self._edges, y + 1) - self.eta)

    def sf(self, y: Numbers) -> Array:
        return special.expit(self.eta - picked(self._edges, y + 1)) * (y <= len(self.widths))


def _cuts(widths: Sequence[Numbers]) -> list[Numbers]:
    ends = list(accumulate(widths, initial=0.0))
    return [end - ends[len(widths) // 2] for end in ends]
