"""Whether the data have the zeros, the spread, the skew and the extremes that the model expects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import InputError, listed
from ...families.distribution import Distribution, Truncated, mass_at
from ...posterior import Posterior
from ..common import quietly, require_order
from ..scores import ALARM, normal_scores
from .replicates import Replicates, chance_as_high

# What it means when the real data are too low on a test, and too high.
FINDINGS = {
    "zeros": ("fewer zeros", "more zeros"),
    "spread": ("less spread", "more spread"),
    "skew": ("a longer tail of low values", "a longer tail of high values"),
    "extremes": ("fewer far-out values", "more far-out values"),
}


@dataclass(frozen=True, eq=False)
class Shape:
    verdict: str
    passed: bool
    tests: pd.DataFrame  # test, observed, expected, lower, upper, chance, passed, finding
    notes: tuple[str, ...]


@quietly
def shape_tests(posterior: Posterior) -> Shape:
    """Each value is placed in its own row's distribution, so that predictors do not blur a test."""
    require_order(posterior, "A test of spread and skew")
    data, problem = Replicates.of(posterior), posterior.problem
    family, name = problem.regression.family, problem.model.formula.outcome
    if len(problem.outcome.labels or ()) == 2 or (
        family.sized_by == "trials" and (data.outcome.size == 1).all()
    ):
        raise InputError(f"'{name}' is a yes or a no, which has no spread or skew of its own.")
    values = np.array([data.completed, data.simulated])
    placed = np.empty(values.shape)
    for part, parts in data.draws.given(data.positions):
        entry = data.outcome.take(part).entry
        given = parts if entry is None else Truncated(parts, entry, np.inf)
        placed[:, :, part] = [_placed(given, one[:, part]) for one in values]
    centred = placed - placed.mean(axis=2, keepdims=True)
    variance = (centred**2).mean(axis=2)
    zeros = (family.support.discrete and not family.support.labelled) or 0 in family.support.atoms
    statistics = {"zeros": (values == 0).sum(axis=2)} if zeros else {}
    statistics["spread"] = np.sqrt(variance)
    statistics["skew"] = np.nan_to_num((centred**2 * centred).mean(axis=2) / variance**1.5)
    statistics["extremes"] = np.nan_to_num(((centred**2) ** 2).mean(axis=2) / variance**2)
    tests = pd.DataFrame([_test(test, *pair) for test, pair in statistics.items()])
    failed = tests["finding"][~tests["passed"]].tolist()
    if failed:
        verdict = f"'{name}' has {listed(failed)} than the model expects."
    else:
        verdict = f"The {listed(list(statistics))} of '{name}' are what the model expects."
    return Shape(verdict, not failed, tests, data.notes)


def _placed(parts: Distribution, y: Array) -> Array:
    """As a standard normal value; a count stands at the middle of its step."""
    return normal_scores(parts.cdf(y) - mass_at(parts, y) / 2)


def _test(test: str, real: Array, simulated: Array) -> dict[str, object]:
    as_low, as_high = chance_as_high(-real, -simulated), chance_as_high(real, simulated)
    lower, expected, upper = np.quantile(simulated, [0.025, 0.5, 0.975])
    chance = min(as_low, as_high)
    return {
        "test": test,
        "observed": float(np.median(real)),
        "expected": expected,
        "lower": lower,
        "upper": upper,
        "chance": chance,
        "passed": chance >= ALARM,
        "finding": FINDINGS[test][as_high < as_low] if chance < ALARM else "",
    }
