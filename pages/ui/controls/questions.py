"""A doubt that would change the answer takes its place, with the likeliest choice first."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import pandas as pd
import streamlit as st

from core import InputError
from core.tables import Question

from ..panels.show import say
from ..state.settings import Settings
from ..state.work import SettingValues
from ..text import bold, markdown
from .reading import Rereader, correction_form


class Undecided(InputError):
    """A question about the model. Each choice has the settings that it makes."""

    def __init__(self, question: str, choices: Mapping[str, SettingValues]) -> None:
        super().__init__(question)
        self.choices = choices


@contextmanager
def _card(key: str, text: str, choices: Mapping[str, Callable[[], None]]) -> Iterator[None]:
    with st.container(border=True, key=f"question-{key}"):
        say(f"{bold('One question first.')} {text}")
        with st.container(horizontal=True):
            for place, (label, choose) in enumerate(choices.items()):
                look: dict = {"type": "secondary" if place else "primary", "wrap": True}
                st.button(markdown(label), f"{key}/{text}/{label}", on_click=choose, **look)
        yield


def ask(settings: Settings, doubt: Undecided) -> None:
    choices = {label: partial(settings.set, values) for label, values in doubt.choices.items()}
    with _card(settings.widget("model"), str(doubt), choices):
        pass


def ask_about_reading(rereader: Rereader, question: Question) -> None:
    """A question that the run has asked already is not asked twice."""
    if (rereader.key, question.text) in (asked := st.session_state["questions asked"]):
        return
    asked.append((rereader.key, question.text))
    key, table = f"{rereader.key}/{len(asked)}", rereader.table
    choices = {c.label: partial(rereader.reread, c.overrides) for c in question.choices}
    with _card(key, question.text, choices):
        if question.about_strays and table and (name := question.columns[0]) in table.strays:
            row = int(pd.notna(table.strays[name]).argmax())
            correction_form(rereader, f"{key}/{row}/{name}", (row, name))
