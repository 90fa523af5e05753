"""The home page. Its pictures are the examples' real answers, drawn by benchmarks/pictures.py."""

import json
from functools import cache

import streamlit as st

from .catalogue import LESSONS, PAGES, YOUR_DATA
from .page import ASSETS
from .text import as_html

PICTURES = ASSETS / "pictures"


def home() -> None:
    words, chart = st.columns([1, 1.35], gap="large", vertical_alignment="center")
    with words:
        st.title("What will the next value be, and what was the missing one?", anchor=False)
        st.markdown(
            "Give Unseen a spreadsheet, holes and all. It predicts a column, forecasts a series or "
            "fills the blanks, and says how sure it is. The answers are Bayesian, and there is no "
            "code to write."
        )
        with st.container(key="start"):
            st.page_link(f"pages/{YOUR_DATA}.py", label="**Start with your own data**")
        st.caption("Your file goes only to the computer that runs Unseen.")
    with chart:
        st.html(_picture(YOUR_DATA))
        st.caption(f"Airline passengers, in thousands. {headlines()[YOUR_DATA]}")
    st.subheader("Or learn from nine examples", anchor=False)
    with st.container(key="lessons"):
        for number, (address, lesson) in enumerate(LESSONS.items(), 1):
            with st.container(border=True, key=f"card-{address}"):
                st.page_link(f"pages/{address}.py", label=f"**{number}\\. {PAGES[address]}**")
                st.html(_picture(address))
                st.caption(lesson)


@cache
def headlines() -> dict[str, str]:
    """What each page said when its picture was drawn."""
    return json.loads((PICTURES / "headlines.json").read_text(encoding="utf-8"))


def _picture(address: str) -> str:
    """The browser fetches it after the words, which do not wait for it."""
    said = as_html(headlines()[address])
    return f'<img class="unseen-picture" src="pictures/{address}.svg" alt="{said}">'
