"""Looks for every peak of a posterior that can have several, and weighs them.

Heavy tails let a fit follow either the bulk of the rows or a cluster of outliers. A prior at odds
with the data lets it follow either the data, or the prior with a spread that excuses the data.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..arrays import Array, Generator
from ..families.family import SIGMA
from ..models.first_guess import rival_guesses
from ..models.problem import Problem
from ..models.regression import Regression
from .groups.marginal import Marginal
from .target import Density, Ellipsoid, Target

CONFLICT = 3  # of the prior's standard deviations
SAME = 2  # standard deviations from a peak, within which its own draws cover any other
SLICE, PINNED = 0.6, 0.02  # sds of the log odds of presence: in a slice, and while it is found
NEGLIGIBLE = 12  # in log mass, with room for the error of Laplace's approximation


@dataclass(frozen=True, eq=False)
class Modes:
    """The heaviest first."""

    peaks: list[Ellipsoid]
    shares: Array  # by Laplace's approximation; a sampler corrects them

    @classmethod
    def single(cls, peak: Ellipsoid) -> "Modes":
        return cls([peak], np.ones(1))

    @classmethod
    def climbing(cls, density: Density, first: Ellipsoid, starts: Iterable[Array]) -> "Modes":
        peaks = [first]
        for start in starts:
            for peak in density.climb(start, 1e-3):
                if any(np.linalg.norm(known.locate(peak.centre)) < SAME for known in peaks):
                    break
            else:
                if _is_a_peak(density, peak):
                    peaks.append(peak)
        return cls.weighed(density, peaks)

    @classmethod
    def weighed(
        cls, density: Density, peaks: list[Ellipsoid], depth: float = NEGLIGIBLE
    ) -> "Modes":
        if len(peaks) == 1:
            return cls.single(peaks[0])
        masses = density.value(np.array([peak.centre for peak in peaks]))
        masses = np.nan_to_num(masses + [peak.log_volume for peak in peaks], nan=-np.inf)
        kept = [j for j in np.argsort(-masses) if masses[j] >= masses.max() - depth]
        return cls([peaks[j] for j in kept], special.softmax(masses[kept]))

    def scattered(self, chains: int, rng: Generator) -> Array:
        """Starts for Markov chains, with about each peak's share of them."""
        homes = np.searchsorted(np.cumsum(self.shares)[:-1], (np.arange(chains) + 0.5) / chains)
        shocks = 0.5 * rng.standard_normal((chains, len(self.peaks[0].centre)))
        return np.array([self.peaks[home].place(z) for home, z in zip(homes, shocks, strict=True)])

    def jump(self, density: Density, theta: Array, rng: Generator) -> Array:
        """A Metropolis step from a place about one peak to the like place about another."""
        trial, gain = np.empty(theta.shape), np.empty(len(theta))
        for chain, point in enumerate(theta):
            old, new = (self.peaks[j] for j in rng.choice(len(self.peaks), 2, replace=False))
            trial[chain], gain[chain] = (
                new.place(old.locate(point)),
                new.log_volume - old.log_volume,
            )
        gain += density.value(trial) - density.value(theta)
        return np.where((gain > -rng.standard_exponential(len(theta)))[:, None], trial, theta)


def _is_a_peak(density: Density, peak: Ellipsoid) -> bool:
    """A climb that stalls on a straight slope finds no curvature, and so an endless volume."""
    axes = np.eye(len(peak.centre)) / 2
    top, *sides = density.value(peak.place(np.vstack([0 * axes[0], axes, -axes])))
    return bool(top - min(sides) < NEGLIGIBLE)


def find_modes(problem: Problem, target: Target, tolerance: float = 0.03) -> Modes:
    first = target.peak(tolerance=tolerance)
    modes = Modes.climbing(target, first, _other_fits(problem, target, first))
    starts = [start for peak in modes.peaks for start in _following_the_prior(target, peak)]
    if not starts:
        return modes
    return Modes.climbing(target, first, [*(peak.centre for peak in modes.peaks), *starts])


