"""A browser tab's work. It lives in the server's memory, and outlasts a reload by its token."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..catalogue import EXAMPLES
from ..preview import Preview
from .desk import Desk
from .memory import Memory

MOST_DEPARTED = 128


def _empty_desks() -> dict[str, Desk]:
    return {page: Desk(tuple(names), next(iter(names))) for page, names in EXAMPLES.items()}


@dataclass(eq=False)
class Visit:
    token: str = field(default_factory=secrets.token_urlsafe)
    desks: dict[str, Desk] = field(default_factory=_empty_desks)  # by page
    memory: Memory = field(default_factory=Memory)  # of the open page
    going_to: str | None = None  # the page of an analysis that has just been opened
    dragging: bool = False
    # What the screen offers, for the routes that serve it.
    preview: Preview | None = None
    downloads: dict[str, Callable[[], bytes | str]] = field(default_factory=dict)
    waiting: list[Callable[[], None]] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self) -> None:
        """A run that overtakes another waits here for what that one has begun."""
        with self.lock:
            while self.waiting:
                self.waiting.pop(0)()

    def let_go(self) -> None:
        """Of all that can be worked out again."""
        self.memory.clear()
        self.preview, self.downloads = None, {}


@dataclass
class _Session:
    """A connection to a tab. A reload makes a new one."""

    visit: Visit
    seen: float = field(default_factory=time.monotonic)


_sessions: dict[str, _Session] = {}


def _session_id() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        _attach(Visit())
    return st.session_state["visit"]


def _attach(visit: Visit) -> None:
    st.session_state["visit"], _sessions[_session_id()] = visit, _Session(visit)


def find_visit(token: object) -> Visit | None:
    return next((s.visit for s in list(_sessions.values()) if s.visit.token == token), None)


def claim(token: object) -> bool:
    """Carry on with the work that this token names. A duplicated tab gets a copy of it."""
    if (visit := find_visit(token)) is None:
        return False
    connected, mine = runtime.get_instance().is_active_session, _session_id()
    if any(s.visit is visit and i != mine and connected(i) for i, s in list(_sessions.items())):
        visit = Visit(desks={page: desk.copy() for page, desk in visit.desks.items()})
    visit.dragging = False
    _attach(visit)
    return True


def close_departed(after: float) -> bool:
    """Streamlit drops an expired session only when another ends. Returns whether any held data."""
    server, now, sessions = runtime.get_instance(), time.monotonic(), dict(_sessions)
    for name in filter(server.is_active_session, sessions):
        sessions[name].seen = now
    present = {s.visit for s in sessions.values() if s.seen == now}
    departed = [name for name, s in sessions.items() if s.seen != now]
    departed.sort(key=lambda name: (_has_data(sessions[name].visit), sessions[name].seen))
    crowded, held_data = departed[:-MOST_DEPARTED], False
    for name in departed:
        visit = sessions[name].visit
        if visit not in present:
            visit.let_go()
        if visit in present or name in crowded or now - sessions[name].seen > after:
            server.close_session(name)
            held_data |= _has_data(_sessions.pop(name).visit)
    return held_data


def _has_data(visit: Visit) -> bool:
    return any(desk.own or desk.draft or desk.refused for desk in list(visit.desks.values()))
