"""Questions about a fit's blanks: where they are, how they were modelled, and what they change."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .checks.common import one_case, only_rows, refit
from .errors import InputError
from .families.categorical import Categorical
from .inference.augmentation import outcome_draws, with_outcome
from .inference.samplers.gibbs import sample_joint
from .inference.samplers.stopping import CHAINS
from .models.joint.column import ImputedColumn
from .models.joint.settings import Bounds, NotAtRandom
from .models.joint_prior import JointPrior
from .models.model import Model
from .models.problem import Problem
from .models.variables import level_name
from .posterior import NewRows, Posterior, chain_index
from .tables import Table

ODDS_RATIOS = (1 / 4, 1 / 2, 1, 2, 4)
CURVE_DRAWS, CURVE_CELLS = 1000, 4000  # for each ratio: of θ, and of a column's blanks in all


@dataclass(frozen=True)
class BlankPatterns:
    rows: int
    lost: int  # rows that have an unseen cell, which dropping would lose
    by_column: pd.Series  # how many cells are unseen
    patterns: pd.DataFrame  # a row a pattern, commonest first: True where unseen
    counts: list[int]  # how many rows have each pattern


def blank_pattern(table: Table, columns: Iterable[str] | None = None) -> BlankPatterns:
    """A cell that is known only by a limit counts as unseen."""
    names = list(table.frame.columns if columns is None else dict.fromkeys(columns))
    unseen = pd.DataFrame({name: table.column(name).isna().to_numpy() for name in names})
    found = unseen.value_counts()
    lost, patterns = int(unseen.any(axis=1).sum()), found.index.to_frame(index=False)
    return BlankPatterns(len(table), lost, unseen.sum(), patterns, found.tolist())


def column_models(problem: Problem) -> list[ImputedColumn]:
    """Of each predictor and auxiliary column: its `family`, `reason`, `bounds` and `whole`."""
    with np.errstate(all="ignore"):
        return [
            c for c in problem.joint_model.columns.values() if c.name != problem.joint_model.outcome
        ]


def resolved(problem: Problem) -> Model:
    """The model with every automatic choice about its columns written out.

    A stated family is a straight line, so a column that follows a curve is left to be chosen again.
    """
    model, columns = problem.model, column_models(problem)
    numeric = [column for column in columns if column.family is not Categorical]
    chosen = [Bounds(c.name, *c.bounds) for c in numeric if np.isfinite(c.bounds).any()]
    names = [stated.column for stated in chosen]
    kept = [
        stated for stated in model.bounds if stated.row is not None or stated.column not in names
    ]
    return replace(
        model,
        families=tuple((column.name, column.family.name) for column in columns if not column.bends),
        bounds=(*chosen, *kept),
        whole=(*model.whole, *((column.name, column.whole) for column in numeric)),
    )


def complete_rows_only(posterior: Posterior) -> Posterior:
    """The fit, under the same prior, without the rows that lack a predictor or the outcome."""
    problem = posterior.problem
    if not len(positions := np.flatnonzero(problem.usable)):
        raise InputError("Every row has a blank, so dropping incomplete rows would leave none.")
    kept = only_rows(problem, positions)
    model = replace(kept.model, auxiliary=(), not_at_random=None)
    return refit(posterior, replace(kept, model=model, notes=()), posterior.prior)


def rising_columns(problem: Problem) -> dict[str, str | None]:
    """Those that can be missing not at random. Of two labels, the one that counts as the larger."""
    model, found = problem.model, dict[str, str | None]()
    if problem.usable.all() and not model.auxiliary:
        return found
    with np.errstate(all="ignore"):
        columns = {**problem.joint_model.columns, model.formula.outcome: problem.shown_outcome}
    for name, column in columns.items():
        labels, stated = column.labels or (), replace(model, not_at_random=NotAtRandom(name, 2))
        if column.blank.any() and len(labels) in (0, 2):
            with suppress(InputError):
                problem.under(stated)
                found[name] = level_name(labels[1]) if labels else None
    return found


def between_labels(problem: Problem, column: str, odds_ratio: float) -> float:
    """The ratio for one standard deviation, as that between the column's two labels."""
    return float(odds_ratio ** (1 / (np.nanstd(problem.joint_model.columns[column].values) or 1)))


def with_odds_ratio(posterior: Posterior, column: str, odds_ratio: float) -> Posterior:
    """The same fit, had larger values of `column` been so much likelier to go blank."""
    model = replace(posterior.problem.model, not_at_random=NotAtRandom(column, odds_ratio))
    return refit(posterior, posterior.problem.under(model), posterior.prior)


def over_odds_ratios(
    posterior: Posterior,
    column: str,
    new_row: NewRows = None,
    odds_ratios: Sequence[float] = ODDS_RATIOS,
    level: float = 0.95,
) -> pd.DataFrame:
    """For each ratio: a new value, the typical value of such rows, and the mean imputation."""
    quick, rows = replace(posterior, draw_count=CURVE_DRAWS), []
    blanks = posterior.problem.table.column(column).isna().sum()
    copies = int(np.clip(CURVE_CELLS // max(blanks, 1), 40, CURVE_DRAWS))
    for ratio in odds_ratios:
        as_fitted = ratio == 1 and not posterior.problem.model.not_at_random
        refitted = posterior if as_fitted else with_odds_ratio(quick, column, ratio)
        row = dict[str, Any]()
        answers = {"": one_case(refitted, new_row), "typical_": refitted.predict_typical(new_row)}
        for prefix, answer in answers.items():
            ends = answer.median(), *answer.interval(level)
            row |= {
                prefix + k: v[0] for k, v in zip(["median", "lower", "upper"], ends, strict=True)
            }
        with np.errstate(all="ignore"):
            count = min(refitted.completion.affordable, copies)
            cells = refitted.completion.draws(count, np.random.default_rng(0))
        rows.append(row | {"imputed": np.nanmean(cells[column]) if column in cells else np.nan})
    return pd.DataFrame(rows, pd.Index(odds_ratios, dtype=float, name="odds_ratio"))


def by_sampling(posterior: Posterior) -> Posterior:
    """The same posterior by data augmentation, to set beside an exact one."""
    problem, rng = posterior.problem, np.random.default_rng(posterior.seed)
    prior = JointPrior.of(problem.regression, posterior.prior)
    with np.errstate(all="ignore"):
        run = sample_joint(with_outcome(problem, prior), posterior.draw_count, rng)
    return replace(posterior, distribution=outcome_draws(problem, run, posterior.draw_count))


def traces(posterior: Posterior, row: Hashable, column: str) -> pd.DataFrame:
    """The parameters and, last, one sampled cell; indexed by (chain, draw)."""
    posterior.cell(row, column)
    if not (run := posterior.distribution.run) or column not in run.cells.every:
        raise InputError(f"'{column}' was not sampled in this fit. Use `by_sampling` first.")
    with np.errstate(all="ignore"):
        theta, values = posterior.completion.row(posterior.problem.table.position(row))
        parameters = posterior.problem.regression.report(theta)
    frame = pd.DataFrame(parameters, chain_index(CHAINS, len(theta) // CHAINS).copy())
    return frame.assign(**{f"{column}[{row}]": values[column][:, 0]})
