"""Numbers in words, and the ways to show a sentence that keep a user's text as text."""

import html
import math
import re
from dataclasses import dataclass
from datetime import datetime

# Sentences mark emphasis with characters that no keyboard types, and hold no Markdown or HTML.
_BOLD, _END = "\ue000", "\ue001"
_MARKUP = re.compile(r"[\\`*\[\]<>$~|#&{}]|(?<![^\W_])_")
# Streamlit finds links, emoji and arrows in the text that is left once backslashes are gone.
_PAST_ESCAPING = re.compile(r":[\w/+-]+:|:\S*\[|://|www\.|@|--|^[-+=<>~]+$", re.I)


@dataclass(frozen=True)
class Words:
    """What a page calls its rows and its outcome."""

    outcome: str
    row: str = "row"
    rows: str = "rows"
    trials: str = "trials"
    unit: str = ""  # follows a value, as in " weeks"
    present: str = "able to have any"  # of a row where the thing counted is there
    arm: str = "for"  # goes before an arm's name


def bold(text: str) -> str:
    return f"{_BOLD}{text}{_END}"


def plain(text: str) -> str:
    return text.replace(_BOLD, "").replace(_END, "")


def markdown(text: str) -> str:
    """Nothing in it acts as Markdown. Where a backslash would not do, a word is shown as code."""

    def inert(match: re.Match[str]) -> str:
        word = match[0]
        if not _PAST_ESCAPING.search(word):
            return _MARKUP.sub(r"\\\g<0>", word)
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        return f"{fence} {word} {fence}"

    words = re.sub(rf"[^\s{_BOLD}{_END}]+", inert, " ".join(text.split()))
    return re.sub(r"^(\d+)([.)]) ", r"\1\\\2 ", words).replace(_BOLD, "**").replace(_END, "**")


def as_html(text: str) -> str:
    return html.escape(text).replace(_BOLD, "<b>").replace(_END, "</b>")


def for_plotly(text: object) -> str:
    """Plotly reads tags, and expands `%{…}`."""
    return html.escape(plain(str(text)), quote=False).replace("%{", "%&#123;")


def number(value: float, width: float | None = None) -> str:
    """To three digits of `width`, the spread that the value lies in, or else of itself."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    # In a skewed interval the lower end may be far smaller than the width.
    scale = min(abs(width or value), 10 * abs(value) or math.inf) if value else 1
    if value and not 1e-5 <= abs(value) < 1e12:
        digits = 3 + max(0, math.floor(math.log10(abs(value / (width or value)))))
        return f"{value:.{min(digits, 15)}g}".replace("-", "−")
    decimals = max(0, 2 - math.floor(math.log10(scale))) if value else 0
    if width and value:
        decimals = min(decimals, max(0, 3 - math.floor(math.log10(abs(width)))))
    grouping = "," if abs(value) >= 10_000 else ""
    return f"{round(value, decimals) + 0:{grouping}.{min(decimals, 12)}f}".replace("-", "−")


def short(value: float) -> str:
    """A number that was chosen rather than estimated, without trailing zeros."""
    whole = float(value).is_integer() and 10_000 <= abs(value) < 1e15
    return (f"{value:,.0f}" if whole else f"{value:.6g}").replace("-", "−")


def brief(value: float, width: float) -> str:
    """A cell's value: as it was recorded, unless that has more digits than its `width` earns."""
    return min(short(value), number(value, width), key=len)


def span(lower: float, upper: float, discrete: bool = False) -> str:
    if discrete:
        return f"{short(lower)} to {short(upper)}" if upper > lower else short(lower)
    return f"{number(lower, upper - lower)} to {number(upper, upper - lower)}"


def date(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes")[:16].removesuffix(" 00:00")


def percent(chance: float, decimals: int = 0) -> str:
    if math.isnan(chance):
        return "undefined"
    if not 0.001 <= chance <= 0.999:
        return "under 0.1%" if chance < 0.5 else "over 99.9%"
    return f"{100 * chance:.{decimals or int(not 0.02 < chance < 0.98)}f}%"


def proportion(counted: float) -> str:
    """Unlike a chance, a share that was counted can be all or none."""
    return f"{counted:.0%}" if counted in (0, 1) else percent(counted)


def percent_span(lower: float, upper: float) -> str:
    """Where both ends read the same, it is said once."""
    close = upper - lower < 0.1
    return " to ".join(dict.fromkeys(percent(end, int(close)) for end in (lower, upper)))


def share(level: float) -> str:
    return f"{100 * level:.6g}%"


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
