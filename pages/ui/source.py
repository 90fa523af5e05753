"""Where a page's table comes from."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from core import InputError, Table, read_table
from core.examples import example
from core.exports.saved import Origin
from core.tables import read_text


@dataclass(frozen=True, eq=False)
class Source:
    kind: str  # as in Origin
    name: str
    content: bytes | str | None = None  # kept, so that it can be read again in another way
    overrides: Mapping[str, Any] = field(default_factory=dict)
    result: Table | InputError | None = None

    @property
    def table(self) -> Table:
        if isinstance(self.result, InputError):
            raise InputError(str(self.result))
        assert self.result is not None
        return self.result

    @property
    def own(self) -> bool:
        return self.kind in ("file", "text")

    @property
    def origin(self) -> Origin:
        return Origin(self.kind, self.name, self.overrides)

    def read(self, overrides: Mapping[str, Any]) -> "Source":
        result: Table | InputError
        try:
            if isinstance(self.content, bytes):
                result = read_table(io.BytesIO(self.content), **overrides)
            else:
                result = read_text(self.content or "", **overrides)
        except InputError as error:
            result = error.with_traceback(None)
        return replace(self, overrides=overrides, result=result)


@cache
def example_source(name: str) -> Source:
    return Source("example", name, result=example(name))
