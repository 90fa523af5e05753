"""The one way to ask."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError, check_seed
from .inference.routes import posterior_distribution
from .models.defaults import resolve_prior
from .models.formula import Formula, parse_formula
from .models.joint.settings import Bounds, NotAtRandom
from .models.model import Candidates, Model, Suggestion
from .models.problem import Problem, prepare
from .models.where import Where, as_filters
from .posterior import Posterior
from .priors import Prior
from .series import SeriesPosterior
from .tables import Table, as_table

DRAWS = 4000
DRAW_LIMITS = (20, 1_000_000)


def fit(
    data: Table | pd.DataFrame,
    formula: str | Formula | Suggestion,
    family: str | None = None,
    *,
    prior: Prior | str | None = None,
    spread: str | None = None,
    weights: str | None = None,
    entry: str | None = None,
    where: Where | Iterable[Where] = (),
    exposure: str | None = None,
    trials: str | None = None,
    success: Hashable | None = None,
    event: str | None = None,
    event_value: Hashable | list[Hashable] | None = None,
    lower: str | None = None,
    upper: str | None = None,
    candidates: Iterable[Candidates] = (),
    auxiliary: Iterable[str] = (),
    families: Mapping[str, str] | None = None,
    bounds: Mapping[Hashable, tuple[float | None, float | None]] | Iterable[Bounds] = (),
    whole: Iterable[str] | Mapping[str, bool] = (),
    not_at_random: tuple[str, float] | NotAtRandom | None = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> Posterior:
    """Fit a model, exactly where there is a closed form. docs/python.md explains each keyword."""
    unseen: dict[str, Any] = {
        "auxiliary": auxiliary,
        "families": families,
        "bounds": bounds,
        "whole": whole,
        "not_at_random": not_at_random,
    }
    suggestion = formula if isinstance(formula, Suggestion) else None
    if isinstance(formula, Suggestion):
        formula = formula.model.formula
    formula = formula if isinstance(formula, Formula) else parse_formula(formula)
    for role, column in {"weights": weights, "entry": entry}.items():
        if not isinstance(column, str | None):
            raise InputError(f"Give {role} as the name of a column of the table.")
    model = Model(
        formula if spread is None else formula.with_spread(spread),
        family or (suggestion.family if suggestion else "normal"),
        weights=weights,
        entry=entry,
        where=as_filters(where),
        exposure=exposure,
        trials=trials,
        success=success,
        event=event,
        event_value=tuple(event_value) if isinstance(event_value, list) else event_value,
        lower=lower,
        upper=upper,
        candidates=tuple(candidates),
        **unseen,
    )
    if suggestion:
        model, prior = suggestion.under(model, prior)
    table = as_table(data, (*model.columns, *(one.column for one in model.where)))
    return solve(prepare(table, model), prior, draws, seed)


def solve(
    problem: Problem, prior: Prior | str | None = None, draws: int = DRAWS, seed: int = 0
) -> Posterior:
    """The part of `fit` that depends on the prior, for callers that try many."""
    fewest, most = DRAW_LIMITS
    if not isinstance(draws, Integral) or not fewest <= draws <= most:
        raise InputError(f"draws must be a whole number from {fewest} to {most:,}, not {draws}.")
    check_seed(seed)
    if problem.series:
        return SeriesPosterior.of(problem, prior, draws, seed)
    resolved, notes = resolve_prior(problem, prior)
    with np.errstate(all="ignore"):
        distribution = posterior_distribution(problem, resolved, draws, np.random.default_rng(seed))
    return Posterior(problem, resolved, distribution, draws, seed, tuple(notes))
