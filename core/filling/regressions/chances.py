"""Labels, ratings and heaps of equal values: a multinomial logit, by Laplace's approximation.

The slopes act on a few contrasts between the values. For ordered values those are a line and its
bends, so neighbours share their information, and the spread can change as well as the middle.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Array, Generator, sums_by
from .regression import ColumnRegression, Unseen
from .shrinkage import prior_precisions, term_units

MOST_ORDERED, MOST_CONTRASTS, MOST_SLOPES = 2, 8, 240
CENTRING_ROWS, CENTRING_PAIRS = 300, 6
SHARE_SD, MOST_SD = 2.0, 10.0  # of a value's own log odds, and of a slope


@dataclass(frozen=True, eq=False)
class ChancesFit:
    contrasts: Array  # (values, contrasts)
    theta: Array  # each contrast's slopes, then each value's log odds
    root: Array  # of their covariance
    description: str

    def chances(self, design: Array, cells: Unseen, rng: Generator) -> Array:
        """Of shape (copies, values, cells)."""
        theta = self.theta + rng.standard_normal((len(design), len(self.root))) @ self.root
        return special.softmax(_log_odds(self.contrasts, theta, design) + cells.log_odds, axis=-2)


def _log_odds(contrasts: Array, theta: Array, design: Array) -> Array:
    values, count = contrasts.shape
    slopes = theta[..., :-values].reshape(*theta.shape[:-1], count, -1)
    return contrasts @ (slopes @ design) + theta[..., -values:, None]


class Chances(ColumnRegression[ChancesFit]):
    def __init__(self, codes: Array, values: int, order: Array | None, description: str) -> None:
        """`order` places each value along a line, if they have one."""
        self.codes, self.order, self.description = codes, order, description
        self.counts = np.bincount(codes, minlength=values) + 0.5
        self.centre = np.log(self.counts / self.counts.sum())
        self.seen = (codes == np.arange(values)[:, None]).astype(float)
        self.theta = np.empty(0)

    def _contrasts(self, design: Array) -> Array:
        shares = self.counts / self.counts.sum()
        if self.order is not None:
            powers = np.vander(self.order, min(MOST_ORDERED + 1, len(shares)), increasing=True)
            root = np.sqrt(shares)[:, None]
            return np.linalg.qr(powers * root)[0][:, 1:] / root
        # The directions in which the labels' rows differ most come first.
        means = sums_by(self.codes, design - design.mean(axis=1, keepdims=True), len(shares))
        means = means / (self.counts + 3)
        apart = np.linalg.svd(np.vstack([np.full(len(shares), 1e6), means]))[2][1:]
        return apart[: min(MOST_CONTRASTS, max(MOST_SLOPES // len(design), 2))].T

    def _prepare(self, design: Array) -> None:
        """A start for this design: the last fit's slopes, for the main effects that it shares."""
        if not self.theta.size:
            self.contrasts = self._contrasts(design)
            self.theta = np.r_[np.zeros(self.contrasts.shape[1] * len(design)), self.centre]
        values, count = self.contrasts.shape
        slopes = np.pad(self.theta[:-values].reshape(count, -1), [(0, 0), (0, len(design))])
        self.theta = np.r_[slopes[:, : len(design)].ravel(), self.theta[-values:]]
        self.units = np.tile(term_units(design), (count, 1))
        self.precisions = np.r_[self.units.ravel() ** 2 + 1e-4, np.full(values, SHARE_SD**-2)]
        self.middle = np.r_[0 * self.units.ravel(), self.centre]

    def tune(self, design: Array, widening: Array) -> None:
        self._prepare(design)
        values = len(self.counts)
        for _ in range(2):
            information, pull = self._climb(design, 4)
            # The values' own log odds are integrated out.
            own = information[-values:, -values:] + np.diag(self.precisions[-values:])
            shared = np.linalg.solve(own, information[-values:, :-values]).T
            pull = pull[:-values] - shared @ (pull[-values:] + self.centre * SHARE_SD**-2)
            information = information[:-values, :-values] - shared @ information[-values:, :-values]
            units = self.units if self.order is not None else self.units.reshape(1, -1)
            self.precisions[:-values] = prior_precisions(information, pull, units, MOST_SD)

    def working(self, design: Array) -> tuple[Array, Array, Array]:
        if len(design) != self.units.shape[1]:
            self._prepare(design)
            self._climb(design, 4)
        contrasts = self.contrasts.T[: 1 if self.order is not None else None]
        chances = self._chances(self.theta, design)[0]
        means = contrasts @ chances
        weights = (contrasts**2 @ chances - means**2).mean(axis=0) + 1e-3
        return contrasts @ self.seen, (contrasts @ self.seen - means) / weights, weights

    def fit(self, design: Array, main: int) -> ChancesFit:
        precision = self._climb(design, 3)[0] + np.diag(self.precisions)
        root = np.linalg.inv(np.linalg.cholesky(precision))
        return ChancesFit(self.contrasts, self._centred(design, root), root, self.description)

    def _centred(self, design: Array, root: Array) -> Array:
        """A normal spread about the peak favours rare values, which the true posterior does not."""
        design = design[:, :: 1 + design.shape[1] // CENTRING_ROWS]
        shocks = np.random.default_rng(0).standard_normal((CENTRING_PAIRS, len(root))) @ root
        thetas = self.theta + np.vstack([0 * self.theta, shocks, -shocks])
        shares = special.softmax(_log_odds(self.contrasts, thetas, design), axis=1).mean(axis=2)
        shift = np.log((shares[0] + 1e-9) / (shares[1:].mean(axis=0) + 1e-9))
        return self.theta + np.pad(shift, (len(root) - len(shift), 0))

    def _chances(self, theta: Array, design: Array) -> tuple[Array, float]:
        """And the log posterior."""
        log_odds = _log_odds(self.contrasts, theta, design)
        log_odds -= log_odds.max(axis=0)
        totals = (odds := np.exp(log_odds)).sum(axis=0)
        likelihood = np.vdot(log_odds, self.seen) - np.log(totals).sum()
        return odds / totals, likelihood - self.precisions @ (theta - self.middle) ** 2 / 2

    def _climb(self, design: Array, steps: int) -> tuple[Array, Array]:
        """Newton's method. It leaves the log likelihood as pull·θ − θᵀ information θ / 2."""
        chances, height = self._chances(self.theta, design)
        for _ in range(steps):
            gradient, information = self._derivatives(design, chances)
            pull = gradient + information @ self.theta
            gradient -= self.precisions * (self.theta - self.middle)
            step = np.linalg.solve(information + np.diag(self.precisions), gradient)
            for length in 0.5 ** np.arange(12):
                chances, reached = self._chances(self.theta + length * step, design)
                if reached >= height:
                    break
            self.theta, gain, height = self.theta + length * step, reached - height, reached
            if gain < 1 + len(step) / 4:  # what is left is far less than the posterior's own doubt
                break
        return information, pull

    def _derivatives(self, design: Array, chances: Array) -> tuple[Array, Array]:
        contrasts, misses, terms = self.contrasts.T, self.seen - chances, len(design)
        gradient = np.r_[(contrasts @ misses @ design.T).ravel(), misses.sum(axis=1)]
        upper, means, split = np.zeros((len(gradient),) * 2), contrasts @ chances, -len(chances)
        for a, contrast in enumerate(contrasts):
            apart, own = chances * (contrast[:, None] - means[a]), slice(a * terms, (a + 1) * terms)
            weighted = ((contrasts[a:] @ apart)[:, None] * design).reshape(-1, design.shape[1])
            upper[own, own.start : split], upper[own, split:] = (
                design @ weighted.T,
                design @ apart.T,
            )
        upper[split:, split:] = np.diag(chances.sum(axis=1)) - chances @ chances.T
        return gradient, np.triu(upper) + np.triu(upper, 1).T
