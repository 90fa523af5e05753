"""How often each kind of interval catches the next value, when the truth is known."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array, Generator
from ...errors import InputError, check_level, quoted
from ...models.problem import Problem
from ...models.regression import Regression, Rows
from ...posterior import Posterior
from ..common import at_most, one_case, quietly, randomness, require_order
from ..scores import matters
from ..wording import level_text, rows_text
from .experiments import BAYESIAN, PLUG_IN, Experiment, Intervals, is_quick

STRIP, MOST_CASES = 100, 1000


@dataclass(frozen=True)
class Effort:
    repeats: int
    most_repeats: int
    usual_rows: int
    most_rows: int
    sizes: int  # points on the curve against sample size
    rows_a_parameter: int  # at its first point: a sampler is slow on a sample that says too little


QUICK = Effort(10_000, 100_000, 10**6, 10**6, 10, 1)
SLOW = Effort(50, 10_000, 500, 10_000, 3, 3)


@dataclass(frozen=True, eq=False)
class Coverage:
    verdict: str
    passed: bool
    size: int
    repeats: int
    rates: pd.DataFrame  # method, coverage, error, formula (NaN where there is none)
    strip: pd.DataFrame  # method, repeat, lower, upper, value, missed
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class CoverageCurve:
    verdict: str
    passed: bool
    rates: pd.DataFrame  # size, and the columns of Coverage.rates
    notes: tuple[str, ...]


@quietly
def true_parameters(posterior: Posterior) -> dict[str, float]:
    """What `coverage` takes for the truth unless told otherwise: the best estimate."""
    regression = posterior.problem.regression
    replaced = [regression.names[position] for position, _ in regression.naturals.values()]
    settable = _settable(regression)
    reported = regression.report(posterior.best_fit.theta[:1])
    return {
        name: float(value[0])
        for name, value in reported.items()
        if name in settable and name not in replaced
    }


@quietly
def coverage(
    posterior: Posterior,
    truth: Mapping[str, float] | None = None,
    size: int | None = None,
    level: float = 0.95,
    repeats: int | None = None,
    new_row: Any = None,
) -> Coverage:
    """The next value comes from `new_row` or else from a row like one of the data's."""
    problem, effort, rng = posterior.problem, _effort(posterior), randomness(posterior)
    check_level(level)
    require_order(posterior, "An interval's coverage")
    usable = np.flatnonzero(problem.usable)
    if not len(usable):
        raise InputError("Coverage needs a row with an outcome and all its predictors. Add one.")
    if size is None:
        size = max(min(len(usable), effort.usual_rows), int((~problem.regression.penalised).sum()))
    repeats = effort.repeats if repeats is None else repeats
    _check_count("The sample size", size, 1, effort.most_rows)
    _check_count("The number of repeats", repeats, 2, effort.most_repeats)
    sample, cases = _sample(problem, usable, size, rng), _cases(posterior, new_row, rng)
    picks = np.resize(rng.permutation(len(cases)), repeats)
    experiment = Experiment(posterior, _theta(posterior, truth or {}), sample, cases, picks, level)
    intervals = experiment.run(rng)
    rates = _rates(experiment, intervals)
    notes = []
    if failed := int(np.isnan(intervals[BAYESIAN][0]).sum()):
        notes.append(f"{failed:,} of the {repeats:,} samples could not be fitted and are left out.")
    if problem.outcome.censored.any() or not problem.complete.all():
        notes.append("The simulated samples have no blank or censored cells.")
    if problem.outcome.entry is not None:
        notes.append("Every simulated row is followed from zero.")
    if problem.groupings:
        notes.append("All the samples have the same groups, whose true effects are drawn once.")
    if problem.regression.family.support.discrete:
        notes.append("An interval of whole numbers holds more than its level, as a rule.")
    verdict, passed = _verdict(rates, size, level)
    strip = _strip(experiment, intervals, rng)
    return Coverage(verdict, passed, size, repeats, rates, strip, tuple(notes))


