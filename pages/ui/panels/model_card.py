"""What was chosen for the visitor and why, and how well it has done."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.checks import HeldOut
from core.choice import objections
from core.families import FAMILIES
from core.models import Model, Suggestion
from core.progress import within

from ..controls.groups import GROUPS
from ..controls.model import as_settings
from ..controls.series import SEASON, TIME
from ..controls.terms import PAIRS, SPREAD
from ..fit import Fit
from ..page import Page
from ..state.work import SettingValues, Work
from ..stories import worded
from ..text import bold, markdown, proportion, share
from .show import say

MOST_LEFT_OUT = 4
PATIENCE = 3  # seconds for a track record. A slower one is left to the Check tab.


def model_card(page: Page, model: Model, suggestion: Suggestion) -> None:
    if not page.settings.drawing:
        return
    with page.notices.container(border=True, key="model-card"):
        reason = suggestion.choices.get("family", f"The {FAMILIES[model.family].label} family.")
        say(f"{bold('The model.')} {reason}")
        for topic, label, undone in _other_choices(model, suggestion):
            with page.settings.row(vertical_alignment="center", gap="xsmall"):
                told = worded(page.data, suggestion.choices[topic])
                st.markdown(markdown(told), width="content")
                page.settings.button(label, partial(Work.setting, values=undone), type="tertiary")
        if left_out := _left_out(page, model):
            say(f"Left out: {'; '.join(left_out)}.")


def _left_out(page: Page, model: Model) -> list[str]:
    """While the predictors are those that were picked for the visitor, why the others were not."""
    if not page.source.own or "predictors" in page.settings.values or model.formula.series:
        return []
    table = page.source.table
    found = page.memory.recall("left out", (table.digest, model), lambda: objections(table, model))
    told = [f"'{name}' {why}" for name, why in found.items() if why]
    if len(told) > MOST_LEFT_OUT:
        told[MOST_LEFT_OUT - 1 :] = [f"and {len(told) - MOST_LEFT_OUT + 1} more"]
    return told


def _other_choices(
    model: Model, suggestion: Suggestion
) -> Iterator[tuple[str, str, SettingValues]]:
    """Each that is still in force, with the way to undo it."""
    chosen, now = as_settings(suggestion.model), as_settings(model)
    forms = {key: form for key, form in chosen.items() if key.startswith("form of ")}
    logs = {key: "smooth" if "smooth" in f else "plain" for key, f in forms.items() if "log" in f}
    lines = {key: "log" if "log" in f else "plain" for key, f in forms.items() if "smooth" in f}
    codes = {key: "plain" for key, form in forms.items() if form == "categories"}
    ways: dict[str, tuple[str, SettingValues]] = {
        "series": ("Not a series", {TIME: ""}),
        "season": ("No pattern", {SEASON: ""}),
        "groups": ("No groups", {GROUPS: []}),
        "codes": ("Keep them as numbers", codes),
        "logs": ("No logarithm", logs),
        "curves": ("Keep it straight", lines),
        "pairs": ("Keep them apart", {PAIRS: []}),
        "spread": ("One spread for all", {SPREAD: []}),
        "prior": ("Leave them free", {"prior.kind": "reference"}),
    }
    for topic, (label, undone) in ways.items():
        if topic in suggestion.choices and all(now.get(key) == chosen.get(key) for key in undone):
            yield topic, label, undone


def show_track_record(place: DeltaGenerator, fit: Fit, work_out: bool) -> None:
    """It is kept while the prior's sliders move, and holds its place until it is known."""

    groups = fit.problem.model.formula.group_columns
    # The headline is often for a new group, of which rows in known groups would say little.
    new = next((name for name in groups if fit.case[name].isna().all()), None)
    key = fit.data_key, new

    def held_out() -> HeldOut | None:
        with suppress(InputError, TimeoutError), within(PATIENCE):
            return fit.posterior.loo(new)
        return None

    if not (work_out or fit.memory.holds("track record", key)):
        place.caption("Testing it on rows that it has not seen…")
    elif (found := fit.memory.recall("track record", key, held_out)) is None:
        place.caption("To test it on rows that it has not seen, open Check.")
    elif not found.passed:
        place.caption(markdown(f"⚠ {found.verdict}"))
    elif fit.future.labels:
        place.caption("On rows that it had not seen, its chances were borne out.")
    else:
        pit = found.pit[~np.isnan(found.pit)]
        caught = proportion((np.abs(pit - 0.5) <= fit.level / 2).mean())
        unseen = f"{len(pit):,} rows{' in groups' * bool(new)} that it had not seen"
        place.caption(f"Its {share(fit.level)} intervals caught {caught} of {unseen}.")
