"""The quick check beside a headline: would another family give a better interval?

It reads no prior, so its result can be kept while a prior's sliders move.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from ..arrays import Array
from ..families import FAMILIES, Family, Gaussian
from ..families.counting import DISPERSION
from ..families.distribution import mass_at, within_support
from ..models.model import ImputationSettings, Model
from ..models.problem import Problem
from ..predictive import Mixture
from ..tables import Table
from .candidate_families import BestFit, could_be_counts, same_kind, suited
from .common import at_most, quietly, subsample_notes
from .scores import matters
from .wording import family_text, level_text

MOST_ROWS, ROWS_FOR_INTERVALS, FEWEST_SPARE_ROWS = 3000, 50, 3
LEVELS = np.array([0.95, 0.8, 0.5])
# The gain in log likelihood that a rival needs. For extra spread it is the textbook test at 5%,
# which fires less often than that in small samples; in large ones a gain must also matter.
# Chance alone gives any other rival its gain in about 0.2% of data sets.
GAIN_FOR_SPREAD, GAIN = 2.706 / 2, 4.0


@dataclass(frozen=True)
class Misfit:
    verdict: str
    passed: bool
    better: Model | None = None  # the same model in the family that is offered
    notes: tuple[str, ...] = ()


@quietly
def quick_misfit(problem: Problem) -> Misfit:
    own, outcome = FAMILIES[problem.model.family], problem.model.formula.outcome
    if own.support.labelled or problem.model.entry:
        return Misfit(f"Compare the families to judge that of '{outcome}'.", True)
    if problem.groupings:
        # Its quick fits have no groups, and would take their spread for the family's.
        return Misfit(f"With groups, compare the families to judge that of '{outcome}'.", True)
    table, notes = judged_rows(problem)
    fits = best_fits(table, problem.model, [own])
    if not fits:
        return Misfit(f"There are too few complete rows to judge the family of '{outcome}'.", True)
    mine, families = fits[0], same_kind(problem)
    if rounded := could_be_counts(problem):
        crossing = [family for family in FAMILIES.values() if family.sized_by == "exposure"]
        families += [Gaussian] if own.support.discrete else crossing
    rivals = best_fits(table, problem.model, [f for f in families if f is not own])
    formula = problem.model.formula
    if formula.predictors and formula.presence is None:
        inflated = [f for f in families if f.support.zero_atom and f is not own]
        varying = replace(problem.model, formula=replace(formula, presence=formula.terms))
        rivals += best_fits(table, varying, inflated)
    rival = _preferred(mine, rivals, rounded)
    if rival is mine or not (failing := _failing_interval(mine, rival)):
        if lopsided := _overflowing_tail(mine) or _false_negatives(mine):
            verdict = f"No family on offer fits '{outcome}' well. With this one, {lopsided}."
            return Misfit(verdict, False, notes=notes)
        verdict = f"No other family gives intervals for '{outcome}' that differ enough to matter."
        return Misfit(verdict, True, notes=notes)
    verdict = (
        f"The {family_text(rival.family)} family fits '{outcome}' better. If it is right, the "
        f"{family_text(own)}'s {failing}."
    )
    better = replace(problem.model, formula=rival.problem.model.formula, family=rival.family.name)
    return Misfit(verdict, False, better, notes)


def judged_rows(problem: Problem) -> tuple[Table, tuple[str, ...]]:
    usable = np.flatnonzero(problem.usable)
    positions = at_most(MOST_ROWS, usable, np.random.default_rng(0))
    notes = subsample_notes(len(positions), len(usable))
    if len(usable) < problem.outcome.informative.sum():
        notes += ("Rows with a blank predictor are left out of this check.",)
    return problem.table.take(positions), notes


def without_settings(model: Model) -> Model:
    """For complete rows, where what is said about blanks has nothing to apply to."""
    unsaid: dict[str, Any] = vars(ImputationSettings()) | {"candidates": (), "auxiliary": ()}
    return replace(model, **unsaid)


def best_fits(table: Table, model: Model, families: list[type[Family]]) -> list[BestFit]:
    """Of those families that the rows are enough to judge."""
    problems = suited(table, without_settings(model), families)
    return [
        BestFit.of(problem) for problem in problems if _spare_rows(problem) >= FEWEST_SPARE_ROWS
    ]


def _spare_rows(problem: Problem) -> int:
    return int(problem.outcome.seen.sum()) - problem.regression.coefficients


def _preferred(held: BestFit, rivals: list[BestFit], rounded: bool) -> BestFit:
    """Of the rivals with the gain that they need, a larger must beat a smaller by as much."""
    base = held.log_likelihood(rounded)
    gains = {rival: rival.log_likelihood(rounded) - base for rival in rivals}
    clear = [rival for rival in rivals if gains[rival] > _gain_needed(held, rival)]
    best, *others = sorted(clear, key=lambda r: (len(r.theta), -gains[r])) or [held]
    for rival in others:
        if gains[rival] - gains[best] > _gain_needed(best, rival):
            best = rival
    return best


def _gain_needed(held: BestFit, rival: BestFit) -> float:
    mine, theirs = held.family, rival.family
    more = len(rival.theta) - len(held.theta)
    alike = mine.sized_by == theirs.sized_by and mine.predictors == theirs.predictors
    if alike and more == 1 and DISPERSION in set(theirs.extras) - set(mine.extras):
        return GAIN_FOR_SPREAD
    # Few rows for each coefficient inflate a gain, much as they deflate a residual spread.
    inflation = held.problem.outcome.seen.sum() / (_spare_rows(held.problem) - 1)
    return inflation * (
        GAIN + max(more - 1, 0) + (mine.support.discrete != theirs.support.discrete)
    )


def _failing_interval(held: BestFit, rival: BestFit) -> str:
    """How one of the family's intervals goes wrong if the rival is right, or nothing."""
    positions = at_most(
        ROWS_FOR_INTERVALS, np.flatnonzero(held.problem.usable), np.random.default_rng(0)
    )
    mine, theirs = held.given(positions), rival.given(positions)
    tails = np.array([1 - LEVELS, 1 + LEVELS]).T.reshape(-1, 1) / 2
    ends = Mixture(mine, rows=len(positions)).ppf(np.repeat(tails, len(positions), axis=1))
    if mine.support.discrete:
        ends = ends + np.sign(tails - 0.5) / 2  # a count's interval includes its ends
    elif mine.support.atoms:
        ends = np.where(tails < 0.5, np.nextafter(ends, -np.inf), ends)
    claimed, real = (_outside(family, ends) for family in (mine, theirs))
    allowed = (1 - LEVELS[:, None]) / 2
    wrong = matters(allowed + np.abs(real - claimed).mean(axis=2), allowed).any(axis=1)
    if not wrong.any():
        return ""
    first = wrong.argmax()
    (below, above), (low, high) = real[first].mean(axis=1), claimed[first].mean(axis=1)
    return (
        f"{level_text(LEVELS[first])} interval would have about {below:.1%} of new values below "
        f"it and {above:.1%} above, where it allows for {low:.1%} and {high:.1%}"
    )


