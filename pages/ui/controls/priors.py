"""The prior's sliders."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import streamlit as st

from core import Normal, Reference
from core.families.family import IDENTITY
from core.models.defaults import reference_obstacle, resolve_prior
from core.models.problem import Problem
from core.opinions import Dial, Opinion, Pair, assemble, is_linear, opinions, take_apart
from core.priors import Prior

from ..exhibits.parameters import parts_of, textbook
from ..page import Page
from ..scales import snap, step_for, tidy
from ..state.work import Values
from ..text import Words, markdown, short

KINDS = {"informative": "Informative", "reference": "Reference"}


@dataclass(frozen=True)
class Priors:
    """A page's opinions about one problem, and where their dials stand."""

    page: Page
    problem: Problem
    words: Words
    starts: Mapping[str, Pair] = field(default_factory=dict)  # the page's own, by parameter
    featured: Collection[str] = ()  # beside the chart, with the leading ones
    prefer_reference: bool = False

    @property
    def opinions(self) -> dict[str, Opinion]:
        def rounded() -> dict[str, Opinion]:
            return {o.parameter: replace(o, start=_round_start(o)) for o in opinions(self.problem)}

        key = self.problem.table.digest, self.problem.model
        return self.page.memory.recall("opinions", key, rounded)

    @property
    def first_kind(self) -> str:
        offered = self.prefer_reference and is_linear(self.problem)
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

    def start(self, opinion: Opinion) -> Pair:
        return self.starts.get(opinion.parameter, opinion.start)

    def position(self, opinion: Opinion) -> Pair:
        dials = zip(dial_keys(opinion), self.start(opinion), opinion.dials, strict=True)
        guess, firmness = (self.page.settings.number(k, s, d.limits) for k, s, d in dials)
        return guess, firmness

    @property
    def prior(self) -> Prior:
        if self.reference:
            return Reference()
        parts = {name: o.build(*self.position(o)) for name, o in self.opinions.items()}
        return assemble(self.problem, parts)

    def beside_chart(self, opinion: Opinion) -> bool:
        return opinion.leading or opinion.parameter in self.featured

    def labels(self, opinion: Opinion) -> list[str]:
        return [dial.label.format(**vars(self.words)) for dial in opinion.dials]

    def sliders(self, opinion: Opinion) -> None:
        parts = self.labels(opinion), dial_keys(opinion), self.start(opinion), opinion.dials
        for label, key, start, dial in zip(*parts, strict=True):
            scale = dial.low, dial.high, None, dial.log, dial.limits
            self.page.settings.slider(label, key, start, *scale, steps=dial.steps)
        st.caption(markdown(f"That is {self._in_textbook_form(opinion)}"))

    def _in_textbook_form(self, opinion: Opinion) -> str:
        stated, link = opinion.build(*self.position(opinion)), self.problem.regression.family.link
        if self.problem.series or not isinstance(stated, Normal):
            return textbook(stated)
        if not opinion.leading:
            return f"{textbook(stated)} for the coefficient"
        if is_linear(self.problem):
            stated = parts_of(self.prior, self.problem.regression.names[-1])[opinion.parameter]
        if link is not IDENTITY:
            return f"{textbook(stated)} for {link.scale}"
        return textbook(stated) + " at the expected spread" * is_linear(self.problem)

    def set_in_tabs(self) -> Iterator[str]:
        """In words, each opinion that has left its start and has no sliders beside the chart."""
        for opinion in self.opinions.values() if self.adjustable else ():
            at = self.position(opinion)
            if not (self.beside_chart(opinion) or all(map(math.isclose, at, self.start(opinion)))):
                labels = (label.partition(" (one")[0] for label in self.labels(opinion))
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
            if self.reference:
                st.caption("The reference prior lets the data speak alone, and has no sliders.")
            for opinion in () if self.reference else self.opinions.values():
                if self.beside_chart(opinion):
                    self.sliders(opinion)
        return self


def dial_keys(opinion: Opinion) -> tuple[str, str]:
    return f"prior.{opinion.key}", f"prior.{opinion.key}.firmness"


def positions(problem: Problem, prior: Prior) -> dict[str, Pair]:
    """By parameter, where the dials stand to make this prior."""
    parts = take_apart(problem, prior)
    return {o.parameter: o.read(parts[o.parameter]) for o in opinions(problem)}


def as_settings(problem: Problem, prior: Prior) -> dict[str, float]:
    found = positions(problem, prior)
    pairs = (zip(dial_keys(o), found[o.parameter], strict=True) for o in opinions(problem))
    return {key: value for pair in pairs for key, value in pair}


def mirrored(settings: Values) -> dict[str, float]:
    """The same beliefs, once the other label counts as yes."""
    guesses = {}
    for key, value in settings.items():
        with suppress(ArithmeticError, TypeError, ValueError):  # a link may hold anything
            if key in ("prior.share", "prior.probability"):
                guesses[key] = tidy(100 - float(value))
            elif re.fullmatch(r"prior\.ratio\.(beta_)?binomial\..*(?<!\.firmness)", key, re.S):
                guesses[key] = tidy(1 / float(value))
    return guesses


def _round_start(opinion: Opinion) -> Pair:
    def rounded(start: float, dial: Dial) -> float:
        if dial.log:
            return tidy(start, 3 if dial.steps else 2)
        return snap(start, step_for(dial.high - dial.low)) or start

    guess, firmness = map(rounded, opinion.start, opinion.dials)
    return guess, firmness
