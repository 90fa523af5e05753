"""Processor time of every view and download of Your data, on a small table and a large one."""

import logging
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tests.pages.conftest import Visit

ROWS = (1_000, 100_000)
KINDS = ("normal", "counts", "blanks")


def table(kind: str, rows: int) -> str:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=list("abc"))
    eta = frame.sum(axis=1) / 3
    frame["group"] = rng.choice(list("pqr"), rows)
    counts = rng.negative_binomial(2, 2 / (2 + np.exp(1 + eta)))
    frame["y"] = counts if kind == "counts" else (eta + rng.normal(size=rows)).round(3)
    if kind == "blanks":
        frame[["a", "y"]] = frame[["a", "y"]].mask(rng.random((rows, 2)) < 0.1)
    return frame.to_csv(index=False)


def steps(kind: str, rows: int) -> Iterator[str]:
    """Yields the name of each step when it is done."""
    page, content = Visit("your_data"), table(kind, rows)
    yield "start"
    page.upload(content).set({"predictors": ["a", "b", "c", "group"]})
    yield "upload and first answer"
    page.set({"prior.kind": "informative"}).set({"prior.Intercept.firmness": 2})
    yield "two changes of prior"
    for path in page.every_view():
        yield " / ".join(path)
    page.app.session_state["your_data/download"] = True
    page.run()
    yield "the Download menu"
    for offered in page.elements("download"):
        if not offered["whyNot"]:
            page.download(offered["label"])
            yield offered["label"]


def main(kinds: tuple[str, ...] = KINDS) -> None:
    logging.disable(logging.WARNING)
    seconds: dict[tuple[str, int], dict[str, float]] = {}
    for kind in kinds:
        for rows in ROWS:
            times, start = seconds.setdefault((kind, rows), {}), time.process_time()
            for name in steps(kind, rows):
                times[name], start = time.process_time() - start, time.process_time()
    print(pd.DataFrame(seconds).drop("start").round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or KINDS)
