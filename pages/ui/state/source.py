"""A table with its origin."""

from dataclasses import dataclass
from functools import cache

from core import InputError, Table, example
from core.exports import Origin


@dataclass(frozen=True, eq=False)
class Source:
    origin: Origin
    table: Table

    @property
    def name(self) -> str:
        return self.origin.name

    @property
    def own(self) -> bool:
        return self.origin.own


@dataclass(frozen=True, eq=False)
class Refused:
    """What could not be used, and so replaced nothing."""

    origin: Origin
    error: InputError


def read(origin: Origin) -> Source | Refused:
    try:
        return Source(origin, origin.read())
    except InputError as error:
        return Refused(origin, error.with_traceback(None))


@cache
def example_source(name: str) -> Source:
    return Source(Origin("example", name), example(name))
