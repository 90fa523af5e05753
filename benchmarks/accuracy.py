"""The model that `suggest` picks, against one built by hand in R, on rows that neither has seen.

`suggest` is run again inside each of five folds. Grouped data hold out whole groups.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core import Predictive, fit, read_table, suggest
from core.models.variables import level_name

PEER = Path(__file__).with_name("peers") / "accuracy.R"
DRAWS = 400  # for each held-out row, as from R
RNG = np.random.default_rng(0)


def crps(draws: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Of each row, without the bias of few draws."""
    ordered, count = np.sort(draws, axis=1), draws.shape[1]
    spread = ordered @ (2 * np.arange(count) - count + 1) / (count * (count - 1))
    return np.abs(draws - truth[:, None]).mean(axis=1) - spread


def brier(draws: np.ndarray, truth: np.ndarray) -> np.ndarray:
    shares = np.array([(draws == label).mean(axis=1) for label in np.unique(truth)])
    alike = ((shares**2).sum(axis=0) * draws.shape[1] - 1) / (draws.shape[1] - 1)
    return 1 + alike - 2 * (draws == truth[:, None]).mean(axis=1)


def inside(future: Predictive, truth: np.ndarray) -> np.ndarray:
    """A value with a chance of its own counts in proportion, so that 95% is what to expect."""
    below, at_most = future.cdf(np.nextafter(truth, -np.inf)), future.cdf(truth)
    place = below + RNG.random(len(truth)) * (at_most - below)
    return (place > 0.025) & (place < 0.975)


def case(folder: Path, name: str, outcome: str, predictors: list[str]) -> dict[str, object]:
    table = read_table(folder / f"{name}.csv")
    table = read_table(folder / f"{name}.csv", keep=["99", "999"]) if table.questions else table
    frame, labelled = table.frame.drop(columns="fold"), not table.is_numeric(outcome)
    truth = frame[outcome].map(level_name).to_numpy() if labelled else table.numbers(outcome)
    ours, hits = np.empty((len(frame), DRAWS), truth.dtype), np.full(len(frame), np.nan)
    start = time.process_time()
    for fold in range(1, 6):
        held = (table.frame["fold"] == fold).to_numpy()
        model = suggest(frame[~held], outcome, predictors)
        future = fit(frame[~held], model, draws=1000).predict(frame[held])
        draws = future.sample(DRAWS).T
        if future.labels:
            values = list(map(level_name, future.labels)) if labelled else future.labels
            draws = np.array(values, truth.dtype)[draws.astype(int)]
        else:
            hits[held] = inside(future, truth[held])
        ours[held] = draws
    theirs = pd.read_csv(folder / f"{name}.draws", dtype=str if labelled else float).to_numpy()
    score = brier if labelled else crps
    thirds = (
        pd.qcut(frame[predictors[0]].rank(method="first"), 3)
        if table.is_numeric(predictors[0])
        else frame[predictors[0]]
    )
    caught = pd.Series(hits).groupby(thirds, observed=True).agg(["mean", "size"])
    off = (caught["mean"] - caught["mean"].clip(0.92, 0.98)).abs() / (
        0.0475 / caught["size"]
    ) ** 0.5
    return {
        "data": name,
        "rows": len(frame),
        "ours": score(ours, truth).mean(),
        "R": score(theirs, truth).mean(),
        "coverage": hits.mean(),
        "worst third, in standard errors": off.max(),
        "seconds a fold": (time.process_time() - start) / 5,
        "family": model.family,
    }


def placebo(folder: Path, repeats: int = 100) -> None:
    """It is given to whole groups, and the column that names them is not listed."""
    for name, outcome, group in [
        ("sleepstudy", "Reaction", "Subject"),
        ("ChickWeight", "weight", "Chick"),
        ("MathAchieve", "MathAch", "School"),
    ]:
        frame, real = pd.read_csv(folder / f"{name}.csv").drop(columns="fold"), 0
        codes, groups = pd.factorize(frame[group])
        for _ in range(repeats):
            frame["placebo"] = RNG.permutation(np.arange(len(groups)) % 2)[codes]
            posterior = fit(frame, suggest(frame, outcome, ["placebo"]), draws=1000)
            real += not 0.025 < posterior.parameter("placebo").cdf(0)[0] < 0.975
        print(f"A placebo looks real in {real} of {repeats} trials on {name}.")


def straight(rows: int, names: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(RNG.normal(10, 2, (rows, len(names))), columns=names)
    return frame.assign(y=50 + frame.sum(axis=1) + RNG.normal(0, 2, rows))


def plain(repeats: int = 300) -> None:
    for rows, count in [(20, 1), (20, 3), (100, 3), (1000, 6)]:
        exact, gap, names = 0, 0.0, list("abcdef"[:count])
        line = f"y ~ {' + '.join(names)}"
        for _ in range(repeats):
            frame, new = straight(rows, names), straight(500, names)
            model = suggest(frame, "y", names)
            found = model.formula, model.family, model.spread, model.prior
            if found == (line, "normal", None, None):
                exact += 1
                continue
            chosen, usual = (fit(frame, one, draws=1000).predict(new) for one in (model, line))
            truth = new["y"].to_numpy()
            gap += inside(chosen, truth).mean() - inside(usual, truth).mean()
        print(
            f"{rows} straight rows with {count} predictors: plain in {exact / repeats:.0%}, and "
            f"coverage differs from the plain model's by {100 * gap / repeats:+.1f} points."
        )


def main(folder: str = "", *only: str) -> None:
    """R's side is kept in `folder`, if one is given, and made only once."""
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(folder or scratch)
        if not (place / "cases.txt").exists():
            subprocess.run(["Rscript", PEER, place], check=True)
        cases = map(str.split, (place / "cases.txt").read_text().splitlines())
        rows = [case(place, n, y, xs) for n, y, *xs in cases if n in only or not only]
        table = pd.DataFrame(rows).assign(ratio=lambda t: t["ours"] / t["R"])
        print(table.round(3).to_string(index=False))
        print(f"Geometric mean of the ratios: {np.exp(np.log(table['ratio']).mean()):.3f}")
        if not only:
            placebo(place)
            plain()


if __name__ == "__main__":
    main(*sys.argv[1:])
