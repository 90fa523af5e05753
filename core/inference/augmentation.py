"""The posterior of a model whose unseen cells are sampled along with θ."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Generator
from ..models.joint.joint_model import JointModel
from ..families import Binomial, Gaussian, LogGaussian
from ..families.categorical import Categorical
from ..models.joint_prior import JointPrior
from ..models.joint.equation import LOWER, SIZE, UPPER, Equation
from ..models.problem import Problem
from .parameters import Draws
from .samplers.gibbs import CHAINS, Joint, Part, Run, sample_joint
from .target import Target

MOST_CUTS = 5


@dataclass(frozen=True, eq=False)
class Augmented(Draws):
    run: Run
    picked: Array  # which of the run's draws are this distribution's

    def completed(self, problem: Problem) -> Problem:
        """With one draw in each of the predictors' unseen cells."""
        values = {name: column.copy() for name, column in problem.values.items()}
        for name in values.keys() & self.run.cells.keys():
            values[name][np.isnan(values[name])] = self.run.cells[name][-1]
        return replace(problem, values=values)


def augment(
    problem: Problem, prior: JointPrior, draws: int, rng: Generator, fewest_kept: int = 40
) -> Augmented:
    run = sample_joint(_joint(problem, prior), draws, rng, fewest_kept)
    theta = run.theta[problem.model.formula.outcome]
    picked = np.linspace(0, len(theta) - 1, CHAINS * -(-draws // CHAINS)).round().astype(int)
    chains = theta[picked].reshape(CHAINS, -1, theta.shape[1])
    return Augmented(problem.regression, chains, "data augmentation", run, picked)


def columns_alone(
    chain: JointModel, modelled: list[str], filled: list[str], missingness: bool = False
) -> Joint:
    """These columns' regressions over all the rows, with no outcome."""
    equations, rows = chain.equations(modelled), np.arange(chain.rows)
    if missingness and chain.not_at_random:
        return Joint(chain, chain.values, filled, [Part(rows, equations + chain.missingness())])
    # Blanks at the end of a row's chain say nothing, and learning from them only slows the run.
    ends = np.zeros(chain.rows, dtype=int)
    for place, equation in enumerate(equations, 1):
        column = chain.columns[equation.name]
        drawn_exactly = column.normal or column.options is not None
        ends[~(column.blank & drawn_exactly)] = place
    commonest = np.argsort(-np.bincount(ends), kind="stable")[:MOST_CUTS]
    cuts = np.unique([*commonest, len(equations)])
    ends = cuts[np.searchsorted(cuts, ends)]
    parts = [Part(rows[ends == cut], equations[:cut], trailing=equations[cut:]) for cut in cuts]
    return Joint(chain, chain.values, filled, parts)


def _joint(problem: Problem, prior: JointPrior) -> Joint:
    chain, outcome, name = problem.joint_model, problem.outcome, problem.model.formula.outcome
    parent = problem.outcome_is_parent
    columns = [c for c in chain.columns.values() if c.name in problem.values or parent]
    listed = problem.candidates
    candidates = {row: {c: listed[r, c] for r, c in listed if r == row} for row, _ in listed}
    modelled = [
        column.name
        for column in columns
        if column.name in problem.model.auxiliary
        or (column.name != name and column.unseen.sum() > sum(c == column.name for _, c in listed))
    ]
    equations = chain.equations(modelled) + chain.missingness()
    size = np.where(np.isnan(outcome.size), np.round(np.nanmax(outcome.size)), outcome.size)
    values = {**chain.values, SIZE: size, LOWER: outcome.lower, UPPER: outcome.upper}
    own = _outcome_node(problem, prior, parent or not outcome.censored.any())
    seen = outcome.seen & outcome.informative | parent
    right = outcome.censored & np.isinf(outcome.upper) & ~seen
    between = outcome.censored & ~right & ~seen
    kinds = [
        (seen, [own]),
        (right, [replace(own, method="logsf", arguments=(LOWER,))]),
        (between, [replace(own, method="log_between", arguments=(LOWER, UPPER))]),
        (~(seen | right | between), []),
    ]
    parts, plain = [], ~np.isin(np.arange(chain.rows), list(candidates))
    for mask, scored in kinds:
        parts.append(Part(np.flatnonzero(mask & plain), [*equations, *scored]))
        for row in filter(mask.__getitem__, candidates):
            others = [equation for equation in equations if equation.name not in candidates[row]]
            parts.append(Part(np.array([row]), [*others, *scored], candidates[row]))
    return Joint(chain, values, [c.name for c in columns if c.unseen.any()], parts)


def _outcome_node(problem: Problem, prior: JointPrior, uncensored: bool) -> Equation:
    regression, basis = problem.regression, problem.joint_model.basis
    column = problem.joint_model.columns[problem.model.formula.outcome]
    loadings = np.zeros((regression.coefficients, len(regression.designs), len(basis)))
    for j, design in enumerate(regression.designs):
        loadings[regression.spans[j], j] = design.to_user.T @ basis.raw(design.codings)
    normal = uncensored and regression.family in (Gaussian, LogGaussian)
    offset = -basis.raw([(column.coding(),)]) if normal else np.zeros(loadings.shape[1:])
    target = Target.of(problem, prior)
    # The same distribution for a yes or a no, with its slope in closed form.
    family = Categorical if column.family is Binomial and problem.outcome.labels else column.family
    start, unit = target.start, target.unit
    return Equation(column.name, family, loadings, offset, prior, start, normal, sized=True, unit=unit)
