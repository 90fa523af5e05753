"""The data and the settings in one file. docs/saved-analyses.md gives the format."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..analysis import Analysis
from ..errors import InputError
from ..posterior import Posterior
from ..tables import Table
from ..tables.limits import check_bytes, check_shape
from .migrations import MIGRATIONS
from .origin import Origin
from .schema import Json, checked, plain, read_analysis, write_analysis

VERSION = 2
SUFFIX = ".unseen"
MOST_SETTINGS_BYTES = 2**22
FOLDERS = {"data": "", "file": "file/", "typed": "typed/"}


@dataclass(frozen=True)
class Pinned:
    """A model kept for comparison, with the settings that made it."""

    name: str
    analysis: Analysis
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class PageState:
    """The page that it was saved from, and where each of its controls stood."""

    page: str = "your_data"
    settings: Mapping[str, Any] = field(default_factory=dict)
    pinned: tuple[Pinned, ...] = ()
    made_by_controls: bool = False  # if not, the analysis may say more than the controls can


@dataclass(frozen=True, eq=False)
class Saved:
    table: Table
    analysis: Analysis
    origin: Origin = field(default_factory=Origin)
    view: PageState = field(default_factory=PageState)
    new_rows: Mapping[str, Table] = field(default_factory=dict)  # to predict: "file", "typed"
    new_rows_origin: Origin = field(default_factory=Origin)  # of the file

    def fit(self) -> Posterior:
        """Of the table as it was saved, whatever a later reader would ask about it."""
        return self.analysis.fit(replace(self.table, questions=()))

    def to_bytes(self) -> bytes:
        tables = {"data": self.table, **self.new_rows}
        origins = {"data": self.origin, "file": self.new_rows_origin, "typed": Origin()}
        origins = {part: origins[part].without_other_sheets(tables[part]) for part in tables}
        pinned = [
            {"name": p.name, "analysis": write_analysis(p.analysis), "settings": p.settings}
            for p in self.view.pinned
        ]
        about = {
            "version": VERSION,
            "analysis": write_analysis(self.analysis),
            "tables": {part: _describe(tables[part], origins[part]) for part in tables},
            "view": {
                "page": self.view.page,
                "settings": self.view.settings,
                "pinned": pinned,
                "made_by_controls": self.view.made_by_controls,
            },
        }
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("analysis.json", json.dumps(plain(about), indent=1))
            for part, table in tables.items():
                _write_table(archive, FOLDERS[part], table, origins[part])
        return file.getvalue()


def _describe(table: Table, origin: Origin) -> Json:
    """Parquet keeps a Categorical of text, but not one of numbers."""
    categories = {
        name: column.cat.categories.tolist()
        for name, column in table.frame.select_dtypes("category").items()
        if column.cat.categories.dtype.kind in "iufb"
    }
    return {
        "source": {"kind": origin.kind, "name": origin.name, "options": origin.overrides},
        "notes": table.notes,
        "spellings": table.spellings,
        "categories": categories,
    }


def _write_table(archive: zipfile.ZipFile, folder: str, table: Table, origin: Origin) -> None:
    for name in (name for name in table.frame.columns if "\0" in name):
        raise InputError(f"Parquet would cut the column name {name!r} short. Rename the column.")
    cells = {"line": table.lines} if table.lines is not None else {}
    for name, limits in table.bounds.items():
        cells |= {f"lower:{name}": limits[:, 0], f"upper:{name}": limits[:, 1]}
    cells |= {f"stray:{name}": words for name, words in table.strays.items()}
    for part, frame in {"data": table.frame, "cells": pd.DataFrame(cells)}.items():
        packed = frame.to_parquet(compression="zstd")
        archive.writestr(f"{folder}{part}.parquet", packed, zipfile.ZIP_STORED)
    if origin.content is not None:
        archive.writestr(f"{folder}source", origin.content)


def is_saved(content: bytes) -> bool:
    """By its first entry, since a browser may have renamed the file."""
    return content[:4] == b"PK\x03\x04" and content[30:43] == b"analysis.json"


def open_analysis(source: str | os.PathLike[str] | BinaryIO) -> Saved:
    try:
        with zipfile.ZipFile(source) as archive:
            return _open(archive)
    except InputError:
        raise
    except Exception as error:  # zipfile, json and Arrow each have many ways to reject damage
        raise InputError(
            f"This is not a whole saved analysis ({error!s:.100}). Save it again from the page."
        ) from error


def _open(archive: zipfile.ZipFile) -> Saved:
    for entry in archive.infolist():
        check_bytes(entry.file_size, "The analysis")
    with archive.open("analysis.json") as text:
        about = json.loads(text.read(MOST_SETTINGS_BYTES))
    if about["version"] > VERSION:
        raise InputError("This analysis was saved by a newer Unseen. Upgrade to open it.")
    for version in range(about["version"], VERSION):
        about = MIGRATIONS[version](about, _frame(archive.read("data.parquet")))
    tables, origins = {}, {"file": Origin()}
    for part, described in about["tables"].items():
        origins[part] = _read_origin(archive, FOLDERS[part], described["source"])
        tables[part] = _with_questions(
            _read_table(archive, FOLDERS[part], described), origins[part]
        )
    shown = about["view"]
    pinned = tuple(
        Pinned(checked(p["name"], str), read_analysis(p["analysis"]), checked(p["settings"], dict))
        for p in shown["pinned"]
    )
    page, settings = checked(shown["page"], str), checked(shown["settings"], dict)
    view = PageState(page, settings, pinned, checked(shown["made_by_controls"], bool))
    analysis = read_analysis(about["analysis"])
    return Saved(tables.pop("data"), analysis, origins["data"], view, tables, origins["file"])


def _read_origin(archive: zipfile.ZipFile, folder: str, source: Json) -> Origin:
    kind, entry = checked(source["kind"], str), f"{folder}source"
    content = archive.read(entry) if entry in archive.namelist() else None
    typed = content.decode() if content is not None and kind == "text" else content
    return Origin(kind, checked(source["name"], str), checked(source["options"], dict), typed)


def _with_questions(table: Table, origin: Origin) -> Table:
    """A question left a note. It is asked afresh, so that its choices are this release's."""
    rewritten = origin.kind == "text" and origin.content is not None  # perhaps from a workbook
    if origin.own and (table.notes or rewritten):
        with suppress(InputError):
            again = origin.readable(table).read()
            lines = again.lines if rewritten and len(again) == len(table) else table.lines
            return replace(table, questions=again.questions, reading=again.reading, lines=lines)
    return table


def _frame(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet as parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    about = file.metadata
    check_shape(about.num_rows, about.num_columns, slack=2)
    unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    check_bytes(unpacked // 2, "The table in the analysis")
    frame = file.read().to_pandas()
    for column in file.schema_arrow.pandas_metadata["columns"]:
        name = column["name"]
        if column["pandas_type"] == "categorical" and name in frame:
            frame[name] = pd.Categorical(frame[name], ordered=column["metadata"]["ordered"])
    return frame


def _read_table(archive: zipfile.ZipFile, folder: str, described: Json) -> Table:
    frame, cells = (_frame(archive.read(f"{folder}{part}.parquet")) for part in ("data", "cells"))
    if len(cells.columns) and len(cells) != len(frame):
        raise ValueError("its tables differ in length")
    for name, categories in described["categories"].items():
        frame[name] = frame[name].cat.set_categories(categories)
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
        frame,
        tuple(checked(note, str) for note in described["notes"]),
        bounds,
        strays,
        cells["line"].to_numpy() if "line" in cells else None,
        spellings={name: (no, yes) for name, (no, yes) in described["spellings"].items()},
    )
