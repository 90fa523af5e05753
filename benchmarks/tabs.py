"""Processor time of every view and download of Your data, for each kind of model."""

import logging
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.fitting import solve
from tests.pages.conftest import Visit

from .measuring import seconds

ROWS, PREDICTORS = 1_000, ["a", "b", "c", "arm"]
# Each table is made so that Your data picks this kind of model by itself.
KINDS = (
    "normal",
    "counts",
    "yes_no",
    "blanks",
    "groups",
    "grouped_counts",
    "grouped_rating",
    "curve",
    "curve_blanks",
    "labels",
    "series",
)


def table(kind: str, rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=list("abc"))
    eta, noise = frame.sum(axis=1) / 3, rng.normal(size=rows)
    frame["arm"] = rng.choice(list("pqr"), rows)
    if kind.startswith("group"):
        frame["site"] = rng.integers(rows // 20, size=rows)
        eta += rng.normal(0, 0.7, rows // 20)[frame["site"]]
    if kind.startswith("curve"):
        eta += np.sin(2 * frame["b"])
    if kind == "series":
        frame["month"] = pd.date_range("1940-01", periods=rows, freq="MS")
        eta += np.sin(np.arange(rows) * np.pi / 6) + rng.normal(0, 0.3, rows).cumsum()
    outcomes = {
        "counts": rng.negative_binomial(2, 2 / (2 + np.exp(1 + eta))),
        "no": np.where(eta + noise > 0, "yes", "no"),
        "rating": 1 + np.searchsorted([-1.2, -0.4, 0.4, 1.2], eta + noise),
        "labels": np.array(["red", "green", "blue"])[
            (np.outer(eta, [-2, 0, 2]) + rng.gumbel(size=(rows, 3))).argmax(axis=1)
        ],
    }
    frame["y"] = outcomes.get(kind.split("_")[-1], (eta + noise).round(3))
    if kind.endswith("blanks"):
        frame[["a", "b", "y"]] = frame[["a", "b", "y"]].mask(rng.random((rows, 3)) < 0.1)
    return frame


def steps(page: Visit, content: str) -> Iterator[str]:
    """Yields the name of each step when it is done."""
    page.upload(content).set({"outcome": "y", "predictors": PREDICTORS})
    yield "Upload and first answer"
    page.set({"prior.kind": "informative"}).set({"prior.Intercept.firmness": 2})
    yield "Two changes of prior"
    for path in page.every_view():
        yield " / ".join(path)
    page.app.session_state["your_data/download"] = True
    page.run()
    yield "The Download menu"
    for offered in page.elements("download"):
        if not offered["whyNot"]:
            page.download(offered["label"])
            yield offered["label"]


def measure(kind: str, rows: int) -> None:
    page, content = Visit("your_data"), table(kind, rows).to_csv(index=False)
    times, start = {}, time.process_time()
    for name in steps(page, content):
        times[name], start = time.process_time() - start, time.process_time()
    posterior = page.posterior
    fit = seconds(lambda: solve(posterior.problem, posterior.prior))
    model = posterior.problem.model
    print(f"\n{kind}: {model.formula.described}, {model.family}, fitted in {fit:.2f} s")
    for name, spent in times.items():
        if spent >= 0.5:
            print(f"  {name:60} {spent:6.2f} s {spent / fit:7.1f} fits", flush=True)


def main(*asked: str) -> None:
    """Names kinds, and may end with a number of rows. Steps under half a second are not listed."""
    logging.disable(logging.WARNING)
    rows = int(asked[-1]) if asked and asked[-1].isdigit() else ROWS
    for kind in [kind for kind in KINDS if kind in asked] or KINDS:
        measure(kind, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
