"""`impute` beside mice's default and its random forests, on public tables with cells hidden.

python -m benchmarks.filling [FOLDER [NAME ...]]    # R's side is kept in FOLDER, and made once
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core import impute

from .accuracy import crps
from .measuring import rscript

PEER = Path(__file__).with_name("peers") / "filling.R"
COPIES, FOR_INTERVALS = 20, 199  # the 5th and the 195th of 199 draws make a 95% interval
RNG = np.random.default_rng(0)
Tables = list[pd.DataFrame]


def score(full: pd.DataFrame, holed: pd.DataFrame, tables: Tables) -> float:
    """Over all the hidden cells: CRPS in the column's sds, or the Brier score of a label."""
    scores = []
    for name in holed.columns[holed.isna().any()]:
        hidden = holed[name].isna().to_numpy()
        draws = np.transpose([table[name].to_numpy()[hidden] for table in tables])
        truth = full[name].to_numpy()[hidden]
        if pd.api.types.is_numeric_dtype(full[name]):
            scores.append(crps(draws.astype(float), truth) / full[name].std())
        else:
            alike = (draws[:, :, None] == draws[:, None]).sum(axis=(1, 2)) - len(tables)
            right = (draws == truth[:, None]).mean(axis=1)
            scores.append(1 + alike / (len(tables) * (len(tables) - 1)) - 2 * right)
    return float(np.concatenate(scores).mean())


def faithful(full: pd.DataFrame, tables: Tables) -> pd.Series:
    """By column: whether the sd is within a quarter of the truth, and the zeros within 5 points."""
    truth = full.select_dtypes("number")
    filled = [table[truth.columns] for table in tables]
    sds = sum(table.std() for table in filled) / len(filled) / truth.std()
    zeros = sum((table == 0).mean() for table in filled) / len(filled) - (truth == 0).mean()
    return ((sds - 1).abs() <= 0.25) & (zeros.abs() <= 0.05)


def coverage(full: pd.DataFrame, holed: pd.DataFrame, tables: Tables) -> float:
    """Of numbers. Ties are broken at random, so that 95% is what to expect."""
    caught = []
    for name in holed.select_dtypes("number"):
        hidden = holed[name].isna().to_numpy()
        draws = np.array([table[name].to_numpy()[hidden] for table in tables])
        truth = full[name].to_numpy()[hidden]
        same = np.isclose(draws, truth, rtol=1e-9, atol=0)
        rank = ((draws < truth) & ~same).sum(axis=0) + RNG.integers(same.sum(axis=0) + 1)
        caught.append((rank >= 5) & (rank < 195))
    return float(np.concatenate(caught).mean())


def case(folder: Path, name: str) -> dict[str, object]:
    def read(part: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name} {part}.csv")

    full, holed, long = read("full"), read("holed"), read("default")
    start = time.process_time()
    ours = impute(holed, COPIES)
    spent = time.process_time() - start
    theirs, forests = ([copy for _, copy in one.groupby(".imp")] for one in (long, read("rf")))
    # mice passes over a column that others give away, so that one is scored for nobody.
    scored = holed.fillna({name: full[name] for name in theirs[0].columns[theirs[0].isna().any()]})
    worse = faithful(full, theirs) & ~faithful(full, ours)
    return {
        "data": name,
        "rows": len(full),
        "columns": full.shape[1],
        "mice": score(full, scored, theirs),
        "ours / mice": score(full, scored, ours) / score(full, scored, theirs),
        "forests / mice": score(full, scored, forests) / score(full, scored, theirs),
        "coverage": coverage(full, holed, impute(holed, FOR_INTERVALS)),
        "seconds": spent,
        "times as fast": long[".seconds"][0] / spent,
        "less faithful": " ".join(worse.index[worse]),
    }


def main(folder: str = "", *only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(folder or scratch)
        for method in ("default", "rf"):
            rscript(PEER, place, method, *only)
        names = only or sorted(path.stem.split()[0] for path in place.glob("* full.csv"))
        table = pd.DataFrame([case(place, name) for name in names])
    print(table.round(3).to_string(index=False))
    ratios = table[["ours / mice", "forests / mice", "times as fast"]]
    print("Geometric means:", np.exp(np.log(ratios).mean()).round(3).to_dict())


if __name__ == "__main__":
    main(*sys.argv[1:])
