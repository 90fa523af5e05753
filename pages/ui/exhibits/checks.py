"""Each check's verdict, over its chart."""

from typing import Any

import numpy as np
import pandas as pd

from core import checks
from core.lessons import typical_value

from ..charts.base import (
    DATA,
    OTHER,
    PERCENTAGES,
    PLUG_IN,
    POSTERIOR,
    PRIOR,
    TRUTH,
    Spec,
    area,
    bars,
    by_label,
    dots,
    downwards,
    faint,
    figure,
    hairlines,
    line,
    upright,
    whiskers,
)
from ..fit import Exhibit, Fit
from ..text import capital, proportion, share

METHODS = {"Bayesian": POSTERIOR, "plug-in": PLUG_IN}
MODEL_DASHES = ("dash", "dot", "dashdot", "longdash", "longdashdot")
MISSED: dict[str, Any] = {"symbol": "x", "size": 9}


def verdict(check: Any, chart: Spec | None = None, table: pd.DataFrame | None = None) -> Exhibit:
    sentence = f"{'✓' if check.passed else '⚠'} {check.verdict}"
    return Exhibit(sentence, chart, table, tuple(getattr(check, "notes", ())))


def _scale(fit: Fit) -> Spec | None:
    """An axis of the outcome's values, where they stand for labels."""
    return by_label(fit.label_names) if fit.many_labels else None


def _if_true(check: Any, chart: Spec, table: pd.DataFrame | None = None) -> Exhibit:
    """With no tick, since a model passes on its own simulations however badly it fits."""
    return Exhibit("⚠ " * (not check.passed) + check.verdict, chart, table, check.notes)


def coverage(fit: Fit, found: checks.Coverage, method: str) -> Exhibit:
    strip, colour = found.strip[found.strip["method"] == method], METHODS.get(method, OTHER)
    missed = strip["missed"]
    upright_bars = np.column_stack(
        [strip["lower"], strip["upper"], strip["upper"] * np.nan]
    ).ravel()
    traces = [
        line(
            np.repeat(strip["repeat"], 3),
            upright_bars,
            colour,
            f"{capital(method)} interval",
            dash="solid",
        ),
        dots(strip["repeat"][~missed], strip["value"][~missed], DATA, "Next value", size=5),
        dots(
            strip["repeat"][missed],
            strip["value"][missed],
            TRUTH,
            f"Missed: {missed.sum()}",
            **MISSED,
        ),
    ]
    rates = found.rates
    table = pd.DataFrame(
        {
            "Interval": rates["method"].map(capital),
            f"Coverage in {found.repeats:,} repeats": rates["coverage"].map("{:.1%}".format),
            "Monte Carlo error": rates["error"].map("± {:.2%}".format),
            "By formula": rates["formula"].map("{:.1%}".format, na_action="ignore"),
        }
    )
    chart = figure(
        traces,
        f"The first {len(strip)} simulated data sets",
        capital(fit.words.outcome),
        y=_scale(fit),
    )
    return _if_true(found, chart, table.dropna(axis=1, how="all"))


def coverage_by_size(fit: Fit, found: checks.CoverageCurve) -> Exhibit:
    sizes = found.rates["size"].unique()
    traces = [line(sizes[[0, -1]], [fit.level] * 2, DATA, f"Promised: {share(fit.level)}", width=1)]
    for method, rates in found.rates.groupby("method", sort=False):
        colour, value = METHODS.get(method, OTHER), rates["formula"].fillna(rates["coverage"])
        error = 2 * rates["error"].where(rates["formula"].isna(), 0)
        traces += [
            area(sizes, value - error, value + error, colour),
            line(sizes, value, colour, capital(method)),
        ]
    x_axis = {"type": "log", "tickvals": sizes}
    title = f"{capital(fit.words.rows)} of data"
    return _if_true(
        found, figure(traces, title, "Next values caught", x_axis, {"tickformat": "~%"})
    )


