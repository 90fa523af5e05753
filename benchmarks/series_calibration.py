"""Calibration of a series: drawn from the prior, the truth ranks evenly among the draws."""

import numpy as np
import pandas as pd

from core import InverseChiSquared, LogNormal, Normal, fit
from core.arrays import Array, Generator
from core.inference.series.dynamics import LEVEL, loadings
from core.inference.series.scales import NO_SHOCKS, Scales, default_priors, score_names
from core.models.terms.clock import Clock, Season

from .calibration import DRAWS, narrowed, p_value

KNOWN, AHEAD, BLANK = 24, 4, 10
CLOCK = Clock("t", "numbers", 1, per_year=4, seasons=(Season.of("4-period", 4),))
SIGMA = {"normal": InverseChiSquared(1, 8), "poisson": LogNormal(0.05, 0.5)}


def _signal(rng: Generator, shocks: bool) -> Array:
    """In units of σ, about a level of zero."""
    scores = {name: rng.normal(size=1) for name in score_names(CLOCK)}
    dynamics = Scales(CLOCK, default_priors(CLOCK), KNOWN - 1, 0).dynamics(scores)
    state = np.sqrt(dynamics.doubt) * rng.normal(size=dynamics.doubt.shape)
    rate = (shocks and rng.random() > NO_SHOCKS) / (1 + np.exp(3.7 + rng.normal()))
    values = []
    for seen in loadings(CLOCK.seasons[0].columns(np.arange(KNOWN + AHEAD))):
        shock, lasts = (rng.random() < rate) * 3 * rng.standard_t(3), rng.random() < 0.3
        state[LEVEL] += shock * lasts
        values.append(seen @ state + rng.normal(0, np.sqrt(dynamics.noise)) + shock * (not lasts))
        dynamics.step(1).disturb(state, rng)
    return np.concatenate(values)


def ranks(family: str, runs: int, narrowing: float = 1, seed: int = 0) -> pd.DataFrame:
    """Of a slope, a blank, the next value, the last and their total. Ties fall at random."""
    rng, found = np.random.default_rng(seed), []
    for run in range(runs):
        x, slope = rng.normal(size=KNOWN + AHEAD), rng.normal(0, 0.3)
        if family == "normal":
            sigma = np.sqrt(8 / rng.chisquare(8))
            slope *= sigma
            y = slope * x + sigma * _signal(rng, shocks=True) - 50
        else:
            signal = rng.lognormal(np.log(0.05), 0.5) * _signal(rng, shocks=False)
            y = rng.poisson(np.exp(np.minimum(rng.normal(1.5, 1) + slope * x + signal, 20)))
        frame = pd.DataFrame({"t": np.arange(len(y)), "x": x, "y": y.astype(float)})
        frame.loc[[BLANK, *range(KNOWN, len(y))], "y"] = np.nan
        prior = {"x": Normal(0, 0.3), "sigma": SIGMA[family]}
        posterior = fit(frame, "y ~ x + series(t, 4)", family, prior=prior, draws=DRAWS, seed=run)  # type: ignore[arg-type]
        paths = posterior.predict(frame[frame.y.isna()]).sample(DRAWS, run)
        draws = [posterior.draws["x"], *paths.T[[0, 1, -1]], paths[:, 1:].sum(axis=1)]
        truth = [slope, y[BLANK], y[KNOWN], y[-1], y[KNOWN:].sum()]
        gaps = np.round(narrowed(np.transpose(draws), narrowing) - truth, 9)
        found.append((gaps < 0).sum(axis=0) + rng.integers((gaps == 0).sum(axis=0) + 1))
    return pd.DataFrame(found, columns=["slope", "blank", "next", "last", "total"])


def main(runs: int = 500) -> None:
    print(f"{runs} quarterly series of {KNOWN} values. A p-value under 0.001 fails.")
    for family in SIGMA:
        p = p_value(ranks(family, runs, seed=1))
        print(f"{family:30} p = {p:.3f}  {'ok' if p > 0.001 else 'FAILS'}", flush=True)
    p = p_value(ranks("normal", runs // 2, narrowing=0.8))
    print(f"{'control: 20% too narrow':30} p = {p:.1e}  {'caught' if p < 0.001 else 'MISSED'}")
