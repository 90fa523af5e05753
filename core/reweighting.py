"""A posterior under another prior, roughly and at once, from the draws that a fit already has."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from .arrays import Array
from .inference.parameters import Draws
from .inference.series.fitted import SeriesDistribution
from .inference.series.kalman import filtered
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
        kept = ["_predictors"]  # of what the fit has worked out, that which still holds
        with np.errstate(all="ignore"):
            if isinstance(fitted, SeriesDistribution):
                resolved = resolve_series_prior(problem, prior)[0]
                moved = _moved_series(fitted, resolved)
                if moved and moved.state is fitted.state and "_trend" in vars(self.posterior):
                    kept.append("_trend")
            elif isinstance(fitted, Draws):
                resolved = resolve_prior(problem, prior)[0]
                moved = self._moved(JointPrior.of(problem.regression, resolved))
        if moved is None:
            return None
        rough = replace(self.posterior, prior=resolved, distribution=moved, draw_count=self._count)
        vars(rough).update({name: getattr(self.posterior, name) for name in kept})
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
        if new.noise and (old.noise or not old.proper):
            # The draws may say too little of the data behind a firm prior for it to be taken away.
            with suppress(np.linalg.LinAlgError):
                if np.isfinite(theta := _conjugate(named, kept, old, new)).all():
                    return replace(self._kept, draws=theta)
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


def _conjugate(draws: Array, kept: Array, old: JointPrior, new: JointPrior) -> Array:
    """Takes the posterior for a normal-inverse-χ², and swaps the prior's part of it.

    A prior at odds with the data then both moves the mean and widens σ, however far it goes.
    """
    precisions = np.exp(-2 * draws[:, -1])
    centre = precisions @ draws[:, :-1] / precisions.sum()
    scaled = (draws[:, :-1] - centre) * np.sqrt(precisions)[:, None]
    root = np.linalg.cholesky(np.linalg.inv(scaled.T @ scaled / len(draws))).T
    df = 2 * precisions.mean() ** 2 / precisions.var()
    products, after = _products(root, 0 * centre, df / precisions.mean()), df
    for sign, prior in ((-1, old), (1, new)):
        after += sign * (prior.noise.df if prior.noise else -len(centre))
        if noise := prior.noise:
            gap = prior.target - prior.root[:, :-1] @ centre
            products += sign * noise.scale**2 * _products(prior.root[:, :-1], gap, noise.df)
    factor = np.linalg.cholesky(products).T
    log_sigma, middle = kept[:, -1:], draws[:, -1].mean()
    growth = np.log(factor[-1, -1] * np.sqrt(precisions.mean() / after))
    moved = middle + growth + (log_sigma - middle) * np.sqrt(df / after)
    scores = (kept[:, :-1] - centre) @ root.T * np.exp(moved - log_sigma)
    shifts = np.linalg.solve(factor[:-1, :-1], (factor[:-1, -1] + scores).T).T
    return np.hstack([centre + shifts, moved])


def _products(root: Array, target: Array, squares: float) -> Array:
    """Of a regression's columns and its outcome, which leaves so many `squares` unexplained."""
    rows = np.column_stack([root, target])
    products = rows.T @ rows
    products[-1, -1] += squares
    return products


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


def _moved_series(fitted: SeriesDistribution, prior: Prior) -> SeriesDistribution | None:
    """New weights serve where the data pin a scale down, and a new filter where its prior does.

    If the weights of neither can be applied in full, the first goes part of the way.
    """
    reweighted, power = _reweighted(fitted, prior)
    if power == 1:
        return reweighted
    refiltered, power = _refiltered(fitted, prior)
    return refiltered if power == 1 else reweighted


def _reweighted(
    fitted: SeriesDistribution, prior: Prior
) -> tuple[SeriesDistribution | None, float]:
    """Each setting of the scales keeps its filtered state, which other priors than these change."""
    old, logs = fitted.space.stated, np.zeros(len(fitted.weights))
    assert isinstance(prior, Mapping)
    for name in (name for name in {*prior, *old} if prior.get(name) != old.get(name)):
        if not (
            name in (LEVEL_SHARE, TREND_CHANGE) and isinstance(new := prior[name], ScalarPrior)
        ):
            return None, 0
        values = quantile(old[name], fitted.scores[name])
        logs += new.log_density(values) - old[name].log_density(values)
    weights, power = _gently(logs, 1, fitted.weights, FEWEST_SETTINGS)
    return replace(fitted, weights=weights), power


def _refiltered(fitted: SeriesDistribution, prior: Prior) -> tuple[SeriesDistribution, float]:
    """Each setting keeps its place within the prior, and so moves with it."""
    space = replace(fitted.space, prior=prior)
    observer = space.observer(fitted.scores)
    state = filtered(observer.dynamics, space.timeline, observer)
    logs = np.nan_to_num(observer.log_likelihood - fitted.observer.log_likelihood, nan=-1e300)
    weights, power = _gently(logs, 1, fitted.weights, FEWEST_SETTINGS)
    return replace(fitted, space=space, weights=weights, state=state, observer=observer), power
