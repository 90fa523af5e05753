"""Lets long work say how far it has come, and lets whoever listens stop it by raising."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(task: str, fraction: float) -> None:
    if listener := _listener.get():
        listener(task, fraction)


@contextmanager
def step(task: str, fraction: float) -> Iterator[None]:
    """One of many. The work inside can still be stopped, but does not move the bar about."""
    report(task, fraction)
    outer = _listener.get()
    with reporting(lambda *_: outer(task, fraction) if outer else None):
        yield


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Work that is still going on after so long raises TimeoutError."""
    deadline, outer = time.monotonic() + seconds, _listener.get()

    def hurry(task: str, fraction: float) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError
        if outer:
            outer(task, fraction)

    with reporting(hurry):
        yield
