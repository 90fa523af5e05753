"""One run of a page: from the visitor's work to the screen and the address bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from .catalogue import NO_DATA
from .controls.data_choice import choose_data
from .page import Page, navigation
from .panels.answer import Respond
from .panels.explaining import explained
from .panels.present import present
from .panels.show import data_in_view
from .panels.start import start
from .panels.story import tell_story
from .state.link import arrive, keep_in_touch
from .state.settings import Settings
from .state.visit import Visit, current_visit
from .tabs.data import data_view


@contextmanager
def frame(name: str | None) -> Iterator[Visit | None]:
    """Gives no visit while the tab has yet to say whose work its link is of."""
    navigation(name)
    hidden, arrived, visit = st.container(key="unseen-tab"), arrive(name), current_visit()
    visit.catch_up()
    going_to, visit.going_to = visit.going_to or name, None
    if going_to != name:
        st.switch_page(f"pages/{going_to}.py")
    yield visit if arrived else None
    with hidden:
        keep_in_touch(visit, name)


def show_page(
    name: str, question: str, respond: Respond, show: Callable[[Page, Respond], None] = present
) -> None:
    """`question` is the title if an error comes before the page can ask its own."""
    with frame(name) as visit:
        if visit is None:
            st.caption("Looking for your data…")
            return
        desk = visit.desks[name]
        settings = Settings(visit, name, desk.current)
        page = Page(name, visit, settings.data, settings, visit.memory)
        visit.memory.hold_for((name, page.data, desk.work.source))
        visit.downloads = {}
        st.session_state.update({"charts drawn": 0, "exhibits": [], "questions asked": []})
        data_in_view.set(page.data)
        page.lay_out()
        if page.data == NO_DATA:
            start(page)
            return
        choose_data(page)
        tell_story(page)
        answered = False
        with explained(page, page.alerts):
            show(page, respond)
            answered = True
        if answered:
            desk.last_good[page.data] = settings.values
        else:
            _recover(page, question)
        visit.memory.trim()


def _recover(page: Page, question: str) -> None:
    """After an error, leave the visitor a way on."""
    page.visit.preview = None
    if not page.titled:
        page.ask(question)
    good = page.desk.last_good.get(page.data)
    if good not in (None, page.settings.values):
        with page.alerts:
            label = "Go back to the last settings that worked"
            page.settings.button(label, lambda work: work.restored(good or {}))
    if page.work.source:
        with explained(page):
            data_view(page, page.work.source)
