"""Models side by side: this one, the other families, and those that the visitor has pinned."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from core import Analysis, checks, solve
from core.exports import Pinned
from core.families import FAMILIES
from core.models import prepare

from ..controls.model import adopting
from ..exhibits import checks as exhibits
from ..fit import Fit
from ..page import Page
from ..panels.show import side_by_side
from ..state.work import Work

MOST_PINNED = 5
PATIENCE, FITS = 0.7, 3  # unasked, a family may take so many seconds or so many of the page's fits
PATIENT = "rank slow families"


def compare_view(page: Page, fit: Fit) -> None:
    settings, model, table = page.settings, fit.analysis.model, fit.problem.table
    others = [pin for pin in page.work.pinned if not _same(pin.analysis, fit.analysis)]
    pinned = {
        pin.name: pin
        for pin in others
        if pin.analysis.model.formula.outcome == model.formula.outcome
        and set(pin.analysis.model.columns) - {model.formula.outcome} <= set(table.frame.columns)
    }

    patient = settings.option(PATIENT, ["no", "yes"]) == "yes"

    def compare() -> checks.Ranking | None:
        fits = {
            name: solve(prepare(table, pin.analysis.model), pin.analysis.prior)
            for name, pin in pinned.items()
        }
        patience = math.inf if patient else max(PATIENCE, FITS * page.memory.seconds["posterior"])
        with suppress(TimeoutError):
            return checks.compare_families(fit.posterior, fits, patience=patience)
        return None

    with st.container(horizontal=True, vertical_alignment="center"):
        already = len(others) < len(page.work.pinned) or bool(page.work.as_saved)
        settings.button("Pin this model", partial(_pinning, fit.analysis), disabled=already)
        settings.button("Unpin all", partial(replace, pinned=()), disabled=not page.work.pinned)
        st.caption("Pin a model, then change it, to rank the two.")
    key = fit.key, [repr(pin.analysis) for pin in pinned.values()], patient
    found = page.memory.recall("check/rivals", repr(key), compare)
    if not found or found.too_slow:
        slow = " and ".join(found.too_slow) if found else "the other families"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Not ranked yet, being slow to fit: {slow}.", width="content")
            settings.button("Rank them all", lambda work: work.setting({PATIENT: "yes"}))
    if not found:
        return
    side_by_side(*exhibits.ranking(fit, found))
    with st.container(horizontal=True):
        for name in found.table["model"]:
            other = found.posteriors[name].problem.model
            if name in pinned:
                settings.button(f"Use {name}", partial(Work.restored, values=pinned[name].settings))
            elif other.family != model.family:
                settings.button(f"Use {FAMILIES[other.family].label}", partial(adopting, other))


def _same(first: Analysis, second: Analysis) -> bool:
    """A pinned model is fitted to the rows in view, whatever its own window was."""
    return (first.model, first.prior) == (second.model, second.prior)


def _pinning(analysis: Analysis, work: Work) -> Work:
    model, taken = analysis.model, [pin.name for pin in work.pinned]
    roles = {"per": model.exposure, "out of": model.trials, "censored by": model.event}
    name = f"{FAMILIES[model.family].label}: {model.formula.described}"
    name += "".join(f", {role} '{column}'" for role, column in roles.items() if column)
    names = (f"{name} ({count})" if count > 1 else name for count in range(1, MOST_PINNED + 2))
    pin = Pinned(next(name for name in names if name not in taken), analysis, work.settings)
    return replace(work, pinned=(*work.pinned, pin)[-MOST_PINNED:])
