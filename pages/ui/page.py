"""A page in one run: its data set, its settings, and the places where things are drawn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Self, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .catalogue import LESSONS, PAGES, YOUR_DATA
from .state.desk import Desk
from .state.memory import Memory
from .state.settings import Settings
from .state.source import Source, example_source
from .state.visit import Visit
from .state.work import Work
from .text import markdown

ASSETS = Path(__file__).parents[2] / "assets"
STYLE = f"<style>{(ASSETS / 'style.css').read_text(encoding='utf-8')}</style>"
LOGO = (ASSETS / "logo.svg").read_text(encoding="utf-8")


class Nowhere:
    """Stands in for a place on the screen, and draws nothing."""

    open = False

    def __getattr__(self, _: str) -> Callable[..., Self]:
        return lambda *_, **__: self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass


class Places:
    """Until they are laid out, whatever is drawn in them goes nowhere."""

    title = toolbar = actions = pickers = alerts = cast(DeltaGenerator, Nowhere())
    headline = record = chart = notices = controls = case = notes = body = story = title

    def lay_out(self) -> None:
        self.title = st.container()
        with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
            self.toolbar = st.container(horizontal=True, vertical_alignment="center")
            self.actions = st.container(horizontal=True, width="content", gap="xsmall")
        self.pickers = st.container(horizontal=True, vertical_alignment="bottom")
        self.alerts, self.headline = st.container(), st.container(key="headline")
        self.body = st.container()
        self.record = st.container(key="record")
        with st.container(key="stage"):
            left, right = st.columns([2.15, 1], gap="medium")
            self.chart, self.controls = (
                left.container(key="answer"),
                right.container(key="controls"),
            )
            self.case = st.container(horizontal=True)
        self.notices, self.story = st.container(), st.container()
        self.notes = st.container(key="notes")


@dataclass
class Page(Places):
    name: str
    visit: Visit
    data: str  # an example's name, or the key of the visitor's own data set
    settings: Settings
    memory: Memory
    titled: bool = False

    @property
    def desk(self) -> Desk:
        return self.visit.desks[self.name]

    @property
    def work(self) -> Work:
        return self.settings.work

    @property
    def source(self) -> Source:
        return self.work.source or example_source(self.data)

    def ask(self, question: str) -> None:
        self.titled = True
        self.title.title(markdown(question), anchor=False)

    def supposing(self, edit: Callable[[Work], Work], memory: Memory | None = None) -> "Page":
        """The page with other work, which draws nothing."""
        return replace(self, settings=self.settings.supposing(edit), memory=memory or self.memory)


def navigation(name: str | None) -> None:
    st.set_page_config(f"{PAGES[name]} · Unseen" if name else "Unseen", LOGO, "wide")
    st.html(STYLE)
    with st.container(
        horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center", key="navigation"
    ):
        st.page_link("app.py", label="**Unseen**")
        st.page_link(f"pages/{YOUR_DATA}.py", label=PAGES[YOUR_DATA])
        here = f": {PAGES[name]}" if name in LESSONS else ""
        with st.popover(f"Examples{here}", type="tertiary", key=f"examples from {name}"):
            for number, address in enumerate(LESSONS, 1):
                st.page_link(f"pages/{address}.py", label=f"{number}\\. {PAGES[address]}")
        if following := dict(pairwise(LESSONS)).get(name or ""):
            st.page_link(f"pages/{following}.py", label=f"Next: {PAGES[following]}")
