"""Grouped models: how often a placebo looks real, what blanks do, and how long a fit takes.

Single parts: python -m benchmarks.groups speed accuracy
"""

import io
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from core import example, fit

from .measuring import has_r_package, rscript, seconds

SHAPES = [
    *((groups, 10, "(1 | g)") for groups in (100, 1000, 10_000)),
    (1000, 1, "(1 | g)"),
    *((100, 10, terms) for terms in ("(1 + x | g)", "(1 | h/g)", "(1 | g) + (1 | h)")),
    *((1000, 10, terms) for terms in ("(1 | h/g)", "(1 | g) + (1 | h)")),
]
TICKS = "TICKS ~ YEAR + cHEIGHT + (1 | BROOD) + (1 | LOCATION)"
REAL = [
    ("mice::toenail", "outcome ~ treatment * month + (1 | ID)", "binomial"),
    ("MASS::epil", "y ~ lbase * trt + lage + V4 + (1 | subject)", "poisson"),
    ("lme4::VerbAgg", "r2 ~ Anger + Gender + btype + situ + (1 | id) + (1 | item)", "binomial"),
    ("lme4::grouseticks", TICKS, "poisson"),
    ("lme4::grouseticks", TICKS + " + (1 | INDEX)", "poisson"),
    ("glmmTMB::Salamanders", "count ~ mined + spp + (1 | site)", "poisson"),
    ("lme4::InstEval", "y ~ service + (1 | s) + (1 | d)", "normal"),
]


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


def simulated(groups: int, size: int, family: str, terms: str = "(1 | g)") -> pd.DataFrame:
    """`h` has a fifth as many groups as `g`, and either crosses it or holds it."""
    rng, g = np.random.default_rng(0), np.repeat(np.arange(groups), size)
    x, h = rng.normal(size=len(g)), g // 5 if "h/g" in terms else rng.permutation(g // 5)
    eta = x / 2 + 0.7 * rng.normal(size=groups)[g]
    eta += 0.4 * rng.normal(size=groups)[g] * x * ("x |" in terms)
    eta += 0.5 * rng.normal(size=groups)[h] * ("h" in terms)
    outcomes = {
        "normal": eta + rng.normal(size=len(g)),
        "poisson": rng.poisson(np.exp(eta)),
        "binomial": (rng.random(len(g)) < special.expit(eta)).astype(int),
    }
    return pd.DataFrame({"g": g, "h": h, "x": x, "y": outcomes[family]})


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


def beside_glmer(name: str, frame: pd.DataFrame, formula: str, family: str) -> None:
    """The median of three seeds, where a fit is quick."""
    seeds = iter(range(3))
    ours = seconds(
        lambda: fit(frame, formula, family, seed=next(seeds)), 3 if len(frame) < 9000 else 1
    )
    theirs = ""
    if family != "normal" and has_r_package("lme4"):
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder, "data.csv"), index=False)
            spent = float(rscript(Path(__file__).parent / "peers/glmer.R", path, formula, family))
        theirs = f"{ours / spent:6.2f} times glmer's"
    print(f"{name:44}{family:9}{ours:7.3f} s{theirs}", flush=True)


def speed() -> None:
    for (groups, size, terms), family in itertools.product(
        SHAPES, ("normal", "poisson", "binomial")
    ):
        if size > 1 or family != "normal":
            frame = simulated(groups, size, family, terms)
            beside_glmer(f"{groups:,} groups of {size}, {terms}", frame, f"y ~ x + {terms}", family)
    for name, formula, family in REAL:
        if has_r_package(name.split("::")[0]):
            frame = pd.read_csv(io.StringIO(rscript("-e", f"write.csv({name})")))
            beside_glmer(name, frame, formula, family)


def accuracy() -> None:
    sleep, own = example("sleep_study").frame, "reaction_ms ~ day + (1 + day | subject)"
    for formula in ("reaction_ms ~ day", own):
        print(f"Placebo, {formula}: {placebo_rate(sleep, formula, 'subject', 1000):.1%}")
    for within, whole_groups in itertools.product((0, 0.5), (False, True)):
        blank = "whole groups" if whole_groups else "rows"
        print(
            f"x with sd {within} within groups, blank in {blank}:",
            blanks_study(within, whole_groups),
        )


def main(*names: str) -> None:
    parts = {"speed": speed, "accuracy": accuracy}
    for name in names or parts:
        parts[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
