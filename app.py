"""The home page, and the server that holds every page."""

import streamlit as st
from starlette.middleware import Middleware

from pages.ui.catalogue import PAGES
from pages.ui.run import frame
from pages.ui.server.guard import Guard
from pages.ui.server.lifespan import lifespan
from pages.ui.server.routes import routes

LESSONS = {
    "hurricanes": "How many storms will next season bring? Counts, and the chance of a bad year.",
    "food_expenditure": "What will the next household spend? Watch the interval as data arrive.",
    "highway_accidents": "How dangerous is a road not yet built? Regression, and honest intervals.",
    "harry_potter": "How long will book 7 be? A line through six points, and a hidden year.",
    "opinion_poll": "Will the next hundred say yes? A sample's majority against the country's.",
    "beetles": "Is an empty island really empty? Extra zeros, with presence as missing data.",
    "clinical_trial": "How long will remission last? Times that were cut short still count.",
    "sleep_study": "How slow will this person be tomorrow? Groups, and what each learns from all.",
    "grizzly_bears": "Will a growing population still fall to 20? A forecast of a whole path.",
}


def home() -> None:
    st.title("What will the next value be, and what was the missing one?", anchor=False)
    st.markdown(
        "A forecast, a blank cell and a time known only as *more than 35 weeks* are the same "
        "thing: a value that you have not seen. Unseen gives each its probability distribution, by "
        "Bayesian prediction, with no code to write. Its intervals allow for what the data leave "
        "unknown, which the usual *plug-in* shortcut of trusting one best estimate does not.",
        width=900,
    )
    with st.container(border=True, key="start"):
        st.page_link(
            "pages/your_data.py", label="**Start with your own data**", icon=":material/upload:"
        )
        st.markdown(
            "Upload a spreadsheet, holes and all. Pick what to predict, and take away predictions, "
            "a filled table and a report. The file goes only to the computer that runs Unseen."
        )
    st.subheader("Or learn from an example", anchor=False)
    with st.container(horizontal=True, key="lessons"):
        for address, lesson in LESSONS.items():
            with st.container(border=True, width=305, height="stretch"):
                st.page_link(
                    f"pages/{address}.py",
                    label=f"**{PAGES[address]}**",
                    icon=":material/arrow_forward:",
                    icon_position="right",
                )
                st.markdown(lesson)


# `streamlit run` imports this file once for its server, and then runs it for each visit.
if __name__ == "__main__":
    with frame(None):
        home()
else:
    app = st.App(__file__, routes=routes(), middleware=[Middleware(Guard)], lifespan=lifespan)
