"""The errors that a user can cause and mend."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something is wrong with the data or the settings. The message says where, and what to do."""


class SamplingError(InputError):
    """No sampler could be trusted on this model. The message gives the cause and a remedy."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """'a', 'b' and 'c', cut short so that a message stays readable."""
    words = [f"'{name}'" for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
