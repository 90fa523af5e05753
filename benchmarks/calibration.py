"""Simulation-based calibration: with θ from the prior, its rank among the draws is uniform."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from core import Gamma, LogNormal, Normal, Posterior, fit
from core.arrays import Array
from core.families import FAMILIES
from core.priors import ParameterPrior

ROWS, DRAWS, BINS = 25, 99, 10
PRIORS: dict[str, ParameterPrior] = {
    "Intercept": Normal(0.5, 1),
    "x": Normal(0, 0.7),
    "presence:Intercept": Normal(0.5, 1),
    "presence:x": Normal(0, 1),
    "sigma": LogNormal(1, 0.5),
    "shape": LogNormal(1.3, 0.4),
    "df": Gamma(2, 0.25),
    "dispersion": Gamma(2, 5),
}


def ranks(
    name: str, runs: int, spoil: Callable[[Array], Array] = np.asarray, seed: int = 0
) -> pd.DataFrame:
    """A row a run. Continuous outcomes are censored at both ends. `spoil` may damage the draws."""
    family, rng = FAMILIES[name], np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=ROWS), "n": rng.integers(1, 9, ROWS)})
    sides = ["Intercept", "x", "presence:Intercept", "presence:x"][: 2 * len(family.predictors)]
    prior = {key: PRIORS[key] for key in [*sides, *(extra.name for extra in family.extras)]}
    keywords: dict[str, Any] = {"lower": "low", "upper": "high"}
    keywords = {family.sized_by: "n"} if family.sized_by else keywords
    formula = "y ~ " + " | ".join("x" * len(family.predictors))

    def fitted(y: Array, seed: int) -> Posterior:
        low = np.select([y < 0.3, y > 3], [-np.inf, 3], y)
        high = np.select([y < 0.3, y > 3], [0.3, np.inf], y)
        data = frame.assign(y=np.where(family.support.discrete | (low == high), y, np.nan))
        data = data.assign(low=low, high=high)
        return fit(data, formula, name, prior=prior, draws=DRAWS, seed=seed, **keywords)

    found = []
    for run in range(runs):
        truth = {key: _draw(part, rng) + (key == "df") for key, part in prior.items()}
        etas = [truth[a] + truth[b] * frame.x.to_numpy() for a, b in np.reshape(sides, (-1, 2))]
        extras = [truth[extra.name] for extra in family.extras]
        law = family(*etas, *extras, size=frame.n.to_numpy() if family.sized_by else 1.0)
        draws = fitted(law.sample(rng, (ROWS,)), run).draws[list(truth)].to_numpy()[:DRAWS]
        found.append((spoil(draws) < list(truth.values())).sum(axis=0))
    return pd.DataFrame(found, columns=list(prior))


def _draw(prior: ParameterPrior, rng: np.random.Generator) -> float:
    """Without the library's own code for priors, which is under test."""
    match prior:
        case Normal(mean, sd):
            return rng.normal(mean, sd)
        case LogNormal(median, log_sd):
            return rng.lognormal(np.log(median), log_sd)
        case Gamma(shape, rate):
            return rng.gamma(shape, 1 / rate)
    raise TypeError(prior)


def p_value(found: pd.DataFrame) -> float:
    """Of the worst sign of a shift, a wrong width or any other shape, allowing for their number."""
    scores = stats.norm.ppf((np.arange(DRAWS + 1) + 0.5) / (DRAWS + 1))
    tests = []
    for _, column in found.items():
        tests.append(stats.chisquare(np.bincount(column * BINS // (DRAWS + 1), minlength=BINS))[1])
        for score in (scores, scores**2):
            gap = (score[column].mean() - score.mean()) / score.std()
            tests.append(2 * stats.norm.sf(abs(gap) * np.sqrt(len(column))))
    return min(1.0, min(tests) * len(tests))


def narrowed(draws: Array, factor: float = 0.6) -> Array:
    return draws.mean(axis=0) + factor * (draws - draws.mean(axis=0))


def main(runs: int = 500) -> None:
    print(f"{runs} data sets of {ROWS} rows a family. A p-value under 0.001 fails.")
    for name in FAMILIES:
        p = p_value(ranks(name, runs, seed=1))
        print(f"{name:32} p = {p:.3f}  {'ok' if p > 0.001 else 'FAILS'}", flush=True)
    p = p_value(ranks("poisson", runs, lambda draws: narrowed(draws, 0.85)))
    print(f"{'control: 15% too narrow':32} p = {p:.1e}  {'caught' if p < 0.001 else 'MISSED'}")
