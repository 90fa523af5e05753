"""A few dozen weighted components that stand in for thousands of draws.

A row sees θ only through its family's two or three channels, so a small Gauss rule in those
channels can do the averaging. Each row's rule is tried against the draws, and a row that fails
gets a finer one, and then all the draws. No row looks at another, so none depends on its batch.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import CACHE_SIZED, Array, slices
from ..families.counting import DISPERSION
from ..families.distribution import within_support
from ..models.regression import Regression, Rows
from .mixture import Mixture
from .quantiles import invert_discrete

Condense = Callable[[Rows], tuple[Mixture, Array]]
MOST_COMPONENTS = 36  # of the coarse rule, which serves nearly every row
MOST_CHANNELS = 3
# Nodes along each channel, where there are one, two and three.
COARSE: list[tuple[int, ...]] = [(6,), (5, 5), (4, 3, 3)]
FINE: list[tuple[int, ...]] = [(16,), (9, 7), (7, 7, 5)]
FEW_DRAWS, CLOSE_CALLS_AT_ONCE = 500, 16
MOST_UNEVEN = 1.65  # mean square over squared mean: past this, rare draws carry a tail
FINER = 0.1  # the fine rule's error as a share of the coarse one's, on rows that either serves
LEVELS = np.array([[0.025], [0.5], [0.975]])
# The median, and the ends of the 50, 80, 90, 95 and 99% intervals; and how far past one is past it.
USUAL, PAST = np.array([0.5, 2.5, 5, 10, 25, 50, 75, 90, 95, 97.5, 99.5]) / 100, 1e-12


@dataclass(frozen=True, eq=False)
class Condensed(Mixture):
    """A tiny error in the cdf can move a count by one, so close calls go to all the draws."""

    # Each is for some of the rows.
    every_draw: Callable[[Array], Mixture] = field(kw_only=True)
    finer: "Callable[[Array], Condensed] | None" = field(default=None, kw_only=True)

    @property
    def rough(self) -> Mixture:
        """The rule alone."""
        return Mixture(self.parts, self.weights, self.rows, self.finite_mean, self.guide)

    def cdf(self, y: Array) -> Array:
        found = super().cdf(y)
        return found + self._correction(y, found)

    def sf(self, y: Array) -> Array:
        found = super().sf(y)
        return found - self._correction(y, 1 - found)

    def pdf(self, y: Array) -> Array:
        found = super().pdf(y)
        if not self.discrete:
            return found
        ends, twin = np.unique(np.concatenate([y, y - 1]), axis=0, return_inverse=True)
        at, before = np.split(self._correction(ends, super().cdf(ends))[twin], 2)
        return np.where(found > 0, np.maximum(found + at - before, 0), found)

    def _correction(self, y: Array, cdf: Array) -> Array:
        """Puts a count's cdf on the side of each usual level that its quantiles say it is on."""
        found = np.zeros(cdf.shape)
        if not self.discrete:
            return found
        nearest = USUAL[np.abs(cdf[..., None] - USUAL).argmin(axis=-1)]
        for points in slices(len(y), CACHE_SIZED // (len(self.weights) * self.rows)):
            q, gap = nearest[points], nearest[points] - cdf[points]
            reaches = self._reaches(y[points], q)
            found[points] = np.where(reaches, (gap + PAST).clip(0), (gap - PAST).clip(None, 0))
        return found

    def ppf(self, q: Array) -> Array:
        found = self.rough.ppf(q)
        if not self.discrete:
            return found
        wrong = np.argwhere(~self._reaches(found, q) | self._reaches(found - 1, q))
        for part in slices(len(wrong), CLOSE_CALLS_AT_ONCE):
            at = tuple(wrong[part].T)
            cdf = self.every_draw(at[1]).cdf
            found[at] = invert_discrete(cdf, q[at][None], found[at][None], np.ones(1))[0]
        return found

    def _reaches(self, counts: Array, q: Array, margin: float = 1) -> Array:
        """Whether the cdf over all the draws does.

        A call is close within about three times the rule's worst measured error, which follows
        the cdf's scatter from draw to draw, and outgrows it in a far tail.
        """
        each = within_support(self.parts, "cdf", counts[:, None])
        cdf = self._weigh(each)
        sd = np.sqrt(self._weigh((each - cdf[:, None]) ** 2))
        close = np.abs(cdf - q) <= margin * sd * (0.15 + 0.25 * sd / np.minimum(q, 1 - q))
        reaches, calls = cdf >= q, np.argwhere(close)
        for part in slices(len(calls), CLOSE_CALLS_AT_ONCE):
            at = tuple(calls[part].T)
            if self.finer:
                reaches[at] = self.finer(at[1])._reaches(counts[at][None], q[at][None], FINER)[0]
            else:
                reaches[at] = self.every_draw(at[1]).cdf(counts[at][None])[0] >= q[at]
        return reaches


@dataclass(frozen=True, eq=False)
class Condenser:
    regression: Regression
    theta: Array

    @cached_property
    def _few(self) -> Array:
        return like_them_all(self.theta, max(FEW_DRAWS, 20 * self.theta.shape[1]))[1]

    @cached_property
    def _middle(self) -> Array:
        return self.theta.mean(axis=0, keepdims=True)

    def coarse(self, rows: Rows) -> tuple[Mixture, Array]:
        """For rows whose density in each tail changes little from draw to draw; and which do."""
        rule = self._rule(self._few, rows, COARSE)
        probes = self._centre(rows).ppf(np.tile(LEVELS[::2], len(rows)))
        if self.regression.family.support.discrete:
            probes = np.array([probes[0].clip(0, (probes[1] - 1).clip(0)), probes[1].clip(1)])
        mean, square = self._moments(self._few, rows, ["logpdf", "logpdf"], probes)
        close = np.abs(self._mixture(rule, rows).rough.pdf(probes) / mean - 1) < 0.02
        served = (close & (square < MOST_UNEVEN * mean**2)).all(axis=0)
        # A probe that lies on the atom at the other end has seen nothing of its own tail.
        support = self.regression.family.support
        if support.atoms:
            served &= (probes[1] > support.lower) & (probes[0] < support.upper)
        rows = rows.take(served)

        def finer(at: Array) -> Condensed:
            return self._mixture(self._rule(self.theta, rows.take(at), FINE), rows.take(at))

        # In three channels the fine rule is too little better to settle a close call.
        found = self._mixture(rule[..., served], rows)
        return replace(found, finer=finer if len(self.regression.spans) < 3 else None), served

    def fine(self, rows: Rows) -> tuple[Mixture, Array]:
        """For rows whose own quantiles it gets right to about the draws' Monte Carlo error."""
        rule = self._rule(self.theta, rows, FINE)
        found = self._mixture(rule, rows).rough
        probes = found.ppf(np.tile(LEVELS, len(rows)))
        probes[2] -= found.discrete & (probes[2] > 0)
        chances = np.concatenate([found.cdf(probes[:2]), found.sf(probes[2:])])
        mean, square = self._moments(self.theta, rows, ["logcdf", "logcdf", "logsf"], probes)
        close = np.abs(chances - mean) <= np.minimum(0.02 * mean, 0.004)
        if not found.discrete:  # in a long tail, a little chance is a long way
            allowed = 0.01 * (probes[2] - probes[0]) * found.pdf(probes)
            close &= (np.abs(chances - mean) <= allowed) | np.isin(probes, found.atoms)
        # Components much narrower than their own scatter would make a lumpy density.
        served = close.all(axis=0) & (square[1] - mean[1] ** 2 < 0.1)
        return self._mixture(rule[..., served], rows.take(served)), served

    def _rule(self, theta: Array, rows: Rows, sizes: list[tuple[int, ...]]) -> Array:
        # A dispersion's log has a long left tail in which nothing changes. Its root has none.
        dispersed, rules = DISPERSION in self.regression.family.extras, []
        for part in slices(len(rows), 2 * CACHE_SIZED // len(theta)):
            *channels, last = self.regression.channels(theta, rows.take(part))
            channels.append(np.exp(last / 2) if dispersed else last)
            rules.append(_product_rule(channels, sizes[len(channels) - 1]))
        rule = np.concatenate(rules, axis=-1)
        rule[-1] = 2 * np.log(rule[-1]) if dispersed else rule[-1]
        return rule

    def _moments(self, theta: Array, rows: Rows, methods: list[str], probes: Array) -> Array:
        """The mean and the mean square over the draws of each method at its probe."""
        moments = np.empty((2, *probes.shape))
        for part in slices(len(rows), CACHE_SIZED // len(theta)):
            drawn = self.regression.given(theta, rows.take(part))
            for side, method in enumerate(methods):
                values = np.exp(getattr(drawn, method)(probes[side, part]))
                moments[:, side, part] = values.mean(axis=0), _mean(values, values)
        return moments

    def _mixture(self, rule: Array, rows: Rows) -> Condensed:
        family, (weights, *nodes) = self.regression.family, rule
        parts, guide = family.at(nodes, rows.size), self._centre(rows)

        def every_draw(at: Array) -> Mixture:
            even = np.full(len(self.theta), 1 / len(self.theta))
            return Mixture(self.regression.given(self.theta, rows.take(at)), even, len(at))

        finite_mean = family.mean_survives_mixing
        return Condensed(parts, weights, len(rows), finite_mean, guide, every_draw=every_draw)

    def _centre(self, rows: Rows) -> Mixture:
        return Mixture(self.regression.given(self._middle, rows), rows=len(rows))


def like_them_all(theta: Array, count: int) -> tuple[Array, Array]:
    """The places of some draws, and those draws moved to the mean and covariance of them all.

    Too few to pin a covariance down get only the mean.
    """
    if count >= len(theta):
        return np.arange(len(theta)), theta
    places = np.arange(count) * len(theta) // count
    centre, few = theta.mean(axis=0), theta[places] - theta[places].mean(axis=0)
    if count < 4 * theta.shape[1]:
        return places, centre + few
    (white, own), root = np.linalg.qr(few), np.linalg.qr(theta - centre, mode="r")
    signs = np.copysign(1, np.diag(own)) * np.copysign(1, np.diag(root))
    return places, centre + (white * signs) @ root * np.sqrt(count / len(theta))


def _product_rule(channels: list[Array], sizes: tuple[int, ...]) -> Array:
    """Weights, then each channel's nodes: shape (1 + channels, components, rows)."""
    grid = np.indices(sizes).reshape(len(sizes), -1)
    axes: list[tuple[Array, Array]] = []
    shares, placed = list[Array](), list[Array]()
    # The extras come first: they are the same for every row, and so cost next to nothing.
    for channel, size, index in reversed(list(zip(channels, sizes, grid, strict=True))):
        at = channel.mean(axis=0)
        rest = channel - at
        for draws, nodes in axes:
            slope = _mean(rest, draws)
            rest, at = rest - slope * draws, at + slope * nodes
        sd = np.sqrt(_mean(rest, rest))
        rest /= np.maximum(sd, 1e-300)
        nodes, share = _gauss_rule(rest, size)
        axes.append((rest, nodes[index]))
        placed.insert(0, at + sd * nodes[index])
        shares.insert(0, share)
    # Sharing out each draw along all axes at once keeps the ways in which the channels interact.
    others = np.ones((1, 1, len(channels[0])))
    for share in shares[1:]:
        others = others[:, :, None] * share[:, None]
        others = others.reshape(len(others), -1, others.shape[-1])
    weights = np.maximum(shares[0] @ others.swapaxes(1, 2), 0).reshape(len(shares[0]), -1).T
    return np.array(np.broadcast_arrays(weights / weights.sum(axis=0), *placed))


def _gauss_rule(draws: Array, size: int) -> tuple[Array, Array]:
    """Golub and Welsch's nodes for each standardised column, and each draw's share in each node.

    The shares, of shape (columns, nodes, draws), are the nodes' Lagrange polynomials.
    """
    jacobi = np.zeros((draws.shape[1], size, size))
    jacobi[:, 1, 0] = 1
    basis = np.empty((size, *draws.shape))
    basis[0], basis[1] = 1, draws
    for degree in range(1, size):
        raised = draws * basis[degree]
        jacobi[:, degree, degree] = centre = _mean(raised, basis[degree])
        if degree < size - 1:
            raised -= centre * basis[degree] + jacobi[:, degree, degree - 1] * basis[degree - 1]
            jacobi[:, degree + 1, degree] = norm = np.sqrt(_mean(raised, raised))
            basis[degree + 1] = raised / np.maximum(norm, 1e-300)
    nodes, vectors = np.linalg.eigh(np.nan_to_num(jacobi))
    return nodes.T, (vectors * vectors[:, :1]).swapaxes(1, 2) @ basis.transpose(2, 0, 1)


def _mean(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second) / len(first)
