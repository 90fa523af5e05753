"""The Check tab."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import streamlit as st

from core import checks
from core.fitting import solve
from core.models.families import FAMILIES
from core.models.problem import prepare
from core.opinions import from_range

from ..exhibits import checks as exhibits
from ..exhibits.parameters import prior_predictive
from ..page import Page
from ..scales import tidy
from ..study import Study
from ..text import capital, markdown
from .answer import adopt
from .columns import pick_optional
from .priors import Priors
from .show import Views, one_of, say, show, side_by_side

MOST_TRUTHS, MOST_PINNED = 12, 5
NAMES = {"Intercept": "mean or intercept", "sigma": "spread (sigma)"}
Result = TypeVar("Result")


def check_views(priors: Priors, study: Study) -> Views:
    panel = _Checks(priors.page, priors, study)
    return {
        "Like the data?": panel.likeness,
        "Held-out accuracy": panel.held_out,
        "Coverage": panel.coverage,
        "Backtest": panel.backtest,
        "Residuals": panel.residuals,
        "Compare models": panel.rivals,
        "The prior": panel.prior,
    }


@dataclass(frozen=True)
class _Checks:
    page: Page
    priors: Priors
    study: Study

    def run(self, slot: str, check: Callable[[], Result], *settings: Hashable) -> Result:
        return self.page.memory.recall(f"check/{slot}", (self.study.key, settings), check)

    def likeness(self) -> None:
        posterior = self.study.posterior
        show(
            exhibits.resemblance(
                self.study, self.run("like", lambda: checks.resemblance(posterior))
            )
        )
        if not self.study.future.labels:
            show(exhibits.shape(self.run("shape", lambda: checks.shape_tests(posterior))))

    def held_out(self) -> None:
        show(exhibits.held_out(self.study, self.run("loo", self.study.posterior.loo)))

    def coverage(self) -> None:
        study, settings, posterior = self.study, self.page.settings, self.study.posterior
        say(
            "Choose a truth. Data sets are simulated from it, and each predicts its next value. "
            "The plug-in falls short because it forgets that its estimates are off; the corrected "
            "classical interval, where there is one, allows for that without a prior."
        )
        best = self.page.memory.recall(
            "truth", study.data_key, lambda: checks.true_parameters(posterior)
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label, rows = f"{capital(study.words.rows)} in each data set", len(study.problem.table)
            size = settings.slider(
                label, "truth.size", min(rows, 100), 2, 200, 1, limits=(1, 10_000), width=280
            )
            truth = {}
            for name, value in list(best.items())[:MOST_TRUTHS]:
                key = f"truth.{study.problem.model.family}.{name}"
                truth[name] = settings.typed(f"True {NAMES.get(name, name)}", key, tidy(value, 6))
        case = None if study.case.isna().to_numpy().any() else study.case
        asked = repr(truth), study.level, study.case_key

        def one_size() -> None:
            found = self.run(
                "coverage",
                lambda: checks.coverage(posterior, truth, int(size), study.level, new_row=case),
                size,
                asked,
            )
            methods = {method: capital(method) for method in found.rates["method"]}
            show(exhibits.coverage(study, found, settings.choice("Interval", "strip", methods)))

        def by_size() -> None:
            found = self.run(
                "sizes",
                lambda: checks.coverage_by_size(posterior, truth, level=study.level, new_row=case),
                asked,
            )
            show(exhibits.coverage_by_size(study, found))

        one_of(self.page, "coverage", {"At this size": one_size, "Against sample size": by_size})

    def backtest(self) -> None:
        study, window = self.study, self.study.analysis.window
        table, posterior, kept = study.problem.table, study.posterior, None
        with st.container(horizontal=True, gap="medium"):
            guess = [window.column] if window and window.column else []
            time = pick_optional(
                self.page, table, "In the order of", "time order", guess, "The rows"
            )
            if guess:
                # The page's window then stands for a rule: always learn from the last so many.
                kept, whole = len(table), replace(study.analysis, window=None)
                posterior = self.run("all rows", lambda: whole.fit(study.source.table))
                say(
                    f"Each of the {study.words.rows} is predicted from the {kept:,} before it, as "
                    "many as your window holds."
                )
        found = self.run(
            "backtest",
            lambda: checks.backtest(posterior, time, kept, study.level),
            time,
            study.level,
        )
        show(exhibits.backtest(study, found, time))

    def residuals(self) -> None:
        posterior, table = self.study.posterior, self.study.problem.table
        with st.container(horizontal=True):
            names, name = list(self.study.problem.values), None
            if names:
                name = self.page.settings.choice(
                    "Against", "against", names, kind="list", width=200
                )
            time = pick_optional(
                self.page, table, "A time column", "time column", ["year"] * (not names)
            )
            group = pick_optional(self.page, table, "A group column (site, person)", "group column")
        if name:
            patterns = self.run("patterns", lambda: checks.residual_patterns(posterior))
            if len(names) > 1:
                show(exhibits.verdict(patterns))
            if name in patterns.predictors:
                show(exhibits.residuals(patterns.predictors[name]))
        if time:
            show(
                exhibits.residuals(
                    self.run("time", lambda: checks.time_dependence(posterior, time), time)
                )
            )
        if group:
            show(
                exhibits.residuals(
                    self.run("group", lambda: checks.group_dependence(posterior, group), group)
                )
            )
        if not (time or group):
            say(
                "The intervals assume independent rows. Name a time or a group column to test that."
            )

    def rivals(self) -> None:
        page, study = self.page, self.study
        model = study.analysis.model
        mine = f"{FAMILIES[model.family].label}: {model.formula}"
        pinned = {
            name: analysis
            for name, (analysis, _) in page.pinned.items()
            if name != mine
            and analysis.model.formula.outcome == model.formula.outcome
            and set(analysis.model.columns) <= set(study.problem.table.frame.columns)
        }

        def compare() -> checks.Ranking:
            fits = {
                name: solve(prepare(study.problem.table, analysis.model), analysis.prior)
                for name, analysis in pinned.items()
            }
            return checks.compare_families(study.posterior, fits)

        def pin() -> None:
            page.pinned = dict(
                [*page.pinned.items(), (mine, (study.analysis, dict(page.settings.values)))][
                    -MOST_PINNED:
                ]
            )

        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Pin this model", on_click=pin, disabled=mine in page.pinned)
            st.button("Unpin all", on_click=page.pinned.clear, disabled=not page.pinned)
            st.caption("Pin a model, then change the predictors, to rank the two.")
        found = self.run("rivals", compare, repr(pinned))
        side_by_side(*exhibits.ranking(study, found))
        others = [found.posteriors[name] for name in found.table["model"] if name not in pinned]
        with st.container(horizontal=True):
            for other in (other for other in others if other.family.name != model.family):
                label = markdown(f"Use {other.family.label}")
                st.button(label, on_click=adopt, args=(page, other.problem.model))
            for name in pinned:
                back = page.settings.replace, page.pinned[name][1]
                st.button(markdown(f"Use {name}"), on_click=page.settings.defer, args=back)

    def prior(self) -> None:
        study, posterior = self.study, self.study.posterior
        if self.priors.reference:
            say("The reference prior holds no opinion, so it cannot conflict with the data.")
            return

        def weights() -> None:
            found = self.run(
                "weights",
                lambda: checks.prior_sensitivity(posterior, study.case, study.level),
                study.case_key,
                study.level,
            )
            show(exhibits.sensitivity(study, found))

        def conflict() -> None:
            show(exhibits.conflict(self.run("conflict", lambda: checks.prior_conflict(posterior))))

        views = {"Against the data": conflict, "Weaker and stronger": weights}
        one_of(self.page, "prior check", views | {"Set it from a range": self.from_range})

    def from_range(self) -> None:
        settings, opinions = self.page.settings, self.priors.opinions
        names = {
            name: o.dials[0].label.format(**vars(self.study.words)) if o.leading else name
            for name, o in opinions.items()
        }
        with st.container(horizontal=True, vertical_alignment="bottom"):
            opinion = opinions[settings.choice("For", "range of", names, kind="list", width=330)]
            guess, dial = self.priors.start(opinion)[0], opinion.dials[0]
            reach = (
                guess / 3
                if dial.log
                else min((dial.high - dial.low) / 10, (guess - dial.limits[0]) / 2)
            )
            starts = {
                "I am this sure (%)": 90,
                "that it is from": guess - reach,
                "to": guess + reach,
            }
            stated = []
            for place, (label, start) in enumerate(starts.items()):
                stated.append(
                    settings.typed(label, f"range.{opinion.parameter}.{place}", tidy(start, 3))
                )
            position = from_range(opinion, (stated[1], stated[2]), stated[0] / 100)
            dials = dict(
                zip(self.priors.keys(opinion), (tidy(v, 5) for v in position), strict=True)
            )
            st.button(
                "Set the prior", type="primary", on_click=settings.defer, args=(settings.set, dials)
            )
        if not self.study.future.labels:
            show(prior_predictive(self.study))
