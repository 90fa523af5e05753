"""Where the holes are, what is imputed in them, and what that changes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core import Posterior, missingness
from core.checks import ImputationTest
from core.models import Problem

from ..charts.base import (
    IMPUTED,
    OTHER,
    PERCENTAGES,
    POSTERIOR,
    TRUTH,
    area,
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
from ..text import bold, capital, number, percent, proportion, share, span
from . import blanks

MOST_COEFFICIENTS = 20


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
    """Of the model's columns or, if those are complete, of the whole table."""
    frame = fit.problem.table.frame
    used = fit.problem.model.columns if holed_columns(fit.problem) else frame.columns
    return blanks.pattern(fit.problem.table, [name for name in used if name in frame], fit.words)


def seen_and_imputed(fit: Fit, name: str) -> Exhibit:
    tables = fit.memory.recall("five tables", fit.key, lambda: fit.posterior.impute(5))
    found = blanks.seen_and_filled(fit.problem.table, name, tables)
    ending = "They need not match: rows with a blank may differ in their other columns."
    return replace(found, sentence=f"{found.sentence} {ending}")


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
    ends = [percent(end) if prefix else number(end, width) for end in middle.iloc[[0, -1]]]
    sentence = (
        f"As the odds go from × {x[0]:.3g} to × {x[-1]:.3g}, the {what} goes from "
        f"{bold(ends[0])} to {bold(ends[1])}. "
        "The data cannot tell which is right."
    )
    x_axis = {"type": "log", "tickvals": x, "ticktext": [f"× {ratio:.3g}" for ratio in x]}
    rising = missingness.rising_columns(fit.problem)[name]
    title = f"Odds of a blank, for a larger '{name}'"
    title = title if rising is None else f"Odds of a blank, as '{name}' goes towards '{rising}'"
    return Exhibit(
        sentence, figure(traces, title, y_title, x_axis, PERCENTAGES if prefix else None)
    )


def tested(found: ImputationTest, name: str) -> Exhibit:
    columns, cells = found.columns, found.cells[found.cells["column"] == name]
    mine = columns.loc[name]
    errors = columns[["error", "plain_error"]].apply(
        lambda c: [
            f"{proportion(e)} wrong" if kind else number(e)
            for e, kind in zip(c, columns["categories"], strict=True)
        ]
    )
    plain = "the commonest label" if mine["categories"] else "the mean"
    sentence = (
        f"{mine['hidden']} known cells of '{name}' were hidden and imputed. The typical error is "
        f"{bold(errors.loc[name, 'error'])}, against {errors.loc[name, 'plain_error']} for filling "
        f"in {plain}, "
        f"and {bold(proportion(mine['coverage']))} of the {share(found.level)} intervals hold the "
        "truth."
    )
    table = pd.DataFrame(
        {
            "Column": columns.index,
            "Cells hidden": columns["hidden"],
            "Error": errors["error"],
            "Error of the mean or commonest": errors["plain_error"],
            "Truth inside the interval": columns["coverage"].map(proportion),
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
    return Exhibit(
        sentence, figure(traces, f"True '{name}'", f"Imputed '{name}'"), table, found.notes
    )
