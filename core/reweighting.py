"""A posterior under another prior, roughly and at once, from the draws that a fit already has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from .arrays import Array
from .inference.parameters import Draws
from .inference.series.fitted import SeriesDistribution
from .inference.series.priors import resolve_series_prior
from .inference.series.scales import LEVEL_SHARE, TREND_CHANGE, quantile
from .inference.series.weighing import effective
from .models.defaults import resolve_prior
from .models.joint_prior import JointPrior
from .posterior import Posterior
from .predictive.condensed import like_them_all
from .priors import Prior, ScalarPrior

KEPT, WEIGHED = 400, 2000
KEPT_IF_DEAR = 120  # where each takes long: for a count's cdf, and for the many rows of a series
MOST_STEPS, FEWEST_SETTINGS = 12, 20
WIDEST = 4  # times their own spread: draws say too little of what a tight prior has hidden


@dataclass(frozen=True, eq=False)
class Reweighting:
    """Of a sampled fit. Its answers are for a chart that follows a slider, and are never saved."""

    posterior: Posterior

    def under(self, prior: Prior | str | None) -> Posterior | None:
        """None where the draws cannot follow this prior."""
        fitted, problem = self.posterior.distribution, self.posterior.problem
        moved: SeriesDistribution | Draws | None = None
        with np.errstate(all="ignore"):
            if isinstance(fitted, SeriesDistribution):
                resolved = resolve_series_prior(problem, prior)[0]
                moved = _reweighted_series(fitted, resolved)
            elif isinstance(fitted, Draws):
                resolved = resolve_prior(problem, prior)[0]
                moved = self._moved(JointPrior.of(problem.regression, resolved))
        if moved is None:
            return None
        rough = replace(self.posterior, prior=resolved, distribution=moved, draw_count=self._count)
        vars(rough)["_predictors"] = self.posterior._predictors  # which read no stated prior
        if trend := vars(self.posterior).get("_trend"):  # whose draws take the new weights
            vars(rough)["_trend"] = trend
        return rough

    @property
    def _count(self) -> int:
        problem = self.posterior.problem
        counts = problem.regression.family.support.discrete and not problem.outcome.labels
        return KEPT_IF_DEAR if counts or problem.series else KEPT

    @cached_property
    def _kept(self) -> Draws:
        fitted = self.posterior.distribution
        assert isinstance(fitted, Draws)
        at, theta = like_them_all(fitted.theta, self._count)
        picked = None if fitted.picked is None else fitted.picked[at]
        return replace(fitted, draws=theta, picked=picked)

    @cached_property
    def _weighed(self) -> Array:
        """Without the groups' effects, of which no stated prior speaks."""
        named = self.posterior.distribution.theta[:, : self.posterior.problem.regression.dimension]
        return like_them_all(named, WEIGHED)[1]

    def _moved(self, new: JointPrior) -> Draws | None:
        """Only a few directions of θ feel a change of prior. The rest follows by regression."""
        old = JointPrior.of(self.posterior.problem.regression, self.posterior.prior)
        named, kept = self._weighed, self._kept.theta
        centre, spread = named.mean(axis=0), named.std(axis=0)
        felt = (new.gradient(named[::40]) - old.gradient(named[::40])) * spread
        if not (np.isfinite(felt).all() and felt.any()):
            return None if felt.any() else self._kept
        _, sizes, directions = np.linalg.svd(felt, full_matrices=False)
        directions = directions[sizes > 1e-4 * sizes[0]].T / spread[:, None]
        white, root = np.linalg.qr((named - centre) @ directions / len(named) ** 0.5)
        z, own = white * len(named) ** 0.5, (kept[:, : len(centre)] - centre) @ directions
        own, slopes = own @ np.linalg.inv(root), z.T @ (named - centre) / len(named)
        shift, stretch = _tempered(z, lambda to: _log_ratio(new, old, centre + to @ slopes))
        follow = np.linalg.lstsq(own - own.mean(axis=0), kept - kept.mean(axis=0))[0]
        theta = kept + (shift + own @ stretch - own) @ follow
        return replace(self._kept, draws=theta) if np.isfinite(theta).all() else None


def _log_ratio(new: JointPrior, old: JointPrior, theta: Array) -> Array:
    return np.nan_to_num(new.value(theta) - old.value(theta), nan=-1e300)


def _gently(logs: Array, power: float, before: Array, least: float) -> tuple[Array, float]:
    """Weights times a power of the ratio, lowered until they are worth `least` even ones."""
    least = min(least, 0.7 * effective(before / before.sum()))
    while effective(weights := special.softmax(power * logs + np.log(before))) < least:
        power /= max(1.3, min(power * logs.std(), 100))
    return weights, power


def _tempered(z: Array, log_ratio: Callable[[Array], Array]) -> tuple[Array, Array]:
    """The shift and the stretch that give standardised draws the moments of their weights.

    Far from the old prior a few draws would have all the weight, so the ratio is applied a power
    at a time, and the draws move in between (moment matching, after Paananen and others, 2021).
    """
    shift, stretch, left = np.zeros(z.shape[1]), np.eye(z.shape[1]), 1.0
    for turn in range(MOST_STEPS):
        if turn == 1:  # the draws' skew says nothing of places far from them
            z = np.concatenate([z, -z])
        weights, power = _gently(log_ratio(shift + z @ stretch), left, np.ones(len(z)), len(z) / 2)
        mean = weights @ z
        variances, axes = np.linalg.eigh((z - mean).T * weights @ (z - mean))
        shift, stretch = shift + mean @ stretch, (axes * variances**0.5) @ axes.T @ stretch
        if (left := left - power) <= 0 or np.linalg.norm(stretch, 2) > WIDEST:
            break
    return shift, stretch


def _reweighted_series(fitted: SeriesDistribution, prior: Prior) -> SeriesDistribution | None:
    """Each setting of the scales keeps its filtered state, which other priors than these change."""
    old, logs = fitted.space.stated, np.zeros(len(fitted.weights))
    assert isinstance(prior, Mapping)
    for name in (name for name in {*prior, *old} if prior.get(name) != old.get(name)):
        if not (
            name in (LEVEL_SHARE, TREND_CHANGE) and isinstance(new := prior[name], ScalarPrior)
        ):
            return None
        values = quantile(old[name], fitted.scores[name])
        logs += new.log_density(values) - old[name].log_density(values)
    return replace(fitted, weights=_gently(logs, 1, fitted.weights, FEWEST_SETTINGS)[0])
