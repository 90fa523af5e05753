"""CPU time for 1,000 effective draws of the worst parameter, beside other samplers.

The data come from R's packages. NUTPIE_PYTHON names a Python that has nutpie and PyMC.
Single cases: python -m benchmarks.sampling Pima lung
"""

import io
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core import Posterior, fit
from core.arrays import Array
from core.inference.diagnostics import diagnose

from .measuring import has_r_package, rscript, seconds

PEERS = Path(__file__).with_name("peers")
R_PEERS = {
    "JAGS": ("rjags", None),
    "rstanarm": ("rstanarm", {"normal", "binomial", "poisson", "negative_binomial"}),
    "MCMCpack": ("MCMCpack", {"normal", "binomial", "poisson"}),
}


@dataclass(frozen=True)
class Case:
    family: str
    package: str
    frame: str  # these four are R expressions
    outcome: str
    predictors: str
    roles: str = ""


PIMA = "type == 'Yes'", "npreg + glu + bp + skin + bmi + ped + age"
ARTICLES = "pscl", "bioChemists", "art", "fem + mar + kid5 + phd + ment"
LUNG = "survival", "subset(lung, ph.ecog >= 0)", "time / 400", "age + sex + ph.ecog"
DIED = "seen = status - 1"
MAIN = {
    "Pima": Case("binomial", "MASS", "rbind(Pima.tr, Pima.te)", *PIMA),
    "bioChemists": Case("zero_inflated_poisson", *ARTICLES),
    "lung": Case("weibull", *LUNG, DIED),
    "airquality": Case("normal", "datasets", "airquality", "scale(Temp)", "Ozone + Solar.R + Wind"),
    "Pima.tr2": Case("binomial", "MASS", "Pima.tr2", *PIMA),
}
OTHERS = {
    "birthwt": Case("binomial", "MASS", "birthwt", "low", "age + lwt + smoke + ht + ui"),
    "Salamanders": Case(
        "zero_inflated_poisson", "glmmTMB", "Salamanders", "count", "mined + cover"
    ),
    "veteran": Case("weibull", "survival", "veteran", "time / 120", "trt + karno", "seen = status"),
    "survey": Case(
        "normal", "MASS", "subset(survey, Wr.Hnd > 0)", "scale(Wr.Hnd)", "Age + Height + Pulse"
    ),
    "pbc": Case(
        "binomial", "survival", "pbc", "status == 2", "age + log(bili) + log(chol) + platelet"
    ),
    "Boston": Case("normal", "MASS", "Boston", "scale(medv)", "rm + lstat + crim + ptratio"),
    "Boston, t": Case("student_t", "MASS", "Boston", "scale(medv)", "rm + lstat + crim + ptratio"),
    "lung, log-normal": Case("lognormal", *LUNG, DIED),
    "lung, exponential": Case("exponential", *LUNG, DIED),
    "bioChemists, Poisson": Case("poisson", *ARTICLES),
    "quine": Case("negative_binomial", "MASS", "quine", "Days", "Eth + Sex + Age + Lrn"),
    "bioChemists, ZINB": Case("zero_inflated_negative_binomial", *ARTICLES[:3], "kid5 + ment"),
    "cbpp": Case("beta_binomial", "lme4", "cbpp", "incidence", "period", "n = size"),
}


def table_of(case: Case) -> pd.DataFrame:
    """Predictors are standardised, so that the peers have the same priors and an easy start."""
    script = (
        f"suppressMessages(library({case.package})); options(na.action = 'na.pass');"
        f"d <- {case.frame}; x <- scale(model.matrix(~ {case.predictors}, d)[, -1]);"
        "colnames(x) <- paste0('x', 1:ncol(x));"
        f"d <- with(d, cbind(x, y = as.numeric({case.outcome}), {case.roles or 'NULL'}));"
        "write.csv(d, row.names = FALSE)"
    )
    return pd.read_csv(io.StringIO(rscript("-e", script)))


def fitted(frame: pd.DataFrame, family: str, seed: int) -> Posterior:
    predictors = [name for name in frame.columns.tolist() if name.startswith("x")]
    sides = [" + ".join(predictors)] * (2 if "zero" in family else 1)
    keywords: dict[str, Any] = {k: v for k, v in [("event", "seen"), ("trials", "n")] if v in frame}
    if frame.attrs["incomplete"]:
        keywords["families"] = dict.fromkeys(frame.attrs["incomplete"], "normal")
    posterior = fit(frame, "y ~ " + " | ".join(sides), family, seed=seed, **keywords)
    if posterior.exact:
        posterior.draws  # noqa: B018 - an exact fit makes its draws only when asked
    return posterior


def by_chain(draws: pd.DataFrame) -> Array:
    return draws.to_numpy().reshape(draws.index.get_level_values(0).nunique(), -1, draws.shape[1])


def ours(frame: pd.DataFrame, family: str) -> tuple[float, Array]:
    """The mean over seeds, since a seed may send the sampler down a slower road."""
    frame.attrs["incomplete"] = frame.columns[frame.isna().any()].tolist()
    costs = []
    for seed in range(8):
        chains = by_chain(fitted(frame, family, seed).draws)
        spent = seconds(lambda seed=seed: fitted(frame, family, seed))  # type: ignore[misc]
        costs.append(1e6 * spent / diagnose(chains).ess.min())
    return float(np.mean(costs)), chains


def peer(name: str, frame: pd.DataFrame, family: str) -> tuple[float, Array] | str:
    if name == "nutpie":
        python = os.environ.get("NUTPIE_PYTHON")
        present, command = bool(python), [python, PEERS / "with_nutpie.py"]
    else:
        package, families = R_PEERS[name]
        if families and (family not in families or frame.isna().any(axis=None)):
            return "has no such model"
        present, command = has_r_package(package), ["Rscript", PEERS / "samplers.R", name]
    if not present:
        return "absent"
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "data.csv"), index=False, na_rep="NA")
        done = subprocess.run([*map(str, command), family, folder], capture_output=True, text=True)
        if done.returncode:
            return f"failed: {' '.join(done.stderr.split())[-200:]}"
        chains = by_chain(pd.read_csv(Path(folder, "draws.csv"), index_col=0))
    return 1e6 * float(done.stdout.split()[-1]) / diagnose(chains).ess.min(), chains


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
    cost, chains = ours(frame, case.family)
    print(f"{name} ({case.family}, {len(frame)} rows)\n  {'Unseen':9}{cost:9.1f} ms", flush=True)
    coefficients = (1 + frame.filter(regex="^x").shape[1]) * (2 if "zero" in case.family else 1)
    ratios = []
    for other in ["nutpie", *R_PEERS]:
        found = peer(other, frame, case.family)
        if not isinstance(found, str):
            ratios.append(found[0] / cost)
            gap, agrees = disagreement(chains, found[1], coefficients)
            verdict = "agrees" if agrees else "DISAGREES"
            found = f"{found[0]:9.1f} ms {ratios[-1]:8.1f} x   {verdict} ({gap:.2f} sd)"
        print(f"  {other:9}{found}", flush=True)
    return min(ratios, default=np.nan)


def main(*names: str) -> None:
    cases = MAIN | OTHERS
    ratios = pd.Series({name: compare(name, cases[name]) for name in names or cases})
    print(f"\nTimes as fast as the fastest peer (target: 2)\n{ratios.round(1).to_string()}")
    if set(MAIN) <= set(ratios.dropna().index):
        mean = np.exp(np.log(ratios[list(MAIN)]).mean())
        print(f"Geometric mean of the first five: {mean:.1f} (target: 10)")


if __name__ == "__main__":
    main(*sys.argv[1:])
