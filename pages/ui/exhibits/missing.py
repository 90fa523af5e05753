"""Where the holes are, what is imputed in them, and what that changes."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core import Posterior, as_table, missingness
from core.checks import ImputationTest
from core.models import Problem, level_name

from ..charts.base import (
    DATA,
    IMPUTED,
    OTHER,
    POSTERIOR,
    TRUTH,
    area,
    bars,
    by_label,
    dots,
    downwards,
    faint,
    figure,
    line,
    thinned,
    upright,
    whiskers,
)
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, counted, number, percent, share, span

MOST_PATTERNS, MOST_COEFFICIENTS, MOST_COLUMNS = 12, 20, 14


def holed_columns(problem: Problem) -> list[str]:
    """Of the outcome, the predictors and the auxiliary columns."""
    model, frame = problem.model, problem.table.frame
    names = [model.formula.outcome, *model.formula.predictors, *model.auxiliary]
    return [name for name in names if name in frame and frame[name].isna().any()]


def for_report(fit: Fit) -> list[Callable[[], Exhibit]]:
    if not (holed := holed_columns(fit.problem)):
        return []
    makers: list[Callable[[], Exhibit]] = [partial(pattern, fit)]
    makers += [partial(seen_and_imputed, fit, name) for name in holed[:6]]
    if not fit.problem.complete.all():
        makers.append(lambda: dropping(fit, missingness.complete_rows_only(fit.posterior))[0])
    return makers


def pattern(fit: Fit) -> Exhibit:
    problem, rows = fit.problem, fit.words.rows
    names = [name for name in problem.model.columns if name in problem.table.frame]
    found = missingness.blank_pattern(problem.table, names)
    names = list(found.by_column.sort_values(ascending=False, kind="stable").index[:MOST_COLUMNS])
    grid = found.patterns[names].to_numpy()[:MOST_PATTERNS]
    traces = [
        dots(
            np.nonzero(~grid)[1],
            np.nonzero(~grid)[0],
            faint(DATA, 0.55),
            "Seen",
            symbol="square",
            size=18,
        ),
        dots(np.nonzero(grid)[1], np.nonzero(grid)[0], IMPUTED, "Unseen", symbol="x", size=16),
    ]
    sentence = (
        f"{bold(f'{found.by_column.sum():,}')} cells of the model's columns are unseen. Dropping "
        f"incomplete {rows} would lose {bold(f'{found.lost:,} of {found.rows:,}')} "
        f"({percent(found.lost / found.rows)}); Unseen uses them all. Each line below is one "
        f"pattern of blanks{', commonest first' * (len(found.counts) > MOST_PATTERNS)}."
    )
    across = by_label([f"{name} ({found.by_column[name]:,})" for name in names])
    down = downwards([counted(n, fit.words.row, rows) for n in found.counts[:MOST_PATTERNS]])
    across |= {"range": [-0.5, len(names) - 0.5]}
    return Exhibit(
        sentence, figure(traces, "Column (unseen cells)", "", across, down, 150 + 30 * len(grid))
    )


def cell(fit: Fit, row: Hashable, name: str) -> Exhibit:
    value = fit.posterior.cell(row, name)
    where = f"'{name}' in row {row + 1}"  # type: ignore[operator]
    if value.labels:
        chances = value.pdf(np.arange(len(value.labels)))
        likeliest = bold(level_name(value.labels[chances.argmax()]))
        sentence = f"{where} is most likely {likeliest}, at {percent(chances.max())}."
    else:
        sentence = f"{where} is {fit.range(value, name)}."
    layers = [Layer("Imputed", value, IMPUTED)]
    return Exhibit(sentence, fit.chart(("cell", row), layers, name, dates=fit.dates(name)))


def seen_and_imputed(fit: Fit, name: str) -> Exhibit:
    column = fit.problem.table.frame[name]
    tables = fit.memory.recall("five tables", fit.key, lambda: fit.posterior.impute(5))
    seen, imputed = (
        column.dropna(),
        pd.concat([t[name][column.isna().to_numpy()] for t in tables]).dropna(),
    )
    ending = "They need not match: rows with a blank may differ in their other columns."
    if dates := fit.dates(name):
        seen, imputed = (pd.Series(as_table(v.to_frame()).numbers(name)) for v in (seen, imputed))
    if dates or (column.dtype.kind in "iuf" and seen.nunique() > 8):
        edges = np.histogram_bin_edges(
            [*seen.agg(["min", "max"]), *imputed.quantile([0.01, 0.99])], 20
        )
        x = (edges[1:] + edges[:-1]) / 2
        shares = [np.histogram(values, edges)[0] / len(values) for values in (seen, imputed)]
        middles = [seen.median(), imputed.median()]
        medians = dates(middles) if dates else [number(m, np.ptp(edges)) for m in middles]
        x_axis = {"tickvals": x[2::5], "ticktext": dates(x[2::5])} if dates else None
        sentence = "The median is {} where seen and {} where imputed. ".format(*map(bold, medians))
    else:
        both = pd.concat([v.value_counts(normalize=True) for v in (seen, imputed)], axis=1).fillna(
            0
        )
        both = both.iloc[:30].sort_index()
        x, x_axis, shares = (
            np.arange(len(both)),
            by_label(list(map(level_name, both.index))),
            list(both.to_numpy().T),
        )
        sentence = "Each value's share where seen and where imputed. "
    traces = [
        bars(x, shares[0], faint(DATA, 0.7), "Seen"),
        bars(x, shares[1], IMPUTED, "Imputed")
        | {"marker": {"color": IMPUTED, "pattern": {"shape": "/"}}},
    ]
    chart = figure(traces, name, "Share of values", x_axis, {"tickformat": "~%"}, barmode="group")
    return Exhibit(f"'{name}': {sentence}{ending}", chart)


def dropping(fit: Fit, complete: Posterior) -> tuple[Exhibit, Exhibit]:
    what = "chance" if fit.future.labels else "prediction"
    if fit.many_labels:
        what = f"chance of '{fit.label_names[fit.likeliest]}'"
        fit = fit.about(fit.likeliest)
        complete = replace(complete, label=fit.posterior.label)
    posterior, rows, kept = fit.posterior, fit.words.rows, len(complete.problem.table)
    names = f"All {len(fit.problem.table):,} {rows}", f"The {kept:,} complete"
    ask = Posterior.predict_typical if fit.future.labels else Posterior.predict
    ours, theirs = ask(posterior, fit.case), ask(complete, fit.case)
    layers = [Layer(names[0], ours), Layer(names[1], theirs, OTHER)]
    sentence = (
        f"From all {rows} the {what} is {fit.range(ours)}; from the complete ones only, "
        f"{fit.range(theirs)}."
    )
    title = capital(fit.words.outcome if posterior.label is None else what)
    predictions = Exhibit(sentence, fit.chart("dropping", layers, title))
    slopes = [n for n in fit.problem.regression.slope_names if not n.endswith("Intercept")][
        :MOST_COEFFICIENTS
    ]
    tails, traces, unit = np.array([1, 1 - fit.level, 1 + fit.level]) / 2, [], None
    for fitted, name, colour, lift in (
        (posterior, names[0], POSTERIOR, -0.15),
        (complete, names[1], OTHER, 0.15),
    ):
        ends = np.transpose([fitted.parameter(slope).ppf(tails) for slope in slopes])
        unit = (ends[2] - ends[1]) / 2 if unit is None else unit
        texts = [f"{number(m, u - lo)} ({span(lo, u)})" for m, lo, u in ends.T]
        traces.append(
            whiskers(np.arange(len(slopes)) + lift, ends / unit, colour, name)
            | {"hovertext": texts, "hoverinfo": "text"}
        )
    table = pd.DataFrame({"Coefficient": slopes, **{t["name"]: t["hovertext"] for t in traces}})
    title = "Coefficient, in half-widths of its interval from all rows"
    chart = figure(traces, title, "", {"zeroline": True}, downwards(slopes), 130 + 44 * len(slopes))
    return predictions, Exhibit(
        f"The coefficients, with {share(fit.level)} intervals.", chart, table
    )


def over_odds(fit: Fit, curve: pd.DataFrame, name: str, odds_ratio: float) -> Exhibit:
    x, prefix = curve.index.to_numpy(), "typical_" * bool(fit.future.labels)
    middle = curve[f"{prefix}median"]
    traces = [
        area(
            x,
            curve[f"{prefix}lower"],
            curve[f"{prefix}upper"],
            POSTERIOR,
            f"{share(fit.level)} interval",
        ),
        line(x, middle, POSTERIOR, "Median"),
        line(
            [odds_ratio] * 2,
            [curve[f"{prefix}lower"].min(), curve[f"{prefix}upper"].max()],
            TRUTH,
            "Your setting",
        ),
    ]
    width = (curve[f"{prefix}upper"] - curve[f"{prefix}lower"]).mean()
    what, y_title = "prediction", capital(fit.words.outcome)
    if (label := fit.posterior.label) is not None:
        y_title = capital(what := f"chance of '{fit.label_names[label]}'")
    sentence = (
        f"As the odds go from × {x[0]:.3g} to × {x[-1]:.3g}, the {what} goes from "
        f"{bold(number(middle.iloc[0], width))} to {bold(number(middle.iloc[-1], width))}. "
        "The data cannot tell which is right."
    )
    x_axis = {"type": "log", "tickvals": x, "ticktext": [f"× {ratio:.3g}" for ratio in x]}
    title = f"Odds of a blank, for a larger '{name}'"
    return Exhibit(sentence, figure(traces, title, y_title, x_axis))


def tested(found: ImputationTest, name: str) -> Exhibit:
    columns, cells = found.columns, found.cells[found.cells["column"] == name]
    mine = columns.loc[name]
    errors = columns[["error", "plain_error"]].apply(
        lambda c: [
            f"{percent(e)} wrong" if kind else number(e)
            for e, kind in zip(c, columns["categories"], strict=True)
        ]
    )
    plain = "the commonest label" if mine["categories"] else "the mean"
    sentence = (
        f"{mine['hidden']} known cells of '{name}' were hidden and imputed. The typical error is "
        f"{bold(errors.loc[name, 'error'])}, against {errors.loc[name, 'plain_error']} for filling "
        f"in {plain}, "
        f"and {bold(percent(mine['coverage']))} of the {share(found.level)} intervals hold the "
        "truth."
    )
    table = pd.DataFrame(
        {
            "Column": columns.index,
            "Cells hidden": columns["hidden"],
            "Error": errors["error"],
            "Error of the mean or commonest": errors["plain_error"],
            "Truth inside the interval": columns["coverage"].map(percent),
            "Truth equals the mean or commonest": columns["plain_coverage"].map("{:.0%}".format),
        }
    )
    if mine["categories"]:
        return Exhibit(sentence, None, table, found.notes)
    shown = cells.iloc[thinned(len(cells))[:150]]
    truth, value, lower, upper, mean = (
        shown[c].to_numpy(float) for c in ("truth", "value", "lower", "upper", "plain")
    )
    ends = [truth.min(), truth.max()]
    traces = [
        upright(
            whiskers(
                truth, (value, lower, upper), faint(IMPUTED, 0.6), "Imputed, with its interval"
            )
        ),
        line(ends, ends, TRUTH, "Perfect"),
        line(ends, [mean.mean()] * 2, OTHER, "The mean"),
    ]
    return Exhibit(sentence, figure(traces, f"True {name}", f"Imputed {name}"), table, found.notes)
