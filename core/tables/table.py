"""A table in which each cell is known exactly, known to lie in a range, or not known."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn, Self

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, quoted
from .reading import OpenQuestion, Question, Reading


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    """Numbers as numbers, and unseen cells as NaN. Column names are unique strings."""
    notes: tuple[str, ...] = ()
    bounds: Mapping[str, Array] = field(default_factory=dict)
    """For a column with cells such as `<0.5`: a lower and an upper limit a row, shape (rows, 2)."""
    strays: Mapping[str, Array] = field(default_factory=dict)
    """For a numeric column that holds stray words: the word or None, a row."""
    lines: Array | None = None
    """The line of the file that each row came from."""
    reading: Reading | None = None
    """How the file was read, with the guesses filled in."""
    sheets: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    """The doubts that could change a number. Each is among the notes too."""
    spellings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For a column of False and True: how the file wrote the two, in that order."""
    repeats_rows: bool = False
    """Whether rows with one label are copies of one row, as a column of counts makes them."""

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def digest(self) -> str:
        """Changes with any one cell, so that it can key a cache."""
        digest = hashlib.blake2b(repr(list(self.frame.dtypes.items())).encode(), digest_size=16)
        extras = [*self.bounds.values(), *self.strays.values()]
        digest.update(repr([*self.bounds, *self.strays, *self.spellings.items()]).encode())
        for part in [self.frame, *map(pd.DataFrame, extras)]:
            digest.update(pd.util.hash_pandas_object(part).to_numpy().tobytes())
        return digest.hexdigest()

    def open_questions(
        self, columns: Iterable[str] | None = None, *, strays: bool = True
    ) -> tuple[Question, ...]:
        """Those that bear on these columns. Without `strays`, a stray word is its row's affair."""
        names = set(self.frame.columns if columns is None else columns)
        worded = {name for name in names & set(self.strays) if pd.notna(self.strays[name]).any()}
        return tuple(
            question
            for question in self.questions
            if names.intersection(question.columns)
            and (not question.about_strays or (strays and worded.intersection(question.columns)))
        )

    def require_settled(self, columns: Iterable[str] | None = None, *, strays: bool = True) -> None:
        for question in self.open_questions(columns, strays=strays):
            raise OpenQuestion(question, "as_table" if self.lines is None else "read_table")

    def column(self, name: str) -> pd.Series:
        """The column, unless it is absent or holds a word among its numbers."""
        if name not in self.frame.columns:
            raise InputError(
                f"There is no column '{name}'. The columns are {quoted(self.frame.columns, 20)}."
            )
        if name in self.strays and (stray := pd.notna(self.strays[name])).any():
            word = self.strays[name][stray.argmax()]
            kind = "date" if self.frame[name].dtype.kind == "M" else "number"
            self.refuse(name, stray, f"'{word}' is not a {kind}. Correct it, or leave it blank")
        return self.frame[name]

    def is_numeric(self, name: str) -> bool:
        """Numbers and dates are; labels and true/false are not."""
        return self.frame[name].dtype.kind in "iufmM"

    def numbers(self, name: str) -> Array:
        """The column as floats, with NaN where unseen. Times count days; dates, from 1970."""
        column = self.column(name)
        if column.dtype.kind == "M":
            column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
        elif column.dtype.kind == "m":
            column = column / pd.Timedelta(days=1)
        elif column.dtype.kind not in "iufb":
            parsed = pd.to_numeric(column.astype(object), errors="coerce")
            if (text := (parsed.isna() & column.notna()).to_numpy()).any():
                word = column.iloc[text.argmax()]
                self.refuse(name, text, f"'{word}' is not a number. This column must hold numbers")
            column = parsed
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if (infinite := np.isinf(values)).any():
            self.refuse(name, infinite, "the value is infinite. Correct it, or leave it blank")
        return values

    def limits(self, name: str) -> tuple[Array, Array]:
        """Each cell's lower and upper limit: equal where seen, infinite where nothing is known."""
        values = self.numbers(name)
        lower, upper = self.bounds[name].T if name in self.bounds else (-np.inf, np.inf)
        unseen = np.isnan(values)
        return np.where(unseen, lower, values), np.where(unseen, upper, values)

    def take(self, rows: Array | slice) -> Self:
        """The rows at these positions, or under this mask, with their labels kept."""
        return replace(
            self,
            frame=self.frame.iloc[rows],
            bounds={name: limits[rows] for name, limits in self.bounds.items()},
            strays={name: words[rows] for name, words in self.strays.items()},
            lines=None if self.lines is None else self.lines[rows],
        )

    def hide(
        self, name: str, rows: Array | list[int], lower: float = -np.inf, upper: float = np.inf
    ) -> Self:
        """A copy in which the cells at these positions are known only to lie between limits."""
        hidden = np.zeros(len(self), dtype=bool)
        hidden[rows] = True
        frame = self.frame.copy(deep=False)
        frame[name] = self.column(name).mask(hidden)
        if name not in self.bounds and np.isinf([lower, upper]).all():
            return replace(self, frame=frame)
        known = self.bounds.get(name, np.array([-np.inf, np.inf]))
        limits = np.where(hidden[:, None], [lower, upper], known)
        return replace(self, frame=frame, bounds={**self.bounds, name: limits})

    def as_written(self) -> pd.DataFrame:
        """The frame for a reader: 43 and not 43.0, FALSE as it was spelled, limits as text."""
        frame = self.frame.copy(deep=False)
        for name, column in self.frame.items():
            if name in self.bounds or name in self.strays:
                frame[name] = self._as_text(name)
            elif name in self.spellings:
                words = dict(zip((False, True), self.spellings[name], strict=True))
                frame[name] = column.astype(object).replace(words).astype("str")
            elif column.dtype.kind == "f":
                seen = column.dropna()
                if len(seen) and (seen.abs() < 2**53).all() and (seen % 1 == 0).all():
                    frame[name] = column.astype("Int64")
        return frame

    def _as_text(self, name: str) -> pd.Series:
        column = self.frame[name]
        dated = column.dtype.kind == "M"
        cells = column.map(_date_text if dated else _number_text, na_action="ignore").astype(object)
        if name in self.bounds:
            limited = column.isna().to_numpy() & np.isfinite(self.bounds[name]).any(axis=1)
            cells[limited] = [_limit_text(a, b, dated) for a, b in self.bounds[name][limited]]
        if name in self.strays:
            cells = cells.mask(pd.notna(self.strays[name]), self.strays[name])
        return cells.where(cells.notna(), None).astype("str")

    def position(self, row: Hashable) -> int:
        """Where the row with this label stands."""
        found = self.frame.index.get_indexer_for([row])
        if len(found) > 1 and not self.repeats_rows:
            raise InputError(f"Several rows have the label {row!r}. Give each row its own label.")
        if found[0] < 0:
            raise InputError(f"No row has the label {row!r}. Use a label from the table's index.")
        return int(found[0])

    def row_name(self, position: int) -> str:
        """A file's rows count from 1, as a spreadsheet's do; a DataFrame's go by their labels."""
        label = self.frame.index[position]
        if self.lines is None:
            return f"row {label}"
        return f"row {label + 1} (line {self.lines[position]} of the file)"

    def refuse(self, name: str, wrong: Array, reason: str) -> NoReturn:
        """Raise an error that points at the first row under the mask `wrong`."""
        others = (self.frame.index[wrong].nunique() if self.repeats_rows else int(wrong.sum())) - 1
        more = f" {others:,} more {'row is' if others == 1 else 'rows are'} like it." * (others > 0)
        raise InputError(f"Column '{name}', {self.row_name(int(wrong.argmax()))}: {reason}.{more}")


def _number_text(value: float) -> str:
    return f"{value:.15g}"


def _date_text(moment: pd.Timestamp) -> str:
    return str(moment).removesuffix(" 00:00:00")


def _limit_text(lower: float, upper: float, dated: bool) -> str:
    def text(limit: float) -> str:
        if dated:
            return _date_text(pd.Timestamp(round(limit * 86400), unit="s"))
        return _number_text(limit)

    if np.isinf(lower) or np.isinf(upper):
        return f"<{text(upper)}" if np.isinf(lower) else f">{text(lower)}"
    return f"{text(lower)} to {text(upper)}"
