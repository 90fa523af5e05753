"""Bias and coverage when a predictor goes missing, beside dropped rows and mice.

python -m benchmarks.missing_data run RESULTS [REPEATS]    # carries on where it stopped
python -m benchmarks.missing_data mice RESULTS [REPEATS]   # needs R with mice
python -m benchmarks.missing_data report RESULTS
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from core import fit, impute, pool
from core.models.variables import encode
from core.tables import Table

ROWS, REPEATS, BATCH, DRAWS, COPIES = 500, 300, 100, 1000, 10
FIELDS = ["scenario", "repeat", "method", "term", "estimate", "lower", "upper"]
ODDS_RATIO = 3.0  # of a blank, for one standard deviation of x, where it is not missing at random


@dataclass(frozen=True)
class Scenario:
    formula: str
    r_formula: str
    truth: dict[str, float]
    terms: Callable[[pd.DataFrame], list[Any]]  # the columns that `truth` multiplies
    family: str = "normal"


def _linear(d: pd.DataFrame) -> list[Any]:
    return [np.ones(len(d)), d.x, d.z]


LINEAR = Scenario("y ~ x + z", "y ~ x + z", {"1": 1, "x": 1, "z": 0.5}, _linear)
SCENARIOS = {
    "linear": LINEAR,
    "curved": Scenario(
        "y ~ poly(x, 2) + z + x:z",
        "y ~ x + z + I(x^2) + x:z",
        {"1": 1, "x": 1, "z": 0.5, "x^2": 0.5, "x:z": 0.5},
        lambda d: [*_linear(d), d.x**2, d.x * d.z],
    ),
    "logistic": Scenario("y ~ x + z", "y ~ x + z", {"1": 0, "x": 1, "z": 0.5}, _linear, "binomial"),
    "category": Scenario(
        "y ~ x + z",
        "y ~ x + z",
        {"1": 1, "x[b]": 1, "x[c]": -1, "z": 0.5},
        lambda d: [np.ones(len(d)), d.x == "b", d.x == "c", d.z],
    ),
    "not at random": LINEAR,
    "skewed": LINEAR,
    "bent": LINEAR,
    "grouped": replace(LINEAR, formula="y ~ x + z + (1 | g)"),
}


def simulate(name: str, repeat: int, rows: int = ROWS) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A full table, and the same with about 40% of x blank."""
    scenario, rng = SCENARIOS[name], np.random.default_rng([list(SCENARIOS).index(name), repeat])
    z = rng.normal(size=rows)
    full = pd.DataFrame({"x": 0.5 * z + rng.normal(0, 0.75**0.5, rows), "z": z})
    if name == "category":
        likings = np.outer(z, [0, 0.7, -0.7]) + rng.gumbel(size=(rows, 3))
        full["x"] = np.array(["a", "b", "c"])[likings.argmax(axis=1)]
    if name == "skewed":
        full["x"] = rng.gamma(3, np.exp(0.3 * z) / 2)
    if name == "bent":  # x follows a curve in z
        full["x"] += 0.5 * z**2
    eta = np.column_stack(scenario.terms(full)) @ list(scenario.truth.values())
    if name == "grouped":
        groups = np.arange(rows) // 10
        of_x, of_y = rng.normal(size=(2, groups.max() + 1))[:, groups]
        full, eta = full.assign(x=full.x + of_x, g=[f"g{g}" for g in groups]), eta + of_x + of_y
    noise = rng.logistic(size=rows) if scenario.family == "binomial" else rng.normal(size=rows)
    full["y"] = (eta + noise > 0).astype(int) if scenario.family == "binomial" else eta + noise
    log_odds = (full.y - full.y.mean()) / full.y.std() - 0.5
    if name == "not at random":
        log_odds = 0.5 * log_odds - 0.3 + np.log(ODDS_RATIO) * full.x
    return full, full.assign(x=full.x.mask(rng.random(rows) < expit(log_odds)))


def estimates(name: str, data: pd.DataFrame, probe: pd.DataFrame, **settings: Any) -> np.ndarray:
    """Posterior mean and 95% limits of each true coefficient, whatever the formula's coding."""
    scenario = SCENARIOS[name]
    posterior = fit(data, scenario.formula, scenario.family, draws=DRAWS, **settings)
    problem = posterior.problem
    values = {column: encode(Table(probe), column, problem.levels) for column in problem.values}
    matrix = problem.regression.designs[0].matrix(values, len(probe))
    recode = np.linalg.lstsq(np.column_stack(scenario.terms(probe)).astype(float), matrix)[0]
    draws = recode @ posterior.distribution.theta[:, : matrix.shape[1]].T
    return np.column_stack([draws.mean(axis=1), *np.quantile(draws, [0.025, 0.975], axis=1)])


