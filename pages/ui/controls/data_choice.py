"""The choice of data: an example, a file, or values typed in."""

import streamlit as st

from .. import elements
from ..catalogue import EXAMPLES
from ..page import Page
from ..state.desk import Desk, is_own
from ..state.settings import as_buttons, as_list
from ..text import markdown
from .reading import Rereader, show_refusal

PASTE_HELP = "Paste cells from a spreadsheet, or type values such as 3, 5, 8."
MOST_BUTTONS, LONGEST_NAME = 4, 40


def choose_data(page: Page) -> None:
    desk = page.desk
    names = {**EXAMPLES[page.name], **_own_names(desk)}
    with page.toolbar:
        if len(names) > 1:
            _chooser(page, names)
    with page.actions:
        if len(names) > MOST_BUTTONS and is_own(page.data):
            offer_way_back(page)
        elements.upload("Upload", "Upload your own file, or a saved analysis", page.name, "data")
        paste_box(page)
    tell_of_trouble(page)


def offer_way_back(page: Page) -> None:
    desk, own = page.desk, _own_names(page.desk)
    if desk.replaced in own or (desk.replaced and is_own(page.data)):
        label = markdown(f"Back to {own.get(desk.replaced, 'the example')}")
        st.button(label, type="tertiary", on_click=desk.open, args=(desk.replaced,))


def tell_of_trouble(page: Page) -> None:
    desk = page.desk
    if desk.lost:
        page.alerts.info(
            "This view was of someone's own data. A link never holds data, and the server forgets "
            "them an hour after their tab is closed. Upload the file or its saved analysis."
        )
    if refused := desk.refused:
        with page.alerts:
            rereader = Rereader(page, f"{page.name}/refused", lambda: desk.refused, desk.receive)
            show_refusal(rereader, refused.error, lambda: setattr(desk, "refused", None))


def _own_names(desk: Desk) -> dict[str, str]:
    names: dict[str, str] = {}
    for key in reversed(desk.own):
        source = desk.works[key].source
        name = source.name[:LONGEST_NAME] if source else ""
        names[key] = f"{name} (earlier)" if name in names.values() else name
    return dict(reversed(names.items()))


def _chooser(page: Page, names: dict[str, str]) -> None:
    """A new widget for each data set, so that the browser cannot send back the one before."""
    key = page.settings.widget(f"data among {list(names)}")
    st.session_state[key] = page.data

    def chosen() -> None:
        page.desk.open(st.session_state[key])

    if len(names) > MOST_BUTTONS:
        as_list("Data", names, key=key, on_change=chosen, width=280, label_visibility="collapsed")
    else:
        as_buttons("Data", names, key=key, on_change=chosen)


def paste_box(page: Page) -> None:
    key, desk, source = f"{page.name}/paste", page.desk, page.work.source
    if not (box := st.popover("Type or paste", key=key, on_change="rerun")).open:
        return
    in_use = source.origin.content if source and isinstance(source.origin.content, str) else ""
    with box:
        text = in_use if desk.draft is None else desk.draft
        elements.paste(PASTE_HELP, text, page.name, lambda: st.session_state.update({key: False}))
