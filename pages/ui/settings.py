"""A page's settings, their widgets, and the link that holds them.

Values live here and not in the widgets, so they outlast closed tabs, errors and other pages. A key
with a dot, such as `prior.rate`, is in the data's units, and is kept apart for each data set.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeVar

import streamlit as st

from . import elements
from .scales import log_steps, step_for, tidy
from .text import markdown, plain

Option = TypeVar("Option", bound=Hashable)
Pair = tuple[float, float]
UNLIMITED: Pair = (-1e30, 1e30)
OWN_DATA = "own"
# Any other setting that is made on the user's data could give away its columns or values.
SHAREABLE = {"data", "level", "tab", "predict", "posterior", "missing", "check", "coverage"}


@dataclass
class Settings:
    page: str
    values: dict[str, Any] = field(default_factory=dict)  # only what the user has set
    scope: Hashable = None
    shelved: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    used: dict[str, Any] = field(default_factory=dict)  # in this run, defaults included
    sliders: dict[str, int] = field(default_factory=dict)  # drawn so far, with their moves
    private: frozenset[str] = frozenset()  # last set on the user's own data
    dragging: bool = False
    touched: bool = False  # by a control, since the last run
    waiting: list[Callable[[], None]] = field(default_factory=list)  # for the next run to start
    drawing: bool = True

    @property
    def on_own_data(self) -> bool:
        return self.values.get("data") == OWN_DATA

    @contextmanager
    def drawn_if(self, visible: bool | None) -> Iterator[None]:
        """Controls that are out of sight still give their values, and draw nothing."""
        self.drawing = bool(visible)
        try:
            yield
        finally:
            self.drawing = True

    def row(self, **layout: Any) -> AbstractContextManager[object]:
        """For controls side by side."""
        if not self.drawing:
            return nullcontext()
        return st.container(horizontal=True, border=False, **layout)

    def supposing(self, values: Mapping[str, Any]) -> "Settings":
        """A copy that draws nothing."""
        return replace(self, values={**self.values, **values}, used={}, drawing=False)

    def replace(self, values: Mapping[str, Any]) -> None:
        """From a link or a saved analysis. They belong to whichever data set comes first."""
        self.values, self.scope = dict(values), None
        self.private |= set(values) if self.on_own_data else set()

    def defer(self, change: Callable[..., None], *arguments: Any) -> None:
        """Leaves a callback's work to the run, if it moves sliders or is slow.

        Streamlit may call it ahead of an earlier move, and a later run does not wait for it.
        """
        self.waiting.append(partial(change, *arguments))

    def start_run(self) -> None:
        for change in list(self.waiting):
            try:
                change()
            finally:  # and no sooner, so that a run which overtakes this one makes the change too
                self.waiting = [other for other in self.waiting if other is not change]
        self.used, self.touched = {}, False

    def enter(self, scope: Hashable) -> None:
        """Name the data set and outcome that the dotted keys are about."""
        if self.scope not in (None, scope):
            dotted = [key for key in self.values if "." in key]
            self.shelved[self.scope] = {key: self.values.pop(key) for key in dotted}
            self.values |= self.shelved.pop(scope, {})
        self.scope = scope

    def set(self, values: Mapping[str, Any]) -> None:
        self.values |= values
        self.private = (
            self.private.union(values) if self.on_own_data else self.private.difference(values)
        )
        self.touched, self.dragging = True, False

    def reset(self, prefix: str) -> None:
        self.values = {key: v for key, v in self.values.items() if not key.startswith(prefix)}

    def link(self) -> dict[str, list[str]]:
        def written(value: Any) -> list[str]:
            items = value if isinstance(value, list | tuple) else [value]
            return [f"{v:.12g}" if isinstance(v, float) else str(v) for v in items] or [""]

        hidden = (set(self.values) if self.on_own_data else self.private) - SHAREABLE
        return {key: written(value) for key, value in self.values.items() if key not in hidden}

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
        chosen = by_text.get(str(self.values[key]), fallback) if key in self.values else fallback
        self.used[key] = str(chosen)
        return chosen  # type: ignore[return-value]

    def options(
        self, key: str, options: Sequence[Option], default: Sequence[Option]
    ) -> list[Option]:
        by_text, given = {str(option): option for option in options}, self.values.get(key, default)
        given = given if isinstance(given, list | tuple) else [given]
        chosen = list(dict.fromkeys(by_text[str(v)] for v in given if str(v) in by_text))
        if not chosen and any(given):  # they were of other data
            chosen = [option for option in default if option in options]
        self.used[key] = [str(option) for option in chosen]
        return chosen

    def bind(
        self, key: str, shown: Any, store: Callable[[Any], Any] = lambda v: v
    ) -> dict[str, Any]:
        """The arguments that make a widget show `shown`, and write its changes to `key`."""
        name = f"{self.page}/{key}"
        if name not in st.session_state or st.session_state[name] != shown:
            st.session_state[name] = shown

        def changed() -> None:
            self.set({key: store(st.session_state[name])})

        return {"key": name, "on_change": changed}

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
    ) -> float:
        """A typed value may lie anywhere within `limits`, and stretches the slider to hold it."""
        limits = limits or (low, high)
        value = self.number(key, default, limits)
        if isinstance(step, int):
            self.used[key] = value = round(value)
        scale: dict[str, Any]
        if log:
            scale = {"steps": sorted({*log_steps(low, high), default, value})}
        else:
            step = step or step_for(high - low)
            low = math.floor(min(low, value) / step + 1e-9) * step
            high = math.ceil(max(high, value) / step - 1e-9) * step
            low, high = low + step * (low < limits[0]), high - step * (high > limits[1])
            scale = {"low": tidy(low), "high": tidy(high), "step": step}

        def moved(given: Any, dragging: bool) -> None:
            self.set({key: min(max(_as_number(given, value), limits[0]), limits[1])})
            self.dragging = dragging

        if self.drawing:
            data = {"key": key, "label": label, "value": value, **scale}
            self.sliders[key] = elements.slider(f"{self.page}/{key}", data, moved, width)
        return value

    def typed(self, label: str, key: str, default: float, width: int = 170) -> float:
        value, step = float(self.number(key, default)), step_for(abs(default), 10)
        st.number_input(
            markdown(label), step=step, format="%.10g", width=width, **self.bind(key, value)
        )
        return value

    def choice(
        self,
        label: str,
        key: str,
        options: Sequence[Option] | Mapping[Option, str],
        default: Option | None = None,
        kind: Literal["buttons", "list", "menu"] = "buttons",
        width: int | None = None,
    ) -> Option:
        """Only a list shows its label. A menu is a list without one."""
        names = options if isinstance(options, Mapping) else {o: str(o) for o in options}
        chosen = self.option(key, list(names), default)
        if not self.drawing:
            return chosen
        by_text = {str(option): name for option, name in names.items()}
        bound, label = self.bind(key, str(chosen)), markdown(label)
        if kind != "buttons":
            bound |= {"width": width or "stretch"}
            if kind == "menu":
                bound |= {"width": 300, "label_visibility": "collapsed"}
            st.selectbox(label, by_text, format_func=lambda option: plain(by_text[option]), **bound)
        else:
            st.segmented_control(
                label,
                by_text,
                required=True,
                format_func=lambda option: markdown(by_text[option]),
                label_visibility="collapsed",
                wrap=True,
                **bound,
            )
        return chosen

    def several(
        self, label: str, key: str, options: Sequence[str], default: Sequence[str] = (), **more: Any
    ) -> list[str]:
        chosen = self.options(key, options, default)
        if self.drawing:
            bound = self.bind(key, chosen)
            st.multiselect(markdown(label), options, select_all=False, wrap=True, **bound, **more)
        return chosen


def _as_number(given: Any, default: float) -> float:
    try:
        return value if math.isfinite(value := float(given)) else default
    except (TypeError, ValueError):
        return default
