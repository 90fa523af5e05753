"""Survival curves, and the two tempting wrong ways to treat a censored time."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..fitting import solve
from ..models.model import Model
from ..models.problem import prepare
from ..posterior import NewRows, Posterior
from ..tables import Table

BAND_DRAWS = 1000


@dataclass(frozen=True)
class Survival:
    """The chance of lasting beyond each time. A row is a time, a column a case."""

    predictive: Array
    lower: Array
    upper: Array
    plug_in: Array


def survival(posterior: Posterior, cases: NewRows, times: Array, level: float) -> Survival:
    prediction = posterior.prediction(cases)
    given = prediction.given(BAND_DRAWS, np.random.default_rng(posterior.seed))
    with np.errstate(all="ignore"):
        curves = given(np.arange(len(prediction.cases.size))).sf(times[:, None, None])
    lower, upper = np.quantile(curves, [(1 - level) / 2, (1 + level) / 2], axis=1)
    return Survival(curves.mean(axis=1), lower, upper, posterior.plug_in(cases).sf(times[:, None]))


def dropping_censored(posterior: Posterior) -> Posterior:
    problem = posterior.problem
    return _refit(posterior, problem.table.take(~problem.outcome.censored), problem.model)


def counting_censored_as_seen(posterior: Posterior) -> Posterior:
    problem, name = posterior.problem, posterior.problem.model.formula.outcome
    times = np.where(problem.outcome.informative, problem.outcome.rough, np.nan)
    table = replace(problem.table, frame=problem.table.frame.assign(**{name: times}))
    return _refit(posterior, table, replace(problem.model, event=None, lower=None, upper=None))


def _refit(posterior: Posterior, table: Table, model: Model) -> Posterior:
    return solve(prepare(table, model), posterior.prior, posterior.draw_count, posterior.seed)
