"""One visitor's cache, bounded in bytes."""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

Value = TypeVar("Value")
MOST_BYTES = 256 * 2**20
# Nothing that is made as quickly as this is large, and a slider should not wait for its weighing.
QUICK = 0.02


@dataclass
class Memory:
    """A slot holds its latest value only. Past `most_bytes`, what is off the screen is let go."""

    most_bytes: int = MOST_BYTES
    subject: object = None
    slots: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)  # least recent first
    sizes: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)  # that each value took to make
    on_screen: set[str] = field(default_factory=set)

    def recall(self, slot: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A preview may recall at the same time as a run. At worst both then compute."""
        held_key, value = self.slots.pop(slot, (object(), None))
        if held_key != key:
            del value  # before its successor is made
            start, value = time.monotonic(), compute()
            self.seconds[slot] = time.monotonic() - start
            self.sizes[slot] = weight(value, set()) if self.seconds[slot] > QUICK else 0
        self.slots[slot] = (key, value)
        self.on_screen.add(slot)
        return value

    def holds(self, slot: str, key: Hashable) -> bool:
        return self.slots.get(slot, (object(),))[0] == key

    def latest(self, slot: str) -> Any:
        """Whatever the slot holds, or None."""
        return self.slots.get(slot, (None, None))[1]

    def hold_for(self, subject: object) -> None:
        """Nothing is kept from one page or table to the next."""
        if subject != self.subject:
            self.clear()
            self.subject = subject

    def clear(self) -> None:
        self.slots, self.subject = {}, None

    def trim(self) -> None:
        """At the end of each run."""
        spare = [slot for slot in list(self.slots) if slot not in self.on_screen]
        while sum(self.sizes[slot] for slot in spare) > self.most_bytes:
            self.slots.pop(spare.pop(0), None)
        self.on_screen.clear()


def weight(value: Any, counted: set[int]) -> int:
    """The bytes of the arrays and frames that a value holds."""
    if id(value) in counted or callable(value):
        return 0
    counted.add(id(value))
    if isinstance(value, np.ndarray | pd.Series):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if isinstance(value, Mapping):
        value = list(value.values())
    parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    return sum(weight(part, counted) for part in parts)
