"""From text to numbers, with their signs, units and detection limits."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import CACHE_SIZED, Array, slices
from ..grid import Text, among, blanked, mask, matches, parts
from ..reading import Log
from ..spelling import CURRENCY, DIGITS, NUMBER, UNIT

OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Numerals:
    values: Array
    """NaN where the cell is blank or is no number."""
    decimal: str = "."
    sides: Array | None = None
    """-1 where the truth lies below the value, 1 where above, and 0 where it is the value."""
    doubt: str | None = None
    """A cell such as 1,234, if nothing in the column tells what its mark means."""
    notes: list[str] = field(default_factory=list)


def plain_numbers(text: Text, decimal: str) -> Numerals | None:
    """The fast way, for a column in which every cell is a bare number."""
    head = text[:300].drop_null()
    if not matches(head, rf"-?\d*[{decimal}]?\d+(?:[eE][-+]?\d+)?").all():
        return None
    if doubtful(head) and not any(proofs(head).values()):
        return None
    if decimal == ",":
        if mask(pc.match_substring(text, ".")).any():
            return None
        commas, text = (
            mask(pc.match_substring(text, ",")).any(),
            pc.replace_substring(text, ",", "."),
        )
        decimal = "," if commas else "."
    whole = matches(head, r"-?\d+").all() and not text.null_count
    for kind in (pa.int64(), pa.float64()) if whole else (pa.float64(),):
        with suppress(pa.ArrowInvalid):
            blocks = [pc.cast(chunk, kind) for chunk in getattr(text, "chunks", [text])]
            values = np.concatenate([block.to_numpy(zero_copy_only=False) for block in blocks])
            blanks = np.count_nonzero(np.isnan(values))
            return Numerals(values, decimal) if blanks == text.null_count else None
    return None


def read_numerals(text: Text, decimal: str, fractions: bool = False) -> Numerals:
    """The decimal mark is the one that the column proves or, failing that, the one given."""
    part = parts(_narrow(text), NUMBER)
    digits = part["digits"]
    proof = proofs(digits)
    if proof[OTHER_MARK[decimal]] > proof[decimal]:
        decimal = OTHER_MARK[decimal]
    signs = pc.binary_join_element_wise(
        *(part[p] for p in ("before", "between", "after", "last")), ""
    )
    valid = matches(digits, DIGITS[decimal] + "|(?i:inf|infinity)") & matches(
        signs, r"[-−–+]?|\(\)"
    )
    notes = []
    unit, agrees = _unit(part, valid)
    valid &= agrees | (among(part["unit"], ["%"]) & fractions)
    percent = among(part["unit"], ["%"]) & fractions
    if percent.any():
        notes.append("42% was read as 0.42, like the cells that are formatted as percentages.")
    elif unit:
        notes.append("42% was read as 42." if unit == "%" else f"the unit '{unit}' was dropped.")
    digits = blanked(digits, ~valid)
    bare = pc.replace_substring_regex(digits, rf"[^0-9a-zA-Z+\-{decimal}]", "")
    bare = pc.replace_substring(bare, ",", ".")
    several = matches(bare, r".*\..*\..*")
    values = pc.cast(blanked(bare, several), pa.float64()).to_numpy(zero_copy_only=False)
    values = np.where(matches(signs, r"[-−–]|\(\)"), -values, values) / np.where(percent, 100, 1)
    for found, note in (
        (among(signs, ["()"]), "numbers in brackets were read as negative."),
        (among(part["after"], ["-"]), "numbers that end in a minus were read as negative."),
        (matches(part["flag"], ".+"), "footnote marks after numbers, such as *, were dropped."),
        (
            mask(pc.match_substring(digits, OTHER_MARK[decimal])),
            f"'{OTHER_MARK[decimal]}' was read as a thousands mark.",
        ),
    ):
        notes += [note] * bool((found & valid).any())
    sides = matches(part["limit"], ".*[>≥].*").astype(int) - matches(part["limit"], ".*[<≤].*")
    used = decimal if mask(pc.match_substring(digits, decimal)).any() else "."
    doubt = None if any(proof.values()) else doubtful(digits)
    return Numerals(values, used, sides * valid if (sides * valid).any() else None, doubt, notes)


def tell_numerals(name: str, numerals: Numerals, text: Text, log: Log) -> None:
    for note in numerals.notes:
        log.note(note, name)
    if numerals.decimal == ",":
        log.note("the comma was read as the decimal mark.", name)
    if not (doubt := numerals.doubt) or log.asked.decimal:
        return
    decimal, sure = log.reading.decimal or ".", "decimal" in log.proven
    marks = [decimal, OTHER_MARK[decimal]]
    if "." in doubt and decimal == ".":
        if _has_thousands_points(text, sure):
            marks.reverse()
        elif sure or log.reading.separator != ";":
            return  # 2.404 is taken at face value
    elif sure and (decimal in doubt or log.reading.separator == ","):
        return
    meanings = {
        mark: f"{float(doubt.replace(OTHER_MARK[mark], '').replace(mark, '.')):g}" for mark in marks
    }
    log.ask_once(
        name,
        f"'{doubt}' was read as {meanings[decimal]}. Or does it mean "
        f"{meanings[OTHER_MARK[decimal]]}?",
        {f"It means {meaning}": {"decimal": mark} for mark, meaning in meanings.items()},
    )


def _has_thousands_points(text: Text, sure_of_point: bool) -> bool:
    """Three decimals are unlikely in money, in round numbers, and beside whole hundreds."""
    pointed, rounded, hundreds = (
        matches(text, rf".*\.{digits}\D*") for digits in (r"\d{3}", r"\d\d0", r"\d00")
    )
    if matches(text, rf".*{CURRENCY}.*").any():
        return bool(rounded.any() or not matches(text, r"\$.*").any())
    if rounded.any() and matches(text, r"\D*[1-9]\d{1,2}\D*").any():
        return True
    return not sure_of_point and bool(
        (rounded == pointed).all() and 2 * hundreds.sum() > pointed.sum()
    )


def proofs(digits: Text) -> dict[str, int]:
    """For each decimal mark, how many cells make sense with it and not with the other."""
    point, comma = (matches(digits, "-?" + DIGITS[mark]) for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}


def doubtful(digits: Text) -> str | None:
    """The first cell that is one number with a decimal point and another with a decimal comma."""
    either = matches(digits, r"-?[1-9]\d{0,2}[.,]\d{3}")
    return digits[int(either.argmax())].as_py() if either.any() else None


def seen(values: Array) -> Array:
    if values.dtype.kind != "f":
        return values
    unseen = np.isnan(values)
    return values[~unseen] if unseen.any() else values


def are_whole(values: Array) -> bool:
    blocks = (values[part] for part in slices(len(values), CACHE_SIZED))
    return values.dtype.kind in "iu" or all((block == np.floor(block)).all() for block in blocks)


def _narrow(text: Text) -> Text:
    """Plain digits and spaces for full-width and non-breaking ones; but 10² must not become 102."""
    wide = matches(text, "[^²³¹⁰-₉¼-¾]*[\uff01-\uff5e\u00a0\u202f][^²³¹⁰-₉¼-¾]*")
    return pc.if_else(pa.array(wide), pc.utf8_normalize(text, "NFKC"), text) if wide.any() else text


def _unit(part: dict[str, Text], valid: Array) -> tuple[str, Array]:
    """The column's unit, and the cells that agree with it. 5 kg and 5 lb must not both be 5."""
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(part["currency"], part["unit"], ""))
    bare = among(units, [""])
    counts = pc.value_counts(units.filter(pa.array(valid & ~bare))).to_pylist()
    if not counts:
        return "", bare
    unit = max(counts, key=lambda count: count["counts"])["values"]
    agrees, word = among(units, [unit]), pa.array([unit])
    if matches(word, CURRENCY)[0]:
        return unit, agrees | bare
    zero = bare & among(part["digits"], ["0"])
    most = 2 * (agrees & valid).sum() > (valid & ~zero).sum()
    everywhere = len(counts) == 1 and not (valid & bare & ~zero).any()
    if (most and matches(word, UNIT)[0]) or everywhere:
        return unit, agrees | zero
    return "", bare
