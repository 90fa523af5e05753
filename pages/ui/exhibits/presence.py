"""Counts with more zeros than chance gives: where is the thing counted present?"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core import Predictive, solve
from core.lessons import presence
from core.models import prepare
from core.predictive import Sample

from ..charts.base import DATA, OTHER, POSTERIOR, TRUTH, bars, contours, dots, faint, figure
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, number, percent
from .parameters import trace_chart

PRESENCE = "presence_probability"


def frequencies(fit: Fit) -> Exhibit:
    known = fit.problem.outcome.take(fit.problem.usable)
    top = int(min(known.lower.max() + 1, 120))
    x, observed = (
        np.arange(top + 1),
        np.bincount(known.lower[known.lower <= top].astype(int), minlength=top + 1),
    )
    plain = replace(fit.analysis.model, family="poisson")
    poisson = fit.memory.recall(
        "poisson", fit.data_key, lambda: solve(prepare(fit.problem.table, plain)).predict()
    )
    ours, theirs = (len(known.lower) * future.pdf(x) for future in (fit.future, poisson))
    traces = [
        bars(x, observed, faint(DATA, 0.55), "Observed"),
        dots(x, ours, POSTERIOR, fit.posterior.family.label, size=10),
        dots(x, theirs, OTHER, "Poisson", size=8),
    ]
    sentence = (
        f"{bold(f'{observed[0]:,}')} {fit.words.rows} have a count of zero. This model expects "
        f"{number(ours[0], 100)}, and a plain Poisson {number(theirs[0], 100)}."
    )
    return Exhibit(sentence, figure(traces, capital(fit.words.outcome), capital(fit.words.rows)))


def zero_sentence(fit: Fit) -> str:
    if not (fit.problem.outcome.lower[fit.problem.usable] == 0).any():
        return f"No {fit.words.row} has a count of zero."
    chance = bold(percent(presence.chance_occupied_given_zero(fit.posterior)))
    row, present = fit.words.row, fit.words.present
    return f"Where none was found, the chance that the {row} is {present} is {chance}."


def each_zero(fit: Fit) -> Exhibit:
    zeros, chances = presence.zeros_occupied(fit.posterior)
    rows = fit.words.rows
    if not len(zeros):
        return Exhibit(f"None of the {rows} has a count of zero.")
    table = fit.problem.table.take(zeros).as_written()
    table.insert(0, "chance present", chances.round(3), allow_duplicates=True)
    sentence = (
        f"Nothing was counted in {len(zeros):,} {rows}, yet it is expected to be present in about "
        f"{bold(number(chances.sum(), len(zeros) * 10))} of them. Here is each one's chance, "
        "highest first."
    )
    return Exhibit(sentence, table=table.iloc[np.argsort(-chances, kind="stable")], chances=(0,))


def occupied(fit: Fit, truth: float | None) -> Exhibit:
    sites, rows = presence.occupied_sites(fit.posterior), fit.words.rows
    sentence = (
        f"Of these {fit.problem.usable.sum():,} {rows}, the number {fit.words.present} is "
        f"{fit.range(sites)}. {zero_sentence(fit)}"
    )
    marks = {} if truth is None else {"The truth": truth}
    layers = [Layer("Posterior", sites)]
    return Exhibit(
        sentence,
        fit.chart("occupied", layers, f"{capital(rows)} {fit.words.present}", marks=marks),
    )


def joint(fit: Fit, truth: Mapping[str, float]) -> Exhibit:
    grids, ranges = [], []
    for name in (PRESENCE, "rate"):
        marginal, true = fit.posterior.parameter(name), [truth[name]] if truth else []
        needed, wanted = (np.append(marginal.ppf([t, 1 - t]), true) for t in (0.005, 1e-5))
        held = fit.axes.hold(
            ("joint", name), (needed.min(), needed.max()), (wanted.min(), wanted.max())
        )
        grids.append(np.linspace(*held, 71))
        ranges.append((fit.chance_range if name == PRESENCE else fit.range)(marginal))
    traces = [
        contours(
            grids[0],
            grids[1],
            np.nan_to_num(presence.joint_density(fit.posterior, *grids), posinf=0),
        )
    ]
    if truth:
        traces.append(
            dots([truth[PRESENCE]], [truth["rate"]], TRUTH, "The truth", size=13, symbol="x")
        )
    sentence = (
        f"The share {fit.words.present} is {ranges[0]}, and the average where present is "
        f"{ranges[1]}."
    )
    titles = f"Share of {fit.words.rows} {fit.words.present}", "Average count where present"
    return Exhibit(sentence, figure(traces, *titles, {"tickformat": "~%"}, showlegend=bool(truth)))


def augmentation(fit: Fit) -> tuple[Exhibit, Exhibit]:
    chains, exact = presence.augmented(fit.posterior), fit.posterior.parameter(PRESENCE)
    sampled = Predictive.of(Sample(chains.reshape(-1, 1)))
    layers = [Layer("Exact", exact), Layer("Sampled", sampled, OTHER)]
    title = f"Share of {fit.words.rows} {fit.words.present}"
    agreement = (
        f"Summing exactly gives a mean share of {percent(exact.mean()[0], 1)}; "
        f"{chains.size:,} sweeps of the sampler give {percent(sampled.mean()[0], 1)}."
    )
    return (
        Exhibit(agreement, fit.chart("augmented", layers, title, shares=True, height=260)),
        Exhibit(
            f"Each sweep fills in which zeros are {fit.words.present}, then draws the share and "
            "the rate.",
            trace_chart(chains, f"Share {fit.words.present}"),
        ),
    )
