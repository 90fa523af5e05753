"""The frame around every page: navigation, layout, memory, progress and errors."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.analysis import Analysis
from core.progress import reporting

from . import elements
from .memory import Memory
from .preview import Preview, new_token
from .settings import Settings
from .source import Source
from .text import markdown

ASSETS = Path(__file__).parents[2] / "assets"
STYLE = f"<style>{(ASSETS / 'style.css').read_text(encoding='utf-8')}</style>"
LOGO = (ASSETS / "logo.svg").read_text(encoding="utf-8")
# Seconds. A click made before the browser has a new link arrives with the old one.
LINK_IN_TRANSIT = 5
PAGES = {
    "hurricanes": "Hurricanes",
    "food_expenditure": "Food expenditure",
    "highway_accidents": "Highway accidents",
    "harry_potter": "Harry Potter",
    "opinion_poll": "Opinion poll",
    "beetles": "Beetles",
    "clinical_trial": "Clinical trial",
    "your_data": "Your data",
}


@dataclass
class Page:
    """One visitor's state of one page. Nothing in it is shared between visitors."""

    name: str
    settings: Settings
    memory: Memory = field(default_factory=Memory)
    own: Source | None = None
    rejected: Source | None = None  # an upload that could not be read, and so replaced nothing
    uploads: int = 0
    token: str = field(default_factory=new_token)
    preview: Preview | None = None
    last_good: dict[str, Any] = field(default_factory=dict)
    link: dict[str, list[str]] = field(default_factory=dict)  # as the address bar last had it
    link_written: float = -math.inf
    # Models kept for comparison, each with the settings that made it.
    pinned: dict[str, tuple[Analysis, dict[str, Any]]] = field(default_factory=dict)
    new_rows: Source | None = None
    typed_rows: pd.DataFrame | None = None
    # What an error would leave undrawn: the last controls, and the way to mend the data.
    rescue: dict[str, Callable[[], object]] = field(default_factory=dict)
    title: DeltaGenerator = field(init=False)
    toolbar: DeltaGenerator = field(init=False)
    actions: DeltaGenerator = field(init=False)
    pickers: DeltaGenerator = field(init=False)
    alerts: DeltaGenerator = field(init=False)
    headline: DeltaGenerator = field(init=False)
    chart: DeltaGenerator = field(init=False)
    notices: DeltaGenerator = field(init=False)
    controls: DeltaGenerator = field(init=False)
    case: DeltaGenerator = field(init=False)
    notes: DeltaGenerator = field(init=False)

    def ask(self, question: str) -> None:
        self.rescue.pop("title", None)
        if self.settings.drawing:
            self.title.title(markdown(question), anchor=False)

    def supposing(self, values: Mapping[str, Any]) -> "Page":
        """A copy with other settings, which draws nothing and shares only the memory."""
        other = copy(self)
        other.settings, other.rescue, other.preview = self.settings.supposing(values), {}, None
        return other


def page_named(name: str) -> Page:
    return st.session_state.setdefault(f"page/{name}", Page(name, Settings(name)))


def frame(name: str | None) -> None:
    st.set_page_config(f"{PAGES[name]} · Unseen" if name else "Unseen", LOGO, "wide")
    st.html(STYLE)
    with st.container(horizontal=True, wrap=False, gap="xxsmall", key="navigation"):
        st.page_link("app.py", label="**Unseen**")
        for address, title in PAGES.items():
            st.page_link(f"pages/{address}.py", label=title)
    if (last := st.session_state.get("open page")) != name:
        st.session_state["open page"] = name
        if last:
            page_named(last).memory, page_named(last).preview = Memory(), None
        if name:
            page_named(name).link, page_named(name).link_written = {}, -math.inf


@contextmanager
def open_page(name: str, question: str) -> Iterator[Page]:
    """`question` is the title if an error comes before the page can ask its own."""
    frame(name)
    page = page_named(name)
    _follow_link(page)
    page.settings.start_run()
    st.session_state["charts drawn"], st.session_state["exhibits"] = 0, []
    page.title = st.container()
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        page.toolbar = st.container(horizontal=True, vertical_alignment="center")
        page.actions = st.container(horizontal=True, width="content", gap="xsmall")
    page.pickers = st.container(horizontal=True, vertical_alignment="bottom")
    page.alerts, page.headline = st.container(), st.container(key="headline")
    left, right = st.columns([2.15, 1], gap="medium")
    page.chart, page.notices = left.container(), left.container()
    page.controls = right.container(key="controls")
    page.case, page.notes = st.container(horizontal=True), st.container(key="notes")
    finished = False
    page.rescue["title"] = lambda: page.ask(question)
    with explained(page.alerts):
        yield page
        finished = True
    if finished:
        page.last_good = dict(page.settings.values)
    else:
        _recover(page)
    _write_link(page)
    page.memory.trim()


def _recover(page: Page) -> None:
    """After an error, leave the visitor a way on."""
    if page.last_good != page.settings.values:
        page.alerts.button(
            "Go back to the last settings that worked",
            on_click=page.settings.defer,
            args=(page.settings.replace, page.last_good),
        )
    for draw in list(page.rescue.values()):
        with explained():
            draw()


def _address_bar() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _follow_link(page: Page) -> None:
    """When the visitor has opened a link or gone back, and not just touched a control."""
    went_back = elements.went_back()
    if not went_back and time.monotonic() < page.link_written + LINK_IN_TRANSIT:
        return
    found, settings = _address_bar(), page.settings
    own = page.own and settings.on_own_data
    if found != page.link and not own and (went_back or not settings.touched):
        settings.replace({key: given if given[1:] else given[0] for key, given in found.items()})
    page.link = found


def _write_link(page: Page) -> None:
    link = page.settings.link()
    # Each change is a step in the browser's history, so a drag makes only one.
    if link != page.link and not page.settings.dragging:
        st.query_params.from_dict(link)
        page.link, page.link_written = link, time.monotonic()


@contextmanager
def explained(place: DeltaGenerator | None = None, gently: bool = False) -> Iterator[None]:
    """Shows the progress of long work, and a message in place of work that cannot be done."""
    progress = _Progress()
    try:
        with reporting(progress.tick):
            yield
    except InputError as error:
        (st.info if gently else (place or st).error)(markdown(str(error)))
    progress.clear()


class _Progress:
    """Each tick is also where Streamlit stops the work if a setting has changed."""

    def __init__(self) -> None:
        self.next = time.monotonic() + 0.5
        self.bar: DeltaGenerator | None = None

    def tick(self, task: str, fraction: float) -> None:
        if time.monotonic() > self.next:
            self.next = time.monotonic() + 0.2
            self.bar = self.bar or st.bottom.empty()
            self.bar.progress(min(max(float(fraction), 0.0), 1.0), f"{task}…")

    def clear(self) -> None:
        if self.bar:
            self.bar.empty()
