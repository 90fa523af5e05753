"""Importance resampling: all draws are proposed at once, from a shape like the posterior.

Each is kept as often as its weight says, with its copies side by side as a Metropolis chain would
have them, so the usual diagnostics hold. Far fewer are thrown away than by Metropolis's rule.
"""

import numpy as np
from scipy import special

from ...arrays import Array, Generator, slices
from ...progress import report
from ..diagnostics import pareto_tail
from ..modes import Modes
from ..target import Density, Ellipsoid
from .proposal import Proposal
from .stopping import CHAINS, FEWEST_JUDGED, shortfall
from .warp import Skew, Warp

FEWEST_PROPOSED = 2000
CHEAP = 400  # numbers a draw, under which spare proposals are worth the copies that they save
COSTLY = 100_000  # numbers a draw, from which on only as many are proposed as can be judged
CROWDED = 2.5  # copies of a typical draw, from which on one run is too few
MANY = 14  # parameters, past which the proposal is fitted by regression
RETRIES, WIDE = 4, 500
HEAVIEST = 60  # times the average weight: a funnel can hide behind a good k, but not behind this


class Resampling:
    def __init__(self, target: Density, modes: Modes, rng: Generator) -> None:
        """The proposal is for z, the distance from the heaviest peak in units of its width."""
        self.target, self.peak, self.rng = target, modes.peaks[0], rng
        self.log_weights, self.crowding = np.zeros(0), list[float]()
        self.warps = Warp.all_of(target, self.peak) if len(modes.peaks) == 1 else []
        shapes = [
            Ellipsoid(self.peak.locate(peak.centre), np.linalg.solve(self.peak.root, peak.root))
            for peak in modes.peaks
        ]
        warped = [warp.place for warp in self.warps]
        self.skew = Skew.of(target, self.peak, warped) if len(shapes) == 1 else None
        if len(self.peak.centre) > MANY and len(shapes) == 1:
            self._tilt(shapes[0], len(self.peak.centre))
        else:
            self._adapt(shapes, modes.shares, len(self.peak.centre))

    def _around(self, shapes: list[Ellipsoid], shares: Array, df: float) -> Proposal:
        """Where one scale is small another is often free, so a share is wide in those alone."""
        proposal = Proposal.around(shapes, shares, df)
        if len(self.warps) < 2:
            return proposal
        along, shape = self.peak.root[[warp.place for warp in self.warps]], shapes[0]
        wider = shape.root + 1.1 * np.linalg.pinv(along) @ along @ shape.root
        return proposal.adding(Ellipsoid(shape.centre, wider), 0.15, df)

    def _tilt(self, shape: Ellipsoid, dimension: int) -> None:
        """Among many parameters weighted moments are too noisy, so log weights are regressed."""
        df, count, self.efficiency = 8.0 + 8 * dimension, max(400, 10 * dimension), 0.0
        for _ in range(8):
            self.proposal, last = self._around([shape], np.ones(1), df), self.efficiency
            heights = self._propose(count) + self.proposal.log_density(self.z)
            shape = shape.tilted(shape.locate(self.z), heights)
            if self.efficiency > 0.5 or self.efficiency < 1.2 * last:
                break
        self.proposal = self._around([shape], np.ones(1), df)

    def _adapt(self, shapes: list[Ellipsoid], shares: Array, dimension: int) -> None:
        """Fit the proposal to pilot draws, each shape to those that lie about its own peak."""
        df = 8.0 + 4 * dimension
        self.proposal = self._around(shapes, shares, df)
        for turn in range(4):
            self._propose(max(400, 20 * dimension) * (3 if turn else 1) * len(shapes))
            if self.efficiency > 0.65 and not turn and len(shapes) == 1:
                moved = Ellipsoid(self.weights @ self.z, shapes[0].root)
                self.proposal = self._around([moved], shares, df)
                if self.weights.max() * len(self.weights) < 4:
                    return
                break
            main = self.proposal.components[: len(shapes)]
            own = special.softmax([part.log_density(self.z) for part in main], 0) * self.weights
            shapes = [self._matched(shape, w) for shape, w in zip(shapes, own, strict=True)]
            self.proposal = self._around(shapes, own.sum(axis=1), 6.0 + 1.5 * dimension)
            if self.efficiency > 0.5 and turn:
                break
        self._cover_the_heaviest()

    def _cover_the_heaviest(self) -> None:
        """One more component goes where the last draws were too few, as along a tail."""
        excess = np.sqrt(np.maximum(self.weights - np.quantile(self.weights, 0.97), 0))
        if excess.any():
            shape = self._matched(self.proposal.components[0].shape, excess * self.weights)
            self.proposal = self.proposal.adding(shape)

    def _matched(self, shape: Ellipsoid, weights: Array) -> Ellipsoid:
        total = weights.sum()
        return shape.matched(shape.locate(self.z), weights / total) if total > 0 else shape

    def _propose(self, count: int) -> Array:
        self.z = self.proposal.draw(count, self.rng)
        log_weights = self._log_weights(self.z)
        self.weights = special.softmax(np.maximum(log_weights, -1e300))
        self.efficiency = float(1 / (self.weights @ self.weights) / count)
        return log_weights

    def _log_weights(self, z: Array) -> Array:
        skewed, stretch = self.skew.apply(z) if self.skew else (z, 0)
        self.points, values = self.peak.place(skewed), np.empty(len(z))
        stretch = stretch + sum(warp.apply(self.points) for warp in self.warps)
        for part in slices(len(z), max(2**24 // (1 + self.target.cost), 96)):
            report("Sampling", part.start / len(z))
            values[part], theta = self.target.weighed(self.points[part], self.rng)
            if not part.start:
                self.theta = np.empty((len(z), theta.shape[1]))
            self.theta[part] = theta
        return values + stretch - self.proposal.log_density(z)

    def trusted(self, draws: int, retries: int = RETRIES) -> Array | None:
        """A run that fails has shown where the proposal is thin, so the next begins afresh."""
        theta = self._run(draws, brief=True)
        for _ in range(retries if len(self.log_weights) else 0):
            if theta is not None:
                break
            self._cover_the_heaviest()
            self.log_weights, self.crowding, self.efficiency = np.zeros(0), [], 1.0
            theta = self._run(draws, brief=False)
        return theta

    def _run(self, draws: int, brief: bool) -> Array | None:
        """Uneven weights may be the edge of a tail that is missed, as a longer run would show."""
        fewest = FEWEST_PROPOSED if self.target.cost < COSTLY else FEWEST_JUDGED
        count, runs = CHAINS * -(-max(draws, fewest) // CHAINS), list[Array]()
        while len(runs) < 4 and not self.hopeless:
            kept = self.advance(count)
            if brief and not runs and self.crowding[0] < CROWDED and self.sound:
                return _taken_in_place(self.theta, kept)
            runs.append(self.theta[kept[::2]])
            if brief and len(runs) == 2 and np.mean(self.crowding) < 1.5 * CROWDED and self.sound:
                break
        if not self.sound:
            return None
        theta = np.concatenate([run[:: len(runs) // 2] for run in runs])
        return theta if shortfall(theta[:, : self.target.judged]).max() <= 1 else None

    def typical(self, count: int) -> Array:
        """Points of the latest run, each as likely as its weight says."""
        return self.points[self.rng.choice(len(self.points), count, p=self.weights)]

    def advance(self, count: int) -> Array:
        """Returns the places in `theta` of so many draws."""
        proposed = count + count // 3 * (self.target.cost < CHEAP)
        self.log_weights = np.append(self.log_weights, self._propose(proposed))
        ends = np.floor(np.cumsum(self.weights)[:-1] * count + self.rng.random()).clip(max=count)
        copies = np.diff(ends, prepend=0, append=count).astype(int)
        points = self.peak.place(self.z)
        # Copies cost most where they lie far out, so each parameter is judged by its own squares.
        squares = (points - self.weights @ points) ** 2
        self.crowding.append((copies**2 @ squares / (copies @ squares)).max())
        return np.repeat(np.arange(proposed), copies)

    @property
    def hopeless(self) -> bool:
        if not len(self.log_weights):
            return self.efficiency <= 0.1
        return special.softmax(self.log_weights).max() * len(self.log_weights) > HEAVIEST

    @property
    def sound(self) -> bool:
        """Weights with a long tail mean that the proposal misses part of the posterior."""
        if self.hopeless:
            return False
        # The tail's shape means nothing while no draw has a thousandth of all the weight.
        even = special.softmax(self.log_weights).max() < 1 / min(1000, len(self.log_weights) / 4)
        return even or pareto_tail(self.log_weights)[0] < 0.5


def _taken_in_place(theta: Array, kept: Array) -> Array:
    """`theta[kept]`, for places in order. With many effects, fresh memory costs more than this."""
    if theta.shape[1] < WIDE:
        return theta[kept]
    ahead = kept - np.arange(len(kept))
    for row in [*np.flatnonzero(ahead > 0), *np.flatnonzero(ahead < 0)[::-1]]:
        theta[row] = theta[kept[row]]
    return theta[: len(kept)]
