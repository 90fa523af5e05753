"""The home page, and the server that holds every page."""

import streamlit as st
from starlette.middleware import Middleware

from pages.ui.home import home
from pages.ui.run import frame
from pages.ui.server.guard import Guard
from pages.ui.server.lifespan import lifespan
from pages.ui.server.routes import routes

# `streamlit run` imports this file once for its server, and then runs it for each visit.
if __name__ == "__main__":
    with frame(None):
        home()
else:
    app = st.App(__file__, routes=routes(), middleware=[Middleware(Guard)], lifespan=lifespan)
