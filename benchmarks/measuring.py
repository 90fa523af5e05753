"""CPU time, memory, made-up tables, and calls to R."""

import shutil
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from .calibration import settled


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def megabytes(work: Callable[[], object]) -> float:
    """The most that Python and NumPy hold at once, beyond what they held before."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def made_up(
    name: str, rows: int, columns: int, seed: int = 0
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A table from a family, and the keywords that fit it by sampling or exactly."""
    rng, family = np.random.default_rng(seed), settled(name)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    keywords = {"formula": "y ~ " + " + ".join(frame.columns), "family": name}
    eta = 1 + frame.to_numpy() @ np.linspace(-1, 1, columns) / columns**0.5
    extras = {"sigma": -0.3, "df": 1.5, "dispersion": -1.5, "shape": 0.4, "precision": 2.0}
    channels = [eta, 1.0, -0.5][: len(family.predictors)] + [
        extras.get(e.name, 0) for e in family.extras
    ]
    size = 1.0
    if name == "beta_binomial":
        size, frame["n"], keywords["trials"] = 50.0, 50, "n"
    frame["y"] = family.at(channels, size).sample(rng, (rows,))
    return frame, keywords


def rscript(*arguments: object) -> str:
    command = ["Rscript", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def has_r_package(name: str) -> bool:
    question = f"cat(nzchar(system.file(package = '{name}')))"
    return bool(shutil.which("Rscript")) and rscript("-e", question) == "TRUE"
