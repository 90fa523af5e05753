"""A slider's short cut to the answer.

A rerun costs the browser several times what the chart does, since Streamlit redraws every element.
So a slider first asks here for each chart in sight and its sentence, and then reports.
"""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from core import InputError
from core.progress import reporting

from .study import Exhibit
from .text import as_html

ADDRESS = "preview"
# Seconds. Slower work is left to the rerun, which can show progress and be stopped.
QUICK = 0.1
PATIENCE = 0.5
MOST_BYTES_ASKED = 2**16


Moves = Mapping[str, Any]
Offer = Mapping[str, Any]  # what a chart needs to ask for its preview


@dataclass(eq=False)
class Preview:
    """Lives as long as its page holds it. Only that page's browser is told the token."""

    token: str
    answered: Mapping[str, int]  # the sliders that it follows, and the moves that each has made
    parts: list[Callable[[Moves], Exhibit]] = field(default_factory=list)

    def __post_init__(self) -> None:
        _by_token[self.token] = self

    def offer(self, make: Callable[[Moves], Exhibit]) -> Offer:
        self.parts.append(make)
        part = len(self.parts) - 1
        return {"address": ADDRESS, "token": self.token, "part": part, "answered": self.answered}

    def after(self, moves: Moves, part: int) -> Exhibit:
        deadline = time.monotonic() + PATIENCE

        def hurry(task: str, fraction: float) -> None:
            if time.monotonic() > deadline:
                raise TimeoutError

        with reporting(hurry):
            return self.parts[part]({key: moves[key] for key in self.answered if key in moves})


_by_token: WeakValueDictionary[str, Preview] = WeakValueDictionary()


def new_token() -> str:
    return secrets.token_urlsafe()


async def _serve(request: Request) -> Response:
    """No content means "wait for the rerun", which also explains any error."""
    try:
        asked = await request.json()
        preview, moves = _by_token[asked["token"]], dict(asked["moves"])
        part = range(len(preview.parts))[asked["part"]]
    except (LookupError, TypeError, ValueError):
        return Response(status_code=204)
    try:
        exhibit = await run_in_threadpool(preview.after, moves, part)
    except (InputError, TimeoutError):
        return Response(status_code=204)
    found = {"sentence": as_html(exhibit.sentence), "figure": to_json_plotly(exhibit.figure)}
    # Streamlit's sockets lack TCP_NODELAY, so on a kept connection the body would wait 40 ms.
    return JSONResponse(found, headers={"Connection": "close"})


def route() -> Route:
    path = PurePosixPath("/", st.get_option("server.baseUrlPath"), ADDRESS)
    return Route(str(path), _serve, methods=["POST"], max_body_size=MOST_BYTES_ASKED)
