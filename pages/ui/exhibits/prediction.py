"""What comes next."""

from collections.abc import Callable
from dataclasses import replace
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from core import NormalInverseChiSquared, Predictive, Reference, solve
from core.exports import spelled
from core.lessons import along
from core.models import level_name, reference_obstacle

from ..charts.base import (
    ANSWER_HEIGHT,
    DATA,
    IMPUTED,
    OTHER,
    PLUG_IN,
    POSTERIOR,
    area,
    by_label,
    dots,
    figure,
    line,
    thinned,
    upright,
    whiskers,
)
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, counted, number, percent, share, short
from . import labels
from .groups import whose


def yes_label(fit: Fit) -> str:
    problem = fit.problem
    assert fit.future.labels is not None
    return spelled(problem.table, problem.model.formula.outcome, fit.future.labels[1])


def headline(fit: Fit) -> str:
    future, words = fit.future, fit.words
    for_whom = f"For a new {words.row}{' like this' * bool(fit.problem.values)}{whose(fit)}"
    if future.labels:
        chance = bold(percent(future.sf(0)[0]))
        return f"{for_whom}, the chance that {words.outcome} is '{yes_label(fit)}' is {chance}."
    by_median = fit.typical == "median" or (future.atoms and np.isinf(future.mean()[0]))
    lead = "has a median of" if by_median else "is expected to be"
    trials = fit.problem.model.trials
    out_of = f" out of {short(fit.case[trials].iloc[0])}" if trials else ""
    exactly = (
        f" The chance of exactly {short(atom)} is {bold(percent(future.pdf(atom)[0]))}."
        for atom in future.atoms
    )
    return (
        f"{for_whom}, {words.outcome} {lead} {bold(fit.centre(future))}{out_of}; "
        f"{fit.range(future)}."
    ) + "".join(exactly)


def answer(fit: Fit, sentence: str = "", marks: dict[str, float] | None = None) -> Exhibit:
    def prior_free() -> list[Layer]:
        layers = _plug_in(fit)
        if conjugate and not reference_obstacle(fit.problem):
            reference = solve(fit.problem, Reference()).predict(fit.case)
            layers.append(Layer("Reference prior", reference, OTHER, curve=False))
        return layers

    if fit.many_labels:
        return labels.answer(fit)
    conjugate = isinstance(fit.posterior.prior, NormalInverseChiSquared)
    others = fit.memory.recall("plug-in", (fit.data_key, fit.case_key, conjugate), prior_free)
    exact = conjugate or (fit.posterior.exact and not fit.problem.values)
    layers = [Layer("Bayesian", fit.future), *others, *labels.prior_alone(fit.before, exact)]
    look: dict[str, Any] = {"marks": marks, "height": ANSWER_HEIGHT}
    if fit.future.labels:
        layers.append(labels.shares_seen(fit))
    else:
        look["data"] = data_called(fit), fit.observed
    chart = fit.chart("answer", layers, capital(fit.words.outcome), **look)
    return Exhibit(sentence or headline(fit), chart)


def data_called(fit: Fit) -> str:
    data, words = fit.observed, fit.words
    rows = counted(data.rows, words.row, words.rows)
    if data.rescaled:
        return f"Data: {rows}, scaled to this size"
    return f"Data: {'all ' * bool(fit.problem.values)}{rows}"


def _plug_in(fit: Fit, ask: Callable[[Predictive], Predictive] = lambda one: one) -> list[Layer]:
    return [Layer("Plug-in", ask(fit.plug_in), PLUG_IN)] if fit.plug_in else []


def threshold(fit: Fit, cut_off: float) -> Exhibit:
    chance = fit.posterior.chance_above(cut_off, fit.case)
    (lower,), (upper,) = chance.interval(fit.level)
    sentence = (
        f"The chance of more than {short(cut_off)} is "
        f"{bold(percent(fit.future.sf(cut_off)[0]))}. "
        f"The long-run share of such {fit.words.rows} is {fit.chance_range(chance)}."
    )
    if fit.plug_in:
        sentence += f" The plug-in takes it to be {percent(fit.plug_in.sf(cut_off)[0])}."
    if upper - lower < 1e-6:
        return Exhibit(sentence)
    title = f"Long-run share of {fit.words.rows} above {short(cut_off)}"
    layers = [Layer("Posterior", chance)]
    return Exhibit(sentence, fit.chart("chance", layers, title, shares=True))


def several(fit: Fit, summary: str, k: int) -> Exhibit:
    """`summary` is "total", "average" or "maximum"."""
    summarise = methodcaller(summary, k)
    group = summarise(fit.future)
    what = f"{summary} over the next {counted(k, fit.words.row, fit.words.rows)}"
    sentence = (
        f"The {what}{whose(fit)} is about {bold(fit.centre(group))}; {fit.range(group)}. "
        f"These {fit.words.rows} share the same unknown parameters, which the plug-in ignores."
    )
    layers = [Layer("Bayesian", group), *_plug_in(fit, summarise)]
    return Exhibit(sentence, fit.chart("several", layers, f"{capital(fit.words.outcome)}: {what}"))


