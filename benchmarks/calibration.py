"""Simulation-based calibration: with θ from the prior, its rank among the draws is uniform.

Fewer runs, or single settings: python -m benchmarks.calibration 200 groups "curve and spread"
"""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from scipy import stats

from core import Gamma, LogNormal, Normal, fit
from core.arrays import Array
from core.families import FAMILIES, Family
from core.families.labelled import Labelled
from core.inference.samplers.resampling import Resampling
from core.models.terms.spline import Spline
from core.priors import ParameterPrior

ROWS, BLANKS, DRAWS, BINS = 25, 6, 99, 10
SD = Gamma(1, 2)
# Beside the plain one for every family: the families that each setting is tried with.
SETTINGS = {
    "hmc": ["weibull", "zero_inflated_poisson"],
    "blanks": ["normal", "poisson", "categorical", "weibull"],
    "blanks by gibbs": ["normal", "poisson", "categorical"],
    "groups": ["normal", "binomial", "negative_binomial"],
    "groups by hmc": ["binomial"],
    "groups with slopes": ["poisson"],
    "crossed": ["normal", "poisson"],
    "nested": ["poisson"],
    "groups and blanks": ["normal", "binomial", "weibull"],
    "groups and blanks by gibbs": ["weibull"],
    "curve": ["normal", "poisson", "ordinal"],
    "curve and groups": ["normal"],
    "curve by hmc": ["poisson"],
    "spread": ["normal", "beta"],
    "curve and spread": ["normal", "gamma"],
    "groups and spread": ["normal"],
    "large counts and blanks": ["poisson"],
    "entry": ["weibull", "lognormal"],
}
PRIORS: dict[str, ParameterPrior] = {
    "Intercept": Normal(0.5, 1),
    "x": Normal(0, 0.7),
    "presence:Intercept": Normal(0.5, 1),
    "presence:x": Normal(0, 1),
    "sigma": LogNormal(1, 0.5),
    "shape": LogNormal(1.3, 0.4),
    "df": Gamma(2, 0.25),
    "dispersion": Gamma(2, 5),
    "precision": LogNormal(8, 0.4),
    "width[1]": Gamma(6, 5),
    "width[2]": Gamma(6, 5),
    **{f"{k}:{term}": Normal(0, 0.6) for k in "123" for term in ("Intercept", "x")},
    **{f"{spread}:x": Normal(0, 0.4) for spread in ("sigma", "precision", "shape")},
    "sigma:Intercept": Normal(0, 0.5),
    "shape:Intercept": Normal(1, 0.4),
    "precision:Intercept": Normal(2, 0.4),
}
BEND = LogNormal(0.25, 0.5)


def settled(name: str) -> type[Family]:
    """A family of labels has the four labels 0 to 3."""
    family = FAMILIES[name]
    return family.having("0123") if issubclass(family, Labelled) else family


