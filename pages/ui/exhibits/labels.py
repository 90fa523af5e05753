"""An outcome with three labels or more: the chance of each, and how those chances shift."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core import Array, Predictive, listed
from core.lessons import along
from core.models import level_name
from core.predictive import Choices

from ..charts.base import (
    ANSWER_HEIGHT,
    DATA,
    PLUG_IN,
    POSTERIOR,
    PRIOR,
    Spec,
    area,
    bars,
    by_label,
    dots,
    faint,
    figure,
    line,
    upright,
    whiskers,
)
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, counted, for_plotly, percent, share
from .groups import whose

MOST_NAMED, BANDS = 6, 10
SHADES = (0.15, 0.6)  # the lightest and the darkest, on which either theme's text can be read
ROOM_FOR_A_NAME = 0.07


def _each(names: list[str], amounts: list[str], order: Array) -> str:
    parts = [f"'{names[k]}' {bold(amounts[k])}" for k in order[:MOST_NAMED]]
    rest = len(order) - MOST_NAMED
    return listed(parts + [f"less for each of the other {rest}"] * (rest > 0))


def _order(fit: Fit, chances: Array) -> Array:
    """As on the scale, where there is one and it is short; else the likeliest first."""
    short_scale = fit.posterior.ordered and len(chances) <= MOST_NAMED
    return np.arange(len(chances)) if short_scale else np.argsort(-chances, kind="stable")


def prior_alone(before: Predictive | None, exact: bool = True) -> list[Layer]:
    if before is None:
        return []
    return [Layer("The prior alone", before, PRIOR, interval=False, rough=not exact)]


def shares_seen(fit: Fit) -> Layer:
    def shares() -> Predictive:
        outcome = fit.problem.outcome
        places = np.arange(len(outcome.labels or ()))
        counts = np.bincount(outcome.lower[outcome.seen].astype(int), minlength=len(places))
        return Predictive.of(Choices(places, counts / max(int(counts.sum()), 1)))

    seen = fit.memory.recall("shares seen", fit.data_key, shares)
    return Layer(f"Data: share of all {fit.words.rows}", seen, DATA)


def answer(fit: Fit) -> Exhibit:
    words, chances = fit.words, fit.future.chances()[0]
    each = _each(fit.label_names, list(map(percent, chances)), _order(fit, chances))
    sentence = (
        f"For a new {words.row}{' like this' * bool(fit.problem.values)}{whose(fit)}, the "
        f"chances of {words.outcome} are {each}."
    )
    layers = [Layer("Bayesian", fit.future), shares_seen(fit), *prior_alone(fit.before)]
    layers += [Layer("Plug-in", fit.plug_in, PLUG_IN)] if fit.plug_in else []
    return Exhibit(
        sentence, fit.chart("answer", layers, capital(words.outcome), height=ANSWER_HEIGHT)
    )


def _cases(fit: Fit, name: str) -> tuple[pd.DataFrame, Array, Spec | None]:
    """The case along a predictor, where each stands on the axis, and the axis's labels."""
    cases = along(fit.problem, fit.case, name)
    if name in fit.problem.levels:
        return cases, np.arange(len(cases)), by_label(list(map(level_name, cases[name])))
    return cases, cases[name].to_numpy(), None


