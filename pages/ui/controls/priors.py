"""The prior's sliders."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import streamlit as st

from core import Normal, Prior, Reference
from core.elicitation import Dial, Elicitation, Pair, assemble, elicitations, is_linear, take_apart
from core.families import IDENTITY
from core.models import Problem, reference_obstacle, resolve_prior

from ..exhibits.parameters import parts_of, textbook
from ..page import Page
from ..scales import snap, step_for, tidy
from ..state.work import SettingValues, is_dial
from ..text import Words, markdown, short

KINDS = {"informative": "Informative", "reference": "Reference"}
IN_RESERVE = "The data speak alone until you move a slider."


@dataclass(frozen=True)
class Priors:
    """The dials of each parameter's prior, and where they stand on this page."""

    page: Page
    problem: Problem
    words: Words
    starts: Mapping[str, Pair] = field(default_factory=dict)  # the page's own, by parameter
    featured: Collection[str] = ()  # beside the chart, with the leading ones
    prefer_reference: bool = False

    @property
    def elicitations(self) -> dict[str, Elicitation]:
        def rounded() -> dict[str, Elicitation]:
            return {
                o.parameter: replace(o, start=_round_start(o)) for o in elicitations(self.problem)
            }

        key = self.problem.table.digest, self.problem.model
        return self.page.memory.recall("elicitations", key, rounded)

    @property
    def first_kind(self) -> str:
        moved = any(map(is_dial, self.page.settings.values))
        offered = self.prefer_reference and is_linear(self.problem) and not moved
        return "reference" if offered and not reference_obstacle(self.problem) else "informative"

    @property
    def reference(self) -> bool:
        if saved := self.page.work.as_saved:
            return isinstance(resolve_prior(self.problem, saved.prior)[0], Reference)
        kind = self.page.settings.option("prior.kind", list(KINDS), self.first_kind)
        return self.has_reference and kind == "reference"

    @property
    def has_reference(self) -> bool:
        return self.problem.series.walk if self.problem.series else is_linear(self.problem)

    @property
    def adjustable(self) -> bool:
        return not (self.reference or self.page.work.as_saved)

    def start(self, elicitation: Elicitation) -> Pair:
        return self.starts.get(elicitation.parameter, elicitation.start)

    def position(self, elicitation: Elicitation) -> Pair:
        dials = zip(dial_keys(elicitation), self.start(elicitation), elicitation.dials, strict=True)
        guess, firmness = (self.page.settings.number(k, s, d.limits) for k, s, d in dials)
        return guess, firmness

    @property
    def prior(self) -> Prior:
        if self.reference:
            return Reference()
        parts = {name: o.build(*self.position(o)) for name, o in self.elicitations.items()}
        return assemble(self.problem, parts)

    def beside_chart(self, elicitation: Elicitation) -> bool:
        return elicitation.leading or elicitation.parameter in self.featured

    def labels(self, elicitation: Elicitation) -> list[str]:
        return [dial.label.format(**vars(self.words)) for dial in elicitation.dials]

    def sliders(self, elicitation: Elicitation) -> None:
        labels, keys = self.labels(elicitation), dial_keys(elicitation)
        starts = self.start(elicitation)
        for label, key, start, dial in zip(labels, keys, starts, elicitation.dials, strict=True):
            scale = dial.low, dial.high, None, dial.log, dial.limits
            self.page.settings.slider(label, key, start, *scale, steps=dial.steps)
        told = IN_RESERVE if self.reference else f"That is {self._in_textbook_form(elicitation)}"
        st.caption(markdown(told))

    def _in_textbook_form(self, elicitation: Elicitation) -> str:
        stated = elicitation.build(*self.position(elicitation))
        link = self.problem.regression.family.link
        if self.problem.series or not isinstance(stated, Normal):
            return textbook(stated)
        if not elicitation.leading:
            return f"{textbook(stated)} for the coefficient"
        if is_linear(self.problem):
            stated = parts_of(self.prior, self.problem.regression.names[-1])[elicitation.parameter]
        if link is not IDENTITY:
            return f"{textbook(stated)} for {link.scale}"
        return textbook(stated) + " at the expected spread" * is_linear(self.problem)

    def set_in_tabs(self) -> Iterator[str]:
        """In words, each prior that has left its start and has no sliders beside the chart."""
        for elicitation in self.elicitations.values() if self.adjustable else ():
            at = self.position(elicitation)
            if not (
                self.beside_chart(elicitation)
                or all(map(math.isclose, at, self.start(elicitation)))
            ):
                labels = (label.partition(" (one")[0] for label in self.labels(elicitation))
                yield " ".join(
                    f"{label}: {short(tidy(v, 4))}." for label, v in zip(labels, at, strict=True)
                )

    def draw(self) -> "Priors":
        """The controls beside the chart."""
        page, settings = self.page, self.page.settings
        if not settings.drawing or page.work.as_saved:
            return self
        with page.controls:
            with st.container(horizontal=True, vertical_alignment="center", key="prior-head"):
                st.markdown("**Prior**", width="content")
                if self.has_reference:
                    settings.choice("Prior", "prior.kind", KINDS, self.first_kind)
                st.space("stretch")
                settings.button("Reset", lambda work: work.without("prior."), type="tertiary")
            for elicitation in filter(self.beside_chart, self.elicitations.values()):
                self.sliders(elicitation)
        return self


def dial_keys(elicitation: Elicitation) -> tuple[str, str]:
    return f"prior.{elicitation.key}", f"prior.{elicitation.key}.firmness"


def positions(problem: Problem, prior: Prior) -> dict[str, Pair]:
    """By parameter, where the dials stand to make this prior."""
    parts = take_apart(problem, prior)
    return {o.parameter: o.read(parts[o.parameter]) for o in elicitations(problem)}


def as_settings(problem: Problem, prior: Prior) -> dict[str, float]:
    found = positions(problem, prior)
    pairs = (zip(dial_keys(o), found[o.parameter], strict=True) for o in elicitations(problem))
    return {key: value for pair in pairs for key, value in pair}


def mirrored(settings: SettingValues) -> dict[str, float]:
    """The same beliefs, once the other label counts as yes."""
    guesses = {}
    for key, value in settings.items():
        with suppress(ArithmeticError, TypeError, ValueError):  # a link may hold anything
            if key in ("prior.share", "prior.probability"):
                guesses[key] = tidy(100 - float(value))
            elif re.fullmatch(r"prior\.ratio\.(beta_)?binomial\..*(?<!\.firmness)", key, re.S):
                guesses[key] = tidy(1 / float(value))
    return guesses


def _round_start(elicitation: Elicitation) -> Pair:
    def rounded(start: float, dial: Dial) -> float:
        if dial.log:
            return tidy(start, 3 if dial.steps else 2)
        return snap(start, step_for(dial.high - dial.low)) or start

    guess, firmness = map(rounded, elicitation.start, elicitation.dials)
    return guess, firmness
