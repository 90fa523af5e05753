"""The data and the settings in one file. docs/saved-analyses.md gives the format."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..analysis import Analysis
from ..errors import InputError
from ..posterior import Posterior
from ..tables import Table
from ..tables.limits import check_bytes, check_shape
from .records import decode, encode

VERSION = 1
SUFFIX = ".unseen"
MOST_SETTINGS_BYTES = 2**22


@dataclass(frozen=True)
class Origin:
    """Where the table came from, so that a script can read it again."""

    kind: str = "text"  # "example", "file", "text" or "made"
    name: str = "data"
    overrides: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    """The page that it was saved from, and where each of its controls stood."""

    page: str = "your_data"
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Saved:
    table: Table
    analysis: Analysis
    origin: Origin = field(default_factory=Origin)
    view: View = field(default_factory=View)
    new_rows: Mapping[str, Table] = field(default_factory=dict)  # to predict: "file", "typed"

    def fit(self) -> Posterior:
        return self.analysis.fit(self.table)

    def to_bytes(self) -> bytes:
        about = {"version": VERSION, "analysis": self.analysis, "origin": self.origin}
        about |= {"view": self.view, "notes": self.table.notes, "new_rows": list(self.new_rows)}
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("analysis.json", json.dumps(encode(about), indent=1))
            _write_table(archive, "", self.table)
            for origin, rows in self.new_rows.items():
                _write_table(archive, f"{origin}/", rows)
        return file.getvalue()


def _write_table(archive: zipfile.ZipFile, folder: str, table: Table) -> None:
    for name in (name for name in table.frame.columns if "\0" in name):
        raise InputError(f"Parquet would cut the column name {name!r} short. Rename the column.")
    cells = {"line": table.lines} if table.lines is not None else {}
    for name, limits in table.bounds.items():
        cells |= {f"lower:{name}": limits[:, 0], f"upper:{name}": limits[:, 1]}
    cells |= {f"stray:{name}": words for name, words in table.strays.items()}
    for part, frame in {"data": table.frame, "cells": pd.DataFrame(cells)}.items():
        archive.writestr(f"{folder}{part}.parquet", frame.to_parquet(compression="zstd"))


def is_saved(content: bytes) -> bool:
    """By its first entry, since a browser may have renamed the file."""
    return content[:4] == b"PK\x03\x04" and content[30:43] == b"analysis.json"


def open_analysis(source: str | os.PathLike[str] | BinaryIO) -> Saved:
    try:
        with zipfile.ZipFile(source) as archive:
            check_bytes(sum(entry.file_size for entry in archive.infolist()), "The analysis")
            with archive.open("analysis.json") as text:
                about = json.loads(text.read(MOST_SETTINGS_BYTES))
            if about["version"] > VERSION:
                raise InputError("This analysis was saved by a newer Unseen. Upgrade to open it.")
            table = _read_table(archive, "", decode(about["notes"], tuple[str, ...]))
            origins = [origin for origin in ("file", "typed") if origin in about["new_rows"]]
            new_rows = {origin: _read_table(archive, f"{origin}/") for origin in origins}
        analysis, origin = decode(about["analysis"], Analysis), decode(about["origin"], Origin)
        return Saved(table, analysis, origin, decode(about["view"], View), new_rows)
    except InputError:
        raise
    except Exception as error:  # zipfile, json and Arrow each have many ways to reject damage
        raise InputError(
            f"This is not a whole saved analysis ({error!s:.100}). Save it again from the page."
        ) from error


def _frame(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet as parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    about = file.metadata
    check_shape(about.num_rows, about.num_columns, slack=2)
    unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    check_bytes(unpacked // 2, "The table in the analysis")
    return file.read().to_pandas()


def _read_table(archive: zipfile.ZipFile, folder: str, notes: tuple[str, ...] = ()) -> Table:
    frame, cells = (_frame(archive.read(f"{folder}{part}.parquet")) for part in ("data", "cells"))
    if len(cells.columns) and len(cells) != len(frame):
        raise ValueError("its tables differ in length")
    bounds = {
        name: np.asarray(cells[[f"lower:{name}", f"upper:{name}"]], dtype=float)
        for name in frame.columns
        if f"lower:{name}" in cells
    }
    strays = {
        name: cells[f"stray:{name}"].to_numpy(dtype=object, na_value=None)
        for name in frame.columns
        if f"stray:{name}" in cells
    }
    return Table(
        frame, notes, bounds, strays, cells["line"].to_numpy() if "line" in cells else None
    )
