"""The route that integrates unseen cells out, and resamples all the equations' θ at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ....arrays import Array, Generator, runs, single, slices
from ....models.joint.equation import Equation
from ....models.likelihood import Likelihood
from ...curves import near_peak
from ...modes import Modes, with_ridge
from ...samplers.gibbs import Augmentation, Run
from ...samplers.resampling import Resampling
from ...samplers.stopping import FEWEST_JUDGED, evenly
from ...target import Ellipsoid, Target, no_effects
from ..completed_rows import CompletedRows
from ..random_numbers import RandomNumbers
from .completions import Completions, Theta, some
from .deferred import DeferredCells
from .density import IntegratedCells, NonCentred
from .rows import RowQuadrature, listed_count

METHOD = "importance resampling, with the unseen cells integrated out"
MOST_PARAMETERS, MOST_EFFECTS = 100, 200
NODES, FINE = 4.6, 9.0  # along each cell: to begin with, and in the rule that they are checked by
BLOCK = 500  # rows
PROBES = 24  # draws at which the two rules are compared


def resample_joint(
    joint: Augmentation, draws: int, rng: Generator, fewest_kept: int = 40
) -> Run | None:
    """None where it would be slow, or cannot be trusted."""
    with suppress(np.linalg.LinAlgError):
        return _run(joint, max(draws, FEWEST_JUDGED), rng, fewest_kept) if _suits(joint) else None
    return None


def _run(joint: Augmentation, draws: int, rng: Generator, fewest_kept: int) -> Run | None:
    complete, rules, places = [], [], []
    for part in joint.parts:
        unseen = joint.incomplete(part.rows)
        if not unseen.all():
            complete.append(joint.batch(part, part.rows[~unseen], RandomNumbers(rng, 1)))
        for block in slices(unseen.sum(), BLOCK):
            places.append(part.rows[unseen][block])
            rules.append(RowQuadrature(joint.batch(part, places[-1], RandomNumbers(rng, 1))))
    equations = sorted(joint.equations.values(), key=lambda e: e.name != joint.model.outcome)
    targets = {equation.name: _target(equation, complete) for equation in equations}
    if not (found := _at_peak(IntegratedCells(targets, []), rules, rng)):
        return None
    nodes = [np.full(rule.rows, NODES) for rule in rules]
    if (theta := _resampled(*found, rules, nodes, _affordable(joint), draws, rng)) is None:
        return None
    count = len(theta[equations[0].name])
    kept = evenly(count, min(joint.draws_to_keep(fewest_kept), count))
    columns = [joint.model.columns[name] for name in joint.filled]
    placed = [*zip(rules, nodes, places, strict=True)]
    cells = DeferredCells(columns, placed, some(theta, kept), rng.spawn(1)[0])
    return Run(joint, theta, kept, cells, method=METHOD)


def _suits(joint: Augmentation) -> bool:
    regressions = [equation.regression for equation in joint.equations.values()]
    terms = [term for regression in regressions for term in regression.terms]
    # A value that a whole group shares ties its rows together.
    if joint.modes or any(tied.name in joint.filled for tied in joint.by_group):
        return False
    if any(term.columns > 1 for term in terms) or sum(t.blocks for t in terms) > MOST_EFFECTS:
        return False
    nodes = np.ones(joint.model.rows)
    for column in map(joint.model.columns.__getitem__, joint.filled):
        nodes[column.unseen] *= listed_count(column) or NODES
    complete = (~joint.incomplete(np.arange(len(nodes)))).sum()
    # The climb starts from the complete rows' fit.
    enough = 2 * max((~regression.penalised).sum() for regression in regressions) < complete
    few = sum(regression.dimension for regression in regressions) <= MOST_PARAMETERS
    # Many turn out to have next to no weight, and are left out.
    return bool(enough and few and 0 < nodes[nodes > 1].sum() <= 4 * _affordable(joint))


def _affordable(joint: Augmentation) -> int:
    """How many completions are clearly quicker than data augmentation, their draws included."""
    equations = joint.equations.values()
    if all(equation.normal for equation in equations):
        return 1500 + 2 * joint.unseen_cells
    slow = any(equation.regression.multilevel for equation in equations)
    return (1500 + 4 * joint.unseen_cells + 2 * joint.model.rows) * (3 if slow else 1)


def _target(equation: Equation, complete: Sequence[CompletedRows]) -> Target:
    """Of the complete rows, and starting near their peak."""
    own = [rows for rows in complete if equation.name in rows.equations]
    batches = [rows.equations[equation.name].batch(rows.features, rows.values) for rows in own]
    if equation.normal and own:
        batches = [equation.condensed(np.hstack([rows.features for rows in own]))]
    regression, prior = equation.regression, equation.prior
    likelihood, held = Likelihood(regression, batches), no_effects(regression, prior)
    target = Target(likelihood, prior, equation.start, equation.unit, held=held)
    if regression.curves:
        return near_peak(target).freed()
    target = replace(target, start=target.peak(tolerance=4 * len(target.start)).centre)
    return target.freed() if regression.terms else target


def _at_peak(
    density: IntegratedCells, rules: Sequence[RowQuadrature], rng: Generator
) -> tuple[IntegratedCells, Ellipsoid] | None:
    """The lattices and θ take turns, until the lattices suit the peak that they give."""
    theta, peak = np.concatenate([target.start for target in density.complete.values()]), None
    for _ in range(12):
        own = density.split(theta[None])
        if any(rule.outruns_a_list(own, rng) for rule in rules):
            break
        found = [rule.adapt(own, FINE, rng) for rule in rules]
        if not all(found):
            peak = None
            continue
        density = replace(density, incomplete=[*filter(None, found)])
        if peak:
            missed = any(rule.may_miss_a_peak(own, rng) for rule in rules)
            return None if missed else (density, peak)
        peak = density.peak(theta, tolerance=len(theta) / 10)
        if density.scales:  # they were held, and may want to be elsewhere
            free = NonCentred.of(density, peak)
            (theta,), _ = free.placed(free.peak(tolerance=0.3).centre[None])
            if np.abs(theta - peak.centre)[density.scales].max() > 0.5:
                peak = density.peak(theta, tolerance=len(theta) / 10)
        theta = peak.centre
    return None


def _resampled(
    fine: IntegratedCells,
    peak: Ellipsoid,
    rules: Sequence[RowQuadrature],
    nodes: Sequence[Array],
    most: int,
    draws: int,
    rng: Generator,
) -> Theta | None:
    """Rows get more `nodes` until their sum follows the fine one's, all over the posterior.

    An error in the log density moves no mean by more posterior sds than its own sd. So that is
    kept under the Monte Carlo error.
    """
    centre = fine.split(peak.centre[None])

    def completed(finer: float = 1, least: float = 1e-7) -> list[Completions]:
        pairs = zip(rules, nodes, strict=True)
        return [rule.completions(own * finer, rng).pruned(centre, least) for rule, own in pairs]

    density = replace(fine, incomplete=completed())
    if density.cost > most:
        return None
    if fine.scales:
        density = NonCentred.of(density, peak)
        peak = density.peak(tolerance=0.1)
        # A wide σ can excuse a straight line through data that bend quickly.
        wider = peak.centre + 4 * np.eye(len(fine.scales), len(peak.centre))
        modes = Modes.climbing(density, peak, wider)
    else:
        modes = with_ridge(density.outcome, Modes.single(peak), density.with_outcome)
    sampler = Resampling(density, modes, rng)
    if sampler.hopeless:
        return None
    probes = density.placed(sampler.typical(PROBES))[0]
    reference = fine.incomplete
    for _ in range(6):
        exact = [part.row_scores(density.split(probes)) for part in reference]
        rough = [part.row_scores(density.split(single(probes))) for part in density.incomplete]
        errors = np.vstack(rough) - np.vstack(exact)
        if errors.sum(axis=0).var() <= 1 / draws:
            sampler.target = density
            return None if (theta := sampler.trusted(draws)) is None else density.split(theta)
        enough = errors.var(axis=1) <= 0.5 / draws / len(errors)
        for own, span in zip(nodes, runs(map(len, nodes)), strict=True):
            own[~enough[span]] *= 1.4
        # By now much of the work is done, so going on is the quicker for longer.
        if (density := replace(density, incomplete=completed())).cost > 2 * most:
            break
        reference = completed(1.7, 1e-11)
    return None
