"""Puts a page's answer and its open tab on the screen, and offers previews of both."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from .. import preview
from ..page import Page, explained
from ..preview import Moves, Preview
from ..study import Exhibit
from .answer import Answer, level_slider
from .downloads import downloads
from .notices import show_notices
from .show import draw, say, side_by_side
from .tabs import CHECK, tabs

Respond = Callable[[Page], Answer]
# A link to a tab opens on it.
SCROLL_TO_TABS = """<script>setTimeout(() => document.querySelector('[data-testid="stTabs"]')
    ?.scrollIntoView({behavior: "smooth", block: "start"}), 700)</script>"""


def present(page: Page) -> Callable[[Respond], None]:
    """Decorates the function from a page's sliders to its answer, and shows that answer.

    A preview calls the function again, with a page that draws nothing.
    """
    return partial(_present, page)


def _present(page: Page, respond: Respond) -> None:
    page.settings.sliders = {}
    answer, now = respond(page), page.supposing({})
    quick = page.memory.seconds["posterior"] < preview.QUICK
    page.preview = Preview(page.token, dict(page.settings.sliders) if quick else {})
    with page.headline:
        say(answer.exhibit.sentence)
    with page.chart:
        offer = page.preview.offer(lambda moves: respond(now.supposing(moves)).exhibit)
        draw(answer.exhibit, "headline", offer)

    def in_tab(name: str, place: int, moves: Moves) -> Exhibit:
        moved = now.supposing(moves)
        return (tabs(moved, respond(moved))[name]() or [])[place]

    panels = tabs(page, answer)
    bound = page.settings.bind("tab", page.settings.option("tab", list(panels)))
    for tab, name in zip(st.tabs(list(panels), **bound), panels, strict=True):
        if not tab.open:
            continue
        # That a check does not apply is no error of the user's.
        with tab, explained(gently=name == CHECK):
            deadline = time.monotonic() + preview.QUICK
            if exhibits := panels[name]():
                places = range(len(exhibits)) if time.monotonic() < deadline else ()
                offers = [page.preview.offer(partial(in_tab, name, place)) for place in places]
                side_by_side(*exhibits, offers=offers)
    if page.settings.values.get("tab") and not page.last_good:
        st.html(SCROLL_TO_TABS, unsafe_allow_javascript=True)
    downloads(page, answer.study, answer.exhibit)
    with explained(page.notices):
        show_notices(page, answer.study)
    page.rescue = {"priors": answer.priors.draw, "level": lambda: level_slider(page)}
