"""The distribution of one unseen value for each row."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from numbers import Integral

import numpy as np

from ..arrays import Array, Generator, Numbers
from ..errors import InputError
from ..progress import report
from .mixture import Marginal
from .totals import Shared, maximum_of, row_blocks, sum_of

Block = tuple[Array, Callable[[], "Marginal | Predictive"]]  # row positions, and their builder
MOST_COPIES = 10_000
UNORDERED = (
    "Labels without an order have no sum, mean or difference. Ask about one of them, with "
    "posterior.of_label(label)."
)


@dataclass(frozen=True, eq=False)
class Predictive:
    """Arguments broadcast against the rows, and every method returns an array.

    Blocks of rows are built when asked for, so that draws times rows is never in memory. A row
    in no block has no answer: it gives NaN, and `notes` says why.
    """

    rows: int
    blocks: Sequence[Block]
    shared: Shared | None = None
    notes: Mapping[int, str] = field(default_factory=dict)  # by row position
    labels: tuple[Hashable, ...] | None = None  # what the values 0, 1, … stand for
    unit: float = 1.0  # a mean of counts is their total in smaller steps
    known_mean: Callable[[], Array] | None = None
    ordered: bool = True  # False for labels whose positions mean nothing

    @classmethod
    def of(cls, single: Marginal) -> "Predictive":
        return cls(1, [(np.array([0]), lambda: single)])

    def __post_init__(self) -> None:
        if len(self.blocks) == 1:
            object.__setattr__(self, "blocks", [(self.blocks[0][0], cache(self.blocks[0][1]))])

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        notes = [f"\n  row {row}: {note}" for row, note in list(self.notes.items())[:5]]
        return f"<Predictive of {self.rows} row{'s' * (self.rows != 1)}{''.join(notes)}>"

    @cached_property
    def discrete(self) -> bool:
        with np.errstate(all="ignore"):
            return any(build().discrete for _, build in self.blocks[:1])

    @cached_property
    def atoms(self) -> tuple[float, ...]:
        """Among continuous values, those that have a chance of their own, which `pdf` gives."""
        with np.errstate(all="ignore"):
            return tuple(atom * self.unit for _, build in self.blocks[:1] for atom in build().atoms)

    def chances(self) -> Array:
        """Of each of the `labels`, with shape (rows, labels)."""
        if self.labels is None:
            raise InputError("Only an outcome with labels has a chance for each. Use pdf or cdf.")
        return self.pdf(np.arange(len(self.labels))[:, None]).T

    def _apply(self, method: str, *argument: Numbers) -> Array:
        try:
            points = [np.asarray(a, dtype=float) for a in argument]
            shape = np.broadcast_shapes(*(p.shape for p in points), (self.rows,))
        except (TypeError, ValueError):
            raise InputError(f"Give one number, or one for each of {self.rows} rows.") from None
        if self.unit != 1 and method != "ppf":
            points = [
                np.round(p / self.unit, 9) if self.discrete else p / self.unit for p in points
            ]
        grid = (int(np.prod(shape)) // max(self.rows, 1), self.rows)
        points = [np.broadcast_to(p, shape).reshape(grid) for p in points]
        result = np.full(grid, np.nan)
        with np.errstate(all="ignore"):
            for done, (positions, build) in enumerate(self.blocks):
                report("Predicting", done / len(self.blocks))
                result[:, positions] = getattr(build(), method)(*(p[:, positions] for p in points))
        return result.reshape(shape)

    def pdf(self, value: Numbers) -> Array:
        """The density or, for counts, labels and `atoms`, the mass."""
        found = self._apply("pdf", value)
        if self.unit == 1 or self.discrete:
            return found
        return found / np.where(np.isin(value, self.atoms), 1, self.unit)

    def cdf(self, value: Numbers) -> Array:
        """The chance of `value` or less."""
        return self._apply("cdf", value)

    def sf(self, value: Numbers) -> Array:
        """The chance of more than `value`."""
        return self._apply("sf", value)

    def ppf(self, q: Numbers) -> Array:
        return self._apply("ppf", _probability(q, "A quantile")) * self.unit

    def median(self) -> Array:
        return self.ppf(0.5)

    def mean(self) -> Array:
        """Infinite or NaN where the distribution has none."""
        return (self.known_mean() if self.known_mean else self._apply("mean")) * self.unit

    def variance(self) -> Array:
        variance = self._apply("variance") * self.unit**2
        return np.where(np.isfinite(self.mean()), variance, np.nan) if self.known_mean else variance

    def sd(self) -> Array:
        return np.sqrt(self.variance())

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        if _probability(level, "An interval's level").ndim:
            raise InputError(f"An interval's level is one number, such as 0.95, not {level}.")
        if (level := float(level)) not in self._intervals:
            self._intervals[level] = self.ppf(np.array([[1 - level], [1 + level]]) / 2)
        lower, upper = self._intervals[level].copy()
        return lower, upper

    @cached_property
    def _intervals(self) -> dict[float, Array]:
        """By level. A sentence and its chart ask for the same one several times."""
        return {}

    def between(self, lower: Numbers, upper: Numbers) -> Array:
        """The chance of a value from `lower` to `upper`, both included."""
        inside = self.cdf(upper) - self.cdf(lower)
        massed = self.discrete | np.isin(lower, self.atoms)
        return inside + np.where(massed, self.pdf(lower), 0) if massed.any() else inside

    def sample(self, count: int, seed: int | Generator = 0) -> Array:
        """Shape (count, rows). The values in one line share one draw of the parameters."""
        if not isinstance(count, Integral) or count < 1:
            raise InputError(f"The number of values must be a whole number from 1, not {count}.")
        if not isinstance(seed, Integral | Generator) or (isinstance(seed, Integral) and seed < 0):
            raise InputError(f"seed must be a whole number from 0, not {seed}.")
        with np.errstate(all="ignore"):
            return self._sample(count, np.random.default_rng(seed)) * self.unit

    def _sample(self, count: int, rng: Generator) -> Array:
        values = np.full((count, self.rows), np.nan)
        given = self.shared.given(count, rng) if self.shared else None
        for positions, build in self.blocks:
            if given is None:
                values[:, positions] = build().sample(count, rng)
                continue
            for block in row_blocks(positions, count):
                values[:, block] = given(block).sample(rng, (count, len(block)))
        return values

    def total(self, k: int = 1) -> "Predictive":
        """The sum over all the rows, with k future values of each."""
        return self._sum(np.full(self.rows, _copies(k)), np.zeros(self.rows, dtype=int))

    def average(self, k: int = 1) -> "Predictive":
        """The mean over all the rows, with k future values of each."""
        return replace(self.total(k), unit=1 / (k * self.rows))

    def difference(self) -> "Predictive":
        """The first of two rows less the second or, for one row, one value less another."""
        if self.rows not in (1, 2):
            raise InputError(f"A difference takes one row or two, not {self.rows}.")
        added = (np.arange(self.rows) == 0).astype(int)
        return self._sum(added, added[::-1])

    def maximum(self, k: int = 1) -> "Predictive":
        """The largest value over all the rows, with k future values of each."""
        with np.errstate(all="ignore"):
            largest = Predictive.of(maximum_of(self._group(), self.rows, _copies(k)))

        def mean() -> Array:
            total = self.mean().sum(keepdims=True)
            return largest.mean() if np.isfinite(total) else total

        return replace(largest, known_mean=mean)

    def _sum(self, added: Array, subtracted: Array) -> "Predictive":
        with np.errstate(all="ignore"):
            combined = Predictive.of(sum_of(self._group(), added, subtracted))

        def mean() -> Array:
            with np.errstate(invalid="ignore"):
                return (self.mean() * (added - subtracted)).sum(keepdims=True)

        return replace(combined, known_mean=mean)

    def _group(self) -> Shared:
        if not self.ordered:
            raise InputError(UNORDERED)
        if self.shared is None or not self.rows:
            raise InputError("Totals, differences and maxima are for new rows from `predict`.")
        self.require_answers()
        return self.shared

    def require_answers(self) -> None:
        answered = np.concatenate([[], *(positions for positions, _ in self.blocks)])
        for row in np.setdiff1d(np.arange(self.rows), answered)[:1]:
            raise InputError(f"New row {row + 1} has no prediction. {self.notes[row]}")


def _probability(value: Numbers, what: str) -> Array:
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "iuf" or not np.all((numbers > 0) & (numbers < 1)):
        raise InputError(f"{what} must lie between 0 and 1, as 0.95 does, not {value}.")
    return numbers


def _copies(k: int) -> int:
    if not isinstance(k, Integral) or not 1 <= k <= MOST_COPIES:
        raise InputError(f"k must be a whole number from 1 to {MOST_COPIES:,}, not {k}.")
    return k
