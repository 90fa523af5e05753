"""Numbers and names as a verdict gives them."""

from ..families import Family

PEOPLE = ("Poisson", "Student", "Weibull")
BY_BLANKS = "the rows with blanks differ from the rest, which accounts for any gap"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def level_text(level: float) -> str:
    return f"{100 * level:g}%"


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def rows_text(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def family_text(family: type[Family]) -> str:
    label = family.label
    return label if label.startswith(PEOPLE) else label[0].lower() + label[1:]
