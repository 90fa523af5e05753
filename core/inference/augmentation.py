"""The posterior of a model whose unseen cells bear on θ."""

from dataclasses import replace

import numpy as np

from ..arrays import Generator
from ..models.joint.equation import Equation
from ..models.joint.group_columns import with_groups
from ..models.joint.joint_model import JointModel
from ..models.joint_prior import JointPrior
from ..models.likelihood import censoring_kinds
from ..models.problem import Problem
from ..models.variables import ENTRY, LOWER, SIZE, UPPER
from .modes import find_modes
from .parameters import Draws
from .samplers.gibbs import Augmentation, Part, Run, sample_joint
from .samplers.stopping import evenly
from .target import Target
from .unseen.quadrature.route import resample_joint

MOST_CUTS = 5


def joint_run(
    problem: Problem, prior: JointPrior, draws: int, rng: Generator, fewest_kept: int = 40
) -> Run:
    """By resampling where that is quick and can be trusted, and else by data augmentation."""
    given = with_outcome(problem, prior), draws, rng, fewest_kept
    return resample_joint(*given) or sample_joint(*given)


def outcome_draws(problem: Problem, run: Run, draws: int) -> Draws:
    theta = run.theta[problem.model.formula.outcome]
    picked = evenly(len(theta), draws)
    return Draws(problem.regression, theta[picked], run.method, run=run, picked=picked)


def columns_alone(model: JointModel, modelled: list[str], filled: list[str]) -> Augmentation:
    """These columns' regressions over all the rows, with no outcome."""
    equations, rows = model.equations(modelled), np.arange(model.rows)
    # Blanks at the end of a row's equations say nothing, and learning from them only slows the run.
    ends = np.zeros(model.rows, dtype=int)
    for place, equation in enumerate(equations, 1):
        column = model.columns[equation.name]
        drawn_exactly = column.normal or column.options is not None
        ends[~(column.blank & drawn_exactly)] = place
    commonest = np.argsort(-np.bincount(ends), kind="stable")[:MOST_CUTS]
    cuts = np.unique([*commonest, len(equations)])
    ends = cuts[np.searchsorted(cuts, ends)]
    parts = [Part(rows[ends == cut], equations[:cut], trailing=equations[cut:]) for cut in cuts]
    return Augmentation(model, model.values, filled, parts)


def with_outcome(problem: Problem, prior: JointPrior) -> Augmentation:
    (model, by_group), outcome = with_groups(problem), problem.outcome
    name, wanted = problem.model.formula.outcome, {*problem.values, *(t.name for t in by_group)}
    parent = problem.outcome_is_parent
    columns = [c for c in model.columns.values() if c.name in wanted or parent]
    listed = problem.candidates
    candidates = {row: {c: listed[r, c] for r, c in listed if r == row} for row, _ in listed}
    modelled = [
        column.name
        for column in columns
        if column.name in problem.model.auxiliary
        or (column.name != name and column.unseen.sum() > sum(c == column.name for _, c in listed))
    ]
    equations = model.equations(modelled) + model.missingness()
    size = np.where(np.isnan(outcome.size), np.round(np.nanmax(outcome.size)), outcome.size)
    values = {
        **problem.inputs,
        **model.values,
        SIZE: size,
        LOWER: outcome.lower,
        UPPER: outcome.upper,
    }
    values |= {} if outcome.entry is None else {ENTRY: outcome.entry}
    target, modes = Target.of(problem, prior), None
    if problem.least_squares.identified and problem.regression.family.extras:
        modes = find_modes(problem, target)
        target = replace(target, start=modes.peaks[0].centre)
    own = _outcome_equation(problem, model, target, parent or not outcome.censored.any())
    kinds = [(np.ones(model.rows, dtype=bool), [own])]
    if not parent:
        kinds = [
            (mask, [replace(own, method=method, limits=limits)])
            for mask, method, limits in censoring_kinds(outcome, problem.regression.family.support)
        ]
        kinds.append((~outcome.informative, []))
    parts, plain = [], ~np.isin(np.arange(model.rows), list(candidates))
    for mask, scored in kinds:
        parts.append(Part(np.flatnonzero(mask & plain), [*equations, *scored]))
        for row in filter(mask.__getitem__, candidates):
            others = [equation for equation in equations if equation.name not in candidates[row]]
            parts.append(Part(np.array([row]), [*others, *scored], candidates[row]))
    filled, several = [c.name for c in columns if c.unseen.any()], modes and len(modes.peaks) > 1
    return Augmentation(model, values, filled, parts, modes if several else None, by_group)


def _outcome_equation(
    problem: Problem, model: JointModel, target: Target, uncensored: bool
) -> Equation:
    regression, basis = problem.regression, model.basis
    column = model.columns[problem.model.formula.outcome]
    normal = uncensored and problem.plainly_normal and not regression.multilevel
    latent = basis.raw([(column.coding(),)])[0] if normal else None
    return Equation(
        column.name, regression, basis, target.prior, target.start, target.unit, latent, sized=True
    )
