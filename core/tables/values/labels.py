"""A column of labels, in which one label may be typed in several ways."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, quoted
from ..grid import Text
from ..reading import Log
from .answers import is_no_answer
from .column import Column
from .scales import scale_order

MOST_LABELS = 1000  # with more, these are names or codes, in which case may matter
MOST_STEPS = 30  # of a scale
_INITIALS = {"y", "n", "yes", "no", "ja", "nein", "si", "sí", "ok", "t", "f", "m", "w"}
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")  # AA, Aa and aa are three labels


def as_typed(text: Text) -> pd.Series:
    return pd.Series(pd.array(text, dtype="str"))


def read_labels(name: str, text: Text, log: Log) -> Column:
    """Spellings that differ only in case, spaces or a final point become the commonest one."""
    if len(pc.unique(text[: 5 * MOST_LABELS])) > MOST_LABELS:
        return Column(as_typed(text))
    counts = pc.value_counts(text.drop_null())
    if len(counts) > MOST_LABELS:
        return Column(as_typed(text))
    spellings = defaultdict(list)
    for entry in sorted(counts.to_pylist(), key=_rank):
        spellings[fold(entry["values"])].append(entry["values"])
    if spellings and spellings.keys() <= {"true", "false"}:
        truths = pc.starts_with(text, "t", ignore_case=True)
        values = pd.Series(truths.to_numpy(zero_copy_only=False))
        return Column(values, spelling=_truth_spelling(spellings))
    usual = {word: _composed(words[0]) for words in spellings.values() for word in words}
    if merged := [word for word in usual if _composed(word) != usual[word]]:
        told = (
            f"In '{name}', {quoted(merged, 4)} had another spelling and became "
            f"{quoted(dict.fromkeys(usual[word] for word in merged), 4)}."
        )
        # Case may be all that tells two short codes apart, unless they stand for yes, no or a sex.
        coded = any(len(word) < 3 for word in merged) and not spellings.keys() <= _INITIALS
        if coded and name not in log.asked.label_columns:
            choices = {"The same label": "label_columns", "Keep them apart": "text_columns"}
            ways = {label: log.adding(option, name) for label, option in choices.items()}
            log.ask(f"{told} Are they the same?", ways, name)
        else:
            log.note(told)
    if any(word != spelling for word, spelling in usual.items()):
        places = pc.index_in(text, pa.array(list(usual), text.type))
        text = pa.array(list(usual.values())).take(places)
    return Column(as_typed(text), labels=sorted(set(usual.values())))


def in_order(name: str, column: pd.Series, labels: Sequence[str], log: Log) -> pd.Series:
    """Labels as a Categorical, in the order that the user gives or that a scale has."""
    if (stated := dict(log.asked.order).get(name)) is not None:
        column = column.astype("str")
        if absent := sorted(set(column.dropna().unique()) - set(stated)):
            raise InputError(f"The order of '{name}' lacks {quoted(absent)}. List every label.")
        return _categorical(column, stated, ordered=True)
    if not 1 < len(labels) <= MOST_STEPS:
        return column
    aside = list(filter(is_no_answer, labels))
    scale = scale_order(label for label in labels if label not in aside)
    if isinstance(column.dtype, pd.CategoricalDtype):  # the file's own order stands
        return column.cat.as_ordered() if scale and not aside else column
    if not scale:
        return column
    log.note(f"the labels were put in order, from '{scale[0]}' to '{scale[-1]}'.", name)
    if aside:
        log.note(f"the order has no place for {quoted(aside)}, unless read as missing.", name)
    return _categorical(column, [*scale, *aside], ordered=not aside)


def _categorical(column: pd.Series, labels: Sequence[str], ordered: bool) -> pd.Series:
    text = pa.array(column)
    codes = pc.index_in(text, pa.array(labels, text.type)).fill_null(-1).to_numpy()
    return pd.Series(pd.Categorical.from_codes(codes, list(labels), ordered, validate=False))


def spelled_like(column: pd.Series, like: pd.Series) -> pd.Series:
    """Each label as `like` has it: North for north, and True for TRUE. Others stay as they are."""

    def key(label: Hashable) -> str:
        word = fold(str(label))
        return {"t": "true", "f": "false"}.get(word, word)

    known = like.dropna().unique().tolist()
    keys = Counter(map(key, known))
    usual = {key(label): label for label in known if keys[key(label)] == 1}
    changes = {
        label: usual[key(label)]
        for label in column.dropna().unique().tolist()
        if key(label) in usual and label != usual[key(label)]
    }
    return column.astype(object).map(lambda v: changes.get(v, v)) if changes else column


def _rank(entry: Mapping[str, Any]) -> tuple[int, int, bool]:
    """The commonest spelling first and, in a tie, the plainest."""
    return -entry["counts"], len(entry["values"].encode()), entry["values"].isupper()


def _truth_spelling(spellings: Mapping[str, list[str]]) -> tuple[str, str]:
    """A word that the column lacks is written in the manner of the other."""
    example = next(iter(spellings.values()))[0]
    manner = str.upper if example.isupper() else str.lower if example.islower() else str.title
    false, true = (spellings.get(word, [manner(word)])[0] for word in ("false", "true"))
    return false, true


def _composed(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace("\u00a0", " ")


def fold(word: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", word).lower().removesuffix(".").split())
    folded = folded.translate(str.maketrans("‘’“”–—", "''\"\"--"))
    return word if _GENOTYPE.fullmatch(folded) else folded
