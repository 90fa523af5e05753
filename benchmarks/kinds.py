"""What a smooth costs on straight data, and how long each kind of model takes."""

import time
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from core import Predictive, example, fit
from core.arrays import Array

LEVELS = (np.arange(40) + 0.5) / 40


def expected_crps(future: Predictive, means: Array) -> float:
    """For new values that are standard normal about `means`: twice the average pinball loss."""
    gaps = future.ppf(LEVELS[:, None]) - means
    return float(
        2 * np.mean(stats.norm.pdf(gaps) + gaps * (stats.norm.cdf(gaps) - LEVELS[:, None]))
    )


def loss_on_a_line(rows: int, repeats: int) -> float:
    """How much higher the smooth's CRPS is than the line's, as a share of it."""
    rng, scores = np.random.default_rng(rows), np.zeros(2)
    for _ in range(repeats):
        x, new = rng.uniform(0, 4, rows), rng.uniform(0, 4, 30)
        frame = pd.DataFrame({"x": x, "y": x + rng.normal(size=rows)})
        fits = (fit(frame, formula, draws=1000) for formula in ("y ~ s(x)", "y ~ x"))
        scores += [expected_crps(posterior.predict({"x": new}), new) for posterior in fits]
    return float(scores[0] / scores[1] - 1)


def _waves(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, rows)
    y = np.sin(x) + np.exp(x / 6 - 1) * rng.normal(size=rows)
    frame = pd.DataFrame({"x": x, "y": y, "rating": np.digitize(y, [-1, -0.3, 0.3, 1])})
    g = np.arange(rows) // 20
    shifted = y + 0.5 * rng.normal(size=rows)[g]
    blanked = frame.x.mask(rng.random(rows) < 0.1)
    return frame.assign(g=g, shifted=shifted, grade=np.digitize(shifted, [-1, 0, 1]), holed=blanked)


def _seconds(*arguments: Any, **keywords: Any) -> float:
    start = time.process_time()
    fit(*arguments, **keywords)
    return time.process_time() - start


def main() -> None:
    for rows in (15, 40, 200):
        print(f"A smooth of {rows} straight rows loses {loss_on_a_line(rows, 60):.1%}", flush=True)
    growth = _seconds(example("growth"), "height_cm ~ s(age_years)", spread="s(age_years)")
    print(f"CPU seconds. The growth example: {growth:.2f}")
    for rows in (200, 2000, 10_000):
        frame = _waves(rows)
        times = {
            "smooth": _seconds(frame, "y ~ s(x)"),
            "smooth and spread": _seconds(frame, "y ~ s(x)", spread="s(x)"),
            "the same with groups": _seconds(frame, "shifted ~ s(x) + (1 | g)", spread="s(x)"),
            "smooth with blanks": _seconds(frame, "y ~ s(holed)"),
            "ordinal groups": _seconds(frame, "grade ~ x + (1 | g)", "ordinal"),
            "ordinal": _seconds(frame, "rating ~ x", "ordinal"),
            "ordinal smooth": _seconds(frame, "rating ~ s(x)", "ordinal"),
            "categorical": _seconds(frame, "rating ~ x", "categorical"),
        }
        print(f"{rows:6,} rows:", ", ".join(f"{k} {t:.2f}" for k, t in times.items()), flush=True)
