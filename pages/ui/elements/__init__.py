"""Elements of our own, for what Streamlit's cannot do.

Its chart is rebuilt at each change, which blinks and takes several times as long as redrawing.
Its slider reports only on release, takes no typed value, and waits for a whole rerun.
"""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from plotly.io.json import to_json_plotly
from streamlit.components.v1 import declare_component

from ..charts.base import Spec
from ..preview import Offer

PLOTLY_FOLDER = Path(plotly.__file__).with_name("package_data")
SCRIPTS = {"chart": ["preview.js", "chart.js"], "slider": ["slider.js"], "history": ["history.js"]}


@cache
def _script(name: str) -> str:
    return "\n".join(Path(__file__).with_name(f).read_text(encoding="utf-8") for f in SCRIPTS[name])


def _mount(name: str, key: str, data: Mapping[str, Any], **options: Any) -> Any:
    element = st.components.v2.component(f"unseen_{name}", js=_script(name), isolate_styles=False)
    return element(key=key, data=data, **options)


@st.cache_resource(show_spinner=False)
def _plotly_address() -> str:
    """Has this server serve the copy of plotly.js that came with the Python package."""
    return f"component/{declare_component('plotly', PLOTLY_FOLDER).name}/plotly.min.js"


def chart(figure: Spec, description: str, key: str, sentence: str, offer: Offer | None) -> None:
    """A preview that is on offer also stands in for the container whose key is `sentence`."""
    data: dict[str, Any] = {"figure": to_json_plotly(figure), "description": description}
    data |= {"sentence": sentence, "offer": offer}
    _mount("chart", key, data | {"plotly": _plotly_address(), "height": figure["layout"]["height"]})


def slider(
    name: str, data: Mapping[str, Any], moved: Callable[[Any, bool], None], width: int | None
) -> int:
    """`moved` gets each new value, and whether it is still being dragged. Returns their count."""
    key = f"slider-{hashlib.blake2b(name.encode(), digest_size=8).hexdigest()}"

    def latest() -> Mapping[str, Any]:
        return (st.session_state.get(key) or {}).get("move") or {}

    def changed() -> None:
        if move := latest():
            moved(move.get("value"), bool(move.get("dragging")))

    answered = latest().get("number", 0)
    data = {**data, "answered": answered}
    _mount("slider", key, data, on_move_change=changed, width=width or "stretch")
    return answered


def went_back() -> bool:
    """Or forward. Streamlit reruns for that too, but does not say why."""
    return bool(_mount("history", "history", {}, on_step_change=lambda: None).step)
