"""python with_nutpie.py FAMILY FOLDER TERMS: reads data.csv, writes draws, prints CPU seconds.

It runs in an environment of its own. Compilation is not timed; warm-up is. It tries a diagonal
and a low-rank metric, and effects that are centred and that are not, with a file for each.
"""

import itertools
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


def effects(name: str, sd: pt.TensorVariable, count: int) -> pt.TensorVariable:
    centred = pm.modelcontext(None)["centred"]
    return sd ** (1 - centred) * pm.Normal(name, 0, sd**centred, shape=int(count))


def curve(name: str, frame: pd.DataFrame) -> pt.TensorVariable:
    bends = frame.filter(regex="^bend").to_numpy()
    return bends @ effects(f"bends {name}", pm.LogNormal(f"s {name}", -2, 2), bends.shape[1])


def added(frame: pd.DataFrame, terms: list[str]) -> pt.TensorVariable:
    total = curve("mean", frame) if "smooth" in terms else 0
    for name in {"g", "h"} & set(terms):
        index, sd = frame[name].to_numpy(), pm.Exponential(f"s {name}", 0.7)
        own = effects(f"for {name}", sd, index.max() + 1)
        total += own[index]
        if "slope" in terms:
            slope_sd, tie = pm.Exponential("s slope", 0.7), pm.Uniform("s tie", -1, 1)
            slopes = effects("slopes", slope_sd * pt.sqrt(1 - tie**2), index.max() + 1)
            total += (slopes + own * tie * slope_sd / sd)[index] * frame.x1.to_numpy()
    return total


def labelled(family: str, eta: pt.TensorVariable, matrix: pt.TensorVariable, y: np.ndarray) -> None:
    inner = int(y.max()) - 1
    if family == "categorical":
        others = pm.Normal("g", 0, 2.5, shape=(inner, int(matrix.shape[1].eval()))) @ matrix.T
        odds = pt.concatenate([eta[None], others])
        chosen = y == np.arange(1, y.max() + 1)[:, None]
        pm.Potential("y", (odds * chosen).sum() - pt.log1p(pt.exp(odds).sum(axis=0)).sum())
        return
    ends = pt.concatenate([[0], pm.Exponential("e1", y.max() / 16, shape=inner).cumsum()])
    cuts = pt.concatenate([[-100], ends - ends[(y.max() - 1) // 2], [100]])
    pm.Potential("y", pt.log(pt.sigmoid(eta - cuts[y]) - pt.sigmoid(eta - cuts[y + 1])).sum())


def observe(family: str, frame: pd.DataFrame, terms: list[str]) -> None:
    matrix, size, y = design(frame), 1 + frame.filter(regex="^x").shape[1], frame.y.to_numpy()
    eta = matrix @ pm.Normal("b", 0, 2.5, shape=size) + added(frame, terms)
    if family in ("ordinal", "categorical"):
        labelled(family, eta, matrix, y)
        return
    if family.startswith("hurdle"):
        pm.Bernoulli("any", logit_p=matrix @ pm.Normal("g", 0, 2.5, shape=size), observed=y > 0)
        family, eta, y = family.removeprefix("hurdle_"), eta[np.flatnonzero(y)], y[y > 0]
    mean, chance = pt.exp(eta), pm.math.sigmoid(eta)
    if "spread" in terms:
        line = matrix[:, :2] @ pm.Normal("g", 0, [3, 1.5])
        sigma = pt.exp(line + curve("spread", frame) if "smooth" in terms else line)
    elif family in ("normal", "lognormal", "student_t"):
        sigma = pm.LogNormal("e1", 0, 2)
    if family.endswith("_binomial"):
        shape = 1 / pm.Gamma("e1", 0.5, 0.2)
    if family in ("gamma", "beta"):
        shape = pm.LogNormal("e1", 1, 3)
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
    seen, over = (np.flatnonzero(frame.get("seen", np.ones(len(y))) == k) for k in (1, 0))
    {
        "normal": lambda: pm.Normal("y", eta, sigma, observed=y),
        "lognormal": lambda: (
            pm.Normal("y", eta[seen], sigma, observed=np.log(y[seen])),
            pm.Potential("over", pm.logcdf(pm.Normal.dist(-eta[over], sigma), -np.log(y[over]))),
        ),
        "gamma": lambda: pm.Gamma("y", shape, shape / mean, observed=y),
        "beta": lambda: pm.Beta("y", chance * shape, (1 - chance) * shape, observed=y),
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


def run(family: str, folder: Path, terms: list[str]) -> None:
    with pm.Model() as model:
        pm.Data("centred", 0.0)
        observe(family, pd.read_csv(folder / "data.csv"), terms)
    compiled, times = nutpie.compile_pymc_model(model), []
    settings = {"cores": 1, "seed": 1, "progress_bar": False, "save_warmup": False}
    nutpie.sample(compiled, draws=10, tune=10, chains=1, **settings)
    forms = [compiled]
    if {"g", "smooth"} & set(terms):
        forms.append(compiled.with_data(centred=np.array(1.0)))
    for form, metric in itertools.product(forms, ("diag", "low_rank")):
        start = time.process_time()
        found = nutpie.sample(form, draws=2000, tune=200, chains=2, adaptation=metric, **settings)
        times.append(time.process_time() - start)
        scales = [variable.name for variable in model.free_RVs if variable.name.startswith("s ")]
        names = [name for name in ("b", "g", "e1", "e2", *scales) if name in found.posterior]
        parts = [found.posterior[name].values.reshape(4000, -1) for name in names]
        table = pd.DataFrame(np.column_stack([np.repeat(range(2), 2000), *parts]))
        table.to_csv(folder / f"draws{len(times) - 1}.csv", index=False)
    print(*times)


if __name__ == "__main__":
    run(sys.argv[1], Path(sys.argv[2]), sys.argv[3].split())
