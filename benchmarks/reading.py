"""Time read_table against pandas.read_csv on clean files: python benchmarks/reading.py [MB]."""

import io
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

sys.path.insert(0, str(Path(__file__).parents[1]))

from core.tables import read_table

BLOCK = 20_000


def samples() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    decimals = pd.DataFrame(rng.normal(50, 20, (BLOCK, 14)).round(5)).add_prefix("x")
    counts = pd.DataFrame(rng.integers(0, 10**6, (BLOCK, 18))).add_prefix("n")
    mixed = decimals.iloc[:, :8].join(counts.iloc[:, :3])
    mixed["x0"] = mixed["x0"].mask(rng.random(BLOCK) < 0.1)
    mixed["region"] = rng.choice(["North East", "South", "West"], BLOCK)
    mixed["day"] = np.datetime64("2020-01-01") + rng.integers(0, 2000, BLOCK)
    mixed["id"] = [f"case-{number}" for number in range(BLOCK)]
    scale = ["Disagree", "Neutral", "Agree", "Strongly agree"]
    survey = pd.DataFrame(rng.choice(scale, (BLOCK, 14))).add_prefix("q")
    return {"decimals": decimals, "counts": counts, "mixed": mixed, "survey": survey}


def as_csv(frame: pd.DataFrame, megabytes: float) -> bytes:
    header, rows = frame.to_csv(index=False).encode().split(b"\n", 1)
    return header + b"\n" + rows * max(1, round(megabytes * 1e6 / len(rows)))


def seconds(read: Callable[[Any], object], source: Path | bytes) -> float:
    start = time.perf_counter()
    read(io.BytesIO(source) if isinstance(source, bytes) else source)
    return time.perf_counter() - start


def compare(name: str, source: Path | bytes) -> None:
    runs = [(seconds(read_table, source), seconds(pd.read_csv, source)) for _ in range(3)]
    ours, theirs = np.min(runs, axis=0)
    print(
        f"{name:18} read_table {ours:.2f} s   read_csv {theirs:.2f} s   ratio {ours / theirs:.1f}"
    )


def main(megabytes: float = 100) -> None:
    pa.set_cpu_count(os.cpu_count() or 1)  # Arrow heeds the one-core limit, and pandas does not
    for name, frame in samples().items():
        data = as_csv(frame, megabytes)
        compare(f"{name}, upload", data)
        with tempfile.TemporaryDirectory() as folder:  # pandas uses several cores for a path only
            path = Path(folder, "sample.csv")
            path.write_bytes(data)
            compare(f"{name}, path", path)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 100)
