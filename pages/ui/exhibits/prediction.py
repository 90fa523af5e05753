"""What comes next."""

from collections.abc import Callable
from operator import methodcaller

import numpy as np
import pandas as pd

from core import Predictive, Reference
from core.exports.predictions import spelled
from core.fitting import solve
from core.lessons.cases import along
from core.models.defaults import reference_obstacle
from core.models.variables import level_name
from core.priors import NormalInverseChiSquared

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
from ..study import Exhibit, Study
from ..text import bold, capital, number, percent, share, short, span
from . import labels
from .groups import whose


def yes_label(study: Study) -> str:
    problem = study.problem
    assert study.future.labels is not None
    return spelled(problem.table, problem.model.formula.outcome, study.future.labels[1])


def headline(study: Study) -> str:
    future, words = study.future, study.words
    if future.labels:
        chance = bold(percent(future.sf(0)[0]))
        return f"The chance that {words.outcome} is '{yes_label(study)}'{whose(study)} is {chance}."
    by_median = study.typical == "median" or (future.atoms and np.isinf(future.mean()[0]))
    lead = "has a median of" if by_median else "is expected to be"
    exactly = (
        f" The chance of exactly {short(atom)} is {bold(percent(future.pdf(atom)[0]))}."
        for atom in future.atoms
    )
    return (
        f"For a new {words.row}{' like this' * bool(study.problem.values)}{whose(study)}, "
        f"{words.outcome} {lead} {bold(study.centre(future))}; {study.range(future)}."
    ) + "".join(exactly)


def answer(study: Study, sentence: str = "", marks: dict[str, float] | None = None) -> Exhibit:
    def prior_free() -> list[Layer]:
        layers = _plug_in(study)
        if conjugate and not reference_obstacle(study.problem):
            reference = solve(study.problem, Reference()).predict(study.case)
            layers.append(Layer("Reference prior", reference, OTHER, curve=False))
        return layers

    if study.many_labels:
        return labels.answer(study)
    conjugate = isinstance(study.posterior.prior, NormalInverseChiSquared)
    others = study.memory.recall("plug-in", (study.data_key, study.case_key, conjugate), prior_free)
    layers = [Layer("Bayesian", study.future), *others]
    chart = study.chart(
        "answer", layers, capital(study.words.outcome), marks=marks, height=ANSWER_HEIGHT
    )
    return Exhibit(sentence or headline(study), chart)


def _plug_in(
    study: Study, ask: Callable[[Predictive], Predictive] = lambda one: one
) -> list[Layer]:
    return [Layer("Plug-in", ask(study.plug_in), PLUG_IN)] if study.plug_in else []


def threshold(study: Study, cut_off: float) -> Exhibit:
    chance = study.posterior.chance_above(cut_off, study.case)
    (lower,), (upper,) = chance.interval(study.level)
    sentence = (
        f"The chance of more than {short(cut_off)} is "
        f"{bold(percent(study.future.sf(cut_off)[0]))}. "
        f"The long-run share of such {study.words.rows} is itself uncertain: {percent(lower)} to "
        f"{percent(upper)} with {share(study.level)} probability."
    )
    if study.plug_in:
        sentence += f" The plug-in takes it to be exactly {percent(study.plug_in.sf(cut_off)[0])}."
    if upper - lower < 1e-6:
        return Exhibit(sentence)
    title = f"Long-run share of {study.words.rows} above {short(cut_off)}"
    layers = [Layer("Posterior", chance)]
    return Exhibit(sentence, study.chart("chance", layers, title, shares=True))


def several(study: Study, summary: str, k: int) -> Exhibit:
    """`summary` is "total", "average" or "maximum"."""
    summarise = methodcaller(summary, k)
    group = summarise(study.future)
    what = f"{summary} over the next {k:,} {study.words.rows}"
    sentence = (
        f"The {what}{whose(study)} is about {bold(study.centre(group))}; {study.range(group)}. "
        f"These {study.words.rows} share the same unknown parameters, which the plug-in ignores."
    )
    layers = [Layer("Bayesian", group), *_plug_in(study, summarise)]
    return Exhibit(
        sentence, study.chart("several", layers, f"{capital(study.words.outcome)}: {what}")
    )


def difference(study: Study) -> Exhibit:
    gap = study.future.difference()
    sentence = f"Two new {study.words.rows}{whose(study)} will differ by {study.range(gap)}."
    layers = [Layer("Bayesian", gap), *_plug_in(study, Predictive.difference)]
    title = f"Difference in {study.words.outcome}, first less second"
    return Exhibit(sentence, study.chart("difference", layers, title))


def comparison(study: Study, other: pd.DataFrame, names: tuple[str, str]) -> Exhibit:
    found = study.posterior.compare(pd.concat([study.case, other], ignore_index=True))
    gap, row, (first, second) = found.typical_difference, study.words.row, names
    typical = "chance" if study.future.labels else study.typical
    sentence = (
        f"The {typical} for {first} less that for {second} is {bold(study.centre(gap))}; "
        f"{study.range(gap)}. The chance that it is above zero is "
        f"{percent(found.chance_typically_larger)}. One new {row} of the first kind exceeds one of "
        f"the second with probability {bold(percent(found.chance_larger))}."
    )
    layers = [Layer(f"Between the {typical}s", gap)]
    if not study.future.discrete:
        layers.append(Layer(f"Between two new {study.words.rows}", found.difference, OTHER))
    title = f"Difference in {study.words.outcome}"
    return Exhibit(sentence, study.chart("comparison", layers, title, marks={"No difference": 0}))


def long_run(study: Study) -> Exhibit:
    typical, words = study.posterior.predict_typical(study.case), study.words
    sentence = (
        f"The {study.typical} of all such {words.rows} is {study.range(typical)}. More data would "
        f"narrow that without end, but not the range for one new {words.row}."
    )
    layers = [Layer(f"The {study.typical}", typical, OTHER)]
    if not study.future.discrete:
        layers.insert(0, Layer(f"One new {words.row}", study.future))
    return Exhibit(sentence, study.chart("long run", layers, capital(words.outcome), fit_all=True))


def trend(study: Study, name: str) -> Exhibit:
    if study.many_labels:
        return labels.trend(study, name)
    problem, words, posterior = study.problem, study.words, study.posterior
    cases = along(problem, study.case, name)
    typical = posterior.predict_typical(cases)
    bands: dict[str, Predictive] = {f"The {study.typical}": typical}
    if not study.future.labels:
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
        ends, colour = band.interval(study.level), POSTERIOR if band is not typical else OTHER
        if categorical:
            traces.append(upright(whiskers(x + 0.15 * place, (middle, *ends), colour, label)))
        else:
            traces.append(area(x, *ends, colour, label, 0.18 + 0.2 * place))
    if not categorical:
        traces.append(line(x, middle, OTHER, dash="solid"))
    held = " with the other predictors held as described" * (len(problem.values) > 1)
    width = np.nanmax(middle) - np.nanmin(middle)
    moves = (
        f"runs from {span(np.nanmin(middle), np.nanmax(middle))}"
        if categorical
        else f"goes from {number(middle[0], width)} to {number(middle[-1], width)}"
    )
    sentence = (
        f"Across '{name}'{held}, the {'chance' if study.future.labels else study.typical} {moves}. "
        f"Each {'bar' if categorical else 'band'} holds {share(study.level)} probability."
    )
    x_axis = by_label(list(map(level_name, cases[name]))) if categorical else None
    return Exhibit(sentence, figure(traces, name, capital(words.outcome), x_axis))
