"""Importance resampling of every equation's θ at once, with the unseen cells integrated out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Generator, runs, single, slices
from ...models.joint.equation import Equation
from ...models.likelihood import Likelihood
from ..modes import Modes
from ..samplers.gibbs import Augmentation, Run
from ..samplers.resampling import Resampling
from ..samplers.stopping import FEWEST_JUDGED, evenly
from ..target import Density, Ellipsoid, Target, possible
from .completed_rows import CompletedRows
from .kept_cells import DeferredCells
from .random_numbers import RandomNumbers
from .row_quadrature import Completions, RowQuadrature, Theta

METHOD = "importance resampling, with the unseen cells integrated out"
MOST_PARAMETERS = 80
NODES, FINE = 4.6, 9.0  # along each cell: to begin with, and in the rule that they are checked by
BLOCK = 500  # rows
PROBES = 24  # draws at which the two rules are compared


@dataclass(frozen=True, eq=False)
class IntegratedCells(Density):
    """The log posterior of the equations' θ, end to end."""

    complete: dict[str, Target]  # by equation, with its prior
    incomplete: Sequence[Completions]

    @property
    def spans(self) -> dict[str, slice]:
        sizes = (len(target.start) for target in self.complete.values())
        return dict(zip(self.complete, runs(sizes), strict=True))

    @property
    def cost(self) -> int:  # type: ignore[override]
        return sum(len(part.row) for part in self.incomplete)

    @property
    def skewed(self) -> Sequence[int]:  # type: ignore[override]
        return [span.start + j for n, span in self.spans.items() for j in self.complete[n].skewed]

    def split(self, theta: Array) -> Theta:
        return {name: theta[:, span] for name, span in self.spans.items()}

    def _of_incomplete(self, theta: Array) -> Array:
        parts = (part.row_scores(self.split(theta)) for part in self.incomplete)
        return sum((scores.sum(axis=0) for scores in parts), np.zeros(len(theta)))

    def value(self, theta: Array) -> Array:
        seen = sum(self.complete[name].value(own) for name, own in self.split(theta).items())
        return possible(seen + self._of_incomplete(theta))

    def weighed(self, points: Array, rng: Generator) -> tuple[Array, Array]:
        seen = sum(self.complete[n].weighed(own, rng)[0] for n, own in self.split(points).items())
        return possible(seen + self._of_incomplete(single(points))), points

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """By Louis: the completions' average curvature, plus the variance of their slopes."""
        spans, own = self.spans, self.split(theta[None])
        gradient, hessian = np.zeros(len(theta)), np.zeros((len(theta),) * 2)
        batches = {name: [*target.likelihood.batches] for name, target in self.complete.items()}
        for part in self.incomplete:
            shares, slopes = part.shares(own), np.zeros((len(part.row), len(theta)))
            for name, batch in part.batches.items():
                batches[name].append(replace(batch, repeats=shares))
                target = self.complete[name]
                slopes[:, spans[name]] = target.likelihood.row_slopes(own[name], batch, target.unit)
            means = part.by_row @ (weighted := slopes * shares[:, None])
            hessian += weighted.T @ slopes - means.T @ means
        for name, target in self.complete.items():
            whole = replace(target, likelihood=replace(target.likelihood, batches=batches[name]))
            gradient[spans[name]], bend = whole.derivatives(own[name][0])
            hessian[spans[name], spans[name]] += bend
        return gradient, hessian


def resample_joint(
    joint: Augmentation, draws: int, rng: Generator, fewest_kept: int = 40
) -> Run | None:
    """None where it would be slow, or cannot be trusted."""
    if not _suits(joint):
        return None
    draws = max(draws, FEWEST_JUDGED)
    complete, rules, places = [], [], []
    for part in joint.parts:
        unseen = joint.incomplete(part.rows)
        if not unseen.all():
            complete.append(joint.batch(part, part.rows[~unseen], RandomNumbers(rng, 1)))
        for block in slices(unseen.sum(), BLOCK):
            places.append(part.rows[unseen][block])
            rules.append(RowQuadrature(joint.batch(part, places[-1], RandomNumbers(rng, 1))))
    targets = {name: _target(equation, complete) for name, equation in joint.equations.items()}
    if not (found := _at_peak(IntegratedCells(targets, []), rules, rng)):
        return None
    if not (coarse := _coarsest(*found, rules, _affordable(joint), 1 / draws, rng)):
        return None
    density, nodes = coarse
    theta = Resampling(density, Modes.single(found[1]), rng).trusted(draws)
    if theta is None:
        return None
    kept = evenly(len(theta), min(joint.draws_to_keep(fewest_kept), len(theta)))
    placed = [*zip(rules, nodes, places, strict=True)]
    columns = [joint.model.columns[name] for name in joint.filled]
    cells = DeferredCells(columns, placed, density.split(theta[kept]), rng.spawn(1)[0])
    return Run(joint, density.split(theta), kept, cells, method=METHOD)


