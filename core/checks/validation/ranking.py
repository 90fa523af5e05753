"""Ranks models by how well each predicts the same rows, left out one at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import InputError, quoted
from ...posterior import Posterior
from ...progress import step, within
from ..candidate_families import same_kind, suited
from ..common import (
    at_most,
    one_case,
    only_rows,
    quietly,
    randomness,
    refit,
    subsample_notes,
)
from ..wording import rows_text
from .leave_out import group_numbers
from .loo import error_of_sum, leave_one_out, totals

CURVE_POINTS, MOST_ROWS, RIVAL_DRAWS = 150, 2500, 2000
# The one meaning of "clearly better": a lead in the held-out log score whose 95% interval lies
# above zero, and of at least 4 points, under which that interval is not to be trusted.
CLEAR_GAP, NORMAL_95 = 4, 1.96


@dataclass(frozen=True, eq=False)
class Ranking:
    verdict: str
    passed: bool  # no model is clearly better than the first one given
    # Best first: model, elpd, se, difference with its _se, _lower and _upper, and clearly_worse.
    table: pd.DataFrame
    posteriors: dict[str, Posterior]  # by the names in the table
    rows: int
    notes: tuple[str, ...]
    too_slow: tuple[str, ...] = ()


@quietly
def compare_families(
    posterior: Posterior,
    pinned: Mapping[str, Posterior] | None = None,
    most_rows: int = MOST_ROWS,
    patience: float = np.inf,
) -> Ranking:
    """The posterior as it is, against the families that suit its outcome under default priors.

    A longer table than `most_rows` is sampled, and every model is fitted to that sample. A
    family that takes over `patience` seconds to fit is left out, and named as `too_slow`. If
    that leaves nothing to rank, TimeoutError is raised.
    """
    rows, pinned = len(posterior.problem.table), pinned or {}
    notes = list(subsample_notes(most_rows, rows))
    if notes:
        kept = at_most(most_rows, np.arange(rows), randomness(posterior))
        for name, other in pinned.items():
            _check_comparable(posterior, other, f"This model and '{name}'")
        pinned = {n: refit(p, only_rows(p.problem, kept), p.prior) for n, p in pinned.items()}
        posterior = refit(posterior, only_rows(posterior.problem, kept), posterior.prior)
    problem = posterior.problem
    own = problem.regression.family
    posteriors, slow = {own.label: posterior}, []
    families = [family for family in same_kind(problem) if family.name != own.name]
    for done, rival in enumerate(suited(problem.table, problem.model, families)):
        label = rival.regression.family.label
        if rival.outcome.labels != problem.outcome.labels:
            continue
        try:
            with step("Fitting the other families", done / len(families)), within(patience):
                posteriors[label] = refit(posterior, rival, None, RIVAL_DRAWS)
        except TimeoutError:
            slow.append(label)
        except InputError as error:
            notes.append(f"{label} is left out. {error}")
    for name, other in pinned.items():
        posteriors[f"{name} (pinned)" if name in posteriors else name] = other
    if len(posteriors) < 2 and slow:
        raise TimeoutError(f"{quoted(slow)} would take longer to fit.")
    if len(posteriors) < 2:
        raise InputError(
            f"No other family can be fitted to '{problem.model.formula.outcome}'. Pin this model "
            "and change its predictors, to compare the two."
        )
    ranking = compare_models(posteriors)
    return replace(ranking, notes=(*notes, *ranking.notes), too_slow=tuple(slow))


@quietly
def compare_models(posteriors: Mapping[str, Posterior], by: str | None = None) -> Ranking:
    """The verdict is about the first. With `by`, that column's groups are held out whole."""
    names = list(posteriors)
    if len(names) < 2:
        raise InputError("A comparison takes at least two models.")
    for name in names[1:]:
        _check_comparable(posteriors[names[0]], posteriors[name], quoted([names[0], name]))
    pointwise = np.array([leave_one_out(one, by).pointwise for one in posteriors.values()])
    scored = ~np.isnan(pointwise)
    shared = pointwise[:, scored.all(axis=0)]
    if (rows := shared.shape[1]) < 2:
        raise InputError("These models can score fewer than two of the same rows. Add more rows.")
    dropped = int(scored.any(axis=0).sum()) - rows
    notes = [f"The scores leave out {rows_text(dropped)} that not every model can score."] * bool(
        dropped
    )
    if by is not None:
        units = group_numbers(posteriors[names[0]].problem, by)[scored.all(axis=0)]
        shared = np.array([totals(scores, units) for scores in shared])
        notes.append(f"Each '{by}' is held out whole, and predicted as a new one.")
    behind = shared - shared[shared.sum(axis=1).argmax()]
    table = pd.DataFrame(
        {
            "model": names,
            "elpd": shared.sum(axis=1),
            "se": map(error_of_sum, shared),
            "difference": behind.sum(axis=1),
            "difference_se": map(error_of_sum, behind),
        }
    )
    table[["difference_lower", "difference_upper"]] = list(map(_interval_of_sum, behind))
    table["clearly_worse"] = (table["difference"] < -CLEAR_GAP) & (table["difference_upper"] < 0)
    ranked = table.sort_values("elpd", ascending=False, kind="stable", ignore_index=True)
    first = table.iloc[0]
    verdict, passed = _verdict(first, ranked["model"][0]), not first["clearly_worse"]
    return Ranking(verdict, passed, ranked, dict(posteriors), rows, tuple(notes))


