"""A column of labels, in which one label may be typed in several ways."""

import re
import unicodedata
from collections import defaultdict

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import quoted
from .grid import Text
from .reading import Log

MOST_LABELS = 1000  # with more, these are names or codes, in which case may matter
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")  # AA, Aa and aa are three labels


def as_typed(text: Text) -> pd.Series:
    return pd.Series(pd.array(text, dtype="str"))


def read_labels(name: str, text: Text, log: Log) -> pd.Series:
    """Spellings that differ only in case, spaces or a final point become the commonest one."""
    if len(pc.unique(text[: 5 * MOST_LABELS])) > MOST_LABELS:
        return as_typed(text)
    counts = pc.value_counts(text.drop_null())
    if len(counts) > MOST_LABELS:
        return as_typed(text)
    spellings = defaultdict(list)
    for entry in sorted(counts.to_pylist(), key=lambda entry: -entry["counts"]):
        spellings[_fold(entry["values"])].append(entry["values"])
    if spellings and spellings.keys() <= {"true", "false"}:
        truths = pc.starts_with(text, "t", ignore_case=True)
        return pd.Series(truths.to_numpy(zero_copy_only=False))
    usual = {word: _composed(words[0]) for words in spellings.values() for word in words}
    if merged := [word for word in usual if _composed(word) != usual[word]]:
        log.ask(
            f"In '{name}', {quoted(merged, 4)} had another spelling and became "
            f"{quoted(dict.fromkeys(usual[word] for word in merged), 4)}. Are they the same?",
            {"The same label": {}, "Keep them apart": log.adding("text_columns", name)},
        )
    if any(word != spelling for word, spelling in usual.items()):
        places = pc.index_in(text, pa.array(list(usual), text.type))
        text = pa.array(list(usual.values())).take(places)
    return as_typed(text)


def _composed(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace("\u00a0", " ")


def _fold(word: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", word).lower().removesuffix(".").split())
    folded = folded.translate(str.maketrans("‘’“”–—", "''\"\"--"))
    return word if _GENOTYPE.fullmatch(folded) else folded
