"""Hides known cells, imputes them, and compares the result with the truth."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Array, Generator
from ..errors import InputError, check_level, quoted
from ..models.joint.column import ImputedColumn
from ..models.problem import prepare
from ..posterior import Posterior
from ..priors import Reference
from ..progress import report
from .common import quietly, randomness, refit

SHARE = 0.1  # of a column's seen cells, hidden at a time
WANTED, MOST_HIDDEN, MOST_ROUNDS, DRAWS = 100, 500, 8, 1000  # cells are counted by column
IN_THE_TAILS = 16  # draws of a cell that lie outside its interval


@dataclass(frozen=True)
class ImputationTest:
    """`error` is the root mean square or, for categories, the share that are wrong.

    The plain fill is the column's mean or its commonest category. It claims to be certain, so it
    covers the truth only by hitting it.
    """

    columns: pd.DataFrame  # hidden, categories, error, plain_error, coverage, plain_coverage
    cells: pd.DataFrame  # row, column, truth, value, lower, upper, plain, covered
    level: float
    notes: tuple[str, ...]


@quietly
def check_imputations(
    posterior: Posterior, columns: Iterable[str] | None = None, level: float = 0.95
) -> ImputationTest:
    """By default in the columns that have unseen cells or, if none has, in the predictors."""
    problem, rng = posterior.problem, randomness(posterior)
    check_level(level)
    known = {**problem.joint_model.columns, problem.model.formula.outcome: problem.shown_outcome}
    if problem.model.lower or problem.model.upper:  # hiding the outcome would leave its limits
        del known[problem.model.formula.outcome]
    incomplete = [name for name, column in known.items() if column.unseen.any()]
    names = list(columns or incomplete or problem.values or known)
    if absent := [name for name in names if name not in known]:
        raise InputError(f"{quoted(absent)} cannot be tested. Choose from {quoted(known, 20)}.")
    plans = {name: _rounds(known[name], rng) for name in names}
    if not (rounds := max(map(len, plans.values()), default=0)):
        raise InputError("Too few cells are known for any to be hidden. Add more rows.")
    # Cells are hidden at random, whatever is believed of the real blanks.
    model, found = replace(problem.model, not_at_random=None, where=()), []
    prior = None if isinstance(posterior.prior, Reference) else posterior.prior
    count = min(round(IN_THE_TAILS / min(1 - level, 0.05)) - 1, DRAWS)
    for turn in range(rounds):
        report("Imputing hidden cells", turn / rounds)
        hidden, table = (
            {n: plan[turn] for n, plan in plans.items() if turn < len(plan)},
            problem.table,
        )
        for name, rows in hidden.items():
            table = table.hide(name, rows)
        refitted = refit(posterior, prepare(table, model), prior, DRAWS)
        completion = refitted.completion
        draws = completion.draws(min(completion.affordable, count), rng)
        for name in filter(draws.__contains__, hidden):
            holed, rows = completion.columns[name], hidden[name]
            cells = _judged(known[name].values[rows], holed, draws[name], rows, level)
            found.append(cells.assign(row=table.frame.index[rows], column=name))
    if not found:
        raise InputError(f"The model does not impute {quoted(names)}. Choose its own columns.")
    cells = pd.concat(found, ignore_index=True)
    order = ["row", "column", "truth", "value", "lower", "upper", "plain", "covered"]
    notes = (
        "The cells were hidden at random, so this cannot show whether the real blanks differ from "
        "the values that were seen.",
    )
    return ImputationTest(_by_column(cells, known), cells[order], level, notes)


def _rounds(column: ImputedColumn, rng: Generator) -> list[Array]:
    """Rows to hide in each round. A few values always stay, and so does every category."""
    seen = rng.permutation(np.flatnonzero(~column.unseen))
    firsts = np.unique(column.values[seen], return_index=True)[1]
    spare = np.delete(seen, firsts if column.options is not None else np.sort(firsts)[:3])
    size = min(math.ceil(SHARE * len(seen)), MOST_HIDDEN)
    if WANTED / 1.25 <= size < WANTED:  # a few more cells spare a second round
        size = WANTED
    starts = range(0, min(len(spare), WANTED), max(size, 1))[:MOST_ROUNDS]
    return [np.sort(spare[start : start + size]) for start in starts]


def _judged(
    truth: Array, holed: ImputedColumn, draws: Array, rows: Array, level: float
) -> pd.DataFrame:
    draws, seen = draws[:, holed.positions.searchsorted(rows)], holed.values[~holed.unseen]
    if holed.labels is None:
        tails = [0.5, (1 - level) / 2, (1 + level) / 2]
        value, lower, upper = np.quantile(draws, tails, axis=0, method="inverted_cdf")
        ends = {"lower": lower, "upper": upper, "covered": (lower <= truth) & (truth <= upper)}
        return pd.DataFrame({"truth": truth, "value": value, "plain": seen.mean(), **ends})
    labels, codes = np.array(holed.labels, dtype=object), truth.astype(int)
    shares = np.array([(draws == code).mean(axis=0) for code in range(len(labels))])
    # The truth is covered unless likelier categories fill the level without it.
    likelier = np.where(shares > shares[codes, np.arange(len(rows))], shares, 0).sum(axis=0)
    commonest = labels[np.bincount(seen.astype(int)).argmax()]
    named = {"truth": labels[codes], "value": labels[shares.argmax(axis=0)], "plain": commonest}
    return pd.DataFrame(named, dtype=object).assign(
        lower=np.nan, upper=np.nan, covered=likelier < level
    )


def _by_column(cells: pd.DataFrame, known: dict[str, ImputedColumn]) -> pd.DataFrame:
    rows = {}
    for name, part in cells.groupby("column", sort=False):
        categories = known[name].labels is not None
        errors = [
            (guess != part.truth).mean()
            if categories
            else ((guess - part.truth) ** 2).mean() ** 0.5
            for guess in (part.value, part.plain)
        ]
        coverages = part.covered.mean(), (part.plain == part.truth).mean()
        rows[name] = [len(part), categories, *errors, *coverages]
    headings = ["hidden", "categories", "error", "plain_error", "coverage", "plain_coverage"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=headings)
