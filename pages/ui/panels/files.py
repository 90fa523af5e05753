"""Download buttons. Each file is built only on its click."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from core import InputError
from core.exports.spreadsheets import check_fits_excel, to_csv, to_excel

EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def offer(
    label: str,
    name: str,
    build: Callable[[], bytes | str],
    mime: str,
    why_not: str = "",
    key: str = "",
) -> None:
    st.download_button(
        label,
        build,
        name,
        mime,
        f"{key}/{label}",
        help=why_not or None,
        disabled=bool(why_not),
        on_click="ignore",
    )


def offer_table(
    name: str,
    build: Callable[[], pd.DataFrame],
    shape: tuple[int, int],
    blank: str = "",
    key: str = "",
) -> None:
    why_not, stem = "", name.replace(" ", "_")
    try:
        check_fits_excel(*shape)
    except InputError as error:
        why_not = str(error)
    with st.container(horizontal=True, gap="xsmall"):
        offer(
            f"{name.capitalize()} as CSV",
            f"{stem}.csv",
            lambda: to_csv(build(), blank),
            "text/csv",
            key=key,
        )
        offer(
            f"{name.capitalize()} as Excel",
            f"{stem}.xlsx",
            lambda: to_excel(build()),
            EXCEL,
            why_not,
            key,
        )
