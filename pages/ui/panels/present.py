"""Puts a page's answer and its open tab on the screen, and offers previews of both."""

import time
from functools import partial

import streamlit as st

from .. import preview
from ..fit import Exhibit
from ..page import Page
from ..preview import Moves, Preview
from ..tabs.all_tabs import CHECK, tabs
from .answer import Respond
from .downloads import downloads
from .explaining import explained
from .in_force import show_in_force
from .model_card import show_track_record
from .notices import show_notices
from .show import draw, say, side_by_side

# A link to a tab opens on it, unless the visitor has begun to use the page by then.
SCROLL_TO_TABS = """<script>{
    const tabs = () => document.querySelector('[data-testid="stTabs"]');
    const wait = setTimeout(() => tabs()?.scrollIntoView(), 700);
    for (const act of ["pointerdown", "keydown", "wheel"])
        addEventListener(act, () => clearTimeout(wait), {once: true, capture: true});
}</script>"""


def present(page: Page, respond: Respond) -> None:
    answer, work = respond(page), page.work
    slow = page.memory.seconds["posterior"] > preview.QUICK
    previews = page.visit.preview = Preview(dict(page.settings.sliders), slow)

    def moved(moves: Moves) -> Page:
        return page.supposing(lambda _: work.setting(moves))

    def headline(moves: Moves) -> Exhibit:
        return respond(moved(moves)).exhibit.worded(page.data)

    def in_tab(name: str, place: int, moves: Moves) -> Exhibit:
        other = moved(moves)
        return (tabs(other, respond(other))[name]() or [])[place].worded(page.data)

    with page.headline:
        say(answer.exhibit.sentence)
    with page.chart:
        draw(answer.exhibit, "headline", previews.offer(headline))
    record = page.record.empty() if answer.track_record else None
    if record:
        show_track_record(record, answer.fit, work_out=False)
    show_in_force(page, answer)
    panels = tabs(page, answer)
    bound = page.settings.bind("tab", page.settings.option("tab", list(panels)))
    for tab, name in zip(st.tabs(list(panels), **bound), panels, strict=True):
        if not tab.open:
            continue
        # That a check does not apply is no error of the user's.
        with tab, explained(page, gently=name == CHECK):
            deadline = time.monotonic() + preview.QUICK
            if exhibits := panels[name]():
                places = range(len(exhibits)) if time.monotonic() < deadline else ()
                offers = [previews.offer(partial(in_tab, name, place)) for place in places]
                side_by_side(*exhibits, offers=offers)
    if page.settings.values.get("tab") and not page.desk.last_good:
        st.html(SCROLL_TO_TABS, unsafe_allow_javascript=True)
    downloads(page, answer)
    with explained(page, page.notices):
        show_notices(page, answer, respond)
    if record:
        with explained(page):
            show_track_record(record, answer.fit, work_out=True)
