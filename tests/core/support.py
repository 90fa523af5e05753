"""What the tests of the statistical core share."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.calibration import settled
from core import fit

EXAMPLES = Path(__file__).parents[2] / "assets" / "examples"
SIGMAS = 4.5  # Monte Carlo errors allowed: passed by chance once in 150,000 comparisons


def example(name):
    return pd.read_csv(EXAMPLES / f"{name}.csv")


def simulated(family, rows=80, seed=0, slope=0.4):
    """A table with predictors x and g, an outcome y, and the keywords that fit it."""
    rng, kind = np.random.default_rng(seed), settled(family)
    frame = pd.DataFrame({"x": rng.normal(size=rows), "g": rng.choice(["a", "b"], rows)})
    frame["n"] = rng.integers(5, 25, rows) if kind.sized_by == "trials" else rng.uniform(1, 3, rows)
    eta = (0.6 + slope * frame.x + 0.3 * (frame.g == "b")).to_numpy()
    extras = {"sigma": -0.3, "df": 1.5, "dispersion": -1.5, "shape": 0.4, "precision": 2.0}
    channels = [eta, 1.0, -0.5][: len(kind.predictors)] + [
        extras.get(e.name, 0) for e in kind.extras
    ]
    size = frame.n.to_numpy(dtype=float) if kind.sized_by else 1.0
    frame["y"] = kind.at(channels, size).sample(rng, (rows,))
    return frame, {kind.sized_by: "n"} if kind.sized_by else {}


@cache
def fitted(family):
    frame, keywords = simulated(family)
    return frame, fit(frame, "y ~ x + g", family, **keywords)


def assert_moments(posterior, name, mean, sd, mcse=0.0):
    """The draws have this mean and sd, to within their own error and the reference's."""
    draws, ess = posterior.draws[name].to_numpy(), summary_of(posterior).loc[name, "ess"]
    error = np.hypot(sd / np.sqrt(ess), mcse)
    assert abs(draws.mean() - mean) < SIGMAS * error, (name, draws.mean(), mean, error)
    # Squares mix about half as fast as the draws do.
    kurtosis = np.mean((draws - draws.mean()) ** 4) / draws.var() ** 2
    error *= np.sqrt((kurtosis - 1) / 2)
    assert abs(draws.std() - sd) < SIGMAS * error, (name, draws.std(), sd, error)


def assert_agree(first, second):
    first, second = first.summary(), second.summary()
    assert (abs(first["mean"] - second["mean"]) < SIGMAS * np.hypot(first.mcse, second.mcse)).all()


@cache
def summary_of(posterior):
    return posterior.summary()


def assert_share(observed, expected, draws):
    """A share of so many independent draws agrees with its probability."""
    error = np.sqrt(np.maximum(expected * (1 - expected), 1 / draws) / draws)
    assert np.all(np.abs(observed - expected) < SIGMAS * error), (observed, expected)


def assert_like_grid(posterior, log_density, points=61, **ranges):
    """`log_density` takes the parameters in order. A range of three entries is one of logs."""
    axes = [np.linspace(low, high, points) for low, high, *_ in ranges.values()]
    grid = np.meshgrid(*axes, indexing="ij", sparse=True)
    logged = [len(limits) == 3 for limits in ranges.values()]
    values = [np.exp(axis) if log else axis for axis, log in zip(grid, logged, strict=True)]
    jacobian = sum(axis for axis, log in zip(grid, logged, strict=True) if log)
    weights = special.softmax(log_density(*values) + jacobian)
    assert weights[(slice(1, -1),) * weights.ndim].sum() > 0.999, "the grid is too narrow"
    for name, value in zip(ranges, values, strict=True):
        mean = (weights * value).sum()
        assert_moments(posterior, name, mean, np.sqrt((weights * (value - mean) ** 2).sum()))
