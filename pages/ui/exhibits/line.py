"""A straight line's posterior, and a row whose place on the line is hidden."""

from dataclasses import replace

import numpy as np

from core import Analysis, Candidates, Posterior, Predictive, solve
from core.lessons import Line, densities_by_draw
from core.models import prepare

from ..charts.base import (
    DATA,
    IMPUTED,
    OTHER,
    POSTERIOR,
    PRIOR,
    TRUTH,
    Spec,
    area,
    bars,
    contours,
    dots,
    faint,
    figure,
    hairlines,
    line,
)
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, number, percent, short, span
from .parameters import trace_chart


def joint(fit: Fit, posterior: Line, height: float, origin: str) -> tuple[Exhibit, Exhibit]:
    """The contours with one slice through them; and the slices so far, adding up."""
    heights, slopes = (
        np.linspace(
            *fit.axes.hold(
                name, tuple(t.ppf(np.array([0.02, 0.98]))), tuple(t.ppf(np.array([0.003, 0.997])))
            ),
            81,
        )
        for name, t in (("height", posterior.height), ("slope", posterior.slope))
    )
    sliced = line([height, height], slopes[[0, -1]], OTHER, "The slice")
    shape = contours(heights, slopes, posterior.density(heights, slopes))
    together = Exhibit(
        f"Intercept and slope together. Their correlation is {number(posterior.correlation, 1)}: "
        "choosing one changes what the other can be.",
        figure([shape, sliced], f"Intercept: {fit.words.outcome} at {origin}", "Slope"),
    )
    given, marginal = posterior.slope_given(height), np.exp(posterior.slope.logpdf(slopes))
    traces = [
        area(slopes, 0, posterior.summed_up_to(height, slopes), POSTERIOR, "Slices so far", 0.35),
        line(slopes, marginal, POSTERIOR, "Marginal"),
        line(slopes, np.exp(given.logpdf(slopes)), OTHER, "This slice"),
    ]
    tallest = np.exp(posterior.slope_given(posterior.height.eta).logpdf(posterior.slope.eta))
    adding = Exhibit(
        f"At this intercept the slope is about {number(given.eta, 4 * given.sigma)}. The slices up "
        f"to here make {bold(percent(float(posterior.height.cdf(height))))} of the slope's "
        "marginal.",
        figure(traces, "Slope", "Probability density", y={"range": [0, 1.05 * tallest]}),
    )
    return together, adding


def averaging(fit: Fit, count: int) -> Exhibit:
    needed, wanted = (tuple(fit.future.ppf([tail, 1 - tail])) for tail in (0.02, 0.002))
    grid = np.linspace(*fit.axes.hold("draws", needed, wanted), 101)
    curves = np.nan_to_num(densities_by_draw(fit.posterior, fit.case, count, grid))
    exact = fit.future.pdf(grid)
    traces = [
        hairlines(grid, curves, faint(DATA, 1 / count**0.22), "One draw"),
        line(grid, curves.mean(axis=0), OTHER, f"Average of {count}"),
        line(grid, exact, POSTERIOR, "The predictive"),
    ]
    gap = np.abs(curves.mean(axis=0) - exact).sum() * (grid[1] - grid[0]) / 2
    sentence = (
        "Each draw from the posterior is one possible truth, with its own curve. With "
        f"{count}, their average is off the predictive by {bold(percent(gap))} of its area."
    )
    y_axis = {"range": [0, fit.axes.top("draws", 2 * exact.max())]}
    return Exhibit(
        sentence, figure(traces, capital(fit.words.outcome), "Probability density", y=y_axis)
    )


def with_hidden(fit: Fit, cell: Candidates) -> Posterior:
    analysis: Analysis = replace(
        fit.analysis, model=replace(fit.analysis.model, candidates=(cell,))
    )
    return analysis.fit(fit.source.table)


def imputed_place(fit: Fit, cell: Candidates, sampled: Predictive | None = None) -> Exhibit:
    values = np.array(cell.values, dtype=float)
    chances = with_hidden(fit, cell).cell(cell.row, cell.column).pdf(values)
    truth = fit.problem.table.frame.loc[cell.row, cell.column]
    traces = [
        bars(values, chances, IMPUTED, "Imputed, exactly"),
        dots(values, cell.probabilities or (), PRIOR, "Prior", size=11),
        line([truth, truth], [0, 1.15 * chances.max()], TRUTH, "The truth"),
    ]
    sentence = (
        f"The likeliest '{cell.column}' is {bold(short(values[chances.argmax()]))}, at "
        f"{percent(chances.max())}. The truth is {short(truth)}."
    )
    if sampled:
        counted = sampled.pdf(values)
        traces.append(dots(values, counted, OTHER, "By MCMC", size=10))
        sentence += f" MCMC is within {100 * np.abs(counted - chances).max():.1f} points of exact."
    x_axis = {"tickvals": values, "tickformat": ".6~g"} if len(values) < 12 else None
    return Exhibit(
        sentence, figure(traces, cell.column, "Probability", x_axis, {"tickformat": "~%"})
    )


