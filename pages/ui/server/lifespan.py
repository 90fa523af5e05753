"""What the server does when it starts, and for as long as it runs."""

import asyncio
import gc
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg

from ..state.visit import close_departed

# Seconds that a thread may keep the interpreter from another. A preview needs it back many times.
TURN = 0.0005


class _Nobody(runtime.SessionClient):
    def write_forward_msg(self, msg: object) -> None:
        pass


async def _keep_forgetting() -> None:
    promised, server = st.get_option("server.disconnectedSessionTTL"), runtime.get_instance()
    pause = max(promised / 600, 0.25)
    while True:
        await asyncio.sleep(pause)
        if close_departed(after=promised - 4 * pause):  # Streamlit closes none that has expired
            # Its loop holds on to the session that it served last, so give it another.
            nobody = server.connect_session(_Nobody(), {})
            server.handle_backmsg(nobody, BackMsg(app_heartbeat=True))
            await asyncio.sleep(0.1)
            server.close_session(nobody)
            gc.collect()  # a page's callbacks and its tables hold one another


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Streamlit opens a browser by itself only for an app with no routes of its own.
    if not st.get_option("server.headless"):
        host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
        port, path = st.get_option("server.port"), st.get_option("server.baseUrlPath")
        webbrowser.open(f"http://{host}:{port}/{path}")
    sys.setswitchinterval(TURN)
    gc.freeze()  # or each full collection stops every visitor, to walk through the libraries
    forgetting = asyncio.create_task(_keep_forgetting())
    yield
    forgetting.cancel()
