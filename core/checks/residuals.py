"""What the model leaves unexplained, set against each predictor, a time or a group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Array
from ..errors import InputError
from ..models.variables import encode, level_name, levels_of
from ..posterior import Posterior
from ..prediction.completion import CompletedDraws
from .common import at_most, known_rows, quietly, randomness
from .scores import ALARM, Scores, bands, normal_scores
from .validation.backtesting import in_time_order

MOST_POINTS, MOST_GROUPS_SHOWN, FEWEST_ROWS = 2000, 60, 8
MOST_EVALUATIONS = 300_000
# With many rows, patterns far too faint to move an interval are beyond chance.
FAINTEST_SHARE, FAINTEST_CORRELATION = 0.01, 0.1


@dataclass(frozen=True, eq=False)
class ResidualPattern:
    """Residuals are on a standard normal scale: under a right model, 95% lie within ±2."""

    verdict: str
    passed: bool
    column: str
    points: pd.DataFrame  # at, residual
    means: pd.DataFrame  # at, rows, mean, limit: chance keeps 95% of means within ±limit


@dataclass(frozen=True, eq=False)
class ResidualPatterns:
    verdict: str
    passed: bool
    predictors: dict[str, ResidualPattern]


def _residuals(posterior: Posterior) -> tuple[Array, CompletedDraws]:
    """Randomised quantile residuals, one for each row of the table; NaN without an outcome."""
    problem = posterior.problem
    positions = known_rows(problem, FEWEST_ROWS)
    # An average over imputations would shrink the errors of the rows with blanks.
    count = np.clip(MOST_EVALUATIONS // len(positions), 10, 1000)
    count = count if problem.complete[positions].all() else 1
    draws = posterior.completion.for_rows(positions, int(count), randomness(posterior, 1))
    errors = np.full(len(problem.table), np.nan)
    errors[positions] = normal_scores(
        Scores.of_completed(draws, positions).pit(randomness(posterior))
    )
    return errors, draws


@quietly
def residual_patterns(posterior: Posterior) -> ResidualPatterns:
    problem = posterior.problem
    if not problem.values:
        raise InputError("This model has no predictors to set its errors against.")
    (errors, draws), found = _residuals(posterior), {}
    rows = np.flatnonzero(~np.isnan(errors))
    # Two tests a predictor share one allowance of false alarms.
    alarm = ALARM / len(problem.values)
    inputs = draws.inputs(rows)
    for name in problem.values:
        values = inputs[name]
        labelled = name in problem.levels
        groups = values.ravel().astype(int) if labelled else _bands(values.ravel())
        verdict, passed = f"The model's errors show no pattern along '{name}'.", False
        if _groups_differ(errors[rows], groups, alarm):
            verdict = f"The model misses part of how the outcome changes with '{name}'."
        elif _groups_differ(np.sqrt(np.abs(errors[rows])), groups, alarm):
            verdict = (
                f"The size of the model's errors changes with '{name}', so its intervals are too "
                "wide for some rows and too narrow for others."
            )
        else:
            passed = True
        charts = _charts(posterior, name, rows, errors[rows], groups, labelled)
        found[name] = ResidualPattern(verdict, passed, name, *charts)
    for pattern in found.values():
        if not pattern.passed:
            return ResidualPatterns(pattern.verdict, False, found)
    return ResidualPatterns("The model's errors show no pattern along any predictor.", True, found)


@quietly
def time_dependence(posterior: Posterior, column: str) -> ResidualPattern:
    errors, _ = _residuals(posterior)
    # Shuffled, so that the table's order decides nothing among rows of the same time.
    known = randomness(posterior, 2).permutation(np.flatnonzero(~np.isnan(errors)))
    rows, when = in_time_order(posterior, column, known)
    if len(rows) < FEWEST_ROWS or when[0] == when[-1]:
        raise InputError(f"'{column}' needs different times for at least {FEWEST_ROWS} rows.")
    periods, centred = _bands(when), errors[rows] - errors[rows].mean()
    correlation = centred[1:] @ centred[:-1] / (centred @ centred) + 1 / len(rows)
    beyond_chance = -special.ndtri(ALARM / 2) / np.sqrt(len(rows))
    if _groups_differ(centred, periods, ALARM):
        finding = "run high in some periods and low in others"
    elif abs(correlation) > max(beyond_chance, FAINTEST_CORRELATION):
        finding = f"tend to {'repeat' if correlation > 0 else 'reverse'} from one row to the next"
    else:
        finding = ""
    verdict = (
        f"Along '{column}' the model's errors {finding}, which its intervals do not allow for."
        if finding
        else f"The model's errors neither drift nor follow one another along '{column}'."
    )
    charts = _charts(posterior, column, rows, errors[rows], periods, labelled=False)
    return ResidualPattern(verdict, not finding, column, *charts)


@quietly
def group_dependence(posterior: Posterior, column: str) -> ResidualPattern:
    table, (errors, _) = posterior.problem.table, _residuals(posterior)
    codes = encode(table, column, {column: levels_of(table.column(column))})
    rows = np.flatnonzero(~np.isnan(errors + codes))
    groups = codes[rows].astype(int)
    if not 2 <= len(np.unique(groups)) <= len(rows) - 2:
        raise InputError(
            f"'{column}' does not put the rows in groups. Choose a column, such as a site or a "
            "person, with at least two values that repeat."
        )
    alike = _groups_differ(errors[rows], groups, ALARM)
    verdict = (
        f"Rows with the same '{column}' err in the same direction, so they say less than "
        "independent rows would, and the intervals do not allow for that."
        if alike
        else f"Rows with the same '{column}' err no more alike than any others."
    )
    charts = _charts(posterior, column, rows, errors[rows], groups, labelled=True)
    return ResidualPattern(verdict, not alike, column, *charts)


def _bands(values: Array) -> Array:
    return bands(values, int(np.clip(np.sqrt(len(values)) // 1.5, 2, 10)))


def _groups_differ(errors: Array, groups: Array, alarm: float) -> bool:
    """By analysis of variance, and by enough to matter."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    between_df, within_df = len(sizes) - 1, len(errors) - len(sizes)
    if min(between_df, within_df) < 1:
        return False
    total = errors.var() * len(errors)
    within = ((errors - (np.bincount(groups, errors) / sizes)[groups]) ** 2).sum()
    explained = (total - within) - between_df * within / within_df
    if not explained > FAINTEST_SHARE * total:
        return False
    return bool(special.betainc(within_df / 2, between_df / 2, within / total) < alarm)


def _charts(
    posterior: Posterior, column: str, rows: Array, errors: Array, groups: Array, labelled: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    at = posterior.problem.table.frame[column].iloc[rows].reset_index(drop=True)
    points = pd.DataFrame({"at": at, "residual": errors})
    means = points.groupby(groups).agg(
        at=("at", "first" if labelled else "median"),
        rows=("residual", "size"),
        mean=("residual", "mean"),
    )
    means = means.assign(limit=1.96 / np.sqrt(means["rows"])).dropna()
    means = means.nlargest(MOST_GROUPS_SHOWN, "rows").sort_index()
    shown = np.flatnonzero(np.isin(groups, means.index) & at.notna())
    points = points.iloc[at_most(MOST_POINTS, shown, randomness(posterior))]
    if labelled:
        points, means = (f.assign(at=list(map(level_name, f["at"]))) for f in (points, means))
    return points.reset_index(drop=True), means.reset_index(drop=True)