def coverage_by_size(
    posterior: Posterior,
    truth: Mapping[str, float] | None = None,
    sizes: Iterable[int] | None = None,
    level: float = 0.95,
    repeats: int | None = None,
    new_row: Any = None,
) -> CoverageCurve:
    effort = _effort(posterior)
    if sizes is None:
        fewest = int((~posterior.problem.regression.penalised).sum()) + 1
        # With one row in a group, its effect cannot be told from that row's own error.
        paired = min(2 * max((term.blocks for term in posterior.problem.groupings), default=0), 100)
        ends = max(effort.rows_a_parameter * fewest, paired), max(200, 10 * fewest)
        sizes = np.geomspace(*ends, effort.sizes).round().astype(int).tolist()
    repeats = min(effort.repeats // 2, 2000) if repeats is None else repeats
    found = [coverage(posterior, truth, n, level, repeats, new_row) for n in dict.fromkeys(sizes)]
    if not found:
        raise InputError("Give at least one sample size.")
    rates = pd.concat([one.rates.assign(size=one.size) for one in found], ignore_index=True)
    worst = min(found, key=lambda one: (one.passed, one.size))
    notes = dict.fromkeys(note for one in found for note in one.notes)
    return CoverageCurve(worst.verdict, worst.passed, rates, tuple(notes))


def _settable(regression: Regression) -> list[str]:
    """A true curve is the fitted one, so its scale has nothing to set."""
    scales = [regression.names[curve.scale] for curve in regression.curves]
    return [name for name in (*regression.slope_names, *regression.bounded) if name not in scales]


def _effort(posterior: Posterior) -> Effort:
    return QUICK if is_quick(posterior) else SLOW


def _check_count(what: str, value: int, fewest: int, most: int) -> None:
    if not isinstance(value, Integral) or not fewest <= value <= most:
        raise InputError(f"{what} must be a whole number from {fewest} to {most:,}, not {value}.")


def _theta(posterior: Posterior, truth: Mapping[str, float]) -> Array:
    regression, theta = posterior.problem.regression, posterior.best_fit.theta[0].copy()
    names = _settable(regression)
    for name, value in truth.items():
        if name not in names:
            raise InputError(f"There is no parameter '{name}'. There are {quoted(names, 20)}.")
        if not isinstance(value, Real) or not np.isfinite(value):
            raise InputError(f"The true '{name}' must be a number, not {value!r}.")
    values = dict(zip(regression.names, theta, strict=False))  # a curve's bends are not reported
    values |= {name: value[0] for name, value in regression.report(theta[None]).items()} | {**truth}
    for design, span in zip(regression.designs, regression.spans, strict=False):
        theta[span] = np.linalg.solve(design.to_user, [values[n] for n in regression.names[span]])
    for name in regression.bounded.keys() & truth.keys():
        position, natural = regression.bounded[name]
        theta[position] = natural.sign * natural.link.forward(truth[name])
        if not np.isfinite(theta[position]):
            low, high = natural.link.inverse(np.array([-np.inf, np.inf]))
            wanted = f"above {low:g}" + f" and below {high:g}" * bool(high < np.inf)
            raise InputError(f"The true '{name}' must be {wanted}, not {truth[name]:g}.")
    return regression.with_effects(theta[None], randomness(posterior, 2))[0]


def _sample(problem: Problem, usable: Array, size: int, rng: Generator) -> Array:
    """The data's own rows, each once before any twice. The first few pin every coefficient down."""
    order = rng.permutation(usable)
    matrix = problem.rows.matrices[0]
    if size < len(order) and np.linalg.matrix_rank(matrix[order[:size]]) < matrix.shape[1]:
        unexplained, leads = matrix[order], np.zeros(len(order), dtype=bool)
        while (fresh := np.linalg.norm(unexplained, axis=1) > 1e-6).any():
            leads[fresh.argmax()], row = True, unexplained[fresh.argmax()]
            unexplained = unexplained - np.outer(unexplained @ row, row / (row @ row))
        order = np.concatenate([order[leads], order[~leads]])
    return np.resize(order, size)


def _cases(posterior: Posterior, new_row: Any, rng: Generator) -> Rows:
    problem = posterior.problem
    if new_row is None:
        return problem.rows.take(at_most(MOST_CASES, np.flatnonzero(problem.usable), rng))
    one_case(posterior, new_row)
    cases = posterior.prediction(new_row).cases
    if cases.blank.any():
        raise InputError("Coverage at a new row needs all of its predictors. Fill them in.")
    if any((cases.groups[term.key] >= term.blocks).any() for term in problem.groupings):
        raise InputError("Coverage at a new row needs one of the data's groups. Name one.")
    return problem.regression.rows(cases.inputs)


def _rates(experiment: Experiment, intervals: Intervals) -> pd.DataFrame:
    """Averages each interval's true chance of a hit, which is far steadier than counting hits."""
    formula, rows = experiment.formula(), []
    for method, ends in intervals.items():
        chances = experiment.chance_inside(ends)
        chances = chances[~np.isnan(chances)]
        if len(chances) < max(2, len(experiment.picks) / 2):
            raise InputError(
                "Most samples from this truth cannot be fitted. Use a larger sample size, or true "
                "values nearer to the estimates."
            )
        error = chances.std(ddof=1) / np.sqrt(len(chances))
        rows.append((method, chances.mean(), error, formula.get(method, np.nan)))
    return pd.DataFrame(rows, columns=["method", "coverage", "error", "formula"])


def _strip(experiment: Experiment, intervals: Intervals, rng: Generator) -> pd.DataFrame:
    shown = np.flatnonzero(~np.isnan(intervals[BAYESIAN][0]))[:STRIP]
    value = np.tile(experiment.truth.sample(rng, (len(experiment.picks),))[shown], len(intervals))
    lower, upper = np.concatenate([ends[:, shown] for ends in intervals.values()], axis=1)
    columns = {
        "method": np.repeat(list(intervals), len(shown)),
        "repeat": np.tile(np.arange(len(shown)) + 1, len(intervals)),
        "lower": lower,
        "upper": upper,
        "value": value,
        "missed": (value < lower) | (value > upper),
    }
    return pd.DataFrame(columns)


def _verdict(rates: pd.DataFrame, size: int, level: float) -> tuple[str, bool]:
    best = dict(zip(rates["method"], rates["formula"].fillna(rates["coverage"]), strict=True))
    error = rates["error"].iloc[-1]
    short = bool(best[BAYESIAN] < level - 2.5 * error and matters(best[BAYESIAN], level))
    verdict = (
        f"If the model is true, then with {rows_text(size)} of data the Bayesian "
        f"{level_text(level)} interval catches the next value "
        f"{'only ' * short}{best[BAYESIAN]:.1%} of the time"
    )
    if PLUG_IN in best:
        verdict += f", and the plug-in interval {best[PLUG_IN]:.1%}"
    return verdict + ".", not short
