"""The address bar. It mirrors the open work, and is read only when a link is opened or on Back."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from .. import elements
from ..catalogue import NO_DATA, PAGES
from .desk import OWN, Desk, is_own
from .visit import Visit, claim, current_visit
from .work import JOB, NAVIGATION, SettingValues

# Any other setting that is made on the visitor's data could give away its columns or values.
SHAREABLE = NAVIGATION | {"level", JOB}


def link_of(desk: Desk) -> str:
    def written(value: Any) -> list[str]:
        items = value if isinstance(value, list | tuple) else [value]
        return [f"{v:.12g}" if isinstance(v, float) else str(v) for v in items] or [""]

    own, values = is_own(desk.current), desk.work.settings
    named = {"data": OWN if own else desk.current} if desk.current != desk.examples[0] else {}
    values = {} if desk.current == NO_DATA else values
    shown = named | {key: value for key, value in values.items() if not own or key in SHAREABLE}
    return urlencode({key: written(value) for key, value in shown.items()}, doseq=True)


def _values(link: Mapping[str, list[str]]) -> dict[str, Any]:
    return {key: given if given[1:] else given[0] for key, given in link.items()}


def follow(desk: Desk, link: SettingValues, going_back: bool = False) -> None:
    """Back never takes the visitor's own data off the screen."""
    values = dict(link)
    data = str(values.pop("data", ""))
    if is_own(data) and not is_own(desk.current):
        desk.lost = not desk.own
        for latest in desk.own[-1:]:
            desk.open(latest)
    elif not is_own(data) and not (going_back and is_own(desk.current)):
        # Settings that name no data are of the first example.
        first = next(filter(None, desk.examples)) if values else desk.examples[0]
        desk.open(data if data and data in desk.examples else first)
        desk.works[desk.current] = desk.work.only(values)
        return
    shared = SHAREABLE if is_own(data) else NAVIGATION
    desk.works[desk.current] = desk.work.looking_like(values, shared)


def arrive(page: str | None) -> bool:
    """Reads a new session's link. False while it is of data that the tab has yet to claim."""
    if "awaiting claim" not in st.session_state:
        link = _values({key: st.query_params.get_all(key) for key in st.query_params})
        st.session_state["awaiting claim"] = bool(page) and link.get("data") == OWN
        if page:
            follow(current_visit().desks[page], link)
    return not st.session_state["awaiting claim"]


def hear(report: Mapping[str, Any]) -> None:
    """From the tab: the token of its earlier work, or a step through its history."""
    if report["number"] <= st.session_state.get("reports heard", 0):
        return
    st.session_state["reports heard"], st.session_state["awaiting claim"] = report["number"], False
    link = _values(parse_qs(str(report["link"]).removeprefix("?"), keep_blank_values=True))
    page, going_back = str(report["page"]), report["kind"] == "step"
    found = going_back or claim(report.get("token"))
    if page in PAGES and (going_back or not found or (link and report.get("opened"))):
        visit = current_visit()
        visit.waiting.append(lambda: follow(visit.desks[page], link, going_back))


def keep_in_touch(visit: Visit, page: str | None) -> None:
    """Each new link is a step in the browser's history, so a drag makes only one."""
    awaiting = st.session_state["awaiting claim"]
    link = None if not page or awaiting or visit.dragging else link_of(visit.desks[page])
    st.session_state["runs"] = st.session_state.get("runs", 0) + 1
    told = {"page": page or "", "link": link, "awaiting": awaiting}
    counts = {"heard": st.session_state.get("reports heard", 0), "run": st.session_state["runs"]}
    elements.tab(told | counts, hear)
