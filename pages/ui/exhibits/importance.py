"""Which predictors matter, in the outcome's own units."""

import pandas as pd

from core.exports import spelled
from core.lessons import importance

from ..charts.base import POSTERIOR, downwards, figure, whiskers
from ..fit import Exhibit, Fit
from ..text import bold, date, number, percent, share, short

MOST_SHOWN = 20


def what_matters(fit: Fit) -> Exhibit:
    found, labels = (
        importance(fit.posterior, fit.case, fit.level)[:MOST_SHOWN],
        fit.future.labels,
    )

    def written(name: str, value: object) -> str:
        if name in fit.problem.levels:
            return spelled(fit.problem.table, name, value)
        return date(value) if isinstance(value, pd.Timestamp) else short(float(f"{value:.4g}"))

    moves = [f"{written(n, a)} to {written(n, b)}" for n, a, b in found.iloc[:, :3].to_numpy()]
    first = found.iloc[0]
    size = (
        percent(abs(first["change"]))
        if labels
        else number(abs(first["change"]), first["upper"] - first["lower"])
    )
    what = f"the {'chance' if labels else fit.typical} by {bold(size)}"
    if fit.many_labels:
        what = f"{bold(size)} of the chance to other labels"
    sentence = (
        f"'{first['predictor']}' matters most: going from {moves[0]} moves {what}. Each predictor "
        "runs over its labels or the middle 80% of its values, with the others held as described."
    )
    if not fit.many_labels:
        sentence += f" Each bar holds {share(fit.level)} probability."
    points = found["change"], found["lower"], found["upper"]
    title = "Change in the chance" if labels else f"Change in {fit.words.outcome}"
    across = {"zeroline": True, "rangemode": "tozero", "tickformat": "~%" if labels else ""}
    down = downwards(
        [
            f"{fit.called(name)[:24]}: {move}"
            for name, move in zip(found["predictor"], moves, strict=True)
        ]
    )
    bars = [whiskers(range(len(found)), points, POSTERIOR)]
    return Exhibit(sentence, figure(bars, title, "", across, down, 120 + 34 * len(found)))
