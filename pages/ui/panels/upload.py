"""The choice of data: an example, a file, or values typed in."""

import io
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core import InputError
from core.exports.saved import Saved, is_saved, open_analysis

from ..page import PAGES, Page, page_named
from ..settings import OWN_DATA
from ..source import Source, example_source
from ..text import markdown
from .data import data_panel

# The web server would otherwise write any upload over 1 MB to a temporary file.
MultiPartParser.spool_max_size = sys.maxsize
PASTE_HELP = "Paste cells from a spreadsheet, or type values such as 3, 5, 8."


def choose_source(page: Page, examples: Mapping[str, str], made: Source | None = None) -> Source:
    """`made` stands in for the example of its name."""
    settings = page.settings
    _upload_controls(page)
    options = {**examples, **({OWN_DATA: page.own.name[:40]} if page.own else {})}
    if settings.on_own_data and not page.own:
        page.alerts.info(
            "This view was of someone's own data. A link never holds data, and reloading the page "
            "clears them. Upload the file or its saved analysis; until then, here is an example."
        )
    with page.toolbar, settings.drawn_if(len(options) > 1):
        chosen = settings.choice(
            "Data", "data", options, kind="menu" if len(options) > 4 else "buttons"
        )
    if page.own and chosen == OWN_DATA:
        source = page.own
    else:
        source = made if made and made.name == chosen else example_source(chosen)
    page.rescue["data"] = lambda: data_panel(page, source)
    if source.own and (questions := getattr(source.result, "questions", ())):
        page.alerts.warning(markdown(f"{questions[0].text} Settle this in the Data tab."))
    return source


def uploader(page: Page, label: str, receive: Callable[[str, bytes], None], **look: Any) -> None:
    """It empties itself after each file, by taking a new key."""
    key = f"{page.name}/{label}/{page.uploads}"

    def uploaded() -> None:
        # If a click cuts this run short, the next one is told of the same file, as deleted.
        if isinstance(file := st.session_state[key], UploadedFile):
            page.settings.defer(receive, file.name, file.getvalue())
            page.uploads += 1
            # Streamlit would keep every file that a visitor sends until the visitor leaves.
            context: Any = get_script_run_ctx()
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=key, on_change=uploaded, **look)


def _upload_controls(page: Page) -> None:
    with page.actions:
        label = "Upload your own file, or a saved analysis"
        uploader(page, label, partial(_uploaded, page), label_visibility="collapsed", width=90)
        paste = st.popover("Type or paste", key=f"{page.name}/paste", on_change="rerun")
    if paste.open:
        with paste, st.form(f"{page.name}/paste form", border=False, width=420):
            typed = page.own.content if page.own and page.own.kind == "text" else ""
            st.text_area(PASTE_HELP, typed, height=200, key=f"{page.name}/text")
            st.form_submit_button("Use these values", on_click=_pasted, args=(page,))
    if (reopened := st.session_state.pop("reopened", page.name)) != page.name:
        st.switch_page(f"pages/{reopened}.py")
    if rejected := page.rejected:
        with page.alerts:
            st.error(markdown(f"'{rejected.name}' was not used. {rejected.result}"))
            with st.container(horizontal=True):
                if rejected.content is not None:
                    st.button("Choose how to read it", on_click=_use, args=(page, rejected))
                st.button("Dismiss", on_click=setattr, args=(page, "rejected", None))


def _pasted(page: Page) -> None:
    st.session_state[f"{page.name}/paste"] = False
    typed = Source("text", "Typed values", st.session_state[f"{page.name}/text"])
    page.settings.defer(lambda: _receive(page, typed.read({})))


def _uploaded(page: Page, name: str, content: bytes) -> None:
    if not is_saved(content):
        _receive(page, Source("file", name, content).read({}))
        return
    try:
        _reopen(open_analysis(io.BytesIO(content)))
    except InputError as error:
        page.rejected = Source("file", name, result=error.with_traceback(None))
    else:
        page.rejected = None


def _reopen(saved: Saved) -> None:
    page = page_named(saved.view.page if saved.view.page in PAGES else "your_data")
    page.settings.replace(saved.view.settings)
    origin = saved.origin
    source = Source(origin.kind, origin.name, None, origin.overrides, saved.table)
    if source.own:
        _use(page, source)
    rows = saved.new_rows
    page.new_rows = (
        Source("file", "The saved rows", result=rows["file"]) if "file" in rows else None
    )
    page.typed_rows = rows["typed"].frame if "typed" in rows else None
    page.uploads += 1  # starts the editor of typed rows afresh
    st.session_state["reopened"] = page.name


def _receive(page: Page, source: Source) -> None:
    """What cannot be read replaces nothing."""
    if isinstance(source.result, InputError):
        page.rejected = source
    else:
        if page.settings.on_own_data:
            page.settings.reset("data.")  # a window on the last file must not hide rows of this one
        _use(page, source)


def _use(page: Page, source: Source) -> None:
    page.own, page.rejected = source, None
    page.settings.set({"data": OWN_DATA})