def _interval_of_sum(terms: Array) -> tuple[float, float]:
    """The Bayesian bootstrap's 95% interval, by the Cornish-Fisher expansion.

    A few rows that one model all but rules out widen its deficit on one side only.
    """
    centred, error = terms - terms.mean(), error_of_sum(terms)
    skew = 2 * (centred**3).sum() / error**3 if error else 0
    middle = terms.sum() + error * skew * (NORMAL_95**2 - 1) / 6
    return middle - NORMAL_95 * error, middle + NORMAL_95 * error


def _check_comparable(first: Posterior, second: Posterior, names: str) -> None:
    if first.family.support.discrete != second.family.support.discrete:
        raise InputError(
            f"{names} cannot be ranked: one gives chances of counts and the other densities of "
            "amounts. Choose two families of the same kind."
        )
    if first.family.support.atoms != second.family.support.atoms:
        raise InputError(
            f"{names} cannot be ranked: one gives some exact values, such as zero, a chance of "
            "their own, and the other does not. Choose two families of the same kind."
        )
    a, b = first.problem.outcome, second.problem.outcome
    same = len(a.lower) == len(b.lower)
    if same:
        both = a.informative & b.informative
        # A family of positive values reads "below 2" as "from 0 to 2".
        lower = (a.lower == b.lower) | (~a.seen & ~b.seen & (np.maximum(a.lower, b.lower) == 0))
        same = bool((lower & (a.upper == b.upper))[both].all())
    if not same:
        raise InputError(
            f"{names} were fitted to different rows or outcomes, so they cannot be ranked. Fit "
            "both to the same ones."
        )


def _verdict(first: pd.Series, best: str) -> str:
    name = first["model"]
    if name == best:
        return f"'{name}' predicts left-out rows best of these models."
    points, least, most = (-first[f"difference{end}"] for end in ("", "_upper", "_lower"))
    gap = f"{points:,.1f} points, or anywhere from {least:,.1f} to {most:,.1f}".replace("-", "−")
    if first["clearly_worse"]:
        return f"'{best}' predicts left-out rows clearly better than '{name}', by {gap}."
    return f"'{best}' scores best, but its lead over '{name}' ({gap}) could be chance."


def overlay(posteriors: Mapping[str, Posterior], new_row: Any = None) -> pd.DataFrame:
    """Each model's density or mass for one new case: a column a model, indexed by the value."""
    predictions = {name: one_case(posterior, new_row) for name, posterior in posteriors.items()}
    ends = np.array([prediction.interval(0.99) for prediction in predictions.values()])
    # One far wider model must not squeeze the others into a spike.
    low, high = np.median(ends, axis=0)
    ends = ends.clip(2 * low - high, 2 * high - low)
    at = np.linspace(ends.min(), ends.max(), CURVE_POINTS)
    first = next(iter(predictions.values()))
    at = at[~np.isin(at, first.atoms)]
    if any(prediction.discrete for prediction in predictions.values()):
        at = np.arange(len(first.labels), dtype=float) if first.labels else np.unique(at.round())
    return pd.DataFrame({name: p.pdf(at[:, None])[:, 0] for name, p in predictions.items()}, at)
