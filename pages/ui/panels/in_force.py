"""Settings that move the answer from inside a tab, listed beside the chart."""

from collections.abc import Iterator

from core import Bounds, missingness

from ..fit import Fit
from ..page import Page
from ..text import bold, number, short
from .answer import Answer
from .show import notes

MOST_SHOWN = 8


def show_in_force(page: Page, answer: Answer) -> None:
    fit = answer.fit
    filters = [
        f"Only rows where {one.described(fit.problem.table)}." for one in fit.analysis.model.where
    ]
    stated = [*filters, *answer.priors.set_in_tabs(), *_about_blanks(fit)]
    if len(stated) > MOST_SHOWN:
        stated[MOST_SHOWN - 1 :] = [f"And {len(stated) - MOST_SHOWN + 1} more."]
    if stated:
        notes([bold("Also in force"), *stated], page.controls.container(key="in-force"))


def _about_blanks(fit: Fit) -> Iterator[str]:
    model = fit.analysis.model
    if odds := model.not_at_random:
        label, times = missingness.rising_columns(fit.problem).get(odds.column), odds.odds_ratio
        if label is None:
            yield f"Larger values of '{odds.column}' have {short(times)} times the odds of a blank."
        else:
            times = missingness.between_labels(fit.problem, odds.column, times)
            yield f"In '{odds.column}', a '{label}' has {number(times)} times the odds of a blank."
    for bounds in model.bounds:
        yield _limits(fit, bounds)


def _limits(fit: Fit, bounds: Bounds) -> str:
    name, row = bounds.column, bounds.row
    ends = {"at least": bounds.lower, "at most": bounds.upper}
    said = [f"{side} {fit.value(name, end)}" for side, end in ends.items() if end is not None]
    where = f"'{name}' in row {row + 1}" if isinstance(row, int) else f"An unseen '{name}'"
    return f"{where} is {' and '.join(said)}."
