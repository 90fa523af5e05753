from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from core import fit
from tests.core.support import example

SLEEP = "reaction_ms ~ day + (1 + day | subject)"


def grouped(name):
    return pd.read_csv(Path(__file__).parents[2] / "data" / "groups" / f"{name}.csv")


@cache
def sleep():
    return fit(example("sleep_study"), SLEEP)


def clustered(groups, size, sd=1.0, seed=0):
    """y = x / 2 + a group's effect + standard normal noise; `eta` is y without the noise."""
    rng, g = np.random.default_rng(seed), np.repeat(np.arange(groups), size)
    x = rng.normal(size=len(g))
    eta = x / 2 + sd * rng.normal(size=groups)[g]
    return pd.DataFrame({"g": g, "x": x, "eta": eta, "y": eta + rng.normal(size=len(g))})


def labelled_groups():
    frame = clustered(15, 8)
    return frame.assign(label=np.array(list("abc"))[np.digitize(frame.y, [-0.6, 0.6])])