def _suits(joint: Augmentation) -> bool:
    regressions = [equation.regression for equation in joint.equations.values()]
    if joint.modes or joint.by_group or any(regression.multilevel for regression in regressions):
        return False
    nodes = np.ones(joint.model.rows)
    for column in map(joint.model.columns.__getitem__, joint.filled):
        nodes[column.unseen] *= NODES if column.options is None else len(column.options)
    sizes = [regression.dimension for regression in regressions]
    # The climb starts from the complete rows' fit.
    enough = 2 * max(sizes) <= (~joint.incomplete(np.arange(len(nodes)))).sum() < len(nodes)
    return enough and sum(sizes) <= MOST_PARAMETERS and nodes[nodes > 1].sum() <= _affordable(joint)


def _affordable(joint: Augmentation) -> int:
    """How many completions are clearly quicker than data augmentation, their draws included."""
    if all(equation.normal for equation in joint.equations.values()):
        return 1500 + 2 * joint.unseen_cells
    return 1500 + 4 * joint.unseen_cells + 2 * joint.model.rows


def _target(equation: Equation, complete: Sequence[CompletedRows]) -> Target:
    """Of the complete rows, and starting near their peak."""
    own = [rows for rows in complete if equation.name in rows.equations]
    batches = [rows.equations[equation.name].batch(rows.features, rows.values) for rows in own]
    if equation.normal and own:
        batches = [equation.condensed(np.hstack([rows.features for rows in own]))]
    likelihood = Likelihood(equation.regression, batches)
    target = Target(likelihood, equation.prior, equation.start, equation.unit)
    return replace(target, start=target.peak(tolerance=4 * len(target.start)).centre)


def _at_peak(
    density: IntegratedCells, rules: Sequence[RowQuadrature], rng: Generator
) -> tuple[IntegratedCells, Ellipsoid] | None:
    """The lattices and θ take turns, until the lattices suit the peak that they give."""
    theta, peak = np.concatenate([target.start for target in density.complete.values()]), None
    for _ in range(12):
        own = density.split(theta[None])
        found = [rule.adapt(own, FINE, rng) for rule in rules]
        if not all(found):
            peak = None
            continue
        density = replace(density, incomplete=[*filter(None, found)])
        if peak:
            return None if any(r.may_miss_a_peak(own, rng) for r in rules) else (density, peak)
        peak = density.peak(theta, tolerance=len(theta) / 10)
        theta = peak.centre
    return None


def _coarsest(
    fine: IntegratedCells,
    peak: Ellipsoid,
    rules: Sequence[RowQuadrature],
    most: int,
    variance: float,
    rng: Generator,
) -> tuple[IntegratedCells, list[Array]] | None:
    """Rows get more nodes until their sum follows the fine one's, all over the posterior.

    An error in the log density moves no mean by more posterior sds than its own sd.
    """
    centre = fine.split(peak.centre[None])
    probes = peak.place(rng.standard_normal((PROBES, len(peak.centre))))
    exact = [part.row_scores(fine.split(probes)) for part in fine.incomplete]
    nodes, rows = [np.full(rule.rows, NODES) for rule in rules], sum(map(len, exact))
    for _ in range(5):
        pairs = zip(rules, nodes, strict=True)
        parts = [rule.completions(own, rng).pruned(centre, 1e-7) for rule, own in pairs]
        if sum(len(part.row) for part in parts) > most:
            break
        errors = [
            part.row_scores(fine.split(single(probes))) - own
            for part, own in zip(parts, exact, strict=True)
        ]
        if np.vstack(errors).sum(axis=0).var() <= variance:
            return replace(fine, incomplete=parts), nodes
        for own, error in zip(nodes, errors, strict=True):
            own[~(error.var(axis=1) <= variance / rows / 2)] *= 1.25
    return None