def held_out(fit: Fit, found: checks.HeldOut) -> Exhibit:
    bins = found.histogram
    middle, edges = (
        (bins["start"] + bins["end"]) / 2,
        np.column_stack([bins["start"], bins["end"]]).ravel(),
    )
    traces = [
        bars(middle, bins["rows"], faint(DATA, 0.6), "Observed"),
        area(
            edges,
            np.repeat(bins["lower"], 2),
            np.repeat(bins["upper"], 2),
            POSTERIOR,
            "If the model is right",
        ),
    ]
    title = "Where each value fell in its own prediction, made without it (PIT)"
    measures = {
        f"Inside their {share(level)} interval": proportion(inside)
        for level, inside in found.inside.to_numpy()
        if fit.posterior.ordered
    }
    measures["Log score (higher is better)"] = f"{found.elpd:,.1f} ± {found.se:,.1f}"
    chart = figure(traces, title, capital(fit.words.rows), {"tickformat": "~%"})
    return verdict(found, chart if fit.posterior.ordered else None, pd.DataFrame([measures]))


def backtest(fit: Fit, found: checks.Backtest, time: str | None) -> Exhibit:
    rows = found.rows
    when, missed = rows["when"].to_numpy(), rows["missed"].to_numpy()
    traces = [
        area(
            when, rows["lower"], rows["upper"], POSTERIOR, f"Bayesian {share(fit.level)} interval"
        ),
        line(when, rows["median"], POSTERIOR),
        line(when, rows["plug_in_lower"], PLUG_IN, "Plug-in", width=1.4),
        line(when, rows["plug_in_upper"], PLUG_IN, width=1.4),
        dots(when[~missed], rows["value"][~missed], DATA, "What happened", size=6),
        dots(when[missed], rows["value"][missed], TRUTH, "Missed", **MISSED),
    ]
    methods = found.methods
    table = pd.DataFrame(
        {
            "Interval": methods["method"].map(capital),
            "Values inside": methods["inside"].map(proportion),
            "Log score (higher is better)": methods["log_score"].map("{:,.1f}".format),
        }
    )
    return verdict(
        found, figure(traces, time or "Row", capital(fit.words.outcome), y=_scale(fit)), table
    )


def resemblance(fit: Fit, found: checks.Resemblance) -> Exhibit:
    curve, outcome, y_axis = found.curve, capital(fit.words.outcome), None
    at, expected = curve["at"], (curve["expected"], curve["lower"], curve["upper"])
    titles = {
        "density": (outcome, "Probability density"),
        "rootogram": (outcome, f"{capital(fit.words.rows)} (square-root scale)"),
        "survival": (outcome, "Share lasting this long"),
        "calibration": ("Predicted chance", "Share that said yes"),
        "labels": ("Chance given to a label", "How often it was the true one"),
    }[found.kind]
    if found.kind == "rootogram":
        roots = np.linspace(0, np.sqrt(max(curve["upper"].max(), curve["observed"].max())), 5)
        counts = np.unique(np.round(roots**2))
        y_axis = {"tickvals": np.sqrt(counts), "ticktext": [f"{count:,.0f}" for count in counts]}
        traces = [
            bars(at, np.sqrt(curve["observed"]), faint(DATA, 0.55), "Observed"),
            upright(whiskers(at, np.sqrt(expected), POSTERIOR, "Simulated from the model")),
        ]
    else:
        seen = dots if found.kind in ("calibration", "labels") else line
        traces = [
            area(at, *expected[1:], POSTERIOR, "Simulated from the model", 0.15),
            hairlines(at, found.lines, faint(POSTERIOR, 0.3)),
            seen(at, curve["observed"], DATA, "Observed", **({"width": 3} if seen is line else {})),
        ]
    x_axis = PERCENTAGES if found.kind in ("calibration", "labels") else None
    if found.kind not in ("density", "rootogram"):
        y_axis = (y_axis or {}) | PERCENTAGES
    return verdict(found, figure(traces, *titles, x_axis, y_axis))


def shape(found: checks.Shape) -> Exhibit:
    tests = found.tests
    table = {
        "Test": tests["test"].map(capital),
        "Result": tests["passed"].map({True: "✓ As expected", False: "⚠ Off"}),
    }
    if not found.passed:
        table["Finding"] = tests["finding"].map(capital)
    return verdict(found, table=pd.DataFrame(table))


