"""What the server does when it starts, and for as long as it runs."""

import asyncio
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from ..state.visit import forget_departed


async def _keep_forgetting() -> None:
    promised = st.get_option("server.disconnectedSessionTTL")
    pause = max(promised / 600, 0.25)
    while True:
        await asyncio.sleep(pause)
        forget_departed(after=promised - 3 * pause)  # Streamlit closes none that has expired


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Streamlit opens a browser by itself only for an app with no routes of its own.
    if not st.get_option("server.headless"):
        host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
        port, path = st.get_option("server.port"), st.get_option("server.baseUrlPath")
        webbrowser.open(f"http://{host}:{port}/{path}")
    forgetting = asyncio.create_task(_keep_forgetting())
    yield
    forgetting.cancel()
