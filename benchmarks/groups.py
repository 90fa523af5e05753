"""Grouped models: how often a placebo looks real, and how long a fit takes."""

import time

import numpy as np
import pandas as pd
from scipy import special

from core import example, fit


def placebo_rate(
    frame: pd.DataFrame, formula: str, group: str, runs: int, family: str = "normal"
) -> float:
    """How often the 95% interval excludes zero, for a treatment given at random to whole groups."""
    rng, (codes, groups), found = np.random.default_rng(0), pd.factorize(frame[group]), 0
    for _ in range(runs):
        placebo = (rng.permutation(len(groups)) % 2)[codes]
        posterior = fit(frame.assign(placebo=placebo), f"{formula} + placebo", family, draws=1000)
        found += not 0.025 < posterior.parameter("placebo").cdf(0)[0] < 0.975
    return found / runs


def simulated(groups: int, size: int, family: str) -> pd.DataFrame:
    rng, g = np.random.default_rng(0), np.repeat(np.arange(groups), size)
    x = rng.normal(size=len(g))
    eta = x / 2 + 0.7 * rng.normal(size=groups)[g]
    outcomes = {
        "normal": eta + rng.normal(size=len(g)),
        "poisson": rng.poisson(np.exp(eta)),
        "binomial": rng.random(len(g)) < special.expit(eta),
    }
    return pd.DataFrame({"g": g, "x": x, "y": outcomes[family]})


def _seconds(frame: pd.DataFrame, formula: str, family: str = "normal") -> str:
    start = time.process_time()
    fit(frame, formula, family)
    return f"{time.process_time() - start:.2g} s"


def main() -> None:
    sleep, own = example("sleep_study").frame, "reaction_ms ~ day + (1 + day | subject)"
    for formula in ("reaction_ms ~ day", own):
        print(f"Placebo, {formula}: {placebo_rate(sleep, formula, 'subject', 1000):.1%}")
    print(f"Sleep study: {_seconds(sleep, own)}")
    for family in ("normal", "poisson", "binomial"):
        for groups in (100, 1000, 10_000):
            took = _seconds(simulated(groups, 10, family), "y ~ x + (1 | g)", family)
            print(f"{family}, {groups:,} groups of 10: {took}", flush=True)
