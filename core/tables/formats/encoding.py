"""From bytes to text."""

import codecs
import re

import numpy as np

from ...errors import InputError
from ..reading import Log

_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949"]


def as_utf8(data: bytes, log: Log) -> bytes:
    if log.asked.encoding is None and data.isascii() and b"\0" not in data[:200]:
        log.guesses["encoding"] = "utf-8"
        return data
    text = decoded(data, log)
    sound = log.guesses["encoding"] == "utf-8" and "\ufffd" not in text
    return data if sound else text.encode(errors="replace")


def decoded(data: bytes, log: Log) -> str:
    encoding = log.asked.encoding or _guess(data)
    try:
        text = data.decode(encoding, errors="replace")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"The file cannot be read as '{encoding}'. Choose another encoding, such as "
            "'utf-8', 'utf-16' or 'cp1252'."
        ) from error
    log.guesses["encoding"] = encoding
    if log.asked.encoding is None and not encoding.startswith("utf"):
        log.note(f"The text was read as {encoding}. If letters look wrong, set the encoding.")
    if (bad := text.find("\ufffd")) >= 0:
        word = re.split(r"[\0\n\r\t,;]", text[max(bad - 15, 0) : bad])[-1]
        log.note(f"Bytes that are no letter in {encoding} became \ufffd, first in '{word}\ufffd'.")
    return text


def _guess(data: bytes) -> str:
    import chardet

    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or data[:200].count(0) > 2:
        sample, candidates = data[:2000], ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    elif _is_mostly_utf8(data):
        return "utf-8"
    else:
        # A table is mostly digits and signs, which say nothing about its language.
        start = max(int((np.frombuffer(data, np.uint8) > 127).argmax()) - 50, 0)
        phrases = dict.fromkeys(re.findall(rb"[ \x40-\xff]{3,}", data[start : start + 2**18]))
        sample, candidates = b" ".join(p for p in phrases if not p.isascii()), _CODE_PAGES
        if len({byte for byte in sample if byte > 127}) < 2:  # nor does one accent
            return "cp1252"
    found = chardet.detect(sample, include_encodings=candidates, compat_names=False)
    return found["encoding"] or "cp1252"


def _is_mostly_utf8(data: bytes) -> bool:
    """No detector forgives a bad byte, though good sequences hardly arise by chance."""
    text = data.decode(errors="replace")
    bad = "\ufffd" in text and text.count("\ufffd") - data.count("\ufffd".encode())
    return not bad or len(text) - len(text.encode("ascii", errors="ignore")) >= 2 * bad
