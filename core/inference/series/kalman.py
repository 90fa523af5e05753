"""The Kalman filter and the simulation smoother, for many settings of the scales side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Generator
from ...progress import report
from .dynamics import CYCLE, LEVEL, MOVING, SWING, Dynamics
from .observers import Observer, Update

Watcher = Callable[[int, Array, Array, Array, Update], None]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows in time order. Those that are only asked about have -1 for their value's place."""

    periods: Array
    loadings: Array
    places: Array

    @property
    def gaps(self) -> Array:
        return np.diff(self.periods, prepend=self.periods[0])

    def last(self, rows: int) -> "Timeline":
        return Timeline(self.periods[-rows:], self.loadings[-rows:], self.places[-rows:])

    def asking(self, periods: Array, loadings: Array) -> "Timeline":
        """With more rows, which must be in time order themselves."""
        order = np.argsort(np.concatenate([self.periods, periods]), kind="stable")
        own = self.periods, self.loadings, self.places
        more = periods, loadings, np.full(len(periods), -1)
        return Timeline(*(np.concatenate(both)[order] for both in zip(own, more, strict=True)))


@dataclass(frozen=True, eq=False)
class State:
    mean: Array  # (entries, settings)
    covariance: Array  # (entries, entries, settings)

    def deviations(self, chosen: Array, rng: Generator) -> Array:
        """A draw about the mean, under each of the chosen settings."""
        variances, axes = np.linalg.eigh(np.moveaxis(self.covariance, -1, 0))
        roots = axes * np.sqrt(variances.clip(0))[:, None]
        draws = rng.standard_normal((len(self.mean), len(chosen)))
        for setting in np.unique(chosen):
            draws[:, chosen == setting] = roots[setting] @ draws[:, chosen == setting]
        return draws

    def ahead(self, dynamics: Dynamics, gaps: Array, loadings: Array) -> tuple[Array, Array]:
        """The mean and variance of what each later row sees, of shape (rows, settings)."""
        mean, covariance = self.mean.copy(), self.covariance.copy()
        means, variances = np.empty((2, len(gaps), mean.shape[1]))
        for row, (step, seen) in enumerate(zip(dynamics.steps(gaps), loadings, strict=True)):
            step.move(mean)
            step.spread(covariance)
            means[row], variances[row] = seen @ mean, seen @ _times(seen, covariance)
        return means, variances.clip(0)


def _times(vector: Array, covariance: Array) -> Array:
    return (vector @ covariance.reshape(len(vector), -1)).reshape(len(vector), -1)


def filtered(
    dynamics: Dynamics, timeline: Timeline, observer: Observer, watch: Watcher | None = None
) -> State:
    """The state at the last time. The observer is left with the likelihood."""
    mean, size = dynamics.start.copy(), len(dynamics.start)
    covariance = np.ascontiguousarray(np.eye(size)[..., None] * dynamics.doubt)
    learnt, nothing = np.empty_like(covariance), np.zeros(mean.shape[1])
    rows = zip(dynamics.steps(timeline.gaps), timeline.loadings, timeline.places, strict=True)
    for row, (step, seen, place) in enumerate(rows):
        if row % 256 == 255:
            report("Following the series", row / len(timeline.places))
        step.move(mean)
        step.spread(covariance)
        shared, update = _times(seen, covariance), Update(nothing, nothing, nothing)
        if place >= 0:
            update = observer.see(place, seen @ mean, seen @ shared)
            covariance[LEVEL, LEVEL] += update.jump
            shared[LEVEL] += update.jump
        if watch:
            watch(row, mean, covariance, shared, update)
        mean += shared * update.pull
        shared *= np.sqrt(update.precision)
        covariance -= np.multiply(shared[:, None], shared, out=learnt)
    return State(mean, covariance)


def _parts(seen: Array, waves: int) -> Array:
    """Picks the level with its swing, the cycle and the seasons out of the state."""
    parts = np.zeros((3, len(seen)))
    parts[0, LEVEL] = parts[0, SWING] = parts[1, CYCLE] = 1
    parts[2, MOVING : MOVING + waves] = seen[MOVING : MOVING + waves]
    return parts


def continued(
    dynamics: Dynamics, state: Array, scale: Array, ahead: Timeline, waves: int, rng: Generator
) -> Array:
    """From draws of the state at period zero: each later row's parts, as (parts, rows, draws)."""
    parts, state = np.empty((3, len(ahead.periods), len(scale))), state / scale
    for row, step in enumerate(dynamics.steps(np.diff(ahead.periods, prepend=0))):
        step.disturb(state, rng)
        parts[:, row] = _parts(ahead.loadings[row], waves) @ state * scale
    return parts


def smoothed(
    dynamics: Dynamics,
    timeline: Timeline,
    observer: Observer,
    waves: int,
    chosen: Array,
    scale: Array,
    rng: Generator,
) -> tuple[Array, Array]:
    """Draws of each asked row's parts given all the values, and of the last state.

    It is Durbin and Koopman's (2002) smoother: a filter of made-up errors runs beside the real one,
    and a backward pass carries what later rows say to the earlier.
    """
    each, count = dynamics.take(chosen), len(chosen)
    error = np.sqrt(each.doubt) * rng.standard_normal(each.doubt.shape)
    steps, kept, asked = each.steps(timeline.gaps), [], []

    def watch(row: int, mean: Array, covariance: Array, shared: Array, update: Update) -> None:
        seen = timeline.loadings[row]
        next(steps).disturb(error, rng)
        if timeline.places[row] < 0:
            parts = _parts(seen, waves)
            asked.append(parts @ (mean[:, chosen] + scale * error))
            kept.append((np.tensordot(parts, covariance, 1), np.zeros(0)))
            return
        pull, precision, jump = (values[chosen] for values in update)
        error[LEVEL] += np.sqrt(jump) * rng.standard_normal(count)
        unexplained = np.maximum(1 - precision * (seen @ shared)[chosen], 0)
        made_up = precision * (seen @ error)
        made_up += np.sqrt(precision * unexplained) * rng.standard_normal(count)
        error[:] -= shared[:, chosen] * made_up
        kept.append((shared * update.precision, pull - scale * made_up))

    last = filtered(dynamics, timeline, observer, watch).mean[:, chosen] + scale * error
    later, left = np.zeros_like(error), len(asked)
    backwards = zip(each.steps(timeline.gaps[::-1]), timeline.loadings[::-1], strict=True)
    for (step, seen), (gain, pull) in zip(backwards, reversed(kept), strict=True):
        if len(pull):
            later += seen[:, None] * (pull - (gain[:, chosen] * later).sum(axis=0))
        else:
            left -= 1
            asked[left] += np.einsum("pek,ek->pk", gain[..., chosen], later)
        step.move_back(later)
    return np.stack(asked, axis=1), last
