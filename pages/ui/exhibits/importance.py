"""Which predictors matter, in the outcome's own units."""

import pandas as pd

from core.exports.predictions import spelled
from core.lessons.importance import importance

from ..charts.base import POSTERIOR, downwards, figure, whiskers
from ..study import Exhibit, Study
from ..text import bold, date, number, percent, share, short

MOST_SHOWN = 20


def what_matters(study: Study) -> Exhibit:
    found, labels = (
        importance(study.posterior, study.case, study.level)[:MOST_SHOWN],
        study.future.labels,
    )

    def written(name: str, value: object) -> str:
        if name in study.problem.levels:
            return spelled(study.problem.table, name, value)
        return date(value) if isinstance(value, pd.Timestamp) else short(float(f"{value:.4g}"))

    moves = [f"{written(n, a)} to {written(n, b)}" for n, a, b in found.iloc[:, :3].to_numpy()]
    first = found.iloc[0]
    size = (
        percent(abs(first["change"]))
        if labels
        else number(abs(first["change"]), first["upper"] - first["lower"])
    )
    what = f"the {'chance' if labels else study.typical} by {bold(size)}"
    if study.many_labels:
        what = f"{bold(size)} of the chance to other labels"
    sentence = (
        f"'{first['predictor']}' matters most: going from {moves[0]} moves {what}. Each predictor "
        "runs over its labels or the middle 80% of its values, with the others held as described."
    )
    if not study.many_labels:
        sentence += f" Each bar holds {share(study.level)} probability."
    points = found["change"], found["lower"], found["upper"]
    title = "Change in the chance" if labels else f"Change in {study.words.outcome}"
    across = {"zeroline": True, "rangemode": "tozero", "tickformat": "~%" if labels else ""}
    down = downwards(
        [f"{name[:18]}: {move}" for name, move in zip(found["predictor"], moves, strict=True)]
    )
    bars = [whiskers(range(len(found)), points, POSTERIOR)]
    return Exhibit(sentence, figure(bars, title, "", across, down, 120 + 34 * len(found)))
