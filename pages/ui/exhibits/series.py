"""A fitted series: its parts, its blanks, its backtest and its formulas."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.checks import SeriesBacktest
from core.prediction import cycle_length

from ..charts import fan
from ..charts.base import (
    DATA,
    IMPUTED,
    OTHER,
    POSTERIOR,
    TRUTH,
    Spec,
    dots,
    figure,
    line,
    upright,
    whiskers,
)
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, counted, number, percent, share, span
from .forecast import fitted_series, periods, seen, time_title, when

MOST_ROWS, PANEL_HEIGHT = 1500, 135
POINTS = ["median", "lower", "upper"]


def parts(fit: Fit) -> Exhibit:
    series, key = fitted_series(fit), (fit.key, fit.level)
    found = fit.memory.recall("parts", key, lambda: series.parts(fit.level, MOST_ROWS))
    faintest = 0.1 * (found["upper"] - found["lower"]).median()
    # A part that the series probably lacks would be a flat line.
    shown = [
        (str(name), own)
        for name, own in found.groupby("part", sort=False)
        if name == "trend" or np.nanmax(np.abs(own["median"])) > faintest
    ]
    traces, axes, sizes = [fan.history(*seen(fit, MOST_ROWS))], dict[str, Spec](), []
    for place, (name, own) in enumerate(shown):
        x, points = fan.along(own["time"]), own[POINTS].to_numpy().T
        drawn = [dots(x, points[0], DATA, size=4)] if name == "noise" else fan.band(x, points, "")
        traces += [trace | {"yaxis": f"y{place + 1}".removesuffix("1")} for trace in drawn]
        top = 1 - place / len(shown)
        domain = [max(top - 0.88 / len(shown), 0), top]
        axes[f"yaxis{place + 1}".removesuffix("1")] = {
            "domain": domain, "title": {"text": capital(name)}, "automargin": True, "anchor": "x",
            "zeroline": False, "exponentformat": "power", "minexponent": 5,
        }  # fmt: skip
        sizes.append(f"the {name} {number(np.nanmax(points[0]) - np.nanmin(points[0]))}")
    sentence = (
        f"The parts that add up to {fit.words.outcome}, with {share(fit.level)} intervals. "
        f"From lowest to highest, these span: {', '.join(sizes)}."
    )
    below = {"anchor": f"y{len(shown)}".removesuffix("1")}
    height = 90 + PANEL_HEIGHT * max(len(shown), 2)
    chart = figure(traces, time_title(fit), "", below, None, height, showlegend=False, **axes)
    return Exhibit(sentence, chart)


def drift(fit: Fit) -> Exhibit:
    """Of a random walk. On the log scale, a hundredth is called one per cent."""
    logged, row = fit.posterior.family.leads_with_median(), fit.words.row
    growth = replace(fit.posterior.parameter("drift"), unit=100 if logged else 1)
    called = f"Growth in a {row}" + " (%)" * logged
    sentence = (
        f"{called} is {fit.range(growth)}. The chance that it is really a decline is "
        f"{bold(percent(growth.cdf(0)[0]))}, which the plug-in takes no account of."
    )
    layers = [Layer("Posterior", growth)]
    return Exhibit(sentence, fit.chart("drift", layers, called, marks={"No growth": 0}))


def findings(fit: Fit) -> Exhibit:
    series = fitted_series(fit)
    chances = series.chances()
    sentence = (
        "No one model is picked. The forecast averages over many, each as the data favour it."
    )
    if chances["a cycle"] > 0.5:
        length = number(cycle_length(series.distribution), 10)
        sentence += f" The cycle takes about {bold(length)} {series.term.clock.unit}s."
    shown = {
        "The series has": list(map(capital, chances)),
        "Chance": [
            f"about {5 * round(20 * c)}%" if 0.03 < c < 0.97 else _sure(c) for c in chances.values()
        ],
    }
    return Exhibit(sentence, table=pd.DataFrame(shown))


def _sure(chance: float) -> str:
    return "almost none" if chance < 0.5 else "almost certain"


def blanks(fit: Fit, truth: np.ndarray | None = None) -> Exhibit:
    """`truth` holds a value for each blank that was hidden on purpose, and NaN for the others."""
    series, level = fitted_series(fit), fit.level
    if not len(filled := series.blanks()):
        return Exhibit(f"{capital(fit.words.outcome)} has no blanks.")
    tails = np.array([[1], [1 - level], [1 + level]]) / 2
    points = fit.memory.recall("blanks filled", (fit.key, level), lambda: filled.ppf(tails))
    x, shown = fan.along(filled.times), filled.times.argsort()[-MOST_ROWS:]
    traces = [fan.history(*seen(fit, MOST_ROWS), filled.discrete)]
    traces.append(upright(whiskers(x[shown], points[:, shown], IMPUTED, "Filled")))
    widest = int(np.nan_to_num(points[2] - points[1]).argmax())
    sentence = (
        f"{counted(len(filled), 'blank is', 'blanks are')} filled from the values on both sides. "
        f"The widest {share(level)} interval is for {when(fit, filled.times[widest])}: "
        f"{bold(span(points[1, widest], points[2, widest], filled.discrete))}."
    )
    if truth is not None and (hidden := np.isfinite(truth)).any():
        traces.append(dots(x, truth, TRUTH, "Hidden", symbol="x"))
        caught = ((points[1] <= truth) & (truth <= points[2])).sum()
        sentence += f" They caught {bold(f'{caught} of the {hidden.sum()}')} hidden values."
    return Exhibit(sentence, figure(traces, time_title(fit), capital(fit.words.outcome)))


def backtest(fit: Fit, found: SeriesBacktest) -> Exhibit:
    rows, traces = found.rows, list[Spec]()
    end = None
    for origin, own in list(rows.groupby("origin"))[::-1]:  # those that do not overlap
        if end is None or own["time"].max() <= end:
            x, points = fan.along(own["time"]), own[POINTS].to_numpy().T
            traces += fan.band(x, points, "Forecast from a past date" * (end is None))
            end = origin
    traces.append(fan.history(*seen(fit, min(max(3 * len(rows), 200), MOST_ROWS))))
    chart = figure(traces, time_title(fit), capital(fit.words.outcome))
    return Exhibit("⚠ " * (not found.passed) + found.verdict, chart, notes=found.notes)


def by_horizon(fit: Fit, found: SeriesBacktest) -> Exhibit:
    table, unit = found.horizons, fitted_series(fit).term.clock.unit
    x, marks = table["horizon"], {"mode": "lines+markers"} if len(table) < 30 else {}
    traces = [
        line(x, table["error"], POSTERIOR, "Error") | marks,
        line(x, table["naive_error"], OTHER, "Naive forecast's error") | marks,
        line(x, table["inside"], POSTERIOR, width=1.5) | marks | {"yaxis": "y2"},
        line(x, [fit.level] * len(x), DATA, width=1) | {"yaxis": "y2"},
    ]
    first, last = table.iloc[0], table.iloc[-1]
    sentence = " ".join(
        f"{capital(periods(fit, int(row.horizon)))} ahead, the error averaged "
        f"{bold(number(row.error))} (naive: {number(row.naive_error)}), and the intervals caught "
        f"{row.inside:.0%}."
        for row in [first, last][: len(table)]
    )
    errors = {"domain": [0.42, 1], "rangemode": "tozero"}
    caught = {"domain": [0, 0.32], "range": [0, 1.1], "tickformat": ".0%", "dtick": 0.5}
    caught |= {"title": {"text": "Caught"}, "automargin": True, "zeroline": False}
    ahead = {"anchor": "y2", "dtick": 1 if x.max() < 12 else None}
    chart = figure(traces, f"{capital(unit)}s ahead", "Average error", ahead, errors, yaxis2=caught)
    return Exhibit(sentence, chart, notes=(f"The grey line is the promised {percent(fit.level)}.",))


def steps(fit: Fit) -> list[tuple[str, str]]:
    """Sentences, each with its formula."""
    series = fitted_series(fit)
    y = r"\log y" if series.family.leads_with_median() else "y"
    if series.term.walk:
        return [
            (
                "Each step is the drift plus a surprise:",
                rf"{y}_t = {y}_{{t-1}} + \mu + \varepsilon_t,\quad "
                r"\varepsilon_t \sim \text{Normal}(0,\ \sigma^2)",
            ),
            (
                "Under the reference prior, n steps give this forecast for h periods ahead:",
                rf"{y}_{{T+h}} \sim {y}_T + h\hat\mu + s\sqrt{{h + h^2/n}}\; t_{{n-1}}",
            ),
            (
                "The plug-in leaves out the doubt about the drift, which grows with h:",
                rf"{y}_{{T+h}} \sim \text{{Normal}}({y}_T + h\hat\mu,\ h s^2)",
            ),
        ]
    slopes, normal = (
        r" + x_t^\top \beta" * bool(series.problem.values),
        series.distribution.space.normal,
    )
    scale = "g(y_t)" if len(series.distribution.space.powers) > 1 else f"{y}_t"
    return [
        *[("The family:", series.family.maths)] * (not normal),
        (
            "A level, a cycle, the seasons and noise add up"
            + (
                ", where g is the value itself, its square root or its log:"
                if "g(" in scale
                else ":"
            ),
            (scale if normal else r"\eta_t") + rf" = \ell_t + c_t + s_t{slopes} + \varepsilon_t",
        ),
        (
            "The level moves by a drift, a slope that fades, and what lasts of each surprise:",
            r"\ell_t = \ell_{t-1} + d + b_t + u_t,\quad b_t = \phi\, b_{t-1} + v_t",
        ),
        (
            "The forecast averages over the sizes θ of these changes, which may be zero:",
            r"p(y_{T+h} \mid \text{data}) = \int p(y_{T+h} \mid \text{data}, \theta)\, "
            r"p(\theta \mid \text{data})\, d\theta",
        ),
    ]
