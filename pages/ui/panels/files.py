"""Download buttons. Each file is built only on its click."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core import InputError
from core.exports import check_fits_excel, to_csv, to_excel

from .. import elements
from ..state.visit import current_visit


def offer(
    label: str, name: str, build: Callable[[], bytes | str], why_not: str = "", key: str = ""
) -> None:
    current_visit().downloads[elements.download(label, name, why_not, f"{key}/{label}")] = build


def offer_table(
    name: str,
    build: Callable[[], pd.DataFrame],
    shape: tuple[int, int],
    blank: str = "",
    key: str = "",
) -> None:
    why_not, stem, label = "", name.replace(" ", "_"), name.capitalize()
    try:
        check_fits_excel(*shape)
    except InputError as error:
        why_not = str(error)
    with st.container(horizontal=True, gap="xsmall"):
        offer(f"{label} as CSV", f"{stem}.csv", lambda: to_csv(build(), blank), key=key)
        offer(f"{label} as Excel", f"{stem}.xlsx", lambda: to_excel(build()), why_not, key)