def difference(fit: Fit) -> Exhibit:
    gap = fit.future.difference()
    sentence = f"Two new {fit.words.rows}{whose(fit)} will differ by {fit.range(gap)}."
    layers = [Layer("Bayesian", gap), *_plug_in(fit, Predictive.difference)]
    title = f"Difference in {fit.words.outcome}, first less second"
    return Exhibit(sentence, fit.chart("difference", layers, title))


def comparison(fit: Fit, other: pd.DataFrame, names: tuple[str, str]) -> Exhibit:
    found = fit.posterior.compare(pd.concat([fit.case, other], ignore_index=True))
    gap, row, (first, second) = found.typical_difference, fit.words.row, names
    typical = "chance" if fit.future.labels else fit.typical
    points = " percentage points" * bool(fit.future.labels)
    gap = replace(gap, unit=100) if points else gap
    sentence = (
        f"The {typical} for {first} less that for {second} is {bold(fit.centre(gap))}{points}; "
        f"{fit.range(gap)}. The chance that it is above zero is "
        f"{percent(found.chance_typically_larger)}. One new {row} of the first kind exceeds one of "
        f"the second with probability {bold(percent(found.chance_larger))}."
    )
    layers = [Layer(f"Between the {typical}s", gap)]
    if not fit.future.discrete:
        layers.append(Layer(f"Between two new {fit.words.rows}", found.difference, OTHER))
    title = f"Difference in {'the chance, in points' if points else fit.words.outcome}"
    chart = fit.chart("comparison", layers, title, marks={"No difference": 0}, fit_all=True)
    return Exhibit(sentence, chart)


def long_run(fit: Fit) -> Exhibit:
    if fit.future.labels:
        return labels.long_run_share(
            fit, fit.posterior.predict_typical(fit.case), f"'{yes_label(fit)}'"
        )
    typical, words = fit.posterior.predict_typical(fit.case), fit.words
    sentence = (
        f"The {fit.typical} of all such {words.rows} is {fit.range(typical)}. More data would "
        f"narrow that without end, but not the range for one new {words.row}."
    )
    layers = [Layer(f"The {fit.typical}", typical, OTHER)]
    if not fit.future.discrete:
        layers.insert(0, Layer(f"One new {words.row}", fit.future))
    return Exhibit(sentence, fit.chart("long run", layers, capital(words.outcome), fit_all=True))


def trend(fit: Fit, name: str) -> Exhibit:
    if fit.many_labels:
        return labels.trend(fit, name)
    problem, words, posterior = fit.problem, fit.words, fit.posterior
    cases = along(problem, fit.case, name)
    typical = posterior.predict_typical(cases)
    bands: dict[str, Predictive] = {
        f"The {'chance' if fit.future.labels else fit.typical}": typical
    }
    if not fit.future.labels:
        bands = {f"One new {words.row}": posterior.predict(cases), **bands}
    middle, rows = typical.median(), thinned(len(problem.table))
    seen = np.where(problem.outcome.seen, problem.outcome.lower, np.nan)[rows]
    categorical = name in problem.levels
    x = np.arange(len(cases)) if categorical else cases[name].to_numpy()
    at = (problem.values[name] - 0.15 if categorical else problem.table.frame[name].to_numpy())[
        rows
    ]
    traces = [dots(at, seen, DATA, "Data", size=6, opacity=0.7)] * (problem.model.size is None)
    if traces and (cut := problem.outcome.censored[rows]).any():
        limits = problem.outcome.take(rows).rough[cut]
        traces.append(dots(at[cut], limits, IMPUTED, "Censored: its limit", symbol="diamond-open"))
    for place, (label, band) in enumerate(bands.items()):
        ends, colour = band.interval(fit.level), POSTERIOR if band is not typical else OTHER
        if categorical:
            traces.append(upright(whiskers(x + 0.15 * place, (middle, *ends), colour, label)))
        else:
            traces.append(area(x, *ends, colour, label, 0.18 + 0.2 * place))
    if not categorical:
        traces.append(line(x, middle, OTHER, dash="solid"))
    held = " with the other predictors held as described" * (len(problem.values) > 1)
    extremes = (np.nanmin(middle), np.nanmax(middle)) if categorical else (middle[0], middle[-1])
    width = np.nanmax(middle) - np.nanmin(middle)
    first, last = (percent(at) if fit.future.labels else number(at, width) for at in extremes)
    moves = f"stays at {first}" if first == last else f"goes from {first} to {last}"
    sentence = (
        f"Across '{name}'{held}, the {'chance' if fit.future.labels else fit.typical} {moves}. "
        f"Each {'bar' if categorical else 'band'} holds {share(fit.level)} probability."
    )
    x_axis = by_label(list(map(level_name, cases[name]))) if categorical else None
    titles, y_axis = (name, capital(words.outcome)), None
    if fit.future.labels:
        titles, y_axis = (titles[0], f"Chance of '{yes_label(fit)}'"), {"tickformat": "~%"}
    return Exhibit(sentence, figure(traces, *titles, x_axis, y_axis))
