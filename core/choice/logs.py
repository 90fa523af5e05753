"""Which predictors act through their logarithm so plainly that a straight line would mislead."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..checks.common import quietly
from ..checks.misfit import best_fits, judged_rows
from ..families import FAMILIES
from ..models.formula import Factor, Interaction
from ..models.model import Model
from ..models.problem import Problem

# In log likelihood: far beyond chance, and enough for each row to change a prediction.
GAIN, GAIN_A_ROW = 15, 0.03


def ranges_in_ratio(problem: Problem) -> dict[str, float]:
    """Of each positive predictor that enters as it is."""
    return {
        name: np.nanmax(values) / np.nanmin(values)
        for name, values in problem.values.items()
        if (Factor(name),) in problem.model.formula.terms
        and problem.table.frame[name].dtype.kind in "iuf"
        and name not in problem.table.bounds
        and np.nanmin(values) > 0
    }


@quietly
def suggest_logs(problem: Problem) -> list[str]:
    """Tries each predictor that could have one, the widest in ratio first."""
    model, table, ratios = problem.model, judged_rows(problem)[0], ranges_in_ratio(problem)

    def score(trial: Model) -> float:
        fits = best_fits(table, trial, [FAMILIES[model.family]])
        return fits[0].log_likelihood(rounded=False) if fits else np.nan

    logged: list[str] = []
    best = score(model) if ratios else np.nan
    for name in sorted((name for name in ratios if ratios[name] > 2), key=lambda n: -ratios[n]):
        reached = score(trial := with_factors(model, {Factor(name): Factor(name, ("log",))}))
        if reached - best > max(GAIN, GAIN_A_ROW * len(table)):
            model, best, logged = trial, reached, [*logged, name]
    return logged


def with_factors(model: Model, swaps: Mapping[Factor, Factor]) -> Model:
    def swapped(terms: tuple[Interaction, ...]) -> tuple[Interaction, ...]:
        return tuple(tuple(swaps.get(factor, factor) for factor in term) for term in terms)

    formula = model.formula
    presence = formula.presence and swapped(formula.presence)
    return replace(model, formula=replace(formula, terms=swapped(formula.terms), presence=presence))
