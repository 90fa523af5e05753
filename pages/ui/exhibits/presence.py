"""Counts with more zeros than chance gives: where is the thing counted present?"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core import Predictive
from core.fitting import solve
from core.lessons import presence
from core.models.problem import prepare
from core.predictive import Sample

from ..charts.base import DATA, OTHER, POSTERIOR, TRUTH, bars, contours, dots, faint, figure
from ..charts.distribution import Layer
from ..study import Exhibit, Study
from ..text import bold, capital, number, percent
from .parameters import trace_chart

PRESENCE = "presence_probability"


def frequencies(study: Study) -> Exhibit:
    known = study.problem.outcome.take(study.problem.usable)
    top = int(min(known.lower.max() + 1, 120))
    x, observed = (
        np.arange(top + 1),
        np.bincount(known.lower[known.lower <= top].astype(int), minlength=top + 1),
    )
    plain = replace(study.analysis.model, family="poisson")
    poisson = study.memory.recall(
        "poisson", study.data_key, lambda: solve(prepare(study.problem.table, plain)).predict()
    )
    ours, theirs = (len(known.lower) * future.pdf(x) for future in (study.future, poisson))
    traces = [
        bars(x, observed, faint(DATA, 0.55), "Observed"),
        dots(x, ours, POSTERIOR, study.posterior.family.label, size=10),
        dots(x, theirs, OTHER, "Poisson", size=8),
    ]
    sentence = (
        f"{bold(f'{observed[0]:,}')} {study.words.rows} have a count of zero. This model expects "
        f"{number(ours[0], 100)}, and a plain Poisson {number(theirs[0], 100)}."
    )
    return Exhibit(
        sentence, figure(traces, capital(study.words.outcome), capital(study.words.rows))
    )


def zero_sentence(study: Study) -> str:
    if not (study.problem.outcome.lower[study.problem.usable] == 0).any():
        return f"No {study.words.row} has a count of zero."
    chance = bold(percent(presence.chance_occupied_given_zero(study.posterior)))
    row, present = study.words.row, study.words.present
    return f"Where none was found, the chance that the {row} is {present} is {chance}."


def each_zero(study: Study) -> Exhibit:
    zeros, chances = presence.zeros_occupied(study.posterior)
    rows = study.words.rows
    if not len(zeros):
        return Exhibit(f"None of the {rows} has a count of zero.")
    table = study.problem.table.take(zeros).as_written()
    table.insert(0, "chance present", chances.round(3), allow_duplicates=True)
    sentence = (
        f"Nothing was counted in {len(zeros):,} {rows}, yet it is expected to be present in about "
        f"{bold(number(chances.sum(), len(zeros) * 10))} of them. Here is each one's chance, "
        "highest first."
    )
    return Exhibit(sentence, table=table.iloc[np.argsort(-chances, kind="stable")])


def occupied(study: Study, truth: float | None) -> Exhibit:
    sites, rows = presence.occupied_sites(study.posterior), study.words.rows
    sentence = (
        f"Of these {study.problem.usable.sum():,} {rows}, the number {study.words.present} is "
        f"{study.range(sites)}. {zero_sentence(study)}"
    )
    marks = {} if truth is None else {"The truth": truth}
    layers = [Layer("Posterior", sites)]
    return Exhibit(
        sentence,
        study.chart("occupied", layers, f"{capital(rows)} {study.words.present}", marks=marks),
    )


def joint(study: Study, truth: Mapping[str, float]) -> Exhibit:
    grids, ranges = [], []
    for name in (PRESENCE, "rate"):
        marginal, true = study.posterior.parameter(name), [truth[name]] if truth else []
        needed, wanted = (np.append(marginal.ppf([t, 1 - t]), true) for t in (0.005, 1e-5))
        held = study.axes.hold(
            ("joint", name), (needed.min(), needed.max()), (wanted.min(), wanted.max())
        )
        grids.append(np.linspace(*held, 71))
        ranges.append(study.range(marginal))
    traces = [
        contours(
            grids[0],
            grids[1],
            np.nan_to_num(presence.joint_density(study.posterior, *grids), posinf=0),
        )
    ]
    if truth:
        traces.append(
            dots([truth[PRESENCE]], [truth["rate"]], TRUTH, "The truth", size=13, symbol="x")
        )
    sentence = (
        f"The share {study.words.present} is {ranges[0]}, and the average where present is "
        f"{ranges[1]}."
    )
    titles = f"Share of {study.words.rows} {study.words.present}", "Average count where present"
    return Exhibit(sentence, figure(traces, *titles, {"tickformat": "~%"}, showlegend=bool(truth)))


def augmentation(study: Study) -> tuple[Exhibit, Exhibit]:
    chains, exact = presence.augmented(study.posterior), study.posterior.parameter(PRESENCE)
    sampled = Predictive.of(Sample(chains.reshape(-1, 1)))
    layers = [Layer("Exact", exact), Layer("Sampled", sampled, OTHER)]
    title = f"Share of {study.words.rows} {study.words.present}"
    agreement = (
        f"Summing exactly gives a mean share of {percent(exact.mean()[0], 1)}; "
        f"{chains.size:,} sweeps of the sampler give {percent(sampled.mean()[0], 1)}."
    )
    return (
        Exhibit(agreement, study.chart("augmented", layers, title, shares=True, height=260)),
        Exhibit(
            f"Each sweep fills in which zeros are {study.words.present}, then draws the share and "
            "the rate.",
            trace_chart(chains, f"Share {study.words.present}"),
        ),
    )
