"""Elements of our own, for what Streamlit's cannot do.

Its chart is rebuilt at each change, which blinks and takes several times as long as redrawing.
Its slider reports only on release, takes no typed value, and waits for a whole rerun. Its uploads
pass through the disk and stay in memory, its downloads hide their errors, and its text box forgets.
"""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from plotly.io.json import to_json_plotly

from ..charts.base import Spec
from ..preview import Offer

PLOTLY = f"plotly-{plotly.__version__}.min.js"
SCRIPTS = {
    "chart": ["server.js", "preview.js", "chart.js"],
    "slider": ["slider.js"],
    "tab": ["tab.js"],
    "upload": ["server.js", "button.js", "upload.js"],
    "paste": ["server.js", "button.js", "paste.js"],
    "download": ["server.js", "button.js", "download.js"],
}


@cache
def _script(name: str) -> str:
    return "\n".join(Path(__file__).with_name(f).read_text(encoding="utf-8") for f in SCRIPTS[name])


def _mount(name: str, key: str, data: Mapping[str, Any], **options: Any) -> Any:
    element = st.components.v2.component(f"unseen_{name}", js=_script(name), isolate_styles=False)
    return element(key=key, data={**data, "token": st.session_state["visit"].token}, **options)


def _digest(name: str) -> str:
    return hashlib.blake2b(name.encode(), digest_size=8).hexdigest()


def chart(figure: Spec, description: str, key: str, sentence: str, offer: Offer | None) -> None:
    """A preview that is on offer also stands in for the container whose key is `sentence`."""
    data: dict[str, Any] = {"figure": to_json_plotly(figure), "description": description}
    data |= {"sentence": sentence, "offer": offer}
    _mount("chart", key, data | {"plotly": PLOTLY, "height": figure["layout"]["height"]})


def slider(
    name: str, data: Mapping[str, Any], moved: Callable[[Any, bool], None], width: int | None
) -> int:
    """`moved` gets each new value, and whether it is still being dragged. Returns their count."""
    key = f"slider-{_digest(name)}"

    def latest() -> Mapping[str, Any]:
        return (st.session_state.get(key) or {}).get("move") or {}

    def changed() -> None:
        if move := latest():
            moved(move.get("value"), bool(move.get("dragging")))

    answered = latest().get("number", 0)
    data = {**data, "answered": answered}
    _mount("slider", key, data, on_move_change=changed, width=width or "stretch")
    return answered


def tab(data: Mapping[str, Any], hear: Callable[[Mapping[str, Any]], None]) -> None:
    def reported() -> None:
        if report := (st.session_state.get("browser-tab") or {}).get("report"):
            hear(report)

    _mount("tab", "browser-tab", data, on_report_change=reported)


def most_upload_bytes() -> int:
    return st.get_option("server.maxUploadSize") * 2**20


def upload(label: str, hint: str, page: str, slot: str, large: bool = False) -> None:
    data = {"label": label, "hint": hint, "page": page, "slot": slot, "most": most_upload_bytes()}
    width = "stretch" if large else "content"
    _mount("upload", f"upload-{slot}", data, on_sent_change=lambda: None, width=width)


def paste(label: str, text: str, page: str, used: Callable[[], None]) -> None:
    data = {"label": label, "text": text, "page": page}
    _mount("paste", "paste-box", data, on_sent_change=used, width=420)


def download(label: str, name: str, why_not: str, key: str) -> str:
    """Returns the word by which the browser will ask for the file."""
    file = _digest(key)
    data = {"label": label, "name": name, "whyNot": why_not, "file": file}
    _mount("download", f"download-{file}", data, width="content")
    return file
