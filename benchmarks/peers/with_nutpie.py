"""python with_nutpie.py FAMILY FOLDER: reads data.csv, writes draws.csv, prints CPU seconds.

It runs in an environment of its own. Compilation is not timed; warm-up is.
"""

import sys
import time
from pathlib import Path

import numpy as np
import nutpie
import pandas as pd
import pymc as pm
import pytensor.tensor as pt


def design(frame: pd.DataFrame) -> pt.TensorVariable:
    """Each incomplete column is a normal regression on the complete ones and those before it."""
    given = frame.filter(regex="^x")
    columns = {"1": pt.ones(len(frame))} | {k: pt.as_tensor(v.to_numpy()) for k, v in given.items()}
    known = ["1", *given.dropna(axis=1)]
    for name in given.columns[given.isna().any()]:
        blank = np.flatnonzero(given[name].isna())
        column = pt.as_tensor(given[name].fillna(0).to_numpy())
        columns[name] = column[blank].set(pm.Flat(f"blank {name}", shape=len(blank)))
        slopes = pm.Normal(f"for {name}", 0, 2.5, shape=len(known))
        mean = pt.stack([columns[k] for k in known], axis=1) @ slopes
        law = pm.Normal.dist(mean, pm.LogNormal(f"sd {name}", 0, 2))
        pm.Potential(f"model {name}", pm.logp(law, columns[name]).sum())
        known.append(name)
    return pt.stack(list(columns.values()), axis=1)


def observe(family: str, frame: pd.DataFrame) -> None:
    matrix, size, y = design(frame), 1 + frame.filter(regex="^x").shape[1], frame.y.to_numpy()
    eta = matrix @ pm.Normal("b", 0, 2.5, shape=size)
    mean, chance = pt.exp(eta), pm.math.sigmoid(eta)
    if family in ("normal", "lognormal", "student_t"):
        sigma = pm.LogNormal("e1", 0, 2)
    if family.endswith("_binomial"):
        shape = 1 / pm.Gamma("e1", 0.5, 0.2)
    if "zero" in family:
        # In log odds: PyMC's own families take a probability, which rounds to 1 and cuts the tail.
        presence = matrix @ pm.Normal("g", 0, 2.5, shape=size)
        law = (
            pm.Poisson.dist(mean) if "poisson" in family else pm.NegativeBinomial.dist(mean, shape)
        )
        odds = pm.logp(law, y) + presence
        masses = odds[y > 0].sum() + pt.softplus(odds[y == 0]).sum()
        pm.Potential("y", masses - pt.softplus(presence).sum())
        return
    if "seen" in frame and family != "lognormal":
        # Written out, which is faster than pm.Censored.
        k = pm.LogNormal("e1", 0, 1.5) if family == "weibull" else 1.0
        z = k * (np.log(y) - eta)
        pm.Potential("y", (frame.seen.to_numpy() * (z + pt.log(k)) - pt.exp(z)).sum())
        return
    limits = np.where(frame.get("seen", 1), np.inf, y)
    {
        "normal": lambda: pm.Normal("y", eta, sigma, observed=y),
        "lognormal": lambda: pm.Censored(
            "y", pm.Normal.dist(eta, sigma), None, np.log(limits), observed=np.log(y)
        ),
        "student_t": lambda: pm.StudentT(
            "y", 1 + pm.Gamma("e2", 2, 0.1), mu=eta, sigma=sigma, observed=y
        ),
        "poisson": lambda: pm.Poisson("y", mean, observed=y),
        "negative_binomial": lambda: pm.NegativeBinomial("y", mean, shape, observed=y),
        "binomial": lambda: pm.Bernoulli("y", logit_p=eta, observed=y),
        "beta_binomial": lambda: pm.BetaBinomial(
            "y", n=frame.n.to_numpy(), alpha=chance * shape, beta=(1 - chance) * shape, observed=y
        ),
    }[family]()


def run(family: str, folder: Path) -> None:
    with pm.Model() as model:
        observe(family, pd.read_csv(folder / "data.csv"))
    compiled = nutpie.compile_pymc_model(model)
    settings = {"cores": 1, "seed": 1, "progress_bar": False, "save_warmup": False}
    nutpie.sample(compiled, draws=10, tune=10, chains=1, **settings)
    start = time.process_time()
    found = nutpie.sample(compiled, draws=1000, chains=4, **settings).posterior
    print(time.process_time() - start)
    parts = [found[k].values.reshape(4000, -1) for k in ("b", "g", "e1", "e2") if k in found]
    table = np.column_stack([np.repeat(range(4), 1000), *parts])
    pd.DataFrame(table).to_csv(folder / "draws.csv", index=False)


if __name__ == "__main__":
    run(sys.argv[1], Path(sys.argv[2]))
