"""False alarms on right models, and time taken: python benchmarks/checks.py [part] [data sets].

The parts are `notice`, `closest`, `alarms` and `speed`. With none named, all run.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from core import InputError, Posterior, checks, fit
from core.families import FAMILIES
from core.models.formula import parse_formula
from core.models.model import Model
from core.models.problem import prepare
from core.tables import as_table

# The family, its linear predictor at x = 0, and its other parameters.
TRUTHS: list[tuple[str, float, tuple[float, ...]]] = [
    ("normal", 10, (2,)),
    ("lognormal", 1, (0.4,)),
    ("student_t", 10, (1, 4)),
    ("poisson", -0.7, ()),
    ("poisson", 1.1, ()),
    ("poisson", 2.8, ()),
    ("negative_binomial", 1.5, (0.5,)),
    ("zero_inflated_poisson", 1.3, (0.5,)),
    ("zero_inflated_negative_binomial", 2, (1, 0.3)),
    ("binomial", -0.5, ()),
    ("beta_binomial", -0.5, (0.15,)),
    ("exponential", 1, ()),
    ("weibull", 1, (1.5,)),
    ("gamma", 1, (4,)),
]
SLOPE, TRIALS = 0.4, 20
CHECKS: dict[str, Callable[[Posterior], Any]] = {
    "loo": checks.leave_one_out,
    "backtest": checks.backtest,
    "resemblance": checks.resemblance,
    "shape": checks.shape_tests,
    "residuals": checks.residual_patterns,
    "time": partial(checks.time_dependence, column="when"),
    "group": partial(checks.group_dependence, column="site"),
}


def simulate(truth: tuple, rows: int, slope: float, seed: int) -> tuple[pd.DataFrame, dict]:
    """A data set and the keywords that fit it. Times to an event are censored at random."""
    name, eta, others = truth
    rng, family = np.random.default_rng([seed, TRUTHS.index(truth)]), FAMILIES[name]
    x, size = rng.normal(size=rows), TRIALS if family.sized_by == "trials" else 1
    y = family(eta + slope * x, *others, size=size).sample(rng, (rows,))
    frame = pd.DataFrame({"y": y, "x": x, "size": size, "when": np.arange(rows)})
    frame["site"] = rng.integers(8, size=rows)
    if name in ("exponential", "weibull"):
        watched = rng.exponential(10, rows)
        return frame.assign(y=np.minimum(y, watched), seen=y < watched), {"event": "seen"}
    return frame, {"trials": "size"} if size > 1 else {}


def label(truth: tuple) -> str:
    return f"{truth[0]}, η = {truth[1]}"


def notices(truth: tuple, rows: int, slope: float, count: int) -> float:
    """The percentage of right-model data sets on which the quick check fires."""
    fired = 0
    for seed in range(count):
        frame, keywords = simulate(truth, rows, slope, seed)
        model = Model(parse_formula("y ~ x" if slope else "y ~ 1"), truth[0], **keywords)
        fired += not checks.quick_misfit(prepare(as_table(frame), model)).passed
    return 100 * fired / count


def notice(count: int = 600) -> pd.DataFrame:
    designs = {"10 rows, x": (10, SLOPE), "30 rows": (30, 0), "100 rows, x": (100, SLOPE)}
    rates = [[notices(truth, *design, count) for design in designs.values()] for truth in TRUTHS]
    return pd.DataFrame(rates, list(map(label, TRUTHS)), list(designs))


def closest(count: int = 3000) -> pd.DataFrame:
    """More data sets where the notice is most frequent."""
    truth = TRUTHS[4]
    rates = {f"{rows} rows": notices(truth, rows, 0, count) for rows in (30, 60)}
    return pd.DataFrame(rates, [label(truth)])


def alarms(count: int = 30) -> pd.DataFrame:
    """The same for each of the other checks, on 60 rows with one predictor."""
    found = []
    for truth in TRUTHS:
        for seed in range(count):
            frame, keywords = simulate(truth, 60, SLOPE, seed)
            try:
                posterior = fit(frame, "y ~ x", truth[0], draws=1000, seed=seed, **keywords)
            except InputError:
                continue
            # A backtest refits a sampled model twenty times, so it runs on the exact ones.
            names = [name for name in CHECKS if posterior.exact or name != "backtest"]
            found.append({name: 100.0 * (not CHECKS[name](posterior).passed) for name in names})
    return pd.DataFrame(found).agg(["mean", "count"], axis=0).T


def speed() -> pd.DataFrame:
    """Seconds of processor time."""
    timed = {
        **CHECKS,
        "quick misfit": lambda posterior: checks.quick_misfit(posterior.problem),
        "coverage": checks.coverage,
    }
    found: dict[str, dict[str, float]] = {}
    for truth in (TRUTHS[0], TRUTHS[6]):
        for rows in (100, 100_000):
            frame, keywords = simulate(truth, rows, SLOPE, 0)
            posterior = fit(frame, "y ~ x", truth[0], **keywords)
            seconds = found[f"{truth[0]}, {rows:,}"] = {}
            for name, check in timed.items():
                start = time.process_time()
                check(posterior)
                seconds[name] = time.process_time() - start
    return pd.DataFrame(found)


def main(part: str | None = None, *count: str) -> None:
    parts: dict[str, Callable[..., pd.DataFrame]] = {
        "notice": notice,
        "closest": closest,
        "alarms": alarms,
        "speed": speed,
    }
    for name in [part] if part else parts:
        table = parts[name](*map(int, count))
        print(f"{name}\n{table.round(3 if name == 'speed' else 1).to_string()}\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
