"""One parameter's prior, as a best guess and how firmly it is held."""

from collections.abc import Callable
from dataclasses import dataclass

from ..priors import ParameterPrior

Pair = tuple[float, float]
ANY: Pair = (-1e30, 1e30)


@dataclass(frozen=True)
class Dial:
    """`low` and `high` end the slider; a typed value may go on to the `limits`."""

    label: str  # a template, which may hold {rows} and {row}
    low: float
    high: float
    log: bool = False
    limits: Pair = (1e-30, 1e30)
    steps: tuple[float, ...] = ()  # where neither even steps nor round numbers would do


@dataclass(frozen=True)
class Elicitation:
    parameter: str
    key: str  # the same in two models only if the dials mean the same in both
    dials: tuple[Dial, Dial]
    start: Pair
    build: Callable[[float, float], ParameterPrior]
    read: Callable[..., Pair]  # the inverse of `build`
    leading: bool = True  # False for slopes and shapes, which most users leave alone


def literal(text: str) -> str:
    """As part of a label, whatever braces a user's names hold."""
    return text.replace("{", "{{").replace("}", "}}")
