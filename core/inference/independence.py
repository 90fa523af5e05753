"""Independence Metropolis: all draws are proposed at once, from a t fitted to the posterior."""

import numpy as np
from scipy import special

from ..arrays import Array, Generator, slices
from ..progress import report
from .diagnostics import pareto_tail
from .target import Ellipsoid, Target

# A share of the proposals is wide, so that mass which the peak hides shows up in the weights.
WIDE_SHARE, WIDE_DF, WIDE_SCALE = 0.08, 3, 1.5


class Independence:
    name = "independence Metropolis"
    chains = 4

    def __init__(self, target: Target, shape: Ellipsoid, rng: Generator) -> None:
        self.target, self.shape, self.rng = target, shape, rng
        self.df = 8.0 + 4 * len(shape.centre)
        self.log_weights = np.zeros(0)
        self._adapt()

    def _adapt(self) -> None:
        """Fit the proposal to pilot draws, and start each chain at one of them."""
        dimension = len(self.shape.centre)
        for turn in range(4):
            z, log_weights = self._propose(max(400, 20 * dimension) * (3 if turn else 1))
            weights = special.softmax(np.maximum(log_weights, -1e300))
            self.state = self.shape.place(z[self.rng.choice(len(z), self.chains, p=weights)])
            self.efficiency = float(1 / (weights @ weights) / len(weights))
            if self.efficiency > 0.65 and not turn:
                self.shape = Ellipsoid(self.shape.place(weights @ z), self.shape.root)
                return
            self.shape, self.df = self.shape.matched(z, weights), 4.0 + dimension
            if self.efficiency > 0.5 and turn:
                return

    def _propose(self, count: int) -> tuple[Array, Array]:
        wide = np.arange(count) < WIDE_SHARE * count
        df = self.rng.permutation(np.where(wide, WIDE_DF, self.df))
        z = self.rng.standard_normal((count, len(self.shape.centre)))
        z *= (np.where(df == WIDE_DF, WIDE_SCALE, 1) / np.sqrt(self.rng.chisquare(df) / df))[
            :, None
        ]
        return z, self._log_weights(z)

    def _log_weights(self, z: Array) -> Array:
        squares, dimension = (z**2).sum(axis=1), z.shape[1]

        def log_t(share: float, df: float, scale: float) -> Array:
            constant = np.log(share) - dimension / 2 * np.log(df * scale**2)
            constant += special.gammaln((df + dimension) / 2) - special.gammaln(df / 2)
            return constant - (df + dimension) / 2 * np.log1p(squares / (df * scale**2))

        narrow, wide = log_t(1 - WIDE_SHARE, self.df, 1), log_t(WIDE_SHARE, WIDE_DF, WIDE_SCALE)
        theta, values = self.shape.place(z), np.empty(len(z))
        for part in slices(len(z), 2**24 // (1 + self.target.likelihood.rows)):
            report("Sampling", part.start / len(z))
            values[part] = self.target.value(theta[part])
        return values - np.logaddexp(narrow, wide)

    def advance(self, length: int) -> Array:
        z, log_weights = self._propose(self.chains * length)
        self.log_weights = np.concatenate([self.log_weights, log_weights])
        starts = np.linalg.solve(self.shape.root, (self.state - self.shape.centre).T).T
        held = self._log_weights(starts).tolist()
        # A proposal is accepted if its weight, over a uniform number, beats the one held.
        bids = (log_weights + self.rng.standard_exponential(len(z))).tolist()
        weights, visited = log_weights.tolist(), []
        for chain, weight in enumerate(held):
            at = len(z) + chain
            for step in range(chain * length, (chain + 1) * length):
                if bids[step] > weight:
                    at, weight = step, weights[step]
                visited.append(at)
        draws = self.shape.place(np.concatenate([z, starts])[visited]).reshape(
            self.chains, length, -1
        )
        self.state = draws[:, -1]
        return draws

    @property
    def sound(self) -> bool:
        """Weights with a long tail mean that the proposal misses part of the posterior."""
        if not len(self.log_weights):
            return self.efficiency > 0.1
        # The tail's shape means nothing while even the largest weight is near the average.
        largest = special.softmax(self.log_weights).max() * len(self.log_weights)
        return largest < 4 or pareto_tail(self.log_weights)[0] < 0.5
