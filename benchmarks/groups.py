"""Grouped models: how often a placebo looks real, what blanks do, and how long a fit takes."""

import itertools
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


def with_blanks(within: float, whole_groups: bool, seed: int) -> pd.DataFrame:
    """y = x + a group's effect + noise. A quarter of x is blank, mostly where y is large."""
    rng, g = np.random.default_rng(seed), np.repeat(np.arange(50), 6)
    x = rng.normal(size=50)[g] + within * rng.normal(size=300)
    frame = pd.DataFrame(
        {"g": g, "x": x, "y": x + 0.7 * rng.normal(size=50)[g] + rng.normal(size=300)}
    )
    urge = frame.y + 2 * rng.normal(size=300)
    urge = urge.groupby(g).transform("mean") if whole_groups else urge
    return frame.assign(x=frame.x.mask(urge > urge.quantile(0.75)))


def blanks_study(within: float, whole_groups: bool, runs: int = 100) -> str:
    fits = (
        fit(with_blanks(within, whole_groups, seed), "y ~ x + (1 | g)", draws=1000)
        for seed in range(runs)
    )
    slopes = pd.DataFrame([posterior.summary().loc["x"] for posterior in fits])
    covered = ((slopes["lower"] < 1) & (slopes["upper"] > 1)).mean()
    return f"slope {slopes['mean'].mean():.2f}, coverage {covered:.0%}"


def _seconds(frame: pd.DataFrame, formula: str, family: str = "normal") -> str:
    start = time.process_time()
    fit(frame, formula, family)
    return f"{time.process_time() - start:.2g} s"


def main() -> None:
    sleep, own = example("sleep_study").frame, "reaction_ms ~ day + (1 + day | subject)"
    for formula in ("reaction_ms ~ day", own):
        print(f"Placebo, {formula}: {placebo_rate(sleep, formula, 'subject', 1000):.1%}")
    for within, whole_groups in itertools.product((0, 0.5), (False, True)):
        blank = "whole groups" if whole_groups else "rows"
        print(
            f"x with sd {within} within groups, blank in {blank}:",
            blanks_study(within, whole_groups),
        )
    print(f"Sleep study: {_seconds(sleep, own)}")
    for family in ("normal", "poisson", "binomial"):
        for groups in (100, 1000, 10_000):
            took = _seconds(simulated(groups, 10, family), "y ~ x + (1 | g)", family)
            print(f"{family}, {groups:,} groups of 10: {took}", flush=True)