def trend(fit: Fit, name: str) -> Exhibit:
    """Stacked, with each label written where it is widest."""
    (cases, x, x_axis), names = _cases(fit, name), fit.label_names
    chances = fit.posterior.predict(cases).chances()
    tops, traces, written = chances.cumsum(axis=1), [], []
    shades = (
        np.linspace(*SHADES, len(names))
        if len(names) <= MOST_NAMED
        else np.resize(SHADES, len(names))
    )
    inner = slice(None) if x_axis else slice(len(x) // 6, -len(x) // 6)
    for label, own, top, shade in zip(names, chances.T, tops.T, shades, strict=True):
        hover = {
            "hovertext": [for_plotly(f"{label}: {percent(c)}") for c in own],
            "hoverinfo": "text",
        }
        if x_axis:
            traces.append(bars(x, own, faint(POSTERIOR, shade), base=top - own) | hover)
        else:
            traces.append(area(x, top - own, top, POSTERIOR, opacity=shade))
            traces.append(line(x, top, POSTERIOR, width=1) | hover)
        if own[inner].max() > ROOM_FOR_A_NAME:
            at = np.arange(len(x))[inner][own[inner].argmax()]
            place = x[at].item() if x.dtype.kind in "iuf" else str(x[at])
            text = for_plotly(label if len(label) < 25 else f"{label[:23]}…")
            written.append(
                {"x": place, "y": top[at] - own[at] / 2, "text": text, "showarrow": False}
            )
    most = np.ptp(chances, axis=0).argmax()
    held = " with the other predictors held as described" * (len(fit.problem.values) > 1)
    sentence = (
        f"Across '{name}'{held}, the chance of '{names[most]}' shifts most, between "
        f"{bold(percent(chances[:, most].min()))} and {bold(percent(chances[:, most].max()))}."
    )
    y_axis = {"range": [0, 1], "tickformat": "~%"}
    return Exhibit(
        sentence, figure(traces, name, "Chances, stacked", x_axis, y_axis, annotations=written)
    )


def one_trend(fit: Fit, name: str, label: int) -> Exhibit:
    problem, called = fit.problem, fit.label_names[label]
    (cases, x, x_axis), values = _cases(fit, name), problem.values[name]
    chance = fit.about(label).posterior.predict_typical(cases)
    middle, ends = chance.mean(), chance.interval(fit.level)
    known = problem.outcome.seen & ~np.isnan(values)
    at = values if x_axis else problem.table.frame[name].to_numpy()
    seen = pd.DataFrame({"at": at[known], "yes": problem.outcome.lower[known] == label})
    few = x_axis or seen["at"].nunique() <= BANDS
    bands = seen["at"].to_numpy() if few else pd.qcut(values[known], BANDS, duplicates="drop").codes
    shares = seen.groupby(bands).mean()
    if x_axis:
        traces = [upright(whiskers(x, (middle, *ends), POSTERIOR, "The chance"))]
    else:
        traces = [area(x, *ends, POSTERIOR, "The chance"), line(x, middle, POSTERIOR)]
    traces.append(
        dots(shares["at"], shares["yes"], DATA, f"Share of all {fit.words.rows}", symbol="x")
    )
    sentence = f"The chance of '{called}' alone, with its {share(fit.level)} interval."
    y_axis = {"rangemode": "tozero", "tickformat": "~%"}
    return Exhibit(sentence, figure(traces, name, f"Chance of '{called}'", x_axis, y_axis))


def long_run(fit: Fit, label: int, or_higher: bool = False) -> Exhibit:
    called = f"'{fit.label_names[label]}'{' or higher' * or_higher}"
    if or_higher:
        chance = fit.posterior.chance_above(label - 1, fit.case)
    else:
        chance = fit.about(label).posterior.predict_typical(fit.case)
    return long_run_share(fit, chance, called)


def long_run_share(fit: Fit, chance: Predictive, called: str) -> Exhibit:
    words = fit.words
    sentence = (
        f"The chance of {called} is {bold(percent(chance.mean()[0]))}. The long-run share of such "
        f"{words.rows} is {fit.chance_range(chance)}."
    )
    title = f"Long-run share of {words.rows} with {called}"
    return Exhibit(sentence, fit.chart("share", [Layer("Posterior", chance)], title, shares=True))


def how_many(fit: Fit, label: int, k: int) -> Exhibit:
    one, called, rows = fit.about(label), fit.label_names[label], fit.words.rows
    count = one.future.total(k)
    sentence = (
        f"Of the next {counted(k, fit.words.row, rows)}{whose(fit)}, about "
        f"{bold(fit.centre(count))} will be '{called}'; {fit.range(count)}."
    )
    layers = [Layer("Bayesian", count)]
    layers += [Layer("Plug-in", one.plug_in.total(k), PLUG_IN)] if one.plug_in else []
    return Exhibit(sentence, fit.chart("how many", layers, f"{capital(rows)} with '{called}'"))


def comparison(fit: Fit, other: pd.DataFrame, label: int) -> tuple[Exhibit, Exhibit]:
    both, called = pd.concat([fit.case, other], ignore_index=True), fit.label_names[label]
    layers = [
        Layer("The first", fit.future),
        Layer("The second", fit.posterior.predict(other), DATA),
    ]
    sentence = f"The chances of {fit.words.outcome} for each of the two."
    if fit.posterior.ordered:
        gap = fit.posterior.compare(both).difference
        sentence = (
            f"A new {fit.words.row} of the first kind is higher on the scale with probability "
            f"{bold(percent(gap.sf(0)[0]))}, and lower with {bold(percent(gap.cdf(-1)[0]))}."
        )
    each = Exhibit(sentence, fit.chart("both", layers, capital(fit.words.outcome)))
    gap = replace(fit.about(label).posterior.compare(both).typical_difference, unit=100)
    sentence = (
        f"The chance of '{called}' for the first less that for the second is "
        f"{bold(fit.centre(gap))} percentage points; {fit.range(gap)}."
    )
    title, marks = f"Difference in the chance of '{called}', in points", {"No difference": 0}
    return each, Exhibit(sentence, fit.chart("gap", [Layer("Posterior", gap)], title, marks=marks))


def expected_counts(fit: Fit, future: Predictive) -> str:
    counts = np.nansum(future.chances(), axis=0)
    return _each(fit.label_names, [f"{count:,.1f}" for count in counts], _order(fit, counts))