def ranks(
    name: str,
    runs: int,
    spoil: Callable[[Array], Array] = np.asarray,
    seed: int = 0,
    setting: str = "plain",
) -> pd.DataFrame:
    """A row a run, in one of SETTINGS. `spoil` may damage the draws."""
    family, rng = settled(name), np.random.default_rng(seed)
    family = family.with_varying_spread() if "spread" in setting else family
    sides = [f"{p.prefix}{term}" for p in family.predictors for term in ("Intercept", "x")]
    groupings = "gh" if setting in ("crossed", "nested") else "g" * ("groups" in setting)
    named = [*sides, *(extra.name for extra in family.extras)]
    prior = {key: PRIORS[key] for key in named} | {f"sd(Intercept | {g})": SD for g in groupings}
    prior |= {"Intercept": Normal(9, 1)} if "large" in setting else {}
    prior |= {"sd(x | g)": SD} if "slopes" in setting else {}
    curved = [p.prefix for p in family.predictors if "curve" in setting]
    prior |= {f"{prefix}sd(s(x))": BEND for prefix in curved}
    term = "s(x)" if curved else "x"
    own = "1 + x" if "slopes" in setting else "1"
    formula = " + ".join([f"y ~ {term}", *(f"({own} | {g})" for g in groupings)])
    formula += " | x" * ("presence:x" in prior)
    # Continuous outcomes are censored at both ends, except that groups keep their quicker route.
    whole = family.support.discrete or family.support.atoms or name == "beta"
    quicker = setting in ("groups", "crossed") or (name == "normal" and curved)
    limits = (-np.inf, np.inf) if whole or quicker else (0.3, 3)
    keywords: dict[str, Any] = {} if whole else {"lower": "low", "upper": "high"}
    keywords |= {family.sized_by: "n"} if family.sized_by else {}
    keywords |= {"spread": term} if "spread" in setting else {}
    keywords |= {"entry": "entry"} if setting == "entry" else {}
    keywords |= {"families": {"x": "normal"}} if "blanks" in setting else {}
    frame = pd.DataFrame({"x": rng.normal(size=ROWS), "n": rng.integers(1, 9, ROWS)})
    frame = frame.assign(g=np.arange(ROWS) % 5, h=np.arange(ROWS) // 5)
    if setting == "nested":
        frame = frame.assign(g=np.arange(ROWS) // 2, h=np.arange(ROWS) // 6)
    frame["x"] -= frame.x.mean()  # a group's intercept has its prior at the average row
    frame["entry"] = np.linspace(0, 2, ROWS)
    found: list[Array] = []
    while (run := len(found)) < runs:
        truth = {key: _draw(part, rng) + (key == "df") for key, part in prior.items()}
        x = rng.normal(size=ROWS) if "blanks" in setting else frame.x.to_numpy()
        etas = [truth[a] + truth[b] * x for a, b in np.reshape(sides, (-1, 2))]
        for g in groupings:
            first, second = rng.normal(size=(2, frame[g].max() + 1))[:, frame[g]]
            tie = rng.uniform(-1, 1)
            etas[0] += truth[f"sd(Intercept | {g})"] * first
            etas[0] += truth.get("sd(x | g)", 0) * (tie * first + (1 - tie**2) ** 0.5 * second) * x
        for eta, prefix in zip(etas, curved, strict=False):
            bends = Spline.learn(x).at(x)
            eta += bends @ rng.normal(0, truth[f"{prefix}sd(s(x))"], bends.shape[1])
        extras = [extra.link.forward(truth[extra.name]) for extra in family.extras]
        law = family.at([*etas, *extras], frame.n.to_numpy() if family.sized_by else 1.0)
        y = law.sample(rng, (ROWS,))
        if setting == "entry":
            y = law.isf(rng.random(ROWS) * law.sf(frame.entry.to_numpy() + 1e-300))
        # Choosing among data sets by their data alone leaves the ranks uniform.
        if (family.support.labelled and len(set(y)) < 4) or ("hurdle" in name and not y.any()):
            continue
        data = frame.assign(**_censored(y, *limits))
        # Blanks follow the outcome, so that dropping their rows would fail.
        smallest = np.argsort(y, kind="stable")[: BLANKS * ("blanks" in setting)]
        data["x"] = np.where(np.isin(np.arange(ROWS), smallest), np.nan, x)
        with (
            mock.patch.object(Resampling, "trusted", return_value=None)
            if "hmc" in setting or "gibbs" in setting
            else nullcontext()
        ):
            posterior = fit(data, formula, name, prior=prior, draws=DRAWS, seed=run, **keywords)
        draws = posterior.draws[list(truth)].to_numpy()[:DRAWS]
        found.append((spoil(draws) < list(truth.values())).sum(axis=0))
    return pd.DataFrame(found, columns=list(prior))


def _censored(y: Array, floor: float, ceiling: float) -> dict[str, Array]:
    low = np.select([y < floor, y > ceiling], [-np.inf, ceiling], y)
    high = np.select([y < floor, y > ceiling], [floor, np.inf], y)
    return {"y": np.where(low == high, y, np.nan), "low": low, "high": high}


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


def main(runs: int = 500, *settings: str) -> None:
    print(f"{runs} data sets of {ROWS} rows a family, and a fifth as many in the other settings.")
    print("A p-value under 0.001 fails.")
    for setting, name in [
        (s, n) for s, own in {"plain": FAMILIES, **SETTINGS}.items() for n in own
    ]:
        if settings and setting not in settings:
            continue
        p = p_value(ranks(name, runs if setting == "plain" else runs // 5, seed=1, setting=setting))
        print(
            f"{f'{name}, {setting}':40} p = {p:.3f}  {'ok' if p > 0.001 else 'FAILS'}", flush=True
        )
    p = p_value(ranks("poisson", runs, lambda draws: narrowed(draws, 0.85)))
    print(f"{'control: 15% too narrow':40} p = {p:.1e}  {'caught' if p < 0.001 else 'MISSED'}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
