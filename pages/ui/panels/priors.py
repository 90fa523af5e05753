"""The prior's sliders."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import streamlit as st

from core import Normal, Reference
from core.models.defaults import reference_obstacle
from core.models.families.family import IDENTITY
from core.models.priors import Prior
from core.models.problem import Problem
from core.opinions import Opinion, Pair, assemble, is_linear, opinions

from ..exhibits.parameters import parts_of, textbook
from ..page import Page
from ..scales import snap, step_for, tidy
from ..text import Words, markdown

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
        kind = self.page.settings.option("prior.kind", list(KINDS), self.first_kind)
        return is_linear(self.problem) and kind == "reference"

    def keys(self, opinion: Opinion) -> tuple[str, str]:
        # A slope's units change with the family; a typical value's do not.
        family = "" if opinion.leading else f"{self.problem.model.family}."
        key = f"prior.{family}{opinion.parameter}"
        return key, f"{key}.firmness"

    def start(self, opinion: Opinion) -> Pair:
        return self.starts.get(opinion.parameter, opinion.start)

    def position(self, opinion: Opinion) -> Pair:
        dials = zip(self.keys(opinion), self.start(opinion), opinion.dials, strict=True)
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

    def sliders(self, opinion: Opinion) -> None:
        for key, start, dial in zip(
            self.keys(opinion), self.start(opinion), opinion.dials, strict=True
        ):
            label = dial.label.format(**vars(self.words))
            self.page.settings.slider(
                label, key, start, dial.low, dial.high, None, dial.log, dial.limits
            )
        stated = parts_of(self.prior, self.problem.regression.names[-1])[opinion.parameter]
        scaled = " at the expected spread" * (
            is_linear(self.problem) and isinstance(stated, Normal)
        )
        if (
            isinstance(stated, Normal)
            and (link := self.problem.regression.family.link) is not IDENTITY
        ):
            scaled = f" for {link.scale}" if opinion.leading else scaled
        st.caption(markdown(f"That is {textbook(stated)}{scaled}"))

    def draw(self) -> "Priors":
        """The controls beside the chart."""
        page = self.page
        page.rescue.pop("priors", None)
        if not page.settings.drawing:
            return self
        with page.controls:
            with st.container(horizontal=True, vertical_alignment="center", key="prior-head"):
                st.markdown("**Prior**", width="content")
                if is_linear(self.problem):
                    page.settings.choice("Prior", "prior.kind", KINDS, self.first_kind)
                st.space("stretch")
                reset = page.settings.reset, "prior."
                st.button("Reset", type="tertiary", on_click=page.settings.defer, args=reset)
            if self.reference:
                st.caption("The reference prior lets the data speak alone, and has no sliders.")
            for opinion in () if self.reference else self.opinions.values():
                if self.beside_chart(opinion):
                    self.sliders(opinion)
        return self


def _round_start(opinion: Opinion) -> Pair:
    guess, firmness = (
        tidy(start, 2) if dial.log else snap(start, step_for(dial.high - dial.low)) or start
        for start, dial in zip(opinion.start, opinion.dials, strict=True)
    )
    return guess, firmness
