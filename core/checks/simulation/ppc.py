"""A picture of the data over the range of the same picture for data simulated from the model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Array
from ...families.labelled import Labelled
from ...posterior import Posterior
from ..common import quietly, randomness
from ..scores import ALARM, bands
from ..survival import follow_up, survival_at
from ..wording import number, percent
from .replicates import REPLICATES, Replicates, chance_as_high

LINES_SHOWN, MOST_BARS, CURVE_POINTS = 20, 40, 80
CHANCE_EDGES, FEWEST_IN_A_BAND = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9]), 5


@dataclass(frozen=True, eq=False)
class Resemblance:
    verdict: str
    passed: bool
    kind: str  # "density", "rootogram", "survival", "calibration" or "labels"
    curve: pd.DataFrame  # at, observed, expected, lower, upper; a rootogram's bars add start, end
    lines: Array  # the same curve for a few replicates, of shape (replicates, points)
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Picture:
    kind: str
    places: dict[str, Array]
    real: Array  # one curve, or one for each replicate where censored values are drawn
    simulated: Array
    step: Array | float  # what one row adds to the curve
    gap_text: Callable[[int, bool], str]  # at which point, and whether the data are higher


@quietly
def resemblance(posterior: Posterior) -> Resemblance:
    data, family = Replicates.of(posterior), posterior.problem.regression.family
    outcome, name = data.outcome, posterior.problem.model.formula.outcome
    right_censored = outcome.censored.any() and np.isinf(outcome.upper[outcome.censored]).all()
    notes = data.notes
    if len(outcome.labels or ()) > 2:
        picture = _label_calibration(data)
    elif outcome.labels or (family.sized_by == "trials" and (outcome.size == 1).all()):
        picture = _calibration(data)
    elif family.support.discrete:
        picture = _rootogram(data)
    elif right_censored and outcome.seen.any() and outcome.lower.min() >= 0:
        picture = _survival(posterior, data)
    else:
        picture = _density(data, family.support.atoms)
        notes += tuple(
            f"The curve leaves out the values that are exactly {atom:g}: "
            f"{percent(np.mean(outcome.lower == atom))} of the real ones, and "
            f"{percent(np.mean(data.simulated == atom))} of the simulated."
            for atom in family.support.atoms
        )
        notes += ("Censored values are drawn from the model, within their limits.",) * bool(
            outcome.censored.any()
        )
    observed, expected = picture.real.mean(axis=0), picture.simulated.mean(axis=0)
    # The largest gap anywhere is one test, so that many points do not make many false alarms.
    spread = np.hypot(picture.simulated.std(axis=0), picture.step / 2)
    real, simulated = (np.abs(c - expected) / spread for c in (picture.real, picture.simulated))
    passed = chance_as_high(real.max(axis=1), simulated.max(axis=1)) >= ALARM
    verdict = f"Data simulated from the model look like the real values of '{name}'."
    if not passed:
        worst = int(real.mean(axis=0).argmax())
        gap = picture.gap_text(worst, bool(observed[worst] > expected[worst]))
        verdict = f"Data simulated from the model do not look like '{name}': {gap}."
    lower, upper = np.quantile(picture.simulated, [0.025, 0.975], axis=0)
    curve = pd.DataFrame(picture.places)
    curve = curve.assign(observed=observed, expected=expected, lower=lower, upper=upper)
    return Resemblance(verdict, passed, picture.kind, curve, picture.simulated[:LINES_SHOWN], notes)


def _histograms(values: Array, edges: Array) -> Array:
    """For each line of `values`, how many lie from each edge up to the next."""
    bars = np.searchsorted(edges, values, "right")
    return np.array([np.bincount(line, minlength=len(edges) + 1)[1:-1] for line in bars])


def _rootogram(data: Replicates) -> Picture:
    """Rows for each count. Where counts range widely a bar spans several, but zero has its own."""
    y = data.outcome.lower
    low, high = np.quantile(data.simulated, [0.002, 0.998], method="nearest")
    low, high = min(low, y.min()), max(min(high, 2 * y.max() + 2), y.max())
    width = np.ceil((high - low + 1) / MOST_BARS)
    edges = np.arange(low + (low == 0), high + width + 1, width)
    edges = np.append(0, edges) if low == 0 else edges
    start, end = edges[:-1], edges[1:] - 1

    def gap_text(bar: int, higher: bool) -> str:
        counts = f"{start[bar]:,.0f}" + f" to {end[bar]:,.0f}" * bool(end[bar] > start[bar])
        return f"the real data have {'more' if higher else 'fewer'} rows with {counts}"

    places = {"at": (start + end) / 2, "start": start, "end": end}
    real, simulated = _histograms(y[None], edges), _histograms(data.simulated, edges)
    return Picture("rootogram", places, real, simulated, 1, gap_text)


def _density(data: Replicates, atoms: tuple[float, ...]) -> Picture:
    rows = data.completed.shape[1]
    both = [np.where(np.isin(v, atoms), np.nan, v) for v in (data.completed, data.simulated)]
    pooled = np.concatenate([values[:LINES_SHOWN] for values in both])
    pooled = pooled[~np.isnan(pooled)]
    low, first, third, high = np.quantile(pooled, [0.001, 0.25, 0.75, 0.999], method="nearest")
    width = 0.8 * ((third - first) or (high - low) or 1) * rows**-0.2
    low, high = max(low, first - 20 * width), min(high, third + 25 * width)
    edges = np.linspace(low - 3 * width, high + 3 * width, 4 * CURVE_POINTS)
    at = np.linspace(low, high, CURVE_POINTS)
    distance = ((edges[1:] + edges[:-1])[:, None] / 2 - at) / width
    step = 1 / (rows * width * np.sqrt(2 * np.pi))
    kernel = step * np.exp(-(distance**2) / 2)

    def gap_text(point: int, higher: bool) -> str:
        return f"the real data have {'more' if higher else 'fewer'} values near {number(at[point])}"

    real, simulated = (_histograms(v, edges) @ kernel for v in both)
    return Picture("density", {"at": at}, real, simulated, step, gap_text)


def _survival(posterior: Posterior, data: Replicates) -> Picture:
    """Each replicate is cut short as the real data were, so that its curve is as uncertain."""
    times, seen, entry = data.outcome.lower, data.outcome.seen, data.outcome.entry
    at = np.unique(
        np.append(0, np.quantile(times, np.linspace(0, 1, CURVE_POINTS), method="nearest"))
    )
    watched = follow_up(times, seen, REPLICATES, randomness(posterior, 2), entry)
    # Times recorded in whole days or weeks stand for half a step either side.
    rounding = np.diff(np.unique(times)).min() / 2 if len(np.unique(times)) > 1 else 0
    simulated = [
        survival_at(
            at + rounding, np.minimum(line, limit + rounding), line <= limit + rounding, entry
        )
        for line, limit in zip(data.simulated, watched, strict=True)
    ]

    def gap_text(point: int, higher: bool) -> str:
        return f"{'more' if higher else 'fewer'} of the real ones last past {number(at[point])}"

    real = survival_at(at, times, seen, entry)[None]
    return Picture("survival", {"at": at}, real, np.array(simulated), 1 / len(times), gap_text)


def _calibration(data: Replicates) -> Picture:
    """The share of yeses among rows with about the same predicted chance."""
    chances = np.hstack([parts.mean() for _, parts in data.draws.given(data.positions)])
    chances, count = _by_replicate(data, chances), int(np.clip(len(data.positions) // 15, 2, 10))
    places = np.array([bands(line.round(9), count) for line in chances])
    sums = _band_sums(places, count, chances, data.outcome.lower, data.simulated)
    return _calibrated("calibration", sums[..., sums[0].any(axis=0)], "rows", "a yes")


def _label_calibration(data: Replicates) -> Picture:
    """Over every row and every label: how often one with about the same chance is the true one."""
    sums = np.zeros((4, REPLICATES, len(CHANCE_EDGES) + 1))
    for part, parts in data.draws.given(data.positions):
        assert isinstance(parts, Labelled)
        for label, chances in enumerate(_by_replicate(data, parts.chances)):
            hits = data.outcome.lower[part] == label, data.simulated[:, part] == label
            sums += _band_sums(
                np.searchsorted(CHANCE_EDGES, chances), sums.shape[2], chances, *hits
            )
    filled = sums[0].mean(axis=0)
    sums = sums[..., filled >= min(FEWEST_IN_A_BAND, filled.max())]
    return _calibrated("labels", sums, "labels", "the true one")


def _by_replicate(data: Replicates, chances: Array) -> Array:
    """An imputed cell has seen its outcome, so then each replicate has chances of its own."""
    return chances if data.draws.run else chances.mean(axis=-2, keepdims=True)


def _band_sums(places: Array, count: int, chances: Array, real: Array, simulated: Array) -> Array:
    """Of ones, the chances, the real hits and the simulated: shape (4, replicates, bands)."""
    cells = (places + count * np.arange(REPLICATES)[:, None]).ravel()
    values = (np.broadcast_to(v, simulated.shape).ravel() for v in (1, chances, real, simulated))
    return np.reshape([np.bincount(cells, v, REPLICATES * count) for v in values], (4, -1, count))


def _calibrated(kind: str, sums: Array, things: str, hit: str) -> Picture:
    sizes, *totals = sums
    # Where ties leave a replicate's band empty, it takes the other replicates' average.
    at, real, simulated = (
        np.where(sizes > 0, total / sizes, total.sum(axis=0) / sizes.sum(axis=0))
        for total in totals
    )

    def gap_text(band: int, _: bool) -> str:
        share, given = percent(real[:, band].mean()), percent(at[:, band].mean())
        return f"of the {things} that it gives a chance of about {given}, {share} are {hit}"

    return Picture(kind, {"at": at.mean(axis=0)}, real, simulated, 1 / sizes.mean(axis=0), gap_text)
