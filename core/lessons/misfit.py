"""The quick check's finding, held to the standard by which models are compared."""

from dataclasses import replace

from ..checks.misfit import Misfit, judged_rows, quick_misfit, without_settings
from ..checks.validation.ranking import compare_models
from ..checks.wording import family_text
from ..fitting import solve
from ..models.problem import Problem, prepare


def weighed_misfit(problem: Problem) -> Misfit:
    """It fails only if the other family is clearly better, but may offer one that is not."""
    found = quick_misfit(problem)
    if found.better is None:
        return found
    rows = judged_rows(problem)[0]
    own, other = (solve(prepare(rows, without_settings(m))) for m in (problem.model, found.better))
    name = f"The {family_text(other.family)} family"
    # A mass and a density cannot be ranked.
    if own.family.support.discrete != other.family.support.discrete:
        return replace(found, verdict=f"{name} fits these data better.", notes=(found.verdict,))
    ranking = compare_models({own.family.label: own, other.family.label: other})
    if ranking.table["model"][0] == own.family.label:
        return Misfit(f"{name} was tried, and predicts these data no better.", True)
    verdict = f"{name} predicts these data clearly better."
    if ranking.passed:
        verdict = f"{name} scores better on these data, but its lead could be chance."
    return Misfit(verdict, ranking.passed, found.better, (found.verdict, *found.notes))
