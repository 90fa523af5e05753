"""How well each row is predicted from all the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ...arrays import Array
from ...errors import InputError, quoted
from ...posterior import Posterior
from ..common import known_rows, quietly, randomness
from ..scores import Scores
from ..wording import BY_BLANKS, level_text, percent, rows_text
from .blanks import blanks_explain
from .leave_out import group_numbers, leave_each_out, leave_groups_out

LEVELS = (0.5, 0.8, 0.95)


@dataclass(frozen=True, eq=False)
class HeldOut:
    verdict: str
    passed: bool
    elpd: float  # the sum of the rows' log scores, on the outcome's own scale
    se: float
    pointwise: Array  # one for each row of the table; NaN where it has no score
    pit: Array  # likewise
    inside: pd.DataFrame  # level, share
    histogram: pd.DataFrame  # of the PIT: start, end, rows, expected, lower, upper
    method: str
    notes: tuple[str, ...]
    by: str | None = None  # the column whose groups were held out whole; None for single rows


@quietly
def leave_one_out(posterior: Posterior, by: str | None = None) -> HeldOut:
    """With `by`, all the rows that share a value of that column are held out together."""
    problem = posterior.problem
    positions = known_rows(problem, 2)
    if by is None:
        units = np.arange(len(problem.table))
        scores, method, notes = leave_each_out(posterior, positions)
    else:
        units = group_numbers(problem, by)
        scores, method, notes = leave_groups_out(posterior, positions, units[positions], by)
    scored = ~np.isnan(scores.log)
    if not scored.any():
        raise InputError(
            "No row can be predicted from the others: without it there are too few to fit the "
            "model. Add rows, use fewer predictors or choose a proper prior."
        )
    if not scored.all():
        notes.append(
            f"The score leaves out {rows_text(int((~scored).sum()))} without which the model "
            f"cannot be fitted, such as {problem.table.row_name(positions[scored.argmin()])}."
        )
    scores, positions = scores.take(scored), positions[scored]
    labelled = len(problem.outcome.labels or ()) > 2
    if scores.stretch.any() and not labelled:
        notes.append("A count or a censored value that straddles an interval's end counts in part.")
    pointwise, pit = np.full((2, len(problem.table)), np.nan)
    pointwise[positions], pit[positions] = scores.log, scores.pit(randomness(posterior))
    verdict, passed = (_label_verdict if labelled else _verdict)(
        posterior, scores, positions, by, units[positions]
    )
    return HeldOut(
        verdict,
        passed,
        float(scores.log.sum()),
        error_of_sum(totals(scores.log, units[positions])),
        pointwise,
        pit,
        pd.DataFrame({"level": LEVELS, "share": map(scores.share_inside, LEVELS)}),
        _histogram(pit[positions]),
        method,
        tuple(notes),
        by,
    )


def error_of_sum(terms: Array) -> float:
    return float(np.sqrt(len(terms) * terms.var(ddof=1))) if len(terms) > 1 else np.nan


def totals(terms: Array, units: Array) -> Array:
    """Of each unit, such as a group. Its rows are not independent, but its total is."""
    return np.bincount(np.unique(units, return_inverse=True)[1], terms)


def _held_out(posterior: Posterior, by: str | None) -> str:
    if by is not None:
        return f"each '{by}' held out whole and predicted as a new one"
    if names := posterior.problem.model.formula.group_columns:
        return f"each row predicted from the others, the rest of its {quoted(names)} among them"
    return "each row predicted from the others"


def _verdict(
    posterior: Posterior, scores: Scores, positions: Array, by: str | None, units: Array
) -> tuple[str, bool]:
    outcome, complete = (
        posterior.problem.model.formula.outcome,
        posterior.problem.complete[positions],
    )
    broken = [level for level in LEVELS if scores.breaks_promise(level, units)]
    level = (broken or LEVELS)[-1]
    share = scores.share_inside(level)
    found = (
        f"With {_held_out(posterior, by)}, {percent(share)} of the values of '{outcome}' "
        f"fall inside their {level_text(level)} intervals"
    )
    off = broken or scores.breaks_balance(units)
    if off and blanks_explain(posterior, scores.take(complete), positions[~complete], LEVELS):
        return f"{found}; {BY_BLANKS}.", True
    if broken:
        return (
            f"{found}, so those intervals are too {'wide' if share > level else 'narrow'}.",
            False,
        )
    if scores.breaks_balance(units):
        low = float(scores.under(0.5).mean())
        side = "below" if low > 0.5 else "above"
        return (
            f"{found}, but the predictions are off centre: {percent(max(low, 1 - low))} of the "
            f"values lie {side} the middle of theirs."
        ), False
    return f"{found}, which is in line with the promise for {rows_text(len(scores.log))}.", True


def _label_verdict(
    posterior: Posterior, scores: Scores, positions: Array, by: str | None, units: Array
) -> tuple[str, bool]:
    """The log score as a chance, beside that of a guess from the other rows' labels alone."""
    outcome = posterior.problem.outcome
    codes, labels = outcome.lower[positions].astype(int), len(outcome.labels or ())
    plain = np.log(np.bincount(codes)[codes] / (len(codes) - 1 + labels))
    gain = scores.log - plain
    found = (
        f"With {_held_out(posterior, by)}, a row's true label is typically given a chance of "
        f"{percent(np.exp(scores.log.mean()))}. Knowing only how common each label is gives "
        f"{percent(np.exp(plain.mean()))}"
    )
    if gain.sum() < -max(4, 2 * error_of_sum(totals(gain, units))):
        return f"{found}, so the model does worse than that.", False
    off = any(scores.breaks_promise(level, units) for level in LEVELS)
    if (off or scores.breaks_balance(units)) and posterior.problem.complete[positions].all():
        return f"{found}. But some labels turn up more often than the model's chances say.", False
    return f"{found}.", True


def _histogram(pit: Array) -> pd.DataFrame:
    """With the range that 95% of the bars keep to under a right model."""
    rows, bars = len(pit), int(np.clip(np.sqrt(len(pit)), 4, 20))
    counts, edges = np.histogram(pit, bars, (0, 1))
    lower, upper = np.searchsorted(
        special.bdtr(np.arange(rows + 1), rows, 1 / bars), [0.025, 0.975]
    )
    frame = pd.DataFrame({"start": edges[:-1], "end": edges[1:], "rows": counts})
    return frame.assign(expected=rows / bars, lower=lower, upper=upper)
