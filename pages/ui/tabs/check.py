"""The Check tab."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import streamlit as st

from core import InputError, checks
from core.elicitation import from_range

from ..controls.columns import pick_optional
from ..controls.priors import Priors, dial_keys
from ..exhibits import checks as exhibits
from ..exhibits.parameters import prior_predictive
from ..fit import Fit
from ..page import Page
from ..panels.show import Views, one_of, say, show
from ..scales import tidy
from ..text import bold, capital
from .compare import compare_view

MOST_TRUTHS = 12
# Where each repeat is a fit of its own: at one sample size, and at each of several.
REPEATS = {"Few repeats": (24, 8), "Many repeats (slow)": (200, 80)}
NAMES = {"Intercept": "mean or intercept", "sigma": "spread (sigma)"}
Result = TypeVar("Result")


def check_views(priors: Priors, fit: Fit) -> Views:
    panel = _Checks(priors.page, priors, fit)
    views = {
        "Like the data?": panel.likeness,
        "Held-out accuracy": panel.held_out,
        "Coverage": panel.coverage,
        "Backtest": panel.backtest,
        "Residuals": panel.residuals,
        "Compare models": lambda: compare_view(priors.page, fit),
        "The prior": panel.prior,
    }
    if not fit.posterior.ordered:  # these judge intervals
        del views["Coverage"], views["Backtest"]
    return views


@dataclass(frozen=True)
class _Checks:
    page: Page
    priors: Priors
    fit: Fit

    def run(self, slot: str, check: Callable[[], Result], *settings: Hashable) -> Result:
        return self.page.memory.recall(f"check/{slot}", (self.fit.key, settings), check)

    def likeness(self) -> None:
        posterior = self.fit.posterior
        show(
            exhibits.resemblance(self.fit, self.run("like", lambda: checks.resemblance(posterior)))
        )
        if not self.fit.future.labels:
            show(exhibits.shape(self.run("shape", lambda: checks.shape_tests(posterior))))

    def held_out(self) -> None:
        posterior, by = self.fit.posterior, self.held_out_by()
        found = (
            self.run("loo by", lambda: posterior.loo(by), by)
            if by
            else self.run("loo", posterior.loo)
        )
        show(exhibits.held_out(self.fit, found))

    def held_out_by(self) -> str:
        names = {
            t.grouping.name: f"Each '{t.grouping.name}', whole" for t in self.fit.problem.groupings
        }
        with self.page.settings.drawn_if(bool(names)):
            options = {"": "One row at a time", **names}
            return self.page.settings.choice(
                "Hold out", "hold out", options, kind="list", width=300
            )

    def real_coverage(self) -> str:
        try:
            found = self.run("loo", self.fit.posterior.loo)
        except InputError:
            return "These data are too few for one."
        return f"For that, see Held-out accuracy. {'⚠ ' * (not found.passed)}{found.verdict}"

    def coverage(self) -> None:
        fit, settings, posterior = self.fit, self.page.settings, self.fit.posterior
        say(f"{bold('This is no check of fit.')} {self.real_coverage()}")
        say(
            "Here the data sets are simulated from the model itself, at a truth that you choose, "
            "and each predicts its next value. The plug-in falls short because it forgets that its "
            "estimates are off; the corrected classical interval allows for that without a prior."
        )
        best = self.page.memory.recall(
            "truth", fit.data_key, lambda: checks.true_parameters(posterior)
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label, rows = f"{capital(fit.words.rows)} in each data set", len(fit.problem.table)
            size = settings.count(
                label, "truth.size", min(rows, 100), 2, 200, limits=(1, 10_000), width=280
            )
            truth = {}
            for name, value in list(best.items())[:MOST_TRUTHS]:
                key = f"truth.{fit.problem.model.family}.{name}"
                truth[name] = settings.typed(f"True {_called(fit, name)}", key, tidy(value, 6))
            with settings.drawn_if(sampled := not checks.is_quick(posterior)):
                effort = settings.choice("Repeats", "truth.repeats", list(REPEATS))
        at_one_size, at_each_size = REPEATS[effort] if sampled else (None, None)
        case = None if fit.case.isna().to_numpy().any() else fit.case
        asked = repr(truth), fit.level, fit.case_key, effort

        def one_size() -> None:
            found = self.run(
                "coverage",
                lambda: checks.coverage(posterior, truth, size, fit.level, at_one_size, case),
                size,
                asked,
            )
            methods = {method: capital(method) for method in found.rates["method"]}
            show(exhibits.coverage(fit, found, settings.choice("Interval", "strip", methods)))

        def by_size() -> None:
            found = self.run(
                "sizes",
                lambda: checks.coverage_by_size(
                    posterior, truth, None, fit.level, at_each_size, case
                ),
                asked,
            )
            show(exhibits.coverage_by_size(fit, found))

        one_of(self.page, "coverage", {"At this size": one_size, "Against sample size": by_size})

    def backtest(self) -> None:
        fit, window = self.fit, self.fit.analysis.window
        table, posterior, kept = fit.problem.table, fit.posterior, None
        with st.container(horizontal=True, gap="medium"):
            guess = [window.column] if window and window.column else []
            time = pick_optional(
                self.page, table, "In the order of", "time order", guess, "The rows"
            )
            table.require_settled(filter(None, [time]))
            if guess:
                # The page's window then stands for a rule: always learn from the last so many.
                kept, whole = len(table), replace(fit.analysis, window=None)
                posterior = self.run("all rows", lambda: whole.fit(fit.source.table))
                say(
                    f"Each of the {fit.words.rows} is predicted from the {kept:,} before it, as "
                    "many as your window holds."
                )
        found = self.run(
            "backtest",
            lambda: checks.backtest(posterior, time, kept, fit.level),
            time,
            fit.level,
        )
        show(exhibits.backtest(fit, found, time))

    def residuals(self) -> None:
        posterior, table = self.fit.posterior, self.fit.problem.table
        with st.container(horizontal=True):
            names, name = list(self.fit.problem.values), None
            if names:
                name = self.page.settings.choice(
                    "Against", "against", names, kind="list", width=200
                )
            time = pick_optional(
                self.page, table, "A time column", "time column", ["year"] * (not names)
            )
            group = pick_optional(self.page, table, "A group column (site, person)", "group column")
        table.require_settled(filter(None, [time, group]))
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
            within = " within each group" * bool(self.fit.problem.groupings)
            say(
                f"The intervals assume independent rows{within}. "
                "Name a time or a group column to test that."
            )

    def prior(self) -> None:
        fit, posterior = self.fit, self.fit.posterior
        if self.priors.reference:
            say("The reference prior holds no opinion, so it cannot conflict with the data.")
            return

        def weights() -> None:
            found = self.run(
                "weights",
                lambda: checks.prior_sensitivity(posterior, fit.case, fit.level),
                fit.case_key,
                fit.level,
            )
            show(exhibits.sensitivity(fit, found))

        def conflict() -> None:
            show(exhibits.conflict(self.run("conflict", lambda: checks.prior_conflict(posterior))))

        views = {"Against the data": conflict, "Weaker and stronger": weights}
        if self.priors.adjustable:
            views["Set it from a range"] = self.from_range
        one_of(self.page, "prior check", views)

    def from_range(self) -> None:
        settings, elicitations = self.page.settings, self.priors.elicitations
        names = {
            name: self.priors.labels(elicitation)[0] for name, elicitation in elicitations.items()
        }
        with st.container(horizontal=True, vertical_alignment="bottom"):
            elicitation = elicitations[
                settings.choice("For", "range of", names, kind="list", width=400)
            ]
            guess, dial = self.priors.start(elicitation)[0], elicitation.dials[0]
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
            sure, *ends = (
                settings.typed(label, f"range.{elicitation.key}.{place}", tidy(start, 3))
                for place, (label, start) in enumerate(starts.items())
            )
            if not 1 < sure < 100:
                raise InputError(
                    "Say how sure you are as a percentage above 1 and under 100, such as 90. At "
                    "100, no data could ever change your mind."
                )
            position = from_range(elicitation, (ends[0], ends[1]), sure / 100)
            dials = dict(zip(dial_keys(elicitation), (tidy(v, 5) for v in position), strict=True))
            settings.button("Set the prior", lambda work: work.setting(dials), type="primary")
        if not self.fit.future.labels:
            show(prior_predictive(self.fit))


def _called(fit: Fit, parameter: str) -> str:
    if parameter in fit.problem.regression.slope_names and not parameter.endswith("Intercept"):
        return f"slope of {fit.called(parameter)}"
    return NAMES.get(parameter, parameter.replace("_probability", " probability"))
