"""Time and memory at ten times the rows, and at 1,000,000 × 10.

Single parts: python -m benchmarks.scaling growth coefficients million imputing
The part `fits` is growth without what follows a fit.
"""

import io
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from core import Posterior, checks, fit, impute, read_table
from core.exports.spreadsheets import to_csv, to_excel
from core.families import FAMILIES

from .groups import simulated
from .measuring import has_r_package, made_up, megabytes, rscript, seconds

Work = Callable[[], object]
CHECKS: list[Callable[[Posterior], object]] = [
    checks.leave_one_out,
    checks.backtest,
    checks.resemblance,
    checks.shape_tests,
    checks.residual_patterns,
    checks.compare_families,
]


def fitting(family: str, rows: int) -> Work:
    frame, keywords = made_up(family, rows, 10)
    return partial(fit, frame, **keywords)


def grouped(family: str, rows: int) -> Work:
    return partial(fit, simulated(rows // 10, 10, family), "y ~ x + (1 | g)", family)


def predicting(family: str, rows: int) -> Work:
    frame, keywords = made_up(family, 2000, 10)
    posterior, new = fit(frame, **keywords), made_up(family, rows, 10, seed=1)[0]
    return lambda: posterior.predict(new).interval()


def checking(check: Callable[[Posterior], object], family: str, rows: int) -> Work:
    frame, keywords = made_up(family, rows, 10)
    return partial(check, fit(frame, **keywords))


def reading(rows: int) -> Work:
    content = to_csv(holed(rows)[1])
    return lambda: read_table(io.BytesIO(content))


def holed(rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ten correlated normal columns, and the same with a tenth of the cells blank."""
    rng = np.random.default_rng(0)
    full = pd.DataFrame(rng.normal(size=(rows, 10)) + rng.normal(size=(rows, 1))).add_prefix("x")
    return full, full.mask(rng.random(full.shape) < 0.1)


def growth(rows: int = 3000, only: str | tuple[str, ...] = "") -> None:
    tasks: dict[str, Callable[[int], Work]] = {
        f"fit, {family}": partial(fitting, family) for family in FAMILIES
    }
    tasks |= {f"groups, {f}": partial(grouped, f) for f in ("normal", "poisson", "binomial")}
    tasks |= {f"predict, {family}": partial(predicting, family) for family in ("normal", "poisson")}
    tasks["impute"] = lambda rows: partial(impute, holed(rows)[1], 20)
    for check, family in product(CHECKS, ("normal", "poisson")):
        tasks[f"{check.__name__}, {family}"] = partial(checking, check, family)
    tasks["read_table"] = reading
    tasks["to_csv"] = lambda rows: partial(to_csv, holed(rows)[1])
    tasks["to_excel"] = lambda rows: partial(to_excel, holed(rows)[1])
    print(f"From {rows:,} rows to {10 * rows:,}")
    for name, task in tasks.items():
        if not name.startswith(only):
            continue
        small, large = task(rows), task(10 * rows)
        spent, held = (seconds(small, 3), seconds(large)), (megabytes(small), megabytes(large))
        print(
            f"{name:38}{spent[1]:7.2f} s {spent[1] / spent[0]:5.1f} x"
            f"{held[1]:7.0f} MB {held[1] / held[0]:5.1f} x",
            flush=True,
        )


def coefficients() -> None:
    """Four times as many, from 12 to 48 and on to 196, and from 25 to 100."""
    sizes = [12, 48, 196, 25, 100]

    def times(name: str, work: Callable[[int], Work]) -> None:
        spent = [seconds(work(size), 3) for size in sizes]
        steps = (f"{spent[j + 1] / spent[j]:5.1f} x" for j in (0, 1, 3))
        print(f"{name:34}", *steps, "  seconds:", *(f"{t:.3f}" for t in sorted(spent)), flush=True)

    def slopes(family: str, size: int) -> Work:
        frame, keywords = made_up(family, 2000, size - 1)
        return partial(fit, frame, **keywords)

    for family in ("binomial", "poisson", "negative_binomial", "zero_inflated_poisson", "gamma"):
        times(f"{family}, 2,000 rows", partial(slopes, family))
    times(
        "poisson, x + C(g), 8 rows a group",
        lambda size: partial(fit, simulated(size - 1, 8, "poisson"), "y ~ x + C(g)", "poisson"),
    )


def million() -> None:
    for family in ("normal", "binomial"):
        work = fitting(family, 1_000_000)
        tracemalloc.start()
        spent = seconds(work)
        held = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"1,000,000 x 10, {family}: {spent:.1f} s, {held:.0f} MB", flush=True)


def imputing(rows: int = 100_000, m: int = 20) -> None:
    """Accuracy is the error of each blank's mean imputation, and the spread of its imputations."""
    full, blanked = holed(rows)
    blank = blanked.isna().to_numpy().T

    def show(name: str, spent: float, cells: np.ndarray) -> None:
        error = np.sqrt(np.mean((cells.mean(axis=0) - full.to_numpy().T[blank]) ** 2))
        spread = np.sqrt(cells.var(axis=0, ddof=1).mean())
        print(f"  {name:7}{spent:7.1f} s   error {error:.4f}   spread {spread:.4f}", flush=True)

    print(f"impute, {rows:,} x 10, m = {m}: {megabytes(lambda: impute(blanked, m)):.0f} MB")
    start = time.process_time()
    tables = impute(blanked, m)
    ours = time.process_time() - start
    show("Unseen", ours, np.array([table.to_numpy().T[blank] for table in tables]))
    if not has_r_package("mice"):
        print("  mice   absent")
        return
    with tempfile.TemporaryDirectory() as folder:
        blanked.to_csv(path := Path(folder, "blanked.csv"), index=False)
        script = (
            f"d <- read.csv('{path.as_posix()}'); suppressMessages(library(mice));"
            f"t <- system.time(r <- mice(d, {m}, method = 'norm', seed = 1, printFlag = FALSE));"
            "cat(sum(t[1:2]), '\\n'); write.csv(do.call(rbind, r$imp), row.names = FALSE)"
        )
        theirs, cells = rscript("-e", script).split("\n", 1)
    show("mice", float(theirs), pd.read_csv(io.StringIO(cells)).to_numpy().T)
    print(f"  {float(theirs) / ours:.1f} times as fast")


def main(*names: str) -> None:
    parts: dict[str, Work] = {
        "growth": growth,
        "coefficients": coefficients,
        "million": million,
        "imputing": imputing,
    }
    fits = partial(growth, only=("fit", "groups"))
    for name in names or parts:
        (parts | {"fits": fits})[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
