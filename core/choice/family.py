"""Which family suits an outcome."""

from dataclasses import replace

from ..checks.candidate_families import as_family
from ..checks.misfit import best_fits, judged_rows, quick_misfit
from ..checks.wording import family_text
from ..errors import InputError
from ..families import FAMILIES, Family, Weibull
from ..families.counting import DISPERSION
from ..families.labelled import MOST_LABELS
from ..models.formula import Formula
from ..models.model import Model
from ..models.outcome import read_outcome
from ..models.problem import Problem, prepare
from ..tables import Table
from .kinds import Kind

HURDLES = ("hurdle_gamma", "hurdle_lognormal")


def textbook(model: Model, kind: Kind) -> Model:
    return as_family(model, FAMILIES[kind.family])


def best_fitting(start: Problem, kind: Kind) -> Model:
    """Follows the quick check, so that a page does not open on a notice against its own choice."""
    if kind.family in HURDLES and not kind.settled:
        fits = best_fits(judged_rows(start)[0], start.model, [FAMILIES[name] for name in HURDLES])
        scores = {fit.family.name: fit.log_likelihood(rounded=False) for fit in fits}
        return replace(start.model, family=max(scores, key=scores.__getitem__, default=kind.family))
    problem, tried = start, {start.model.family}
    while not kind.settled and (better := quick_misfit(problem).better):
        if better.family in tried:
            break
        tried.add(better.family)
        problem = prepare(start.table, better)
    return problem.model


def suitable(table: Table, model: Model) -> tuple[str, ...]:
    """The families that can hold the outcome."""
    bare = replace(model, formula=Formula(model.formula.outcome))
    found, many = [], table.column(model.formula.outcome).nunique() > MOST_LABELS
    for family in FAMILIES.values():
        if many and (family.support.labelled or (family.sized_by == "trials" and not model.trials)):
            continue  # naming so many values, only to refuse them, takes seconds
        try:
            outcome = read_outcome(table, as_family(bare, family), family)
        except InputError:
            continue
        # With two labels these would only repeat the binomial, and a hurdle needs zeros.
        two = len(outcome.labels or ()) == 2 and (family.support.labelled or family.extras)
        if not (two or (family.support.atoms and not (outcome.upper == 0).any())):
            found.append(family.name)
    return tuple(found)


def family_reason(outcome: str, kind: Kind, family: str) -> str:
    chosen = FAMILIES[family]
    why = _why(FAMILIES[kind.family], chosen)
    return f"'{outcome}' {kind.said}{why}, so the {family_text(chosen)} family suits it best."


def _why(start: type[Family], chosen: type[Family]) -> str:
    if chosen is start or chosen.name in HURDLES:
        return ""
    if start.support.discrete and not chosen.support.discrete:
        return " that keep closer together than counts of chance events do"
    if not chosen.support.discrete:
        lopsided = chosen.support.positive and chosen is not Weibull
        shape = "a long tail of high values" if lopsided else "a lopsided spread"
        return f" with {shape if chosen.support.positive else 'a few far-out values'}"
    extra = ["more zeros"] * (chosen.support.zero_atom)
    extra += ["more spread"] * (DISPERSION in chosen.extras)
    return f", with {' and '.join(extra)} than the {family_text(start)} allows"
