"""The errors that a user can cause and mend."""

from collections.abc import Iterable
from numbers import Integral, Real


class InputError(ValueError):
    """Something is wrong with the data or the settings. The message says where, and what to do."""


class SamplingError(InputError):
    """No sampler could be trusted on this model. The message gives the cause and a remedy."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """'a', 'b' and 'c', cut short so that a message stays readable."""
    words = [f"'{name}'" for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return listed(words)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def check_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number from 0, not {seed}.")


def check_level(level: float, what: str = "An interval's level") -> None:
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"{what} must lie between 0 and 1, as 0.95 does, not {level}.")
