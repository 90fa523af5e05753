"""A block of rows, each a weighted average of distributions: one if exact, one a draw if not."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import CACHE_SIZED, Array, Generator, slices
from ..families.distribution import Distribution, within_support
from .quantiles import invert_continuous, invert_discrete


@dataclass(frozen=True, eq=False)
class Mixture:
    """Methods take and return arrays of shape (points, rows)."""

    parts: Distribution  # with parameters that broadcast to (components, rows)
    weights: Array = field(default_factory=lambda: np.ones(1))  # by component, or also by row
    rows: int = 1
    finite_mean: bool = True
    guide: "Mixture | None" = None  # much the same but simpler, so its quantiles are good starts

    @property
    def discrete(self) -> bool:
        return self.parts.support.discrete

    @property
    def atoms(self) -> tuple[float, ...]:
        return self.parts.support.atoms

    def _average(self, method: str, y: Array) -> Array:
        result = np.empty(y.shape)
        for points in slices(len(y), max(2, CACHE_SIZED // (len(self.weights) * self.rows))):
            each = within_support(self.parts, method, y[points, None, :])
            result[points] = self._weigh(np.exp(each) if method == "logpdf" else each)
        return result

    def _weigh(self, each: Array) -> Array:
        shape = np.broadcast_shapes(np.shape(each), (len(self.weights), self.rows))
        if self.weights.ndim == 2:
            return np.einsum("...kr,kr->...r", np.broadcast_to(each, shape), self.weights)
        return self.weights @ np.broadcast_to(each, shape)

    def pdf(self, y: Array) -> Array:
        return self._average("logpdf", y)

    def cdf(self, y: Array) -> Array:
        return np.minimum(self._average("cdf", y), 1)

    def sf(self, y: Array) -> Array:
        return np.minimum(self._average("sf", y), 1)

    def mean(self) -> Array:
        if not self.finite_mean:
            return np.full(self.rows, np.inf)
        each = self.parts.mean()
        mean = self._weigh(each)
        if self.parts.support.positive and len(self.weights) >= 1000:
            # An average that one draw carries is the mark of a tail too long to have a mean.
            return np.where(np.max(each, axis=0) / len(self.weights) > mean / 10, np.inf, mean)
        return mean

    def variance(self) -> Array:
        spread = self._weigh(self.parts.variance() + (self.parts.mean() - self.mean()) ** 2)
        return np.where(np.isfinite(self.mean()), spread, np.nan)

    def ppf(self, q: Array) -> Array:
        if len(self.weights) == 1 and not self.discrete:
            return np.broadcast_to(self.parts.ppf(q), q.shape)
        on_log = self.parts.support.positive and not self.discrete

        def searched(y: Array) -> Array:
            return np.nan_to_num(np.log(y)).clip(-700, 700) if on_log else y.clip(-1e300, 1e300)

        # Random values only say where to start looking.
        values = np.sort(np.nan_to_num(searched(self._scatter())), axis=0)
        guess = np.take_along_axis(values, (q * (len(values) - 1)).round().astype(int), axis=0)
        guess = searched(self.guide.ppf(q)) if self.guide else guess
        spread = values[3 * len(values) // 4] - values[len(values) // 4]
        step = np.maximum(spread / 8, np.maximum(1e-9 * np.abs(guess), 1e-12))
        if self.discrete:
            return invert_discrete(self.cdf, q, guess, step)
        if not on_log:
            return invert_continuous(self.cdf, q, guess, step)
        exactly = self._atom_at(q)
        if self.atoms:  # the log of a zero is no place to start from
            inner = np.where(values > -700, values, np.nan)
            guess = np.where(guess > -700, guess, np.nan_to_num(np.fmin.reduce(inner, axis=0)))
            step = step.clip(0.01, 0.5)
        log = invert_continuous(
            lambda log: self.cdf(np.exp(log)), q, guess, step, np.isnan(exactly)
        )
        return np.where(
            np.isnan(exactly), np.minimum(np.exp(log), self.parts.support.upper), exactly
        )

    def _atom_at(self, q: Array) -> Array:
        """Each quantile that falls on an atom, and NaN for the others."""
        found = np.full(q.shape, np.nan)
        for atom in self.atoms:
            at = np.full((1, self.rows), atom)
            top = self.cdf(at)
            found[(q <= top) & (q > top - self.pdf(at))] = atom
        return found

    def _scatter(self, least: int = 32) -> Array:
        shape = (-(-least // len(self.weights)), len(self.weights), self.rows)
        return self.parts.sample(np.random.default_rng(0), shape).reshape(-1, self.rows)

    def sample(self, count: int, rng: Generator) -> Array:
        """Each row by itself: rows of one Predictive share θ through its `Shared`."""
        if len(self.weights) == 1:
            return self.parts.sample(rng, (count, self.rows))
        if self.weights.ndim == 2:
            passed = rng.random((count, 1, self.rows)) > np.cumsum(self.weights, axis=0)[:-1]
            fresh = self.parts.sample(rng, (count, *self.weights.shape))
            return np.take_along_axis(fresh, passed.sum(axis=1, keepdims=True), axis=1)[:, 0]
        chosen = rng.choice(len(self.weights), count, p=self.weights)
        # The k-th use of a component takes the k-th of its fresh values.
        order = np.argsort(chosen, kind="stable")
        use = np.empty(count, dtype=int)
        use[order] = np.arange(count) - np.searchsorted(chosen[order], chosen[order])
        fresh = self.parts.sample(rng, (use.max(initial=0) + 1, len(self.weights), self.rows))
        return fresh[use, chosen]


@dataclass(frozen=True, eq=False)
class Sample:
    """A quantity known by its draws, such as a sampled parameter or the mean of a new row."""

    values: Array  # (draws, rows)
    discrete: bool = False
    atoms: tuple[float, ...] = ()

    def cdf(self, y: Array) -> Array:
        columns = zip(np.sort(self.values, axis=0).T, y.T, strict=True)
        below = np.transpose([np.searchsorted(v, at, "right") for v, at in columns])
        return np.where(np.isnan(y), np.nan, below / len(self.values))

    def sf(self, y: Array) -> Array:
        return 1 - self.cdf(y)

    def pdf(self, y: Array) -> Array:
        """The slope of the cdf, smoothed over a kernel of Silverman's width."""
        if self.discrete:
            return self.cdf(y) - self.cdf(np.nextafter(y, -np.inf))
        if self.atoms:
            return self._beside_atoms(y)
        low, high = np.quantile(self.values, [0.25, 0.75], axis=0)
        width = 0.8 * (high - low) * len(self.values) ** -0.2
        width = np.maximum(width, 1e-9 * np.abs(high) + 1e-300)  # most draws may be one value
        scores = np.linspace(-3.5, 3.5, 29)
        slopes = scores * np.exp(-(scores**2) / 2)
        around = self.cdf((y + scores[:, None, None] * width).reshape(-1, y.shape[1]))
        smooth = np.tensordot(slopes / (slopes @ scores), around.reshape(-1, *y.shape), 1)
        return np.maximum(smooth, 0) / width

    def _beside_atoms(self, y: Array) -> Array:
        """An atom's own mass, and elsewhere the density of the other draws."""
        found = Sample(self.values, discrete=True).pdf(y) * np.isin(y, self.atoms)
        for row, values in enumerate(self.values.T):
            if len(rest := values[~np.isin(values, self.atoms)]):
                at = y[:, row]
                inside = ~np.isin(at, self.atoms) & (at >= values.min()) & (at <= values.max())
                density = Sample(rest[:, None]).pdf(y[:, [row]])[:, 0] * len(rest) / len(values)
                found[:, row] += density * inside
        return found

    def ppf(self, q: Array) -> Array:
        ranks = np.ceil(q * len(self.values) - 1e-9).astype(int).clip(1) - 1
        return np.take_along_axis(np.sort(self.values, axis=0), ranks, axis=0)

    def mean(self) -> Array:
        return self.values.mean(axis=0)

    def variance(self) -> Array:
        return self.values.var(axis=0)

    def sample(self, count: int, rng: Generator) -> Array:
        return self.values[rng.integers(len(self.values), size=count)]


@dataclass(frozen=True, eq=False)
class Choices:
    """One cell with a few possible values."""

    values: Array
    weights: Array
    discrete = True
    atoms = ()

    def pdf(self, y: Array) -> Array:
        return (y[..., None] == self.values) @ self.weights

    def cdf(self, y: Array) -> Array:
        return (y[..., None] >= self.values) @ self.weights

    def sf(self, y: Array) -> Array:
        return (y[..., None] < self.values) @ self.weights

    def ppf(self, q: Array) -> Array:
        order = np.argsort(self.values)
        return self.values[order][np.searchsorted(np.cumsum(self.weights[order])[:-1], q - 1e-12)]

    def mean(self) -> Array:
        return np.array([self.weights @ self.values])

    def variance(self) -> Array:
        return np.array([self.weights @ (self.values - self.mean()) ** 2])

    def sample(self, count: int, rng: Generator) -> Array:
        return rng.choice(self.values, (count, 1), p=self.weights)


Marginal = Mixture | Sample | Choices
