"""One visitor's cache."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

Value = TypeVar("Value")


@dataclass
class Memory:
    """A slot holds its latest value only, so the limits on one table bound it in bytes."""

    slots: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def recall(self, slot: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        held = self.slots.get(slot)
        if held is None or held[0] != key:
            del held
            self.slots.pop(slot, None)
            held = self.slots[slot] = (key, compute())
        return held[1]
