"""Puts sentences, exhibits and choices of view on the page."""

from collections.abc import Callable, Iterable, Mapping

import streamlit as st

from .. import elements
from ..charts.base import Spec
from ..page import Page, explained
from ..study import Exhibit
from ..text import markdown, plain

MOST_ROWS_SHOWN = 1000
Views = Mapping[str, Callable[[], None]]


def say(sentence: str) -> None:
    st.markdown(markdown(sentence))


def notes(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        st.caption(markdown(sentence))


def draw(figure: Spec, description: str) -> None:
    # Numbered by their order, so that each keeps its node from one run to the next.
    st.session_state["charts drawn"] += 1
    elements.chart(figure, plain(description), f"chart-{st.session_state['charts drawn']}")


def show(exhibit: Exhibit) -> None:
    st.session_state["exhibits"].append(exhibit)  # for the report
    say(exhibit.sentence)
    if exhibit.figure:
        draw(exhibit.figure, exhibit.sentence)
    if exhibit.table is not None:
        st.dataframe(exhibit.table[:MOST_ROWS_SHOWN], hide_index=True, placeholder="")
    notes(exhibit.notes)


def side_by_side(*exhibits: Exhibit) -> None:
    for column, exhibit in zip(st.columns(len(exhibits), gap="medium"), exhibits, strict=True):
        with column:
            show(exhibit)


def one_of(page: Page, key: str, views: Views) -> None:
    """Only the chosen view is computed."""
    chosen = page.settings.choice("View", key, list(views)) if len(views) > 1 else next(iter(views))
    # That a check does not apply is no error of the user's.
    with explained(gently=key == "check"):
        views[chosen]()
