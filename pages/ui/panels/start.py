"""Where Your data opens: a place to drop a file, and examples to try."""

import streamlit as st

from .. import elements
from ..catalogue import EXAMPLES, YOUR_DATA
from ..controls.data_choice import offer_way_back, paste_box, tell_of_trouble
from ..page import Page
from ..state.desk import Desk
from ..state.work import JOB
from .jobs import FILL, PREDICT

# Each heading's job, and its examples.
TO_TRY = {
    "Predict a column": (PREDICT, ["air_quality", "growth", "housing", "leukaemia", "sleep_study"]),
    "Forecast": (PREDICT, ["air_passengers", "hurricanes"]),
    "Fill the blanks": (FILL, ["nhanes", "air_quality"]),
}
FORMATS = "CSV, Excel, OpenDocument, SPSS, Stata, Parquet, or an analysis that you saved"


def start(page: Page) -> None:
    page.ask("Start with a spreadsheet, holes and all")
    tell_of_trouble(page)
    with page.body:
        with st.container(key="drop"):
            label = "Drop a file here, or click to choose one"
            elements.upload(label, FORMATS, page.name, "data", large=True)
        with st.container(horizontal=True, vertical_alignment="center"):
            paste_box(page)
            offer_way_back(page)
            st.caption("Your file goes only to the computer that runs Unseen.")
        st.subheader("Or try an example", anchor=False)
        for column, (heading, (job, names)) in zip(st.columns(3), TO_TRY.items(), strict=True):
            with column.container(border=True, height="stretch", key=f"try-{names[0]}"):
                st.markdown(f"**{heading}**")
                for name in names:
                    label = EXAMPLES[YOUR_DATA][name].removeprefix("Example: ")
                    tried = {"on_click": _try, "args": (page.desk, name, job)}
                    st.button(label, f"try/{job}/{name}", type="tertiary", **tried)  # type: ignore[arg-type]


def _try(desk: Desk, name: str, job: str) -> None:
    desk.open(name)
    desk.change(name, lambda work: work.setting({JOB: job}))