def pooled(name: str, holed: pd.DataFrame, probe: pd.DataFrame, seed: int) -> np.ndarray:
    """The same from tables that were filled with no knowledge of the analysis."""
    copies = impute(holed, COPIES, seed=seed)
    means, lower, upper = np.transpose([estimates(name, one, probe) for one in copies], (2, 0, 1))
    found = pool(means, ((upper - lower) / 3.92) ** 2)
    return np.column_stack([found.estimate, found.lower, found.upper])


def ours(name: str, repeats: range) -> pd.DataFrame:
    records = []
    for repeat in repeats:
        full, holed = simulate(name, repeat)
        fits: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
            "full data": (full, {}),
            "dropped rows": (holed.dropna(), {}),
            "unseen": (holed, {}),
        }
        if name == "not at random":
            # The ratio is stated for one standard deviation of the values that are seen.
            stated = ("x", ODDS_RATIO ** holed.x.std(ddof=0))
            fits["unseen, true odds ratio"] = (holed, {"not_at_random": stated})
        found = {
            method: estimates(name, data, full[:50], seed=repeat, **settings)
            for method, (data, settings) in fits.items()
        }
        found |= (
            {"impute": pooled(name, holed, full[:50], repeat)} if name != "not at random" else {}
        )
        for method, rows in found.items():
            for term, row in zip(SCENARIOS[name].truth, rows, strict=True):
                records.append([name, repeat, method, term, *row])
    return pd.DataFrame(records, columns=FIELDS)


def mice(name: str, repeats: range) -> pd.DataFrame:
    scenario = SCENARIOS[name]
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.csv"), Path(folder, "found.csv")
        tables = [simulate(name, repeat)[1].assign(replicate=repeat) for repeat in repeats]
        pd.concat(tables).to_csv(given, index=False)
        script = Path(__file__).with_suffix(".R")
        arguments = [script, given, found, scenario.r_formula, scenario.family]
        subprocess.run(["Rscript", *map(str, arguments)], check=True)
        result = pd.read_csv(found).rename(columns={"replicate": "repeat"})
    terms = list(scenario.truth) * len(repeats)
    return result.assign(scenario=name, method="mice", term=terms)[FIELDS]


def run(results: Path, method: Callable[[str, range], pd.DataFrame], repeats: int) -> None:
    """A batch of each scenario in turn, so that a run cut short is still balanced."""
    results.mkdir(parents=True, exist_ok=True)
    for start in range(0, repeats, BATCH):
        for name in SCENARIOS:
            # These two are costly, and the first one's effect is large enough to show in fewer.
            skipped = name in ("not at random", "grouped") and (
                method is mice or start >= repeats / 2
            )
            path = results / f"{method.__name__} {name} {start}.csv"
            if not skipped and not path.exists():
                method(name, range(start, start + BATCH)).to_csv(path, index=False)


def report(results: Path) -> pd.DataFrame:
    """`bias` is the gap to the full-data fit, in standard errors of that fit; `error`, its own."""
    found = pd.concat(pd.read_csv(path, dtype={"term": str}) for path in results.glob("*.csv"))
    keys = ["scenario", "repeat", "term"]
    full = found[found.method == "full data"].set_index(keys).estimate.rename("full")
    found = found.join(full, on=keys, how="inner")
    rows = {}
    for (name, method, term), part in found.groupby(["scenario", "method", "term"]):
        truth, gap = SCENARIOS[name].truth[term], (part.estimate - part.full) / part.full.std()
        rows[name, method, term] = {
            "repeats": len(part),
            "bias": gap.mean(),
            "error": gap.sem(),
            "coverage": ((part.lower <= truth) & (truth <= part.upper)).mean(),
            "width": (part.upper - part.lower).mean(),
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    unbiased = table.bias.abs() <= 0.1 + 3 * table.error
    return table.assign(passes=unbiased & table.coverage.between(0.93, 0.97))


def main(repeats: int = 100) -> None:
    """A third of the full run, without mice. That is too few to hold coverage to 93–97%."""
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), ours, repeats)
        print(report(Path(folder)).drop(columns="passes").round(3).to_string())


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "report":
        print(report(Path(arguments[0])).round(3).to_string())
    else:
        repeats = int(arguments[1]) if arguments[1:] else REPEATS
        run(Path(arguments[0]), {"run": ours, "mice": mice}[command], repeats)
