"""CPU time for 1,000 effective draws of the worst parameter, beside other samplers.

The data come from R's packages. NUTPIE_PYTHON names a Python that has nutpie and PyMC.
Single cases: python -m benchmarks.sampling Pima lung
With --quick, rstanarm is left out, and JAGS is tried only where its glm module applies.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core import Posterior, fit
from core.arrays import Array
from core.inference.diagnostics import diagnose
from core.models.terms.spline import Spline

from .measuring import has_r_package, rscript
from .sampling_cases import CASES, HELD_BACK, Case

PEERS = Path(__file__).with_name("peers")
R_PEERS = {
    "JAGS": ("rjags", None),
    "rstanarm": ("rstanarm", {"normal", "binomial", "poisson", "negative_binomial", "gamma"}),
    "MCMCpack": ("MCMCpack", {"normal", "binomial", "poisson", "categorical"}),
}


def table_of(case: Case) -> pd.DataFrame:
    """Predictors are standardised, so that the peers have the same priors and an easy start."""
    script = (
        f"suppressMessages(library({case.package})); options(na.action = 'na.pass');"
        f"d <- {case.frame}; x <- scale(model.matrix(~ {case.predictors}, d)[, -1, drop = FALSE]);"
        "colnames(x) <- paste0('x', 1:ncol(x)); id <- function(g) as.numeric(factor(g)) - 1;"
        f"d <- with(d, cbind(x, y = as.numeric({case.outcome}), {case.roles or 'NULL'}));"
        "write.csv(d, row.names = FALSE)"
    )
    frame = pd.read_csv(io.StringIO(rscript("-e", script)))
    if "smooth" in case.terms:  # the peers are given the same basis
        x = frame.x1.to_numpy()
        frame = frame.join(pd.DataFrame(Spline.learn(x).at(x)).add_prefix("bend"))
    return frame


def fitting(frame: pd.DataFrame, case: Case) -> Callable[[int], Posterior]:
    first = "s(x1)" if "smooth" in case.terms else "x1"
    side = " + ".join([first, *frame.filter(regex="^x").columns[1:]])
    side += "".join(f" + (1{' + x1' * ('slope' in case.terms)} | {g})" for g in "gh" if g in frame)
    formula = "y ~ " + " | ".join([side] * (2 if two_part(case) else 1))
    keywords: dict[str, Any] = {k: v for k, v in [("event", "seen"), ("trials", "n")] if v in frame}
    keywords |= {"spread": first} if "spread" in case.terms else {}
    if incomplete := frame.columns[frame.isna().any()].tolist():
        keywords["families"] = dict.fromkeys(incomplete, "normal")
    frame = frame.filter(regex="^(?!bend)")

    def fitted(seed: int) -> Posterior:
        posterior = fit(frame, formula, case.family, seed=seed, **keywords)
        if posterior.exact:
            posterior.draws  # noqa: B018 - an exact fit makes its draws only when asked
        return posterior

    return fitted


def two_part(case: Case) -> bool:
    return case.family.startswith(("zero", "hurdle"))


def by_chain(draws: pd.DataFrame) -> Array:
    return draws.to_numpy().reshape(draws.index.get_level_values(0).nunique(), -1, draws.shape[1])


def ours(frame: pd.DataFrame, case: Case, seeds: int = 5) -> tuple[float, Array, int]:
    """The mean over seeds, since a seed may send the sampler down a slower road.

    With it come one fit's draws, and how many of their leading columns are coefficients.
    """
    fitted, costs = fitting(frame, case), []
    fitted(seeds)  # untimed, as a peer's first run is
    for seed in range(seeds):
        start = time.process_time()
        posterior = fitted(seed)
        spent, chains = time.process_time() - start, by_chain(posterior.draws)
        costs.append(1e6 * spent / diagnose(chains).ess.min())
    return float(np.mean(costs)), chains, len(posterior.problem.regression.slope_names)


def peer(name: str, frame: pd.DataFrame, case: Case) -> tuple[float, Array] | str:
    """Where a peer tries several forms of the model, its best one counts."""
    terms = " ".join([case.terms, *(g for g in "gh" if g in frame)]).strip()
    if name == "nutpie":
        python = os.environ.get("NUTPIE_PYTHON")
        present, command = bool(python), [python, PEERS / "with_nutpie.py"]
    else:
        package, families = R_PEERS[name]
        plain = name == "JAGS" or not (terms or frame.isna().any(axis=None))
        if not plain or (families is not None and case.family not in families):
            return "not tried"
        present, command = has_r_package(package), ["Rscript", PEERS / "samplers.R", name]
    if not present:
        return "absent"
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "data.csv"), index=False, na_rep="NA")
        arguments = [*map(str, command), case.family, folder, terms]
        done = subprocess.run(arguments, capture_output=True, text=True)
        if done.returncode:
            return f"failed: {' '.join(done.stderr.split())[-200:]}"
        runs = []
        for form, spent in enumerate(done.stdout.strip().splitlines()[-1].split()):
            chains = by_chain(pd.read_csv(Path(folder, f"draws{form}.csv"), index_col=0))
            runs.append((1e6 * float(spent) / diagnose(chains).ess.min(), chains))
    return min(runs, key=lambda run: run[0])


def disagreement(first: Array, second: Array, coefficients: int) -> tuple[float, bool]:
    """The largest gap in a coefficient's mean or sd, in posterior sds, and whether it is small.

    A tenth of an sd is allowed beyond Monte Carlo error, as the peers' priors differ a little.
    """
    pair = [chains[..., :coefficients] for chains in (first, second)]
    means, sds = ([moment(c, axis=(0, 1)) for c in pair] for moment in (np.mean, np.std))
    gap = np.maximum(abs(means[0] - means[1]), abs(sds[0] - sds[1])) / sds[0]
    error = np.sqrt(sum(1 / diagnose(chains).ess for chains in pair))
    return float(gap.max()), bool((gap < 0.1 + 4 * error).all())


def compare(name: str, case: Case) -> float:
    """Prints a line a sampler. Returns how many times as fast as the fastest peer Unseen is."""
    if not has_r_package(case.package):
        print(f"{name}: skipped, as R's {case.package} is absent")
        return np.nan
    frame = table_of(case)
    cost, chains, coefficients = ours(frame, case)
    print(f"{name} ({case.family}, {len(frame)} rows)\n  {'Unseen':9}{cost:9.1f} ms", flush=True)
    ratios = []
    for other in ["nutpie", *R_PEERS]:
        found = peer(other, frame, case)
        if not isinstance(found, str):
            ratios.append(found[0] / cost)
            gap, agrees = disagreement(chains, found[1], coefficients)
            verdict = "agrees" if agrees else "DISAGREES"
            found = f"{found[0]:9.1f} ms {ratios[-1]:8.1f} x   {verdict} ({gap:.2f} sd)"
        print(f"  {other:9}{found}", flush=True)
    return min(ratios, default=np.nan)


def main(*names: str) -> None:
    if "--quick" in names:
        names = tuple(name for name in names if name != "--quick")
        R_PEERS.update(JAGS=("rjags", {"normal", "binomial"}), rstanarm=("rstanarm", set()))
    cases = CASES | HELD_BACK
    ratios = pd.Series({name: compare(name, cases[name]) for name in names or cases})
    print(f"\nTimes as fast as the fastest peer\n{ratios.round(1).to_string()}")
    for label, own in {"all": ratios, "those held back": ratios.filter(list(HELD_BACK))}.items():
        print(f"Geometric mean of {label}: {np.exp(np.log(own).mean()):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
