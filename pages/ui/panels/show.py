"""Puts sentences, exhibits and choices of view on the page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from itertools import zip_longest

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .. import elements
from ..fit import Exhibit
from ..page import Page
from ..preview import Offer
from ..stories import worded
from ..text import markdown, plain

MOST_ROWS_SHOWN, MOST_NOTES_IN_VIEW = 1000, 3
Exhibits = Sequence[Exhibit]
# A view shows itself, or returns its exhibits to be shown. Those can be previewed, so such a view
# must draw nothing itself but the controls of `page.settings`.
View = Callable[[], Exhibits | None]
Views = Mapping[str, View]
data_in_view = ContextVar("data in view", default="")  # an example has proper names for its columns


def say(sentence: str, place: DeltaGenerator | None = None) -> None:
    (place or st).markdown(markdown(worded(data_in_view.get(), sentence)))


def notes(sentences: Iterable[str], place: DeltaGenerator | None = None) -> None:
    for sentence in sentences:
        (place or st).caption(markdown(worded(data_in_view.get(), sentence)))


def folded(sentences: Sequence[str], called: str) -> None:
    """Notes that are too many to leave in view are a click away."""
    many = len(sentences) > MOST_NOTES_IN_VIEW
    notes(sentences, st.expander(f"{len(sentences)} {called}") if many else None)


def draw(exhibit: Exhibit, sentence: str, offer: Offer | None) -> None:
    # Numbered by their order, so that each keeps its node from one run to the next.
    exhibit = exhibit.worded(data_in_view.get())
    assert exhibit.figure
    st.session_state["charts drawn"] += 1
    key = f"chart-{st.session_state['charts drawn']}"
    elements.chart(exhibit.figure, plain(exhibit.sentence), key, sentence, offer)


def show(exhibit: Exhibit, offer: Offer | None = None) -> None:
    st.session_state["exhibits"].append(exhibit)  # for the report
    sentence = f"sentence-{len(st.session_state['exhibits'])}"
    with st.container(key=sentence):
        say(exhibit.sentence)
    if exhibit.figure:
        draw(exhibit, sentence, offer)
    if exhibit.table is not None:
        st.dataframe(exhibit.readable(MOST_ROWS_SHOWN), hide_index=True, placeholder="")
    notes(exhibit.notes)


def side_by_side(*exhibits: Exhibit, offers: Sequence[Offer] = ()) -> None:
    columns = st.columns(len(exhibits), gap="medium") if exhibits[1:] else [st.container()]
    for column, exhibit, offer in zip_longest(columns, exhibits, offers):
        with column:
            show(exhibit, offer)


def one_of(page: Page, key: str, views: Views) -> Exhibits | None:
    """Only the chosen view is computed."""
    chosen = page.settings.choice("View", key, list(views)) if len(views) > 1 else next(iter(views))
    return views[chosen]()
