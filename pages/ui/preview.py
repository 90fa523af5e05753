"""A slider's short cut to the answer.

A rerun costs the browser several times what the chart does, since Streamlit redraws every element.
So a slider first asks here for the sentence and the chart alone, and then reports as usual.
"""

import secrets
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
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


@dataclass(eq=False)
class Preview:
    """Lives as long as its page holds it. Only that page's browser is told the token."""

    token: str
    sliders: Collection[str]
    answer: Callable[[Mapping[str, Any]], Exhibit]

    def __post_init__(self) -> None:
        _by_token[self.token] = self

    def after(self, moves: Mapping[str, Any]) -> dict[str, str]:
        deadline = time.monotonic() + PATIENCE

        def hurry(task: str, fraction: float) -> None:
            if time.monotonic() > deadline:
                raise TimeoutError

        with reporting(hurry):
            exhibit = self.answer({key: moves[key] for key in self.sliders if key in moves})
        return {"sentence": as_html(exhibit.sentence), "figure": to_json_plotly(exhibit.figure)}


_by_token: WeakValueDictionary[str, Preview] = WeakValueDictionary()


def new_token() -> str:
    return secrets.token_urlsafe()


async def _serve(request: Request) -> Response:
    """No content means "wait for the rerun", which also explains any error."""
    try:
        asked = await request.json()
        preview, moves = _by_token[asked["token"]], dict(asked["moves"])
    except (LookupError, TypeError, ValueError):
        return Response(status_code=204)
    try:
        return JSONResponse(await run_in_threadpool(preview.after, moves))
    except (InputError, TimeoutError):
        return Response(status_code=204)


def route() -> Route:
    path = PurePosixPath("/", st.get_option("server.baseUrlPath"), ADDRESS)
    return Route(str(path), _serve, methods=["POST"], max_body_size=MOST_BYTES_ASKED)