def three_ways(fit: Fit, cell: Candidates, marks: dict[str, float]) -> Exhibit:
    table = fit.problem.table
    without = table.take(np.arange(len(table)) != table.position(cell.row))
    dropped = solve(prepare(without, fit.analysis.model), fit.analysis.prior)
    layers = [
        Layer("Full data", fit.future),
        Layer("Row dropped", dropped.predict(fit.case), OTHER),
        Layer("Imputed", with_hidden(fit, cell).predict(fit.case), IMPUTED),
    ]
    full, short_of_a_row, imputed = (
        f"{bold(number(layer.predictive.median()[0], upper[0] - lower[0]))} "
        f"({span(lower[0], upper[0])})"
        for layer in layers
        for lower, upper in [layer.predictive.interval(fit.level)]
    )
    sentence = (
        f"The median is {full} with the full data, {short_of_a_row} with the row dropped, and "
        f"{imputed} with its '{cell.column}' imputed."
    )
    return Exhibit(
        sentence, fit.chart("three ways", layers, capital(fit.words.outcome), marks=marks)
    )


def chains(hidden: np.ndarray, slope: np.ndarray, column: str) -> tuple[Exhibit, Exhibit]:
    return (
        Exhibit(
            f"Each sweep draws the hidden '{column}' given the line…",
            trace_chart(hidden, column, True, 100),
        ),
        Exhibit(
            f"…and then the line given that '{column}'.", trace_chart(slope, "Slope", False, 100)
        ),
    )


def graph(fit: Fit, cell: Candidates) -> Exhibit:
    x, y, rows = cell.column[:14], fit.analysis.model.formula.outcome[:14], fit.words
    nodes = {
        "a": (1, 2, "intercept", POSTERIOR),
        "b": (2.5, 2, "slope", POSTERIOR),
        "s": (4, 2, "sigma", POSTERIOR),
        "y1": (0.6, 1, f"{y}, others", DATA),
        "y2": (2.5, 1, f"{y}, this {rows.row}", DATA),
        "y3": (4.4, 1, f"{y}, next", POSTERIOR),
        "x1": (0.6, 0, f"{x}, others", DATA),
        "x2": (2.5, 0, f"{x}, hidden", IMPUTED),
        "x3": (4.4, 0, f"{x}, next", DATA),
    }
    edges = [(p, f"y{i}") for p in "abs" for i in "123"] + [(f"x{i}", f"y{i}") for i in "123"]
    sentence = (
        "The model as a graph: an arrow runs from each cause to what it bears on. Filled circles "
        f"were seen; open ones are inferred together, the hidden '{cell.column}' among them."
    )
    return Exhibit(sentence, _graph_chart(nodes, edges))


def _graph_chart(
    nodes: dict[str, tuple[float, int, str, str]], edges: list[tuple[str, str]]
) -> Spec:
    axes = {"xref": "x", "yref": "y", "axref": "x", "ayref": "y", "text": "", "arrowhead": 2}
    look = {"standoff": 16, "startstandoff": 16, "arrowcolor": faint(DATA, 0.7), "arrowwidth": 1.3}
    arrows = [
        {"ax": nodes[a][0], "ay": nodes[a][1], "x": nodes[b][0], "y": nodes[b][1]} | axes | look
        for a, b in edges
    ]
    traces = []
    for x, y, label, colour in nodes.values():
        symbol = "circle" if colour == DATA else "circle-open"
        node = dots(
            [x], [y], colour, label, size=26, symbol=symbol, line={"width": 3, "color": colour}
        )
        place = ("bottom center", "bottom right", "top center")[y]
        text = node["name"].replace(", ", ",<br>")  # two lines fit a phone
        traces.append(node | {"mode": "markers+text", "text": [text], "textposition": place})
    hidden, edge = {"visible": False}, dict.fromkeys("lrtb", 0)
    x_axis, y_axis = hidden | {"range": [0, 6.2]}, hidden | {"range": [-0.65, 2.4]}
    return figure(traces, "", "", x_axis, y_axis, annotations=arrows, showlegend=False, margin=edge)