def with_ridge(
    target: Target, modes: Modes, whole: Callable[[Target], Density] = lambda target: target
) -> Modes:
    """Zeros can be put down to absence, or to low and widely spread counts.

    The second is often no peak, but a low ridge that widens as presence nears certainty, and can
    hold much of the mass. So slices across it stand in for peaks. `whole` gives the density of
    which the target is the first part.
    """
    regression, prior, peaks = target.likelihood.regression, target.prior, [*modes.peaks]
    if not regression.family.support.zero_atom or not regression.designs[1].constant.any():
        return modes
    level, constant = np.zeros(len(peaks[0].centre)), regression.designs[1].constant
    level[regression.spans[1]] = constant / (constant @ constant)
    top, root = peaks[0], np.vstack([prior.root, level[: prior.dimension] / PINNED])
    found, rises = top, SLICE * np.array([2, 5])
    for odds in level @ top.centre + rises[rises > 2 * SAME * np.linalg.norm(level @ top.root)]:
        pinned = replace(prior, root=root, target=np.append(prior.target, odds / PINNED))
        found = whole(replace(target, prior=pinned)).peak(found.centre, tolerance=0.3)
        along = level @ found.root
        widening = (SLICE / np.linalg.norm(along) - 1) / (along @ along)
        peaks.append(
            replace(found, root=found.root + widening * np.outer(found.root @ along, along))
        )
    return Modes.weighed(whole(target), peaks, NEGLIGIBLE / 2)


def _other_fits(problem: Problem, target: Target, peak: Ellipsoid) -> Iterator[Array]:
    regression = problem.regression
    if not regression.family.heavy_tailed or SIGMA not in regression.family.extras:
        return
    span = regression.spans[0]
    widths, tried = np.linalg.norm(peak.root[span], axis=1), [peak.centre]
    for coefficients, spread in rival_guesses(problem):
        start = target.start.copy()
        start[span], start[regression.sigma] = coefficients, np.log(spread)
        if not any(
            (np.abs(start - other)[span] < 2 * widths).all()
            and abs(start - other)[regression.sigma] < 1
            for other in tried
        ):
            tried.append(start)
            yield start


def _following_the_prior(target: Target, peak: Ellipsoid) -> Iterator[Array]:
    """A start at the prior's guess, if the peak or the data lie far from it."""
    regression, size = target.likelihood.regression, len(peak.centre)
    if not regression.family.extras or target.prior_weight < 1:
        return
    root = target.prior.root[:, :size]
    for origin in (peak.centre, target.start):
        misses = target.prior.target - root @ origin
        if not (far := np.abs(misses) > CONFLICT).any():
            continue
        start = origin + np.linalg.lstsq(root[far], misses[far])[0]
        for place in range(regression.coefficients, size):
            trials = start + np.outer(np.linspace(-12, 12, 49), np.eye(size)[place])
            start = trials[target.value(trials).argmax()]
        yield start
        return


def marginal_modes(marginal: Marginal) -> Modes:
    """σ and the groups' spread can each excuse what a prior rules out for the other, or for β."""
    peak, prior, anchor = marginal.peak(), marginal.prior, marginal.anchor
    regression, wide = marginal.scales.regression, anchor.copy()
    for place, (term, column) in regression.group_sds.items():
        wide[place] = anchor[regression.sigma] - np.log(term.design.scale[column])
    tops = {place: part.quantile(np.array([0.999]))[0] for place, _, part in prior.scalars}
    starts = []
    if any(wide[place] > tops[place] for place in regression.group_sds):
        wide[regression.sigma] -= 1
        starts.append(marginal.read(wide[None])[0])
    if np.abs(prior.target - prior.root @ anchor).max() > CONFLICT:
        starts += [*(marginal.start + 4 * np.eye(len(peak.centre))[:2])]
    return Modes.climbing(marginal, peak, [*starts, *wigglier(regression, peak)])


def wigglier(regression: Regression, peak: Ellipsoid) -> list[Array]:
    """A wide σ can excuse a straight line through data that bend quickly.

    The curves' scales are the peak's last entries.
    """
    size = len(peak.centre)
    return list(peak.centre + 4 * np.eye(size)[size - len(regression.curves) :])
