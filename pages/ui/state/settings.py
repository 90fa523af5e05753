"""The controls of one run. They show a work's settings and propose changes, and hold nothing."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeVar

import streamlit as st

from .. import elements
from ..scales import log_steps, step_for, tidy
from ..stories import worded
from ..text import markdown, plain
from .visit import Visit
from .work import SettingValues, Work

Option = TypeVar("Option", bound=Hashable)
Pair = tuple[float, float]
UNLIMITED: Pair = (-1e30, 1e30)


@dataclass
class Settings:
    """Streamlit keeps every callback for good, so this holds no table itself."""

    visit: Visit
    page: str
    data: str  # the data set that they belong to, so that a late change reaches no other
    supposed: Work | None = None
    firsts: dict[str, Any] = field(default_factory=dict)  # where pickers start, if not at their own
    used: dict[str, Any] = field(default_factory=dict)  # in this run, defaults included
    sliders: dict[str, int] = field(default_factory=dict)  # drawn so far, with their moves
    drawing: bool = True

    @property
    def work(self) -> Work:
        return self.supposed or self.visit.desks[self.page].works.get(self.data, Work())

    @property
    def values(self) -> SettingValues:
        return self.work.settings

    @contextmanager
    def drawn_if(self, visible: bool | None) -> Iterator[None]:
        """Controls that are out of sight still give their values, and draw nothing."""
        drawing, self.drawing = self.drawing, self.drawing and bool(visible)
        try:
            yield
        finally:
            self.drawing = drawing

    def row(self, **layout: Any) -> AbstractContextManager[object]:
        """For controls side by side."""
        if not self.drawing:
            return nullcontext()
        return st.container(horizontal=True, border=False, **layout)

    def supposing(self, edit: Callable[[Work], Work]) -> "Settings":
        """A copy that draws nothing and changes nothing."""
        return replace(
            self, supposed=edit(self.work), firsts={}, used={}, sliders={}, drawing=False
        )

    def change(self, edit: Callable[[Work], Work]) -> None:
        if self.supposed:
            self.supposed = edit(self.supposed)
        else:
            self.visit.desks[self.page].change(self.data, edit)

    def set(self, values: SettingValues, dragging: bool = False) -> None:
        self.change(lambda work: work.setting(values))
        self.visit.dragging = dragging

    def defer(self, action: Callable[..., None], *arguments: Any) -> None:
        """Leaves a callback's work to the run, if it moves sliders or is slow.

        Streamlit may call it ahead of an earlier move, and a later run does not wait for it.
        """
        self.visit.dragging = False
        self.visit.waiting.append(partial(action, *arguments))

    def button(self, label: str, edit: Callable[[Work], Work], **look: Any) -> None:
        if self.drawing:
            st.button(markdown(label), on_click=self.defer, args=(self.change, edit), **look)

    def widget(self, key: str) -> str:
        return f"{self.page}/{self.data}/{key}"

    def number(self, key: str, default: float, limits: Pair = UNLIMITED) -> float:
        value = _as_number(self.values.get(key), default)
        self.used[key] = value = float(min(max(value, limits[0]), limits[1]))
        return value

    def optional(self, key: str) -> float | None:
        value = _as_number(self.values.get(key), math.nan)
        return None if math.isnan(value) else value

    def option(self, key: str, options: Sequence[Option], default: Option | None = None) -> Option:
        by_text = {str(option): option for option in options}
        fallback = default if default in options else options[0]
        fallback = by_text.get(self.firsts.get(key), fallback)  # type: ignore[arg-type]
        chosen = by_text.get(str(self.values[key]), fallback) if key in self.values else fallback
        self.used[key] = str(chosen)
        return chosen  # type: ignore[return-value]

    def options(
        self, key: str, options: Sequence[Option], default: Sequence[Option]
    ) -> list[Option]:
        default = self.firsts.get(key, default)
        by_text, given = {str(option): option for option in options}, self.values.get(key, default)
        given = given if isinstance(given, list | tuple) else [given]
        chosen = list(dict.fromkeys(by_text[str(v)] for v in given if str(v) in by_text))
        if not chosen and any(given):  # they were of other data
            chosen = [option for option in default if option in options]
        self.used[key] = [str(option) for option in chosen]
        return chosen

    def bind(
        self, key: str, shown: Any, store: Callable[[Any], SettingValues] | None = None
    ) -> dict[str, Any]:
        """The arguments that make a widget show `shown`, and write its changes to `key`.

        `store` gives the settings for a value, where they are more than that. Give the widget
        `shown` as its default too: one whose script loads late starts from that, and sends it back.
        """
        name = self.widget(key)
        if name not in st.session_state or st.session_state[name] != shown:
            st.session_state[name] = shown

        def changed() -> None:
            value = st.session_state[name]
            self.set(store(value) if store else {key: value})

        return {"key": name, "on_change": changed}

    def bind_clearable(
        self, key: str, shown: Any, store: Callable[[Any], SettingValues] | None = None
    ) -> dict[str, Any]:
        """A box with a default cannot be emptied. So each run sends one a value that it has not
        reported itself, in case its script has only just loaded.
        """
        name, bound = self.widget(key), self.bind(key, shown, store)
        if shown != st.session_state.get(f"{name} as reported"):
            st.session_state[name] = shown

        def changed() -> None:
            st.session_state[f"{name} as reported"] = st.session_state[name]
            bound["on_change"]()

        return {**bound, "value": None, "on_change": changed}

    def optional_number(self, label: str, key: str, hint: str, width: int) -> None:
        bound = self.bind_clearable(key, self.optional(key))
        st.number_input(markdown(label), format="%.10g", placeholder=hint, width=width, **bound)

    def slider(
        self,
        label: str,
        key: str,
        default: float,
        low: float,
        high: float,
        step: float | None = None,
        log: bool = False,
        limits: Pair | None = None,
        width: int | None = None,
        steps: Sequence[float] = (),
        whole: bool = False,
    ) -> float:
        """A typed value may lie anywhere within `limits`, and stretches the slider to hold it."""
        limits = limits or (low, high)
        value = self.number(key, default, limits)
        if whole:
            self.used[key] = value = round(value)
        if not self.drawing:
            return value
        scale: dict[str, Any]
        if log:
            scale = {"steps": sorted({*(steps or log_steps(low, high)), default, value})}
        else:
            step = step or step_for(high - low)
            low = math.floor(min(low, value) / step + 1e-9) * step
            high = math.ceil(max(high, value) / step - 1e-9) * step
            low, high = low + step * (low < limits[0]), high - step * (high > limits[1])
            scale = {"low": tidy(low), "high": tidy(high), "step": step}

        def moved(given: Any, dragging: bool) -> None:
            self.set({key: min(max(_as_number(given, value), limits[0]), limits[1])}, dragging)

        data = {
            "key": key,
            "label": worded(self.data, label),
            "value": value,
            "whole": whole,
            **scale,
        }
        self.sliders[key] = elements.slider(self.widget(key), data, moved, width)
        return value

    def count(self, label: str, key: str, default: int, low: int, high: int, **more: Any) -> int:
        """A slider for a number of things."""
        return int(self.slider(label, key, default, low, high, 1, whole=True, **more))

    def typed(self, label: str, key: str, default: float, width: int = 170) -> float:
        value, step = float(self.number(key, default)), step_for(abs(default), 10)
        st.number_input(
            markdown(label),
            value=value,
            step=step,
            format="%.10g",
            width=width,
            **self.bind(key, value),
        )
        return value

    def choice(
        self,
        label: str,
        key: str,
        options: Sequence[Option] | Mapping[Option, str],
        default: Option | None = None,
        kind: Literal["buttons", "list"] = "buttons",
        width: int | None = None,
        store: Callable[[str], SettingValues] | None = None,
    ) -> Option:
        """Only a list shows its label."""
        names = options if isinstance(options, Mapping) else {o: str(o) for o in options}
        chosen = self.option(key, list(names), default)
        if self.drawing:
            by_text = {str(option): worded(self.data, name) for option, name in names.items()}
            bound = self.bind(key, str(chosen), store)
            if kind == "list":
                as_list(worded(self.data, label), by_text, width=width or "stretch", **bound)
            else:
                as_buttons(label, by_text, **bound)
        return chosen

    def several(
        self, label: str, key: str, options: Sequence[str], default: Sequence[str] = (), **more: Any
    ) -> list[str]:
        chosen = self.options(key, options, default)
        if self.drawing:
            bound = {"format_func": partial(worded, self.data), **self.bind(key, chosen), **more}
            st.multiselect(markdown(label), options, chosen, select_all=False, wrap=True, **bound)
        return chosen


def as_list(label: str, names: Mapping[str, str], **widget: Any) -> None:
    place = list(names).index(st.session_state[widget["key"]])
    st.selectbox(markdown(label), names, place, lambda option: plain(names[option]), **widget)


def as_buttons(label: str, names: Mapping[str, str], **widget: Any) -> None:
    st.segmented_control(
        markdown(label),
        names,
        default=st.session_state[widget["key"]],
        required=True,
        format_func=lambda option: markdown(names[option]),
        label_visibility="collapsed",
        wrap=True,
        **widget,
    )


def _as_number(given: Any, default: float) -> float:
    try:
        return value if math.isfinite(value := float(given)) else default
    except (TypeError, ValueError):
        return default
