"""What stands in the place of work that is slow, cannot be done, or waits for an answer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.progress import reporting
from core.tables import OpenQuestion

from ..controls.questions import Undecided, ask, ask_about_reading
from ..controls.reading import own_reading
from ..page import Page
from ..text import markdown


@contextmanager
def explained(
    page: Page, place: DeltaGenerator | None = None, gently: bool = False
) -> Iterator[None]:
    progress = _Progress()
    try:
        with reporting(progress.tick):
            yield
    except OpenQuestion as doubt:
        with place or st.container():
            ask_about_reading(own_reading(page), doubt.question)
    except Undecided as doubt:
        with place or st.container():
            ask(page.settings, doubt)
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