def residuals(found: checks.ResidualPattern) -> Exhibit:
    points, means = found.points, found.means
    limit = means["limit"]
    traces = [
        dots(points["at"], points["residual"], DATA, "Each row", size=5, opacity=0.6),
        upright(
            whiskers(
                means["at"],
                (means["mean"], means["mean"] - limit, means["mean"] + limit),
                POSTERIOR,
                "Local mean",
            )
        ),
    ]
    x_axis = {"type": "category"} if means["at"].dtype.kind in "OUT" else None
    return verdict(
        found,
        figure(traces, found.column, "Surprise (standard deviations)", x_axis, {"zeroline": True}),
    )


def ranking(fit: Fit, found: checks.Ranking) -> tuple[Exhibit, Exhibit]:
    table = found.table
    gaps = (table[f"difference{end}"] for end in ("", "_lower", "_upper"))
    ranks = whiskers(range(len(table)), gaps, POSTERIOR, "95% interval")
    title = "Log score, less the best"
    scores = figure(
        [ranks], title, "", {"zeroline": True}, downwards(list(table["model"])), showlegend=True
    )
    others = {
        name: typical_value(fitted.problem, name)
        for fitted in found.posteriors.values()
        for name in filter(None, [*fitted.problem.values, fitted.problem.model.size])
        if name not in fit.case
    }
    curves, traces = (
        checks.overlay(found.posteriors, fit.case.join(pd.DataFrame(others, index=[0]))),
        [],
    )
    for place, name in enumerate(table["model"][: 1 + len(MODEL_DASHES)]):
        colour = OTHER if place else POSTERIOR
        if fit.future.discrete:
            symbol = ("circle", "square-open", "diamond-open", "x", "cross", "star-open")[place]
            traces.append(dots(curves.index, curves[name], colour, name, symbol=symbol))
        else:
            traces.append(
                line(curves.index, curves[name], colour, name, dash=("solid", *MODEL_DASHES)[place])
            )
    y_title = "Probability" if fit.future.discrete else "Probability density"
    y_axis = PERCENTAGES | {"rangemode": "tozero"} if fit.future.discrete else None
    overlaid = figure(traces, capital(fit.words.outcome), y_title, _scale(fit), y_axis)
    return verdict(found, scores), Exhibit(
        f"What each model predicts for the new {fit.words.row}"
        + ", with a pinned model's other predictors at their typical values" * bool(others)
        + ", apart from the chance of an exact end" * bool(fit.future.atoms)
        + ".",
        overlaid,
    )


def conflict(found: checks.Conflict) -> Exhibit:
    """Each parameter on its own scale, where the data's interval is two units wide."""
    table = found.parameters
    centre, unit = table["data"], (table["data_upper"] - table["data_lower"]) / 2
    traces = []
    for side, colour, name, lift in (
        ("prior", PRIOR, "Your prior", -0.15),
        ("data", DATA, "The data alone", 0.15),
    ):
        ends = ((table[f"{side}{end}"] - centre) / unit for end in ("", "_lower", "_upper"))
        traces.append(whiskers(np.arange(len(table)) + lift, ends, colour, name))
    reach = max(5, min(1.2 * ((table["prior"] - centre) / unit).abs().max(), 100))
    title = "Distance from what the data say, in half-widths of their interval"
    rows, height = downwards(list(table["parameter"])), 130 + 42 * len(table)
    return verdict(found, figure(traces, title, "", {"range": [-reach, reach]}, rows, height))


def sensitivity(fit: Fit, found: checks.Sensitivity) -> Exhibit:
    table = found.predictions
    weights = table["weight"]
    traces = [
        area(weights, table["lower"], table["upper"], POSTERIOR, f"{share(fit.level)} interval"),
        line(weights, table["median"], POSTERIOR, "Median"),
        line([1, 1], [table["lower"].min(), table["upper"].max()], PRIOR, "Your prior"),
    ]
    x_axis = {"type": "log", "tickvals": weights, "ticktext": [f"× {w:.3g}" for w in weights]}
    y_title = "Chance of a yes" if found.of_chance else capital(fit.words.outcome)
    y_title = f"Chance of '{fit.label_names[fit.likeliest]}'" if fit.many_labels else y_title
    y_axis = PERCENTAGES if found.of_chance else None
    return verdict(found, figure(traces, "The prior's weight", y_title, x_axis, y_axis))