def _overflowing_tail(held: BestFit) -> str:
    """If far more of the seen values lie beyond one end of their 95% intervals than should."""
    outcome = held.problem.outcome.take(held.problem.usable)
    if not outcome.seen.all():
        return ""
    given, rows = held.given(held.problem.usable), len(outcome.lower)
    # A count is beyond an end only if all of its own probability is.
    tails = {"below": given.cdf(outcome.lower)}
    tails["above"] = within_support(given, "sf", outcome.lower) + mass_at(given, outcome.lower)
    for side, chances in tails.items():
        beyond = int((chances < 0.025).sum())
        if beyond > 0.05 * rows and special.bdtrc(beyond - 1, rows, 0.025) < 5e-4:
            return f"{beyond / rows:.1%} of the values lie {side} their 95% intervals, not 2.5%"
    return ""


def _false_negatives(held: BestFit) -> str:
    """If the family expects many values below zero, of an outcome that has none."""
    outcome = held.problem.outcome.take(held.problem.usable)
    if held.family.support.positive or (outcome.upper < 0).any():
        return ""
    expected = held.given(held.problem.usable).cdf(0)
    if expected.sum() < 7 or expected.mean() < 0.025:  # 7 expected and none seen: p < 0.001
        return ""
    return f"{expected.mean():.0%} of the predicted values are negative, and none in the data is"


def _outside(family: Family, ends: Array) -> Array:
    """The chance under each lower end and over each upper end, of shape (levels, 2, rows)."""
    under = within_support(family, "cdf", ends).reshape(len(LEVELS), 2, -1)
    return np.stack([under[:, 0], 1 - under[:, 1]], axis=1)
