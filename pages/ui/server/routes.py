"""Our own routes: uploads, downloads, previews, Plotly's script and the home page's pictures.

The first three serve one visit, whose token only its tab is told.
"""

import io
import math
from collections.abc import Awaitable, Callable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import plotly
import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from core import InputError
from core.exports import Origin, is_saved, open_analysis
from core.tables import OpenQuestion

from ..catalogue import PAGES
from ..elements import PLOTLY, most_upload_bytes
from ..home import PICTURES
from ..state.reopening import reopen
from ..state.source import Refused, read
from ..state.visit import Visit, find_visit
from ..text import as_html

MOST_BYTES_ASKED = 2**16
SLOTS = ("data", "paste", "draft", "rows")
# Streamlit's sockets lack TCP_NODELAY, so on a kept connection a body would wait 40 ms.
PRIVATE = {"Connection": "close", "Cache-Control": "no-store"}


def receive(visit: Visit, page: str, slot: str, name: str, content: bytes) -> None:
    desk = visit.desks[page]
    if slot == "draft":
        desk.draft = content.decode(errors="replace")
        return
    with visit.lock:
        if slot == "paste":
            desk.paste(content.decode(errors="replace"))
        elif slot == "rows":
            desk.offered_rows = read(Origin("file", name, {"blank_rows": True}, content))
        elif not is_saved(content):
            desk.receive(Origin("file", name, content=content))
        else:
            try:
                reopen(visit, open_analysis(io.BytesIO(content)))
                desk.refused = None
            except InputError as error:
                desk.refused = Refused(Origin("file", name), error.with_traceback(None))


async def _upload(request: Request, visit: Visit) -> Response:
    page, slot = request.query_params.get("page", ""), request.query_params.get("slot", "")
    if page not in PAGES or slot not in SLOTS:
        return _malformed()
    name = unquote(request.headers.get("unseen-name", ""))[:255]
    await run_in_threadpool(receive, visit, page, slot, name, await request.body())
    return Response(status_code=204)


async def _download(request: Request, visit: Visit) -> Response:
    if (build := visit.downloads.get(request.query_params.get("file", ""))) is None:
        return PlainTextResponse("The page has changed since. Click again.", 404)
    try:
        content = await run_in_threadpool(build)
    except OpenQuestion as doubt:
        return PlainTextResponse(f"{doubt.question.text} Settle this in the Data tab.", 422)
    except InputError as error:
        return PlainTextResponse(str(error), 422)
    return Response(content, headers=PRIVATE, media_type="application/octet-stream")


async def _preview(request: Request, visit: Visit) -> Response:
    """No content means "wait for the rerun", which also explains any error."""
    try:
        asked = await request.json()
        part, moves = asked["part"], asked["moves"]
        if type(part) is not int or part < 0 or not all(map(math.isfinite, moves.values())):
            return _malformed()
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return _malformed()
    if (preview := visit.preview) is None or part >= len(preview.parts):
        return PlainTextResponse("The page has no such chart.", 404)
    try:
        exhibit = await run_in_threadpool(preview.after, moves, part)
    except (InputError, TimeoutError):
        return Response(status_code=204)
    found = {"sentence": as_html(exhibit.sentence), "figure": to_json_plotly(exhibit.figure)}
    return JSONResponse(found, headers=PRIVATE)


def _malformed() -> Response:
    return PlainTextResponse("This is not a request that the page makes.", 400)


def _plotly(_: Request) -> Response:
    script = Path(plotly.__file__).with_name("package_data") / "plotly.min.js"
    return FileResponse(script, headers={"Cache-Control": "max-age=31536000, immutable"})


def _path(name: str) -> str:
    return str(PurePosixPath("/", st.get_option("server.baseUrlPath"), name))


def _route(name: str, serve: Callable[[Request, Visit], Awaitable[Response]], most: int) -> Route:
    async def endpoint(request: Request) -> Response:
        if (visit := find_visit(request.headers.get("unseen-token"))) is None:
            return PlainTextResponse("This visit has ended. Reload the page.", 403)
        return await serve(request, visit)

    return Route(_path(name), endpoint, methods=["POST"], max_body_size=most)


def routes() -> list[Route | Mount]:
    return [
        _route("upload", _upload, most_upload_bytes()),
        _route("download", _download, MOST_BYTES_ASKED),
        _route("preview", _preview, MOST_BYTES_ASKED),
        Route(_path(PLOTLY), _plotly),
        Mount(_path("pictures"), StaticFiles(directory=PICTURES)),
    ]
