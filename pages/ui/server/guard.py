"""Turns away other host names, and other sites' handshakes, before Streamlit sees them."""

import html
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

OTHER_HOST = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Unseen</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<body style="font: 1.05rem/1.5 system-ui; max-width: 40rem; margin: 4rem auto; padding: 0 1rem">
<h1>Unseen is not set up for this address</h1>
<p>You opened it as <b>{host}</b>. It answers only to names that it has been given, so that no other
web site can pose as it.</p>
<p>If it runs on your own computer, put <b>localhost</b> in place of that name.</p>
<p>If you run it for others, start it again with:</p>
<p><code>unseen --server.address 0.0.0.0 --server.allowedHosts {host}</code></p>
"""


def _hostname(address: str) -> str:
    try:
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def _host_allowed(host: str) -> bool:
    allowed, name = st.get_option("server.allowedHosts"), _hostname(host).rstrip(".")
    return not allowed or any(fnmatchcase(name, pattern.strip().lower()) for pattern in allowed)


def _origin_allowed(origin: str | None, host: str) -> bool:
    """For any other, Streamlit would ask an outside service for this computer's address."""
    if origin is None or origin.partition("://")[2] == host:
        return True
    named = [st.get_option("browser.serverAddress"), *st.get_option("server.corsAllowedOrigins")]
    return not st.get_option("server.enableCORS") or _hostname(origin) in map(_hostname, named)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        # A load balancer asks after the server's health by any name.
        if scope["type"] != "lifespan" and not scope["path"].endswith("/_stcore/health"):
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            if scope["type"] == "http" and not _host_allowed(host):
                app = HTMLResponse(OTHER_HOST.format(host=html.escape(_hostname(host))), 403)
            elif scope["type"] == "websocket" and not _origin_allowed(headers.get("origin"), host):
                app = WebSocketClose(1008)
        await app(scope, receive, send)
